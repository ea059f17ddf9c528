#include "exec/numbers/MatrixProduct.h"

namespace trisect::tile {
namespace {

/// As much of the depth as leaves a strip of b in the first cache.
constexpr size_t maxStripDepth = 128;

/// Keeps a patch of the result in registers for a strip's whole depth.
template <typename Real, size_t Rows, size_t Columns>
TRISECT_INLINE void addPatch(ProductShape shape, const Real *a, const Real (*strip)[Columns],
                             size_t depth, Real *__restrict d, bool startsAtZero) {
  Real patch[Rows][Columns] = {};
  if (!startsAtZero) {
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows; ++row) {
      __builtin_prefetch(d + (row + Rows) * shape.columns);
#pragma GCC unroll 32
      for (size_t column = 0; column < Columns; ++column)
        patch[row][column] = d[row * shape.columns + column];
    }
  }
  for (size_t k = 0; k < depth; ++k) {
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows; ++row) {
#pragma GCC unroll 32
      for (size_t column = 0; column < Columns; ++column)
        patch[row][column] =
            std::fma(a[row * shape.depth + k], strip[k][column], patch[row][column]);
    }
  }
#pragma GCC unroll 8
  for (size_t row = 0; row < Rows; ++row) {
#pragma GCC unroll 32
    for (size_t column = 0; column < Columns; ++column)
      d[row * shape.columns + column] = patch[row][column];
  }
}

template <typename Real, size_t Rows, size_t Columns>
TRISECT_INLINE void addPatches(ProductShape shape, const Real *a, const Real *b, Real *d,
                               bool startsAtZero) {
  size_t columns = shape.columns;
  for (size_t left = 0; left < columns; left += Columns) {
    for (size_t first = 0; first < shape.depth; first += maxStripDepth) {
      // In place, rows that are a power of two apart would evict each other.
      alignas(64) Real strip[maxStripDepth][Columns];
      size_t depth = std::min(maxStripDepth, shape.depth - first);
      for (size_t k = 0; k < depth; ++k)
        std::copy_n(b + (first + k) * columns + left, Columns, strip[k]);
      for (size_t top = 0; top < shape.rows; top += Rows)
        addPatch<Real, Rows, Columns>(shape, a + top * shape.depth + first, strip, depth,
                                      d + top * columns + left, startsAtZero && first == 0);
    }
  }
}

template <typename Real, size_t Rows, size_t RowBytes>
TRISECT_INLINE void addAll(ProductShape shape, const Real *a, const Real *b, Real *d,
                           bool startsAtZero) {
  constexpr size_t columns = RowBytes / sizeof(Real);
  if (shape.rows % Rows == 0 && shape.columns % columns == 0)
    addPatches<Real, Rows, columns>(shape, a, b, d, startsAtZero);
  else
    addPatches<Real, 1, 1>(shape, a, b, d, startsAtZero);
}

/// A patch takes half of the vector registers, where the shape allows.
template <typename Real> auto adderFor(ProductShape shape) {
  bool isLarge = simdLevel() == SimdLevel::Avx512 && shape.rows % 8 == 0 &&
                 shape.columns * sizeof(Real) % 128 == 0;
  return isLarge ? vectorised<addAll<Real, 8, 128>>() : vectorised<addAll<Real, 4, 64>>();
}

} // namespace

void addProduct(ProductShape shape, const float *a, const float *b, float *d) {
  adderFor<float>(shape)(shape, a, b, d, false);
}

void addProduct(ProductShape shape, const double *a, const double *b, double *d) {
  adderFor<double>(shape)(shape, a, b, d, false);
}

Plane<double> productOf(ProductShape shape, const double *a, const double *b) {
  Plane<double> d;
  adderFor<double>(shape)(shape, a, b, d.overwrite(size_t{shape.rows} * shape.columns), true);
  return d;
}

} // namespace trisect::tile
