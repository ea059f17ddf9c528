#include "reducer/output/Dossier.h"

#include "compiler/text/DebugInfo.h"
#include "exec/engine/Engine.h"
#include "exec/tile/Importer.h"
#include "support/Pattern.h"

namespace trisect::reducer {
namespace {

using llvm::StringRef;

/// Its first line, or the start of that. Markdown makes nothing of what is between backticks.
std::string code(StringRef text) {
  constexpr size_t longest = 80;
  text = text.take_until([](char c) { return c == '\n' || c == '\r'; }).trim();
  std::string shown =
      text.size() <= longest ? text.str() : text.take_front(longest).rsplit(' ').first.str() + " …";
  return "`" + replaceAll(shown, "`", "'") + "`";
}

/// The op of the layout IR that a crash's place names, if there is just one.
std::string opAt(const DiffResult &finding) try {
  std::set<std::string> names;
  auto module = tile::importModule(textOf(finding.kase, Stage::Ttgir), finding.kase);
  for (const tile::Operation *op : module->operations())
    if (const Site &site = op->site;
        (site.source.file.empty() ? site.line : site.source.line) == finding.where.line)
      names.insert(op->name());
  return names.size() == 1 ? *names.begin() : "";
} catch (const PlacedError &) {
  return "";
}

std::string titleOfCrash(const DiffResult &finding, const std::string &culprit) {
  if (finding.stage == Stage::Gpu && finding.pass != ptxasPass) {
    std::string op = finding.pass == loweringPass ? opAt(finding) : "";
    return fmt::format("{} PTX that is not valid for {}",
                       op.empty() ? culprit + " emits" : code(op) + " is lowered to",
                       finding.kase.target);
  }
  const std::string &gist = finding.compileFailure ? finding.compileFailure->gist : finding.message;
  static const Pattern worded("^Assertion `.*&& *\"([^\"]+)\""), bare("^Assertion `(.*)' failed");
  for (const Pattern *assertion : {&worded, &bare})
    if (auto found = assertion->find(gist))
      return fmt::format("{} fails the assertion {}", culprit, code((*found)[1]));
  if (gist.starts_with("SIG"))
    return fmt::format("{} crashes with {}", culprit, code(gist));
  if (gist == ProcessResult{ProcessResult::Ending::TimedOut}.describeEnding())
    return culprit + " hangs";
  return fmt::format("{} fails with {}", culprit, code(finding.message));
}

std::string titleOfWrongCode(const DiffResult &finding, const std::string &culprit) {
  const StageOutcome &outcome = *finding.outcomeOf(*finding.stage);
  std::string op = finding.origin && finding.origin->isCertain ? finding.origin->op : "";
  constexpr std::array faults{"a wrong result", "a bad access to memory", "a race",
                              "a hang",         "an undefined value",     "a failed assertion"};
  std::string effect = faults.at(static_cast<size_t>(finding.kind.value_or(Symptom::Value)));
  if (!outcome.wrongBuffers.empty()) {
    const WrongElement &wrong = outcome.wrongBuffers[0].elements.at(0);
    effect = StringRef(wrong.expected).ends_with("unwritten")
                 ? "an element is written that should not be"
                 : fmt::format("{} instead of {}", wrong.got, wrong.expected);
  }
  if (finding.origin && finding.origin->isFalseClaim())
    return fmt::format("The axis analysis is wrong about {}: {}", code(op), effect);
  if (!outcome.wrongBuffers.empty())
    return fmt::format("{} miscompiles {}: {}", culprit, op.empty() ? "a kernel" : code(op),
                       effect);
  return fmt::format("{} {} {}{}", culprit,
                     finding.verdict == Verdict::Undefined ? "has" : "causes", effect,
                     op.empty() ? "" : " in " + code(op));
}

} // namespace

Project projectAtFault(const DiffResult &finding) {
  if (finding.verdict == Verdict::Undefined)
    return Project::PyTorch;
  if (finding.pass == ptxasPass)
    return Project::Nvidia;
  bool isOptimiser = finding.stage == Stage::Llir && finding.irBefore &&
                     finding.irBefore->text.starts_with("; ModuleID");
  return isOptimiser || vendorOfCodegen(finding.pass) ? Project::Llvm : Project::Triton;
}

std::string titleOf(const DiffResult &finding) {
  std::string culprit = code(finding.pass);
  if (finding.verdict == Verdict::Undefined)
    culprit = "[inductor] A generated kernel";
  else if (const Vendor *vendor = vendorOfCodegen(finding.pass))
    culprit = fmt::format("[{}] The back end", vendor->llvmBackEnd);
  else if (finding.pass == frontEndPass)
    culprit = "The front end";
  else if (finding.pass == ptxasPass)
    culprit = "ptxas";
  else if (finding.pass.empty())
    culprit = fmt::format("The step to {}", nameOf(finding.stage.value()));
  return finding.verdict == Verdict::Crash ? titleOfCrash(finding, culprit)
                                           : titleOfWrongCode(finding, culprit);
}

std::string Dossier::irOf(Stage stage) const {
  const std::string &text = textOf(kase(), stage).text;
  return isTileStage(stage) ? text::withoutLocations(text) : text;
}

std::string commented(std::string_view text, std::string_view marker) {
  std::string result, lines = replaceAll(text, "\r", "\n");
  for (StringRef line : llvm::split(lines, '\n'))
    result += StringRef(fmt::format("{} {}", marker, line.str())).rtrim().str() + "\n";
  return result;
}

} // namespace trisect::reducer
