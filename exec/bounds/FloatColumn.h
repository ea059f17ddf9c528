#pragma once

#include "exec/bounds/Ends.h"
#include "exec/bounds/Tables.h"
#include "exec/numbers/Numbers.h"

namespace trisect::tile {

/// A byte for each element of a chunk.
using Marks = std::array<uint8_t, chunkSize>;

/// Up to a chunk of floats as the reference knows them. Where a table is missing, its pointers lead
/// to zero tags, so that a loop needs no test for that.
struct FloatColumn {
  FloatColumn() = default;
  FloatColumn(const double *numbers, BoundTable::View bounds, SumTable::View sums)
      : numbers(numbers), bounds(bounds ? bounds : BoundTable::View{noTags.data(), numbers}),
        sums(sums ? sums : SumTable::View{noTags.data(), numbers}) {}

  bool hasBounds() const { return bounds.tags != noTags.data(); }
  bool hasSums() const { return sums.tags != noTags.data(); }

  TRISECT_INLINE FloatRange range(size_t i) const {
    return bounds.tags[i] ? bounds[i].floats() : FloatRange::of(numbers[i]);
  }

  // What follows has no branches.

  TRISECT_INLINE double ideal(size_t i) const {
    double kept = bounds.column(BoundFormat::Ideal)[i], own = numbers[i];
    return bounds.tags[i] ? kept : own;
  }
  TRISECT_INLINE Ends ends(size_t i) const {
    Ends kept{bounds.column(BoundFormat::Low)[i], bounds.column(BoundFormat::High)[i]};
    return ends::choose(bounds.tags[i], kept, {numbers[i], numbers[i]});
  }
  TRISECT_INLINE Ends endsOfSum(size_t i) const {
    return {sums.column(SumFormat::Low)[i], sums.column(SumFormat::High)[i]};
  }
  TRISECT_INLINE bool isProduct(size_t i) const { return sums.tags[i] & SumFormat::IsProduct; }
  TRISECT_INLINE bool isChain(size_t i) const { return sums.tags[i] & SumFormat::IsChain; }
  /// Whether the tags say that the ends, or those of the sum, leave out a NaN.
  TRISECT_INLINE bool hasNanTag(size_t i) const {
    return (bounds.tags[i] & BoundFormat::MayBeNan) | (sums.tags[i] & SumFormat::MayBeNan);
  }

  const double *numbers = nullptr;
  BoundTable::View bounds;
  SumTable::View sums;

private:
  static constexpr Marks noTags{};
};

/// The result may lie in the column's table, or in the buffer.
const double *readIdeals(const FloatColumn &column, size_t count, Chunk &buffer);

/// Whether two ways of bounding an element have given the same.
bool isSame(const Bound &bound, const Sum &sum, const Bound &otherBound, const Sum &otherSum);

} // namespace trisect::tile
