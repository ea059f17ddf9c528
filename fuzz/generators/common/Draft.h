// A program being written: what every generator needs.
#pragma once

#include "compiler/layouts/LinearLayout.h"
#include "fuzz/generators/common/Random.h"
#include "fuzz/generators/common/TestProgram.h"

#include <fmt/format.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace trisect::fuzz {

/// What a buffer is filled with.
struct Values {
  enum class Kind {
    /// Whole numbers from `low` to `high`, whose sums and products are exact in floats.
    Whole,
    /// Any integer; for a float, a value that a narrower type has to round.
    Wide,
    /// Whole numbers, and among them the type's extremes: NaN, infinities, -0, subnormals.
    Special,
  };
  Kind kind = Kind::Whole;
  int64_t low = -4, high = 4;

  static Values between(int64_t low, int64_t high) { return {Kind::Whole, low, high}; }
  /// For an output, so that a missing store shows.
  static Values stale() { return between(97, 120); }
};

class Draft {
public:
  Draft(ProgramId id, const Setting &setting);

  bool has(Ability ability) const { return setting.abilities.has(ability); }
  const Target &target() const { return program.kase.targetModel(); }
  unsigned capability() const { return target().architecture; }
  int64_t warpSize() const { return target().warpSize; }
  bool hasTma() const { return capability() >= 90; }
  bool hasTensorMemory() const { return target().tensorMemoryColumns > 0; }
  /// Whether its tensor cores multiply the fp8 types that the generators use.
  bool hasFp8() const { return target().fp8 == Fp8Flavour::Ocp; }

  /// Picks the target again, from those that pass. Returns false, and keeps it, if none does.
  bool retarget(llvm::function_ref<bool(const Target &)> passes);
  /// Makes the launch a cluster, this often, if the target has them.
  void mayUseCluster(unsigned percent);

  /// These add an argument, and return its name, which starts with `stem`.
  std::string addBuffer(std::string_view stem, ScalarType type, int64_t size, Values values);
  /// As Triton's launcher does, it tells the compiler of a multiple of 16.
  std::string addScalar(std::string_view stem, int64_t value);

  /// Dims that are powers of two, with at most `most` elements in all.
  Shape pickShape(size_t rank, int64_t most);

  /// Records an operation on `subject`, alone and crossed with each trait.
  void cover(std::string_view operation, std::string_view subject,
             const std::vector<std::string> &traits = {});

  const Setting &setting;
  Random random;
  TestProgram program;
  /// This program's longest dim. Most programs are small, since those compile much faster.
  int64_t maxDim;
  /// In a cluster.
  int64_t ctas = 1;
};

/// The bits of a whole number in the type, rounded or wrapped if need be.
uint64_t encodeWhole(ScalarType type, int64_t number);

Shape withDim(Shape shape, size_t axis, int64_t dim);
Shape withoutAxis(Shape shape, size_t axis);
Shape withAxis(Shape shape, size_t axis, int64_t dim);
/// Dim `i` of the result is dim `order[i]` of the shape.
Shape permuted(const Shape &shape, const Shape &order);
/// The last axis first.
Shape rowMajorOrder(size_t rank);

} // namespace trisect::fuzz
