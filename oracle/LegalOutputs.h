// What a correct compiler may leave in each buffer.
#pragma once

#include "exec/Grid.h"
#include "exec/bounds/BufferBounds.h"
#include "exec/bounds/ValueSet.h"
#include "exec/tile/ir/Fingerprint.h"
#include "oracle/Outcome.h"
#include "support/Parallel.h"

namespace trisect {

struct LegalBuffer {
  std::string name;
  SharedArray initial;
  /// What the reference happened to compute.
  SharedArray computed;
  /// Null if nothing in the buffer was written.
  std::unique_ptr<tile::BufferBounds> bounds;
  /// Whether the elements that the reference didn't write may change too.
  bool mayChangeAnywhere = false;
  /// Whether only some of the grid's blocks ran.
  bool isPartial = false;
  /// Elements that must also be a permutation of certain values.
  std::vector<tile::ValueSet> sets;
  /// Elements that are copies of unwritten memory. No value is wrong there, so they are no output.
  std::vector<size_t> copies;
  /// Whether another order of blocks gave it other values.
  bool dependsOnOrder = false;
  /// The median magnitude of what is written, if any element has a range.
  double typical = 0;
  Tightness tightness;
  const Array &values = *computed;

  bool isWritten(size_t index) const { return bounds && bounds->isWritten(index); }
  /// Whether the reference knows what the stage should leave there. A GPU runs every block.
  bool speaksFor(Stage stage, size_t index) const {
    return !isPartial || stage != Stage::Gpu || isWritten(index);
  }
  /// As the IR sees it, with integers signless.
  tile::Element at(size_t index) const;
  bool admits(size_t index, uint64_t bits) const;
};

struct LegalOutputs {
  /// One for each argument that owns a buffer.
  std::vector<LegalBuffer> buffers;
  size_t written = 0;
  size_t judged = 0;
  /// The most that any block took. 0 if the engine doesn't count.
  uint64_t steps = 0;
  /// Threads to compare with.
  unsigned jobs = 1;
  /// Whether the bounds carry an fp64 evaluation.
  bool hasIdeals = false;
  /// Whether blocks may meet through atomics.
  bool communicates = false;
  /// Whether a block may read or overwrite what another has written.
  bool blocksMeet = false;
  /// What stops the kernel if a branch that could go either way goes the other.
  std::optional<Fault> possibleFault;
  /// The first hint that the kernel gives and doesn't keep.
  std::optional<Fault> falseHint;
  /// As in `tile::BoundedRun`.
  std::optional<tile::Fingerprint> fingerprint;
};

/// Some neighbouring elements of a buffer.
struct Stretch {
  size_t first, count;
};
using Stretches = std::vector<Stretch>;

/// The stretches of the buffer in which the reference has written, and those that are `alsoWanted`.
Stretches stretchesOf(const LegalBuffer &buffer,
                      const std::function<bool(Stretch)> &alsoWanted = nullptr);

/// Calls `visit(part, first, count)` for each chunk of the stretches, on several threads, and
/// returns a part for each stretch, in order.
template <typename Part>
std::vector<Part> mapChunks(const Stretches &stretches, unsigned jobs, auto visit) {
  std::vector<Part> parts(stretches.size());
  parallelFor(parts.size(), jobs, [&](size_t index, unsigned) {
    Part part{};
    size_t end = stretches[index].first + stretches[index].count;
    for (size_t first = stretches[index].first; first < end; first += tile::chunkSize)
      visit(part, first, std::min(tile::chunkSize, end - first));
    parts[index] = std::move(part);
  });
  return parts;
}

/// Runs the stage as a reference: again in other orders, and down open branches, where that may
/// matter. Returns the fault of the first run, if it has one. Throws as `runStage` does.
std::optional<Fault> findLegalOutputs(const Case &kase, Stage stage, const RunOptions &options,
                                      LegalOutputs &legal);

} // namespace trisect
