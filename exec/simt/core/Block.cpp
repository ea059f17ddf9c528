#include "exec/simt/core/Cluster.h"

namespace trisect::simt {
namespace {

/// A block seems to wait for another after this many idle reads of one address, or of any.
constexpr unsigned repeatsWhenPolling = 16, readsWhenPolling = 4096;
/// Enough for a wait that gives up after some tries and does something else.
constexpr unsigned maxIdleWaits = 100'000;

} // namespace

template <unsigned N>
Block<N>::Block(Cluster<N> &cluster, unsigned rank)
    : cluster(cluster), program(cluster.program), binding(cluster.binding),
      checked(binding.options.checked), port(cluster.port), watch(cluster.watch),
      ordering(cluster.ordering.get()), rank(rank), sharedStart(sharedAddress(sharedBase)),
      shared(binding.sharedBytes, program, ordering,
             binding.blocksInCluster() > 1 ? std::optional(rank) : std::nullopt) {
  for (unsigned warp = 0; warp < binding.warpCount(N); ++warp)
    warps.emplace_back(*this, warp);
}

template <unsigned N> Dim3 Block<N>::placeInCluster() const {
  const Dim3 &shape = binding.cluster;
  return {rank % shape[0], rank / shape[0] % shape[1], rank / shape[0] / shape[1]};
}

template <unsigned N> void Block<N>::start() {
  shared.reset();
  vendorStates.reset();
  atEnd = nullptr;
  visits.clear();
  witnessed.reset();
  exitSite.reset();
  for (Barrier &barrier : barriers)
    if (barrier.inUse)
      barrier = {};
  polls = {};
  steps = pollCount = 0;
  for (Warp<N> &warp : warps)
    warp.start();
}

template <unsigned N> void Block<N>::admit(const Visit &visit) {
  if (exitSite)
    throw exitedTooSoon(visit);
  visits.add(visit);
}

template <unsigned N> const Visit *Block<N>::findOpenVisit(std::optional<unsigned> mbarrier) const {
  auto known = [&](Channel channel, unsigned agent) {
    uint32_t time = witnessed ? witnessed->at(channel, agent) : 0;
    for (const Warp<N> &warp : warps)
      time = std::max(time, ordering->witnessed(warp.index, channel, agent));
    return time;
  };
  return visits.findOpen(known, mbarrier);
}

template <unsigned N> Fault Block<N>::exitedTooSoon(const Visit &visit) const {
  const Site &site = program.sites[*exitSite];
  return {FaultKind::Race,
          fmt::format("uses the shared memory of CTA {}, which may have exited at line {}; nothing "
                      "makes that CTA wait for {}",
                      rank, site.line,
                      visit.channel == Channel::Landing ? "the copy to land" : "this access"),
          cluster.culprit(program.sites[visit.site], visit.thread),
          Culprit{.site = site, .cta = rank}};
}

template <unsigned N>
std::string Block<N>::describeWait(const Warp<N> &warp, LaneMask<N> lanes) const {
  std::string message = "waits for lanes of its warp that never come to this instruction";
  for (unsigned id = 0; id < barrierCount; ++id) {
    const Barrier &barrier = barriers[id];
    if (!(barrier.waiting[warp.indexInBlock] & lanes))
      continue;
    unsigned arrived = barrier.passedWarps * N, alive = 0;
    for (const Warp<N> &other : warps) {
      arrived += std::popcount(barrier.arrived[other.indexInBlock]);
      alive += std::popcount(other.live);
    }
    message = fmt::format("waits at barrier {} for {} threads, and only {} ever come", id,
                          barrier.threads ? barrier.threads : alive, arrived);
  }
  return message;
}

template <unsigned N>
void Block<N>::arrive(Warp<N> &warp, LaneMask<N> lanes, const BarrierArrival &arrival) {
  Barrier &barrier = barriers[arrival.barrier];
  barrier.inUse = true;
  barrier.threads = arrival.threads;
  barrier.reduction = arrival.reduction;
  barrier.votesFor += std::popcount(lanes & arrival.votes);
  barrier.votesAgainst += std::popcount(lanes & ~arrival.votes);
  if (ordering) {
    if (!barrier.clock)
      barrier.clock = std::make_shared<Clock>(ordering->emptyClock());
    ordering->release(warp.index, lanes, *barrier.clock, barrier.joined);
  }
  LaneMask<N> &arrived = barrier.arrived[warp.indexInBlock];
  arrived |= lanes;
  if (arrival.waits) {
    barrier.waiting[warp.indexInBlock] |= lanes;
    return warp.suspend(SplitState::AtBarrier);
  }
  if (!(warp.live & ~arrived) && !barrier.waiting[warp.indexInBlock]) {
    arrived = 0;
    ++barrier.passedWarps;
  }
  openBarriers();
}

/// A barrier counts whole warps, each once all its live lanes are there.
template <unsigned N> bool Block<N>::isComplete(const Barrier &barrier) const {
  unsigned present = barrier.passedWarps, alive = 0;
  for (const Warp<N> &warp : warps) {
    LaneMask<N> arrived = barrier.arrived[warp.indexInBlock];
    present += arrived && !(warp.live & ~arrived);
    alive += warp.live != 0;
  }
  // Warps that have ended no longer count towards a barrier of the whole block.
  bool wholeBlock = !barrier.threads || barrier.threads == warps.size() * N;
  return present >= (wholeBlock ? alive : (barrier.threads + N - 1) / N);
}

template <unsigned N> void Block<N>::openBarriers() {
  for (Barrier &barrier : barriers) {
    if (!barrier.inUse || !isComplete(barrier))
      continue;
    uint64_t result = barrier.reduction == BarrierReduction::Count ? barrier.votesFor
                      : barrier.reduction == BarrierReduction::All ? barrier.votesAgainst == 0
                                                                   : barrier.votesFor != 0;
    Barrier next;
    for (Warp<N> &warp : warps) {
      LaneMask<N> lanes = barrier.waiting[warp.indexInBlock];
      if (lanes && (warp.live & ~barrier.arrived[warp.indexInBlock])) {
        // Part of a warp, which belongs to the barrier's next use.
        next.arrived[warp.indexInBlock] = next.waiting[warp.indexInBlock] = lanes;
        next.inUse = true;
        next.threads = barrier.threads;
        if (ordering)
          next.clock = std::make_shared<Clock>(*barrier.clock);
        continue;
      }
      if (ordering)
        ordering->adopt(warp.index, lanes, barrier.clock);
      warp.leaveBarrier(lanes, result);
    }
    barrier = std::move(next);
  }
  cluster.openBarrier();
}

template <unsigned N> void Block<N>::noteProgress() { cluster.idleWaits = 0; }

template <unsigned N> bool Block<N>::keepWaiting(Warp<N> &warp) {
  warp.suspend(SplitState::Yielded);
  return ++cluster.idleWaits <= maxIdleWaits * cluster.blocks.size();
}

template <unsigned N> void Block<N>::notePoll(Warp<N> &warp, uint64_t address) {
  Poll &poll = polls[warp.indexInBlock];
  poll = {address, address == poll.address ? poll.repeats + 1 : 0};
  if (poll.repeats < repeatsWhenPolling && ++pollCount < readsWhenPolling)
    return;
  poll.repeats = pollCount = 0;
  cluster.polling = true;
  warp.suspend(SplitState::Yielded);
}

template class Block<32>;
template class Block<64>;

} // namespace trisect::simt
