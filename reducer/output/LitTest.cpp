// A test of the guilty pass alone, on the IR just before it.
//
// Its checks should fail today, and pass once the pass is fixed. For a crash that takes nothing.
// For wrong code, it takes a right output to set beside today's. The best is that of a release that
// gets the case right. Failing that, the lowering may be right once the axis analysis is told
// nothing. With neither, the test can only say that today's code must change.
#include "compiler/drivers/Lowering.h"
#include "compiler/text/DebugInfo.h"
#include "compiler/text/Language.h"
#include "compiler/text/TileTypes.h"
#include "diff/blame/IrDiff.h"
#include "exec/engine/Engine.h"
#include "reducer/draft/Naming.h"
#include "reducer/output/Checks.h"
#include "reducer/output/Dossier.h"
#include "reducer/search/Start.h"
#include "report/Report.h"
#include "support/Pattern.h"

namespace trisect::reducer {
namespace {

using Fate = SurveyRow::Fate;

/// `--name="a=1 b=2"` for `tt.func(name{a=1 b=2})`. triton-opt nests a pass by itself.
std::string flagFor(StringRef pipeline) {
  while (pipeline.take_until([](char c) { return c == '{'; }).contains('('))
    pipeline = pipeline.split('(').second.drop_back();
  auto [name, options] = pipeline.split('{');
  options = options.rsplit('}').first.trim();
  return "--" + name.str() + (options.empty() ? "" : "=" + shellWord(options));
}

/// Whether a line of MLIR has a location that names this line of its source.
std::function<bool(StringRef)> isFromLine(StringRef ir, int line) {
  std::set<std::string> aliases;
  std::string place = fmt::format("\":{}:", line);
  auto names = [place](StringRef text, const std::set<std::string> &known) {
    return text.contains(place) ||
           llvm::any_of(known, [&](const std::string &alias) { return mentions(text, alias); });
  };
  for (StringRef each : llvm::split(ir, '\n'))
    if (auto [alias, location] = each.split(" = ");
        each.starts_with("#loc") && names(location, aliases))
      aliases.insert(alias.str());
  return [=](StringRef text) { return names(text.rsplit(" loc(").second, aliases); };
}

class LitTestWriter {
public:
  LitTestWriter(const Dossier &dossier, Toolchain &toolchain, Toolchain *against)
      : dossier(dossier), finding(dossier.finding()), kase(finding.kase), toolchain(toolchain),
        against(against) {}

  std::optional<LitTest> write() && {
    bool isChosen = vendorOfCodegen(finding.pass)              ? chooseLlc()
                    : projectAtFault(finding) == Project::Llvm ? chooseOpt()
                                                               : choosePasses();
    if (!isChosen)
      return std::nullopt;
    if (finding.verdict == Verdict::Diverges && today)
      chooseChecks();
    else if (finding.stage == Stage::Gpu)
      forbidRefused();
    else
      basis = finding.verdict == Verdict::Crash ? "It fails for as long as the pass does."
                                                : "It has no checks yet.";
    return LitTest{{isMlir ? "repro.mlir" : "repro.ll", text()}, basis, blinded.has_value()};
  }

private:
  bool chooseLlc() {
    const Target &target = kase.targetModel();
    LlcCall call =
        dossier.llc.value_or(LlcCall{{fmt::format("-mtriple={}", target.vendor.llvmTriple),
                                      fmt::format("-mcpu={}", target.processor)},
                                     textOf(kase, Stage::Llir).text});
    command = "llc < %s " + llvm::join(call.arguments, " ");
    input = call.input;
    if (kase.compiled.stages.contains(Stage::Ptx))
      today = printed(textOf(kase, Stage::Ptx).text);
    return true;
  }

  bool chooseOpt() {
    command = "opt < %s -S -passes='default<O3>'";
    input = finding.irBefore->text;
    if (finding.irAfter)
      today = printed(finding.irAfter->text);
    return true;
  }

  bool choosePasses() {
    isMlir = true;
    const std::vector<PassRun::Pass> &needed = dossier.passes;
    auto guilty = std::ranges::find(needed, finding.pass, &PassRun::Pass::name);
    if (guilty != needed.end() && finding.irBefore && finding.stage < Stage::Gpu &&
        !isLlvmText(finding.irBefore->text) &&
        tryPasses({guilty, guilty + 1}, finding.irBefore->text))
      return true;
    // The IR before a pass doesn't always survive being printed.
    Stage before =
        std::prev(kase.compiled.stages.lower_bound(std::min(*finding.stage, Stage::Llir)))->first;
    if (needed.empty())
      return false;
    tryPasses({needed.begin(), guilty == needed.end() ? guilty : guilty + 1},
              textOf(kase, before).text);
    return true;
  }

  static bool isLlvmText(StringRef ir) { return ir.starts_with("; ModuleID"); }

  /// Whether they go wrong on it as the finding does.
  bool tryPasses(std::span<const PassRun::Pass> chosen, const std::string &ir) {
    input = ir;
    command = "triton-opt %s";
    passes.clear();
    for (const PassRun::Pass &pass : chosen) {
      command += " " + flagFor(pass.pipeline);
      passes.push_back(pass.name);
    }
    std::optional<Series> ran = run(toolchain, input);
    if (!ran)
      return false;
    if (const std::optional<CompileFailure> &failure = ran->compiled.failure)
      return finding.compileFailure && failure->gist == finding.compileFailure->gist;
    today = printed(ran->snapshots.back().ir.text);
    // A lowering that wrongly does without a value still makes it, and only leaves it unused.
    if (passes.back() == loweringPassOf(kase.targetModel()) && today->hasUnusedSuspect()) {
      std::vector<PassRun::Pass> tidied(chosen.begin(), chosen.end());
      tidied.push_back({"canonicalize", "canonicalize"});
      return tryPasses(tidied, ir);
    }
    return finding.verdict == Verdict::Diverges;
  }

  Stage inputStage() const {
    return StringRef(input).contains("num-warps") ? Stage::Ttgir : Stage::Ttir;
  }

  std::optional<Series> run(Toolchain &tools, const std::string &ir) const try {
    Series series =
        tools.runNamedPasses(kase, {inputStage(), {"repro.mlir", ir}}, {.passes = passes});
    return series.snapshots.empty() && !series.compiled.failure ? std::nullopt
                                                                : std::optional(series);
  } catch (const PlacedError &) {
    return std::nullopt;
  }

  /// Suspects what the miscompiled op was lowered to, or else whatever the pass changed.
  Printed printed(const std::string &output) const {
    Printed result;
    const std::optional<Origin> &origin = finding.origin;
    bool isLowered = isMlir && finding.stage == Stage::Llir;
    if (isMlir && !isLowered) {
      for (const DiffLine &line : compareIr(input, output))
        if (line.mark != '-')
          result.lines.push_back({line.text, line.mark == '+'});
      return result;
    }
    std::function<bool(StringRef)> isGuilty = [](StringRef) { return true; };
    // A race lies between two ops.
    // IR without locations gives each op the place that it has in that text.
    if (isLowered && origin && !origin->other)
      if (std::optional<Place> place = origin->isFalseClaim() ? origin->misled : origin->place())
        isGuilty = isFromLine(output, place->line);
    for (StringRef line : llvm::split(output, '\n'))
      if (!line.starts_with("#loc") && !line.ltrim().starts_with("//"))
        result.lines.push_back({isMlir ? blankLocations(line) : line.str(), isGuilty(line)});
    return result;
  }

  /// What other tools make of the same input, and whether that is right.
  std::optional<std::pair<Printed, bool>> outputOf(Toolchain &tools) const try {
    DiffOptions quickly{.stopsAtFirstFinding = true, .findsPass = false, .findsValue = false};
    Case given = withOnly(kase, kase.compiled.stages.begin()->first);
    if (vendorOfCodegen(finding.pass)) {
      DiffResult result = diff(withOnly(kase, Stage::Llir), tools, quickly);
      if (!result.kase.compiled.stages.contains(Stage::Ptx))
        return std::nullopt;
      return std::pair(printed(textOf(result.kase, Stage::Ptx).text), result.passes());
    }
    std::optional<Series> ran = isMlir ? run(tools, input) : std::nullopt;
    if (!ran || ran->compiled.failure)
      return std::nullopt;
    // Its earlier passes may no longer make this IR, and so only hide the fault.
    given.compiled.stages = {{inputStage(), {"repro.mlir", input}}};
    bool isRight = finding.stage == Stage::Llir
                       ? diff(withOnly(kase, Stage::Ttgir), tools, quickly).passes()
                       : diffSeries(given, *ran, quickly).passes();
    return std::pair(printed(ran->snapshots.back().ir.text), isRight);
  } catch (const PlacedError &) {
    return std::nullopt;
  }

  /// The case's layout IR, with a hint on each tile of integers or pointers that promises nothing.
  /// Hints take the place of what the axis analysis would find.
  std::string withAnalysisBlinded(const std::string &ir) const {
    Case given = withOnly(kase, Stage::Ttgir);
    given.compiled.stages.at(Stage::Ttgir).text = ir;
    std::unique_ptr<Language> language = languageFor(given, Stage::Ttgir, toolchain);
    // Each op keeps the location that it has in today's output.
    std::optional<std::string> generic =
        toolchain.reprint(given, Stage::Ttgir, MlirSyntax::Generic);
    Module module = language->read({"repro.mlir", generic.value_or("")}, kase.kernel);
    forEachOp(module, [&](Op &op) {
      TileType type = TileType::parse(op.results.size() == 1 ? module.typeOf(op.results[0]) : "");
      bool isAnalysed = type.element.starts_with("i") || type.element.starts_with("!tt.ptr");
      for (const char *claim : {"tt.contiguity", "tt.constancy"})
        if (isAnalysed && !type.shape.empty())
          op.attributes = withEntry(op.attributes, claim,
                                    fmt::format("dense<1> : tensor<{}xi32>", type.shape.size()));
    });
    return language->print(module);
  }

  std::optional<Printed> outputWithAnalysisBlinded() const try {
    if (finding.pass != loweringPassOf(kase.targetModel()))
      return std::nullopt;
    Case hinted = withOnly(kase, Stage::Ttgir);
    std::string &layouts = hinted.compiled.stages.at(Stage::Ttgir).text;
    layouts = withAnalysisBlinded(layouts);
    hinted = toolchain.compileFrom(hinted, Stage::Ttgir, Stage::Llir).appliedTo(hinted);
    if (!diffCompiled(hinted, toolchain, {.findsPass = false, .findsValue = false}).passes())
      return std::nullopt;
    std::optional<Series> ran = run(toolchain, withAnalysisBlinded(input));
    if (!ran || ran->compiled.failure)
      return std::nullopt;
    return printed(ran->snapshots.back().ir.text);
  } catch (const PlacedError &) {
    return std::nullopt;
  }

  void chooseChecks() {
    blinded = outputWithAnalysisBlinded();
    std::vector<Printed> right, wrong;
    std::vector<std::string> witnesses;
    auto ask = [&](Toolchain &tools, const std::string &name) {
      if (auto output = outputOf(tools)) {
        (output->second ? right : wrong).push_back(std::move(output->first));
        if (output->second)
          witnesses.push_back(name);
      }
    };
    // The newest first, since the test is for the newest.
    for (const SurveyRow &row : llvm::reverse(dossier.survey.rows))
      if (row.toolchain && row.isFailingOrRight())
        ask(*row.toolchain, row.name);
    if (against && right.empty())
      ask(*against, dossier.rightWith);
    for (; !right.empty(); right.pop_back(), witnesses.pop_back())
      if (std::optional<std::string> found = checksThatTell(*today, right, wrong, false)) {
        checks = *found;
        basis = fmt::format("It fails with {}. It passes with {}, where this IR comes out right.",
                            describeToolchain(kase), llvm::join(llvm::reverse(witnesses), ", "));
        return;
      }
    if (blinded)
      if (std::optional<std::string> found = checksThatTell(*today, {*blinded}, {}, true)) {
        checks = *found;
        basis = "It fails as things are. The kernel is right, and the checks pass, once hints make "
                "the axis "
                "analysis find no contiguity or constancy.";
        return;
      }
    checksOfToday = checksOfWrongCode(*today);
    basis = checksOfToday.empty() ? "It has no checks yet."
                                  : "No right output was at hand, so it fails for as long as the "
                                    "wrong code is there, and can't say what should replace that. "
                                    "If a fix keeps those lines, the example is the better test.";
  }

  void forbidRefused() {
    static const Pattern refused("^ptxas refuses `([A-Za-z0-9_.:]+)`");
    if (auto found = refused.find(finding.message))
      checks = fmt::format("CHECK-NOT: {}\n", (*found)[1].str());
    basis = "It fails for as long as that instruction is emitted.";
  }

  std::string text() const {
    std::string run = "RUN: " + command;
    run += checksOfToday.empty() ? " | FileCheck %s\n"
                                 : " > %t\nRUN: FileCheck %s < %t\n"
                                   "RUN: not FileCheck %s --check-prefix=WRONG < %t\n";
    std::string rest = fmt::format("\n{}\n\nCHECK: {}{}\n{}", titleOf(finding), isMlir ? "@" : "",
                                   kase.kernel, checks);
    if (!checksOfToday.empty())
      rest += "\nThis is the wrong code.\n" + checksOfToday;
    else if (checks.empty() && finding.verdict != Verdict::Crash)
      rest += "\nTODO: Add checks. Without them, this passes on the wrong code too.\n";
    std::string ir =
        isMlir ? withArgumentNames(withoutLocations(input), Stage::Ttgir, kase) : input;
    // lit reads no further than END, so nothing in the IR or the title can pass for a command.
    static const Pattern keyword("(RUN|XFAIL|REQUIRES|UNSUPPORTED|RETRIES|DEFINE):");
    if (keyword.find(rest + ir))
      run += "END.\n";
    return commented(StringRef(run + rest).rtrim(), isMlir ? "//" : ";") + "\n" + ir;
  }

  const Dossier &dossier;
  const DiffResult &finding;
  const Case &kase;
  Toolchain &toolchain, *against;
  bool isMlir = false;
  std::string command, input;
  /// By name, which leaves each release to give them its own options.
  std::vector<std::string> passes;
  std::optional<Printed> today, blinded;
  std::string checks, checksOfToday, basis;
};

} // namespace

std::optional<LitTest> makeLitTest(const Dossier &dossier, Toolchain &toolchain,
                                   Toolchain *against) {
  if (dossier.result.keepsLaunch() || dossier.finding().pass == ptxasPass)
    return std::nullopt;
  return LitTestWriter(dossier, toolchain, against).write();
}

} // namespace trisect::reducer
