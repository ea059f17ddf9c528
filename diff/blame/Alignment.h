// Lines up two accounts of one output element, a right one and a wrong one.
//
// The two kernels may share no names and no order, so values are matched by their bits. Here is
// `out = (a - b) * 3`, where a pass has swapped the operands of the subtraction:
//
//   good:  a = 7   b = 5   sub =  2   mul =  6   store  6
//   bad:   a = 7   b = 5   sub = -2   mul = -6   store -6
//
// First, both slices are followed back from the store in step, for as long as they differ in just
// one input. That settles it if it leads to loads of different elements, or to a conversion that
// only the good slice has. Here it leads to the two subtractions, which have the same inputs.
//
// So, second, each slice is walked back on its own, through the values that the other lacks. The
// bad walk passes -6 and stops at -2, since the good slice has both 7 and 5. Such operations, whose
// inputs both slices have but whose result only one has, are the slice's frontier, and the first
// wrong value is on it. The good frontier is the 2.
//
// A real frontier is longer, since two right kernels group their sums differently, and so differ in
// their partial sums. So, third, the pairs from the two frontiers are scored, and the best is told:
// "sub gives -2, where sub gave 2".
#pragma once

#include "exec/Slice.h"

namespace trisect {

struct Parting {
  /// The first value of the bad slice that the good one lacks.
  const SliceValue *wrong = nullptr;
  /// What the good slice has in its place. Null if nothing there corresponds.
  const SliceValue *right = nullptr;
  /// If nothing corresponds: the first value of the good slice that the bad one lacks.
  const SliceValue *lost = nullptr;
  /// Set if `right`'s operation was left out: what should have been its input, in the bad slice.
  const SliceValue *unconverted = nullptr;
};

/// Whether it is a float, and not an integer or a packed pair of floats.
inline bool isOneFloat(const SliceValue &value) {
  return value.floatType && bitWidth(*value.floatType) == value.width;
}

/// Whether it is a load of something that the kernel didn't store.
inline bool isLaunchInput(const SliceValue &value) { return value.address && value.data.empty(); }

/// Whether it has the bits of its one input, or of an element that is packed into that.
bool isCopy(const Slice &slice, const SliceValue &value);

/// Neither slice may be empty. The result points into them.
Parting findParting(const Slice &good, const Slice &bad);

/// For slices that have lost their oldest values, where either may lack a value for that reason
/// alone. It gives only a parting that the values around it prove.
std::optional<Parting> findSureParting(const Slice &good, const Slice &bad);

} // namespace trisect
