// The ranges, bounds and sums of many elements.
#pragma once

#include "exec/bounds/Bound.h"
#include "exec/bounds/Sum.h"
#include "exec/numbers/Table.h"

namespace trisect::tile {

struct BoundFormat {
  using Record = Bound;
  enum Tag : uint8_t { IsSet = 1, MayBeNan = 2 };
  enum Field { Low, High, Ideal };
  static constexpr size_t fieldCount = 3;

  static size_t fieldsUnder(uint8_t tags) { return tags ? fieldCount : 0; }

  TRISECT_INLINE static Bound read(uint8_t tag, const double *cells, size_t stride) {
    if (!tag)
      return {};
    return {true, (tag & MayBeNan) != 0, std::bit_cast<uint64_t>(cells[Low * stride]),
            std::bit_cast<uint64_t>(cells[High * stride]), cells[Ideal * stride]};
  }

  TRISECT_INLINE static uint8_t write(const Bound &bound, double *cells, size_t stride) {
    cells[Low * stride] = std::bit_cast<double>(bound.low);
    cells[High * stride] = std::bit_cast<double>(bound.high);
    cells[Ideal * stride] = bound.ideal;
    return bound.isSet ? IsSet | bound.mayBeNan * MayBeNan : 0;
  }
};

struct SumFormat {
  using Record = Sum;
  /// The first two are the values of Sum::Kind.
  enum Tag : uint8_t { IsProduct = 1, IsChain = 2, MayBeNan = 4 };
  /// A product has only the first two.
  enum Field { Low, High, Magnitude, Weight, Grain, Epsilon, FoldWeight };
  static constexpr size_t fieldCount = 7;

  static size_t fieldsUnder(uint8_t tags) { return tags & IsChain ? fieldCount : tags ? 2 : 0; }

  TRISECT_INLINE static Sum read(uint8_t tag, const double *cells, size_t stride) {
    if (!tag)
      return {};
    FloatRange exact{cells[Low * stride], cells[High * stride], (tag & MayBeNan) != 0};
    if (tag & IsProduct)
      return {Sum::Kind::Product, exact};
    return {Sum::Kind::Chain,          exact,
            cells[Magnitude * stride], cells[Weight * stride],
            cells[Grain * stride],     cells[Epsilon * stride],
            cells[FoldWeight * stride]};
  }

  TRISECT_INLINE static uint8_t write(const Sum &sum, double *cells, size_t stride) {
    if (sum.kind == Sum::Kind::None)
      return 0;
    cells[Low * stride] = sum.exact.low;
    cells[High * stride] = sum.exact.high;
    if (sum.kind == Sum::Kind::Chain) {
      cells[Magnitude * stride] = sum.magnitude;
      cells[Weight * stride] = sum.weight;
      cells[Grain * stride] = sum.grain;
      cells[Epsilon * stride] = sum.epsilon;
      cells[FoldWeight * stride] = sum.foldWeight;
    }
    return static_cast<uint8_t>(sum.kind) | sum.exact.mayBeNan * MayBeNan;
  }
};

/// Its doubles mean something whatever the tag, which says whether the range may be NaN.
struct RangeFormat {
  using Record = FloatRange;
  enum Field { Low, High };
  static constexpr size_t fieldCount = 2;

  static size_t fieldsUnder(uint8_t) { return fieldCount; }

  TRISECT_INLINE static FloatRange read(uint8_t tag, const double *cells, size_t stride) {
    return {cells[Low * stride], cells[High * stride], tag != 0};
  }

  TRISECT_INLINE static uint8_t write(const FloatRange &range, double *cells, size_t stride) {
    cells[Low * stride] = range.low;
    cells[High * stride] = range.high;
    return range.mayBeNan;
  }
};

using RangeTable = Table<RangeFormat>;
using BoundTable = Table<BoundFormat>;
using SumTable = Table<SumFormat>;

} // namespace trisect::tile
