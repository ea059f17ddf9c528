// Sets what a stage left in its buffers against what is legal.
#pragma once

#include "oracle/LegalOutputs.h"
#include "oracle/Outcome.h"

namespace trisect {

/// Such as `4`, `-7.93 ± 2e-05` or `0 to 3`.
std::string describeRange(const tile::Element &element, ScalarType type);

/// What is expected of an element that has no place in its set.
inline constexpr std::string_view strayExpectation = "a value of its set that no other has taken";

/// Whether no legal value of the element is within the tolerance of the expected one. Given what a
/// stage left, it asks that of the stage's own value.
bool misses(const LegalBuffer &buffer, const Expectation &expect, size_t index,
            const Array *got = nullptr);

/// Many threads may use one at once.
class OutputComparer {
public:
  /// Both must outlive it.
  OutputComparer(const LegalOutputs &legal, const std::optional<Expectation> &expect);
  ~OutputComparer();

  /// The reference's own outcome: it diverges where its range, widened by the tolerance, misses the
  /// expected value.
  StageOutcome compareWithExpected(Stage stage);
  /// Buffers that are left out count as unchanged. What misses `expect` is only noted. `memory`, if
  /// not null, is that of the run, and says where it has written.
  StageOutcome compare(Stage stage, const NamedArrays &buffers, const DeviceMemory *memory);

private:
  class Memo;

  const LegalOutputs &legal;
  const std::optional<Expectation> &expect;
  /// One for each buffer.
  std::unique_ptr<Memo[]> memos;
};

/// An outcome that agrees, but whose own values miss `expect`, is made to diverge.
StageOutcome heldToExpect(StageOutcome outcome);

} // namespace trisect
