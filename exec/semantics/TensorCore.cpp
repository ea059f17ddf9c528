// The model of arXiv 2511.10909. A block of exact products and the accumulator are aligned to the
// largest exponent among them, truncated, and summed. A product's exponent is the sum of its
// factors', so its significand may reach 4.
#include "exec/semantics/TensorCore.h"

#include "exec/semantics/Halves.h"

#include <array>
#include <cstring>
#include <vector>

namespace trisect {
namespace {

/// Below any sum of real exponents, even with a real one added: zeros never set the alignment.
constexpr int16_t exponentOfZero = -1000;
/// Above any sum of real exponents, even with that of zero added.
constexpr int16_t exponentOfInfinity = 3000;
/// If a block is aligned to an exponent within this of zero, floats can hold all its steps.
constexpr int tameExponent = 100;

struct Product {
  ProductShape shape;
  unsigned blockDepth;
  /// The bits kept below the largest exponent.
  int alignedBits;
  /// The fraction bits of an fp32 result.
  int resultBits;
  bool halfAccumulator;
  int aMinExponent, bMinExponent;
  const float *a, *b;
  float *d;
  /// Each of a's is there twice, since a processor can broadcast 32 bits as it loads them.
  uint32_t *aExponents;
  int16_t *bExponents;
};

TRISECT_INLINE int16_t alignmentExponent(float x, int minExponent) {
  auto size = static_cast<int32_t>(std::bit_cast<uint32_t>(x) & 0x7fffffff);
  int32_t exponent = std::max((size >> 23) - 127, minExponent);
  return static_cast<int16_t>(size == 0 ? exponentOfZero : exponent == 128 ? exponentOfInfinity : exponent);
}

TRISECT_INLINE float finish(const Product &p, double sum) {
  if (p.halfAccumulator)
    return static_cast<float>(fp16.round(sum));
  double ulp = powerOfTwo(std::max<int64_t>(exponentOf(sum), -126) - p.resultBits);
  return static_cast<float>(std::trunc(sum / ulp) * ulp + 0.0);
}

/// Eight or fewer outputs of a row, for any values.
TRISECT_INLINE void wildStrip(const Product &p, size_t row, size_t column, unsigned width) {
  auto [rows, columns, depth] = p.shape;
  float *d = p.d + row * columns + column;
  for (size_t first = 0; first < depth; first += p.blockDepth) {
    size_t last = std::min<size_t>(first + p.blockDepth, depth);
    int top[8];
    double scale[8], sum[8];
    for (unsigned j = 0; j < width; ++j)
      top[j] = std::max<int>(alignmentExponent(d[j], p.halfAccumulator ? -14 : -126), -300);
    for (size_t k = first; k < last; ++k)
      for (unsigned j = 0; j < width; ++j)
        top[j] = std::max(top[j],
                          static_cast<int16_t>(p.aExponents[row * depth + k]) + p.bExponents[k * columns + column + j]);
    for (unsigned j = 0; j < width; ++j) {
      scale[j] = powerOfTwo(p.alignedBits - std::min(top[j], 300));
      sum[j] = std::trunc(d[j] * scale[j]);
    }
    for (size_t k = first; k < last; ++k)
      for (unsigned j = 0; j < width; ++j)
        sum[j] +=
            std::trunc(double{p.a[row * depth + k]} * p.b[k * columns + column + j] * scale[j]);
    for (unsigned j = 0; j < width; ++j)
      d[j] = std::isnan(sum[j])             ? std::bit_cast<float>(0x7fffffff)
             : std::abs(sum[j]) == infinity ? static_cast<float>(sum[j])
                                            : finish(p, sum[j] / scale[j] + 0.0);
  }
}

template <typename T, unsigned Width> struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Width)]] = T;
};

/// Toward zero. A lane that is out of range may give anything.
template <typename Floats> TRISECT_INLINE auto truncated(const Floats &x) {
  constexpr unsigned width = sizeof x / sizeof(float);
  return reinterpret_cast<VectorOf<uint32_t, width>::Type>(
      __builtin_convertvector(x, typename VectorOf<int32_t, width>::Type));
}

/// `Width` outputs of a row, in float and integer vectors. Returns false, and changes nothing, unless
/// every block is tame. `Depth` is that of a block.
template <unsigned Width, unsigned Depth>
TRISECT_INLINE bool tameStrip(const Product &p, size_t row, size_t column) {
  using Floats = VectorOf<float, Width>::Type;
  using Ints = VectorOf<int32_t, Width>::Type;
  using Words = VectorOf<uint32_t, Width>::Type;
  using Shorts = VectorOf<int16_t, Width>::Type;
  using Pairs = VectorOf<uint32_t, Width / 2>::Type;
  size_t columns = p.shape.columns, depth = p.shape.depth;
  const float *a = p.a + row * depth, *b = p.b + column;
  const uint32_t *aExponents = p.aExponents + row * depth;
  const int16_t *bExponents = p.bExponents + column;
  const int32_t leastOwn = p.halfAccumulator ? -14 : -126;
  const auto kept = static_cast<uint32_t>(~lowBits(23 - p.resultBits));
  Words d;
  std::memcpy(&d, p.d + row * columns + column, sizeof d);
  // A lane has its sign bit set if it is not tame.
  Ints wild{};
  for (size_t first = 0; first < depth; first += Depth) {
    Shorts largest = Shorts{} + exponentOfZero;
#pragma GCC unroll 8
    for (size_t k = 0; k < Depth; ++k, bExponents += columns) {
      Shorts exponents;
      std::memcpy(&exponents, bExponents, sizeof exponents);
      exponents += reinterpret_cast<Shorts>(Pairs{} + *aExponents++);
      largest = exponents > largest ? exponents : largest;
    }
    Ints top = __builtin_convertvector(largest, Ints);
    Ints own = reinterpret_cast<Ints>(d << 1 >> 24) - 127;
    own = own < leastOwn ? Ints{} + leastOwn : own;
    top = (d << 1 != 0) & (own > top) ? own : top;
    // Any alignment will do for a block of zeros.
    top = top < exponentOfZero / 2 ? Ints{} : top;
    wild |= (tameExponent - top) | (tameExponent + top);

    auto scale = reinterpret_cast<Floats>(reinterpret_cast<Words>(127 + p.alignedBits - top) << 23);
    Words total = truncated(reinterpret_cast<Floats>(d) * scale);
    // Sixteen products just fit 32 bits.
    constexpr unsigned partDepth = std::min(Depth, 16U);
    for (unsigned part = 0; part < Depth; part += partDepth) {
      Words sum{};
#pragma GCC unroll 8
      for (unsigned k = 0; k < partDepth; ++k, b += columns) {
        Floats factors;
        std::memcpy(&factors, b, sizeof factors);
        sum += truncated(factors * *a++ * scale);
      }
      Words next = total + sum;
      wild |= reinterpret_cast<Ints>((next ^ total) & (next ^ sum));
      total = next;
    }

    Words sign = total & 0x80000000, size = sign != 0 ? -total : total;
    wild |= reinterpret_cast<Ints>(size);
    // With the bit below a float's last one cleared, the conversion truncates.
    Floats result = __builtin_convertvector(reinterpret_cast<Ints>(size & ~(size >> 24)), Floats);
    auto unit = reinterpret_cast<Floats>((254U << 23) - reinterpret_cast<Words>(scale));
    d = (reinterpret_cast<Words>(result * unit) & kept) | sign;
    if (p.halfAccumulator) {
      // It is made odd if it is inexact, so that it rounds as the whole sum would.
      d = reinterpret_cast<Words>(result * unit) | sign;
      d |= reinterpret_cast<Words>(truncated(result) != size) & 1;
      for (unsigned j = 0; j < Width; ++j)
        d[j] = halfToSingle(singleToHalf(d[j]));
    }
  }
  int32_t any = 0;
  for (unsigned j = 0; j < Width; ++j)
    any |= wild[j];
  if (any >= 0)
    std::memcpy(p.d + row * columns + column, &d, sizeof d);
  return any >= 0;
}

template <unsigned Width, unsigned Depth>
TRISECT_INLINE void multiplyStrips(const Product &p, size_t &column) {
  for (; column + Width <= p.shape.columns; column += Width)
    for (size_t row = 0; row < p.shape.rows; ++row)
      if (!tameStrip<Width, Depth>(p, row, column)) [[unlikely]]
        for (unsigned part = 0; part < Width; part += 8)
          wildStrip(p, row, column + part, 8);
}

template <unsigned Depth> TRISECT_INLINE void multiply(const Product &product) {
  const Product p = product;
  auto [rows, columns, depth] = p.shape;
  for (size_t i = 0; i < size_t{rows} * depth; ++i)
    p.aExponents[i] = static_cast<uint16_t>(alignmentExponent(p.a[i], p.aMinExponent)) * 0x10001U;
  for (size_t i = 0; i < size_t{depth} * columns; ++i)
    p.bExponents[i] = alignmentExponent(p.b[i], p.bMinExponent);
  size_t column = 0;
  if (depth % Depth == 0) {
    multiplyStrips<32, Depth>(p, column);
    multiplyStrips<16, Depth>(p, column);
    multiplyStrips<8, Depth>(p, column);
  }
  for (; column < columns; column += 8)
    for (size_t row = 0; row < rows; ++row)
      wildStrip(p, row, column, std::min<unsigned>(8, columns - column));
}

} // namespace

void tensorCoreProduct(Chip chip, const FloatFormat &aFormat, const FloatFormat &bFormat,
                       const FloatFormat &accumulator, ProductShape shape, const float *a,
                       const float *b, float *d) {
  static const std::array byDepth{vectorised<multiply<4>>(), vectorised<multiply<8>>(),
                                  vectorised<multiply<16>>(), vectorised<multiply<32>>()};
  thread_local std::vector<uint32_t> aExponents;
  thread_local std::vector<int16_t> bExponents;
  aExponents.resize(std::max(aExponents.size(), size_t{shape.rows} * shape.depth));
  bExponents.resize(std::max(bExponents.size(), size_t{shape.depth} * shape.columns));

  // Ampere sums 16 bytes of depth at once, and later chips 32. Ampere has no fp8: these are Ada's.
  bool isNarrow = aFormat.width() <= 8, isAmpere = chip == Chip::Ampere;
  bool isCoarse = isNarrow && chip <= Chip::Hopper;
  unsigned blockDepth = (isAmpere ? 16 : 32) / (isNarrow ? 1 : aFormat == tf32 ? 4 : 2);
  int alignedBits = isCoarse ? 13 : isAmpere ? 24 : 25;
  byDepth[std::countr_zero(blockDepth / 4)]({shape, blockDepth, alignedBits, isCoarse ? 13 : 23, accumulator == fp16,
       aFormat.minExponent(), bFormat.minExponent(), a, b, d, aExponents.data(), bExponents.data()});
}

} // namespace trisect
