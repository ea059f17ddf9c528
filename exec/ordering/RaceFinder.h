// Runs a grid, and stops it at its first race in global memory.
#pragma once

#include "exec/Grid.h"
#include "exec/ordering/MemoryOrder.h"
#include "exec/ordering/Screen.h"

#include <deque>
#include <functional>
#include <map>

namespace trisect::ordering {

class Inspector;
class WarpClocks;
struct Ledger;

/// What one instruction of a warp, or one op of a partition, does to global memory.
struct GlobalAccess {
  enum class Kind : uint8_t { Read, Write, Update };

  Kind kind;
  /// In the engine's own numbering.
  uint32_t site;
  unsigned warp;
  MemoryOrder order;
  Channel channel = Channel::Direct;
  /// For a Landing: the number of the mbarrier that it signals, and the stamp of its phase.
  unsigned barrier = 0;
  uint32_t phase = 0;
  /// The copies of a reduction's result may differ in their rounding, and any of them will do.
  bool writesReduced = false;
  /// It is a volatile read in a loop that may be waiting for it to change.
  bool polls = false;
  /// Its result reaches every thread of the block, through a barrier.
  bool isBroadcast = false;
  /// All the active elements of its tile have one address. Only a precise run asks.
  bool isScalar = false;
};

/// `count` neighbours of `size` bytes each, which are at neighbouring positions: threads of a warp,
/// or elements of a tile.
struct Stretch {
  uint64_t address;
  uint32_t position, size, count = 1;
  /// For a write in a precise run: what memory still holds, and what it is about to.
  const std::byte *before = nullptr, *after = nullptr;
};

/// What a position is.
enum class Positions { Threads, Elements };

class RaceFinder;

/// Where the block that a runner has reports its accesses.
class BlockWatch {
public:
  BlockWatch(RaceFinder &finder, Screen &screen, std::unique_ptr<Inspector> inspector);
  ~BlockWatch();

  /// Whether this run keeps a history, for which it needs clocks and the values that are written.
  bool isPrecise() const { return inspector != nullptr; }
  void start(Dim3 block, WarpClocks *clocks);
  void end();

  /// Comes before the access itself, once that is known to be in bounds.
  void note(const GlobalAccess &access, const Stretch &stretch);
  /// Comes after the last stretch of a strong access.
  void finish(unsigned warp);
  void fence(unsigned warp, MemoryOrder order);
  /// The partition runs an op that moves elements between threads, so lowering may add a barrier.
  void exchange(unsigned partition);

private:
  uint64_t ownerOf(const GlobalAccess &access, const Stretch &stretch) const;

  const RaceFinder &finder;
  Screen &screen;
  std::vector<Footprint> footprints;
  /// Whether those are all that the block has made.
  bool isWhole = true;
  std::unique_ptr<Inspector> inspector;
};

/// The first run only screens. If it finds contested bytes, the grid runs again, precisely, until a
/// run finds no more. So the race that is reported is the first that blocks meet when they run in
/// order, whatever the number of jobs.
class RaceFinder {
public:
  RaceFinder(Positions positions, std::function<const Site &(uint32_t)> siteOf,
             DeviceMemory &memory, const RunOptions &options);
  ~RaceFinder();

  /// As `runGrid`. The program must ask for a watch for each of its runners.
  std::optional<Fault> run(GridProgram &program, Dim3 grid);
  /// It lasts until the grid has run. Any thread may ask, with its own port.
  BlockWatch &watch(const MemoryPort &port);

  const Positions positions;
  const std::function<const Site &(uint32_t)> siteOf;
  DeviceMemory &memory;
  const RunOptions &options;
  const Contested &contested() const { return known; }

private:
  class WatchedGrid;
  struct Worker {
    Screen screen;
    std::unique_ptr<Ledger> ledger;
  };

  std::optional<Fault> runUntilSettled(GridProgram &program, Dim3 grid, const RunOptions &how);
  bool isAllExcused() const;
  bool endRun();

  Contested known;
  /// As for a Screen.
  bool guesses = false;
  std::mutex mutex;
  std::map<const MemoryPort *, Worker> workers;
  std::deque<BlockWatch> watches;
};

} // namespace trisect::ordering
