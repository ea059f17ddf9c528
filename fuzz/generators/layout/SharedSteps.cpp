// The steps that go through shared memory.
#include "fuzz/generators/layout/SharedMemory.h"
#include "fuzz/generators/layout/Steps.h"

namespace trisect::fuzz {
namespace {

bool hasViews(const IrWriter &ir) { return ir.draft.has(Ability::CoreMatrixLayouts); }

/// The tile, a part of it, or either transposed.
SharedTile pickView(IrWriter &ir, SharedTile tile, std::vector<std::string> &traits) {
  traits.push_back(tile.layout.family());
  for (int cuts = 0; cuts < 2 && ir.draft.has(Ability::ViewSlice) && ir.random.chance(40); ++cuts)
    if (std::optional<SharedTile> slice = sliceView(ir, tile)) {
      tile = *slice;
      traits.emplace_back("sliced");
    }
  if (hasViews(ir) && tile.shape.size() == 2 && tile.layout.padding.empty() &&
      !tile.layout.swizzled.rotates && ir.random.chance(30)) {
    tile = transposeView(ir, tile);
    traits.emplace_back("transposed");
  }
  return tile;
}

Tensor gatherFrom(IrWriter &ir, const SharedTile &tile, const std::vector<std::string> &traits) {
  size_t axis = ir.random.below(tile.shape.size());
  Tensor indices = ir.load({"", ScalarType::I32, tile.shape, ir.pickLayout(tile.shape)},
                           Values::between(0, tile.shape[axis] - 1));
  ir.cover("shared gather", indices.as(tile.type), traits);
  return ir.define(indices.as(tile.type),
                   fmt::format("ttg.local_gather {}[{}] {{axis = {} : i32}} : {}, {} ->", tile.name,
                               indices.name, axis, typeOf(ir, tile), ir.typeOf(indices)));
}

/// Each element goes to a place of its own.
void scatterInto(IrWriter &ir, const Tensor &value, const SharedTile &tile) {
  size_t axis = ir.random.below(value.rank());
  Tensor positions = ir.coordinates(value, axis);
  Tensor indices = ir.binary("arith.xori", positions,
                             ir.constant(positions, ir.random.between(0, value.shape[axis] - 1)));
  ir.line(fmt::format("ttg.local_scatter {}[{}], {} {{axis = {} : i32}} : {}, {}, {}", tile.name,
                      indices.name, value.name, axis, typeOf(ir, tile), ir.typeOf(indices),
                      ir.typeOf(value)));
}

bool mayIndex(IrWriter &ir) { return ir.draft.has(Ability::SharedGather) && ir.random.chance(15); }

Tensor readSome(IrWriter &ir, const SharedTile &whole) {
  std::vector<std::string> traits;
  SharedTile tile = pickView(ir, whole, traits);
  if (mayIndex(ir))
    return gatherFrom(ir, tile, traits);
  Tensor result = loadShared(ir, tile,
                             hasViews(ir) ? ir.pickLayout(tile.shape)
                                          : Layout::of(pickBlocked(ir.draft, 2, ir.warps)));
  ir.cover("shared load", result, traits);
  return result;
}

void overwriteSome(IrWriter &ir, const SharedTile &whole) {
  std::vector<std::string> traits;
  SharedTile tile = pickView(ir, whole, traits);
  Tensor value =
      ir.load({"", tile.type, tile.shape, ir.pickLayout(tile.shape)}, ir.pickValues(tile.type));
  bool scatters = mayIndex(ir);
  ir.cover(scatters ? "shared scatter" : "shared overwrite", value, traits);
  (scatters ? scatterInto : storeShared)(ir, value, tile);
}

} // namespace

Stepped throughSharedMemory(IrWriter &ir, const Tensor &value) {
  bool isPlainMatrix = value.rank() == 2 && value.layout.kind == Layout::Kind::Blocked;
  // To order CTAs is the kernel's own job, which the Gluon generator does.
  if (value.type == ScalarType::I1 || ir.draft.ctas > 1 || (!hasViews(ir) && !isPlainMatrix))
    return std::nullopt;
  Random &random = ir.random;
  SharedLayout layout = pickSharedLayout(ir, value);
  ir.cover("shared store", value, {layout.family()});
  if (!hasViews(ir) || random.chance(45))
    return readSome(ir, allocate(ir, value, layout));
  SharedTile tile = allocateEmpty(ir, value, layout);
  storeShared(ir, value, tile);
  // Accesses that may overlap need barriers between them, and a step's own memory must lie apart.
  for (int left = random.pick({0, 0, 1, 1, 2}); left > 0; --left)
    if (random.chance(60))
      overwriteSome(ir, tile);
    else
      ir.store(random.chance(50) ? readSome(ir, tile) : *convertLayout(ir, value));
  return readSome(ir, tile);
}

Stepped copyAsynchronously(IrWriter &ir, const Tensor &like) {
  // One copy moves at least 4 bytes. AMD's can only write a wave's elements side by side.
  if (!ir.draft.has(Ability::ViewIndex) || bitWidth(like.type) < 32 || ir.draft.ctas > 1 ||
      ir.draft.target().isAmd())
    return std::nullopt;
  SharedLayout layout = pickSharedLayout(ir, like);
  Access from = ir.access("in", like, ir.pickValues(like.type), true);
  ir.cover("async copy", like, {layout.family(), from.mask ? "masked" : "unmasked"});
  std::string masking =
      from.mask ? fmt::format(" mask {} other {}", from.mask->name, ir.constant(like, 0).name) : "";
  SharedTile tile = allocateEmpty(ir, like, layout);
  ir.define(fmt::format("ttg.async_copy_global_to_local {}, {}{} : {} -> {}", from.pointers.name,
                        tile.name, masking, ir.typeOf(from.pointers), typeOf(ir, tile)));
  ir.define("ttg.async_commit_group");
  ir.define("ttg.async_wait {num = 0 : i32}");
  return loadShared(ir, tile, ir.pickLayout(like.shape));
}

} // namespace trisect::fuzz
