// Vector clocks, which say whether one access to memory is ordered after another.
//
// Say that thread 0 stores a word, thread 40 loads it, and a barrier stands between the two.
//
//   1. The store is stamped with the time of thread 0's warp, which is 1.
//   2. At the barrier, thread 0 releases: the barrier's clock gets 1 for thread 0. The warp's time
//      moves on to 2, so that the barrier says nothing of later stores.
//   3. As it leaves the barrier, thread 40 acquires: its own clock gets 1 for thread 0.
//   4. The load finds the stamp, 1. Thread 40's clock has reached that, so the store is over.
//
// Without the barrier, thread 40's clock would still have 0 for thread 0, and the load would race.
// An asynchronous copy may outlast a barrier, so it has a Channel with times of its own, which its
// thread can release only after waiting for the copy.
#pragma once

#include "exec/ordering/Lanes.h"
#include "exec/ordering/MemoryOrder.h"
#include "support/Simd.h"

#include <algorithm>
#include <vector>

namespace trisect::ordering {

/// For each channel of each thread, the time up to which its accesses are known to be over. The
/// Landing channel has an entry for each mbarrier instead, and grows as it learns of them.
class Clock {
public:
  explicit Clock(unsigned threads) : threads(threads), times(indexOf(Channel::Landing, 0)) {}

  uint32_t at(Channel channel, unsigned thread) const {
    size_t index = indexOf(channel, thread);
    return index < times.size() ? times[index] : 0;
  }
  uint32_t *timesOf(Channel channel) { return times.data() + indexOf(channel, 0); }
  void raise(Channel channel, unsigned thread, uint32_t time) {
    size_t index = indexOf(channel, thread);
    if (index >= times.size())
      times.resize(index + 1);
    times[index] = std::max(times[index], time);
  }

  /// Whether it knows all that the other does.
  bool covers(const Clock &other) const;
  void join(const Clock &other);
  /// Joins only one channel of `count` threads.
  void join(const Clock &other, Channel channel, unsigned first, unsigned count);
  /// Joins a clock that has `lanes` entries for each of this one's, by the latest of them.
  void joinByWarp(const Clock &other, unsigned lanes);

  /// Of these lanes, counted from thread `first`, those whose accesses at `time` may not be over.
  template <typename Mask>
  TRISECT_INLINE Mask behind(Channel channel, unsigned first, Mask lanes, uint32_t time) const {
    assert(lanes && "a set of accesses is never empty");
    Mask late = 0;
    if (std::has_single_bit(lanes))
      return at(channel, first + std::countr_zero(lanes)) < time ? lanes : 0;
    if (hasReached(channel, first, std::bit_width(lanes), time))
      return 0;
    for (unsigned lane : LanesOf{lanes})
      late |= Mask{at(channel, first + lane) < time} << lane;
    return late;
  }
  /// Whether all these threads are known to have got to the time.
  bool hasReached(Channel channel, unsigned first, unsigned count, uint32_t time) const;

private:
  size_t indexOf(Channel channel, unsigned thread) const {
    assert(channel == Channel::Landing || thread < threads);
    return static_cast<size_t>(channel) * threads + thread;
  }

  unsigned threads;
  std::vector<uint32_t> times;
};

} // namespace trisect::ordering
