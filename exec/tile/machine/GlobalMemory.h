#pragma once

#include "exec/bounds/MemoryBounds.h"
#include "exec/ordering/Mbarrier.h"
#include "exec/ordering/RaceFinder.h"
#include "exec/semantics/Atomic.h"
#include "exec/tile/machine/Tile.h"

namespace trisect::tile {

class Frame;

/// Which elements of global memory an op touches.
struct Access {
  ScalarType type;
  const Tile &addresses;
  /// Null if all are touched.
  const Tile *mask = nullptr;
  /// If the tiles have been transposed, the width that they had.
  uint32_t transposedWidth = 0;

  bool isActive(size_t index) const { return !mask || mask->bits[index]; }
  /// Whether a correct compiler might make the mask the other way.
  bool isOpen(size_t index) const { return mask && mask->isLoose(index); }
};

/// A block's loads, stores and atomics, with their bounds if it is the reference's.
class GlobalMemory {
public:
  GlobalMemory(Frame &frame, MemoryPort &port) : frame(frame), port(port) {}

  /// Without `other`, what is masked off is undefined.
  void load(const Access &access, const Tile *other, Tile &result);
  void store(const Access &access, const Tile &values);
  /// `access.type` says how to compare.
  void atomic(const Access &access, AtomicOp op, const Tile &values, Tile &old);
  void compareAndSwap(const Access &access, const Tile &expected, const Tile &values, Tile &old);

  /// Bytes that are not elements, such as a tensor map. Both fault if they are out of bounds, or
  /// not at a multiple of `alignment`, a power of two.
  const std::byte *read(uint64_t address, size_t size, size_t alignment);
  std::byte *write(uint64_t address, size_t size, size_t alignment);

  /// The TMA load that comes next signals this mbarrier.
  void landOn(const ordering::Mbarrier &barrier) { landing = {barrier.number, barrier.stamp}; }

  void endBlock();

  /// Notes that `settled` has been made from a tile in no set order, by joining all its ranges.
  void noteSettled(const Tile &settled, const Tile &unordered) {
    lastSettled = {&settled, &unordered};
  }

  /// Active elements that are neighbours in memory.
  struct Span {
    uint32_t first, count;
  };

private:
  // These are in GlobalColumns.cpp. Each returns false if the access is to go row by row.
  std::optional<Access> byColumns(const Access &access);
  bool loadColumns(const Access &access, const Tile *other, Tile &result);
  bool storeColumns(const Access &access, const Tile &values);

  const std::vector<Span> &spansOf(const Access &access);
  /// Whether two of its elements have one address.
  bool overlaps(const Access &access);
  void requireDefined(const Access &access, const Tile *values) const;
  void beginWrite(const Access &access, const Tile &values) const;
  template <typename Byte>
  Byte *checked(Byte *bytes, const char *verb, uint64_t address, size_t size,
                size_t alignment) const;
  template <typename Update>
  void forEachAtomic(const Access &access, const Tile &values, Tile &old, Update update);

  // These three are in GlobalWatch.cpp. Each does nothing unless the run looks for races.
  void beginWatch(ordering::GlobalAccess::Kind kind, const Access &access);
  /// For a write, this comes while memory still holds what it did.
  void watch(const Access &access, Span span, const std::byte *memory = nullptr,
             const uint64_t *written = nullptr);
  /// `isSilent` for an update that has changed nothing, and so releases nothing.
  void endWatch(const Access &access, bool isSilent = false);

  std::optional<Element> peek(uint64_t address, ScalarType type);
  void boundLoad(const Access &access, const Tile *other, Tile &result);
  void boundStores(const Access &access, Span span, const Tile &values);
  void boundStore(const Access &access, size_t index, Element stored, bool isDone);
  void boundSet(const Access &access, const Tile &unordered);
  Bound boundAtomic(uint64_t address, AtomicOp op, const Element &old, const Element &operand,
                    const Element &result);

  Frame &frame;
  MemoryPort &port;
  std::vector<Span> spans;
  /// Where each span of a load is.
  std::vector<const std::byte *> sources;
  ordering::GlobalAccess watched{};
  std::pair<unsigned, uint32_t> landing;
  /// The bytes that a span is about to get.
  std::vector<std::byte> staged;
  MemoryBounds::Claims claims;
  std::pair<const Tile *, const Tile *> lastSettled{};
  struct {
    Tile addresses, mask, values, result;
  } transposed;
};

} // namespace trisect::tile
