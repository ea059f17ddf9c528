// A sum whose order is up to the compiler.
//
// Take 1e8 + 1 - 1e8 in fp32. One order gives 0 and another 1, so no range of the running total is
// enough: the terms themselves must be remembered. Two figures about them do. No partial sum, in
// any order, is larger than the positive terms together, or the negative: 1e8 + 1. And each of the
// two additions errs by at most 2^-24 of its result. So every order is within 12 of the exact
// sum, 1.
#pragma once

#include "exec/bounds/Range.h"

namespace trisect::tile {

struct Sum {
  enum class Kind : uint8_t {
    /// The element is just its value.
    None,
    /// A product, which a following addition may take before it is rounded.
    Product,
    /// Later additions may be regrouped with the ones already made.
    Chain,
  };

  Kind kind = Kind::None;
  /// The terms' total, with no rounding.
  FloatRange exact;
  /// The total of the finite terms' magnitudes.
  double magnitude = 0;
  /// The relative errors of all the roundings, added up.
  double weight = 0;
  /// A power of two that divides every term; 0 if none is known.
  double grain = 0;
  /// The relative size of an ulp, in the coarsest form that a partial sum is held in.
  double epsilon = 0;
  /// For a dot with a coarse accumulator: the share of an addend that is lost if a pass makes it
  /// the accumulator's first value.
  double foldWeight = 0;

  static Sum ofTerm(const FloatRange &term);

  /// Adds the other's terms, by one more addition in `format`.
  void add(const Sum &other, const FloatFormat &format);
  /// Whether the terms lie on a common grain, and are few enough grains to leave nothing to round.
  bool isExact() const { return magnitude == 0 || magnitude * epsilon < 2 * grain; }
  /// What any order of the additions may give.
  FloatRange range(const FloatFormat &format) const;
};

namespace detail {

/// For a sum that may overflow, or whose errors may outgrow its terms.
FloatRange rangeOfExtremeSum(Sum sum, FloatFormat format);

} // namespace detail

/// The weight of one addition that rounds to nearest.
TRISECT_INLINE double additionWeight(const FloatFormat &format) {
  // The second part is the error of working out the exact total in doubles.
  return format.epsilon() / 2 + fp64.epsilon();
}

/// The largest power of two that divides the one number in the range; infinity for zero, and 0 if
/// the range is wider.
TRISECT_INLINE double grainOf(const FloatRange &range) {
  double size = std::abs(range.low);
  auto bits = std::bit_cast<uint64_t>(size);
  double grain = size - std::bit_cast<double>(bits & lowBits(52) ? bits & (bits - 1) : 0);
  grain = grain < fp64.smallestNormal() ? 0 : grain;
  grain = size == 0 ? infinity : grain;
  return ((range.low == range.high) & !range.mayBeNan) ? grain : 0;
}

TRISECT_INLINE Sum Sum::ofTerm(const FloatRange &term) {
  bool onlyInfinite = term.low == term.high && std::isinf(term.low);
  return {Kind::Chain, term, onlyInfinite ? 0 : term.largestMagnitude(), 0, grainOf(term), 0};
}

TRISECT_INLINE void Sum::add(const Sum &other, const FloatFormat &format) {
  double lost = 0;
  if (foldWeight != 0 || other.foldWeight != 0) [[unlikely]] {
    lost = foldWeight * std::min(other.magnitude * 2, other.exact.largestMagnitude()) +
           other.foldWeight * std::min(magnitude * 2, exact.largestMagnitude());
    // Only a dot that starts from zero can take an addend in.
    foldWeight = other.magnitude == 0 ? foldWeight : magnitude == 0 ? other.foldWeight : 0;
  }
  exact = tile::add(exact, other.exact, fp64);
  magnitude += other.magnitude;
  weight += other.weight + additionWeight(format);
  grain = std::min(grain, other.grain);
  epsilon = std::max(std::max(epsilon, other.epsilon), format.epsilon());
  if (lost > 0 && !isExact())
    exact = tile::add(exact, {-lost, lost}, fp64);
}

TRISECT_INLINE FloatRange Sum::range(const FloatFormat &format) const {
  if (!exact.hasNumbers())
    return exact;
  double peak = (magnitude + std::min(magnitude, exact.largestMagnitude())) / 2;
  double slack = isExact() ? 0 : peak * weight * (1 + weight);
  if (!(peak + slack <= format.largest()) || (weight > 1 && !isExact())) [[unlikely]]
    return detail::unpacked(detail::rangeOfExtremeSum(
        {kind, detail::unpacked(exact), magnitude, weight, grain, epsilon}, format));

  FloatRange result = rounded(exact, format);
  result.low = std::min(result.low, roundTo(format, exact.low - slack, Rounding::Up));
  result.high = std::max(result.high, roundTo(format, exact.high + slack, Rounding::Down));
  // Whether a zero is negative depends on whether the sum started from a zero of its own.
  if (result.low == 0)
    result.low = -0.0;
  if (result.high == 0)
    result.high = 0.0;
  return result;
}

// These take what is known of one element: its Sum, or null for none, and its own range.

TRISECT_INLINE Sum::Kind kindOf(const Sum *sum) { return sum ? sum->kind : Sum::Kind::None; }

/// What an addition may see of the element: a product may come unrounded.
TRISECT_INLINE FloatRange addendOf(const Sum *sum, const FloatRange &range) {
  if (kindOf(sum) == Sum::Kind::Product)
    return detail::unpacked(sum->exact);
  return detail::unpacked(range);
}

/// The element as part of a longer chain.
TRISECT_INLINE Sum chainOf(const Sum *sum, const FloatRange &range) {
  if (kindOf(sum) == Sum::Kind::Chain)
    return *sum;
  return Sum::ofTerm(addendOf(sum, range));
}

} // namespace trisect::tile
