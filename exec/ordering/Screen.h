// Finds, cheaply, the bytes of global memory on which there could be a race.
//
// Take `x[i] += y[i]`, with one element for each thread. No thread writes `y`, so its bytes can't
// race. A byte of `x` is read and written, but by one thread alone. So the screen finds nothing,
// and the run is over. Had two threads met on a byte, that would not yet be a race, since a barrier
// or a lock may order them. The grid then runs again, and keeps a History of just those bytes.
#pragma once

#include "exec/ordering/AddressSet.h"

#include <span>
#include <vector>

namespace trisect::ordering {

/// Neighbouring bytes that a block has touched.
struct Footprint {
  static constexpr uint64_t nobody = 0;

  uint64_t address;
  /// Footprints that have the same owner give each byte to the same thread, unless it is `nobody`.
  uint64_t owner;
  uint32_t size;
  bool writes;
  /// Strong, with a scope that spans blocks. Two such accesses never race.
  bool isAtomic;
};

/// Bytes that several threads may touch, where one writes and one is not atomic.
struct Contested {
  AddressSet withinBlocks, betweenBlocks;
};

/// What the blocks of one thread of trisect have touched.
class Screen {
public:
  /// Most reads are of buffers that nothing writes. So a screen that `guesses` passes over a
  /// block's reads of a buffer that the block doesn't write, and may turn out to have been wrong.
  explicit Screen(bool guesses) : guesses(guesses) {}

  /// Takes what one block has touched, and empties the list. A block that comes in several parts
  /// counts as several blocks, which can only make more bytes contested. Nothing is guessed from
  /// such a part, since another may write what it reads.
  void addBlock(std::vector<Footprint> &footprints, bool isWhole = true);
  /// Uses up the other.
  void merge(Screen &other);
  bool guessedWrong() const { return passedOver & everWritten; }
  /// Whether some footprint has been nobody's, as those of asynchronous copies are.
  bool hasOwnerless() const { return isAnyOwnerless; }
  /// Adds what is contested. Returns whether any of that is new.
  bool conclude(Contested &contested);

  const AddressSet &atomicallyWritten() const { return atomicWrites; }

private:
  void add(const Footprint &footprint);
  void addOverlapping(std::span<const Footprint> footprints, uint64_t end);

  bool guesses, isAnyOwnerless = false;
  /// A bit for each buffer.
  uint64_t passedOver = 0, everWritten = 0;
  AddressSet reads, writes, atomicReads, atomicWrites;
  Contested found;
};

} // namespace trisect::ordering
