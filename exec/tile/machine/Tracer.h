// Remembers where each element of one block came from, so that a slice can be cut afterwards.
#pragma once

#include "exec/Slice.h"
#include "exec/semantics/TensorCore.h"
#include "exec/tile/machine/Code.h"
#include "exec/tile/machine/GlobalMemory.h"

namespace trisect::tile {

struct Watch : SliceRequest {
  /// The only block to trace, if it is known.
  std::optional<Dim3> block;
  /// Whether to follow only values that have ranges, and to keep the width of each.
  bool followsRanges = false;
};

class Tracer {
public:
  explicit Tracer(Watch watch) : watch(watch) {}

  /// Each element of `result` comes from the same element of each source.
  void computed(const Instruction &maker, ScalarType type, std::vector<Plane<Node>> sources,
                Tile &result);
  void multiplied(const Instruction &maker, ScalarType type, ProductShape shape, const Tile &a,
                  const Tile &b, const Tile &c, Tile &result);
  void loaded(const Instruction &maker, const Access &access, Tile &result);
  /// `accumulates` if what was there before counts too.
  void stored(const Instruction &maker, const Access &access, const Tile &values, bool accumulates);

  /// Empty if the block didn't write the watched bytes, or did so too long before its end.
  std::vector<SliceValue> slice() const;

private:
  struct Record {
    const Instruction *maker;
    ScalarType type;
    Plane<uint64_t> bits;
    std::vector<Plane<Node>> sources;
    Plane<uint64_t> addresses;
    /// For a product, whose first two sources are its factors.
    std::optional<ProductShape> shape;
    Plane<float> spreads;
  };

  void add(Record record, Tile &result, bool isStore = false);
  bool isKept(Node node) const;
  const Record &recordOf(Node node) const;
  std::vector<Node> sourcesOf(Node node) const;
  Plane<Node> writersOf(const Access &access, const Tile &otherwise) const;

  Watch watch;
  /// The latest, how many came before them, and how many elements they have.
  std::deque<Record> records;
  size_t dropped = 0, elements = 0;
  std::unordered_map<uint64_t, Node> writers;
  Node lastWrite = 0;
};

} // namespace trisect::tile
