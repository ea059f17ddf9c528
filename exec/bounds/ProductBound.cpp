#include "exec/bounds/ProductBound.h"

#include "exec/numbers/MatrixProduct.h"

namespace trisect::tile {
namespace {

using Numbers = Plane<double>;
using Lines = ProductBound::Lines;

/// A factor as plain matrices, with zero for what isn't finite.
struct Parts {
  Numbers middles, radii, sizes, alignedSizes;
  Lines lines;
  bool hasRadii = false;
  /// Whether the middles are the ideals.
  bool isIdeal = false;
};

/// Returns whether all is finite. A grain is given as its bits, which are in the same order.
template <bool ArePoints>
TRISECT_INLINE bool splitElements(const Factor &factor, Parts &parts, double *__restrict middles,
                                  double *__restrict radii, double *__restrict sizes,
                                  double *__restrict aligned, int64_t *__restrict grains) {
  size_t count = factor.ideals.size();
  const double *ideals = factor.ideals.data();
  const FloatRange *ranges = factor.ranges.data();
  double smallestNormal = factor.smallestNormal;
  int64_t anyRadius = 0, anyNotIdeal = 0, anyNotFinite = 0;
  for (size_t i = 0; i < count; ++i) {
    bool isFinite = ArePoints ? std::abs(ideals[i]) < infinity : ranges[i].isFinite();
    double low = ArePoints ? ideals[i] : ranges[i].low, high = ArePoints ? low : ranges[i].high;
    low = isFinite ? low : 0;
    high = isFinite ? high : 0;
    double middle = low == high ? low : low / 2 + high / 2;
    double radius = ArePoints ? 0 : std::max(high - middle, middle - low);
    double size = std::abs(middle) + radius;
    middles[i] = middle;
    radii[i] = radius;
    sizes[i] = size;
    aligned[i] = size == 0 ? 0 : std::max(size, smallestNormal);
    grains[i] = std::bit_cast<int64_t>(grainOf({low, high}));
    anyRadius |= radius != 0;
    anyNotIdeal |= middle != ideals[i];
    anyNotFinite |= !isFinite;
  }
  parts.hasRadii = anyRadius;
  parts.isIdeal = !anyNotIdeal;
  return !anyNotFinite;
}

TRISECT_INLINE Parts split(const Factor &factor, size_t rows, size_t columns, bool isLeft) {
  Parts parts;
  Plane<int64_t> grains;
  size_t count = rows * columns;
  int64_t *first = grains.overwrite(count);
  double *middles = parts.middles.overwrite(count), *radii = parts.radii.overwrite(count),
         *sizes = parts.sizes.overwrite(count), *aligned = parts.alignedSizes.overwrite(count);
  bool isFinite = factor.ranges.empty()
                      ? splitElements<true>(factor, parts, middles, radii, sizes, aligned, first)
                      : splitElements<false>(factor, parts, middles, radii, sizes, aligned, first);
  for (size_t i = 0; i < factor.smallestNormals.size(); ++i)
    aligned[i] = sizes[i] == 0 ? 0 : std::max(aligned[i], factor.smallestNormals[i]);
  for (size_t row = 0; row < rows; ++row) {
    const int64_t *own = first + row * columns;
    if (isLeft) {
      int64_t least = own[0];
      for (size_t column = 0; column < columns; ++column)
        least = std::min(least, own[column]);
      parts.lines.grains.push_back(std::bit_cast<double>(least));
    } else {
      for (size_t column = 0; column < columns; ++column)
        first[column] = std::min(first[column], own[column]);
    }
  }
  for (size_t column = 0; !isLeft && column < columns; ++column)
    parts.lines.grains.push_back(std::bit_cast<double>(first[column]));
  if (!isFinite) {
    parts.lines.areFinite.assign(parts.lines.grains.size(), true);
    for (size_t i = 0; i < count; ++i)
      if (!factor.at(i).isFinite())
        parts.lines.areFinite[isLeft ? i / columns : i % columns] = false;
  }
  return parts;
}

/// The terms from `first` on of a product, as a product of their own.
struct Group {
  ProductShape shape;
  Numbers middles, sizes;
  std::vector<double> largestInRow, largestInColumn;

  Group(ProductShape whole, const Parts &left, const Parts &right, size_t first, unsigned count)
      : shape{whole.rows, whole.columns, count}, largestInRow(whole.rows),
        largestInColumn(whole.columns) {
    auto multiply = [&](const Numbers &a, const Numbers &b) {
      std::vector<double> slice;
      for (size_t row = 0; row < shape.rows; ++row)
        std::copy_n(a.begin() + row * whole.depth + first, count, std::back_inserter(slice));
      return productOf(shape, slice.data(), b.data() + first * shape.columns);
    };
    middles = multiply(left.middles, right.middles);
    sizes = multiply(left.alignedSizes, right.alignedSizes);
    for (size_t k = first; k < first + count; ++k) {
      for (size_t row = 0; row < shape.rows; ++row)
        largestInRow[row] = std::max(largestInRow[row], left.alignedSizes[row * whole.depth + k]);
      for (size_t column = 0; column < shape.columns; ++column)
        largestInColumn[column] =
            std::max(largestInColumn[column], right.alignedSizes[k * shape.columns + column]);
    }
  }
};

Numbers coarseErrors(ProductShape shape, const Parts &left, const Parts &right,
                     const Numbers &radii, const CoarseAccumulator &coarse) {
  std::vector<double> totals(size_t{shape.rows} * shape.columns);
  Numbers plane;
  double *errors = plane.fill(totals.size(), 0);
  for (unsigned first = 0; first < shape.depth; first += coarse.group) {
    Group group(shape, left, right, first, std::min(coarse.group, shape.depth - first));
    for (size_t i = 0; i < totals.size(); ++i) {
      double before = std::abs(totals[i]), after = std::abs(totals[i] += group.middles[i]);
      double largestTerm =
          group.largestInRow[i / shape.columns] * group.largestInColumn[i % shape.columns];
      double largest = coarse.isOneStep
                           ? std::max({before, after, std::min(largestTerm, group.sizes[i])})
                           : (before + after + group.sizes[i]) / 2;
      errors[i] += coarse.weight * (largest + (radii.empty() ? 0 : radii[i]) + errors[i]);
    }
  }
  return plane;
}

/// A factor's readings as plain matrices, with one radius that serves them all.
struct Readings {
  std::array<Numbers, 3> middles;
  Numbers radii;
  bool hasRadii = false;

  explicit Readings(const Factor &factor) {
    size_t count = factor.ranges.size();
    double *radius = radii.fill(count, 0);
    for (size_t reading = 0; reading < middles.size(); ++reading) {
      double *middle = middles[reading].overwrite(count);
      for (size_t i = 0; i < count; ++i) {
        FloatRange range =
            factor.ranges[i].isFinite() ? factor.readings[reading][i] : FloatRange::of(0);
        middle[i] = range.low / 2 + range.high / 2;
        radius[i] = std::max(radius[i], range.high / 2 - range.low / 2);
        hasRadii |= range.low != range.high;
      }
    }
  }
};

/// A compiler reads all of a factor in one way, so the errors of its terms cancel as the terms do.
/// Five whole products therefore bound it far more tightly than a range for each term would.
void multiplyReadings(ProductShape shape, const Readings &left, const Readings &right,
                      Numbers &middles, Numbers &radii) {
  enum { Whole, Truncated, Rounded };
  Numbers lows = productOf(shape, left.middles[Whole].data(), right.middles[Whole].data());
  Numbers highs = lows;
  size_t count = lows.size();
  double *low = lows.edit(count), *high = highs.edit(count);
  for (int first : {Truncated, Rounded}) {
    for (int second : {Truncated, Rounded}) {
      Numbers product = productOf(shape, left.middles[first].data(), right.middles[second].data());
      for (size_t i = 0; i < count; ++i) {
        low[i] = std::min(low[i], product[i]);
        high[i] = std::max(high[i], product[i]);
      }
    }
  }
  double *middle = middles.overwrite(count), *radius = radii.overwrite(count);
  for (size_t i = 0; i < count; ++i) {
    middle[i] = low[i] / 2 + high[i] / 2;
    radius[i] = high[i] / 2 - low[i] / 2;
  }
}

/// Some neighbours in a row of a product.
struct Strip {
  size_t count;
  const double *middles, *sizes, *radii, *columnGrains;
  double rowGrain, weight, epsilon, finest;
};

TRISECT_INLINE void readStrip(Strip strip, ChainBuffer &chains, size_t first) {
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < strip.count; ++i) {
    double size = strip.sizes[i], radius = strip.radii[i];
    double grain = strip.rowGrain * strip.columnGrains[i];
    grain = size == 0 ? infinity : grain;
    grain = (grain == grain) & (radius == 0) ? grain : 0;
    Ends exact{strip.middles[i] - radius, strip.middles[i] + radius};
    bool isTiny = (grain < strip.finest) & (exact.largestMagnitude() < strip.finest * 0x1p60);
    chains.low[first + i] = isTiny ? notANumber : exact.low;
    chains.high[first + i] = exact.high;
    chains.magnitude[first + i] = size;
    chains.weight[first + i] = strip.weight;
    chains.grain[first + i] = grain;
    chains.epsilon[first + i] = strip.epsilon;
  }
}

} // namespace

ProductBound::ProductBound(ProductShape shape, Factor leftFactor, Factor rightFactor,
                           const Accumulation &accumulation)
    : shape(shape), a(std::move(leftFactor)), b(std::move(rightFactor)),
      weight(accumulation.weight), epsilon(accumulation.epsilon) {
  static const auto splitAll = vectorised<split>();
  Parts left = splitAll(a, shape.rows, shape.depth, true),
        right = splitAll(b, shape.depth, shape.columns, false);
  if (!a.readings.empty() && (left.hasRadii || right.hasRadii)) {
    Readings ofLeft(a), ofRight(b);
    multiplyReadings(shape, ofLeft, ofRight, middles, radii);
    left.radii = ofLeft.radii;
    left.hasRadii = ofLeft.hasRadii;
    right.radii = ofRight.radii;
    right.hasRadii = ofRight.hasRadii;
    left.isIdeal = false;
  } else {
    middles = productOf(shape, left.middles.data(), right.middles.data());
  }
  sizes = productOf(shape, left.alignedSizes.data(), right.alignedSizes.data());
  ideals =
      left.isIdeal && right.isIdeal ? middles : productOf(shape, a.ideals.data(), b.ideals.data());
  if (left.hasRadii)
    addProduct(shape, left.radii.data(), right.sizes.data(), radii.edit(middles.size()));
  if (right.hasRadii)
    addProduct(shape, left.sizes.data(), right.radii.data(), radii.edit(middles.size()));

  if (const std::optional<CoarseAccumulator> &coarse = accumulation.coarse) {
    errors = coarseErrors(shape, left, right, radii, *coarse);
    foldWeight = std::pow(1 + coarse->weight, (shape.depth - 1) / coarse->group + 1) - 1;
  }
  rows = std::move(left.lines);
  columns = std::move(right.lines);
}

void ProductBound::read(size_t first, size_t count, double finest, ChainBuffer &chains) const {
  static const auto readAll = vectorised<readStrip>();
  static constexpr Chunk zeros{};
  for (size_t done = 0, size = 0; done < count; done += size) {
    size_t at = first + done, row = at / shape.columns, column = at % shape.columns;
    size = std::min(count - done, shape.columns - column);
    readAll({size, &middles[at], &sizes[at], radii.empty() ? zeros.data() : &radii[at],
             &columns.grains[column], rows.grains[row], weight, epsilon, finest},
            chains, done);
    if (!rows.isFinite(row) || !columns.areFinite.empty())
      for (size_t i = 0; i < size; ++i)
        if (!rows.isFinite(row) || !columns.isFinite(column + i))
          chains.low[done + i] = notANumber;
  }
}

/// Adds the terms that the plain matrices left out.
Sum ProductBound::withWhatIsNotFinite(Sum sum, size_t row, size_t column) const {
  if (!sum.exact.isFinite())
    sum.exact = FloatRange::anything();
  if (rows.isFinite(row) && columns.isFinite(column))
    return sum;
  Sum rest = Sum::ofTerm(FloatRange::of(0));
  for (size_t k = 0; k < shape.depth; ++k) {
    FloatRange x = a.at(row * shape.depth + k), y = b.at(k * shape.columns + column);
    if (!x.isFinite() || !y.isFinite())
      rest.add(Sum::ofTerm(multiply(x, y)), fp64);
  }
  sum.add(rest, fp64);
  return sum;
}

} // namespace trisect::tile
