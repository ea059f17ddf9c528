#include "exec/bounds/Fp8Errors.h"

namespace trisect::tile {
namespace {

using Floats = std::vector<float>;

/// The columns that are worked on together. The last strip of a row may run on into the next row,
/// and those results are dropped.
constexpr size_t stripWidth = 32;
template <typename T> using Strip = std::array<T, stripWidth>;

/// The power of two at or below a magnitude; 0 for either zero.
TRISECT_INLINE double powerAt(double size) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(size) & fp64.infinityBits());
}

/// A factor as plain matrices, with zero for what isn't finite. A float holds any product of two
/// fp8 values exactly.
struct Matrices {
  /// Zero where the element is not a point.
  Floats points;
  /// The largest magnitude that it may have.
  Floats sizes;
  /// The power of two by which it is aligned, at least and at most.
  Floats leastPowers, mostPowers;

  bool arePoints = true;

  explicit Matrices(const Factor &factor)
      : points(factor.ideals.size() + stripWidth), sizes(points), leastPowers(points),
        mostPowers(points) {
    for (size_t i = 0; i < factor.ideals.size(); ++i) {
      FloatRange range = factor.at(i).isFinite() ? factor.at(i) : FloatRange::of(0);
      double size = std::abs(range.largestMagnitude());
      double power = size == 0 ? 0 : powerAt(std::max(size, factor.smallestNormal));
      points[i] = static_cast<float>(range.isPoint() ? range.low : 0);
      sizes[i] = static_cast<float>(size);
      leastPowers[i] = static_cast<float>(range.isPoint() ? power : 0);
      mostPowers[i] = static_cast<float>(power);
      arePoints &= range.isPoint();
    }
  }
};

/// The terms of one step, for a strip of one row of the result.
struct Step {
  size_t depth;
  /// Zero for those that are not points.
  std::array<Strip<float>, fp8Depth> terms;
  /// The total of the terms that are points. The others' may be `spread` to either side of that.
  Strip<float> total, spread;
  /// The power of two of the largest term.
  Strip<float> leastTop, mostTop;
  /// How many terms are not points.
  Strip<float> looseCount;

  /// The terms start at `a` in the left factor, and at `b` in the right.
  template <bool ArePoints>
  TRISECT_INLINE void measure(const Matrices &left, size_t a, const Matrices &right, size_t b,
                              size_t columns) {
    Strip<float> totals{}, spreads{}, least{}, most{}, counts{};
    for (size_t k = 0; k < depth; ++k, ++a, b += columns) {
      float point = left.points[a], size = left.sizes[a];
      float leastPower = left.leastPowers[a], mostPower = left.mostPowers[a];
      const float *points = &right.points[b], *sizes = &right.sizes[b];
      const float *leastPowers = &right.leastPowers[b], *mostPowers = &right.mostPowers[b];
      TRISECT_INDEPENDENT
      for (size_t j = 0; j < stripWidth; ++j) {
        float term = terms[k][j] = point * points[j];
        float largest = ArePoints ? std::abs(term) : size * sizes[j];
        float loose = largest - std::abs(term);
        totals[j] += term;
        // The second part is for the roundings of these very totals.
        spreads[j] += ArePoints ? largest * 0x1p-18F : loose + largest * 0x1p-18F;
        most[j] = std::max(most[j], mostPower * mostPowers[j]);
        if constexpr (!ArePoints) {
          counts[j] += loose > 0 ? 1 : 0;
          least[j] = std::max(least[j], leastPower * leastPowers[j]);
        }
      }
    }
    total = totals;
    spread = spreads;
    leastTop = ArePoints ? most : least;
    mostTop = most;
    looseCount = counts;
  }

  /// What cutting changes the total of the points by, if each column has that power of two on top.
  TRISECT_INLINE Strip<float> cutsAt(const Strip<double> &tops) const {
    Strip<float> units, scales, cuts{};
    for (size_t j = 0; j < stripWidth; ++j) {
      // Beyond these, every term is kept whole, or is lost whole.
      units[j] = static_cast<float>(std::clamp(tops[j] * fp8Epsilon, 0x1p-60, 0x1p60));
      scales[j] = 1 / units[j];
    }
    for (size_t k = 0; k < depth; ++k)
      for (size_t j = 0; j < stripWidth; ++j)
        cuts[j] += std::trunc(terms[k][j] * scales[j]) * units[j] - terms[k][j];
    return cuts;
  }
};

/// The accumulators of a strip, under one schedule.
struct Accumulators {
  Fp8Schedule schedule;
  /// What they may hold.
  Strip<double> low{}, high{};
  /// What all steps so far may have changed the exact result by.
  Strip<double> errorLow{}, errorHigh{};

  /// `first` is the number of the step's first term.
  TRISECT_INLINE void take(const Step &step, size_t first) {
    bool restarts =
        first >= schedule.firstRun && (first - schedule.firstRun) % schedule.laterRuns == 0;
    if (restarts)
      low = high = {};
    Strip<double> leastTops, mostTops;
    for (size_t j = 0; j < stripWidth; ++j) {
      double least = std::max(0.0, std::max(low[j], -high[j]));
      leastTops[j] = std::max<double>(step.leastTop[j], powerAt(least));
      mostTops[j] = std::max<double>(step.mostTop[j], powerAt(std::max(-low[j], high[j])));
    }
    int64_t anyOpen = 0;
    for (size_t j = 0; j < stripWidth; ++j)
      anyOpen |= leastTops[j] != mostTops[j];
    Strip<float> fineCuts = step.cutsAt(leastTops);
    Strip<float> coarseCuts = anyOpen ? step.cutsAt(mostTops) : fineCuts;

    for (size_t j = 0; j < stripWidth; ++j) {
      double unit = mostTops[j] * fp8Epsilon;
      // If there are more than two units that it may cut to, each term may lose up to the largest.
      bool isKnown = mostTops[j] <= 2 * leastTops[j];
      double open = unit * (isKnown ? step.looseCount[j] : static_cast<double>(step.depth));
      double down = (isKnown ? std::min(fineCuts[j], coarseCuts[j]) : 0) - open;
      double up = (isKnown ? std::max(fineCuts[j], coarseCuts[j]) : 0) + open;

      // What an earlier step left is already a multiple of its own unit.
      double least = std::max(0.0, std::max(low[j], -high[j]));
      bool isCut = (first > 0) & (powerAt(least) >= mostTops[j]);
      double ofAccumulator = isCut ? 0 : unit;
      down -= high[j] > 0 ? ofAccumulator : 0;
      up += low[j] < 0 ? ofAccumulator : 0;

      double newLow = low[j] + step.total[j] - step.spread[j] + down;
      double newHigh = high[j] + step.total[j] + step.spread[j] + up;
      double top = powerAt(std::max(-newLow, newHigh));
      double ofResult = top > leastTops[j] ? top * fp8Epsilon : 0;
      double resultDown = newHigh > 0 ? ofResult : 0, resultUp = newLow < 0 ? ofResult : 0;
      low[j] = newLow - resultDown;
      high[j] = newHigh + resultUp;
      errorLow[j] += down - resultDown;
      errorHigh[j] += up + resultUp;
    }
  }
};

TRISECT_INLINE void boundStrip(ProductShape shape, const Matrices &left, const Matrices &right,
                               size_t row, size_t column, std::span<Accumulators> all) {
  for (size_t first = 0; first < shape.depth; first += fp8Depth) {
    Step step;
    step.depth = std::min<size_t>(fp8Depth, shape.depth - first);
    size_t a = row * shape.depth + first, b = first * shape.columns + column;
    if (left.arePoints && right.arePoints)
      step.measure<true>(left, a, right, b, shape.columns);
    else
      step.measure<false>(left, a, right, b, shape.columns);
    for (Accumulators &accumulators : all)
      accumulators.take(step, first);
  }
}

} // namespace

Plane<FloatRange> fp8Errors(ProductShape shape, const Factor &left, const Factor &right,
                            std::span<const FloatRange> addends,
                            std::span<const Fp8Schedule> schedules) {
  static const auto bound = vectorised<boundStrip>();
  Matrices a(left), b(right);
  Plane<FloatRange> plane;
  FloatRange *errors = plane.fill(addends.size(), {0, 0});
  std::vector<Accumulators> all;
  for (size_t row = 0; row < shape.rows; ++row) {
    for (size_t column = 0; column < shape.columns; column += stripWidth) {
      size_t at = row * shape.columns + column;
      size_t width = std::min(stripWidth, shape.columns - column);
      all.clear();
      for (const Fp8Schedule &schedule : schedules) {
        Accumulators &added = all.emplace_back(schedule);
        for (size_t j = 0; schedule.startsFromAddend && j < width; ++j) {
          // An addend that is not finite decides the result by itself.
          FloatRange addend = addends[at + j].isFinite() ? addends[at + j] : FloatRange::of(0);
          added.low[j] = addend.low;
          added.high[j] = addend.high;
        }
      }
      bound(shape, a, b, row, column, all);
      for (const Accumulators &accumulators : all)
        for (size_t j = 0; j < width; ++j)
          errors[at + j].include({accumulators.errorLow[j], accumulators.errorHigh[j]});
    }
  }
  return plane;
}

} // namespace trisect::tile
