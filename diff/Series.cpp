#include "diff/Series.h"

#include "compiler/lowered/LlvmDialect.h"
#include "compiler/text/Functions.h"
#include "diff/Divergence.h"
#include "diff/blame/Origin.h"
#include "exec/engine/Engine.h"
#include "support/Parallel.h"

namespace trisect {
namespace {

bool haveSameText(const NamedText &a, const NamedText &b) {
  return llvm::StringRef(a.text).trim() == llvm::StringRef(b.text).trim();
}

Checkpoint checkpointOf(const Snapshot &snapshot, const Series &series) {
  Checkpoint checkpoint{snapshot.stage, series.compiled};
  NamedText &ir = checkpoint.compiled.stages[snapshot.stage] = snapshot.ir;
  if (snapshot.stage == Stage::Llir && text::isLlvmDialect(ir.text))
    ir = translateToLlvmIr(ir, snapshot.pass.empty() ? ir.name + ".ll"
                                                     : fmt::format("after-{}.ll", snapshot.pass));
  return checkpoint;
}

StageOutcome judge(const Reference &reference, const Snapshot &snapshot, const Series &series) {
  auto isDescriptor = [](const Argument *argument) {
    return argument->kind == Argument::Kind::Descriptor;
  };
  try {
    if (!isTileStage(snapshot.stage) && series.compiled.tensorMaps.empty() &&
        llvm::any_of(reference.kase().passedArguments(), isDescriptor))
      throw Unsupported({}, "lowered IR with a host descriptor, whose encoding only Triton knows");
    return reference.judge(checkpointOf(snapshot, series).compiled, snapshot.stage);
  } catch (const PlacedError &error) {
    return {.verdict = Verdict::Unsupported, .message = error.cause, .place = error.place};
  }
}

/// The outcome of each snapshot is in the result, in order, after that of the reference.
std::span<StageOutcome> outcomesIn(DiffResult &result, const Series &series) {
  return std::span(result.stages).subspan(1, series.snapshots.size());
}

/// Tile IR that only lacks a fence still computes the right values if its race is passed over.
bool isWrongBesides(const Reference &reference, const Snapshot &snapshot, const Series &series) {
  if (!isTileStage(snapshot.stage))
    return false;
  Case variant = reference.kase();
  variant.compiled = checkpointOf(snapshot, series).compiled;
  RunOptions options = reference.optionsFor(snapshot.stage);
  options.checked = false;
  Launch launch(variant);
  return runStage(snapshot.stage, launch, options) ||
         reference.judge(snapshot.stage, takeBuffers(launch)).diverges();
}

/// Triton adds barriers and fences in passes of their own, so IR on the way may lack some. It adds
/// none once lowered IR is right.
void excuseRacesThatEnd(std::span<StageOutcome> outcomes, const Reference &reference,
                        const Series &series) {
  auto lastRight =
      std::find_if(outcomes.rbegin(), outcomes.rend(), std::mem_fn(&StageOutcome::agrees));
  for (auto [outcome, snapshot] :
       llvm::zip(llvm::make_range(outcomes.begin(), lastRight.base()), series.snapshots)) {
    if (outcome.agrees() && !isTileStage(outcome.stage))
      return;
    if (outcome.kind != Symptom::Race || isWrongBesides(reference, snapshot, series))
      continue;
    outcome.verdict = Verdict::Inconclusive;
    outcome.message = "it has a race that a later pass mends: " + outcome.message;
  }
}

} // namespace

void judgeSeries(DiffResult &result, const Reference &reference, const Series &series,
                 unsigned jobs, const std::function<void(const StageOutcome &)> &onOutcome) {
  const std::vector<Snapshot> &snapshots = series.snapshots;
  auto isAsBefore = [&](size_t index) {
    return index > 0 && haveSameText(snapshots[index].ir, snapshots[index - 1].ir);
  };
  result.stages.resize(1 + snapshots.size());
  std::span<StageOutcome> outcomes = outcomesIn(result, series);
  parallelFor(snapshots.size(), jobs, [&](size_t index, unsigned) {
    if (!isAsBefore(index))
      outcomes[index] = judge(reference, snapshots[index], series);
    outcomes[index].outputs.clear();
    onOutcome(outcomes[index]);
  });
  for (auto [index, snapshot] : llvm::enumerate(snapshots)) {
    StageOutcome &outcome = outcomes[index];
    if (isAsBefore(index))
      outcome = outcomes[index - 1];
    outcome.stage = snapshot.stage;
    outcome.pass = snapshot.pass;
    outcome.name = snapshot.pass.empty() ? snapshot.ir.name : "after " + snapshot.pass;
  }
  excuseRacesThatEnd(outcomes, reference, series);
  // Any pass may lean on a hint, so nothing can be held against one.
  if (reference.falseHint() && llvm::any_of(outcomes, std::mem_fn(&StageOutcome::diverges)))
    result.stages = {
        faulted(result.kase, reference.stage(), Verdict::Undefined, *reference.falseHint())};
}

void explainSeries(DiffResult &result, const Reference &reference, const Series &series,
                   bool findsValue) {
  std::span<StageOutcome> outcomes = outcomesIn(result, series);
  size_t bad = result.outcomeOf(*result.stage) - outcomes.data(), first = bad;
  while (first > 0 && !outcomes[first - 1].agrees())
    --first;
  Blame blame{outcomes[bad].pass, {reference.stage(), reference.kase().compiled}};
  if (first > 0)
    blame.before = checkpointOf(series.snapshots[first - 1], series);
  blame.after = checkpointOf(series.snapshots[bad], series);
  // A pass that changed nothing is no suspect.
  const NamedText &right = first > 0 ? series.snapshots[first - 1].ir : blame.before.ir();
  while (first < bad && haveSameText(series.snapshots[first].ir, right))
    ++first;
  if (first < bad && !blame.pass.empty()) {
    auto [from, to] = llvm::StringRef(blame.pass).rsplit("..");
    blame.pass =
        fmt::format("{}..{}", llvm::StringRef(outcomes[first].pass).split("..").first.str(),
                    (to.empty() ? from : to).str());
    result.notes.emplace_back("The IR between these passes can't be judged, so they are named as a "
                              "group.");
  }
  result.pass = blame.pass;
  result.irBefore = blame.before.ir();
  result.irAfter = blame.after.ir();
  if (outcomes[bad].fault)
    result.origin = originOfFault(result.kase, *outcomes[bad].fault, blame.after.ir());
  else if (findsValue)
    traceValue(result, reference, blame, std::nullopt);
}

} // namespace trisect
