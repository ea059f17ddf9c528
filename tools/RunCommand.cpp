#include "diff/GpuStage.h"
#include "exec/engine/Engine.h"
#include "support/OutputFolder.h"
#include "tools/Progress.h"
#include "tools/SharedFlags.h"

#include <fmt/ranges.h>

namespace trisect {
namespace {

class RunCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    input.declare(flags);
    flags.push_back(
        {"--stage", "STAGE", &stageName, "source, ttir, ttgir, llir, ptx or gpu", true});
    flags.push_back({"--out", "DIR", &out, "Where to write NAME.npy for each buffer", true});
    flags.push_back({"--chip", "NAME", &chip,
                     "Whose tensor cores to imitate, such as ampere, hopper or cdna3"});
    input.declareBlocks(flags);
    tools.declare(flags);
  }

  int run() override {
    std::optional<Stage> stage = parseStage(stageName);
    if (!stage || stage == Stage::Amdgcn)
      throw BadInput({"--stage"},
                     fmt::format("'{}' is not source, ttir, ttgir, llir, ptx or gpu", stageName));
    if (chip && std::ranges::find(chipNames, *chip) == chipNames.end())
      throw BadInput({"--chip"},
                     fmt::format("'{}' is not one of {}", *chip, fmt::join(chipNames, ", ")));
    if (input.blocks && stage == Stage::Gpu)
      throw BadInput({"--blocks"}, "a GPU runs the whole grid");
    LoadedCase loaded = input.loadAloud(tools.options);
    folder = {outputPath(out), "run", nullptr, loaded.files, tools.jobs()};

    Toolchain toolchain(tools.options);
    CompileResult compiled = toolchain.compile(loaded.kase);
    if (tools.options.llc && stage < Stage::Ptx)
      fmt::print(stderr, "What llc made is not run: only --stage ptx and gpu run it.\n");
    if (tools.options.ptxas && stage != Stage::Gpu)
      fmt::print(stderr, "What ptxas made is not run: only --stage gpu runs it.\n");
    if (compiled.failure && !compiled.compiled.stages.contains(*stage))
      return report(*compiled.failure);
    Case kase = compiled.appliedTo(loaded.kase);
    return stage == Stage::Gpu ? runOnDevice(kase, toolchain) : runOnCpu(kase, *stage, loaded);
  }

private:
  /// Code for an older target runs on Hopper too, whose model has met a GPU.
  Chip chipOf(const Case &kase) const {
    if (chip)
      return static_cast<Chip>(std::ranges::find(chipNames, *chip) - chipNames.begin());
    return std::max(kase.targetModel().tensorCores, Chip::Hopper);
  }

  int runOnCpu(const Case &kase, Stage stage, const LoadedCase &loaded) const {
    Launch launch(kase);
    BlockSet blocks = input.blocks ? BlockSet(kase.grid, *input.blocks) : BlockSet(kase.grid);
    if (!blocks.isWholeGrid())
      fmt::print(stderr, "Running only {}.\n", blocks.describe());
    RunOptions options{
        .jobs = tools.jobs(), .chip = chipOf(kase), .checked = false, .blocks = &blocks};
    StageBar progress;
    options.onProgress = [&](auto... now) { progress.show(stage, now...); };
    std::optional<Fault> fault = runStage(stage, launch, options);
    progress.end();
    if (loaded.isAtBufferLimit(fault))
      return stop(*loaded.pastBufferLimit, exitNotJudged);
    if (fault) {
      Place place{textOf(kase, stage).name, fault->culprit.site.line};
      return stop(fmt::format("{}: {}", place.text(), describe(*fault)),
                  fault->kind == FaultKind::StepLimit ? exitNotJudged : exitFinding);
    }
    return save(kase, takeBuffers(launch));
  }

  int runOnDevice(const Case &kase, Toolchain &toolchain) const {
    GpuRun gpu = findGpu();
    if (gpu.outcome == GpuRun::Outcome::Finished) {
      GpuLaunch launch = launchOn(gpu.device, kase, toolchain);
      if (launch.assembled.failure)
        return report(*launch.assembled.failure);
      gpu = std::move(launch.run);
    }
    if (gpu.outcome == GpuRun::Outcome::Finished)
      return save(kase, gpu.buffers);
    return stop(gpu.message, gpu.outcome == GpuRun::Outcome::Faulted ? exitFinding : exitNotJudged);
  }

  /// A view's file holds the whole of its owner's buffer.
  int save(const Case &kase, const NamedArrays &buffers) const {
    FileSet files;
    for (const Argument *argument : kase.passedArguments())
      if (argument->addressesBuffer())
        files[argument->name + ".npy"] = npyFile(*buffers.at(argument->bufferName()));
    folder.add(files);
    return exitAgree;
  }

  static int report(const CompileFailure &failure) {
    return stop(fmt::format("{} was not made: {}: {}", nameOf(failure.stage), failure.pass,
                            failure.message),
                failure.kind == CompileFailure::Kind::Crash ? exitFinding : exitNotJudged);
  }

  static int stop(const std::string &message, int status) {
    fmt::print(stderr, "trisect: {}\n", message);
    return status;
  }

  CaseFlags input;
  ToolchainFlags tools;
  OutputFolder folder;
  std::string stageName, out;
  std::optional<std::string> chip;
};

} // namespace

std::unique_ptr<Subcommand> makeRunCommand() { return std::make_unique<RunCommand>(); }

} // namespace trisect
