#include "oracle/Reference.h"

#include "exec/engine/Engine.h"
#include "exec/simt/Simt.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"
#include "oracle/Comparison.h"
#include "oracle/Garbage.h"
#include "oracle/PartialGrid.h"
#include "oracle/Races.h"
#include "oracle/SharedRuns.h"
#include "support/Limits.h"

namespace trisect {
namespace {

Stage earliestStage(const Case &kase) {
  if (kase.compiled.stages.empty())
    throw BadInput({kase.origin}, "the case stores no stage: give --triton to compile it");
  return kase.compiled.stages.begin()->first;
}

StageOutcome unsupported(Stage stage, const PlacedError &error, bool isInvalid) {
  return {.stage = stage,
          .verdict = Verdict::Unsupported,
          .message = error.cause,
          .place = error.place,
          .isInvalid = isInvalid};
}

std::optional<Fault> stepLimitFault(const Case &kase, Stage stage, const RunOptions &options) {
  Launch launch(kase);
  std::optional<Fault> fault = runStage(stage, launch, options);
  return fault && fault->kind == FaultKind::StepLimit ? fault : std::nullopt;
}

/// Bounds make a step far slower, so a plain run first finds out whether a long block ever ends.
std::optional<Fault> runReference(const Case &kase, Stage stage, const RunOptions &options,
                                  LegalOutputs &legal) {
  if (isTileStage(stage)) {
    RunOptions brief = options;
    brief.stepLimit = 1'000'000;
    std::optional<Fault> fault = findLegalOutputs(kase, stage, brief, legal);
    if (!fault || fault->kind != FaultKind::StepLimit ||
        (fault = stepLimitFault(kase, stage, options)))
      return fault;
  }
  return findLegalOutputs(kase, stage, options, legal);
}

/// No one can tell an endless loop from a long one, so the limit is trisect's and not a verdict.
StageOutcome outOfSteps(const Case &kase, Stage stage, const Fault &fault) {
  StageOutcome outcome = faulted(kase, stage, Verdict::Unsupported, fault);
  outcome.kind.reset();
  outcome.message =
      pastLimit("an endless loop, or one this long", RunOptions().stepLimit, "steps in a block");
  return outcome;
}

/// How the stage goes wrong if unwritten memory holds other bits than in its `first` run.
std::optional<StageOutcome> judgeWithOtherGarbage(const Reference &reference, Stage stage,
                                                  RunOptions options, Launch &first) {
  Case other = withOtherGarbage(first.kase);
  Launch second(other);
  // The first run has looked for races and for other undefined values.
  options.checked = false;
  std::optional<Fault> fault = runStage(stage, second, options);
  StageOutcome outcome =
      fault ? faulted(other, stage, Verdict::Diverges, *fault)
            : reference.judge(stage,
                              withOwnGarbage(takeBuffers(second), takeBuffers(first), first.kase));
  if (!outcome.diverges())
    return std::nullopt;
  outcome.kind = Symptom::Uninitialised;
  outcome.message = "it depends on unwritten memory; with other bits there, " + outcome.message;
  return outcome;
}

} // namespace

StageOutcome faulted(const Case &kase, Stage stage, Verdict verdict, const Fault &fault) {
  return {.stage = stage,
          .verdict = verdict,
          .kind = symptomOf(fault.kind),
          .message = describe(fault),
          .place = {textOf(kase, stage).name, fault.culprit.site.line},
          .fault = fault};
}

Reference::Reference(const Case &kase, unsigned jobs)
    : Reference(kase, earliestStage(kase), jobs) {}

Reference::Reference(Case kase, Stage stage, unsigned jobs, std::optional<BlockSet> blocks,
                     StageProgress onProgress)
    : subject(std::move(kase)), jobs(jobs), part(std::move(blocks)),
      onProgress(std::move(onProgress)) {
  auto outputs = std::make_unique<LegalOutputs>();
  try {
    RunOptions options = plainOptionsFor(stage);
    options.races.guessesThreads = !hasThreads(subject);
    if (isTileStage(stage))
      races = std::make_unique<RaceBlame>(subject, stage, options);
    if (std::optional<Fault> fault = runReference(subject, stage, options, *outputs)) {
      own = fault->kind == FaultKind::StepLimit
                ? outOfSteps(subject, stage, *fault)
                : faulted(subject, stage, Verdict::Undefined, *fault);
      // Blocks that never meet may run in any order, so these might as well have been the first.
      if (part && outputs->communicates)
        own = {.stage = stage,
               .verdict = Verdict::Inconclusive,
               .message = own.message + "; but blocks of this kernel meet in memory, and these may "
                                        "need the others: run without --blocks"};
      return;
    }
  } catch (const Unsupported &error) {
    own = unsupported(stage, error, false);
    return;
  } catch (const std::bad_alloc &) {
    own = unsupported(stage, outOfMemory({textOf(subject, stage).name}), false);
    return;
  }
  legal = std::move(outputs);
  comparer = std::make_unique<OutputComparer>(*legal, subject.expect);
  sharedRuns = std::make_unique<SharedRuns>();
  own = comparer->compareWithExpected(stage);
  own = allowingForOtherBlocks(*this, own);
}

Reference::~Reference() = default;

double Reference::judged() const {
  return legal->written ? static_cast<double>(legal->judged) / legal->written : 0;
}

uint64_t Reference::steps() const { return legal->steps; }

const std::optional<Fault> &Reference::falseHint() const { return legal->falseHint; }

RunOptions Reference::plainOptionsFor(Stage stage) const {
  RunOptions options{.jobs = jobs, .chip = chipFor(subject), .blocks = blocks()};
  if (onProgress)
    options.onProgress = std::bind_front(onProgress, stage);
  return options;
}

RunOptions Reference::optionsFor(Stage stage) const {
  RunOptions options = plainOptionsFor(stage);
  options.races.guessesThreads = false;
  // One op on a tile becomes many instructions, but only a few other ops.
  if (isTileStage(own.stage))
    options.stepLimit =
        isTileStage(stage) ? steps() * 200 + 1'000'000 : steps() * 2000 + 20'000'000;
  return options;
}

StageOutcome Reference::judgeRun(const Case &variant, Stage stage, const RunStage &run,
                                 const RunOptions &options) const {
  Launch launch(variant);
  std::optional<Fault> fault = run(launch, options);
  if (!fault) {
    StageOutcome outcome = comparer->compare(stage, takeBuffers(launch), &launch.memory);
    if (outcome.agrees() && isTileStage(own.stage) && readsUnwritten(launch))
      return judgeWithOtherGarbage(*this, stage, options, launch).value_or(outcome);
    return outcome;
  }
  // A SIMT reference doesn't count its steps. It must have ended far sooner to convict.
  if (RunOptions brief = optionsFor(own.stage);
      fault->kind == FaultKind::StepLimit && !isTileStage(own.stage)) {
    brief.stepLimit /= 20;
    if (stepLimitFault(subject, own.stage, brief))
      return outOfSteps(variant, stage, *fault);
  }
  bool isKernels = legal->possibleFault && legal->possibleFault->kind == fault->kind;
  return faulted(variant, stage, isKernels ? Verdict::Undefined : Verdict::Diverges, *fault);
}

StageOutcome Reference::judgeWithRaces(const Case &variant, Stage stage,
                                       const RunStage &run) const {
  RunOptions options = optionsFor(stage);
  if (!races)
    return judgeRun(variant, stage, run, options);
  // Most runs have no race, and so need no survey of the reference.
  ordering::Excuses none;
  options.races.excuses = &none;
  StageOutcome outcome = judgeRun(variant, stage, run, options);
  if (outcome.kind == Symptom::Race && races->isExcused(*outcome.fault)) {
    options.races.excuses = &races->excuses();
    Fault excused = std::move(*outcome.fault);
    outcome = judgeRun(variant, stage, run, options);
    if (!outcome.fault || outcome.fault->message != excused.message)
      outcome.excusedRace = std::move(excused);
  }
  if (outcome.kind == Symptom::Race)
    if (std::optional<Fault> cause = races->causeOf(*outcome.fault))
      return faulted(subject, own.stage, Verdict::Undefined, *cause);
  return outcome;
}

StageOutcome Reference::judgeTiles(const Case &variant, Stage stage) const {
  std::shared_ptr<const tile::Module> module = tile::importModule(textOf(variant, stage), variant);
  auto judgeByRunning = [&] {
    return judgeWithRaces(variant, stage, [&](Launch &launch, const RunOptions &options) {
      return tile::run(*module, launch, options);
    });
  };
  Launch unrun(variant);
  std::optional<tile::Fingerprint> print = tile::fingerprintOf(*module, unrun, optionsFor(stage));
  if (!print)
    return judgeByRunning();
  if (print != legal->fingerprint)
    return sharedRuns->once(*print, stage, judgeByRunning);
  NamedArrays outputs;
  for (const LegalBuffer &buffer : legal->buffers)
    outputs[buffer.name] = buffer.computed;
  return comparer->compare(stage, outputs, &unrun.memory);
}

StageOutcome Reference::judge(const Compiled &compiled, Stage stage) const {
  Case variant = subject;
  variant.compiled = compiled;
  try {
    if (isTileStage(stage))
      return judgeTiles(variant, stage);
    std::shared_ptr<const simt::Program> program = decodeForSimt(variant, stage);
    return judgeWithRaces(variant, stage, [&](Launch &launch, const RunOptions &options) {
      return simt::run(*program, launch, options);
    });
  } catch (const Unsupported &error) {
    return unsupported(stage, error, false);
  } catch (const BadInput &error) {
    return unsupported(stage, error, true);
  } catch (const std::bad_alloc &) {
    return unsupported(stage, outOfMemory({textOf(variant, stage).name}), false);
  }
}

StageOutcome Reference::judge(Stage stage, NamedText text) const {
  Compiled compiled = subject.compiled;
  compiled.stages[stage] = std::move(text);
  return judge(compiled, stage);
}

StageOutcome Reference::judge(Stage stage, const NamedArrays &buffers) const {
  return comparer->compare(stage, buffers, nullptr);
}

} // namespace trisect
