#include "exec/ordering/Ordering.h"

#include <utility>

namespace trisect::ordering {
namespace {

/// Beyond this, the oldest groups are merged: a kernel may commit for ever and never wait.
constexpr size_t maxOpenGroups = 512;

} // namespace

template <unsigned N>
Ordering<N>::Ordering(unsigned warpsInCta, unsigned ctas)
    : WarpClocks({ctas, warpsInCta, N}), threads(ctas * warpsInCta * N), clocks(threads),
      own(threads), warps(threads / N) {}

template <unsigned N> void Ordering<N>::reset() {
  if (std::exchange(ownChannels, 0))
    own = emptyClock();
  flags.clear();
  auto nothing = std::make_shared<const Clock>(threads);
  for (unsigned warp = 0; warp < warps.size(); ++warp) {
    warps[warp] = {};
    adopt(warp, allLanes<N>, nothing);
  }
}

template <unsigned N>
template <typename Change>
void Ordering<N>::update(unsigned warp, LaneMask<N> lanes, Change change) {
  for (const View &view : std::vector(warps[warp].views)) {
    if (!(view.lanes & lanes))
      continue;
    auto changed = std::make_shared<Clock>(*view.clock);
    change(*changed);
    adopt(warp, view.lanes & lanes, changed);
  }
}

template <unsigned N> void Ordering<N>::release(unsigned warp, LaneMask<N> lanes, Clock &into) {
  std::shared_ptr<const Clock> joined;
  release(warp, lanes, into, joined);
}

template <unsigned N>
void Ordering<N>::release(unsigned warp, LaneMask<N> lanes, Clock &into,
                          std::shared_ptr<const Clock> &joined) {
  assert(into.at(Channel::Direct, warp * N) < now(warp) && "a clock is ahead of the warp");
  auto pass = [&](Channel channel, unsigned thread) {
    into.raise(channel, thread, own.at(channel, thread));
  };
  for (const View &view : warps[warp].views)
    if (view.lanes & lanes && view.clock != joined)
      into.join(*(joined = view.clock));
  constexpr Channel others[] = {Channel::Fenced, Channel::Copy, Channel::Bulk, Channel::BulkWrite};
  if (lanes == allLanes<N>) {
    std::fill_n(into.timesOf(Channel::Direct) + warp * N, N, now(warp));
    for (Channel channel : others)
      if (ownChannels >> static_cast<unsigned>(channel) & 1)
        into.join(own, channel, warp * N, N);
  } else {
    for (unsigned lane : LanesOf{lanes}) {
      into.raise(Channel::Direct, warp * N + lane, now(warp));
      for (Channel channel : others)
        pass(channel, warp * N + lane);
    }
  }
  pass(Channel::Product, warp * N);
  ++warps[warp].now;
}

template <unsigned N>
void Ordering<N>::releaseCopies(unsigned warp, LaneMask<N> lanes, Clock &into) {
  for (unsigned lane : LanesOf{lanes})
    into.raise(Channel::Copy, warp * N + lane, now(warp));
  ++warps[warp].now;
}

template <unsigned N>
void Ordering<N>::acquire(unsigned warp, LaneMask<N> lanes, const Clock &from) {
  update(warp, lanes, [&](Clock &clock) { clock.join(from); });
}

template <unsigned N>
void Ordering<N>::adopt(unsigned warp, LaneMask<N> lanes,
                        const std::shared_ptr<const Clock> &clock) {
  if (!lanes)
    return;
  warps[warp].summary.reset();
  std::vector<View> &views = warps[warp].views;
  for (View &view : views)
    view.lanes &= ~lanes;
  std::erase_if(views, [](const View &view) { return !view.lanes; });
  views.push_back({lanes, clock});
  if (lanes == allLanes<N>)
    std::fill_n(&clocks[warp * N], N, clock.get());
  else
    for (unsigned lane : LanesOf{lanes})
      clocks[warp * N + lane] = clock.get();
}

template <unsigned N>
void Ordering<N>::acquire(unsigned warp, LaneMask<N> lanes,
                          const std::shared_ptr<const Clock> &clock) {
  auto knowsMore = [&](const View &view) {
    return view.lanes & lanes && !clock->covers(*view.clock);
  };
  if (std::ranges::any_of(warps[warp].views, knowsMore))
    acquire(warp, lanes, *clock);
  else
    adopt(warp, lanes, clock);
}

template <unsigned N>
uint32_t Ordering<N>::witnessed(unsigned warp, Channel channel, unsigned agent) const {
  const WarpState &state = warps[warp];
  uint32_t time = 0;
  for (const std::optional<Clock> *seen : {&state.observed, &state.observedWidely})
    time = std::max(time, *seen ? (*seen)->at(channel, agent) : 0);
  for (const View &view : state.views)
    time = std::max(time, view.clock->at(channel, agent));
  return time;
}

template <unsigned N> LaneMask<N> Ordering<N>::peersOf(unsigned thread) const {
  LaneMask<N> lanes = 0;
  for (const View &view : warps[thread / N].views)
    lanes |= view.clock.get() == clocks[thread] ? view.lanes : 0;
  assert(lanes >> thread % N & 1 && "each thread has one of its warp's views");
  return lanes;
}

template <unsigned N> void Ordering<N>::synchronise(unsigned warp, LaneMask<N> lanes) {
  auto clock = std::make_shared<Clock>(threads);
  release(warp, lanes, *clock);
  adopt(warp, lanes, clock);
}

template <unsigned N> void Ordering<N>::fenceProxy(unsigned warp, LaneMask<N> lanes) {
  update(warp, lanes, [&](Clock &clock) {
    std::copy_n(clock.timesOf(Channel::Direct), threads, clock.timesOf(Channel::Fenced));
  });
  ownChannels |= 1 << static_cast<unsigned>(Channel::Fenced);
  for (unsigned lane : LanesOf{lanes})
    own.raise(Channel::Fenced, warp * N + lane, now(warp));
  ++warps[warp].now;
}

template <unsigned N> void Ordering<N>::commit(Channel channel, unsigned warp, LaneMask<N> lanes) {
  std::vector<Group> &groups = warps[warp].groups;
  assert((groups.empty() || groups.back().time < now(warp)) && "groups are in order of time");
  if (groups.size() == maxOpenGroups)
    groups.erase(groups.begin());
  if (channel == Channel::Product)
    warps[warp].lastProductCommit = now(warp);
  groups.push_back({channel, lanes, warps[warp].now++});
}

template <unsigned N>
void Ordering<N>::wait(Channel channel, unsigned warp, LaneMask<N> lanes, uint64_t pending) {
  ownChannels |= 1 << static_cast<unsigned>(channel);
  if (channel == Channel::BulkWrite) {
    // The two halves of a bulk copy share its group.
    wait(Channel::Bulk, warp, lanes, pending);
    for (unsigned lane : LanesOf{lanes})
      own.raise(channel, warp * N + lane, own.at(Channel::Bulk, warp * N + lane));
    return;
  }
  warps[warp].summary.reset();
  std::vector<Group> &groups = warps[warp].groups;
  auto isOfPart = [&](const Group &group) {
    return group.channel == channel && group.lanes != allLanes<N>;
  };
  // Mostly the whole warp has made every group, and then it is one list for all its lanes.
  if (lanes == allLanes<N> && std::ranges::none_of(groups, isOfPart)) {
    auto last = std::find_if(groups.rbegin(), groups.rend(), [&](const Group &group) {
      return group.channel == channel && pending-- == 0;
    });
    if (last == groups.rend())
      return;
    uint32_t time = last->time, *times = own.timesOf(channel) + warp * N;
    std::transform(times, times + N, times, [=](uint32_t was) { return std::max(was, time); });
    std::erase_if(groups,
                  [&](Group group) { return group.channel == channel && group.time <= time; });
    return;
  }
  // For each lane, how many of its groups are later than the one at hand.
  Lanes<uint32_t, N> seen{};
  for (size_t i = groups.size(); i-- > 0;) {
    if (groups[i].channel != channel)
      continue;
    for (unsigned lane : LanesOf{groups[i].lanes & lanes}) {
      if (seen[lane]++ < pending)
        continue;
      own.raise(channel, warp * N + lane, groups[i].time);
      groups[i].lanes &= ~(LaneMask<N>{1} << lane);
    }
  }
  std::erase_if(groups, [](const Group &group) { return !group.lanes; });
}

template <unsigned N>
void Ordering<N>::publish(unsigned warp, LaneMask<N> lanes, MemoryOrder order, Clock &into) {
  if (order.releases)
    release(warp, lanes, into);
  else if (warps[warp].fenced)
    into.join(*warps[warp].fenced);
}

template <unsigned N>
void Ordering<N>::observe(unsigned warp, LaneMask<N> lanes, MemoryOrder order, const Clock &from) {
  std::optional<Clock> &observed = warps[warp].observed;
  if (order.acquires)
    acquire(warp, lanes, from);
  else if (observed)
    observed->join(from);
  else
    observed = from;
}

template <unsigned N> void Ordering<N>::fence(unsigned warp, LaneMask<N> lanes, MemoryOrder order) {
  WarpState &state = warps[warp];
  if (order.acquires && state.observed)
    acquire(warp, lanes, *state.observed);
  if (order.acquires && state.observedWidely && spansCtas(order))
    acquire(warp, lanes, *state.observedWidely);
  if (!order.releases)
    return;
  release(warp, lanes, made(state.fenced));
  if (spansCtas(order))
    release(warp, lanes, made(state.fencedWidely));
}

template <unsigned N> Clock &Ordering<N>::fenced(unsigned warp) { return made(warps[warp].fenced); }

template <unsigned N>
void Ordering<N>::readFlag(unsigned warp, LaneMask<N> lanes, MemoryOrder order, uint64_t address) {
  if (auto flag = flags.find({address, numbering.ctaOfWarp(warp)}); flag != flags.end())
    observe(warp, lanes, order, flag->second);
  auto flag = spansCtas(order) ? flags.find({address, everyCta}) : flags.end();
  if (flag == flags.end())
    return;
  if (order.acquires)
    acquire(warp, lanes, flag->second);
  else
    made(warps[warp].observedWidely).join(flag->second);
}

template <unsigned N>
void Ordering<N>::writeFlag(unsigned warp, LaneMask<N> lanes, MemoryOrder order, uint64_t address,
                            bool isUpdate) {
  auto keptFor = [&](unsigned cta) -> Clock & {
    return flags.try_emplace({address, cta}, threads).first->second;
  };
  if (!isUpdate)
    flags.erase(flags.lower_bound({address, 0}), flags.upper_bound({address, everyCta}));
  if (order.releases || warps[warp].fenced)
    publish(warp, lanes, order, keptFor(numbering.ctaOfWarp(warp)));
  if (!spansCtas(order))
    return;
  if (order.releases)
    release(warp, lanes, keptFor(everyCta));
  else if (warps[warp].fencedWidely)
    keptFor(everyCta).join(*warps[warp].fencedWidely);
}

template <unsigned N> const Clock &Ordering<N>::summary(unsigned warp) {
  std::optional<Clock> &summary = warps[warp].summary;
  if (summary)
    return *summary;
  summary.emplace(warps.size());
  for (const View &view : warps[warp].views)
    summary->joinByWarp(*view.clock, N);
  for (Channel channel : {Channel::Copy, Channel::BulkWrite})
    for (unsigned lane = 0; lane < N; ++lane)
      summary->raise(channel, warp, own.at(channel, warp * N + lane));
  return *summary;
}

template class Ordering<1>;
template class Ordering<32>;
template class Ordering<64>;

} // namespace trisect::ordering
