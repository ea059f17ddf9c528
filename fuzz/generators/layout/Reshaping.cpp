// The steps that move elements between registers.
#include "fuzz/generators/layout/Steps.h"

#include <utility>

namespace trisect::fuzz {
namespace {

using Kind = Layout::Kind;

/// Without linear layouts, only a blocked one has a name for what these steps make of it.
bool canFollow(const IrWriter &ir, const Tensor &value) {
  return value.layout.kind == Kind::Blocked || ir.draft.has(Ability::LinearLayouts);
}

Shape inverseOf(const Shape &order) {
  Shape inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i)
    inverse[order[i]] = static_cast<int64_t>(i);
  return inverse;
}

/// The layout of two tensors joined along a new last axis, with each pair in one thread.
Layout pairedLayout(const Tensor &half, size_t pairingRegister) {
  if (half.layout.isPlainBlocked()) {
    const BlockedEncoding &blocked = half.layout.blocked;
    size_t last = half.rank();
    return Layout::of(BlockedEncoding{withAxis(blocked.sizePerThread, last, 2),
                                      withAxis(blocked.threadsPerWarp, last, 1),
                                      withAxis(blocked.warpsPerCta, last, 1),
                                      withAxis(blocked.order, 0, static_cast<int64_t>(last))});
  }
  LinearLayout paired = half.layout.placement(half.shape);
  paired.shape.push_back(2);
  for (LinearLayout::Bases &bases : paired.bases)
    for (uint32_t &basis : bases)
      basis *= 2;
  LinearLayout::Bases &registers = paired[InputDim::Register];
  registers.insert(registers.begin() + pairingRegister % (registers.size() + 1), 1);
  return Layout::of(paired);
}

/// A layout with no warps along the axis, so that a gather stays within each warp.
std::optional<Layout> warpLocalLayout(IrWriter &ir, const Shape &shape, size_t axis) {
  if (shape.size() == 1 && ir.warps > 1)
    return std::nullopt;
  BlockedEncoding blocked = pickBlocked(ir.draft, shape.size(), ir.warps);
  int64_t moved = std::exchange(blocked.warpsPerCta[axis], 1);
  blocked.warpsPerCta[(axis + 1) % shape.size()] *= moved;
  return Layout::of(blocked);
}

} // namespace

Stepped convertLayout(IrWriter &ir, const Tensor &value) {
  Layout layout = ir.pickLayout(value.shape);
  // Unrelated layouts meet in shared memory. Near ones take shuffles, or only other registers.
  if (ir.draft.has(Ability::LinearLayouts) && ir.random.chance(35)) {
    LinearLayout near = value.layout.placement(value.shape);
    for (int64_t swaps = ir.random.between(1, 3); swaps > 0; --swaps) {
      auto &one = near[ir.random.pick({InputDim::Register, InputDim::Lane})];
      auto &other = near[ir.random.pick({InputDim::Register, InputDim::Lane})];
      if (one.empty() || other.empty())
        continue;
      size_t first = ir.random.below(one.size());
      std::swap(one[first], other[ir.random.below(other.size())]);
    }
    layout = Layout::of(near);
  }
  ir.cover("convert", value, {"to " + layout.family()});
  return ir.convert(value, layout);
}

Stepped transpose(IrWriter &ir, const Tensor &value) {
  Shape order = ir.random.permutation(value.rank());
  if (std::ranges::is_sorted(order) || !canFollow(ir, value))
    return std::nullopt;
  ir.cover("transpose", value);
  const BlockedEncoding &blocked = value.layout.blocked;
  Layout layout = !value.layout.isPlainBlocked()
                      ? Layout::of(transposed(value.layout.placement(value.shape), order))
                      : Layout::of(BlockedEncoding{permuted(blocked.sizePerThread, order),
                                                   permuted(blocked.threadsPerWarp, order),
                                                   permuted(blocked.warpsPerCta, order),
                                                   permuted(inverseOf(order), blocked.order)});
  return ir.derive({"", value.type, permuted(value.shape, order), layout}, "tt.trans", value,
                   fmt::format(" {{order = array<i32: {}>}}", fmt::join(order, ", ")));
}

Stepped reshape(IrWriter &ir, const Tensor &value) {
  Shape shape = splitAmongAxes(ir.random, elementCount(value.shape), ir.random.between(1, 4));
  if (!ir.draft.has(Ability::LinearLayouts) || shape == value.shape ||
      std::ranges::max(shape) > ir.draft.setting.maxDim)
    return std::nullopt;
  ir.cover("reshape", value, {fmt::format("to rank {}", shape.size())});
  LinearLayout placed = value.layout.placement(value.shape);
  placed.shape = shape;
  return ir.derive({"", value.type, shape, Layout::of(placed)}, "tt.reshape", value);
}

Stepped broadcast(IrWriter &ir, const Tensor &value) {
  int64_t most = std::min(ir.draft.maxDim, mostElements / elementCount(value.shape));
  if (value.rank() > 3 || most < 2)
    return std::nullopt;
  // A linear layout is made for one shape, so its slice can't be broadcast to just any.
  bool isReady = value.layout.kind == Kind::Slice && value.layout.root().kind != Kind::Linear;
  size_t axis = isReady ? value.layout.axis : ir.random.below(value.rank() + 1);
  Shape shape = withAxis(value.shape, axis, ir.random.powerOfTwo(2, most));
  Tensor result{"", value.type, shape, isReady ? *value.layout.parent : ir.pickLayout(shape)};
  ir.cover("broadcast", result, {"from " + value.layout.family()});
  Tensor thin = ir.derive(result.shaped(withDim(shape, axis, 1)), "tt.expand_dims",
                          ir.convert(value, result.layout.sliced(axis)),
                          fmt::format(" {{axis = {} : i32}}", axis));
  return ir.derive(result, "tt.broadcast", thin);
}

Stepped join(IrWriter &ir, const Tensor &value) {
  if (value.rank() > 3 || elementCount(value.shape) * 2 > mostElements || !canFollow(ir, value))
    return std::nullopt;
  ir.cover("join", value);
  Tensor other = ir.load(value, ir.pickValues(value.type));
  return ir.derive({"", value.type, withAxis(value.shape, value.rank(), 2), pairedLayout(value, 0)},
                   "tt.join", value, ", " + other.name);
}

Stepped split(IrWriter &ir, const Tensor &value) {
  bool isPaired = value.rank() > 1 && value.shape.back() == 2;
  if (!isPaired && (value.rank() > 3 || elementCount(value.shape) * 2 > mostElements))
    return std::nullopt;
  Tensor half = value;
  if (isPaired) {
    half.shape.pop_back();
    half.layout = ir.pickLayout(half.shape);
  }
  if (!canFollow(ir, half))
    return std::nullopt;
  ir.cover("split", half);
  Layout layout = pairedLayout(half, ir.random.below(8));
  Tensor pairs = isPaired ? ir.convert(value, layout)
                          : ir.load({"", value.type, withAxis(half.shape, half.rank(), 2), layout},
                                    ir.pickValues(value.type));
  if (!isPaired)
    ir.store(value);
  Tensor left = half, right = half;
  left.name = ir.freshName();
  right.name = ir.freshName();
  ir.line(fmt::format("{}, {} = tt.split {} : {} -> {}", left.name, right.name, pairs.name,
                      ir.typeOf(pairs), ir.typeOf(half)));
  ir.store(left);
  return right;
}

Stepped unpackNibbles(IrWriter &ir, const Tensor &value) {
  size_t axis = ir.random.below(value.rank());
  Shape shape = withDim(value.shape, axis, value.shape[axis] * 2);
  if (!ir.draft.has(Ability::Nibbles) || isFloat(value.type) ||
      shape[axis] > ir.draft.setting.maxDim || elementCount(shape) > mostElements)
    return std::nullopt;
  ir.cover("fp4", value);
  // The two halves of a byte are neighbours along the axis, in neighbouring registers.
  uint32_t stride = wrappedIndex(withDim(Shape(shape.size(), 0), axis, 1), shape);
  LinearLayout placed = value.layout.placement(value.shape);
  placed.shape = shape;
  for (LinearLayout::Bases &bases : placed.bases)
    for (uint32_t &basis : bases)
      basis += basis - basis % stride;
  placed[InputDim::Register].insert(placed[InputDim::Register].begin(), stride);
  return ir.derive(
      {"", ir.random.pick({ScalarType::F16, ScalarType::BF16}), shape, Layout::of(placed)},
      "ttg.fp4_to_fp", ir.cast(value, ScalarType::I8), fmt::format(" {{axis = {} : i32}}", axis));
}

Stepped gather(IrWriter &ir, const Tensor &value) {
  size_t axis = ir.random.below(value.rank());
  Shape shape = value.shape;
  if (ir.random.chance(60))
    shape[axis] = ir.random.powerOfTwo(1, ir.draft.maxDim);
  if (!ir.draft.has(Ability::GatherOp) || elementCount(shape) > mostElements / 2)
    return std::nullopt;
  Tensor source = value;
  Layout layout =
      shape == value.shape && ir.random.chance(60) ? value.layout : ir.pickLayout(shape);
  if (auto local = ir.random.chance(30) ? warpLocalLayout(ir, shape, axis) : std::nullopt) {
    // Shuffles take time that grows with the square of the registers.
    if (local->placement(shape).count(InputDim::Register) *
            local->placement(value.shape).count(InputDim::Register) >
        256)
      return std::nullopt;
    source = ir.convert(value, layout = *local);
  }
  ScalarType indexType = ir.random.pick(
      {ScalarType::I32, ScalarType::I32, ScalarType::I32, ScalarType::I16, ScalarType::I64});
  ir.cover("gather", source,
           {"by " + layout.family(), fmt::format("{} indices", nameOf(indexType))});
  Tensor indices =
      ir.load({"", indexType, shape, layout}, Values::between(0, value.shape[axis] - 1));
  return ir.define(indices.as(value.type),
                   fmt::format("tt.gather {}[{}] {{axis = {} : i32}} : ({}, {}) ->", source.name,
                               indices.name, axis, ir.typeOf(source), ir.typeOf(indices)));
}

} // namespace trisect::fuzz
