#include "diff/against/Causes.h"

#include "diff/against/Outputs.h"
#include "diff/blame/Origin.h"
#include "exec/engine/Engine.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>

namespace trisect {
namespace {

/// The steps of the compiler that are named as a whole. Empty for the others.
std::string passOfStage(Stage stage) {
  return stage == Stage::Source ? frontEndPass : stage == Stage::Gpu ? ptxasPass : "";
}

/// Where the stage is in the list, which has it.
auto placeOf(const std::vector<StageChange> &stages, Stage stage) {
  return std::ranges::find(stages, stage, &StageChange::stage);
}

/// Whether the stage's passes start from the one that was compared before it.
bool followsAtOnce(const SideBySide &comparison, std::vector<StageChange>::const_iterator stage) {
  auto holdsIn = [&](const DiffResult &side) {
    return std::prev(side.kase.compiled.stages.find(stage->stage))->first == (stage - 1)->stage;
  };
  return stage != comparison.stages.begin() && holdsIn(comparison.subject) &&
         holdsIn(comparison.baseline);
}

/// The search judges outputs alone, so IR that faults is passed over.
Blame searchPasses(const DiffResult &side, Stage stage, Toolchain *toolchain,
                   const std::function<bool(const NamedArrays &)> &isBad) {
  return findPass(*side.oracle, stage, toolchain,
                  [&](const StageOutcome &outcome, const Compiled &) {
                    if (outcome.outputs.empty())
                      return Health::Unknown;
                    return isBad(outcome.outputs) ? Health::Bad : Health::Good;
                  });
}

/// Both toolchains may change the bits on the way to a stage, and at first in the same way. So this
/// takes the first change of each, and goes on to the next for as long as they match.
class PassRace {
public:
  PassRace(const SideBySide &comparison, Stage before, Stage stage)
      : comparison(comparison), stage(stage), buffer(comparison.buffers[0].name),
        common{outputsOf(comparison.subject, before).at(buffer)} {}

  void run(Searchable tools, Split &split) {
    for (;;) {
      std::optional<Step> ours = nextChange(comparison.subject, tools.subject);
      std::optional<Step> theirs = nextChange(comparison.baseline, tools.baseline);
      assert((ours || theirs) && "the two differ at this stage");
      if (ours && theirs && !isCommon(*ours->bits) && haveSameBits(*ours->bits, *theirs->bits)) {
        common.push_back(ours->bits);
        continue;
      }
      const Blame &blame = (ours ? ours : theirs)->blame;
      split.pass = blame.pass;
      split.isBaselinesPass = !ours;
      if (blame.pass.empty() && !blame.note.empty())
        split.notes.push_back(blame.note);
      return;
    }
  }

private:
  struct Step {
    Blame blame;
    SharedArray bits;
  };

  bool isCommon(const Array &bits) const {
    return llvm::any_of(common, [&](const SharedArray &each) { return haveSameBits(*each, bits); });
  }

  /// The first pass that gives bits which the two have not had in common.
  std::optional<Step> nextChange(const DiffResult &side, Toolchain *toolchain) const {
    SharedArray bits = outputsOf(side, stage).at(buffer);
    if (haveSameBits(*bits, *common.back()))
      return std::nullopt;
    // A pass that goes back to earlier bits can't be told from those before it.
    if (isCommon(*bits))
      return Step{{}, bits};
    // Each bad checkpoint that the search tries is earlier than the one before.
    Blame blame = searchPasses(side, stage, toolchain, [&](const NamedArrays &outputs) {
      bool isNew = !isCommon(*outputs.at(buffer));
      if (isNew)
        bits = outputs.at(buffer);
      return isNew;
    });
    return Step{std::move(blame), bits};
  }

  const SideBySide &comparison;
  Stage stage;
  std::string buffer;
  /// The buffer as both have had it, from the stage before on.
  std::vector<SharedArray> common;
};

/// A line of the kernel's own says more than one of Triton's library.
void addSite(Origin &origin, const Case &kase, const Site &site) {
  std::optional<Excerpt> python = pythonExcerpt(kase, site.source);
  if (python && (!origin.python || (origin.python->text.empty() && !python->text.empty())))
    origin.python = python;
  if (origin.op.empty())
    origin.op = site.op;
}

Origin originAt(const SideBySide &comparison, Stage stage, const Site *ours, const Site *theirs) {
  Origin origin;
  if (ours) {
    addSite(origin, comparison.subject.kase, *ours);
    origin.after = irExcerpt(textOf(comparison.subject.kase, stage), ours->line);
  }
  if (theirs) {
    addSite(origin, comparison.baseline.kase, *theirs);
    origin.before = irExcerpt(textOf(comparison.baseline.kase, stage), theirs->line);
  }
  return origin;
}

void traceSplit(const SideBySide &comparison, const StageChange &first, Split &split) {
  const auto &subject = comparison.subject, &baseline = comparison.baseline;
  const std::string &buffer = first.buffer.name;
  // The element that the report shows, if it already differs here.
  const ElementChange *element = &comparison.buffers[0].worst;
  if (outputsOf(subject, first.stage).at(buffer)->bitsAt(element->index) ==
      outputsOf(baseline, first.stage).at(buffer)->bitsAt(element->index))
    element = &first.buffer.worst;
  std::optional<Slice> ours = traceElement(*subject.oracle, first.stage, buffer, element->index);
  std::optional<Slice> theirs = traceElement(*baseline.oracle, first.stage, buffer, element->index);
  if (!ours || !theirs || ours->values.empty() || theirs->values.empty()) {
    split.notes.push_back(fmt::format("The op is not known: {} can't be traced.", element->name));
    return;
  }
  Evidence evidence = findReason(*ours, Arithmetic(subject.kase, first.stage), *theirs,
                                 Arithmetic(baseline.kase, first.stage));
  auto siteOf = [](const SliceValue *value) { return value ? value->site.get() : nullptr; };
  split.reason = evidence.reason;
  split.origin =
      originAt(comparison, first.stage, siteOf(evidence.subject), siteOf(evidence.baseline));
  split.origin->block = ours->block;
  split.origin->thread = evidence.subject ? evidence.subject->thread : std::nullopt;
  split.origin->element = element->name;
  if (evidence.reason == Reason::Approximation && comparison.stages.back().stage != Stage::Gpu)
    split.notes.emplace_back("A GPU approximates in its own way, so its change may be another.");
  if (evidence.mayFuseLater && comparison.stages.back().stage != Stage::Gpu)
    split.notes.emplace_back("ptxas may fuse the multiplication and the addition that one side "
                             "leaves apart, so a GPU may not show this change.");
}

/// One number for how wrong a side is, in bits, for the kind of loss at hand.
double badnessOf(const Errors &errors, Loss loss) {
  if (loss == Loss::NotFinite)
    return errors.notFinite > 0;
  return errors.meanBits + std::log2(1 + errors.rms);
}

/// Whether the subject is behind at this stage. Short of the last, it need not be by much.
bool isBehind(const BufferChange &change, const BufferChange &last, Loss loss) {
  if (loss == Loss::NotFinite)
    return change.newNotFinite > 0;
  if (loss == Loss::Ruined)
    return std::ranges::binary_search(change.ruined, last.worst.index);
  auto gapOf = [&](const BufferChange &each) {
    return badnessOf(each.subject, loss) - badnessOf(each.baseline, loss);
  };
  return gapOf(change) >= gapOf(last) / 2;
}

void blamePass(const SideBySide &comparison, Searchable tools, const StageChange &before,
               const StageChange &after, Regression &regression) {
  const DiffResult &subject = comparison.subject, &baseline = comparison.baseline;
  Loss loss = regression.kind;
  size_t worst = comparison.buffers[0].worst.index;
  NamedArrays right = outputsOf(baseline, after.stage);
  auto badnessIn = [&](const NamedArrays &outputs) -> double {
    BufferChange change = measureBuffer(baseline, after.buffer.name, outputs, right);
    if (loss == Loss::NotFinite)
      return change.newNotFinite > 0;
    return loss == Loss::Ruined ? std::ranges::binary_search(change.ruined, worst)
                                : badnessOf(change.subject, loss);
  };
  double ourStart = badnessIn(outputsOf(subject, before.stage));
  double ourEnd = badnessIn(outputsOf(subject, after.stage));
  double theirStart = badnessIn(outputsOf(baseline, before.stage)), theirEnd = badnessIn(right);
  // If the subject's error doubles here, which is two bits of badness, it has a pass to answer for.
  double rise = ourEnd - ourStart;
  regression.isBaselinesPass = rise < std::min(theirStart - theirEnd, 2.0);
  // The pass is the one that takes the error past the middle of its way.
  Blame blame =
      regression.isBaselinesPass
          ? searchPasses(baseline, after.stage, tools.baseline,
                         [&](const NamedArrays &outputs) {
                           return badnessIn(outputs) < (theirStart + theirEnd) / 2;
                         })
          : searchPasses(subject, after.stage, tools.subject, [&](const NamedArrays &outputs) {
              return badnessIn(outputs) > (ourStart + ourEnd) / 2;
            });
  regression.pass = blame.pass;
  if (blame.pass.empty())
    regression.note = blame.note;
}

} // namespace

Stage firstDifferingStage(const std::vector<StageChange> &stages) {
  auto first = stages.end() - 1;
  while (first != stages.begin() && (first - 1)->buffer.changed > 0)
    --first;
  return first->stage;
}

Split findSplit(const SideBySide &comparison, Searchable tools, bool findsValue) {
  auto first = placeOf(comparison.stages, firstDifferingStage(comparison.stages));
  Split split{first->stage, passOfStage(first->stage)};
  if (split.pass.empty() && followsAtOnce(comparison, first))
    PassRace(comparison, (first - 1)->stage, first->stage).run(tools, split);
  if (findsValue && first->stage != Stage::Gpu)
    traceSplit(comparison, *first, split);
  return split;
}

Regression findRegression(const SideBySide &comparison, Loss loss, Searchable tools) {
  const std::vector<StageChange> &stages = comparison.stages;
  auto first = stages.end() - 1;
  while (first != stages.begin() && isBehind((first - 1)->buffer, stages.back().buffer, loss))
    --first;
  Regression regression{loss, first->stage, passOfStage(first->stage)};
  if (regression.pass.empty() && followsAtOnce(comparison, first))
    blamePass(comparison, tools, *(first - 1), *first, regression);
  return regression;
}

std::optional<Split> findHiddenSplit(const SideBySide &comparison) {
  const Case &ours = comparison.subject.kase, &theirs = comparison.baseline.kase;
  Stage last = comparison.lastStage();
  if (last == Stage::Gpu || isTileStage(last) ||
      textOf(ours, last).text == textOf(theirs, last).text)
    return std::nullopt;
  std::optional<SwappedFunction> swapped =
      findSwappedFunction(Arithmetic(ours, last), Arithmetic(theirs, last));
  if (!swapped)
    return std::nullopt;
  return Split{
      .reason = Reason::Approximation,
      .origin = originAt(comparison, last, &swapped->subject, &swapped->baseline),
      .notes = {"No element differs on the CPU, where an approximate instruction gives the "
                "nearest value. On a GPU some may: --gpu counts them."}};
}

} // namespace trisect
