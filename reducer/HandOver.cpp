#include "reducer/HandOver.h"

#include "reducer/output/Dossier.h"
#include "reducer/search/PassList.h"
#include "support/Pattern.h"

namespace trisect::reducer {
namespace {

/// The frames of llc's own dump, without addresses and paths.
std::string backtraceOf(const LlcCall &call, const ToolchainOptions &tools) {
  constexpr size_t mostShown = 14;
  static const Pattern frame("^ *#?[0-9]+ +([^ ]+ +)?0x[0-9a-f]+ +([A-Za-z_][^(]*)");
  Command command{findProgram(*tools.llc).value_or(*tools.llc), call.arguments, tools.limits};
  command.arguments.insert(command.arguments.end(), {"-o", "/dev/null"});
  ProcessResult ran = runProcess(command, call.input);
  std::string text;
  size_t shown = 0;
  for (StringRef line : llvm::split(ran.errors, '\n'))
    if (auto found = frame.find(line); found && (*found)[2].starts_with("llvm::") &&
                                       !(*found)[2].contains("sys::") && shown < mostShown)
      text += fmt::format("#{:<2} {}\n", shown++, (*found)[2].trim().str());
  return text;
}

/// A launch of the result itself if there is a GPU, and otherwise what the case recorded.
std::optional<GpuWitness> askGpu(const Case &original, ReduceResult &result, Toolchain &toolchain,
                                 const ReduceOptions &options) {
  DiffResult &finding = result.finding;
  if (finding.verdict == Verdict::Crash || (!options.gpu && !original.observed))
    return std::nullopt;
  DiffOptions plainly{
      .gpu = options.gpu, .findsPass = false, .findsValue = false, .makesUpData = false};
  bool canLaunch = options.gpu && finding.kase.compiled.stages.contains(Stage::Ptx);
  DiffResult judged;
  if (canLaunch && finding.stage == Stage::Gpu) {
    judged = finding;
  } else {
    plainly.gpu = canLaunch;
    judged = diffCompiled(canLaunch ? finding.kase : original, toolchain, plainly);
  }
  const StageOutcome *outcome = judged.outcomeOf(Stage::Gpu);
  // The recording may be of another compiler's code.
  if (!outcome || judged.quickSignature != finding.quickSignature ||
      (!outcome->agrees() && !outcome->diverges()))
    return std::nullopt;
  if (canLaunch)
    finding.kase.observed = judged.kase.observed;
  return GpuWitness{judged.kase.observed ? judged.kase.observed->device : "", outcome->diverges(),
                    canLaunch};
}

} // namespace

void handOver(const Case &original, const std::string &rightWith, Toolchain &toolchain,
              const ReduceOptions &options, Workspace &workspace) {
  ReduceResult &result = workspace.result;
  const DiffResult &finding = result.finding;
  ToolchainOptions tools = byNamesAlone(toolchain.options());
  Dossier dossier{.result = result, .tools = tools, .rightWith = rightWith};
  if (!result.keepsLaunch()) {
    workspace.report("cut the pass list", result.after, result.tests);
    dossier.passes =
        cutPassList(finding, toolchain, [&] { return workspace.isOutOfTime(); }).passes;
    for (const PassRun::Pass &pass : dossier.passes)
      result.passes.push_back(pass.name);
  }
  if (!workspace.folder)
    return;
  dossier.gpu = askGpu(original, result, toolchain, options);
  if (!isFinding(finding.verdict))
    return workspace.write(bugReport(dossier));

  if (toolchain.options().llc && vendorOfCodegen(finding.pass))
    dossier.llc = toolchain.llcCall(finding.kase);
  if (finding.verdict == Verdict::Crash && dossier.llc)
    dossier.backtrace = backtraceOf(*dossier.llc, toolchain.options());
  else if (finding.verdict == Verdict::Crash && finding.stage < Stage::Gpu &&
           (!result.keepsLaunch() || result.example))
    dossier.backtrace = toolchain.backtrace(finding.kase);
  if (!workspace.isOutOfTime()) {
    workspace.report("try other releases", result.after, result.tests);
    dossier.survey = surveyReleases(result, toolchain, options);
  }
  for (const SurveyRow &row : dossier.survey.rows)
    if (row.fate == SurveyRow::Fate::Passes)
      result.rightIn.push_back(row.name);
  try {
    if (result.example)
      dossier.example = exampleScript(*result.example);
  } catch (const Unsupported &error) {
    result.whyNoExample = fmt::format("trisect can't write a launch with {}.", error.cause);
  }
  workspace.report("write the lit test", result.after, result.tests);
  dossier.litTest = makeLitTest(dossier, toolchain, options.against);

  workspace.write(dossier.example);
  workspace.write(standaloneScript(dossier));
  if (dossier.litTest)
    workspace.write(dossier.litTest->file);
  // The trace in the report names lines of these.
  for (const std::optional<NamedText> &ir : {finding.irBefore, finding.irAfter})
    if (ir && finding.verdict == Verdict::Diverges && !ir->name.starts_with("kernel."))
      workspace.write(ir);
  workspace.write(bugReport(dossier));
  if (!dossier.example)
    result.example.reset();
}

} // namespace trisect::reducer
