// How the range of a function's true values follows from the ranges of its operands. The rows in
// Tolerance.cpp name these.
#pragma once

#include "exec/bounds/Tolerance.h"

namespace trisect::tile::function_ranges {

using Operands = MathFunction::Operands;
using Evaluate = MathFunction::Evaluate;

inline double quotient(double x, double y, double) { return x / y; }
inline double root(double x, double, double) { return std::sqrt(x); }
inline double reciprocalRoot(double x, double, double) { return 1 / std::sqrt(x); }

/// The function only rises or only falls between the points listed.
template <int... Turns> FloatRange monotone(const Operands &in, Evaluate evaluate) {
  FloatRange result = corners(in[0], [&](double x) { return evaluate(x, 0, 0); });
  for (double turn : std::initializer_list<int>{Turns...})
    for (double x : {turn, turn == 0 ? -0.0 : turn})
      if (in[0].contains(x))
        result.include(evaluate(x, 0, 0));
  return result;
}

FloatRange monotoneInEach(const Operands &in, Evaluate evaluate);

FloatRange onlyAtPoints(const Operands &in, Evaluate evaluate);

/// A wave from -1 to 1, whose slope is at most `Slope`.
template <int Slope> FloatRange wave(const Operands &in, Evaluate evaluate) {
  FloatRange result = monotone(in, evaluate);
  if (!(in[0].low < in[0].high))
    return result;
  // Between the ends it can stray from their chord only by its curvature.
  double width = (in[0].high - in[0].low) * Slope, bulge = width * width / 8;
  if (!(bulge < 1))
    return {-1, 1, result.mayBeNan};
  return {std::max(-1.0, result.low - bulge), std::min(1.0, result.high + bulge), result.mayBeNan};
}

FloatRange ofTangent(const Operands &in, Evaluate evaluate);

/// Past their one minimum, near 1.46, the gamma functions rise.
FloatRange ofGamma(const Operands &in, Evaluate evaluate);

FloatRange ofQuotient(const Operands &in, Evaluate evaluate);

/// `div.approx` multiplies by a reciprocal, which is flushed to zero if the divisor is huge.
FloatRange ofFastQuotient(const Operands &in, Evaluate evaluate);

FloatRange ofPower(const Operands &in, Evaluate evaluate);

FloatRange ofAngle(const Operands &in, Evaluate evaluate);

FloatRange ofLength(const Operands &in, Evaluate evaluate);

/// A sawtooth in the first operand.
FloatRange ofRemainder(const Operands &in, Evaluate evaluate);

FloatRange ofCopiedSign(const Operands &in, Evaluate evaluate);

FloatRange ofSaturated(const Operands &in, Evaluate evaluate);

// CUDA gives no error for the next three, but says how they are computed.

FloatRange ofFastTangent(const Operands &in, Evaluate evaluate);

FloatRange ofFastPower(const Operands &in, Evaluate evaluate);

/// By repeated squaring, and then a reciprocal if the exponent is negative.
template <const FloatFormat &Format>
FloatRange ofIntegerPower(const Operands &in, Evaluate evaluate) {
  if (!in[1].isPoint())
    return FloatRange::anything();
  auto times = [](const FloatRange &a, const FloatRange &b) {
    FloatRange product = rounded(multiply(a, b), Format);
    return Format == fp32 ? withFlushed(product, fp32) : product;
  };
  FloatRange result = FloatRange::of(1), square = in[0];
  for (auto count = static_cast<uint64_t>(std::abs(in[1].low)); count > 0; count /= 2) {
    if (count % 2 == 1)
      result = times(result, square);
    square = times(absolute(square), absolute(square));
  }
  if (in[1].low < 0)
    result = ofQuotient({FloatRange::of(1), result}, quotient);
  result.include(ofPower(in, evaluate));
  return result;
}

/// `rcp.approx.ftz.f64` flushes even a double.
FloatRange ofCoarseReciprocal(const Operands &in, Evaluate evaluate);

/// CUDA promises 4 ulps. On a GPU, libdevice's error also grows with the exponent.
FloatRange ofSinglePower(const Operands &in, Evaluate evaluate);

/// From the order 2 on, libdevice's recurrence overflows near zero, and gives NaN.
FloatRange ofFirstBessel(const Operands &in, Evaluate evaluate);

/// In fp64, CUDA promises nothing until the operand is half as large again as the order.
FloatRange ofWideSecondBessel(const Operands &in, Evaluate evaluate);

// What else flushing does. All of this was seen on a GPU.

FloatRange zeroOfEitherSign(const Operands &in, FloatRange results);

FloatRange nanOfSubnormals(const Operands &in, FloatRange results);

FloatRange anythingOfSubnormals(const Operands &in, FloatRange results);

/// A subnormal base is taken for 2^-127.
FloatRange powerOfSubnormals(const Operands &in, FloatRange results);

/// A step from zero goes to the least normal number.
FloatRange stepOverSubnormals(const Operands &in, FloatRange results);

} // namespace trisect::tile::function_ranges
