// Dots on each kind of unit: multiply-adds, mma.sync, wgmma and AMD's matrix cores.
#include "fuzz/generators/layout/SharedMemory.h"
#include "fuzz/generators/layout/Steps.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

class DotWriter {
public:
  DotWriter(IrWriter &ir, const std::optional<Tensor> &given)
      : ir(ir), random(ir.random), given(given) {}

  Tensor write() {
    bool hasWarpGroups = ir.draft.capability() == 90 && ir.warps >= 4 && ir.warps <= 8 &&
                         ir.draft.has(Ability::CoreMatrixLayouts) && ir.draft.setting.maxDim >= 64;
    if (hasWarpGroups && (!given || given->shape[0] == 64) && random.chance(50))
      return onWarpGroups();
    return random.chance(25) ? onMultiplyAdds() : onWarps();
  }

private:
  /// One instruction of the tensor cores takes 256 bits of each row.
  int64_t instructionDepth() const { return 256 / bitWidth(type); }

  void pickTensorCoreType() {
    type = given ? random.pick({F16, BF16, F32}) : random.pick({F16, F16, BF16, F32, I8, E5M2});
    if ((type == E5M2 && !ir.draft.hasFp8()) || instructionDepth() > ir.draft.maxDim)
      type = F16;
    resultType = type == I8 ? I32 : type == F16 && random.chance(20) ? F16 : F32;
  }

  void pickDims(int64_t leastDepth, int64_t most) {
    int64_t least = ir.draft.has(Ability::SmallDots) && random.chance(25) ? 1 : 16;
    most = std::min(most, ir.draft.maxDim);
    rows = given ? given->shape[0] : random.powerOfTwo(least, most);
    columns = random.powerOfTwo(least, most);
    depth = given ? given->shape[1] : random.powerOfTwo(leastDepth, std::max(leastDepth, most));
    if (!given && ir.draft.has(Ability::LinearLayouts) && random.chance(15))
      batch = {random.powerOfTwo(1, 4)};
  }

  Shape batched(int64_t outer, int64_t inner) const {
    Shape shape = batch;
    shape.insert(shape.end(), {outer, inner});
    return shape;
  }

  Shape shapeOf(DotOperand operand) const {
    return operand == DotOperand::Left ? batched(rows, depth) : batched(depth, columns);
  }

  Tensor source(DotOperand operand, const Layout &layout) {
    if (given && operand == DotOperand::Left)
      return ir.cast(*given, type);
    return ir.load({"", type, shapeOf(operand), layout}, Values::between(-2, 2));
  }

  /// Loaded as it is, converted from another layout, or read from shared memory.
  Tensor operandInRegisters(DotOperand operand, const Layout &result, int64_t kWidth) {
    Layout layout = result.operandOf(operand, kWidth);
    Shape shape = shapeOf(operand);
    if (!ir.draft.has(Ability::LinearLayouts)) {
      Tensor plain = source(operand, Layout::of(pickBlocked(ir.draft, 2, ir.warps)));
      return loadShared(ir, allocate(ir, plain, {{1, 1, 1, {1, 0}}}), layout);
    }
    Tensor value = source(operand, random.chance(35) ? layout : ir.pickLayout(shape));
    if (random.chance(50))
      return ir.convert(value, layout);
    return loadShared(ir, allocate(ir, value, pickSharedLayout(ir, value)), layout);
  }

  SharedTile operandInSharedMemory(DotOperand operand) {
    Shape shape = shapeOf(operand);
    bool isView = !(given && operand == DotOperand::Left) && random.chance(30);
    if (isView)
      std::ranges::reverse(shape);
    Layout layout = ir.pickLayout(shape);
    Tensor value = isView ? ir.load({"", type, shape, layout}, Values::between(-2, 2))
                          : source(operand, layout);
    // Only 16-bit operands may have their depth as the outer dim.
    bool depthIsRows = (operand == DotOperand::Right) != isView;
    std::optional<CoreMatrixEncoding> cores;
    if (bitWidth(type) == 16 && random.chance(50))
      cores = pickCoreMatrices(random, value, !depthIsRows);
    SharedTile tile =
        allocate(ir, value, {{}, cores ? cores : pickCoreMatrices(random, value, depthIsRows)});
    return isView ? transposeView(ir, tile) : tile;
  }

  Tensor accumulator(const Layout &layout, std::vector<std::string> traits) {
    Tensor like{"", resultType, batched(rows, columns), layout};
    traits.push_back(fmt::format("of {}", nameOf(type)));
    ir.cover("dot", like, std::move(traits));
    return random.chance(50) ? ir.constant(like, 0) : ir.load(like, {});
  }

  Tensor fromRegisters(const Layout &layout, int64_t kWidth) {
    Tensor left = operandInRegisters(DotOperand::Left, layout, kWidth);
    Tensor right = operandInRegisters(DotOperand::Right, layout, kWidth);
    Tensor sum = accumulator(layout, {fmt::format("k width {}", kWidth)});
    return ir.define(sum, fmt::format("tt.dot {}, {}, {}{} : {} * {} ->", left.name, right.name,
                                      sum.name, kWidth ? ", inputPrecision = tf32" : "",
                                      ir.typeOf(left), ir.typeOf(right)));
  }

  Tensor onMultiplyAdds() {
    type = resultType = random.pick({F32, F32, F16, F64});
    pickDims(16, 16);
    BlockedEncoding blocked = pickBlocked(ir.draft, batch.size() + 2, ir.warps);
    // Each register of the result takes a multiply-add for every step of the depth.
    if (blockedLayout(blocked, batched(rows, columns)).count(InputDim::Register) * depth > 256) {
      batch.clear();
      return onWarps();
    }
    return fromRegisters(Layout::of(blocked), 0);
  }

  Tensor onMatrixCores() {
    type = random.pick({F16, BF16});
    resultType = F32;
    pickDims(32, 64);
    std::optional<MatrixCores> cores = pickMatrixCores(ir.draft, batch.size() + 2, ir.warps);
    if (!cores || depth < cores->depth || ir.draft.maxDim < 32) {
      batch.clear();
      type = resultType = F32;
      pickDims(16, 16);
      return fromRegisters(Layout::of(BlockedEncoding{
                               {1, 1}, {ir.draft.warpSize() / 16, 16}, {ir.warps, 1}, {1, 0}}),
                           0);
    }
    // Triton gives these units no less than one instruction's tile.
    rows = given ? rows : std::max(rows, cores->side);
    columns = std::max(columns, cores->side);
    bool packsTwo = !cores->isWmma && depth > cores->depth && random.chance(30);
    return fromRegisters(Layout::of(*cores), cores->kWidth() * (packsTwo ? 2 : 1));
  }

  Tensor onWarps() {
    if (ir.draft.target().isAmd())
      return onMatrixCores();
    pickTensorCoreType();
    pickDims(instructionDepth(), ir.warps >= 4 ? 64 : 32);
    int64_t kWidth = 32 / bitWidth(type);
    if (ir.draft.has(Ability::LinearLayouts) && random.chance(30))
      kWidth = random.powerOfTwo(kWidth, depth / 8);
    return fromRegisters(Layout::of(pickMma(random, 2, batch.size() + 2, ir.warps)), kWidth);
  }

  Tensor onWarpGroups() {
    pickTensorCoreType();
    pickDims(instructionDepth(), 64);
    batch.clear();
    MmaEncoding mma = pickMma(random, 3, 2, ir.warps);
    if (given || ir.draft.setting.maxDim == 64)
      mma.warpsPerCta = {4, ir.warps / 4};
    rows = 16 * mma.warpsPerCta[0];
    columns = std::min(std::max<int64_t>(columns, 16), int64_t{64});
    mma.columns = std::min(mma.columns, columns / mma.warpsPerCta[1]);
    Layout layout = Layout::of(mma, instructionDepth());

    bool isInRegisters = random.chance(40);
    std::string leftName, leftType;
    if (isInRegisters) {
      Tensor left = operandInRegisters(DotOperand::Left, layout, 32 / bitWidth(type));
      leftName = left.name;
      leftType = ir.typeOf(left);
    } else {
      SharedTile left = operandInSharedMemory(DotOperand::Left);
      leftName = left.name;
      leftType = typeOf(ir, left);
    }
    SharedTile right = operandInSharedMemory(DotOperand::Right);
    Tensor sum =
        accumulator(layout, {isInRegisters ? "left in registers" : "left in shared memory"});
    ir.line("ttng.fence_async_shared {bCluster = false}");
    return ir.define(sum, fmt::format("ttng.warp_group_dot {}, {}, {} {{inputPrecision = 0 : i32, "
                                      "maxNumImpreciseAcc = {} : i32}} : {} * {} ->",
                                      leftName, right.name, sum.name,
                                      type == E5M2 ? random.pick({32, 1 << 30}) : 0, leftType,
                                      typeOf(ir, right)));
  }

  IrWriter &ir;
  Random &random;
  const std::optional<Tensor> &given;
  ScalarType type = F16, resultType = F32;
  /// Empty, or one dim.
  Shape batch;
  int64_t rows = 0, columns = 0, depth = 0;
};

} // namespace

Tensor dot(IrWriter &ir, const std::optional<Tensor> &value) {
  return DotWriter(ir, value).write();
}

} // namespace trisect::fuzz
