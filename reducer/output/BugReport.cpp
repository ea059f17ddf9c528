#include "diff/Engine.h"
#include "diff/Report.h"
#include "reducer/ir/Text.h"
#include "reducer/output/Handover.h"
#include "support/Words.h"

#include <fmt/ranges.h>

namespace trisect::reducer {
namespace {

/// The fence is longer than any run of backticks in the text.
std::string fenced(StringRef text, std::string_view language = "text") {
  std::string fence = "```";
  while (text.contains(fence))
    fence += '`';
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", fence, language, text.rtrim().str());
}

std::string commands(const Handover &handover) {
  const std::vector<std::string> &files = handover.result.files;
  std::string text;
  if (llvm::is_contained(files, "repro.py"))
    text += handover.finding().verdict == Verdict::Crash && !handover.startsFromPython()
                ? "python repro.py  # needs no GPU\n"
                : "python repro.py  # on a GPU; exits with 1 while the bug is there\n";

  ToolchainOptions tools = handover.tools;
  auto release = handover.kase().compiled.tools.find("triton");
  // A crash leaves no stage to judge, so the case must be compiled again.
  if (!tools.namesAnything() && handover.finding().verdict == Verdict::Crash &&
      release != handover.kase().compiled.tools.end())
    tools.triton = release->second;
  text += "trisect diff .";
  for (const auto &[flag, value] :
       {std::pair{"--triton", tools.triton}, {"--llc", tools.llc}, {"--ptxas", tools.ptxas}})
    if (value)
      text += fmt::format(" {} {}", flag, shellWord(*value));
  return text +
         (handover.kase().observed && handover.finding().stage == Stage::Gpu ? " --gpu" : "");
}

std::string launch(const Case &kase) {
  std::string text =
      fmt::format("grid = {}, num_warps = {}", fmt::join(kase.grid, " x "), kase.numWarps());
  for (const auto &[name, value] : kase.options)
    if (name != "num_warps")
      text += fmt::format(", {} = {}", name, value);
  for (const Argument *argument : kase.passedArguments())
    text += fmt::format("\n{}: {} {}", argument->name, argument->typeName(),
                        argument->data ? fmt::format("{}", argument->data->shape)
                        : argument->addressesBuffer()
                            ? "in " + argument->viewOf
                            : "= " + formatScalar(argument->type, argument->bits));
  return text;
}

std::string expectedAndActual(const DiffResult &finding) {
  std::string expected, actual;
  for (const WrongBuffer &buffer : finding.outcomeOf(*finding.stage)->wrongBuffers) {
    for (const WrongElement &element : buffer.elements) {
      expected += fmt::format("{}{} = {}\n", buffer.name, element.coordinates, element.expected);
      actual += fmt::format("{}{} = {}\n", buffer.name, element.coordinates, element.got);
    }
    actual += fmt::format("{} of the {} elements of {} are wrong\n", buffer.wrong, buffer.size,
                          buffer.name);
  }
  if (expected.empty())
    return fmt::format("## Expected\n\n{}\n\n## Actual\n\n{}",
                       finding.verdict == Verdict::Crash
                           ? "The kernel compiles."
                           : "The kernel runs without a fault, as its input IR does.",
                       fenced(finding.message));
  return "## Expected\n\n" + fenced(expected) + "## Actual\n\n" + fenced(actual);
}

std::string title(const DiffResult &finding) {
  std::string what = finding.verdict == Verdict::Crash ? "Crash" : "Wrong code";
  if (!finding.pass.empty())
    return fmt::format("{} in `{}`", what, finding.pass);
  return fmt::format("{} in making {}", what, nameOf(*finding.stage));
}

} // namespace

NamedText bugReport(const Handover &handover) {
  const DiffResult &finding = handover.finding();
  const ReduceResult &result = handover.result;
  const Case &kase = finding.kase;

  std::string text =
      "# " + title(finding) + "\n\n## Versions\n\n" + fenced(describeToolchain(kase));
  text += "## To reproduce\n\n" + fenced(commands(handover), "sh");
  if (handover.startsFromPython())
    text += fenced(kase.python->text, "python");
  else if (kase.compiled.stages.contains(result.stage))
    text += fenced(handover.irOf(result.stage), isTileStage(result.stage)     ? "mlir"
                                                : result.stage == Stage::Llir ? "llvm"
                                                                              : "text");
  text += fenced(launch(kase));
  if (!result.passes.empty())
    text += "These passes are enough:\n\n" + fenced(llvm::join(handover.pipeline, "\n"));
  text += expectedAndActual(finding);
  text += fmt::format("## Diagnosis\n\nFrom trisect, which ran each stage {}.\n\n",
                      finding.stage == Stage::Gpu && kase.observed ? "but the last on the CPU"
                                                                   : "on the CPU");
  text += fenced(textReport(finding));
  text.pop_back();
  return {"report.md", std::move(text)};
}

} // namespace trisect::reducer
