#include "exec/Grid.h"

#include "support/Limits.h"
#include "support/Parallel.h"

#include <llvm/ADT/ScopeExit.h>

#include <list>
#include <numeric>

namespace trisect {
namespace {

/// As many blocks as the largest GPUs keep resident: a kernel that waits for more hangs there too.
constexpr size_t maxResidentBlocks = 8192;
constexpr uint64_t maxBlocks = 1 << 24;
/// Once all blocks have polled for this many rounds, and this many times, they seem stuck for good.
constexpr uint64_t roundsWhenStuck = 32768, pollsWhenStuck = 1 << 22;
/// Neighbouring blocks mostly touch neighbouring bytes, so a thread takes several at once.
constexpr uint64_t maxBlocksAtOnce = 64, leastSharesOfAThread = 32;
/// Enough to take a persistent kernel round its loop, and few enough to leave several blocks.
constexpr unsigned maxCancellations = 3;

class BlockSequence {
public:
  BlockSequence(const BlockSet &blocks, BlockOrder order)
      : blocks(blocks), order(order), count(blocks.size()), stride(count * 3 / 8 + 1) {
    while (count > 0 && std::gcd(stride, count) != 1)
      ++stride;
  }

  uint64_t size() const { return count; }
  bool isWholeGrid() const { return blocks.isWholeGrid(); }

  Dim3 operator[](uint64_t position) const {
    if (order == BlockOrder::Scrambled)
      return blocks[(static_cast<__uint128_t>(position) * stride + count / 2) % count];
    return blocks[order == BlockOrder::Backward ? count - 1 - position : position];
  }

private:
  const BlockSet &blocks;
  BlockOrder order;
  uint64_t count;
  uint64_t stride;
};

bool resume(BlockRunner &runner, Dim3 block, MemoryPort &port) {
  auto credit = llvm::scope_exit([&] { port.creditWrites(block); });
  try {
    return runner.resume();
  } catch (Fault &fault) {
    fault.block = block;
    throw;
  }
}

/// Starts a block whenever those already started have ended or are polling.
void takeTurns(GridProgram &program, const BlockSequence &blocks, MemoryPort &port,
               const RunOptions &options) {
  struct Resident {
    Dim3 block;
    std::unique_ptr<BlockRunner> runner;
  };
  std::list<Resident> residents, idle;
  uint64_t idleRounds = 0;
  bool communicates = program.communicates();
  for (uint64_t next = 0; next < blocks.size() || !residents.empty();) {
    if (next < blocks.size() && residents.size() < maxResidentBlocks) {
      if (options.onProgress)
        options.onProgress(next, blocks.size());
      if (idle.empty())
        idle.push_back({{}, program.makeRunner(port)});
      residents.splice(residents.end(), idle, idle.begin());
      residents.back().block = blocks[next++];
      residents.back().runner->start(residents.back().block);
      if (communicates)
        residents.back().runner->cancelBlock = [&, left = maxCancellations]() mutable {
          if (next == blocks.size() || left == 0)
            return std::optional<Dim3>();
          --left;
          return std::optional(blocks[next++]);
        };
    } else if (!blocks.isWholeGrid() && idleRounds == roundsWhenStuck) {
      throw Fault{.kind = FaultKind::Deadlock,
                  .message = "waits for a write to global memory that never comes",
                  .block = residents.front().block};
    }
    // The oldest then runs alone, since taking every block to its step limit would take hours.
    bool isStuck = ++idleRounds > std::max(roundsWhenStuck, pollsWhenStuck / residents.size());
    for (auto resident = residents.begin(); resident != residents.end();) {
      auto current = resident++;
      if (resume(*current->runner, current->block, port)) {
        idle.splice(idle.end(), residents, current);
        idleRounds = 0;
      }
      if (isStuck)
        break;
    }
  }
}

void spread(GridProgram &program, const BlockSequence &blocks, std::vector<MemoryPort> &ports,
            const RunOptions &options) {
  std::vector<std::unique_ptr<BlockRunner>> runners(ports.size());
  uint64_t atOnce =
      std::clamp<uint64_t>(blocks.size() / ports.size() / leastSharesOfAThread, 1, maxBlocksAtOnce);
  parallelFor((blocks.size() - 1) / atOnce + 1, ports.size(), [&](size_t share, unsigned worker) {
    if (!runners[worker])
      runners[worker] = program.makeRunner(ports[worker]);
    for (uint64_t at = share * atOnce; at < std::min((share + 1) * atOnce, blocks.size()); ++at) {
      if (options.onProgress)
        options.onProgress(at, blocks.size());
      Dim3 block = blocks[at];
      runners[worker]->start(block);
      while (!resume(*runners[worker], block, ports[worker])) {
      }
    }
  });
}

} // namespace

std::optional<Fault> runGrid(GridProgram &program, Dim3 grid, DeviceMemory &memory,
                             const RunOptions &options) {
  BlockSet wholeGrid(grid);
  BlockSequence blocks(options.blocks ? *options.blocks : wholeGrid, options.order);
  if (blocks.size() > maxBlocks)
    throw Unsupported({}, pastLimit("a grid this large", maxBlocks, "blocks"));
  size_t threads = program.communicates() ? 1 : std::min<uint64_t>(options.jobs, blocks.size());
  memory.isPartial = !blocks.isWholeGrid();
  memory.blocksMayMeet = program.communicates();
  std::vector<MemoryPort> ports;
  while (ports.size() < std::max<size_t>(threads, 1))
    ports.emplace_back(memory);

  std::optional<Fault> fault;
  try {
    if (ports.size() == 1)
      takeTurns(program, blocks, ports.front(), options);
    else
      spread(program, blocks, ports, options);
  } catch (Fault &thrown) {
    fault = std::move(thrown);
  }

  bool conflict = false;
  for (MemoryPort &port : ports)
    conflict |= port.publish();
  if (!conflict)
    return fault;
  memory.reset();
  program.restart();
  RunOptions serial = options;
  serial.jobs = 1;
  fault = runGrid(program, grid, memory, serial);
  memory.blocksMayMeet = true;
  return fault;
}

std::string describe(Dim3 block, std::optional<unsigned> thread, std::optional<unsigned> cta) {
  std::string text = block[1] || block[2]
                         ? fmt::format("block [{},{},{}]", block[0], block[1], block[2])
                         : fmt::format("block {}", block[0]);
  if (cta)
    text += fmt::format(", CTA {}", *cta);
  return thread ? fmt::format("{}, thread {}", text, *thread) : text;
}

} // namespace trisect
