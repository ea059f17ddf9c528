#pragma once

#include "exec/bounds/Tables.h"
#include "exec/numbers/Numbers.h"

#include <atomic>
#include <utility>

namespace trisect::tile {

/// The bound of each element of a buffer, packed: the ends take as many bytes as an element, and
/// their pages are not touched where all elements are exact.
class BufferBounds {
public:
  /// It keeps track of which stretches of this many elements have been written to.
  static constexpr size_t stretchSize = 128 * chunkSize;

  /// If few elements will be written, those of a very large buffer take room only then.
  BufferBounds(ScalarType type, size_t size, bool isSparse = false);

  /// The buffer's type as the IR sees it: integers signless, and a bool a byte.
  ScalarType type() const { return elementType; }
  size_t size() const { return flagBytes.size(); }
  size_t elementSize() const { return storage.size; }

  bool isWritten(size_t index) const { return flags[index] & Written; }
  /// If not, nothing is written in the stretch that holds the element.
  bool isTouched(size_t index) const { return touched[index / stretchSize]; }
  /// Calls `visit(index)` for each element that is written, in order.
  void forEachWritten(auto visit) const {
    for (size_t first = 0; first < size(); first += stretchSize)
      for (size_t index = first, end = isTouched(first) ? std::min(first + stretchSize, size()) : 0;
           index < end; ++index)
        if (isWritten(index))
          visit(index);
  }
  Bound at(size_t index) const;
  /// Also marks the element as written.
  void set(size_t index, const Bound &bound);

  // For `count` elements from `first` on.
  bool anyWritten(size_t first, size_t count) const { return anyFlags(first, count) & Written; }
  bool anyLoose(size_t first, size_t count) const { return anyFlags(first, count) & IsSet; }
  /// Gives 1 for each element that is written, and 0 for the others.
  void readWritten(size_t first, size_t count, uint8_t *written) const;
  /// As `set`, and `claim`, for elements that nothing has written. `bounds` is false if all are
  /// exact.
  void setAndClaim(size_t first, size_t count, BoundTable::View bounds);
  // These two are for at most a chunk of floats, whose own bits are in `values`.
  void readEnds(const Array &values, size_t first, size_t count, Chunk &low, Chunk &high) const;
  void readIdeals(const Array &values, size_t first, size_t count, Chunk &ideal) const;

  /// Notes that a running block stores to the element. Returns whether that is news.
  bool claim(size_t index) {
    touch(index, 1);
    return !(std::exchange(flags[index], flags[index] | Claimed) & Claimed);
  }
  /// The block that claimed these has ended.
  void closeClaims(size_t first, size_t count);
  bool isStoredByEndedBlock(size_t index) const { return flags[index] & Closed; }

  /// Whether its range is narrow enough to catch a real fault, as the oracle has decided.
  bool isJudged(size_t index) const { return flags[index] & Judged; }
  void markJudged(size_t first, size_t count, const uint8_t *judged);

  enum Flag : uint8_t {
    Written = 1,
    IsSet = 2,
    MayBeNan = 4,
    OnlyNan = 8,
    Unbounded = 16,
    Claimed = 32,
    Closed = 64,
    Judged = 128,
  };

private:
  uint8_t anyFlags(size_t first, size_t count) const;
  uint8_t flagsOf(const Bound &bound) const;
  /// Comes before any write for these elements.
  void touch(size_t first, size_t count) {
    for (size_t stretch = first / stretchSize; stretch * stretchSize < first + count; ++stretch)
      if (!touched[stretch])
        makeRoom(stretch);
  }
  void makeRoom(size_t stretch);
  /// A float has 13 bits more than any format of 16.
  size_t idealSize() const { return !format ? 0 : storage.size > 2 ? 8 : 4; }
  /// Calls the function with whichever ideals there are.
  decltype(auto) withIdeals(const auto &function) const {
    auto *first = const_cast<std::byte *>(ideals.data());
    return storage.size > 2 ? function(reinterpret_cast<double *>(first))
                            : function(reinterpret_cast<float *>(first));
  }

  ScalarType elementType;
  Storage storage;
  /// Null for integers.
  const FloatFormat *format;
  std::vector<std::atomic<bool>> touched;
  Bytes flagBytes;
  uint8_t *flags;
  /// Each means something only where IsSet.
  Bytes lows, highs, ideals;
};

} // namespace trisect::tile
