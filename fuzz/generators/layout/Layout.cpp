#include "fuzz/generators/layout/Layout.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

using Kind = Layout::Kind;

constexpr InputDim threadInputs[] = {InputDim::Register, InputDim::Lane, InputDim::Warp,
                                     InputDim::Block};

Shape coordinatesOf(uint32_t element, const Shape &shape) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    coordinates[axis] = element % shape[axis];
  return coordinates;
}

/// On a smaller shape, the registers that would lie outside it are gone, and threads repeat.
LinearLayout shrunk(const LinearLayout &layout, const Shape &shape) {
  LinearLayout result{shape};
  for (InputDim input : threadInputs)
    for (uint32_t basis : layout[input]) {
      uint32_t wrapped = wrappedIndex(coordinatesOf(basis, layout.shape), shape);
      if (wrapped || !basis || input != InputDim::Register)
        result[input].push_back(wrapped);
    }
  return result;
}

/// Deals the bits of an element's index out to lanes, warps and registers.
LinearLayout pickLinear(Draft &draft, const Shape &shape, int64_t warps) {
  Random &random = draft.random;
  LinearLayout::Bases bits;
  for (uint32_t bit = 1; bit < elementCount(shape); bit *= 2)
    bits.push_back(bit);
  // Neighbours in one thread's registers are what loads and stores are vectorised over.
  size_t run = random.chance(50) ? std::min(random.below(4), bits.size()) : 0;
  LinearLayout layout{shape};
  layout[InputDim::Register].assign(bits.begin(), bits.begin() + run);
  bits.erase(bits.begin(), bits.begin() + run);
  random.shuffle(bits);
  for (auto [input, count] : {std::pair(InputDim::Lane, draft.warpSize()),
                              {InputDim::Warp, warps},
                              {InputDim::Block, draft.ctas}}) {
    for (; count > 1; count /= 2) {
      bool repeats = bits.empty() || random.chance(12);
      layout[input].push_back(repeats ? 0 : bits.back());
      if (!repeats)
        bits.pop_back();
    }
    random.shuffle(layout[input]);
  }
  LinearLayout::Bases &registers = layout[InputDim::Register];
  registers.insert(registers.end(), bits.begin(), bits.end());
  if (random.chance(8))
    registers.insert(registers.begin() + random.below(registers.size() + 1), 0);
  return layout;
}

Layout pickAnyLayout(Draft &draft, const Shape &shape, int64_t warps, bool maySlice) {
  Random &random = draft.random;
  size_t rank = shape.size();
  // Before linear layouts, only a dot could use an operand, and only a matrix could be sliced.
  bool isGeneral = draft.has(Ability::LinearLayouts);
  bool isMatrix = rank == 2 || (rank == 3 && isGeneral);
  if (maySlice && rank <= (isGeneral ? 3 : 1) && random.chance(rank == 1 ? 45 : 18)) {
    size_t axis = random.below(rank + 1);
    Shape whole = withAxis(shape, axis, random.powerOfTwo(1, 8));
    return pickAnyLayout(draft, whole, warps, random.chance(20)).sliced(axis);
  }
  auto spread = [&](Layout layout) {
    layout.cluster = pickCluster(draft, shape);
    return layout;
  };
  if (isMatrix && draft.target().isAmd() && random.chance(50)) {
    if (std::optional<MatrixCores> cores = pickMatrixCores(draft, rank, warps)) {
      Layout result = Layout::of(*cores);
      int64_t kWidth = cores->kWidth() * (cores->isWmma ? 1 : random.pick({1, 1, 2}));
      return random.chance(55)
                 ? result
                 : result.operandOf(random.pick({DotOperand::Left, DotOperand::Right}), kWidth);
    }
  }
  if (isMatrix && !draft.target().isAmd() && random.chance(45)) {
    bool hasWarpGroups = draft.capability() == 90 && rank == 2 && warps >= 4;
    int version = hasWarpGroups && random.chance(60) ? 3 : 2;
    Layout result = spread(Layout::of(pickMma(random, version, rank, warps)));
    if (!isGeneral || random.chance(55))
      return result;
    DotOperand operand = random.pick({DotOperand::Left, DotOperand::Right});
    if (random.chance(15))
      return Layout::of(pickBlocked(draft, rank, warps)).operandOf(operand, 0);
    return result.operandOf(version == 3 ? DotOperand::Left : operand, random.powerOfTwo(1, 8));
  }
  if (isGeneral && random.chance(40))
    return Layout::of(pickLinear(draft, shape, warps));
  return spread(Layout::of(pickBlocked(draft, rank, warps)));
}

std::string listOfLists(const std::vector<Shape> &lists) {
  return fmt::format("[{}]", fmt::join(llvm::map_range(lists, listOf), ", "));
}

std::string spellingOf(const MatrixCores &cores) {
  if (cores.isWmma)
    return fmt::format(
        "#ttg.amd_wmma<{{version = {}, isTranspose = {}, ctaLayout = {{warp = {}}}}}>",
        cores.version, cores.isTransposed, listOfLists(cores.encoding().tileWarps));
  return fmt::format(
      "#ttg.amd_mfma<{{version = {}, warpsPerCTA = {}, instrShape = {}, isTransposed "
      "= {}, tilesPerWarp = {}}}>",
      cores.version, listOf(cores.warpsPerCta), listOf({cores.side, cores.side, cores.depth}),
      cores.isTransposed, listOf(cores.tilesPerWarp));
}

} // namespace

std::string listOf(const Shape &numbers) { return fmt::format("[{}]", fmt::join(numbers, ", ")); }

MatrixCoreEncoding MatrixCores::encoding() const {
  bool isRdna3 = isWmma && version == 1;
  MatrixCoreEncoding encoded{side,         side,   isWmma ? 32 : 64, isRdna3 ? 1 : isWmma ? 8 : 4,
                             isTransposed, isRdna3};
  for (size_t axis = warpsPerCta.size(); axis-- > 0;)
    for (int64_t step = 1; step < tilesPerWarp[axis] * warpsPerCta[axis]; step *= 2)
      (step < tilesPerWarp[axis] ? encoded.tileRegisters : encoded.tileWarps)
          .push_back(withDim(Shape(warpsPerCta.size(), 0), axis, step));
  return encoded;
}

int64_t MatrixCores::kWidth() const { return isWmma ? (version == 1 ? 16 : 8) : side * depth / 64; }

Layout Layout::of(MatrixCores cores) {
  return {.kind = Kind::MatrixCores, .cores = std::move(cores)};
}

Layout Layout::of(BlockedEncoding blocked) { return {Kind::Blocked, std::move(blocked)}; }

Layout Layout::of(MmaEncoding mma, int64_t depth) { return {Kind::Mma, {}, std::move(mma), depth}; }

Layout Layout::of(LinearLayout linear) {
  return {.kind = Kind::Linear, .linear = std::move(linear)};
}

Layout Layout::sliced(size_t slicedAxis) const {
  return {.kind = Kind::Slice, .parent = std::make_shared<Layout>(*this), .axis = slicedAxis};
}

Layout Layout::operandOf(DotOperand which, int64_t width) const {
  return {.kind = Kind::Operand,
          .parent = std::make_shared<Layout>(*this),
          .operand = which,
          .kWidth = width};
}

std::string Layout::family() const {
  switch (kind) {
  case Kind::Blocked: return "blocked";
  case Kind::Mma: return fmt::format("mma{}", mma.version);
  case Kind::MatrixCores: return cores.isWmma ? "wmma" : "mfma";
  case Kind::Linear: return "linear";
  case Kind::Operand: return "operand of " + parent->family();
  case Kind::Slice: break;
  }
  if (parent->parent)
    return parent->kind == Kind::Slice ? "slice of slice" : "slice of operand";
  return "slice of " + parent->family();
}

Shape Layout::instructionShape() const {
  Shape instruction{mma.rows, mma.columns};
  if (mma.version == 3)
    instruction.push_back(mmaDepth);
  else if (mma.warpsPerCta.size() == 3)
    instruction.insert(instruction.begin(), 1);
  return instruction;
}

LinearLayout Layout::placement(const Shape &shape) const {
  switch (kind) {
  case Kind::Blocked: return cluster.spread(blockedLayout(blocked, cluster.partOf(shape)), shape);
  case Kind::Mma: return cluster.spread(mmaLayout(mma, cluster.partOf(shape)), shape);
  case Kind::MatrixCores: return matrixCoreLayout(cores.encoding(), shape);
  case Kind::Linear: return shrunk(linear, shape);
  case Kind::Slice: return sliceLayout(parent->placement(withAxis(shape, axis, 1)), axis);
  case Kind::Operand: break;
  }
  if (parent->kind == Kind::MatrixCores)
    return operandLayout(parent->cores.encoding(), operand, kWidth, shape);
  // Every CTA has the whole depth.
  ClusterEncoding split = parent->cluster;
  for (Shape &basis : split.bases)
    basis.end()[operand == DotOperand::Left ? -1 : -2] = 0;
  Shape part = split.partOf(shape);
  return split.spread(parent->kind == Kind::Mma ? operandLayout(parent->mma, operand, kWidth, part)
                                                : operandLayout(parent->blocked, operand, part),
                      shape);
}

std::string Layout::fit(const Shape &shape) const {
  LinearLayout placed = placement(shape);
  constexpr const char *names[] = {"registers", "lanes", "warps", "", "CTAs"};
  for (InputDim input : threadInputs)
    if (std::ranges::count(placed[input], 0))
      return fmt::format("repeats in {}", names[static_cast<size_t>(input)]);
  return "no repeats";
}

std::string Layout::spelling(std::string_view dialect, std::string_view parentName,
                             int64_t ctas) const {
  auto inCluster = [&](size_t rank) {
    return ctas > 1 ? ", CGALayout = " + basesOf(cluster, rank, ctas) : "";
  };
  switch (kind) {
  case Kind::Blocked:
    return fmt::format(
        "#{}.blocked<{{sizePerThread = {}, threadsPerWarp = {}, warpsPerCTA = {}, order = {}{}}}>",
        dialect, listOf(blocked.sizePerThread), listOf(blocked.threadsPerWarp),
        listOf(blocked.warpsPerCta), listOf(blocked.order), inCluster(blocked.order.size()));
  case Kind::Mma:
    return fmt::format("#{}.nvidia_mma<{{versionMajor = {}, versionMinor = 0, warpsPerCTA = {}{}, "
                       "instrShape = {}}}>",
                       dialect, mma.version, listOf(mma.warpsPerCta),
                       inCluster(mma.warpsPerCta.size()), listOf(instructionShape()));
  case Kind::MatrixCores: return spellingOf(cores);
  case Kind::Linear: {
    LinearLayout whole = linear;
    whole[InputDim::Block].resize(llvm::Log2_64(ctas));
    return fmt::format("#{}.linear<{{register = {}, lane = {}, warp = {}, block = {}}}>", dialect,
                       basesOf(linear, InputDim::Register), basesOf(linear, InputDim::Lane),
                       basesOf(linear, InputDim::Warp), basesOf(whole, InputDim::Block));
  }
  case Kind::Slice:
    return fmt::format("#{}.slice<{{dim = {}, parent = {}}}>", dialect, axis, parentName);
  case Kind::Operand: break;
  }
  return fmt::format("#{}.dot_op<{{opIdx = {}, parent = {}{}}}>", dialect,
                     static_cast<int>(operand), parentName,
                     kWidth ? fmt::format(", kWidth = {}", kWidth) : "");
}

std::string basesOf(const LinearLayout &layout, InputDim input) {
  std::vector<std::string> bases;
  for (uint32_t basis : layout[input])
    bases.push_back(listOf(coordinatesOf(basis, layout.shape)));
  return fmt::format("[{}]", fmt::join(bases, ", "));
}

std::string basesOf(const ClusterEncoding &cluster, size_t rank, int64_t ctas) {
  std::vector<Shape> bases = cluster.bases;
  bases.resize(llvm::Log2_64(ctas), Shape(rank, 0));
  return listOfLists(bases);
}

Shape splitAmongAxes(Random &random, int64_t count, size_t rank) {
  Shape factors(rank, 1);
  for (int64_t axis : random.permutation(rank)) {
    factors[axis] = --rank ? random.powerOfTwo(1, count) : count;
    count /= factors[axis];
  }
  return factors;
}

BlockedEncoding pickBlocked(Draft &draft, size_t rank, int64_t warps) {
  Random &random = draft.random;
  return {splitAmongAxes(random, random.pick({1, 1, 2, 2, 4, 4, 8, 8, 16}), rank),
          splitAmongAxes(random, draft.warpSize(), rank), splitAmongAxes(random, warps, rank),
          random.chance(40) ? rowMajorOrder(rank) : random.permutation(rank)};
}

MmaEncoding pickMma(Random &random, int version, size_t rank, int64_t warps) {
  if (version == 2)
    return {2, splitAmongAxes(random, warps, rank), 16, 8};
  Shape groups = splitAmongAxes(random, warps / 4, 2);
  return {3, {groups[0] * 4, groups[1]}, 16, random.powerOfTwo(8, 64)};
}

std::optional<MatrixCores> pickMatrixCores(Draft &draft, size_t rank, int64_t warps) {
  Random &random = draft.random;
  std::string_view name = draft.target().name;
  MatrixCores cores{.isWmma = draft.warpSize() == 32,
                    .isTransposed = random.chance(50),
                    .warpsPerCta = splitAmongAxes(random, warps, rank),
                    .tilesPerWarp = Shape(rank, 1)};
  if (cores.isWmma) {
    cores.version = name.starts_with("gfx11") ? 1 : 2;
    // With one warp, Triton can't read the layout that it prints. gfx1250 has a third version.
    bool canSpell = draft.has(Ability::WmmaLayouts) && rank == 2 && warps > 1 && name != "gfx1250";
    return canSpell ? std::optional(cores) : std::nullopt;
  }
  cores.version = name == "gfx950" ? 4 : name == "gfx942" ? 3 : 2;
  cores.side = random.pick({16, 32});
  cores.depth = 256 / cores.side * (cores.version == 4 && random.chance(60) ? 2 : 1);
  if (random.chance(20))
    cores.tilesPerWarp[rank - 1 - random.below(2)] = 2;
  return draft.has(Ability::MfmaLayouts) ? std::optional(cores) : std::nullopt;
}

ClusterEncoding pickCluster(Draft &draft, const Shape &shape) {
  ClusterEncoding cluster;
  Shape parts(shape.size(), 1);
  for (int64_t left = draft.ctas; left > 1; left /= 2) {
    Shape &basis = cluster.bases.emplace_back(shape.size(), 0);
    if (size_t axis = draft.random.below(shape.size());
        parts[axis] < shape[axis] && draft.random.chance(80))
      basis[axis] = std::exchange(parts[axis], parts[axis] * 2);
  }
  return cluster;
}

Layout pickLayout(Draft &draft, const Shape &shape, int64_t warps) {
  // The limit rises, since a large shape on few warps has no layout within it.
  for (uint32_t most = draft.random.pick({8, 16, 16, 32});; most += 2) {
    Layout layout = pickAnyLayout(draft, shape, warps, true);
    if (layout.placement(shape).count(InputDim::Register) <= most)
      return layout;
  }
}

LinearLayout transposed(const LinearLayout &layout, const Shape &order) {
  LinearLayout result{permuted(layout.shape, order), layout.bases};
  for (LinearLayout::Bases &bases : result.bases)
    for (uint32_t &basis : bases)
      basis = wrappedIndex(permuted(coordinatesOf(basis, layout.shape), order), result.shape);
  return result;
}

} // namespace trisect::fuzz
