#pragma once

#include "exec/Grid.h"
#include "exec/Launch.h"
#include "exec/Slice.h"
#include "exec/tile/ir/Operation.h"
#include "exec/tile/machine/Tile.h"

namespace trisect::tile {

/// Runs the kernel on plain values, and returns the backward slice of the last write to those
/// bytes. A select's condition counts as data; addresses and masks are not followed.
Slice slice(const Module &module, Launch &launch, const RunOptions &options,
            const SliceRequest &request);

/// A slice through the reference, of only those values that are not exact, and of stores.
struct BoundedSlice {
  std::vector<SliceValue> values;
  /// The first branch or loop that could go either way.
  std::optional<Site> openBranch;
  /// The first write to the same buffer whose address or mask is not a point.
  std::optional<Site> openAccess;
};

BoundedSlice boundedSlice(const Module &module, Launch &launch, RunOptions options,
                          uint64_t address, unsigned bytes);

/// The op that wrote an element last, or else one that masked it off, and which of its tile's
/// elements that was.
struct Writer {
  /// 0 if there is neither.
  int line = 0;
  uint32_t element = 0;
  Dim3 block{};
};

/// Runs the kernel on plain values, and returns the writer of each element of that buffer.
std::vector<Writer> writersOf(const Module &module, Launch &launch, RunOptions options,
                              size_t buffer);

/// What one block computes, outside the regions that combine elements.
struct Results {
  struct Result {
    const Operation *op;
    /// Which of the op's results.
    size_t index;
    Tile tile;
  };
  /// In order, with their bounds.
  std::vector<Result> made;
  /// If not, they stop where there are too many, or where a branch could go either way.
  bool isWhole = true;
};

Results resultsOf(const Module &module, Launch &launch, RunOptions options, Dim3 block);

} // namespace trisect::tile
