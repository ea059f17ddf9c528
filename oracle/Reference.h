#pragma once

#include "exec/Grid.h"
#include "oracle/Outcome.h"

namespace trisect {

struct LegalOutputs;
class OutputComparer;
class Launch;
class RaceBlame;
class SharedRuns;

/// As `RunOptions::onProgress`, with the stage that runs.
using StageProgress = std::function<void(Stage, uint64_t, uint64_t)>;

/// The outcome of a stage that the fault has stopped.
StageOutcome faulted(const Case &kase, Stage stage, Verdict verdict, const Fault &fault);

/// A case's earliest stage, run once to learn what each output may be. It then judges any number
/// of later stages, from any number of threads.
class Reference {
public:
  /// Throws BadInput if the case has no stage, if the earliest is not valid, or if the arguments
  /// don't fit it.
  explicit Reference(const Case &kase, unsigned jobs = 1);
  /// With a later stage in place of the earliest, and perhaps only a part of the grid.
  Reference(Case kase, Stage stage, unsigned jobs, std::optional<BlockSet> blocks = {},
            StageProgress onProgress = nullptr);
  ~Reference();

  const Case &kase() const { return subject; }
  Stage stage() const { return own.stage; }
  /// The part of the grid that every stage runs. Null for all of it.
  const BlockSet *blocks() const { return part ? &*part : nullptr; }
  /// `Undefined` if it faulted; `Unsupported`; `Diverges` if it misses the case's `expect`; or
  /// `Inconclusive`, if either may be for want of the other blocks.
  const StageOutcome &outcome() const { return own; }
  /// Whether it ran to the end. If not, nothing below may be called.
  bool canJudge() const { return legal != nullptr; }
  /// The share of written elements whose range is narrow enough to catch a fault.
  double judged() const;
  /// The most that any block took.
  uint64_t steps() const;
  /// The first hint that the kernel gives and doesn't keep, which may or may not do harm.
  const std::optional<Fault> &falseHint() const;
  const LegalOutputs &legalOutputs() const { return *legal; }

  /// How a later stage is run: on the case's chip, and with a limit of steps to suit the reference.
  RunOptions optionsFor(Stage stage) const;

  /// Runs one stage of another compilation of the same launch. `compiled` also gives its warps and
  /// shared memory. Text that trisect can't read or run is `Unsupported`: this throws nothing.
  /// A race that turns out to be the kernel's own gives an outcome of the reference's stage.
  StageOutcome judge(const Compiled &compiled, Stage stage) const;
  /// The same for other text in place of a stage of the reference's own case.
  StageOutcome judge(Stage stage, NamedText text) const;
  /// Buffers that are left out count as unchanged.
  StageOutcome judge(Stage stage, const NamedArrays &buffers) const;

private:
  using RunStage = std::function<std::optional<Fault>(Launch &, const RunOptions &)>;

  RunOptions plainOptionsFor(Stage stage) const;
  StageOutcome judgeTiles(const Case &variant, Stage stage) const;
  StageOutcome judgeWithRaces(const Case &variant, Stage stage, const RunStage &run) const;
  StageOutcome judgeRun(const Case &variant, Stage stage, const RunStage &run,
                        const RunOptions &options) const;

  Case subject;
  unsigned jobs;
  std::optional<BlockSet> part;
  StageProgress onProgress;
  StageOutcome own;
  std::unique_ptr<const LegalOutputs> legal;
  std::unique_ptr<OutputComparer> comparer;
  std::unique_ptr<SharedRuns> sharedRuns;
  /// Null unless the reference is tile IR.
  std::unique_ptr<RaceBlame> races;
};

} // namespace trisect
