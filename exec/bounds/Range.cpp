#include "exec/bounds/Range.h"

#include <functional>

namespace trisect::tile {
namespace {

/// The value `steps` above a value of the format, stopping at infinity.
double stepUp(double x, double steps, const FloatFormat &format) {
  if (!std::isfinite(x))
    return x;
  // Counted in the ulp at the far end, where a power of two may have doubled it.
  double ulp = format.ulp(std::max(std::abs(x), std::abs(x + steps * format.ulp(x))));
  double moved = roundTo(format, x + steps * ulp, Rounding::Up);
  return moved == moved ? moved : infinity;
}

// Once a loop's ranges have grown without end, these are most of what is left to compute.
bool isAnything(const FloatRange &x) {
  return x.mayBeNan && x.low == -infinity && x.high == infinity;
}
bool hasFiniteNumbers(const FloatRange &x) { return x.low < x.high || std::isfinite(x.low); }

} // namespace

FloatRange detail::addAny(FloatRange a, FloatRange b, bool isWide) {
  if ((isAnything(a) && hasFiniteNumbers(b)) || (isAnything(b) && hasFiniteNumbers(a)))
    return FloatRange::anything();
  return corners(a, b, [isWide](double x, double y) { return isWide ? x + y : addToOdd(x, y); });
}

FloatRange detail::multiplyAny(FloatRange a, FloatRange b) {
  FloatRange product = corners(a, b, std::multiplies());
  product.mayBeNan |= (a.hasZero() && b.hasInfinity()) || (b.hasZero() && a.hasInfinity());
  return product;
}

double detail::roundAny(double x, FloatFormat format, Rounding rounding) {
  return format.round(x, rounding);
}

FloatRange detail::roundAny(FloatRange x, FloatFormat format, Rounding rounding,
                            Overflow overflow) {
  if (isAnything(x) && format.specials == Specials::Ieee && overflow == Overflow::Ieee)
    return x;
  if (x.isFinite() && x.hasNumbers() && format.specials == Specials::Ieee) {
    double low = format.round(x.low, rounding, overflow);
    return {low, x.low == x.high && x.low != 0 ? low : format.round(x.high, rounding, overflow)};
  }
  FloatRange result = corners(x, [&](double end) { return format.round(end, rounding, overflow); });
  // Where an end overflowed to NaN, the numbers short of it remain.
  if (result.mayBeNan && x.low < x.high && format.specials != Specials::Ieee)
    result.include(
        corners(x, [&](double end) { return format.round(end, rounding, Overflow::Saturate); }));
  return result;
}

FloatRange widened(FloatRange x, FloatFormat format, double ulps) {
  if (!x.hasNumbers() || ulps == 0)
    return x;
  return {-stepUp(-x.low, ulps, format), stepUp(x.high, ulps, format), x.mayBeNan};
}

} // namespace trisect::tile
