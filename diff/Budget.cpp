#include "diff/Budget.h"

#include "support/Limits.h"

namespace trisect {
namespace {

using Seconds = std::chrono::duration<double>;

/// A round is planned to take this share of the time left, since blocks differ in their cost.
constexpr double plannedShare = 0.85;
/// A round of a few blocks is mostly overhead, and says little of a block's cost. So one that takes
/// about this share comes before the last.
constexpr double trialShare = 1.0 / 12;

/// More blocks can't undo a fault, but they may supply what a kernel lacked without them.
bool isFinal(const DiffResult &result) {
  return !result.blocks || (result.verdict != Verdict::Agree &&
                            (result.verdict != Verdict::Inconclusive || result.isMachineTrouble));
}

} // namespace

DiffResult judgeWithin(double seconds, Dim3 grid, const JudgeBlocks &judge) {
  auto now = Deadline::Clock::now;
  auto start = now();
  auto end = start + std::chrono::duration_cast<Deadline::Clock::duration>(
                         Seconds(std::min(seconds, double{1 << 30})));
  uint64_t all = BlockSet(grid).size(), count = 2;
  if (all <= count)
    return judge("", nullptr);
  DiffResult result = judge("cover:2", nullptr);
  while (!isFinal(result)) {
    double taken = Seconds(now() - start).count(), left = Seconds(end - now()).count();
    double fitting = static_cast<double>(count) * left / taken;
    double planned = fitting * (taken < left * trialShare / 3 ? trialShare : plannedShare);
    bool takesAll = fitting * plannedShare >= static_cast<double>(all);
    auto next = static_cast<uint64_t>(std::clamp<double>(planned, 0, maxChosenBlocks));
    if (!takesAll && next <= count)
      break;
    start = now();
    std::string blocks = takesAll ? "" : fmt::format("cover:{}", next);
    auto deadline = std::make_shared<Deadline>(end);
    try {
      DiffResult larger = judge(blocks, deadline);
      if (larger.verdict == Verdict::Unsupported && larger.message == outOfMemory().cause)
        break;
      result = std::move(larger);
    } catch (const std::bad_alloc &) {
      break;
    } catch (const OutOfTime &) {
      // One stage may have found a fault just as another ran out of time.
      return deadline->holds() ? result : judge(blocks, nullptr);
    }
    count = next;
  }
  return result;
}

} // namespace trisect
