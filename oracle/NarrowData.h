// Made-up data, on which ranges that were wide become narrow.
//
// A dot of depth 512 that accumulates in fp16 may legally be 10% off, so its output proves little.
// But if every factor is 1, 2 or 3, no step can round, and just one result is legal.
#pragma once

#include "oracle/Reference.h"

namespace trisect {

/// Makes other launches from a reference's, each with other values in the buffers of floats that
/// the kernel reads. They are the same from run to run.
class NarrowData {
public:
  static constexpr unsigned recipeCount = 5;

  /// The reference must outlive this.
  explicit NarrowData(const Reference &given);

  /// The launch by one recipe, with no `observed` or `expect`. A buffer keeps its data if other
  /// data would change which bytes the kernel touches, or lengthen a loop. Nothing if no buffer is
  /// left, or if the launch gives a new NaN.
  std::optional<Case> make(unsigned recipe) const;

  /// Whether the reference of such a launch is fit to judge: it has no fault, and
  /// its loops have not been cut short.
  bool isFit(const Reference &narrow) const;

  /// Such as "small integers".
  static std::string_view describe(unsigned recipe);

private:
  /// For each buffer, the bytes that are read, and then those that are written.
  using Footprint = std::map<std::string, std::array<ByteSet, 2>>;

  /// Nothing if the launch faults, or runs longer than the given one.
  std::optional<Footprint> footprintOf(const Case &kase, bool *givesNewNan = nullptr) const;

  const Reference &given;
  std::optional<Footprint> footprint;
};

} // namespace trisect
