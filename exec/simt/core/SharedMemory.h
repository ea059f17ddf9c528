// A block's shared memory, with the accesses to each byte that a later one could race with.
#pragma once

#include "exec/ordering/Ordering.h"
#include "exec/simt/core/Program.h"

#include <llvm/ADT/SmallVector.h>

#include <cstring>

namespace trisect::simt {

using ordering::Clock;
using ordering::Ordering;

/// Who touches shared memory, and how.
struct Accessor {
  unsigned thread;
  uint32_t site;
  Channel channel = Channel::Direct;
  /// Atomic accesses don't race with each other.
  bool atomic = false;
  /// The copies of a reduction's result may differ in their rounding, and any of them will do.
  bool writesReduced = false;
  /// For a Landing: the number of the barrier that it signals, and the stamp of its phase.
  unsigned barrier = 0;
  uint32_t phase = 0;
  /// An mbarrier's own bytes need no proxy fence.
  bool isMbarrier = false;
  /// Whether an atomic's scope takes in the other blocks of the cluster.
  bool spansCluster = false;
  /// A store that lands on an mbarrier, but doesn't go through the async proxy.
  bool isGenericProxy = false;

  bool needsProxyFence() const { return usesAsyncProxy(channel) && !isGenericProxy; }
};

/// Offsets count from `sharedBase`, and the caller has checked their bounds.
template <unsigned N> class SharedMemory {
public:
  /// With no ordering, nothing is checked.
  SharedMemory(uint32_t size, const Program &program, const Ordering<N> *ordering,
               std::optional<unsigned> rank);
  void reset();

  /// For messages.
  std::string name() const;
  uint32_t size() const { return bytes.size(); }
  const std::byte *data(uint32_t offset) const { return bytes.data() + offset; }
  /// A one for each undefined bit. Only in a checked run.
  const std::byte *undefined(uint32_t offset) const { return undefinedBits.data() + offset; }

  /// Both throw a Race. `undefined` is null if all is defined.
  void noteRead(const Accessor &who, uint32_t offset, uint32_t size);
  /// The two halves of `noteRead`, for an aligned read of up to 16 bytes in a checked run.
  void rememberRead(const Accessor &who, uint32_t offset, uint32_t size);
  void checkRead(const Accessor &who, uint32_t offset, uint32_t size) const;
  TRISECT_INLINE void write(const Accessor &who, uint32_t offset, uint32_t size,
                            const std::byte *data, const std::byte *undefined) {
    touched = std::max(touched, offset + size);
    if (ordering) {
      noteWrite(who, offset, size, data, undefined);
      if (undefined)
        std::memcpy(&undefinedBits[offset], undefined, size);
      else
        std::memset(&undefinedBits[offset], 0, size);
    }
    std::memcpy(&bytes[offset], data, size);
  }
  /// As `noteRead` and `write`, for an aligned access of up to 16 bytes by each of these lanes of
  /// `who`'s warp. The data lies lane after lane, and is all defined.
  void noteReads(Accessor who, const Lanes<uint32_t, N> &offsets, LaneMask<N> lanes, uint32_t size);
  void noteWrites(Accessor who, const Lanes<uint32_t, N> &offsets, LaneMask<N> lanes, uint32_t size,
                  const std::byte *data);
  /// Notes a product's reads of 16 aligned bytes at each address. Returns whether any bit may
  /// be undefined.
  bool noteCellReads(const Accessor &who, std::span<const uint32_t> addresses);

private:
  static constexpr uint32_t cellBytes = 16;

  /// An access to the same bytes of a cell by some lanes of a warp.
  struct Record {
    uint32_t time, site;
    LaneMask<N> lanes;
    uint16_t bytes;
    /// The first of the threads.
    uint16_t thread;
    uint16_t warp;
    Channel channel;
    bool atomic : 1, isMbarrier : 1, spansCluster : 1;
  };
  using Records = llvm::SmallVector<Record, 1>;
  /// Every warp of a product reads every cell of a factor, so those cells share one list of reads.
  struct FactorReads {
    llvm::SmallVector<Record, 8> records;
    /// For each warp, lanes that have been found to be ordered after them all.
    llvm::SmallVector<LaneMask<N>, maxWarps> overFor;
    /// For each warp and channel that has written to the cells, its latest write and all its lanes.
    /// A clock that is past these may read them all.
    llvm::SmallVector<Record, 8> writes;
    bool hasUndefined = false;
    /// How many cells have it.
    uint32_t cells = 0;
  };
  struct Cell {
    Records writes, reads;
  };

  /// Neighbouring cells were mostly touched by one instruction, so one answer serves for many.
  struct Memo {
    uint64_t key = UINT64_MAX;
  };

  Record recordOf(const Accessor &who, uint32_t offset, uint32_t size) const;
  /// Both are atomic, and the scope of each takes in the other's thread.
  bool areMorallyStrong(const Accessor &who, const Record &old) const {
    const ordering::Numbering &numbering = ordering->numbering;
    return old.atomic && who.atomic &&
           ((old.spansCluster && who.spansCluster) ||
            numbering.ctaOf(old.thread) == numbering.ctaOf(who.thread));
  }
  static void remember(llvm::SmallVectorImpl<Record> &records, const Record &access);
  void requireFenced(const Accessor &who, uint32_t offset, uint16_t wanted) const;
  void requireReadable(const Accessor &who, uint32_t offset, uint16_t wanted) const;
  bool isOverFor(const Accessor &who, FactorReads &reads) const;
  /// Whether the clock, which may be null, is enough to show that these writes are over.
  bool isSurelyReadable(const Clock *clock, bool needsFence, std::span<const Record> writes,
                        Memo &known) const;
  static bool isOver(const Clock &clock, const Record &old, Memo &known);
  /// Notes a plain write to part of a cell, if the clock shows that it can't race.
  static bool replacePart(Cell &cell, const Record &access, const Clock &clock, Memo &overWrite,
                          Memo &overRead);
  /// Gathers what a later product needs to know of these cells' writes.
  void summarise(std::span<const uint32_t> addresses, FactorReads &list) const;
  uint32_t newFactorReads(uint32_t before, const Record &access);
  void releaseFactorReads(uint32_t list, uint32_t count);
  void noteWrite(const Accessor &who, uint32_t offset, uint32_t size, const std::byte *data,
                 const std::byte *undefined);
  void writeCell(const Accessor &who, uint32_t offset, uint32_t size, const std::byte *data,
                 const std::byte *undefined);
  /// The bytes of a cell to which a write gives another value.
  uint16_t changedBytes(uint32_t offset, uint32_t size, const std::byte *data,
                        const std::byte *undefined) const;
  TRISECT_INLINE LaneMask<N> unordered(const Accessor &who, const Record &earlier,
                                       Channel channel) const {
    return ordering->unordered(who.thread, channel, earlier.warp, earlier.lanes, earlier.time);
  }
  [[noreturn]] void race(const Accessor &who, std::string_view does, uint32_t address,
                         const Record &earlier, LaneMask<N> lanes, std::string_view did,
                         Channel lacking) const;

  const Program &program;
  const Ordering<N> *ordering;
  /// That of its block, in a cluster of several.
  const std::optional<unsigned> rank;
  std::vector<std::byte> bytes, undefinedBits;
  std::vector<Cell> cells;
  /// For each cell, into `factorReads`, whose first is the empty list.
  std::vector<uint32_t> listOf;
  std::vector<FactorReads> factorReads{1};
  /// Those that no cell has.
  std::vector<uint32_t> spareFactorReads;
  /// Nothing beyond this has been touched since the last reset.
  uint32_t touched = 0;
};

} // namespace trisect::simt
