#pragma once

#include "exec/bounds/Tables.h"

#include <vector>

namespace trisect::tile {

/// Positions of a tile's elements, in row-major order.
using Indices = std::vector<uint32_t>;

/// Indices as runs of one length that all rise by one step, which are much quicker to follow.
struct Runs {
  Indices starts;
  uint32_t length = 1;
  int64_t step = 1;

  explicit Runs(const Indices &indices);
  Runs(uint32_t first, uint32_t count) : starts{first}, length(count) {}
  size_t size() const { return starts.size() * length; }
};

/// The instruction that made an undefined value, counting from 1. Zero for a defined value.
using Origin = uint32_t;

/// An element that a Tracer remembers. Zero for none.
using Node = uint64_t;

/// The value of one SSA name. Each plane but `bits` is either as long as it, or empty, which stands
/// for all defaults.
///
/// A scalar is a tile of one element. A block pointer or descriptor keeps its fields in `bits`, and
/// a view of shared memory the address of each element: so loops and selects carry them as they
/// are.
struct Tile {
  /// Each element's bits, zero-extended. In the reference, one of the legal values.
  Plane<uint64_t> bits;
  Plane<Origin> undefined;
  /// Only in the reference.
  BoundTable bounds;
  SumTable sums;
  /// Only in a run that is traced.
  Plane<Node> nodes;
  /// The number of the asynchronous dot that writes this tile, counting from 1.
  uint64_t pendingDot = 0;

  size_t size() const { return bits.size(); }
  Origin originAt(size_t index) const { return undefined.empty() ? 0 : undefined[index]; }
  bool isLoose(size_t index) const { return !bounds.empty() && bounds.view().tags[index]; }
  Sum sumAt(size_t index) const { return sums.empty() ? Sum() : sums[index]; }
  bool isChain(size_t index) const { return sumAt(index).kind == Sum::Kind::Chain; }
  /// Whether there is nothing to it but its bits.
  bool isPlain() const {
    return undefined.empty() && bounds.empty() && sums.empty() && nodes.empty();
  }

  Element element(size_t index, ScalarType type) const {
    return {type, bits[index], bounds.empty() ? Bound{} : bounds[index]};
  }
  FloatRange addend(size_t index, ScalarType type) const {
    Sum sum = sumAt(index);
    return addendOf(&sum, element(index, type).floats());
  }
  Sum chain(size_t index, ScalarType type) const {
    Sum sum = sumAt(index);
    return chainOf(&sum, element(index, type).floats());
  }

  /// Makes this `size` defined, exact elements, whose bits the caller must set.
  uint64_t *reset(size_t size) {
    undefined.clear();
    bounds.clear();
    sums.clear();
    nodes.clear();
    pendingDot = 0;
    return bits.overwrite(size);
  }
  void setScalar(uint64_t value) { *reset(1) = value; }
  void setOrigin(size_t index, Origin origin);
  void setBound(size_t index, const Bound &bound);
  void setSum(size_t index, const Sum &sum);

  /// Becomes `count` copies of the scalar.
  void splat(const Tile &scalar, size_t count);
  /// Element i becomes `source[from[i]]`.
  void gather(const Tile &source, std::span<const uint32_t> from);
  void gather(const Tile &source, const Runs &from, size_t offset = 0);
  /// Element `to[i]` becomes `source[i]`.
  void scatter(const Tile &source, std::span<const uint32_t> to);
  void scatter(const Tile &source, const Runs &to);
  /// Element i becomes `whenSet[i]` if `condition[i]` is not zero, else `otherwise[i]`.
  void blend(const uint64_t *condition, const Tile &whenSet, const Tile &otherwise);
  void concatenate(const Tile &first, const Tile &second);
};

} // namespace trisect::tile
