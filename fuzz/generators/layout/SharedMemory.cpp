#include "fuzz/generators/layout/SharedMemory.h"

namespace trisect::fuzz {
namespace {

std::string nameOf(IrWriter &ir, const SharedLayout &layout) {
  if (const std::optional<CoreMatrixEncoding> &cores = layout.cores)
    return ir.alias("shared",
                    fmt::format("#ttg.nvmma_shared<{{swizzlingByteWidth = {}, transposed "
                                "= {}, elementBitWidth = {}}}>",
                                cores->swizzleBytes, cores->transposed, cores->elementBits));
  if (layout.linear)
    return ir.alias("shared", fmt::format("#ttg.shared_linear<{{offset = {}}}, alignment = 16>",
                                          basesOf(*layout.linear, InputDim::Offset)));
  if (!layout.padding.empty())
    return ir.alias("shared", fmt::format("#ttg.padded_shared<{}>", layout.padding));
  const SwizzledEncoding &swizzled = layout.swizzled;
  bool isNewer = ir.draft.has(Ability::CoreMatrixLayouts);
  return ir.alias(
      "shared",
      fmt::format("#{}.{}<{{vec = {}, perPhase = {}, maxPhase = {}, order = [{}]{}}}>", ir.dialect,
                  swizzled.rotates ? "amd_rotating_shared"
                  : isNewer        ? "swizzled_shared"
                                   : "shared",
                  swizzled.vec, swizzled.perPhase, swizzled.maxPhase,
                  fmt::join(swizzled.order, ", "), isNewer ? "" : ", hasLeadingOffset = false"));
}

SharedTile view(IrWriter &ir, SharedTile result, std::string_view operation,
                const SharedTile &source, std::string_view rest) {
  result.name = ir.define(fmt::format("ttg.{} {}{} : {} -> {}", operation, source.name, rest,
                                      typeOf(ir, source), typeOf(ir, result)));
  return result;
}

/// Any order of the index's bits, a few of which also flip lower ones.
LinearLayout pickLinearOffsets(Random &random, const Shape &shape) {
  LinearLayout layout{shape};
  LinearLayout::Bases &bases = layout[InputDim::Offset];
  for (uint32_t bit = 1; bit < elementCount(shape); bit *= 2)
    bases.push_back(bit);
  for (size_t place = random.below(4); place < bases.size(); ++place)
    std::swap(bases[place], bases[place + random.below(bases.size() - place)]);
  for (size_t place = bases.size(); place-- > 1;)
    bases[place] ^= random.chance(25) ? bases[random.below(place)] : 0;
  return layout;
}

} // namespace

std::string SharedLayout::family() const {
  return cores              ? "core matrices"
         : linear           ? "linear offsets"
         : swizzled.rotates ? "rotating"
         : padding.empty()  ? "swizzled"
                            : "padded";
}

LinearLayout SharedLayout::placement(const Shape &shape) const {
  return cores ? sharedLayout(*cores, shape) : linear ? *linear : sharedLayout(swizzled, shape);
}

SwizzledEncoding pickSwizzled(Random &random, const Shape &shape) {
  Shape order = random.chance(50) ? rowMajorOrder(shape.size()) : random.permutation(shape.size());
  if (shape.size() == 1 || random.chance(20))
    return {1, 1, 1, order};
  return {random.powerOfTwo(1, 16), random.powerOfTwo(1, 4), random.powerOfTwo(1, 8), order};
}

std::optional<CoreMatrixEncoding> pickCoreMatrices(Random &random, const Tensor &matrix,
                                                   bool isTransposed) {
  int64_t rowBytes = matrix.shape[isTransposed ? 0 : 1] * byteSize(matrix.type);
  if (rowBytes < 32 || matrix.shape[isTransposed ? 1 : 0] < 8)
    return std::nullopt;
  return {{random.powerOfTwo(32, std::min<int64_t>(rowBytes, 128)), bitWidth(matrix.type),
           isTransposed}};
}

SharedLayout pickSharedLayout(IrWriter &ir, const Tensor &value) {
  Random &random = ir.random;
  SharedLayout layout{pickSwizzled(random, value.shape)};
  int64_t count = elementCount(value.shape);
  bool isForMatrices =
      ir.draft.has(Ability::CoreMatrixLayouts) && value.rank() == 2 && random.chance(40);
  if (isForMatrices && ir.draft.target().isAmd())
    layout.swizzled.rotates = random.chance(40);
  else if (isForMatrices)
    layout.cores = pickCoreMatrices(random, value, random.chance(50));
  if (layout.cores || layout.swizzled.rotates || count < 4)
    return layout;
  if (ir.draft.has(Ability::LinearOffsets) && random.chance(25)) {
    layout.linear = pickLinearOffsets(random, value.shape);
  } else if (ir.draft.has(Ability::PaddedLayouts) && random.chance(20)) {
    layout.swizzled = {1, 1, 1, layout.swizzled.order};
    int64_t interval = random.powerOfTwo(2, count);
    layout.padding =
        fmt::format("[{}:+{}] {{order = [{}], shape = [{}]}}", interval, random.powerOfTwo(1, 8),
                    fmt::join(layout.swizzled.order, ", "), fmt::join(value.shape, ", "));
  }
  return layout;
}

std::string typeOf(IrWriter &ir, const SharedTile &tile) {
  return fmt::format(
      "!{}.memdesc<{}x{}, {}{}{}{}>", ir.draft.has(Ability::ShortDialectNames) ? "ttg" : "tt",
      fmt::join(tile.shape, "x"), irName(tile.type), nameOf(ir, tile.layout),
      ir.draft.has(Ability::MemorySpaces)
          ? ", " + ir.alias("smem", fmt::format("#{}.shared_memory", ir.dialect))
          : "",
      tile.isMutable ? ", mutable" : "",
      tile.allocation.empty() ? "" : fmt::format(", {}", fmt::join(tile.allocation, "x")));
}

SharedTile allocate(IrWriter &ir, const Tensor &contents, const SharedLayout &layout) {
  SharedTile tile{"", contents.type, contents.shape, layout};
  tile.name = ir.define(fmt::format("{}.local_alloc {} : ({}) -> {}", ir.dialect, contents.name,
                                    ir.typeOf(contents), typeOf(ir, tile)));
  return tile;
}

SharedTile allocateEmpty(IrWriter &ir, const Tensor &like, const SharedLayout &layout) {
  SharedTile tile{"", like.type, like.shape, layout, true}, whole = tile;
  int64_t buffers = ir.draft.has(Ability::ViewIndex) ? ir.random.pick({1, 1, 2, 3}) : 1;
  if (buffers > 1)
    whole.shape = withAxis(like.shape, 0, buffers);
  whole.name = ir.define(fmt::format("{}.local_alloc : () -> {}", ir.dialect, typeOf(ir, whole)));
  if (buffers == 1)
    return whole;
  std::string index = ir.draft.addScalar("buffer", ir.random.between(0, buffers - 1));
  return view(ir, tile, "memdesc_index", whole, fmt::format("[%{}]", index));
}

void storeShared(IrWriter &ir, const Tensor &value, const SharedTile &tile) {
  ir.line(fmt::format("ttg.local_store {}, {} : {} -> {}", value.name, tile.name, ir.typeOf(value),
                      typeOf(ir, tile)));
}

Tensor loadShared(IrWriter &ir, const SharedTile &tile, const Layout &layout) {
  return ir.define(
      {"", tile.type, tile.shape, layout},
      fmt::format("{}.local_load {} : {} ->", ir.dialect, tile.name, typeOf(ir, tile)));
}

SharedTile transposeView(IrWriter &ir, const SharedTile &tile) {
  SharedTile result = tile;
  std::ranges::reverse(result.shape);
  std::ranges::reverse(result.allocation);
  std::ranges::reverse(result.layout.swizzled.order);
  if (result.layout.cores)
    result.layout.cores->transposed ^= true;
  if (result.layout.linear)
    result.layout.linear = transposed(*result.layout.linear, {1, 0});
  return view(ir, result, "memdesc_trans", tile, " {order = array<i32: 1, 0>}");
}

std::optional<SharedTile> sliceView(IrWriter &ir, const SharedTile &tile) {
  size_t axis = ir.random.below(tile.shape.size());
  int64_t dim = ir.random.powerOfTwo(1, tile.shape[axis]);
  const Shape &whole = tile.allocation.empty() ? tile.shape : tile.allocation;
  LinearLayout placed = tile.layout.placement(whole);
  Shape origin(tile.shape.size(), 0);
  for (int64_t step = dim; step < tile.shape[axis]; step *= 2)
    if (!std::ranges::count(placed[InputDim::Offset],
                            wrappedIndex(withDim(origin, axis, step), whole)))
      return std::nullopt;
  if (dim == tile.shape[axis])
    return std::nullopt;
  origin[axis] = dim * ir.random.between(0, tile.shape[axis] / dim - 1);
  SharedTile result = tile;
  result.allocation = whole;
  result.shape[axis] = dim;
  return view(ir, result, "memdesc_subslice", tile, fmt::format("[{}]", fmt::join(origin, ", ")));
}

} // namespace trisect::fuzz
