// The unit that the grid schedules: blocks that run at the same time, and reach each other's shared
// memory. In most kernels it is a single block.
#pragma once

#include "exec/simt/core/Block.h"

namespace trisect::simt {

/// The part of a cluster that is the same for any size of warp.
class ClusterBase : public BlockRunner {
public:
  ClusterBase(const Program &program, const Binding &binding, MemoryPort &port)
      : program(program), binding(binding), port(port),
        watch(binding.races ? &binding.races->watch(port) : nullptr),
        numbering(binding.numbering(program.target.warpSize)) {}

  bool resume() final { return binding.watcher ? binding.watcher(*this) : runWarps(); }
  /// Gives each warp a turn, round after round. Returns and throws as `resume` does.
  virtual bool runWarps() = 0;
  /// For tracing, in an unchecked run: where to record each step, or null.
  virtual void record(Journal *journal) = 0;

  /// Both take a thread's number in the cluster.
  Culprit culprit(const Site &site, unsigned thread) const {
    return numbering.culprit(site, thread);
  }
  std::string nameOf(unsigned thread) const { return numbering.nameOf(thread); }

  const Program &program;
  const Binding &binding;
  MemoryPort &port;
  /// Null unless the run looks for races in global memory.
  ordering::BlockWatch *const watch;
  const ordering::Numbering numbering;
  /// Its place in the grid.
  Dim3 index{};
  /// If set, it is told what each thread shows to a probe.
  std::function<void(const Reading &)> onProbe;
};

template <unsigned N> class Cluster final : public ClusterBase {
public:
  Cluster(const Program &program, const Binding &binding, MemoryPort &port);
  void start(Dim3 place) override;
  bool runWarps() override;
  void record(Journal *journal) override;

  /// The two halves of the cluster's barrier. An arrival that does not release is relaxed.
  void arrive(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes, bool releases);
  /// The lanes are suspended, even if all have arrived.
  void wait(Warp<N> &warp, LaneMask<N> lanes);
  /// Lets the lanes go whose wait is over.
  void openBarrier();
  /// The lanes have just ended, at that instruction.
  void noteExit(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes);

  /// Only in a checked run of a kernel that has shared memory, or whose watch is precise.
  const std::unique_ptr<Ordering<N>> ordering;
  /// By rank.
  std::deque<Block<N>> blocks;
  /// For what all the blocks have in common.
  VendorStates vendorStates;
  /// Failed waits since a warp last got anywhere.
  unsigned idleWaits = 0;
  /// Whether a warp seems to wait for another cluster.
  bool polling = false;

private:
  /// Which lanes of a warp are where in their use of the barrier.
  struct Progress {
    /// They have arrived, and others have yet to.
    LaneMask<N> arrived = 0;
    /// All have arrived since they did, so their next wait is over at once.
    LaneMask<N> mayPass = 0;
    LaneMask<N> waiting = 0;
  };
  struct Barrier {
    /// For each warp. Empty until the barrier is used.
    std::vector<Progress> warps;
    /// What has been released into it, and what had been when it last completed.
    std::optional<Clock> arrivals;
    std::shared_ptr<const Clock> completed;
    /// The same for what came before relaxed arrivals and exits. That is over, but not ordered.
    std::optional<Clock> finished;
    std::shared_ptr<const Clock> witnessed;
    /// For each block, what came before its own relaxed arrivals. Triton counts on any barrier of
    /// the cluster being one of the block too.
    std::vector<std::optional<Clock>> ownArrivals, ownCompleted;
  };

  Progress &progressOf(const Warp<N> &warp);
  Clock &made(std::optional<Clock> &clock) const;
  void completeBarrier();
  bool isRunning() const;
  bool takeTurns();
  void seekRacingWrite();
  [[noreturn]] void reportDeadlock() const;

  /// Those of every block, by their numbers.
  std::vector<Warp<N> *> warps;
  Barrier barrier;
};

/// Runs the grid, with warps of the size that the program's target has.
std::optional<Fault> runBlocks(const Program &program, const Binding &binding,
                               DeviceMemory &memory);

} // namespace trisect::simt
