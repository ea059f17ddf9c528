#include "exec/simt/core/builders/Arithmetic.h"
#include "exec/simt/core/builders/Lanewise.h"

#include <numbers>

namespace trisect::simt {
namespace {

TRISECT_INLINE float flushed(float x) {
  auto bits = std::bit_cast<uint32_t>(x);
  return std::bit_cast<float>(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

/// Every fp32 NaN that the hardware computes is the same.
TRISECT_INLINE uint32_t resultBits(float x) {
  return x != x ? fp32.nanBits() : std::bit_cast<uint32_t>(x);
}

/// A function on fp32 as a lane's operation, with or without flushing of subnormals.
template <typename Function, bool Flushes, typename... Floats> struct OnSingles {
  TRISECT_INLINE uint32_t operator()(Floats... x) const {
    if constexpr (Flushes)
      return resultBits(flushed(Function{}(flushed(x)...)));
    else
      return resultBits(Function{}(x...));
  }
};

/// The same for a correctly rounded function. A result is flushed if it would be below the smallest
/// normal value with all 24 bits kept, even if rounding it as a subnormal gives that value.
template <typename Function, typename... Floats> struct OnFlushedSingles {
  TRISECT_INLINE uint32_t operator()(Floats... x) const {
    float result = Function{}(flushed(x)...);
    auto scaled = static_cast<float>(Function{}(double{flushed(x)}...) * 0x1p64);
    return resultBits(std::abs(scaled) < 0x1p-62f ? std::copysign(0.0f, result) : result);
  }
};

/// An fp64 NaN passes through, made quiet. Of several, the adder takes the second operand first,
/// then the third; a division takes its dividend.
template <typename Function, typename... Doubles> struct OnDoubles {
  TRISECT_INLINE double operator()(Doubles... x) const {
    constexpr size_t count = sizeof...(x);
    const double operands[] = {x...};
    double result = Function{}(x...);
    // The GPU's new NaN is negative, as x86's is. Arm's is positive. Clang would drop a choice
    // between a NaN and a square root, so this sets the bit.
    uint64_t sign = uint64_t{result != result} << 63;
    result = std::bit_cast<double>(std::bit_cast<uint64_t>(result) | sign);
    auto prefer = [&](double value) {
      uint64_t quiet = std::bit_cast<uint64_t>(value) | uint64_t{1} << 51;
      result = value != value ? std::bit_cast<double>(quiet) : result;
    };
    prefer(operands[0]);
    prefer(operands[count - 1]);
    prefer(operands[count > 1 && !std::is_same_v<Function, std::divides<>>]);
    return result;
  }
};

template <typename T, size_t> using Repeat = T;

/// The handlers of a correctly rounded function.
template <typename Function, size_t... Index>
Compute roundedHandler(bool wide, bool flushes, bool directed, std::index_sequence<Index...>) {
  OnDoubles<Function, Repeat<double, Index>...> onDoubles;
  OnSingles<Function, false, Repeat<float, Index>...> plain;
  OnFlushedSingles<Function, Repeat<float, Index>...> flushing;
  if (directed)
    return wide ? directedly(onDoubles) : flushes ? directedly(flushing) : directedly(plain);
  return wide ? lanewise(onDoubles) : flushes ? lanewise(flushing) : lanewise(plain);
}

/// Makes a wider value zero if, with all of the format's precision, it is below its normal range.
Reg flushTiny(Builder &b, Type type, Reg value, const FloatFormat &format) {
  double limit = format.smallestNormal() * (1 - format.epsilon() / 4);
  Reg isTiny = compare(b, Less, type, withoutSign(b, type, value),
                       b.constant(type.format->encode(limit), type.bits));
  return select(b, isTiny, copySign(b, type, b.constant(0, type.bits), value), value, type.bits);
}

struct Fma {
  template <typename T> TRISECT_INLINE T operator()(T x, T y, T z) const {
    return std::fma(x, y, z);
  }
};
struct Reciprocal {
  template <typename T> TRISECT_INLINE T operator()(T x) const { return 1 / x; }
};
struct SquareRoot {
  template <typename T> TRISECT_INLINE T operator()(T x) const { return std::sqrt(x); }
};

struct InverseRoot {
  template <typename T> TRISECT_INLINE T operator()(T x) const { return 1 / std::sqrt(double{x}); }
};

/// Written out, unlike the other functions, because softmax spends its time here.
struct Exp2 {
  TRISECT_INLINE float operator()(float x) const {
    // Adding this leaves the nearest integer in the lowest bits.
    constexpr double shifter = 0x1.8p52;
    float bounded = x < -200 ? -200 : x;
    double power = bounded > 200 ? 200 : bounded, shifted = power + shifter;
    double rest = (power - (shifted - shifter)) * std::numbers::ln2;
    double series = 1.0 / 40320;
#pragma GCC unroll 8
    for (double factorial : {5040., 720., 120., 24., 6., 2., 1., 1.})
      series = std::fma(series, rest, 1 / factorial);
    return series * std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
  }
};
using Log2 = decltype([](double x) -> float { return std::log2(x); });
using Sine = decltype([](double x) -> float { return std::sin(x); });
using Cosine = decltype([](double x) -> float { return std::cos(x); });
using Tanh = decltype([](double x) -> float { return std::tanh(x); });

/// x × y + z for 16-bit values, with an inexact sum made odd so that it can be rounded again.
TRISECT_INLINE double fmaRoundedToOdd(float x, float y, float z) {
  double product = double{x} * y, sum = product + z, part = sum - product;
  double error = (product - (sum - part)) + (z - part);
  auto bits = std::bit_cast<uint64_t>(sum);
  bool inexact = error < 0 || error > 0;
  return std::bit_cast<double>(inexact ? (bits - ((error < 0) != (sum < 0))) | 1 : bits);
}

template <typename T, typename Bits, bool IsMax>
TRISECT_INLINE T extremeOf(T x, T y, bool nanWins) {
  auto xBits = std::bit_cast<Bits>(x), yBits = std::bit_cast<Bits>(y);
  T tie = std::bit_cast<T>(IsMax ? xBits & yBits : xBits | yBits);
  T result = (IsMax ? x > y : x < y) ? x : y;
  result = x == y ? tie : result;
  return (nanWins ? std::isnan(x) : std::isnan(y)) ? x : result;
}

template <typename Function, typename... Floats> Compute approximation(bool flushes) {
  return flushes ? lanewise(OnSingles<Function, true, Floats...>{})
                 : lanewise(OnSingles<Function, false, Floats...>{});
}

Compute handlerOf(FloatOp op, bool wide, bool flushes, bool directed) {
  constexpr std::make_index_sequence<1> one;
  constexpr std::make_index_sequence<2> two;
  constexpr std::make_index_sequence<3> three;
  // The reciprocal of a divisor above 2^126 is flushed to zero.
  auto divide = [](float x, float y) {
    return std::abs(y) > 0x1p126f ? x * std::copysign(0.0f, y) : x / y;
  };
  switch (op) {
  case FloatOp::Add: return roundedHandler<std::plus<>>(wide, flushes, directed, two);
  case FloatOp::Sub: return roundedHandler<std::minus<>>(wide, flushes, directed, two);
  case FloatOp::Mul: return roundedHandler<std::multiplies<>>(wide, flushes, directed, two);
  case FloatOp::Div: return roundedHandler<std::divides<>>(wide, flushes, directed, two);
  case FloatOp::Fma: return roundedHandler<Fma>(wide, flushes, directed, three);
  case FloatOp::Reciprocal: return roundedHandler<Reciprocal>(wide, flushes, directed, one);
  case FloatOp::SquareRoot: return roundedHandler<SquareRoot>(wide, flushes, directed, one);
  case FloatOp::MulByReciprocal: return approximation<decltype(divide), float, float>(flushes);
  case FloatOp::InverseRoot:
    return wide ? lanewise(OnDoubles<InverseRoot, double>{})
                : approximation<InverseRoot, float>(flushes);
  case FloatOp::Exp2: return approximation<Exp2, float>(flushes);
  case FloatOp::Log2: return approximation<Log2, float>(flushes);
  case FloatOp::Sine: return approximation<Sine, float>(flushes);
  case FloatOp::Cosine: return approximation<Cosine, float>(flushes);
  case FloatOp::Tanh: return approximation<Tanh, float>(flushes);
  }
  return nullptr;
}

template <bool IsMax> Compute extremeHandler(bool wide) {
  if (wide)
    return lanewise([](double x, double y, uint32_t nanWins) {
      return x != x && y != y ? y + y : extremeOf<double, uint64_t, IsMax>(x, y, nanWins);
    });
  return lanewise([](float x, float y, uint32_t nanWins) {
    return resultBits(extremeOf<float, uint32_t, IsMax>(x, y, nanWins));
  });
}

/// For the conversion that has just been built.
Reg asInternal(Builder &b, Reg converted) {
  auto meaning = b.lastInstruction().mode<Meaning>();
  meaning.isInternal = true;
  b.lastInstruction().setMode(meaning);
  return converted;
}

} // namespace

Reg floating(Builder &b, FloatOp op, Type type, Regs in, Rounding rounding, bool flushes) {
  bool directed = rounding != Rounding::NearestEven, isApproximate = op > FloatOp::SquareRoot;
  Compute handler = handlerOf(op, type.bits == 64, flushes, directed);
  if (directed)
    in.push_back(b.constant(static_cast<unsigned>(rounding)));
  ScalarType computed = type.bits == 64 ? ScalarType::F64 : ScalarType::F32;
  Meaning meaning{Role::Float,        computed, computed, static_cast<uint8_t>(op),
                  scalarTypeOf(type), flushes};
  // A power of two only moves the exponent. Triton widens two fp8 in one word with that, and keeps
  // the low bits of a product whose high ones it never set.
  auto isPowerOfTwo = [&](Reg factor) {
    std::optional<uint64_t> bits = b.constantValue(factor);
    int exponent = 0;
    return bits && std::frexp(type.format->decode(*bits), &exponent) == 0.5 && exponent > 0;
  };
  bool scales = op == FloatOp::Mul && std::ranges::any_of(in, isPowerOfTwo);
  if (type.bits > 16)
    return b.compute(handler, type.bits, in, scales ? Flow::Probed : Flow::Strict, meaning);

  // Except in an fma, fp32 has bits enough for two roundings to give the same as one.
  for (Reg &value : in)
    value = asInternal(b, widenHalf(b, type, value));
  if (op == FloatOp::Fma) {
    handler = lanewise([](float x, float y, float z) { return fmaRoundedToOdd(x, y, z); });
    meaning.to = ScalarType::F64;
    Reg sum = b.compute(handler, 64, in, Flow::Strict, meaning);
    return asInternal(b, fromDouble(b, type, flushes ? flushTiny(b, f64, sum, *type.format) : sum));
  }
  Reg result = b.compute(handler, 32, in, Flow::Strict, meaning);
  if (flushes && !isApproximate)
    result = flushTiny(b, f32, result, *type.format);
  return asInternal(b, narrowToHalf(b, type, result));
}

Reg selectNan(Builder &b, Reg condition, Reg nan, Reg otherwise, Type type) {
  assert(!b.constantValue(condition) && "a select of a constant makes no instruction");
  Reg result = select(b, condition, nan, otherwise, type.bits);
  b.lastInstruction().role = Role::NanOrValue;
  b.lastInstruction().setMode(Meaning{Role::NanOrValue, scalarTypeOf(type)});
  return result;
}

Reg extreme(Builder &b, bool isMax, Type type, Reg x, Reg y, bool nanWins) {
  if (type.bits == 16) {
    x = widenHalf(b, type, x);
    y = widenHalf(b, type, y);
    return narrowToHalf(b, type, extreme(b, isMax, f32, x, y, nanWins));
  }
  Compute handler = isMax ? extremeHandler<true>(x.wide) : extremeHandler<false>(x.wide);
  return b.compute(handler, type.bits, {x, y, b.constant(nanWins)}, Flow::Strict,
                   {Role::Extreme, scalarTypeOf(type)});
}

Reg withoutSign(Builder &b, Type type, Reg value) {
  return integer(b, IntegerOp::And, type, value, lowBits(type.bits - 1));
}

Reg copySign(Builder &b, Type type, Reg size, Reg sign) {
  Reg signBit = integer(b, IntegerOp::And, type, sign, uint64_t{1} << (type.bits - 1));
  return integer(b, IntegerOp::Or, type, withoutSign(b, type, size), signBit);
}

Reg flushSubnormal(Builder &b, Type type, Reg value) {
  Meaning meaning{.role = Role::Monotone, .from = scalarTypeOf(type), .isInternal = true};
  if (type.bits == 64)
    return b.compute(
        lanewise([](uint64_t x) { return x & fp64.infinityBits() ? x : x & fp64.signBit(); }), 64,
        value, Flow::Strict, meaning);
  Compute handler = lanewise(
      [](uint32_t x, uint32_t exponent, uint32_t sign) { return x & exponent ? x : x & sign; });
  return b.compute(
      handler, type.bits,
      {value, b.constant(type.format->infinityBits()), b.constant(type.format->signBit())},
      Flow::Strict, meaning);
}

Reg saturate(Builder &b, Type type, Reg value) {
  Reg zero = b.constant(0, type.bits), one = b.constant(type.format->encode(1), type.bits);
  Reg low = select(b, compare(b, Greater, type, value, zero), value, zero, type.bits);
  return select(b, compare(b, Greater, type, low, one), one, low, type.bits);
}

Reg rectify(Builder &b, Type type, Reg value) {
  // The hardware's NaN has no sign, so it stays.
  Reg zero = b.constant(0, type.bits);
  return select(b, compare(b, Less, integerType(type.bits, true), value, zero), zero, value,
                type.bits);
}

} // namespace trisect::simt
