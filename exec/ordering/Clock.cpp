#include "exec/ordering/Clock.h"

namespace trisect::ordering {
namespace {

TRISECT_INLINE void raiseEach(uint32_t *__restrict mine, const uint32_t *theirs, size_t count) {
  for (size_t i = 0; i < count; ++i)
    mine[i] = std::max(mine[i], theirs[i]);
}

void raiseAll(uint32_t *mine, const uint32_t *theirs, size_t count) {
  static const auto run = vectorised<raiseEach>();
  run(mine, theirs, count);
}

TRISECT_INLINE void raiseByGroups(uint32_t *__restrict mine, const uint32_t *theirs, size_t count,
                                  unsigned lanes) {
  for (size_t i = 0; i < count; ++i) {
    uint32_t latest = mine[i];
    for (unsigned lane = 0; lane < lanes; ++lane)
      latest = std::max(latest, theirs[i * lanes + lane]);
    mine[i] = latest;
  }
}

} // namespace

bool Clock::covers(const Clock &other) const {
  if (times.size() < other.times.size())
    return false;
  unsigned behind = 0;
  for (size_t i = 0; i < other.times.size(); ++i)
    behind |= times[i] < other.times[i];
  return !behind;
}

bool Clock::hasReached(Channel channel, unsigned first, unsigned count, uint32_t time) const {
  size_t index = indexOf(channel, first);
  if (index + count > times.size())
    return false;
  unsigned behind = 0;
  for (unsigned i = 0; i < count; ++i)
    behind |= times[index + i] < time;
  return !behind;
}

void Clock::join(const Clock &other) {
  assert(threads == other.threads && "clocks of different blocks");
  if (times.size() < other.times.size())
    times.resize(other.times.size());
  raiseAll(times.data(), other.times.data(), other.times.size());
}

void Clock::join(const Clock &other, Channel channel, unsigned first, unsigned count) {
  raiseAll(&times[indexOf(channel, first)], &other.times[other.indexOf(channel, first)], count);
}

void Clock::joinByWarp(const Clock &other, unsigned lanes) {
  assert(threads * lanes == other.threads);
  size_t ours = indexOf(Channel::Landing, 0), theirs = ours * lanes;
  static const auto run = vectorised<raiseByGroups>();
  run(times.data(), other.times.data(), ours, lanes);
  for (size_t index = theirs; index < other.times.size(); ++index)
    raise(Channel::Landing, index - theirs, other.times[index]);
}

} // namespace trisect::ordering
