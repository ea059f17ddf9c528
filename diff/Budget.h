// Judges as much of a grid as fits in a given time.
#pragma once

#include "diff/Diff.h"

#include <atomic>
#include <chrono>

namespace trisect {

/// Thrown through a run whose deadline has passed.
struct OutOfTime {};

/// Many threads may use one at once.
class Deadline {
public:
  using Clock = std::chrono::steady_clock;

  explicit Deadline(Clock::time_point end) : end(end) {}

  /// Throws OutOfTime if it has passed.
  void check() const {
    if (holds() && Clock::now() > end)
      throw OutOfTime();
  }
  /// For when a result is known, and must not be lost for want of time.
  void lift() { isLifted = true; }
  bool holds() const { return !isLifted; }

private:
  Clock::time_point end;
  std::atomic<bool> isLifted = false;
};

/// Judges the blocks that the text names, or all if it is empty. The deadline may be null.
using JudgeBlocks = std::function<DiffResult(std::string_view, std::shared_ptr<Deadline>)>;

/// Calls `judge` with more and more of the grid, as `--blocks cover:N` names it, and returns the
/// last result. The first and the last block are judged however long they take.
DiffResult judgeWithin(double seconds, Dim3 grid, const JudgeBlocks &judge);

} // namespace trisect
