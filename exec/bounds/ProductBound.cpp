#include "exec/bounds/ProductBound.h"

#include "exec/numbers/MatrixProduct.h"

#include <utility>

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

/// A range that is only NaN is given as one that is not finite.
TRISECT_INLINE Ends finiteEndsOf(RangeTable::View ranges, size_t index) {
  Ends range{ranges.column(RangeFormat::Low)[index], ranges.column(RangeFormat::High)[index]};
  return {range.isValid() ? range.low : -infinity, range.high};
}

/// Toward zero, or else to the nearest with ties away from it.
template <bool IsTruncated> TRISECT_INLINE Ends asTf32(Ends range) {
  auto round = [](double x) __attribute__((always_inline)) {
    const ends::Rounder<false> format(tf32);
    double unit = format.ulp(x), inverse = ends::fromBits(2 * ends::bitsOf(1) - ends::bitsOf(unit));
    double size = std::floor(std::abs(x) * inverse + (IsTruncated ? 0 : 0.5)) * unit;
    // An infinite operand gives NaN here.
    return std::copysign(size <= format.largest ? size : infinity, x);
  };
  return {round(range.low), round(range.high)};
}

TRISECT_INLINE void joinReadings(RangeTable::View whole, RangeTable::Editor joined, size_t count) {
  std::copy_n(whole.tags, count, joined.tags);
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    Ends range{whole.column(RangeFormat::Low)[i], whole.column(RangeFormat::High)[i]};
    Ends all = ends::join(range, ends::join(asTf32<true>(range), asTf32<false>(range)));
    joined.column(RangeFormat::Low)[i] = all.low;
    joined.column(RangeFormat::High)[i] = all.high;
  }
}

/// Writes the grain of each element, and returns whether all are finite.
template <bool ArePoints>
TRISECT_INLINE bool splitElements(const Factor &factor, Parts &parts, double *grains) {
  size_t count = factor.ideals.size();
  const double *ideals = factor.ideals.data();
  RangeTable::View ranges = factor.ranges.view();
  double *middles = parts.middles.overwrite(count), *sizes = parts.sizes.overwrite(count),
         *aligned = parts.alignedSizes.overwrite(count);
  double *radii = ArePoints ? nullptr : parts.radii.overwrite(count);
  double smallestNormal = factor.smallestNormal;
  int64_t anyRadius = 0, anyNotIdeal = 0, anyNotFinite = 0;
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    Ends range = ArePoints ? Ends{ideals[i], ideals[i]} : finiteEndsOf(ranges, i);
    bool isFinite = range.isFinite();
    auto [low, high] = ends::choose(isFinite, range, {0, 0});
    double middle = (ArePoints | (low == high)) ? low : low / 2 + high / 2;
    double radius = ArePoints ? 0 : ends::max(high - middle, middle - low);
    double size = std::abs(middle) + radius;
    middles[i] = middle;
    if constexpr (!ArePoints)
      radii[i] = radius;
    sizes[i] = size;
    aligned[i] = size == 0 ? 0 : ends::max(size, smallestNormal);
    grains[i] = grainOf({low, high});
    anyRadius |= radius != 0;
    anyNotIdeal |= middle != ideals[i];
    anyNotFinite |= !isFinite;
  }
  for (size_t i = 0; i < factor.smallestNormals.size(); ++i)
    aligned[i] = sizes[i] == 0 ? 0 : std::max(aligned[i], factor.smallestNormals[i]);
  parts.hasRadii = anyRadius;
  parts.isIdeal = !anyNotIdeal;
  return !anyNotFinite && (ArePoints || !anyOf(ranges.tags, count));
}

TRISECT_INLINE double leastOf(const double *values, size_t count) {
  constexpr size_t lanes = 8;
  std::array<double, lanes> least;
  least.fill(infinity);
  for (size_t i = 0; i + lanes <= count; i += lanes)
    for (size_t lane = 0; lane < lanes; ++lane)
      least[lane] = ends::min(least[lane], values[i + lane]);
  for (size_t i = count / lanes * lanes; i < count; ++i)
    least[0] = ends::min(least[0], values[i]);
  return std::ranges::min(least);
}

void noteOddities(const Factor &factor, size_t rows, size_t columns, bool isLeft, Lines &lines) {
  lines.oddities.resize(lines.grains.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      FloatRange range = factor.at(row * columns + column);
      Lines::Oddities &line = lines.oddities[isLeft ? row : column];
      line.mayBeNan |= range.mayBeNan;
      line.isNan |= !range.hasNumbers();
      if (range.hasInfinity())
        line.infinities.push_back(isLeft ? column : row);
    }
  }
}

TRISECT_INLINE Parts split(const Factor &factor, size_t rows, size_t columns, bool isLeft) {
  Parts parts;
  Numbers plane;
  double *grains = plane.overwrite(rows * columns);
  bool isFinite = factor.ranges.empty() ? splitElements<true>(factor, parts, grains)
                                        : splitElements<false>(factor, parts, grains);
  parts.lines.grains.assign(isLeft ? rows : columns, infinity);
  double *least = parts.lines.grains.data();
  for (size_t row = 0; row < rows; ++row, grains += columns) {
    if (isLeft) {
      least[row] = leastOf(grains, columns);
      continue;
    }
    TRISECT_INDEPENDENT
    for (size_t column = 0; column < columns; ++column)
      least[column] = ends::min(least[column], grains[column]);
  }
  if (!isFinite)
    noteOddities(factor, rows, columns, isLeft, parts.lines);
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
};

TRISECT_INLINE Readings readingsOf(const Factor &factor) {
  size_t count = factor.ranges.size();
  RangeTable::View joined = factor.ranges.view(), whole = factor.whole.view();
  Readings readings;
  std::array<double *, 3> middles;
  for (size_t reading = 0; reading < middles.size(); ++reading)
    middles[reading] = readings.middles[reading].overwrite(count);
  double *radii = readings.radii.overwrite(count);
  int64_t anyRadius = 0;
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    Ends own = ends::choose(finiteEndsOf(joined, i).isFinite(), finiteEndsOf(whole, i), {0, 0});
    double radius = 0;
    auto keep = [&](double *to, Ends range) __attribute__((always_inline)) {
      to[i] = range.low / 2 + range.high / 2;
      radius = ends::max(radius, range.high / 2 - range.low / 2);
    };
    keep(middles[0], own);
    keep(middles[1], asTf32<true>(own));
    keep(middles[2], asTf32<false>(own));
    radii[i] = radius;
    anyRadius |= own.low != own.high;
  }
  readings.hasRadii = anyRadius;
  return readings;
}

/// A compiler reads all of a factor in one way, so the errors of its terms cancel as the terms do.
/// Five whole products therefore bound it far more tightly than a range for each term would.
TRISECT_INLINE void multiplyReadings(ProductShape shape, const Readings &left,
                                     const Readings &right, Numbers &middles, Numbers &radii) {
  enum { Whole, Truncated, Rounded };
  Numbers lows = productOf(shape, left.middles[Whole].data(), right.middles[Whole].data());
  Numbers highs = lows;
  size_t count = lows.size();
  double *low = lows.edit(count), *high = highs.edit(count);
  for (int first : {Truncated, Rounded}) {
    for (int second : {Truncated, Rounded}) {
      Numbers product = productOf(shape, left.middles[first].data(), right.middles[second].data());
      const double *values = product.data();
      TRISECT_INDEPENDENT
      for (size_t i = 0; i < count; ++i) {
        low[i] = ends::min(values[i], low[i]);
        high[i] = ends::max(values[i], high[i]);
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

void Factor::addTf32Readings() {
  whole = std::exchange(ranges, {});
  vectorised<joinReadings>()(whole.view(), ranges.overwrite(whole.size()), whole.size());
}

ProductBound::ProductBound(ProductShape shape, Factor leftFactor, Factor rightFactor,
                           const Accumulation &accumulation)
    : shape(shape), a(std::move(leftFactor)), b(std::move(rightFactor)),
      weight(accumulation.weight), epsilon(accumulation.epsilon) {
  static const auto splitAll = vectorised<split>();
  Parts left = splitAll(a, shape.rows, shape.depth, true),
        right = splitAll(b, shape.depth, shape.columns, false);
  if (!a.whole.empty() && (left.hasRadii || right.hasRadii)) {
    Readings ofLeft = vectorised<readingsOf>()(a), ofRight = vectorised<readingsOf>()(b);
    vectorised<multiplyReadings>()(shape, ofLeft, ofRight, middles, radii);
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
    if (!rows.isFinite(row) || !columns.oddities.empty())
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
  const Lines::Oddities &ofRow = rows.odditiesOf(row), &ofColumn = columns.odditiesOf(column);
  if (ofRow.isNan || ofColumn.isNan)
    return Sum::ofTerm(FloatRange::of(notANumber));
  sum.exact.mayBeNan |= ofRow.mayBeNan || ofColumn.mayBeNan;
  std::array<bool, 2> hasSign{};
  for (const Lines::Oddities *line : {&ofRow, &ofColumn}) {
    for (size_t k : line->infinities) {
      FloatRange x = a.at(row * shape.depth + k), y = b.at(k * shape.columns + column);
      const auto &[infinite, other] = line == &ofRow ? std::tie(x, y) : std::tie(y, x);
      // Ranges that have grown without end fill whole tiles, so their terms must be cheap.
      if (infinite.low < infinite.high && !(other.low == other.high && other.hasInfinity())) {
        if (other.largestMagnitude() != 0)
          return Sum::ofTerm(FloatRange::anything());
        sum.exact.mayBeNan = true;
        continue;
      }
      if (!x.hasZero() && !y.hasZero() && std::exchange(hasSign[(x.low < 0) != (y.low < 0)], true))
        continue;
      sum.add(Sum::ofTerm(multiply(x, y)), fp64);
      if (!sum.exact.hasNumbers() || sum.magnitude == infinity)
        return sum.exact.hasNumbers() ? Sum::ofTerm(FloatRange::anything()) : sum;
    }
  }
  return sum;
}

} // namespace trisect::tile
