#include "diff/Diff.h"

#include "corpus/Variables.h"
#include "diff/Agreement.h"
#include "diff/Budget.h"
#include "diff/Divergence.h"
#include "diff/FalseHints.h"
#include "diff/GpuStage.h"
#include "diff/Notes.h"
#include "diff/Series.h"
#include "diff/Signature.h"
#include "diff/blame/Origin.h"
#include "exec/engine/Engine.h"
#include "oracle/LegalOutputs.h"
#include "oracle/NarrowData.h"
#include "oracle/PartialGrid.h"
#include "support/Limits.h"
#include "support/Words.h"

namespace trisect {
namespace {

Verdict verdictOf(const CompileFailure &failure) {
  switch (failure.kind) {
  case CompileFailure::Kind::Crash: return Verdict::Crash;
  case CompileFailure::Kind::Rejected: return Verdict::Rejected;
  case CompileFailure::Kind::Unreadable: return Verdict::Unsupported;
  }
  return Verdict::Crash;
}

/// Triton's sanitizers replace arithmetic, or add checks that may fail, in the later stages.
std::optional<std::string> instrumentationOf(const Case &kase) {
  auto mode = kase.options.find("instrumentation_mode");
  if (mode != kase.options.end() && mode->second != R"("")" && mode->second != "null")
    return mode->second;
  if (isSwitchedOn(kase, "TRITON_ENABLE_EXPERIMENTAL_CONSAN"))
    return R"("consan")";
  return std::nullopt;
}

class Differ {
public:
  /// `given` has the stages that came from the user, in which invalid text is bad input.
  Differ(Case kase, const Compiled &given, Toolchain &toolchain, const DiffOptions &options,
         const Series *series, std::shared_ptr<Deadline> deadline)
      : given(given), toolchain(toolchain), options(options), series(series),
        deadline(std::move(deadline)) {
    result.kase = std::move(kase);
    result.compileFailure = (series ? series->compiled : result.kase.compiled).failure;
  }

  DiffResult run() && {
    if (kase().compiled.stages.empty() && !result.compileFailure)
      throw BadInput({kase().origin}, "the case stores no stage: give --triton to compile it");
    if (options.blocks)
      chooseBlocks();
    if (options.gpu) {
      gpu = findGpu();
      // The reference must allow for this GPU's tensor cores.
      result.kase.observed = {gpu.device.name};
    }
    chooseReference();
    if (options.gpu)
      result.kase.observed.reset();
    bool canJudge = reference && reference->canJudge();
    // A sample's stages have just agreed on this data, with the whole grid.
    if (canJudge && !isSample)
      judgeLaterStages();
    if (const std::optional<CompileFailure> &failure = result.compileFailure)
      addFailure(*failure);

    if (canJudge && !isConvicted) {
      holdStagesToExpect(result, *reference);
      Coverage coverage(*reference);
      if (std::optional<DiffResult> finding = tryMadeUpData(coverage))
        return std::move(*finding);
      if (isSample) {
        result.outputs = coverage.outputs();
        return std::move(result);
      }
      keep(coverage);
    }
    decide();
    return std::move(*this).finish();
  }

private:
  const Case &kase() const { return result.kase; }

  std::shared_ptr<const Reference> makeReference(const Case &launch, Stage stage) const {
    StageProgress onProgress = options.onProgress;
    if (deadline)
      onProgress = [onProgress, deadline = deadline](auto... progress) {
        deadline->check();
        if (onProgress)
          onProgress(progress...);
      };
    return std::make_shared<Reference>(launch, stage, options.jobs, result.blocks, onProgress);
  }

  DiffResult finish() && {
    liftDeadline();
    noteMaskedLoads(result, reference.get(), options.jobs);
    allowForSkippedKernels(result);
    result.quickSignature = signatureOf(result);
    if (result.verdict == Verdict::Diverges)
      explain();
    if (result.origin && result.origin->python)
      result.where = result.origin->python->place;
    result.signature = signatureOf(result);
    if (result.symptomSignature.empty())
      result.symptomSignature = result.signature;
    // A launch on the GPU runs ptxas, which may fail too.
    result.kase.compiled.failure = result.compileFailure;
    if (series)
      result.kase.compiled.tools = series->compiled.tools;
    if (reference) {
      noteUncheckedModel(result);
      noteUnwritten(result, *reference);
    }
    if (options.keepsOracle)
      result.oracle = reference;
    return std::move(result);
  }

  /// Made-up data makes a long run several times longer, so a few blocks show whether it will help.
  /// Nothing if the launch is short, or can't be split.
  std::optional<DiffResult> judgeSample() const {
    constexpr uint64_t blocksForEach = 16;
    uint64_t blocks = BlockSet(kase().grid).size();
    if (result.blocks || options.gpu || reference->legalOutputs().blocksMeet ||
        blocks < blocksForEach || reference->steps() < options.costlySteps / blocks)
      return std::nullopt;
    std::string choice =
        fmt::format("sample:{}", std::clamp<uint64_t>(blocks / blocksForEach, 2, maxChosenBlocks));
    DiffOptions few = options;
    few.blocks = choice;
    few.seconds.reset();
    Case launch = kase();
    launch.observed.reset();
    launch.expect.reset();
    Differ sample(std::move(launch), given, toolchain, few, series, deadline);
    sample.isSample = true;
    return std::move(sample).run();
  }

  /// Returns the result of a launch on made-up data, if one diverges.
  std::optional<DiffResult> tryMadeUpData(Coverage &coverage) {
    bool canRunAgain = options.gpu || series || kase().compiled.stages.size() > 1;
    if (!options.makesUpData || !canRunAgain || coverage.isEnough() ||
        !std::ranges::all_of(result.stages, &StageOutcome::agrees))
      return std::nullopt;
    if (std::optional<DiffResult> sample = judgeSample()) {
      if (sample->isOnMadeUpData)
        return sample;
      if (std::ranges::any_of(sample->outputs, &OutputCoverage::isFarFromEnough)) {
        result.notes.push_back(
            fmt::format("Made-up data was tried on only {}, since too much was unjudged even so.",
                        sample->blocks->describe()));
        return std::nullopt;
      }
    }
    NarrowData data(*reference);
    for (unsigned recipe = 0; recipe < NarrowData::recipeCount && !coverage.isEnough(); ++recipe) {
      std::optional<Case> launch = data.make(recipe);
      if (!launch)
        continue;
      Differ other(*launch, given, toolchain, options, series, deadline);
      other.result.blocks = result.blocks;
      other.result.notes = result.notes;
      other.gpu = gpu;
      if (options.gpu)
        launch->observed = {gpu.device.name};
      other.reference = other.makeReference(*launch, reference->stage());
      std::optional<Coverage::News> news =
          data.isFit(*other.reference) ? coverage.gainsFrom(*other.reference) : std::nullopt;
      if (!news)
        continue;
      other.result.reference = result.reference;
      other.record(other.reference->outcome());
      other.judgeLaterStages();
      if (std::ranges::any_of(other.result.stages, &StageOutcome::diverges))
        return std::move(other).finishOnMadeUpData(recipe);
      if (!other.decisive() && !other.result.compileFailure)
        coverage.add(*news);
    }
    return std::nullopt;
  }

  DiffResult finishOnMadeUpData(unsigned recipe) && {
    result.isOnMadeUpData = true;
    result.warnings.push_back(
        {"made-up-data",
         fmt::format(
             "This is on made-up data: {}, in the buffers of floats. On the given data, the "
             "ranges are too wide to show it. --out saves the case with that data.",
             NarrowData::describe(recipe))});
    Coverage coverage(*reference);
    keep(coverage);
    decide();
    result.message += " (on made-up data)";
    return std::move(*this).finish();
  }

  void keep(Coverage &coverage) {
    liftDeadline();
    try {
      if (options.findsValue && !decisive())
        coverage.explain();
    } catch (const std::bad_alloc &) {
      result.notes.emplace_back("There was not enough memory to find out why ranges are wide.");
    }
    result.outputs = coverage.outputs();
    result.judged = coverage.share();
  }

  /// A finding that is already known stands, whatever becomes of the machine.
  void unlessTroubled(std::string_view what, const std::function<void()> &step) {
    try {
      step();
    } catch (const MachineTrouble &trouble) {
      if (std::ranges::none_of(result.stages, &StageOutcome::diverges))
        throw;
      result.notes.push_back(fmt::format("{}: {}.", what, trouble.what()));
      result.isMachineTrouble = true;
    }
  }

  /// The searches take far more memory than the verdict did, and may need a Triton that fails.
  void explain() {
    constexpr std::string_view what = "The search for the pass and the value was cut short";
    try {
      unlessTroubled(what, [&] {
        if (series)
          explainSeries(result, *reference, *series, options.findsValue);
        else
          explainDivergence(result, *reference, toolchain, options);
      });
    } catch (const std::bad_alloc &) {
      result.notes.push_back(fmt::format("{}, for want of memory.", what));
      result.isMachineTrouble = true;
    } catch (const std::exception &error) {
      result.notes.push_back(fmt::format("{}: {}.", what, error.what()));
    }
  }

  void chooseBlocks() {
    BlockSet blocks(kase().grid, *options.blocks);
    if (blocks.isWholeGrid())
      return;
    result.notes.push_back(fmt::format("Only {} were checked{} (--blocks {}).", blocks.describe(),
                                       options.seconds ? " in the time given" : "",
                                       *options.blocks));
    result.blocks = std::move(blocks);
  }

  void record(StageOutcome outcome) {
    noteFault(outcome);
    auto stored = given.stages.find(outcome.stage);
    if (outcome.isInvalid && stored != given.stages.end() &&
        stored->second.text == textOf(kase(), outcome.stage).text)
      throw BadInput(outcome.place, outcome.message);
    if (!options.keepsOutputs)
      outcome.outputs.clear();
    result.stages.push_back(std::move(outcome));
  }

  void liftDeadline() const {
    if (deadline)
      deadline->lift();
  }

  void noteFault(const StageOutcome &outcome) const {
    if (outcome.diverges() || outcome.verdict == Verdict::Undefined)
      liftDeadline();
  }

  /// The launcher has refused the kernel, so its lowered forms have no meaning to check.
  bool isBeyondLaunch(Stage stage) const {
    return !isTileStage(stage) && result.compileFailure &&
           result.compileFailure->kind == CompileFailure::Kind::Rejected;
  }

  void chooseReference() {
    for (const auto &[stage, ir] : kase().compiled.stages) {
      if (isBeyondLaunch(stage))
        return;
      if (std::optional<std::string> mode = instrumentationOf(kase()))
        return record({.stage = stage,
                       .verdict = Verdict::Unsupported,
                       .message = "the instrumentation mode " + *mode});
      try {
        reference = makeReference(kase(), stage);
        record(reference->outcome());
      } catch (const BadInput &error) {
        record({.stage = stage,
                .verdict = Verdict::Unsupported,
                .message = error.cause,
                .place = error.place,
                .isInvalid = true});
      }
      if (result.stages.back().verdict != Verdict::Unsupported) {
        result.reference = stage;
        // A doubt about `expect` takes nothing from the stage as a reference.
        if (reference->canJudge() && reference->outcome().verdict == Verdict::Inconclusive)
          result.stages.back() = {stage};
        return;
      }
      reference.reset();
      // It ran out of steps, as every later stage would.
      if (result.stages.back().fault)
        return;
    }
  }

  bool isDone() const {
    return isConvicted || (options.stopsAtFirstFinding &&
                           std::ranges::any_of(result.stages, &StageOutcome::diverges));
  }

  /// One stage alone can't keep all cores busy while it parses, or if its blocks are few or must
  /// take turns. A stage that this leaves out, or that is short of memory, is to be run alone.
  std::vector<std::optional<StageOutcome>> judgeAtOnce(const std::vector<Stage> &stages) const {
    std::vector<std::optional<StageOutcome>> outcomes(stages.size());
    if (options.jobs == 1 || options.stopsAtFirstFinding)
      return outcomes;
    // The last stages take longest, so they start first.
    parallelFor(stages.size(), options.jobs, [&](size_t turn, unsigned) {
      size_t index = stages.size() - 1 - turn;
      StageOutcome outcome = reference->judge(kase().compiled, stages[index]);
      noteFault(outcome);
      if (!options.keepsOutputs)
        outcome.outputs.clear();
      if (outcome.message != outOfMemory().cause)
        outcomes[index] = std::move(outcome);
    });
    return outcomes;
  }

  void judgeLaterStages() {
    if (series)
      return judgeSeries(result, *reference, *series, options.jobs,
                         [&](const StageOutcome &outcome) { noteFault(outcome); });
    std::vector<Stage> stages;
    for (const auto &[stage, ir] : kase().compiled.stages)
      if (stage > reference->stage() && !isBeyondLaunch(stage))
        stages.push_back(stage);
    for (auto [stage, early] : llvm::zip(stages, judgeAtOnce(stages))) {
      if (isDone())
        break;
      StageOutcome outcome = early ? std::move(*early) : reference->judge(kase().compiled, stage);
      if (outcome.stage == reference->stage())
        return convictKernel(std::move(outcome), stage);
      noteExcusedRace(result, outcome);
      record(std::move(outcome));
    }
    unlessTroubled("The gpu stage was cut short", [&] { judgeGpu(); });
    weighFalseHints(result, *reference, toolchain);
    isConvicted = result.outcomeOf(reference->stage())->verdict == Verdict::Undefined;
  }

  /// The kernel has no meaning after all, so what was made of the later stages counts for nothing.
  void convictKernel(StageOutcome outcome, Stage shownBy) {
    std::erase_if(result.stages,
                  [&](const StageOutcome &other) { return other.stage >= outcome.stage; });
    result.stages.push_back(std::move(outcome));
    result.notes.push_back(
        fmt::format("Nothing that the compiler adds orders the two accesses: {} has the race too.",
                    nameOf(shownBy)));
    isConvicted = true;
  }

  void judgeGpu() {
    if (result.compileFailure || isDone())
      return;
    if (!options.gpu) {
      if (kase().observed)
        record(allowingForOtherBlocks(*reference,
                                      reference->judge(Stage::Gpu, kase().observed->buffers)));
      return;
    }
    const StageOutcome *ptx = result.outcomeOf(Stage::Ptx);
    if (const Target &target = kase().targetModel(); !target.vendor.canLaunch())
      throw BadInput({"--gpu"}, fmt::format("trisect can't launch code for {}", target.name));
    if (!ptx)
      throw BadInput({kase().origin}, "--gpu needs the ptx stage; --triton makes it");
    if (ptx->kind == Symptom::Deadlock)
      result.notes.emplace_back("The PTX hangs on the CPU, so it was not launched on the GPU.");
    else
      judgeOnGpu(result, *reference, toolchain, gpu);
  }

  void addFailure(const CompileFailure &failure) {
    StageOutcome outcome{failure.stage, verdictOf(failure), std::nullopt, failure.message,
                         failure.where};
    // A tool that can't read a stage takes nothing from what trisect made of that stage.
    if (series)
      outcome.name = "in " + failure.pass;
    else if (result.outcomeOf(failure.stage) && failure.stage < Stage::Gpu)
      outcome.stage =
          std::max(failure.stage, kase().targetModel().vendor.after(result.stages.back().stage));
    result.stages.push_back(std::move(outcome));
    result.compileFailure->stage = result.stages.back().stage;
  }

  /// The outcome that gives the case its verdict.
  const StageOutcome *decisive() const {
    auto first = [&](std::initializer_list<Verdict> verdicts) -> const StageOutcome * {
      for (const StageOutcome &outcome : result.stages)
        if (std::ranges::count(verdicts, outcome.verdict))
          return &outcome;
      return nullptr;
    };
    if (const StageOutcome *finding = first({Verdict::Diverges, Verdict::Crash}))
      return finding;
    if (const StageOutcome *rejection = first({Verdict::Rejected}))
      return rejection;
    // What lies between the ends of a series is there only to find the pass.
    if (series && result.stages.size() > 1 && result.stages.back().agrees())
      return first({Verdict::Undefined});
    // After a stage that can't be run, a fault may be the compiler's as well as the kernel's.
    return first({Verdict::Undefined, Verdict::Unsupported});
  }

  void decide() {
    const StageOutcome *outcome = decisive();
    if (!outcome)
      return decideOnAgreement(result, *reference, kase().observed && !options.gpu);
    result.verdict = outcome->verdict;
    result.stage = outcome->stage;
    result.kind = outcome->kind;
    result.message = outcome->message;
    result.where = outcome->place;
    if (outcome->fault && outcome->name.empty())
      result.origin = originOfFault(kase(), *outcome->fault, textOf(kase(), outcome->stage));
    if (result.compileFailure && outcome == &result.stages.back()) {
      result.pass = outcome->verdict == Verdict::Unsupported ? "" : result.compileFailure->pass;
      result.irBefore = result.compileFailure->lastGoodIr;
    } else if (outcome->diverges() && !series) {
      result.pass = passOfWholeStage(result, *outcome);
    }
  }

  const Compiled &given;
  Toolchain &toolchain;
  const DiffOptions &options;
  /// If it is not null, it stands for the case's later stages.
  const Series *series;
  std::shared_ptr<Deadline> deadline;
  DiffResult result;
  GpuRun gpu;
  /// A later stage has shown a race of the kernel's own.
  bool isConvicted = false;
  /// Only a finding on made-up data, or else how much is judged, is wanted of it.
  bool isSample = false;
  std::shared_ptr<const Reference> reference;
};

DiffResult judge(Case kase, const Compiled &given, Toolchain &toolchain, const DiffOptions &options,
                 const Series *series = nullptr) {
  if (!options.seconds)
    return Differ(std::move(kase), given, toolchain, options, series, nullptr).run();
  return judgeWithin(
      *options.seconds, kase.grid,
      [&](std::string_view blocks, std::shared_ptr<Deadline> deadline) {
        DiffOptions round = options;
        if (!blocks.empty())
          round.blocks = blocks;
        return Differ(kase, given, toolchain, round, series, std::move(deadline)).run();
      });
}

} // namespace

DiffResult diff(const Case &kase, Toolchain &toolchain, const DiffOptions &options) {
  if (!toolchain.options().namesAnything()) {
    DiffResult result = judge(kase, kase.compiled, toolchain, options);
    if (kase.compiled.failure)
      result.notes.emplace_back("The compiler's failure is the one that the case recorded: name "
                                "the tool, as with --triton, to run it again.");
    return result;
  }
  CompileResult compiled = toolchain.compile(kase);
  bool startsFromPython = kase.python && (toolchain.options().triton || toolchain.options().target);
  DiffResult result = judge(compiled.appliedTo(kase), startsFromPython ? Compiled() : kase.compiled,
                            toolchain, options);
  const std::optional<CompileFailure> &recorded = kase.compiled.failure;
  if (recorded && recorded->pass == ptxasPass && !result.kase.compiled.tools.contains("ptxas"))
    result.notes.emplace_back("The case recorded a failure of ptxas, which was not run again: "
                              "--ptxas does that.");
  if (toolchain.options().ptxas && !options.gpu && !compiled.cubin.empty())
    result.unused.emplace_back(
        "What ptxas made was not run, so only a crash of it could show: --gpu runs it.");
  if (kase.observed && !options.gpu)
    result.unused.emplace_back(
        "What the case recorded from a GPU was set aside, since it was compiled again.");
  noteSettings(result, compiled);
  return result;
}

DiffResult diffCompiled(Case kase, Toolchain &toolchain, const DiffOptions &options) {
  return judge(std::move(kase), {}, toolchain, options);
}

DiffResult diffSeries(Case kase, const Series &series, const DiffOptions &options) {
  // Only the lowering is bound to the order that a reshape's layouts give.
  auto layouts = kase.compiled.stages.find(Stage::Ttgir);
  auto isTiles = [](const Snapshot &snapshot) { return isTileStage(snapshot.stage); };
  if (layouts != kase.compiled.stages.end() && llvm::any_of(series.snapshots, isTiles))
    for (const char *promise : {", efficient_layout", " efficient_layout"})
      layouts->second.text = replaceAll(layouts->second.text, promise, "");
  Toolchain none({});
  Compiled given = kase.compiled;
  DiffResult result = judge(std::move(kase), given, none, options, &series);
  auto isUnjudged = [](const StageOutcome &outcome) { return !outcome.agrees(); };
  if (size_t count = std::ranges::count_if(result.stages, isUnjudged); count && result.passes())
    result.unused.push_back(
        fmt::format("{} on the way could not be judged.", counted(count, "module")));
  return result;
}

const StageOutcome *DiffResult::outcomeOf(Stage wanted) const {
  auto outcome = std::ranges::find_if(stages, [&](const StageOutcome &each) {
    return each.stage == wanted && each.verdict == verdict;
  });
  if (outcome == stages.end())
    outcome = std::ranges::find(stages, wanted, &StageOutcome::stage);
  return outcome == stages.end() ? nullptr : &*outcome;
}

std::string summaryOf(const DiffResult &result) {
  std::string text(nameOf(result.verdict));
  if (result.stage)
    text += fmt::format(" at {}", nameOf(*result.stage));
  if (result.kind)
    text += fmt::format(" ({})", nameOf(*result.kind));
  return result.pass.empty() ? text : fmt::format("{}, in {}", text, result.pass);
}

DiffResult unsupportedResult(const Unsupported &error) {
  DiffResult result{.verdict = Verdict::Unsupported, .where = error.place, .message = error.cause};
  result.signature = result.quickSignature = signatureOf(result);
  result.notes.emplace_back(error.what());
  return result;
}

DiffResult resultOf(const std::function<DiffResult()> &judge) {
  try {
    return judge();
  } catch (const Unsupported &error) {
    return unsupportedResult(error);
  } catch (const std::bad_alloc &) {
    return unsupportedResult(outOfMemory());
  } catch (const MachineTrouble &trouble) {
    DiffResult result{
        .verdict = Verdict::Inconclusive, .message = trouble.what(), .isMachineTrouble = true};
    result.signature = result.quickSignature = signatureOf(result);
    return result;
  }
}

} // namespace trisect
