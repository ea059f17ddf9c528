// Arithmetic on the usual ranges, with no branches, so that loops over it vectorise.
//
// Range.h is the definition, for every range. What is here gives the same bits, but only for ranges
// with no NaN, and formats of IEEE's kind up to fp32. A loop works out each element so, marks those
// that were not usual after all, and leaves them to Range.h.
#pragma once

#include "exec/bounds/Range.h"

// Here and in those loops, conditions are joined by `&` and `|`, since `&&` and `||` are branches.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"
#endif

namespace trisect::tile {

/// A FloatRange that can't be NaN. An end that is NaN says that the range is not such a one.
struct Ends {
  double low, high;

  TRISECT_INLINE bool isValid() const { return low <= high; }
  TRISECT_INLINE bool isFinite() const { return (low > -infinity) & (high < infinity); }
  TRISECT_INLINE bool hasZero() const { return (low <= 0) & (high >= 0); }
  TRISECT_INLINE bool isExactly(double value) const { return (low == value) & (high == value); }
  TRISECT_INLINE double largestMagnitude() const { return -low > high ? -low : high; }
  TRISECT_INLINE Ends operator-() const { return {-high, -low}; }
};

namespace ends {

inline constexpr uint64_t signBit = uint64_t{1} << 63;

TRISECT_INLINE uint64_t bitsOf(double x) { return std::bit_cast<uint64_t>(x); }
TRISECT_INLINE double fromBits(uint64_t bits) { return std::bit_cast<double>(bits); }

// These two are one instruction each, and don't tell the zeros apart.
TRISECT_INLINE double min(double a, double b) { return a < b ? a : b; }
TRISECT_INLINE double max(double a, double b) { return a > b ? a : b; }

// For these two, -0 is below +0.
TRISECT_INLINE double smaller(double a, double b) {
  return fromBits(bitsOf(min(a, b)) | (bitsOf(a) & signBit));
}
TRISECT_INLINE double larger(double a, double b) {
  return fromBits(bitsOf(max(a, b)) & (bitsOf(a) | ~signBit));
}

TRISECT_INLINE Ends choose(bool condition, Ends whenSet, Ends otherwise) {
  return {condition ? whenSet.low : otherwise.low, condition ? whenSet.high : otherwise.high};
}

TRISECT_INLINE Ends join(Ends a, Ends b) { return {smaller(a.low, b.low), larger(a.high, b.high)}; }

TRISECT_INLINE Ends absolute(Ends x) {
  return {max(max(x.low, -x.high), 0), std::abs(x.largestMagnitude())};
}

TRISECT_INLINE double addToOdd(double a, double b) {
  double sum = a + b, fromB = sum - a;
  double error = (a - (sum - fromB)) + (b - fromB);
  uint64_t odd = (bitsOf(sum) - ((bitsOf(sum) ^ bitsOf(error)) >> 63)) | 1;
  // The error of an infinite sum is NaN.
  return std::abs(error) > 0 ? fromBits(odd) : sum;
}

/// At least one must be finite.
TRISECT_INLINE Ends add(Ends a, Ends b) {
  return {addToOdd(a.low, b.low), addToOdd(a.high, b.high)};
}

/// Whether neither has an infinity that the other's zero could meet.
TRISECT_INLINE bool canMultiply(Ends a, Ends b) {
  return (a.isFinite() | !b.hasZero()) & (b.isFinite() | !a.hasZero());
}

TRISECT_INLINE Ends multiply(Ends a, Ends b) {
  double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
  uint64_t anySign = (bitsOf(p) | bitsOf(q) | bitsOf(r) | bitsOf(s)) & signBit;
  uint64_t allSigns = (bitsOf(p) & bitsOf(q) & bitsOf(r) & bitsOf(s)) | ~signBit;
  return {fromBits(bitsOf(min(min(p, q), min(r, s))) | anySign),
          fromBits(bitsOf(max(max(p, q), max(r, s))) & allSigns)};
}

/// Rounds to a format. For fp32 the processor does it.
template <bool IsSingle> class Rounder {
public:
  explicit Rounder(const FloatFormat &format)
      : smallestNormal(format.smallestNormal()), epsilon(format.epsilon()),
        largest(format.largest()) {}

  TRISECT_INLINE double nearest(double x) const {
    if constexpr (IsSingle)
      return static_cast<float>(x);
    // Beside this, a double has just the format's ulp.
    double shift = ulp(min(std::abs(x), largest)) * 0x1p52;
    double size = std::abs(x) + shift - shift;
    return std::copysign(size > largest ? infinity : size, x);
  }
  TRISECT_INLINE Ends nearest(Ends x) const { return {nearest(x.low), nearest(x.high)}; }

  /// For a number that doesn't overflow.
  TRISECT_INLINE double upward(double x) const {
    double unit = ulp(x), inverse = fromBits(2 * bitsOf(1) - bitsOf(unit));
    return std::ceil(x * inverse) * unit;
  }

  TRISECT_INLINE double ulp(double x) const {
    return max(fromBits(bitsOf(x) & bitsOf(infinity)), smallestNormal) * epsilon;
  }

  double smallestNormal, epsilon, largest;
};

/// Whether a Rounder can stand for the format.
inline bool isUsual(const FloatFormat &format) {
  return format == fp32 || format == fp16 || format == bf16;
}

} // namespace ends
} // namespace trisect::tile
