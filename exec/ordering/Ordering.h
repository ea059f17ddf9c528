// What each thread of a block, or of a cluster, knows to have happened before its next instruction.
#pragma once

#include "exec/ordering/Clock.h"
#include "exec/ordering/Numbering.h"

#include <map>
#include <memory>
#include <optional>

namespace trisect::ordering {

/// What the check of global memory needs of an Ordering, whatever the size of a warp.
class WarpClocks {
public:
  explicit WarpClocks(Numbering numbering) : numbering(numbering) {}
  virtual ~WarpClocks() = default;

  /// The time that the warp's accesses are stamped with. It moves on at each release or commit.
  virtual uint32_t now(unsigned warp) const = 0;
  virtual void tick(unsigned warp) = 0;
  /// What any lane of the warp has learnt or waited for, in a clock that has one entry for a warp.
  virtual const Clock &summary(unsigned warp) = 0;

  const Numbering numbering;
};

template <unsigned N> class Ordering final : public WarpClocks {
public:
  explicit Ordering(unsigned warpsInCta, unsigned ctas = 1);
  void reset();

  Clock emptyClock() const { return Clock(threads); }
  uint32_t now(unsigned warp) const override { return warps[warp].now; }
  void tick(unsigned warp) override { ++warps[warp].now; }
  const Clock &summary(unsigned warp) override;

  /// Adds all that these lanes know and have done to the clock.
  void release(unsigned warp, LaneMask<N> lanes, Clock &into);
  /// The same for a barrier, whose warps mostly share what they learnt at the one before. `joined`
  /// is a clock that `into` already covers, or null, and is kept so.
  void release(unsigned warp, LaneMask<N> lanes, Clock &into, std::shared_ptr<const Clock> &joined);
  /// Adds the asynchronous copies that these lanes have started, finished or not.
  void releaseCopies(unsigned warp, LaneMask<N> lanes, Clock &into);
  void acquire(unsigned warp, LaneMask<N> lanes, const Clock &from);
  /// A cheaper acquire, of a clock that these lanes have just released into.
  void adopt(unsigned warp, LaneMask<N> lanes, const std::shared_ptr<const Clock> &clock);
  /// An acquire that shares the clock if the lanes know nothing more, as they mostly don't.
  void acquire(unsigned warp, LaneMask<N> lanes, const std::shared_ptr<const Clock> &clock);
  void synchronise(unsigned warp, LaneMask<N> lanes);
  void fenceProxy(unsigned warp, LaneMask<N> lanes);

  /// A strong write to a flag or an mbarrier. A relaxed one passes on only what came before a
  /// fence.
  void publish(unsigned warp, LaneMask<N> lanes, MemoryOrder order, Clock &into);
  /// A strong read of one. What a relaxed one sees counts only after a fence.
  void observe(unsigned warp, LaneMask<N> lanes, MemoryOrder order, const Clock &from);
  void fence(unsigned warp, LaneMask<N> lanes, MemoryOrder order);
  /// What the warp's relaxed writes pass on from now, for a fence that orders only some things.
  Clock &fenced(unsigned warp);
  /// The same as `observe` and `publish`, for the flag at a generic address. An atomic update keeps
  /// what others released there.
  void readFlag(unsigned warp, LaneMask<N> lanes, MemoryOrder order, uint64_t address);
  void writeFlag(unsigned warp, LaneMask<N> lanes, MemoryOrder order, uint64_t address,
                 bool isUpdate);

  /// Closes a group of the channel's operations.
  void commit(Channel channel, unsigned warp, LaneMask<N> lanes);
  /// Finishes all but the latest `pending` groups.
  void wait(Channel channel, unsigned warp, LaneMask<N> lanes, uint64_t pending);
  uint32_t lastProductCommit(unsigned warp) const { return warps[warp].lastProductCommit; }
  uint32_t finished(Channel channel, unsigned thread) const { return own.at(channel, thread); }

  /// How far any lane of the warp has seen an agent get, if only by a relaxed read.
  uint32_t witnessed(unsigned warp, Channel channel, unsigned agent) const;
  /// The lanes of the thread's warp that have learnt just what it has.
  LaneMask<N> peersOf(unsigned thread) const;
  /// What every lane of the warp has learnt from others. Null if the lanes differ in that.
  const Clock *commonClock(unsigned warp) const {
    return warps[warp].views.size() == 1 ? clocks[warp * N] : nullptr;
  }
  /// Of the lanes that made an access at `time`, those that `observer` is not ordered after.
  TRISECT_INLINE LaneMask<N> unordered(unsigned observer, Channel channel, unsigned warp,
                                       LaneMask<N> lanes, uint32_t time) const {
    if (warp == observer / N && channel != Channel::Landing) {
      unsigned lane = channel == Channel::Product ? 0 : observer % N;
      if (channel == Channel::Direct || own.at(channel, warp * N + lane) >= time)
        lanes &= ~(LaneMask<N>{1} << lane);
    }
    return lanes ? clocks[observer]->behind(channel, warp * N, lanes, time) : 0;
  }

private:
  struct Group {
    Channel channel;
    LaneMask<N> lanes;
    uint32_t time;
  };
  /// A clock, and the lanes that share it. Mostly that is the whole warp.
  struct View {
    LaneMask<N> lanes;
    std::shared_ptr<const Clock> clock;
  };
  struct WarpState {
    std::vector<View> views;
    uint32_t now = 1, lastProductCommit = 0;
    /// Committed and not waited for, oldest first.
    std::vector<Group> groups;
    /// What came before its last fence, and what its relaxed reads have seen.
    std::optional<Clock> fenced, observed;
    /// The same, with a scope that takes in the cluster's other CTAs.
    std::optional<Clock> fencedWidely, observedWidely;
    /// Made when it is asked for.
    std::optional<Clock> summary;
  };

  /// The address of a flag, and the CTA that may acquire what is kept for it there.
  using Flag = std::pair<uint64_t, unsigned>;
  static constexpr unsigned everyCta = ~0u;

  bool spansCtas(MemoryOrder order) const {
    return numbering.ctas > 1 && order.scope >= Scope::Cluster;
  }
  Clock &made(std::optional<Clock> &clock) const { return clock ? *clock : clock.emplace(threads); }
  /// Gives the lanes new clocks, with one call of `change` for each view.
  template <typename Change> void update(unsigned warp, LaneMask<N> lanes, Change change);

  unsigned threads;
  /// What each thread has learnt from others: one of its warp's views.
  std::vector<const Clock *> clocks;
  /// What each thread knows of its own channels.
  Clock own;
  /// A bit for each channel of that which may not be all zeros.
  unsigned ownChannels = 0;
  std::vector<WarpState> warps;
  /// What the block's own threads have released into each flag.
  std::map<Flag, Clock> flags;
};

} // namespace trisect::ordering
