#pragma once

#include "exec/ordering/RaceFinder.h"
#include "exec/simt/core/Binding.h"
#include "exec/simt/core/Journal.h"
#include "exec/simt/core/SharedMemory.h"
#include "exec/simt/core/VendorStates.h"
#include "exec/simt/core/Visits.h"
#include "exec/simt/core/Warp.h"

#include <deque>

namespace trisect::simt {

enum class BarrierReduction : uint8_t { None, Count, All, Any };

struct BarrierArrival {
  unsigned barrier;
  /// 0 for every thread that has not ended.
  unsigned threads;
  bool waits;
  BarrierReduction reduction;
  uint64_t votes;
};

template <unsigned N> class Cluster;

/// The warps of a block, and what they share.
template <unsigned N> class Block {
public:
  static constexpr unsigned barrierCount = 16;

  Block(Cluster<N> &cluster, unsigned rank);
  void start();

  Dim3 placeInCluster() const;
  /// The address in this block's shared memory, for one that leaves out the rank.
  uint32_t sharedAddress(uint32_t address) const { return address + (rank << rankShift); }

  /// Lanes that wait are suspended, even if they are the last to arrive.
  void arrive(Warp<N> &warp, LaneMask<N> lanes, const BarrierArrival &arrival);
  /// Lets the lanes go from each barrier that is complete.
  void openBarriers();
  /// Says what these lanes wait for, when nothing can run.
  std::string describeWait(const Warp<N> &warp, LaneMask<N> lanes) const;

  /// Something has changed that a warp may be waiting for.
  void noteProgress();
  /// Suspends the running lanes for a turn. Returns false if all that runs has long waited in vain.
  bool keepWaiting(Warp<N> &warp);
  /// A volatile or atomic access to global memory that changed nothing.
  void notePoll(Warp<N> &warp, uint64_t address);

  /// In a checked run, another block uses this one's shared memory. Throws if this one has exited.
  void admit(const Visit &visit);
  /// One that no thread of this block knows to be over, as `Visits::findOpen` gives it.
  const Visit *findOpenVisit(std::optional<unsigned> mbarrier = {}) const;
  /// Its other party is this block as a whole, and so has no thread.
  Fault exitedTooSoon(const Visit &visit) const;

  Cluster<N> &cluster;
  // These are the cluster's, kept at hand since nearly every instruction needs some.
  const Program &program;
  const Binding &binding;
  const bool checked;
  MemoryPort &port;
  ordering::BlockWatch *const watch;
  Ordering<N> *const ordering;
  Journal *journal = nullptr;

  /// Its number within the cluster, and the address of the first byte of its shared memory.
  const unsigned rank;
  const uint32_t sharedStart;
  SharedMemory<N> shared;
  VendorStates vendorStates;
  /// If set, it is called once every thread has ended, and may throw a Fault.
  void (*atEnd)(Block &) = nullptr;
  std::deque<Warp<N>> warps;
  uint64_t steps = 0;
  /// What the cluster's barrier has shown it to be over, without ordering that.
  std::shared_ptr<const Clock> witnessed;
  /// In a checked run of several blocks: where its last thread ended, once that has.
  std::optional<uint32_t> exitSite;

private:
  struct Barrier {
    unsigned threads = 0;
    BarrierReduction reduction = BarrierReduction::None;
    unsigned votesFor = 0, votesAgainst = 0;
    /// For each warp.
    std::array<LaneMask<N>, maxWarps> arrived{}, waiting{};
    /// Whole warps that have arrived without waiting.
    unsigned passedWarps = 0;
    bool inUse = false;
    std::shared_ptr<Clock> clock;
    std::shared_ptr<const Clock> joined;
  };
  struct Poll {
    uint64_t address = 0;
    unsigned repeats = 0;
  };

  bool isComplete(const Barrier &barrier) const;

  std::array<Barrier, barrierCount> barriers;
  std::array<Poll, maxWarps> polls;
  unsigned pollCount = 0;
  Visits visits;
};

} // namespace trisect::simt
