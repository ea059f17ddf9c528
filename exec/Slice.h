// What one output element was made from, as either engine tells it.
#pragma once

#include "exec/Grid.h"
#include "exec/Launch.h"
#include "exec/Traits.h"

#include <llvm/ADT/SmallVector.h>

namespace trisect {

/// One scalar that an operation produced: an element of a tile, or a register of one thread.
struct SliceValue {
  std::shared_ptr<const Site> site;
  /// In an engine that has threads.
  std::optional<unsigned> thread;
  uint64_t bits = 0;
  unsigned width = 0;
  /// If the operation makes a float, or a packed pair of them.
  std::optional<ScalarType> floatType;
  /// Earlier values, by index, that this one is computed or copied from. A load has what was
  /// stored, and none if it reads one of the launch's inputs.
  llvm::SmallVector<uint32_t, 2> data;
  /// For an access to global memory.
  std::optional<uint64_t> address;
  Traits traits;
  /// In a slice through the reference: the width of its range.
  double spread = 0;
  /// The rank of the thread's CTA, in a cluster of several.
  std::optional<unsigned> cta;
  /// Whether some of its inputs may have been left out of the slice.
  bool isCut = false;
};

/// A dynamic backward slice, within the block that wrote the element last.
struct Slice {
  Dim3 block{};
  /// In the order in which they were made. The last is the store. Empty if nothing wrote it.
  std::vector<SliceValue> values;

  bool isCut() const { return std::ranges::any_of(values, &SliceValue::isCut); }
};

inline constexpr size_t maxSliceValues = 1 << 20;

struct SliceRequest {
  /// The bytes of global memory whose last write is wanted.
  uint64_t address;
  unsigned bytes;
  /// The oldest values are left out beyond this many. An engine also remembers only the end of a
  /// long run, in proportion to this.
  size_t maxValues = maxSliceValues;
};

/// Has `run` run the fresh launch, and returns the block that wrote the byte last.
std::optional<Dim3> findLastWriter(Launch &launch, const RunOptions &options, uint64_t address,
                                   const std::function<void(const RunOptions &)> &run);

/// Finds that block, and then has `trace` run as few blocks as it can, and slice that one.
Slice sliceGrid(Launch &launch, RunOptions options, const SliceRequest &request,
                const std::function<void(const RunOptions &)> &run,
                const std::function<Slice(const RunOptions &, Dim3)> &trace);

} // namespace trisect
