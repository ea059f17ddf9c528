// Runs one launch at every stage, and says where the compiler went wrong.
#pragma once

#include "compiler/drivers/Toolchain.h"
#include "diff/Coverage.h"
#include "diff/Warning.h"
#include "diff/blame/Excerpt.h"
#include "exec/BlockSet.h"
#include "oracle/Outcome.h"

namespace trisect {

class Reference;

struct DiffOptions {
  unsigned jobs = 1;
  /// Whether to launch on a real GPU, in place of what the case observed.
  bool gpu = false;
  /// Whether to leave out the stages after the first that diverges.
  bool stopsAtFirstFinding = false;
  /// Whether to search a diverging stage's passes, if its Triton is at hand. A search in a loop
  /// turns this and the next off, and compares `quickSignature`.
  bool findsPass = true;
  /// Whether to trace a wrong output back to the first wrong value, and a wide range to its cause.
  bool findsValue = true;
  /// Whether to run on made-up data too, if the given data leaves an output's ranges wide.
  bool makesUpData = true;
  /// A launch whose reference takes this many steps, or about a second, first tries that data on a
  /// sample of its blocks.
  uint64_t costlySteps = 1 << 25;
  /// Whether the result keeps the reference's ranges, which are larger than the buffers.
  bool keepsOracle = false;
  /// The part of the grid to check, as `--blocks` spells it.
  std::optional<std::string_view> blocks;
  /// Whether the result keeps each stage's `outputs`.
  bool keepsOutputs = false;
  /// If set, in place of `blocks`, it checks as many as fit in this time.
  std::optional<double> seconds;
  /// If set, it is told of each block that a stage starts, and of how many there are. Any thread
  /// may call it.
  std::function<void(Stage, uint64_t, uint64_t)> onProgress;
};

struct DiffResult {
  Verdict verdict = Verdict::Agree;
  /// The first bad one.
  std::optional<Stage> stage;
  std::optional<Symptom> kind;
  /// Triton's or LLVM's own name for it. Empty if not known.
  std::string pass;
  /// The Python line if it is known, else a line of IR. The file is empty if neither is.
  Place where;
  /// One line or a few on what went wrong.
  std::string message;
  /// Says what failed, and not on what. Empty if the case agrees.
  std::string signature;
  /// The signature as it would be with neither search made: the same for any DiffOptions.
  std::string quickSignature;
  /// The signature by the op where the fault shows, even if its cause is known to lie elsewhere.
  std::string symptomSignature;
  /// The share of written elements that are judged, on the given data or on made-up data.
  double judged = 0;
  /// The same for each buffer that is written.
  std::vector<OutputCoverage> outputs;
  /// The part of the grid that was checked, if not all of it.
  std::optional<BlockSet> blocks;

  /// The earliest stage that trisect could run.
  std::optional<Stage> reference;
  /// Its run, if the options ask for it.
  std::shared_ptr<const Reference> oracle;
  /// In order.
  std::vector<StageOutcome> stages;
  std::optional<CompileFailure> compileFailure;
  std::optional<Origin> origin;
  /// The IR on each side of the guilty pass.
  std::optional<NamedText> irBefore, irAfter;
  /// What was assumed, left out or tried besides, a sentence each.
  std::vector<std::string> notes;
  /// What the user gave that the verdict doesn't cover, a sentence each.
  std::vector<std::string> unused;
  std::vector<Warning> warnings;
  /// It diverges only on made-up data, which `kase` and all else here then have.
  bool isOnMadeUpData = false;
  /// It is inconclusive only because some output's ranges are wide. What is judged agrees.
  bool isPartlyJudged = false;
  /// It is inconclusive only because its one stage, which ran cleanly, has no other to meet.
  bool isLoneStage = false;
  /// The machine cut it short, so asking again may give more.
  bool isMachineTrouble = false;
  /// The case with the stages that were judged, ready for `writeCase`.
  Case kase;

  /// Whether nothing went wrong, which is all that a search for a crash asks.
  bool passes() const { return verdict == Verdict::Agree || isLoneStage || isPartlyJudged; }

  /// Null if the stage was neither run nor attempted. Of several texts of that stage, it is the one
  /// that gave the verdict, or else the first.
  const StageOutcome *outcomeOf(Stage wanted) const;
};

/// Compiles the case as the toolchain's options say, and judges every stage. Throws BadInput for a
/// bad case or tool, and MachineTrouble unless a finding is already known. Many threads may share
/// the toolchain.
DiffResult diff(const Case &kase, Toolchain &toolchain, const DiffOptions &options = {});

/// The same for what the caller has compiled, as with `Toolchain::compileFrom`. The case's
/// `observed` counts, if it has one. The toolchain only finds the pass and assembles for the GPU.
DiffResult diffCompiled(Case kase, Toolchain &toolchain, const DiffOptions &options = {});

/// Judges each snapshot against the case's one stage, and names the first pass that spoils it.
DiffResult diffSeries(Case kase, const Series &series, const DiffOptions &options = {});

/// The verdict in a line: "diverges at ttgir (value), in tritongpu-coalesce".
std::string summaryOf(const DiffResult &result);

/// The result for input that can't be made into a case at all.
DiffResult unsupportedResult(const Unsupported &error);

/// What `judge` returns, or the result that stands for its refusal or for the machine's trouble.
DiffResult resultOf(const std::function<DiffResult()> &judge);

} // namespace trisect
