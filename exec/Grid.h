// Runs a grid of blocks for either engine, with the same result for any number of threads.
#pragma once

#include "exec/BlockSet.h"
#include "exec/DeviceMemory.h"
#include "exec/Fault.h"
#include "exec/semantics/TensorCore.h"

#include <functional>

namespace trisect {

namespace ordering {
struct Excuses;
struct Survey;
} // namespace ordering

/// How a checked run looks for races in global memory. docs/races.md has the reasons.
struct RaceOptions {
  /// Whether tile IR counts each element as a thread of its own. If not, races between the threads
  /// of a block are left to the lowered code, which has the real threads and barriers.
  bool guessesThreads = true;
  /// What the reference leaves unordered, and this stage may too.
  const ordering::Excuses *excuses = nullptr;
  ordering::Survey *survey = nullptr;
};

/// The order in which blocks start. The hardware promises none.
enum class BlockOrder { Forward, Backward, Scrambled };

struct RunOptions {
  unsigned jobs = 1;
  /// The most steps that one block may take. A step is an op on a tile, or a warp's instruction.
  uint64_t stepLimit = 200'000'000;
  Chip chip = Chip::Hopper;
  BlockOrder order = BlockOrder::Forward;
  /// Whether a race, or an undefined value in an output, stops the run. If not, it goes on as one
  /// fair schedule would, with zero for what is undefined.
  bool checked = true;
  /// The blocks to run, which must outlive the run. Null for the whole grid.
  const BlockSet *blocks = nullptr;
  RaceOptions races;
  /// If set, it is told before each block how many have started, and how many there are. Any thread
  /// may call it, and it may throw to end the run.
  std::function<void(uint64_t, uint64_t)> onProgress;
};

/// The state of one block, used again for block after block.
class BlockRunner {
public:
  virtual ~BlockRunner() = default;

  virtual void start(Dim3 block) = 0;
  /// Runs until the block ends (true), or seems to be polling global memory for another block's
  /// write (false). Throws Fault.
  virtual bool resume() = 0;

  /// Takes over the work of a block that has not started, and now never will. It may refuse at any
  /// time, and always does unless the program `communicates`.
  std::function<std::optional<Dim3>()> cancelBlock = [] { return std::optional<Dim3>(); };
};

/// A decoded kernel with its arguments bound.
class GridProgram {
public:
  virtual ~GridProgram() = default;

  /// Whether blocks may meet in global memory on purpose: the kernel has atomics or volatile loads.
  virtual bool communicates() const = 0;
  virtual std::unique_ptr<BlockRunner> makeRunner(MemoryPort &port) = 0;
  /// Called when memory has been reset, and the grid is about to run again from the start.
  virtual void restart() {}
};

/// Returns the fault of the first block to have one.
///
/// Blocks that communicate take turns on one thread. Others are spread over threads, and are run
/// again in order if they turn out to have touched each other's bytes.
std::optional<Fault> runGrid(GridProgram &program, Dim3 grid, DeviceMemory &memory,
                             const RunOptions &options);

/// "block 3", "block [3,1,0], thread 40", or in a cluster "block 3, CTA 1, thread 40".
std::string describe(Dim3 block, std::optional<unsigned> thread, std::optional<unsigned> cta = {});

} // namespace trisect
