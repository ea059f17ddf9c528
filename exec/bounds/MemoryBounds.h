#pragma once

#include "exec/DeviceMemory.h"
#include "exec/bounds/BufferBounds.h"
#include "exec/bounds/StoredSets.h"
#include "exec/bounds/Sum.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

namespace trisect::tile {

/// The reference's bounds on global memory, beside the bytes that it happened to compute.
///
/// An access may be of any type: one that cuts across the buffer's own elements is exact if they
/// all are, and unbounded if not.
class MemoryBounds {
public:
  explicit MemoryBounds(const DeviceMemory &memory);

  /// Elements that a running block has stored to.
  struct Claim {
    BufferBounds *buffer;
    size_t first, count;
  };
  using Claims = std::vector<Claim>;

  /// Whether any of those bytes has a bound.
  bool anyLoose(uint64_t address, size_t size) const;
  /// The bound of `bits`, which were loaded from the address.
  Bound load(uint64_t address, ScalarType type, uint64_t bits) const;
  void store(uint64_t address, const Element &element);
  /// Notes in a block's claims that it stores there. Returns whether another block ever has.
  bool isContested(uint64_t address, ScalarType type, Claims &claims);
  /// As both of those for `count` neighbours, if they are elements of the buffer that nothing has
  /// written. Returns whether they are. `bounds` is false if all are exact.
  bool storeFresh(uint64_t address, ScalarType type, size_t count, BoundTable::View bounds,
                  Claims &claims);
  /// Notes that the values of those elements are a permutation of some of the members, as a store
  /// has just left them. It does nothing unless they are whole elements of one buffer.
  void storeSet(std::span<const uint64_t> addresses, ScalarType type,
                std::vector<ValueSet::Member> members);
  /// Gives up on the bytes from `first` to `last`, as far as they are in the buffer of `near`.
  void forget(uint64_t near, int64_t first, int64_t last);

  /// Null if nothing in the buffer was written.
  std::unique_ptr<BufferBounds> release(size_t buffer) { return std::move(buffers[buffer].owned); }

  /// By address, the sums that other blocks may still add to. Only for blocks that take turns.
  std::unordered_map<uint64_t, Sum> chains;
  StoredSets sets;
  /// A correct compiler may write elements that the reference didn't.
  std::atomic<bool> missesWrites = false;

private:
  struct Lazy {
    std::once_flag once;
    std::unique_ptr<BufferBounds> owned;
    std::atomic<BufferBounds *> made = nullptr;
  };
  BufferBounds &boundsOf(size_t buffer);
  void noteWrite(size_t buffer, size_t index);

  const DeviceMemory &memory;
  std::vector<Lazy> buffers;
};

} // namespace trisect::tile
