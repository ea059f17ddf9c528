// The arithmetic of every kind of dot.
#pragma once

#include "exec/bounds/Fp8Errors.h"
#include "exec/tile/machine/Tile.h"
#include "exec/tile/ops/Decoder.h"

namespace trisect::tile {

/// Triton's `inputPrecision`, which applies to fp32 factors.
enum class InputPrecision { Tf32, Tf32x3, Ieee, Bf16x3, Bf16x6 };

class Product {
public:
  /// For each factor, its `Factor::smallestNormals`.
  using Alignments = std::array<Plane<double>, 2>;

  /// The factors are of those types.
  Product(const Operation &op, const ValueType &accumulator, const DecodeOptions &options,
          ScalarType aType, ScalarType bType, int64_t depth);

  /// `out` becomes a × b + c.
  void compute(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out,
               const Alignments &alignments = {}) const;
  /// The same, for an `out` that has its bits already.
  void complete(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out,
                const Alignments &alignments = {}) const;
  /// One that does the work of this many of these, each added to the one before.
  Product repeated(unsigned times) const;

private:
  void computeFloats(const Tile &a, const Tile &b, const Tile &c, uint64_t *out) const;
  void computeOnTensorCores(const float *a, const float *b, float *d) const;
  void computeIntegers(const Tile &a, const Tile &b, const Tile &c, uint64_t *out) const;
  void markUndefined(const Tile &a, const Tile &b, Tile &out) const;
  void bound(const Tile &a, const Tile &b, const Tile &c, const Alignments &alignments,
             Tile &out) const;
  Factor factorOf(const Tile &tile, ScalarType type, const Plane<double> &smallestNormals,
                  size_t batch) const;
  FloatRange asSplit(const FloatRange &factor) const;
  Accumulation accumulation() const;
  /// `impreciseTerms`, as a whole number of steps.
  size_t impreciseRun() const;
  /// The ways in which Hopper's tensor cores may run it. Empty if it is not of fp8, or not for
  /// them.
  std::vector<Fp8Schedule> fp8Schedules() const;

  DecodeOptions options;
  ScalarType aType, bType, resultType;
  ProductShape shape;
  size_t batches;
  /// How many dots it stands for.
  unsigned parts = 1;
  InputPrecision precision;
  /// As in ValueType, and 5 if the accumulator is in tensor memory.
  int mmaVersion;
  /// For fp8: how many terms tensor cores may sum before an addition in full fp32.
  int64_t impreciseTerms;
  /// Whether `dot(a, b) + c` may become `dot(a, b, c)`. A dot that is allowed to be imprecise may
  /// not: adding to it outside is how a kernel asks for an addition in full precision.
  bool takesAddends;
};

} // namespace trisect::tile
