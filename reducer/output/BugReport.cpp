// report.md, under the headings that the project at fault asks for.
#include "corpus/FxNodes.h"
#include "diff/blame/IrDiff.h"
#include "exec/engine/Engine.h"
#include "reducer/output/Markdown.h"
#include "report/Report.h"
#include "report/Wording.h"
#include "support/Pattern.h"
#include "support/Words.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

namespace trisect::reducer {
namespace {

using llvm::StringRef;
using Fate = SurveyRow::Fate;

std::string folded(std::string_view summary, const std::string &body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", summary, body);
}

std::string wrongValues(const DiffResult &finding) {
  constexpr size_t mostListed = 4;
  std::string table;
  for (const WrongBuffer &buffer : finding.outcomeOf(*finding.stage)->wrongBuffers) {
    table += fmt::format("{}: {} of {} wrong\n", buffer.name, buffer.wrong,
                         counted(buffer.size, "element"));
    auto listed = llvm::ArrayRef(buffer.elements).take_front(mostListed);
    size_t names = 0, values = 8;
    for (const WrongElement &element : listed) {
      names = std::max(names, buffer.name.size() + element.coordinates.size());
      values = std::max(values, element.expected.size());
    }
    auto addRow = [&](const std::string &name, const std::string &expected,
                      const std::string &got) {
      table += fmt::format("{:<{}}  {:<{}}  {}\n", name, names, expected, values, got);
    };
    addRow("", "expected", "actual");
    for (const WrongElement &element : listed)
      addRow(buffer.name + element.coordinates, element.expected, element.got);
  }
  return table;
}

std::string cellOf(const SurveyRow &row) {
  std::string ofWhat = row.isOfIr ? ", on the IR; it doesn't accept the example" : "";
  switch (row.fate) {
  case Fate::Fails: return "**fails**" + ofWhat;
  case Fate::Passes: return "right" + ofWhat;
  case Fate::Refuses: return "doesn't accept it";
  case Fate::Other: break;
  }
  return replaceAll(replaceAll(row.detail, "|", "\\|"), "<", "&lt;");
}

/// A reader would take the expected value for Python's.
bool roundsTowardZero(const DiffResult &finding) {
  return finding.origin && llvm::is_contained({"arith.divsi", "arith.remsi"}, finding.origin->op);
}

/// What the guilty pass did, if it keeps to one language and that is short.
std::string passChanges(const DiffResult &finding) {
  constexpr size_t mostLines = 70;
  if (!finding.irBefore || !finding.irAfter || !isTileStage(finding.stage.value()))
    return "";
  std::string changes = diffIr(finding.irBefore->text, finding.irAfter->text);
  if (changes.empty() || StringRef(changes).count('\n') > mostLines)
    return "";
  return folded("The IR is right before the pass, and wrong after it", fenced(changes, "diff"));
}

class ReportWriter {
public:
  explicit ReportWriter(const Dossier &dossier)
      : dossier(dossier), finding(dossier.finding()), kase(finding.kase),
        project(projectAtFault(finding)),
        shown(project == Project::Triton && dossier.example ? dossier.result.example->finding
                                                            : finding) {}

  std::string write() const {
    std::string text = fmt::format("# {}\n\n{}", titleOf(shown), forThePoster());
    switch (project) {
    case Project::Triton: return text + forTriton();
    case Project::Llvm: return text + forLlvm();
    case Project::Nvidia: return text + forNvidia();
    case Project::PyTorch: return text + forPyTorch();
    }
    return text;
  }

private:
  std::string forTriton() const {
    std::string text = "### Describe the bug\n\n" + opening();
    if (dossier.example) {
      // The title and the environment say what its first comment does.
      StringRef script = dossier.example->text;
      while (script.starts_with("#"))
        script = script.split('\n').second;
      text += fenced(script, "python") + outcome(shown) + cause(shown);
      if (dossier.litTest && dossier.litTest->suspectsAxisAnalysis)
        text += "The reduced IR comes out right once hints make the axis analysis find no "
                "contiguity or constancy, so suspect `AxisInfo`.\n\n";
      text += folded("The same fault in IR, reduced further",
                     describeKernel(dossier) +
                         (finding.verdict == Verdict::Crash ? "" : outcome(finding)) + commands());
    } else {
      text +=
          reachability() + describeKernel(dossier) + outcome(finding) + cause(finding) + commands();
    }
    return text + litTest() + "### Environment details\n\n" + environment("Triton") + releases();
  }

  std::string forLlvm() const {
    std::string text = opening();
    if (dossier.litTest)
      text += fenced(dossier.litTest->file.text, "llvm") + dossier.litTest->basis + "\n\n";
    text += fmt::format("The launch has {}.\n\n{}",
                        counted(kase.numWarps() * kase.targetModel().warpSize, "thread"),
                        fenced(describeLaunchWithData(kase)));
    text += outcome(finding) + cause(finding);
    if (vendorOfCodegen(finding.pass) && kase.compiled.stages.contains(Stage::Ptx))
      text += folded("The PTX", fenced(textOf(kase, Stage::Ptx).text));
    if (dossier.example)
      text += folded("A Triton kernel that leads to this", fenced(dossier.example->text, "python"));
    return text + commands() + "### Versions\n\n" + environment("Triton") + releases();
  }

  std::string forNvidia() const {
    std::string text = "### Description\n\n" + opening() + outcome(finding);
    for (const std::string &note : finding.notes)
      text += note + "\n\n";
    text += "### Steps to reproduce\n\n" + describeKernel(dossier) + commands();
    return text + "### Environment\n\n" + environment("PTX from Triton") + releases();
  }

  std::string forPyTorch() const {
    FxNodes fx = fxNodesOf(kase).value();
    std::string text =
        fmt::format("### 🐛 Describe the bug\n\nThe Triton kernel that Inductor generates for "
                    "these nodes breaks "
                    "a rule of Triton's language, so its result is not defined.\n\n{}",
                    fenced(fmt::format("FX nodes: {}\nATen ops: {}", fmt::join(fx.nodes, ", "),
                                       fmt::join(fx.aten, ", "))));
    text +=
        fenced(withoutFxNodes(kase.python->text), "python") + fenced(describeLaunchWithData(kase));
    text += "<!-- Add the few lines of PyTorch that lead to this kernel. -->\n\n";
    text += "### Error logs\n\n" + fenced(finding.message) + cause(finding);
    return text +
           "### Versions\n\n<!-- Add the output of `python -m torch.utils.collect_env`. -->\n\n" +
           environment("Triton");
  }

  /// A comment, which doesn't show once the report is posted.
  std::string forThePoster() const {
    constexpr std::array trackers{"https://github.com/triton-lang/triton/issues",
                                  "https://github.com/llvm/llvm-project/issues",
                                  "https://developer.nvidia.com/bugs",
                                  "https://github.com/pytorch/pytorch/issues"};
    return fmt::format("<!-- This is for {}, and has not been posted.\n"
                       "     Search for duplicates first, with these words: {} -->\n\n",
                       trackers.at(static_cast<size_t>(project)), fmt::join(searchWords(), ", "));
  }

  std::vector<std::string> searchWords() const {
    constexpr size_t most = 6;
    std::vector<std::string> words;
    auto addAll = [&](const char *expression, StringRef text) {
      Pattern(expression).replaceEach(text, [&](const Pattern::Groups &groups) {
        constexpr std::array common{"load",           "store",         "arange",     "constexpr",
                                    "full",           "zeros",         "range",      "program_id",
                                    "convert_layout", "BlockedLayout", "SliceLayout"};
        if (words.size() < most && !llvm::is_contained(words, groups[1]) &&
            !llvm::is_contained(common, groups[1]))
          words.push_back(groups[1].str());
        return "";
      });
    };
    constexpr const char *name = "([A-Za-z][A-Za-z0-9_.]*(-[A-Za-z0-9]+)*)";
    const Vendor *vendor = vendorOfCodegen(finding.pass);
    addAll(name, vendor ? vendor->llvmBackEnd : finding.pass);
    if (shown.origin && shown.origin->isCertain)
      addAll(name, shown.origin->op);
    if (dossier.litTest && dossier.litTest->suspectsAxisAnalysis)
      words.emplace_back("AxisInfo");
    addAll("([A-Za-z0-9_]+\\.(cpp|h)):[0-9]", finding.message);
    if (finding.verdict == Verdict::Crash)
      addAll("`([a-z]+\\.[a-z0-9.]+)`", titleOf(finding) + finding.message);
    if (std::optional<FxNodes> fx = fxNodesOf(kase); fx && project == Project::PyTorch)
      addAll(name, llvm::join(fx->aten, " "));
    if (dossier.example && project == Project::Triton) {
      addAll("[tg]l\\.([A-Za-z_0-9]+)\\(", shown.kase.python->text);
      addAll("(flatten|loop_unroll_factor|num_stages|warp_specialize)=", dossier.example->text);
    }
    return words;
  }

  /// Who does what wrong, and where that has been seen.
  std::string opening() const {
    std::string culprit = finding.pass.empty() ? "The compiler" : describePass(finding.pass);
    if (culprit == finding.pass && finding.pass != ptxasPass)
      culprit = "`" + culprit + "`";
    std::string text =
        finding.verdict == Verdict::Crash
            ? fmt::format("This valid kernel doesn't compile for {}. It fails in {}.", kase.target,
                          culprit)
            : fmt::format("This kernel is miscompiled for {}. It first goes wrong in {}.",
                          kase.target, culprit);
    const std::vector<SurveyRow> &rows = dossier.survey.rows;
    auto lastFailing = std::ranges::find(rows.rbegin(), rows.rend(), Fate::Fails, &SurveyRow::fate);
    auto firstFailing = std::ranges::find(rows, Fate::Fails, &SurveyRow::fate);
    if (firstFailing == rows.end())
      return text + "\n\n";
    if (firstFailing != rows.begin() && (firstFailing - 1)->fate == Fate::Passes)
      text += fmt::format(" It is a regression: {} gets it right, and {} doesn't.",
                          (firstFailing - 1)->name, firstFailing->name);
    auto fixed = std::ranges::find(lastFailing.base(), rows.end(), Fate::Passes, &SurveyRow::fate);
    if (fixed != rows.end() && rows.back().isNewest && rows.back().fate == Fate::Passes)
      text += fmt::format(" **It is fixed in {}, so post this only to ask for a backport.**",
                          fixed->name);
    else if (fixed != rows.end())
      text += fmt::format(" **{} gets it right, so it may already be fixed.**", fixed->name);
    else if (lastFailing->isNewest)
      text += fmt::format(" It still fails with {}, the newest release.", lastFailing->name);
    return text + "\n\n";
  }

  std::string reachability() const {
    const std::string &why = dossier.result.whyNoExample;
    if (dossier.startsFromPython() || dossier.result.example)
      return "";
    return fmt::format(
        "It was reduced as IR, and **this IR is not known to be reachable from Python**.{}\n\n",
        why.empty() ? "" : " " + replaceAll(why, "<", "&lt;"));
  }

  std::string outcome(const DiffResult &of) const {
    if (of.verdict == Verdict::Crash)
      return "The compiler stops with:\n\n" + fenced(of.message + "\n\n" + dossier.backtrace);
    if (std::string table = wrongValues(of); !table.empty())
      return "The result is wrong:\n\n" + fenced(table) +
             (roundsTowardZero(of)
                  ? "Unlike Python's, Triton's `//` and `%` on tensors round toward zero.\n\n"
                  : "");
    return "The kernel has no such fault, but what it is compiled to does:\n\n" +
           fenced(of.message);
  }

  /// The lines at which it first goes wrong.
  std::string cause(const DiffResult &of) const {
    if (!of.origin || (of.verdict == Verdict::Diverges && !of.irAfter))
      return "";
    const Origin &origin = *of.origin;
    std::string lines;
    auto add = [&](std::string_view label, const std::optional<Excerpt> &excerpt) {
      if (excerpt && !excerpt->text.empty() && !StringRef(lines).contains(excerpt->text))
        lines += fmt::format("{:<8}{}\n", label, StringRef(excerpt->text).trim().str());
    };
    add(of.kase.python ? "Python:" : "before:", origin.python);
    add("before:", origin.before);
    add(of.verdict == Verdict::Undefined ? "IR:" : "after:", origin.after);
    add("and:", origin.otherPython);
    add("and:", origin.other);
    // A guess at the op would only mislead.
    if (!origin.isCertain)
      return passChanges(of);
    bool repeats = origin.explanation.empty() || StringRef(of.message).contains(origin.explanation);
    return fmt::format("{}\n\n{}",
                       repeats ? "It first goes wrong here:"
                               : replaceAll(origin.explanation, "<", "&lt;"),
                       fenced(lines));
  }

  std::string litTest() const {
    if (!dossier.litTest)
      return "";
    return folded("A lit test",
                  dossier.litTest->basis + "\n\n" + fenced(dossier.litTest->file.text, "mlir"));
  }

  std::string commands() const {
    std::string text;
    bool needsGpu = finding.verdict != Verdict::Crash || dossier.startsFromPython();
    if (llvm::is_contained(dossier.result.files, "repro.py"))
      text = fmt::format("python repro.py  # needs {} GPU; exits with 1 while the bug is there\n",
                         needsGpu ? "a" : "no");
    ToolchainOptions tools = dossier.tools;
    auto release = kase.compiled.tools.find("triton");
    // A crash leaves no stage to judge, so the case must be compiled again.
    if (!tools.namesAnything() && finding.verdict == Verdict::Crash &&
        release != kase.compiled.tools.end())
      tools.triton = release->second;
    text += "trisect diff .";
    for (const auto &[flag, value] :
         {std::pair{"--triton", tools.triton}, {"--llc", tools.llc}, {"--ptxas", tools.ptxas}})
      if (value)
        text += fmt::format(" {} {}", flag, shellWord(*value));
    text += finding.verdict == Verdict::Diverges && finding.stage == Stage::Gpu ? " --gpu" : "";
    text += text.ends_with("--gpu") ? "" : "  # a tool that runs each stage on a CPU";
    return "With the attached files, either of these shows it:\n\n" + fenced(text, "sh");
  }

  std::string gpu() const {
    if (finding.verdict == Verdict::Crash)
      return "none is needed; the target is " + kase.target;
    const std::optional<GpuWitness> &witness = dossier.gpu;
    std::string onCpu =
        fmt::format("the compiler's output for {} was run on a CPU, by trisect", kase.target);
    if (!witness)
      return "not confirmed on one; " + onCpu;
    std::string device = witness->device.empty() ? "a GPU" : witness->device;
    if (witness->goesWrong && !witness->ranResult)
      return fmt::format(
          "{} confirms it on the original launch.\nThe code here is reduced from that, and {}",
          device, onCpu);
    const char *what =
        witness->ranResult ? "the reduced IR" : "the launch that this was reduced from";
    return witness->goesWrong ? fmt::format("{}, which confirms it on {}", device, what)
                              : fmt::format("not confirmed: {} gave right results for {}; {}",
                                            device, what, onCpu);
  }

  std::string environment(const char *triton) const {
    std::string text;
    for (auto [key, name] : {std::pair{"llc", "llc"}, {"ptxas", "ptxas"}, {"triton", triton}})
      if (auto tool = kase.compiled.tools.find(key); tool != kase.compiled.tools.end())
        text += fmt::format("{}: {}\n", name, tool->second);
    text += "GPU: " + gpu();
    if (!dossier.rightWith.empty())
      text += "\nRight with: " + dossier.rightWith;
    return fenced(text);
  }

  std::string releases() const {
    const Survey &survey = dossier.survey;
    if (survey.rows.size() < 2 && (survey.rows.empty() || !survey.rows[0].isNewest))
      return "No other release was tried.\n\n";
    std::string text = dossier.example && project == Project::Triton
                           ? "The script was compiled with each of these:\n\n"
                           : "";
    text += "| release | result |\n| --- | --- |\n";
    for (const SurveyRow &row : survey.rows)
      text +=
          fmt::format("| {}{} | {} |\n", row.name, row.isNewest ? ", the newest" : "", cellOf(row));
    return text + "\n" + (survey.gap.empty() ? "" : survey.gap + "\n\n");
  }

  const Dossier &dossier;
  const DiffResult &finding;
  const Case &kase;
  Project project;
  /// The example's, where the report leads with that.
  const DiffResult &shown;
};

} // namespace

NamedText bugReport(const Dossier &dossier) {
  return {"report.md", StringRef(ReportWriter(dossier).write()).rtrim().str() + "\n"};
}

} // namespace trisect::reducer
