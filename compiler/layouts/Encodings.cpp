#include "compiler/layouts/Encodings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

namespace trisect {
namespace {

/// Lays a pattern over a tensor from its corner outward, doubling what is covered with each bit.
/// Bits that reach past the tensor's edge replicate it.
class Tiling {
public:
  explicit Tiling(const Shape &shape) : layout{shape}, covered(shape.size(), 1) {
    assert(std::has_single_bit<uint64_t>(elementCount(shape)) && "every dim is a power of two");
  }

  void spread(InputDim input, size_t axis, int64_t count) {
    for (; count > 1; count /= 2) {
      layout[input].push_back(stepAlong(axis, covered[axis]));
      covered[axis] *= 2;
    }
  }

  /// Along `replicatedAxis`, if given, the inputs all get the same elements.
  void spread(InputDim input, const Shape &counts, const Shape &order,
              int64_t replicatedAxis = -1) {
    assert(counts.size() == covered.size() && order.size() == covered.size());
    for (int64_t axis : order) {
      if (axis != replicatedAxis)
        spread(input, axis, counts[axis]);
      else
        skip(input, counts[axis]);
    }
  }

  /// Adds bits that change nothing, for copies or for padding.
  void skip(InputDim input, int64_t count) {
    for (; count > 1; count /= 2)
      layout[input].push_back(0);
  }

  /// Rows of shared memory, each rotated by XOR with its phase.
  void swizzleRows(size_t rowAxis, int64_t rows, size_t columnAxis, int64_t vec, int64_t perPhase,
                   int64_t maxPhase, bool rotates = false) {
    for (int64_t row = 1; row < rows; row *= 2) {
      spread(InputDim::Offset, rowAxis, 2);
      int64_t phase = row / perPhase ^ (rotates ? row / perPhase / maxPhase : 0);
      layout[InputDim::Offset].back() ^= stepAlong(columnAxis, vec * (phase % maxPhase));
    }
  }

  /// Places copies of what is covered so far. Each step counts in such tiles along each dim.
  void placeTiles(const MatrixCoreEncoding &cores, int64_t replicatedAxis = -1) {
    Shape tile = covered;
    for (InputDim input : {InputDim::Register, InputDim::Warp}) {
      for (Shape step : input == InputDim::Warp ? cores.tileWarps : cores.tileRegisters) {
        for (int64_t axis = 0; axis < std::ssize(step); ++axis) {
          step[axis] *= axis == replicatedAxis ? 0 : tile[axis];
          covered[axis] =
              std::max<int64_t>(covered[axis], 2 * std::bit_floor<uint64_t>(step[axis]));
        }
        if (uint32_t basis = wrappedIndex(step, layout.shape); basis || input == InputDim::Warp)
          layout[input].push_back(basis);
      }
    }
  }

  /// Goes on along one dim to the tensor's edge.
  void extend(InputDim input, int64_t axis) {
    spread(input, axis, layout.shape[axis] / covered[axis]);
  }

  /// Repeats the pattern until the tensor is covered.
  LinearLayout fill(InputDim input, const Shape &order) {
    for (int64_t axis : order)
      extend(input, axis);
    assert(layout.coversTensor());
    return layout;
  }

private:
  uint32_t stepAlong(size_t axis, int64_t distance) const {
    Shape coordinates(layout.shape.size());
    coordinates[axis] = distance;
    return wrappedIndex(coordinates, layout.shape);
  }

  LinearLayout layout;
  Shape covered;
};

/// The last two dims, in either order, and then the batch dims.
Shape matrixOrder(size_t rank, bool rowMajor) {
  Shape order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (!rowMajor)
    std::swap(order[0], order[1]);
  return order;
}

int64_t depthAxis(DotOperand operand, size_t rank) {
  return static_cast<int64_t>(rank) - (operand == DotOperand::Left ? 1 : 2);
}

/// One warp's fragment: 8 groups of 4 lanes, each lane with `run` neighbours along `order[0]`.
void spreadFragment(Tiling &tiling, const Shape &order, int64_t run, int64_t outer, int64_t runs) {
  tiling.spread(InputDim::Register, order[0], run);
  tiling.spread(InputDim::Lane, order[0], 4);
  tiling.spread(InputDim::Lane, order[1], 8);
  tiling.spread(InputDim::Register, order[1], outer / 8);
  tiling.spread(InputDim::Register, order[0], runs);
}

/// A warp group's four warps lie along the rows.
Shape warpOrder(const MmaEncoding &mma) {
  return matrixOrder(mma.warpsPerCta.size(), mma.version == 2);
}

} // namespace

uint32_t wrappedIndex(const Shape &coordinates, const Shape &shape) {
  assert(coordinates.size() == shape.size());
  uint32_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    index = index * shape[axis] + coordinates[axis] % shape[axis];
  return index;
}

Shape ClusterEncoding::partOf(const Shape &shape) const {
  Shape part = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    uint64_t steps = 0;
    for (const Shape &basis : bases)
      steps |= basis[axis];
    part[axis] = std::max<int64_t>(shape[axis] >> std::bit_width(steps), 1);
  }
  return part;
}

LinearLayout ClusterEncoding::spread(const LinearLayout &part, const Shape &shape) const {
  LinearLayout whole{shape, part.bases};
  Shape coordinates(shape.size());
  for (LinearLayout::Bases &ofInput : whole.bases) {
    for (uint32_t &basis : ofInput) {
      for (size_t axis = shape.size(); axis-- > 0; basis /= part.shape[axis])
        coordinates[axis] = basis % part.shape[axis];
      basis = wrappedIndex(coordinates, shape);
    }
  }
  for (const Shape &basis : bases) {
    std::ranges::transform(basis, part.shape, coordinates.begin(), std::multiplies());
    whole[InputDim::Block].push_back(wrappedIndex(coordinates, shape));
  }
  return whole;
}

LinearLayout blockedLayout(const BlockedEncoding &blocked, const Shape &shape) {
  Tiling tiling(shape);
  tiling.spread(InputDim::Register, blocked.sizePerThread, blocked.order);
  tiling.spread(InputDim::Lane, blocked.threadsPerWarp, blocked.order);
  tiling.spread(InputDim::Warp, blocked.warpsPerCta, blocked.order);
  return tiling.fill(InputDim::Register, blocked.order);
}

LinearLayout mmaLayout(const MmaEncoding &mma, const Shape &shape) {
  Shape order = matrixOrder(shape.size(), true);
  Tiling tiling(shape);
  spreadFragment(tiling, order, 2, mma.rows, mma.columns / 8);
  tiling.spread(InputDim::Warp, mma.warpsPerCta, warpOrder(mma));
  return tiling.fill(InputDim::Register, order);
}

LinearLayout matrixCoreLayout(const MatrixCoreEncoding &cores, const Shape &shape) {
  Shape order = matrixOrder(shape.size(), !cores.isTransposed);
  int64_t groups = cores.lanes / cores.columns;
  Tiling tiling(shape);
  tiling.spread(InputDim::Register, order[1], cores.run);
  tiling.spread(InputDim::Lane, order[0], cores.columns);
  tiling.spread(InputDim::Lane, order[1], groups);
  tiling.spread(InputDim::Register, order[1], cores.rows / cores.run / groups);
  size_t inInstruction = std::bit_width<uint64_t>(cores.rows / groups) - 1;
  tiling.placeTiles(cores);
  LinearLayout layout = tiling.fill(InputDim::Register, matrixOrder(shape.size(), true));
  // An MFMA's tiles go along the whole of a row first.
  if (LinearLayout::Bases &registers = layout[InputDim::Register]; cores.lanes == 64) {
    LinearLayout::Bases tiles(registers.begin() + inInstruction, registers.end());
    auto isAlongRow = [&](uint32_t basis) { return basis < shape.back(); };
    auto rest = llvm::copy_if(tiles, registers.begin() + inInstruction, isAlongRow);
    std::ranges::remove_copy_if(tiles, rest, isAlongRow);
  }
  return layout;
}

LinearLayout operandLayout(const MatrixCoreEncoding &result, DotOperand operand, int64_t kWidth,
                           const Shape &shape) {
  bool left = operand == DotOperand::Left;
  Shape order = matrixOrder(shape.size(), left);
  int64_t lines = left != result.isTransposed ? result.rows : result.columns;
  Tiling tiling(shape);
  tiling.spread(InputDim::Register, order[0], kWidth);
  tiling.spread(InputDim::Lane, order[1], lines);
  if (result.copiesFactors)
    tiling.skip(InputDim::Lane, result.lanes / lines);
  else
    tiling.spread(InputDim::Lane, order[0], result.lanes / lines);
  tiling.extend(InputDim::Register, order[0]);
  tiling.placeTiles(result, order[0]);
  return tiling.fill(InputDim::Register, order);
}

LinearLayout operandLayout(const BlockedEncoding &result, DotOperand operand, const Shape &shape) {
  int64_t depth = depthAxis(operand, shape.size());
  Shape sizePerThread = result.sizePerThread;
  sizePerThread[depth] = shape[depth];
  Tiling tiling(shape);
  tiling.spread(InputDim::Register, sizePerThread, result.order);
  tiling.spread(InputDim::Lane, result.threadsPerWarp, result.order, depth);
  tiling.spread(InputDim::Warp, result.warpsPerCta, result.order, depth);
  return tiling.fill(InputDim::Register, result.order);
}

LinearLayout operandLayout(const MmaEncoding &result, DotOperand operand, int64_t kWidth,
                           const Shape &shape) {
  bool left = operand == DotOperand::Left;
  Shape order = matrixOrder(shape.size(), left);
  Tiling tiling(shape);
  // The 8-row instruction, for fp64, is half as deep as the others.
  spreadFragment(tiling, order, kWidth, left ? result.rows : 8, result.rows == 8 ? 1 : 2);
  tiling.spread(InputDim::Warp, result.warpsPerCta, warpOrder(result),
                depthAxis(operand, shape.size()));
  return tiling.fill(InputDim::Register, order);
}

LinearLayout sliceLayout(const LinearLayout &parent, size_t axis) {
  assert(parent.shape[axis] == 1 && "dropping the dim changes no element's index");
  LinearLayout slice = parent.withoutRepeatedRegisters();
  slice.shape.erase(slice.shape.begin() + axis);
  return slice;
}

LinearLayout sharedLayout(const SwizzledEncoding &swizzled, const Shape &shape) {
  const Shape &order = swizzled.order;
  Tiling tiling(shape);
  tiling.spread(InputDim::Offset, order[0], shape[order[0]]);
  if (shape.size() > 1)
    tiling.swizzleRows(order[1], shape[order[1]], order[0], swizzled.vec, swizzled.perPhase,
                       swizzled.maxPhase, swizzled.rotates);
  return tiling.fill(InputDim::Offset, order);
}

LinearLayout sharedLayout(const CoreMatrixEncoding &cores, const Shape &shape) {
  // Higher ranks are laid out as the matrix whose rows are all dims but the contiguous one.
  int64_t columns = cores.transposed ? shape.front() : shape.back();
  int64_t rows = elementCount(shape) / columns;
  int64_t columnAxis = cores.transposed ? 0 : 1, rowAxis = 1 - columnAxis;
  Tiling tiling(cores.transposed ? Shape{columns, rows} : Shape{rows, columns});

  constexpr int64_t largestBox = 256;
  int64_t width = cores.swizzleBytes ? cores.swizzleBytes * 8 / cores.elementBits : largestBox;
  int64_t room = cores.padsFp4 ? 2 : 1;
  tiling.spread(InputDim::Offset, columnAxis, std::min(columns, width / room));
  if (cores.swizzleBytes)
    tiling.swizzleRows(rowAxis, rows, columnAxis, 128 / cores.elementBits / room,
                       128 / cores.swizzleBytes, cores.swizzleBytes / 16);
  LinearLayout layout = tiling.fill(InputDim::Offset, {rowAxis, columnAxis});
  layout.shape = shape;
  if (LinearLayout::Bases &offsets = layout[InputDim::Offset]; cores.padsFp4)
    offsets.insert(offsets.begin() + std::min<size_t>(offsets.size(), 3), 0);
  return layout;
}

LinearLayout tensorMemoryLayout(const TensorMemoryEncoding &blocks, const Shape &shape) {
  int64_t columns = std::min(blocks.blockColumns, shape[1]);
  Tiling tiling(shape);
  tiling.skip(InputDim::Offset, blocks.columnStride);
  if (blocks.blockRows == 128) {
    tiling.spread(InputDim::Lane, 0, 128);
    tiling.spread(InputDim::Offset, 1, columns);
    return tiling.fill(InputDim::Offset, {0, 1});
  }
  tiling.spread(InputDim::Lane, 0, 64);
  if (blocks.isForPairs) {
    // The upper 64 lanes have the right half of the block.
    tiling.spread(InputDim::Offset, 1, columns / 2);
    tiling.spread(InputDim::Lane, 1, 2);
    return tiling.fill(InputDim::Offset, {0, 1});
  }
  // A block takes half of each warp's 32 lanes. The next block, if there is one, takes the rest.
  tiling.spread(InputDim::Offset, 1, columns);
  tiling.spread(InputDim::Lane, shape[0] > 64 ? 0 : 1, 2);
  LinearLayout layout = tiling.fill(InputDim::Offset, {0, 1});
  LinearLayout::Bases &lanes = layout[InputDim::Lane];
  std::rotate(lanes.begin() + 4, lanes.end() - 1, lanes.end());
  return layout;
}

LinearLayout scalesLayout(bool goesAlongDepthFirst, const Shape &shape) {
  Tiling tiling(shape);
  tiling.spread(InputDim::Lane, 0, 32);
  // Each of the four warps has a copy.
  tiling.skip(InputDim::Lane, 4);
  tiling.spread(InputDim::Offset, 1, 4);
  tiling.spread(InputDim::Offset, 0, shape[0] > 64 ? 4 : 2);
  return tiling.fill(InputDim::Offset, goesAlongDepthFirst ? Shape{1, 0} : Shape{0, 1});
}

} // namespace trisect
