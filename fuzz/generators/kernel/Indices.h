// Index arithmetic: what the compiler analyses to vectorise accesses and to share work.
#pragma once

#include "fuzz/generators/kernel/KernelWriter.h"

namespace trisect::fuzz {

/// What makes a row of positions lie along the axis: `[:, None]`.
std::string alongAxis(size_t rank, size_t axis);

/// The number, written out or passed as an argument.
std::string spelled(KernelWriter &py, int64_t number);

/// 0, 1, 2… along the axis. It broadcasts to the shape.
Index range(const Shape &shape, size_t axis);

/// `counter * step + index`, for a step that is not negative.
Index advanced(const Index &index, const Index &counter, int64_t step);

/// A scalar near the number: that itself, or one that differs between blocks or trips.
Index pickScalar(KernelWriter &py, int64_t number);

/// Positions along one axis, after a few operations that may leave them negative, repeated or out
/// of order. They broadcast to the shape.
Index pickIndex(KernelWriter &py, const Shape &shape, size_t axis);

/// The index after up to `steps` more operations with scalars, no further than `limit` from zero.
Index transformed(KernelWriter &py, Index index, int steps, int64_t limit);

/// A comparison of the index that may go either way.
std::string pickCondition(KernelWriter &py, const Index &index);

/// The index is below a bound that cuts off its last few values.
std::string raggedEdge(KernelWriter &py, const Index &index);

/// A condition on one of the indices, or between two.
std::string pickMask(KernelWriter &py, const std::vector<Index> &indices);

} // namespace trisect::fuzz
