// Sums, maxima and minima of fp32 along the last axis, as in a softmax, in one pass.
//
// A tree of the combiner's own op gives as much, but bounds every partial result on the way.
#pragma once

#include "exec/tile/ops/Decoder.h"
#include "exec/tile/ops/Indexing.h"

namespace trisect::tile {

/// Returns false for values that it leaves to the tree, such as NaNs.
using RowReduction = std::function<bool(const Tile &in, Tile &out)>;

/// `combiner` is the one op of the reduction's region. Null if there is no such way for it.
RowReduction rowReductionFor(const Operation &combiner, AxisSplit axis,
                             const DecodeOptions &options);

} // namespace trisect::tile
