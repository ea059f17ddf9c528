// The model of arXiv 2511.10909. A block of exact products and the accumulator are aligned to the
// largest exponent among them, truncated, and summed. A product's exponent is the sum of its
// factors', so its significand may reach 4.
#include "exec/semantics/TensorCore.h"

#include "exec/semantics/Halves.h"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace trisect {
namespace {

/// Below any sum of real exponents, even with a real one added: zeros never set the alignment.
constexpr int16_t exponentOfZero = -1000;
/// Above any sum of real exponents, even with that of zero added.
constexpr int16_t exponentOfInfinity = 3000;
/// If a block is aligned to an exponent within this of zero, floats can hold all its steps.
constexpr int tameExponent = 100;
constexpr unsigned maxPatchRows = 16, maxRowsAtOnce = 256;

struct Product {
  ProductShape shape;
  /// The bits kept below the largest exponent.
  int alignedBits;
  /// The fraction bits of an fp32 result.
  int resultBits;
  bool halfAccumulator;
  int aMinExponent, bMinExponent;
  const float *a, *b;
  float *d;
};

TRISECT_INLINE int16_t alignmentExponent(float x, int minExponent) {
  uint32_t size = std::bit_cast<uint32_t>(x) << 1;
  // In 16 bits, a vector takes twice as many.
  auto exponent = static_cast<int16_t>(static_cast<int32_t>(size >> 24) - (size == 0) - 127);
  int16_t finite = std::max(exponent, static_cast<int16_t>(minExponent));
  return exponent == -128 ? exponentOfZero : exponent == 128 ? exponentOfInfinity : finite;
}

template <typename T, unsigned Width> struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * Width)]] = T;
};

template <typename Vector> TRISECT_INLINE Vector maximum(const Vector &a, const Vector &b) {
  return a > b ? a : b;
}

/// One block of the depth of some rows of a. Each exponent is there twice, since a processor can
/// broadcast 32 bits as it loads them.
template <unsigned Depth> struct Left {
  alignas(64) float values[maxRowsAtOnce][Depth];
  alignas(64) uint32_t exponents[maxRowsAtOnce][Depth];
};

/// The same block of some columns of b.
template <unsigned Depth, unsigned Width> struct Right {
  alignas(64) float values[Depth][Width];
  alignas(64) int16_t exponents[Depth][Width];
};

/// Adds one block of products to some rows and columns of d.
template <unsigned Depth, unsigned Width> class Patch {
public:
  TRISECT_INLINE Patch(const Product &p, const Left<Depth> &left, size_t firstRow, size_t rows,
                       const Right<Depth, Width> &b, float *d)
      : p(p), a(left.values + firstRow), aExponents(left.exponents + firstRow), b(b), d(d),
        rows(rows) {}

  // Each step is a loop of its own over the rows, so that none waits for the step before it.
  TRISECT_INLINE void add() {
    findLargestProducts();
    if (!align() || !addProducts())
      return addInDoubles();
    if (p.halfAccumulator)
      store<true>();
    else
      store<false>();
  }

private:
  using Floats = VectorOf<float, Width>::Type;
  using Ints = VectorOf<int32_t, Width>::Type;
  using Words = VectorOf<uint32_t, Width>::Type;
  using Shorts = VectorOf<int16_t, Width>::Type;

  TRISECT_INLINE static bool anySign(const Words &words) {
    uint32_t any = 0;
    for (unsigned j = 0; j < Width; ++j)
      any |= words[j];
    return any >> 31;
  }

  TRISECT_INLINE float &resultAt(size_t row, size_t column) const {
    return d[row * p.shape.columns + column];
  }

  TRISECT_INLINE void findLargestProducts() {
    for (size_t row = 0; row < rows; ++row) {
      Shorts most = Shorts{} + exponentOfZero;
#pragma GCC unroll 16
      for (size_t k = 0; k < Depth; ++k) {
        Shorts sums;
        std::memcpy(&sums, b.exponents[k], sizeof sums);
        sums += reinterpret_cast<Shorts>(typename VectorOf<uint32_t, Width / 2>::Type{} +
                                         aExponents[row][k]);
        most = maximum(most, sums);
      }
      std::memcpy(largest[row], &most, sizeof most);
    }
  }

  /// Finds each result's scale. Returns whether all are tame.
  TRISECT_INLINE bool align() {
    constexpr int32_t lowest = (127 - tameExponent) << 23, highest = (127 + tameExponent) << 23;
    const int32_t leastHalf = (127 - 14) << 23;
    const uint32_t scaleOfOne = (254U + p.alignedBits) << 23;
    Words most{}, least = ~most;
    for (size_t row = 0; row < rows; ++row) {
      Shorts biased;
      std::memcpy(&biased, largest[row], sizeof biased);
      biased = maximum(biased + 127, (biased > exponentOfZero / 2) & 1);
      biased = biased > 255 ? Shorts{} + 255 : biased;
      Ints own;
      std::memcpy(&own, &resultAt(row, 0), sizeof own);
      own &= 0x7fffffff;
      if (p.halfAccumulator)
        own = maximum(own, (own != 0) & leastHalf);
      Ints top = maximum(own, __builtin_convertvector(biased, Ints) << 23);
      most = maximum(most, reinterpret_cast<Words>(top));
      // Any alignment will do for a block of zeros.
      auto below = reinterpret_cast<Words>(top - 1);
      least = below < least ? below : least;
      Words scale =
          scaleOfOne - reinterpret_cast<Words>(maximum(top & 0x7f800000, Ints{} + lowest));
      std::memcpy(scales[row], &scale, sizeof scale);
    }
    return !anySign(reinterpret_cast<Words>((most > highest) | (least < lowest)));
  }

  /// Returns whether every total fits.
  TRISECT_INLINE bool addProducts() {
    // Sixteen products just fit 32 bits.
    constexpr unsigned partDepth = std::min(Depth, 16U);
    Words overflows{};
    for (size_t row = 0; row < rows; ++row) {
      Floats scale, own;
      std::memcpy(&scale, scales[row], sizeof scale);
      std::memcpy(&own, &resultAt(row, 0), sizeof own);
      auto total = reinterpret_cast<Words>(__builtin_convertvector(own * scale, Ints));
      for (unsigned part = 0; part < Depth; part += partDepth) {
        Words sum{};
#pragma GCC unroll 16
        for (unsigned k = part; k < part + partDepth; ++k) {
          Floats factors;
          std::memcpy(&factors, b.values[k], sizeof factors);
          sum +=
              reinterpret_cast<Words>(__builtin_convertvector(factors * a[row][k] * scale, Ints));
        }
        Words next = total + sum;
        overflows |= (next ^ total) & (next ^ sum);
        total = next;
      }
      std::memcpy(totals[row], &total, sizeof total);
    }
    return !anySign(overflows);
  }

  template <bool IsHalf> TRISECT_INLINE void store() {
    const auto kept = static_cast<uint32_t>(~lowBits(23 - p.resultBits));
    for (size_t row = 0; row < rows; ++row) {
      TRISECT_INDEPENDENT
      for (size_t j = 0; j < Width; ++j) {
        uint32_t total = totals[row][j], sign = total & 0x80000000, size = sign ? -total : total;
        // With the bit below a float's last one cleared, the conversion truncates.
        float truncated = std::abs(static_cast<float>(static_cast<int32_t>(size & ~(size >> 24))));
        auto unit = std::bit_cast<float>((254U << 23) - std::bit_cast<uint32_t>(scales[row][j]));
        uint32_t bits = std::bit_cast<uint32_t>(truncated * unit) | sign;
        // Made odd if it is inexact, it rounds to fp16 as the whole sum would.
        if constexpr (IsHalf)
          bits = halfToSingle(singleToHalf(bits | (static_cast<uint32_t>(truncated) != size)));
        resultAt(row, j) = std::bit_cast<float>(bits & (IsHalf ? ~0U : kept));
      }
    }
  }

  TRISECT_INLINE float finish(double sum) const {
    if (p.halfAccumulator)
      return static_cast<float>(fp16.round(sum));
    double ulp = powerOfTwo(std::max<int64_t>(exponentOf(sum), -126) - p.resultBits);
    return static_cast<float>(std::trunc(sum / ulp) * ulp + 0.0);
  }

  /// For any values.
  TRISECT_INLINE void addInDoubles() {
    for (size_t row = 0; row < rows; ++row) {
      double scale[Width], sum[Width];
      for (unsigned j = 0; j < Width; ++j) {
        int own = alignmentExponent(resultAt(row, j), p.halfAccumulator ? -14 : -126);
        int top = std::clamp(std::max<int>(own, largest[row][j]), -300, 300);
        scale[j] = powerOfTwo(p.alignedBits - top);
        sum[j] = std::trunc(resultAt(row, j) * scale[j]);
      }
      for (size_t k = 0; k < Depth; ++k)
        for (unsigned j = 0; j < Width; ++j)
          sum[j] += std::trunc(double{a[row][k]} * b.values[k][j] * scale[j]);
      for (unsigned j = 0; j < Width; ++j)
        resultAt(row, j) = std::isnan(sum[j])             ? std::bit_cast<float>(0x7fffffff)
                           : std::abs(sum[j]) == infinity ? static_cast<float>(sum[j])
                                                          : finish(sum[j] / scale[j] + 0.0);
    }
  }

  const Product p;
  const float (*a)[Depth];
  const uint32_t (*aExponents)[Depth];
  const Right<Depth, Width> &b;
  float *d;
  size_t rows;
  alignas(64) int16_t largest[maxPatchRows][Width];
  alignas(64) float scales[maxPatchRows][Width];
  alignas(64) uint32_t totals[maxPatchRows][Width];
};

/// Adds the block that starts at depth `first` to as many strips of this width as fit from the
/// column on. A block that the depth cuts short is filled with zeros.
template <unsigned Depth, unsigned Width>
TRISECT_INLINE void addStrips(const Product &p, const Left<Depth> &left, size_t first,
                              size_t &column) {
  auto [rows, columns, depth] = p.shape;
  for (; column + Width <= columns; column += Width) {
    Right<Depth, Width> right;
    for (size_t k = 0; k < Depth; ++k) {
      if (first + k < depth)
        std::memcpy(right.values[k], p.b + (first + k) * columns + column, sizeof right.values[k]);
      else
        std::fill_n(right.values[k], Width, 0.0F);
    }
    for (size_t k = 0; k < Depth; ++k)
      for (size_t j = 0; j < Width; ++j)
        right.exponents[k][j] = alignmentExponent(right.values[k][j], p.bMinExponent);
    for (size_t row = 0; row < rows; row += maxPatchRows)
      Patch<Depth, Width>(p, left, row, std::min<size_t>(maxPatchRows, rows - row), right,
                          p.d + row * columns + column)
          .add();
  }
}

template <unsigned Depth> TRISECT_INLINE void multiply(const Product &product) {
  const Product p = product;
  auto [rows, columns, depth] = p.shape;
  for (size_t first = 0; first < depth; first += Depth) {
    Left<Depth> left;
    for (size_t row = 0; row < rows; ++row) {
      const float *own = p.a + row * depth + first;
      if (first + Depth <= depth)
        std::memcpy(left.values[row], own, sizeof left.values[row]);
      else
        std::fill(std::copy_n(own, depth - first, left.values[row]), std::end(left.values[row]), 0);
      for (size_t k = 0; k < Depth; ++k)
        left.exponents[row][k] =
            static_cast<uint16_t>(alignmentExponent(left.values[row][k], p.aMinExponent)) *
            0x10001U;
    }
    size_t column = 0;
    addStrips<Depth, 32>(p, left, first, column);
    addStrips<Depth, 16>(p, left, first, column);
    addStrips<Depth, 8>(p, left, first, column);
  }
}

/// For fewer columns than a strip has.
void multiplyPadded(Product p, size_t firstColumn, void (*multiplyStrips)(const Product &)) {
  constexpr size_t width = 8;
  size_t columns = std::exchange(p.shape.columns, width), count = columns - firstColumn;
  std::vector<float> b(p.shape.depth * width), d(p.shape.rows * width);
  for (size_t k = 0; k < p.shape.depth; ++k)
    std::copy_n(p.b + k * columns + firstColumn, count, &b[k * width]);
  float *results = std::exchange(p.d, d.data()) + firstColumn;
  for (size_t row = 0; row < p.shape.rows; ++row)
    std::copy_n(results + row * columns, count, &d[row * width]);
  p.b = b.data();
  multiplyStrips(p);
  for (size_t row = 0; row < p.shape.rows; ++row)
    std::copy_n(&d[row * width], count, results + row * columns);
}

} // namespace

void tensorCoreProduct(Chip chip, const FloatFormat &aFormat, const FloatFormat &bFormat,
                       const FloatFormat &accumulator, ProductShape shape, const float *a,
                       const float *b, float *d) {
  static const std::array byDepth{vectorised<multiply<4>>(), vectorised<multiply<8>>(),
                                  vectorised<multiply<16>>(), vectorised<multiply<32>>()};
  // Ampere sums 16 bytes of depth at once, and later chips 32. Ampere has no fp8: these are Ada's.
  bool isNarrow = aFormat.width() <= 8, isAmpere = chip == Chip::Ampere;
  bool isCoarse = isNarrow && chip <= Chip::Hopper;
  unsigned blockDepth = (isAmpere ? 16 : 32) / (isNarrow ? 1 : aFormat == tf32 ? 4 : 2);
  int alignedBits = isCoarse ? 13 : isAmpere ? 24 : 25;
  auto multiplyStrips = byDepth[std::countr_zero(blockDepth / 4)];
  for (size_t row = 0; row < shape.rows; row += maxRowsAtOnce) {
    Product part{{std::min<unsigned>(maxRowsAtOnce, shape.rows - row), shape.columns, shape.depth},
                 alignedBits,
                 isCoarse ? 13 : 23,
                 accumulator == fp16,
                 aFormat.minExponent(),
                 bFormat.minExponent(),
                 a + row * shape.depth,
                 b,
                 d + row * shape.columns};
    multiplyStrips(part);
    if (shape.columns % 8 != 0)
      multiplyPadded(part, shape.columns / 8 * 8, multiplyStrips);
  }
}

} // namespace trisect
