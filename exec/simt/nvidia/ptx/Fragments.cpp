#include "exec/simt/nvidia/ptx/Fragments.h"

#include "exec/semantics/Halves.h"

#include <cstring>

namespace trisect::simt::nvidia {
namespace {

using enum ScalarType;

template <typename Element, typename Decode>
TRISECT_INLINE void decodeAll(const std::byte *bytes, size_t count, float *__restrict values,
                              Decode decode) {
  const auto *elements = reinterpret_cast<const Element *>(bytes);
  for (size_t i = 0; i < count; ++i)
    values[i] = decode(elements[i]);
}

TRISECT_INLINE void decodeFactor(ScalarType type, Factor factor, size_t count, float *values) {
  auto single = [](uint32_t bits) { return std::bit_cast<float>(bits); };
  const std::byte *bytes = factor.bytes;
  if (type == F16)
    decodeAll<uint16_t>(bytes, count, values, [&](uint32_t x) { return single(halfToSingle(x)); });
  else if (type == BF16)
    decodeAll<uint16_t>(bytes, count, values, [&](uint32_t x) { return single(x << 16); });
  else if (type == F32)
    decodeAll<uint32_t>(bytes, count, values, [&](uint32_t x) { return single(x & ~0x1fffu); });
  else if (type == E5M2)
    decodeAll<uint8_t>(bytes, count, values,
                       [&](uint32_t x) { return single(halfToSingle(x << 8)); });
  else if (type == E4M3)
    decodeAll<uint8_t>(bytes, count, values, [](uint32_t x) { return e4m3.decode(x); });
  else if (type == I8)
    decodeAll<int8_t>(bytes, count, values, [](int x) { return x; });
  else
    decodeAll<uint8_t>(bytes, count, values, [](int x) { return x; });
  if (factor.negated)
    for (size_t i = 0; i < count; ++i)
      values[i] = -values[i];
}

// Compilers turn these shuffles, if they are written as loops, into gathers and scalar moves.
using Eight [[gnu::vector_size(32)]] = uint32_t;

/// Three rounds that each interleave the first four rows with the last four.
TRISECT_INLINE void transposeEightByEight(const float *from, size_t fromStride, float *to,
                                          size_t toStride) {
  std::array<Eight, 8> rows, mixed;
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; ++i)
    std::memcpy(&rows[i], from + i * fromStride, sizeof(Eight));
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round, rows = mixed) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      mixed[2 * i] = __builtin_shufflevector(rows[i], rows[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      mixed[2 * i + 1] = __builtin_shufflevector(rows[i], rows[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < 8; ++i)
    std::memcpy(to + i * toStride, &rows[i], sizeof(Eight));
}

/// Deals the eight elements of each of eight rows in turn to two registers.
TRISECT_INLINE void dealTile(const uint32_t *tile, size_t stride, uint32_t *even, uint32_t *odd) {
#pragma GCC unroll 4
  for (size_t row = 0; row < 8; row += 2) {
    Eight upper, lower;
    std::memcpy(&upper, tile + row * stride, sizeof upper);
    std::memcpy(&lower, tile + (row + 1) * stride, sizeof lower);
    Eight evens = __builtin_shufflevector(upper, lower, 0, 2, 4, 6, 8, 10, 12, 14);
    Eight odds = __builtin_shufflevector(upper, lower, 1, 3, 5, 7, 9, 11, 13, 15);
    std::memcpy(even + row * 4, &evens, sizeof evens);
    std::memcpy(odd + row * 4, &odds, sizeof odds);
  }
}

/// Decodes a factor into a dense matrix of rows × columns, from one that is so or is `flipped`.
TRISECT_INLINE void unpack(ScalarType type, Factor factor, bool flipped, size_t rows,
                           size_t columns, float *__restrict matrix) {
  if (!flipped)
    return decodeFactor(type, factor, rows * columns, matrix);
  alignas(Slot) float lines[maxColumns * maxDepthBytes];
  decodeFactor(type, factor, rows * columns, lines);
  size_t whole = columns % 8 == 0 ? rows / 8 * 8 : 0;
  for (size_t column = 0; column < columns; column += 8)
    for (size_t row = 0; row < whole; row += 8)
      transposeEightByEight(lines + column * rows + row, rows, matrix + row * columns + column,
                            columns);
  for (size_t row = whole; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      matrix[row * columns + column] = lines[column * rows + row];
}

/// Where the first of the 8×8 elements that this pair of registers holds lies in the matrix.
TRISECT_INLINE size_t tileStart(const MatrixProduct &product, size_t pair) {
  return product.rows == 8 ? pair * 8 : pair % 2 * 8 * product.columns + pair / 2 * 8;
}

/// Reads an accumulator into a dense matrix of 32-bit words, fp16 being widened.
TRISECT_INLINE void readAccumulator(const MatrixProduct &product, const Slot *file,
                                    std::span<const Reg> regs, uint32_t *matrix) {
  bool packed = product.accumulator == F16;
  for (size_t pair = 0; pair < regs.size() / (packed ? 1 : 2); ++pair) {
    alignas(Slot) uint32_t tile[2 * warpSize];
    const uint32_t *even = file[regs[packed ? pair : 2 * pair].index].words;
    if (packed) {
      for (unsigned lane = 0; lane < warpSize; ++lane) {
        tile[2 * lane] = halfToSingle(even[lane] & 0xffff);
        tile[2 * lane + 1] = halfToSingle(even[lane] >> 16);
      }
    } else {
      const uint32_t *odd = file[regs[2 * pair + 1].index].words;
      for (unsigned lane = 0; lane < warpSize; ++lane) {
        tile[2 * lane] = even[lane];
        tile[2 * lane + 1] = odd[lane];
      }
    }
    for (size_t row = 0; row < 8; ++row)
      std::memcpy(matrix + tileStart(product, pair) + row * product.columns, tile + row * 8, 32);
  }
}

TRISECT_INLINE void writeAccumulator(const MatrixProduct &product, Slot *file,
                                     std::span<const Reg> regs, const uint32_t *matrix) {
  bool packed = product.accumulator == F16;
  for (size_t pair = 0; pair < regs.size() / (packed ? 1 : 2); ++pair) {
    const uint32_t *tile = matrix + tileStart(product, pair);
    if (!packed) {
      dealTile(tile, product.columns, file[regs[2 * pair].index].words,
               file[regs[2 * pair + 1].index].words);
      continue;
    }
    alignas(Slot) uint32_t even[warpSize], odd[warpSize];
    dealTile(tile, product.columns, even, odd);
    uint32_t *both = file[regs[pair].index].words;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      both[lane] = singleToHalf(even[lane]) | singleToHalf(odd[lane]) << 16;
  }
}

/// Sums of 8-bit products are small enough to be exact in floats.
TRISECT_INLINE void multiplyIntegers(const MatrixProduct &product, const float *a, const float *b,
                                     uint32_t *d) {
  size_t columns = product.columns;
  for (size_t row = 0; row < product.rows; ++row, d += columns) {
    float sums[maxColumns];
    std::fill_n(sums, columns, 0);
    for (size_t k = 0; k < product.depth; ++k)
      for (size_t column = 0; column < columns; ++column)
        sums[column] += a[row * product.depth + k] * b[k * columns + column];
    for (size_t column = 0; column < columns; ++column) {
      int64_t total = signExtend(d[column], 32) + static_cast<int32_t>(sums[column]);
      d[column] = product.saturates ? std::clamp<int64_t>(total, INT32_MIN, INT32_MAX) : total;
    }
  }
}

const FloatFormat &factorFormat(ScalarType type) { return type == F32 ? tf32 : formatOf(type); }

/// Hopper's mma.sync has no fp8, nor has the B200's. ptxas widens the factors, multiplies first the
/// lower and then the upper two elements of each four, and only then adds the addend, rounding to
/// the nearest.
void multiplyAsFp16(const MatrixProduct &product, const float *a, const float *b, float *d) {
  const FloatFormat &format = formatOf(product.accumulator);
  unsigned rows = product.rows, columns = product.columns, depth = product.depth / 2;
  std::array<float, maxRows * maxDepthBytes> aPart, bPart, sums{};
  for (unsigned half = 0; half < 2; ++half) {
    for (unsigned k = 0; k < depth; ++k) {
      unsigned from = k / 2 * 4 + half * 2 + k % 2;
      for (unsigned row = 0; row < rows; ++row)
        aPart[row * depth + k] = a[row * product.depth + from];
      std::copy_n(b + from * columns, columns, &bPart[k * columns]);
    }
    tensorCoreProduct(Chip::Hopper, fp16, fp16, format, {rows, columns, depth}, aPart.data(),
                      bPart.data(), sums.data());
  }
  for (unsigned i = 0; i < rows * columns; ++i)
    d[i] = std::bit_cast<float>(static_cast<uint32_t>(fp32.encode(d[i] + sums[i])));
}

TRISECT_INLINE void multiply(const MatrixProduct &shape, Chip chip, Factor aFactor, Factor bFactor,
                             Slot *file, std::span<const Reg> addends,
                             std::span<const Reg> results) {
  MatrixProduct product = shape;
  alignas(Slot) float a[maxRows * maxDepthBytes], b[maxDepthBytes * maxColumns];
  alignas(Slot) uint32_t d[maxRows * maxColumns];
  unpack(product.a, aFactor, aFactor.transposed, product.rows, product.depth, a);
  unpack(product.b, bFactor, !bFactor.transposed, product.depth, product.columns, b);
  if (addends.empty())
    std::fill_n(d, product.rows * product.columns, 0);
  readAccumulator(product, file, addends, d);
  if (product.accumulator == I32)
    multiplyIntegers(product, a, b, d);
  else if ((chip == Chip::Hopper || chip == Chip::Blackwell) && !product.ofWarpgroup &&
           byteSize(product.a) == 1)
    multiplyAsFp16(product, a, b, reinterpret_cast<float *>(d));
  else
    tensorCoreProduct(chip, factorFormat(product.a), factorFormat(product.b),
                      formatOf(product.accumulator), {product.rows, product.columns, product.depth},
                      a, b, reinterpret_cast<float *>(d));
  writeAccumulator(product, file, results, d);
}

} // namespace

bool MatrixProduct::hasKnownTypes() const {
  if (accumulator == I32)
    return (a == I8 || a == U8) && (b == I8 || b == U8);
  bool bothFp8 = (a == E4M3 || a == E5M2) && (b == E4M3 || b == E5M2);
  if (bothFp8 || (a == F16 && b == F16))
    return accumulator == F16 || accumulator == F32;
  return a == b && (a == BF16 || a == F32) && accumulator == F32;
}

MatrixProduct takeProduct(Decoding &d, unsigned rows, unsigned columns, unsigned depth) {
  d.supportOnly(rows <= maxRows && columns <= maxColumns && depth <= maxDepthBytes);
  d.b.note(&Traits::isReassociable);
  auto takeFactor = [&] {
    return scalarTypeOf(d.takeType({"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "f64"}));
  };
  ScalarType accumulator = scalarTypeOf(d.takeType({"f16", "f32", "f64", "s32"}));
  return {takeFactor(),
          takeFactor(),
          accumulator,
          static_cast<uint8_t>(rows),
          static_cast<uint8_t>(depth),
          accumulator == I32 && d.take("satfinite"),
          static_cast<uint16_t>(columns)};
}

void gatherFactor(const Slot *file, std::span<const Reg> regs, unsigned lines, std::byte *bytes) {
  size_t down = lines / 8, lineBytes = regs.size() / down * 16;
  for (size_t i = 0; i < regs.size(); ++i)
    for (size_t row = 0; row < 8; ++row)
      std::memcpy(bytes + (i % down * 8 + row) * lineBytes + i / down * 16,
                  file[regs[i].index].words + row * 4, 16);
}

void multiplyFragments(const MatrixProduct &product, Chip chip, Factor a, Factor b, Slot *file,
                       std::span<const Reg> addends, std::span<const Reg> results) {
  static const auto run = vectorised<multiply>();
  run(product, chip, a, b, file, addends, results);
}

void updateAccumulator(const MatrixProduct &product, Slot *file, std::span<const Reg> addends,
                       std::span<const Reg> results, llvm::function_ref<void(float *)> add) {
  alignas(Slot) uint32_t d[maxRows * maxColumns];
  readAccumulator(product, file, addends, d);
  add(reinterpret_cast<float *>(d));
  writeAccumulator(product, file, results, d);
}

Type accumulatorType(const MatrixProduct &product) {
  ScalarType type = product.accumulator;
  return type == F16 ? *parseType("f16x2") : type == F32 ? f32 : type == F64 ? f64 : b32;
}

void forEachPosition(const MatrixProduct &product, const Output &output,
                     llvm::function_ref<void(unsigned, unsigned)> visit) {
  bool packed = product.accumulator == F16;
  size_t start = tileStart(product, packed ? output.result : output.result / 2);
  for (unsigned half = 0; half < 2; ++half)
    if (packed ? output.bits >> 16 * half & 0xffff : output.result % 2 == half)
      visit(start / product.columns + output.lane / 4,
            start % product.columns + output.lane % 4 * 2 + half);
}

void explainLine(Origins &origins, size_t first, size_t count, unsigned lines, unsigned line) {
  for (size_t index = line / 8; index < count; index += lines / 8)
    for (unsigned part = 0; part < 4; ++part)
      origins.source(first + index, line % 8 * 4 + part);
}

void requireWholeWarp(const Warp &warp, const Instruction &instruction, LaneMask lanes) {
  if (lanes != allLanes)
    warp.fault(FaultKind::Deadlock, instruction, std::countr_zero(lanes),
               fmt::format("needs its whole warp, and only {} lanes run it", std::popcount(lanes)));
}

} // namespace trisect::simt::nvidia
