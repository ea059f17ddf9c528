// Sum::add and Sum::range, for a chunk of sums at once.
#pragma once

#include "exec/bounds/FloatColumn.h"

namespace trisect::tile {

/// The fields of up to a chunk of chains. One that only Sum can deal with has NaN for its low end.
struct Chains {
  const double *low, *high, *magnitude, *weight, *grain, *epsilon;
};

/// Room for chains that are in no table.
struct ChainBuffer {
  Chunk low, high, magnitude, weight, grain, epsilon;

  Chains view() const {
    return {low.data(), high.data(), magnitude.data(), weight.data(), grain.data(), epsilon.data()};
  }
};

/// As `chainOf`. The result may lie in the column's table, or in the buffer.
Chains readChains(const FloatColumn &column, size_t count, ChainBuffer &buffer);

/// Writes each sum of `a` and `b` but for its tag, and the ends of its range in the format. Marks
/// those that it has got right.
/// `errors`, if there are any, are added to each sum that is not exact.
void addChains(const Chains &a, const Chains &b, size_t count, const FloatFormat &format,
               BoundTable::Editor bounds, SumTable::Editor sums, Marks &isUsual,
               const FloatRange *errors = nullptr);

} // namespace trisect::tile
