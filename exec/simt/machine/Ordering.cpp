#include "exec/simt/machine/Ordering.h"

namespace trisect::simt {
namespace {

/// Beyond this, the oldest groups are merged: a kernel may commit for ever and never wait.
constexpr size_t maxOpenGroups = 512;

} // namespace

Ordering::Ordering(unsigned warpCount)
    : threads(warpCount * warpSize), clocks(threads), own(threads), warps(warpCount) {}

void Ordering::reset() {
  own = emptyClock();
  auto nothing = std::make_shared<const Clock>(threads);
  for (unsigned warp = 0; warp < warps.size(); ++warp) {
    warps[warp] = {};
    adopt(warp, allLanes, nothing);
  }
}

template <typename Change> void Ordering::update(unsigned warp, LaneMask lanes, Change change) {
  for (const View &view : std::vector(warps[warp].views)) {
    if (!(view.lanes & lanes))
      continue;
    auto changed = std::make_shared<Clock>(*view.clock);
    change(*changed);
    adopt(warp, view.lanes & lanes, changed);
  }
}

void Ordering::release(unsigned warp, LaneMask lanes, Clock &into) {
  auto publish = [&](Channel channel, unsigned thread) {
    into.at(channel, thread) = std::max(into.at(channel, thread), own.at(channel, thread));
  };
  for (const View &view : warps[warp].views)
    if (view.lanes & lanes)
      into.join(*view.clock);
  constexpr Channel others[] = {Channel::Fenced, Channel::Copy, Channel::Bulk};
  if (lanes == allLanes) {
    std::fill_n(&into.at(Channel::Direct, warp * warpSize), warpSize, now(warp));
    for (Channel channel : others)
      into.join(own, channel, warp);
  } else {
    for (unsigned lane : LanesOf{lanes}) {
      into.at(Channel::Direct, warp * warpSize + lane) = now(warp);
      for (Channel channel : others)
        publish(channel, warp * warpSize + lane);
    }
  }
  publish(Channel::Wgmma, warp * warpSize);
  ++warps[warp].now;
}

void Ordering::releaseCopies(unsigned warp, LaneMask lanes, Clock &into) {
  for (unsigned lane : LanesOf{lanes})
    into.at(Channel::Copy, warp * warpSize + lane) = now(warp);
  ++warps[warp].now;
}

void Ordering::acquire(unsigned warp, LaneMask lanes, const Clock &from) {
  update(warp, lanes, [&](Clock &clock) { clock.join(from); });
}

void Ordering::adopt(unsigned warp, LaneMask lanes, const std::shared_ptr<const Clock> &clock) {
  if (!lanes)
    return;
  std::vector<View> &views = warps[warp].views;
  for (View &view : views)
    view.lanes &= ~lanes;
  std::erase_if(views, [](const View &view) { return !view.lanes; });
  views.push_back({lanes, clock});
  for (unsigned lane : LanesOf{lanes})
    clocks[warp * warpSize + lane] = clock.get();
}

LaneMask Ordering::peersOf(unsigned thread) const {
  LaneMask lanes = 0;
  for (const View &view : warps[thread / warpSize].views)
    lanes |= view.clock.get() == clocks[thread] ? view.lanes : 0;
  return lanes;
}

void Ordering::synchronise(unsigned warp, LaneMask lanes) {
  auto clock = std::make_shared<Clock>(threads);
  release(warp, lanes, *clock);
  adopt(warp, lanes, clock);
}

void Ordering::fenceProxy(unsigned warp, LaneMask lanes) {
  update(warp, lanes, [&](Clock &clock) {
    std::copy_n(&clock.at(Channel::Direct, 0), threads, &clock.at(Channel::Fenced, 0));
  });
  for (unsigned lane : LanesOf{lanes})
    own.at(Channel::Fenced, warp * warpSize + lane) = now(warp);
  ++warps[warp].now;
}

void Ordering::commit(Channel channel, unsigned warp, LaneMask lanes) {
  std::vector<Group> &groups = warps[warp].groups;
  if (groups.size() == maxOpenGroups)
    groups.erase(groups.begin());
  if (channel == Channel::Wgmma)
    warps[warp].lastWgmmaCommit = now(warp);
  groups.push_back({channel, lanes, warps[warp].now++});
}

void Ordering::wait(Channel channel, unsigned warp, LaneMask lanes, uint64_t pending) {
  std::vector<Group> &groups = warps[warp].groups;
  std::array<uint32_t, warpSize> seen{};
  for (size_t i = groups.size(); i-- > 0;) {
    if (groups[i].channel != channel)
      continue;
    for (unsigned lane : LanesOf{groups[i].lanes & lanes}) {
      if (seen[lane]++ < pending)
        continue;
      uint32_t &time = own.at(channel, warp * warpSize + lane);
      time = std::max(time, groups[i].time);
      groups[i].lanes &= ~(LaneMask{1} << lane);
    }
  }
  std::erase_if(groups, [](const Group &group) { return !group.lanes; });
}

} // namespace trisect::simt
