// Bounds on a matrix product, at the cost of a few plain products.
//
// Each factor is a middle and a radius. The middles' product is the middle of the result; products
// of magnitudes and radii give its radius, and the size of its terms.
#pragma once

#include "exec/bounds/Chains.h"
#include "exec/semantics/TensorCore.h"

#include <vector>

namespace trisect::tile {

struct Factor {
  /// Row-major. Empty if each element is just its ideal.
  RangeTable ranges;
  Plane<double> ideals;
  /// Tensor cores align a subnormal factor as if it were this large.
  double smallestNormal = 0;
  /// The same for each element, where scales make it differ. Else empty.
  Plane<double> smallestNormals;
  /// For tf32: the factor left whole, which `ranges` joins with its two roundings. Else empty.
  RangeTable whole;

  /// The hardware truncates to tf32, some releases round first, and a small dot may keep all of
  /// fp32.
  void addTf32Readings();

  FloatRange at(size_t index) const {
    return ranges.empty() ? FloatRange::of(ideals[index]) : ranges[index];
  }
};

/// An accumulator much coarser than fp32, whose error would swamp a bound for every order. Tensor
/// cores walk the depth a group at a time, so each group errs in proportion to the sum so far.
struct CoarseAccumulator {
  unsigned group;
  /// A group's error, as a share of the largest number that it meets.
  double weight;
  /// Whether a group is one step, with no partial sums inside it.
  bool isOneStep = false;
};

/// How the terms of one product are added.
struct Accumulation {
  /// As in Sum, for all the terms together.
  double weight = 0;
  double epsilon = 0;
  std::optional<CoarseAccumulator> coarse;
};

class ProductBound {
public:
  ProductBound(ProductShape shape, Factor leftFactor, Factor rightFactor,
               const Accumulation &accumulation);

  /// The terms of one element.
  TRISECT_INLINE Sum at(size_t row, size_t column) const {
    size_t i = row * shape.columns + column;
    double grain = sizes[i] == 0 ? infinity : rows.grains[row] * columns.grains[column];
    grain = grain == grain ? grain : 0;
    double radius = radii.empty() ? 0 : radii[i];
    if (!errors.empty() && !(sizes[i] * epsilon < 2 * grain))
      radius += errors[i];
    Sum sum{Sum::Kind::Chain,
            {middles[i] - radius, middles[i] + radius},
            sizes[i],
            weight,
            radius == 0 ? grain : 0,
            epsilon,
            foldWeight};
    if (!sum.exact.isFinite() || !rows.isFinite(row) || !columns.isFinite(column)) [[unlikely]] {
      // Field by field, for the reason that `unpacked` gives.
      Sum all = withWhatIsNotFinite(sum, row, column);
      return {all.kind,      detail::unpacked(all.exact),
              all.magnitude, all.weight,
              all.grain,     all.epsilon,
              all.foldWeight};
    }
    return sum;
  }

  /// The same for up to a chunk of elements, from the one at the index on. It leaves to `at` those
  /// whose terms are finer than `finest`.
  void read(size_t first, size_t count, double finest, ChainBuffer &chains) const;
  /// Whether `read` can serve.
  bool isUsual() const { return errors.empty(); }

  /// The product of the factors' ideals.
  const double &idealAt(size_t index) const { return ideals[index]; }

  /// The rows of the left factor, or the columns of the right.
  struct Lines {
    /// What the plain matrices can't say of one line.
    struct Oddities {
      bool mayBeNan = false, isNan = false;
      /// Where it has an element with an infinite end.
      std::vector<uint32_t> infinities;
    };

    /// Of the finite elements of each.
    std::vector<double> grains;
    /// Empty if all are finite.
    std::vector<Oddities> oddities;

    bool isFinite(size_t line) const {
      return oddities.empty() || (!oddities[line].mayBeNan && oddities[line].infinities.empty());
    }
    const Oddities &odditiesOf(size_t line) const {
      static const Oddities none;
      return oddities.empty() ? none : oddities[line];
    }
  };

private:
  Sum withWhatIsNotFinite(Sum sum, size_t row, size_t column) const;

  ProductShape shape;
  Factor a, b;
  double weight, epsilon, foldWeight = 0;
  Lines rows, columns;
  Plane<double> middles, sizes, ideals;
  /// Each is empty if it would be all zeros. `errors` are those of a coarse accumulator.
  Plane<double> radii, errors;
};

} // namespace trisect::tile
