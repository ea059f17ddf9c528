#pragma once

#include "exec/simt/machine/Binding.h"
#include "exec/simt/machine/Journal.h"
#include "exec/simt/machine/Mbarrier.h"
#include "exec/simt/machine/SharedMemory.h"
#include "exec/simt/machine/Warp.h"

#include <deque>
#include <set>

namespace trisect::simt {

enum class BarrierReduction : uint8_t { None, Count, All, Any };

struct BarrierArrival {
  unsigned barrier;
  /// 0 for every thread that has not ended.
  unsigned threads;
  bool waits;
  BarrierReduction reduction;
  LaneMask votes;
};

/// Gives each warp a turn, round after round, and holds what they share.
class Block final : public BlockRunner {
public:
  static constexpr unsigned barrierCount = 16;

  Block(const Program &program, const Binding &binding, MemoryPort &port);
  void start(Dim3 block) override;
  bool resume() override;

  /// Lanes that wait are suspended, even if they are the last to arrive.
  void arrive(Warp &warp, LaneMask lanes, const BarrierArrival &arrival);
  /// Lets the lanes go from each barrier that is complete.
  void openBarriers();

  /// An mbarrier has changed, or a warp is at work: those who wait may yet have luck.
  void noteProgress() { idleWaits = 0; }
  /// Suspends the lanes for a turn. Throws a Deadlock when all that runs has long waited in vain.
  void noteFailedWait(Warp &warp, const Instruction &instruction, LaneMask lanes,
                      const Mbarrier &mbarrier);
  /// A volatile or atomic access to global memory that changed nothing.
  void notePoll(Warp &warp, uint64_t address);

  const Program &program;
  const Binding &binding;
  const bool checked;
  MemoryPort &port;
  /// Only in a checked run of a kernel that has shared memory.
  std::unique_ptr<Ordering> ordering;
  SharedMemory shared;
  /// By their offset in shared memory.
  std::map<uint32_t, Mbarrier> mbarriers;
  /// The `try_wait`s that have given up once, and in which warp.
  std::set<std::pair<const Instruction *, unsigned>> timeouts;
  /// What has been released into each word of shared memory by a store or an atomic.
  std::map<uint32_t, Clock> releases;
  std::deque<Warp> warps;
  uint64_t steps = 0;
  /// For tracing, in an unchecked run: where to record each step, and a byte of global memory.
  Journal *journal = nullptr;
  uint64_t watchedAddress = 0;
  bool wroteWatched = false;
  /// If set, it is told of each call of a probe, whose argument is the instruction's source.
  std::function<void(const Warp &, const Instruction &, LaneMask)> onProbe;

private:
  struct Barrier {
    unsigned threads = 0;
    BarrierReduction reduction = BarrierReduction::None;
    unsigned votesFor = 0, votesAgainst = 0;
    /// For each warp.
    std::array<LaneMask, 32> arrived{}, waiting{};
    /// Whole warps that have arrived without waiting.
    unsigned passedWarps = 0;
    bool inUse = false;
    std::shared_ptr<Clock> clock;
  };
  struct Poll {
    uint64_t address = 0;
    unsigned repeats = 0;
  };

  bool isComplete(const Barrier &barrier) const;
  [[noreturn]] void reportDeadlock() const;

  std::array<Barrier, barrierCount> barriers;
  std::array<Poll, 32> polls;
  unsigned pollCount = 0;
  bool polling = false;
  /// Failed mbarrier waits since a warp last got anywhere.
  unsigned idleWaits = 0;
};

} // namespace trisect::simt
