// Exponentials to within a few ulps of a double, for results that are to be fp32 or narrower.
// Unlike libm's, they vectorise.
#pragma once

#include "support/FloatFormat.h"

#include <array>
#include <numbers>

namespace trisect::tile {
namespace detail {

inline constexpr double integerMaker = 0x1.8p52;

inline constexpr auto inverseFactorials = [] {
  std::array<double, 13> inverses{1};
  for (size_t n = 1; n < inverses.size(); ++n)
    inverses[n] = inverses[n - 1] / n;
  return inverses;
}();

/// e^small times 2^n, where `shifted` is n plus `integerMaker`.
TRISECT_INLINE double scaledExp(double small, double shifted) {
  // The even and the odd terms make two chains, each half as long.
  double square = small * small, even = inverseFactorials[12], odd = inverseFactorials[11];
#pragma GCC unroll 5
  for (size_t power = 10; power > 0; power -= 2) {
    even = std::fma(even, square, inverseFactorials[power]);
    odd = std::fma(odd, square, inverseFactorials[power - 1]);
  }
  double series = 1 + std::fma(even, square, odd * small);
  return series * std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
}

} // namespace detail

TRISECT_INLINE double quickExp(double x, double, double) {
  constexpr double ln2High = 0x1.62e42feep-1, ln2Low = 0x1.a39ef35793c76p-33;
  double shifted = std::fma(x, std::numbers::log2e, detail::integerMaker);
  double twos = shifted - detail::integerMaker;
  double value = detail::scaledExp(std::fma(twos, -ln2Low, std::fma(twos, -ln2High, x)), shifted);
  return x < -700 ? 0 : x > 700 ? infinity : value;
}

TRISECT_INLINE double quickExp2(double x, double, double) {
  double shifted = x + detail::integerMaker, twos = shifted - detail::integerMaker;
  double value = detail::scaledExp((x - twos) * std::numbers::ln2, shifted);
  return x < -1000 ? 0 : x > 1000 ? infinity : value;
}

} // namespace trisect::tile
