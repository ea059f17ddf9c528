#include "fuzz/generators/gluon/Consumers.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;
using Tiles = std::vector<std::string>;

/// Adds the tiles up in registers.
class Sum final : public Consumer {
public:
  explicit Sum(GluonWriter &gl) : gl(gl), random(gl.random) {
    ScalarType type = random.pick({I8, I32, F16, F16, BF16, F32});
    int64_t most = std::min<int64_t>(gl.draft.maxDim, 64), least = 16 / byteSize(type);
    Shape part{random.powerOfTwo(8, most), random.powerOfTwo(least, most)};
    ClusterEncoding cluster = pickCluster(gl.draft, part);
    Shape whole = part;
    for (size_t axis = 0; axis < 2; ++axis)
      whole[axis] *= part[axis] / cluster.partOf(part)[axis];
    name = "sum";
    inputs = {{type, whole, random.below(2), cluster}};
  }

  void begin() override {
    const Input &input = inputs[0];
    // Each CTA reads only the tile that it has waited for.
    std::string layout =
        gl.draft.ctas > 1 ? gl.rowMajorLayout(input.shape, random.powerOfTwo(1, 8), input.cluster)
                          : gl.pickLayout(input.shape);
    sum = gl.load(isFloat(input.type) ? F32 : I32, input.shape, layout);
  }

  void consume(const Tiles &tiles, const std::string &) override {
    // Each trip has a weight of its own, so that a tile that comes out of turn shows.
    gl.line("{0} = {0} * 2 + {1}.load({2}).to({3})", sum.name, tiles[0], sum.layout,
            gluonName(sum.type));
  }

  Registers end() override { return sum; }

private:
  GluonWriter &gl;
  Random &random;
  Registers sum;
};

/// The factors of a matrix product, with its depth along the trips.
class Product : public Consumer {
protected:
  Product(GluonWriter &gl, int64_t trips) : gl(gl), random(gl.random), trips(trips) {}

  int64_t pickDim(int64_t least, int64_t most) const {
    return random.powerOfTwo(least, std::max(least, std::min(most, gl.draft.setting.maxDim)));
  }

  /// Each CTA has `part` of the result, and the whole depth of the factors that make it.
  void layOut(const Shape &part, int64_t depth, ScalarType left, ScalarType right) {
    shape = part;
    ClusterEncoding ofLeft, ofRight;
    for (int64_t bit = 1; bit < gl.draft.ctas; bit *= 2) {
      size_t axis = isForPairs ? 0 : random.below(2);
      Shape basis = withDim({0, 0}, axis, shape[axis] / part[axis]);
      shape[axis] *= 2;
      cluster.bases.push_back(basis);
      ofLeft.bases.push_back({basis[0], 0});
      ofRight.bases.push_back({0, isForPairs ? 1 : basis[1]});
    }
    inputs = {{left, {shape[0], depth}, 1, ofLeft}, {right, {depth, shape[1]}, 0, ofRight}};
    // The tensor cores take only 16-bit factors with the depth as the outer dim.
    bool isFree = bitWidth(left) == 16 || !isAsync;
    isTransposed = {isFree && random.chance(25), !isFree || random.chance(50)};
    for (size_t side = 0; side < 2; ++side) {
      Input &input = inputs[side];
      if (input.type == U8)
        input.values = Values::between(0, 255);
      if (!isTransposed[side])
        continue;
      std::ranges::reverse(input.shape);
      input.axis = 1 - input.axis;
      for (Shape &basis : input.cluster.bases)
        std::ranges::reverse(basis);
    }
  }

  std::string factor(const Tiles &tiles, size_t side) const {
    return tiles[side] + (isTransposed[side] ? ".permute([1, 0])" : "");
  }

  /// Scaled factors are of fp8, or of fp4 packed into bytes.
  void layOutScaled(const Shape &part, int64_t depth) {
    bool isFp4 = random.chance(40);
    ScalarType left = isFp4 ? U8 : random.pick({E4M3, E5M2});
    layOut(part, isFp4 ? depth / 2 : depth, left, isFp4 ? U8 : random.pick({E4M3, E5M2}));
    for (int64_t dim : shape)
      scales.push_back(
          gl.addMatrix("scales", U8, {dim, depth / 32}, 1, trips, Values::between(126, 128)));
  }

  const char *formatOf(size_t side) const {
    ScalarType type = inputs[side].type;
    return type == U8 ? "\"e2m1\"" : type == E4M3 ? "\"e4m3\"" : "\"e5m2\"";
  }

  GluonWriter &gl;
  Random &random;
  const int64_t trips;
  Shape shape;
  ClusterEncoding cluster;
  std::array<bool, 2> isTransposed{};
  /// Empty, or one for each factor.
  std::vector<Matrix> scales;
  Registers sum;
};

/// On `mma.sync`, or on AMD's matrix cores.
class ProductInRegisters final : public Product {
public:
  ProductInRegisters(GluonWriter &gl, int64_t trips, const std::optional<MatrixCores> &cores)
      : Product(gl, trips) {
    ScalarType type = random.pick({F16, BF16});
    layout = cores ? Layout::of(*cores) : Layout::of(pickMma(random, 2, 2, gl.warps));
    kWidth = cores ? cores->kWidth() : 2;
    int64_t least = cores ? cores->side : 16;
    Shape part{pickDim(least, 64), pickDim(least, 64)};
    if (cores && cores->version == 4 && gl.draft.setting.maxDim >= 128 && random.chance(40)) {
      layout.cores.depth = 2048 / cores->side;
      kWidth = 16;
      layOutScaled(part, 128);
    } else {
      layOut(part, pickDim(cores ? cores->depth : 16, 64), type, type);
    }
    layout.cluster = cluster;
    name = layout.family() + (scales.empty() ? "" : " scaled");
  }

  void begin() override { sum = gl.load(F32, shape, gl.nameOf(layout)); }

  void consume(const Tiles &tiles, const std::string &) override {
    std::vector<std::string> operands;
    for (size_t side = 0; side < 2; ++side) {
      std::string held = gl.nameOf(layout.operandOf(static_cast<DotOperand>(side), kWidth));
      operands.push_back(fmt::format("{}.load({})", factor(tiles, side), held));
      if (scales.empty())
        continue;
      std::string ofScales = gl.bindLayout(fmt::format("gl.amd.cdna4.get_mfma_scale_layout({}, {})",
                                                       held, listOf(scales[side].tile)));
      operands.insert(operands.end(), {gl.load(scales[side], "k", ofScales).name, formatOf(side)});
    }
    gl.line("{0} = {1}({2}, {0})", sum.name, function(), fmt::join(operands, ", "));
  }

  Registers end() override { return sum; }

private:
  std::string function() const {
    if (layout.kind == Layout::Kind::Mma)
      return "ampere.mma_v2";
    if (layout.cores.isWmma)
      return fmt::format("gl.amd.rdna{}.wmma", layout.cores.version + 2);
    return scales.empty() ? "gl.amd.cdna3.mfma" : "gl.amd.cdna4.mfma_scaled";
  }

  Layout layout;
  int64_t kWidth;
};

class ProductOnWarpGroups final : public Product {
public:
  ProductOnWarpGroups(GluonWriter &gl, int64_t trips) : Product(gl, trips) {
    name = "wgmma";
    isAsync = canLag = true;
    ScalarType type = random.pick({F16, F16, BF16, E5M2, I8});
    MmaEncoding mma = pickMma(random, 3, 2, gl.warps);
    if (gl.draft.setting.maxDim < 128)
      mma.warpsPerCta = {4, gl.warps / 4};
    Shape part{pickDim(16 * mma.warpsPerCta[0], 128), pickDim(32, 64)};
    mma.columns = std::min(mma.columns, part[1] / mma.warpsPerCta[1]);
    layout = Layout::of(mma, 256 / bitWidth(type));
    layOut(part, pickDim(layout.mmaDepth, 64), type, type);
    layout.cluster = cluster;
  }

  void begin() override {
    sum = gl.load(inputs[0].type == I8 ? I32 : F32, shape, gl.nameOf(layout));
    if (lags)
      gl.line("{0} = hopper.warpgroup_mma_init({0})", sum.name);
  }

  void consume(const Tiles &tiles, const std::string &) override {
    std::string left = factor(tiles, 0);
    if (!lags && random.chance(25))
      left +=
          fmt::format(".load({})",
                      gl.nameOf(layout.operandOf(DotOperand::Left, 32 / bitWidth(inputs[0].type))));
    // It then waits for the trip before, and leaves its own product under way.
    if (lags)
      await();
    bool waitsApart = lags || random.chance(50);
    gl.line("{0} = hopper.warpgroup_mma({1}, {2}, {0}{3})", sum.name, left, factor(tiles, 1),
            waitsApart ? ", is_async=True" : "");
    if (waitsApart && !lags)
      await();
  }

  Registers end() override {
    if (lags)
      await();
    return sum;
  }

private:
  void await() { gl.line("{0} = hopper.warpgroup_mma_wait(0, [{0}])", sum.name); }

  Layout layout;
};

class ProductInTensorMemory final : public Product {
public:
  ProductInTensorMemory(GluonWriter &gl, int64_t trips) : Product(gl, trips) {
    isAsync = signals = true;
    isForPairs = gl.draft.ctas == 2 && random.chance(50);
    if (gl.draft.ctas == 1 && random.chance(30)) {
      part = {128, pickDim(32, 128)};
      layOutScaled(part, 128);
    } else {
      ScalarType type = random.pick({F16, F16, BF16, E5M2, F32});
      part = {random.pick({64, 128}), pickDim(32, 128)};
      layOut(part, pickDim(256 / bitWidth(type), 64), type, type);
    }
    // The scales have one place in tensor memory, which the next trip overwrites.
    canLag = scales.empty();
    name = fmt::format("tcgen05{}{}", isForPairs ? " pair" : "", scales.empty() ? "" : " scaled");
  }

  void allocate() override {
    int64_t columns = scales.empty() && random.chance(25) ? part[1] / 2 : part[1];
    memory =
        allocate(F32, shape,
                 fmt::format("TensorMemoryLayout({}, 1{}{})", listOf({part[0], columns}),
                             gl.clusterArgument(cluster), isForPairs ? ", two_ctas=True" : ""));
    for (const Matrix &each : scales)
      scaleMemories.push_back(allocate(U8, each.tile, "TensorMemoryScalesLayout()"));
  }

  void begin() override {
    // The leader of a pair would have to wait for the other CTA's store.
    startsFromZero = isForPairs || random.chance(50);
    if (!startsFromZero)
      gl.line("{}.store({})", memory, gl.load(F32, shape, layoutOf(memory)).name);
  }

  void consume(const Tiles &tiles, const std::string &barrier) override {
    std::string scaling;
    for (size_t side = 0; side < scales.size(); ++side) {
      const std::string &place = scaleMemories[side];
      gl.line("{}.store({})", place, gl.load(scales[side], "k", layoutOf(place)).name);
      scaling += ", " + place;
    }
    if (!scales.empty())
      scaling += fmt::format(", {}, {}", formatOf(0), formatOf(1));
    gl.line("blackwell.tcgen05_mma{}({}, {}, {}{}{}, mbarriers=[{}])",
            scales.empty() ? "" : "_scaled", factor(tiles, 0), factor(tiles, 1), memory, scaling,
            startsFromZero ? ", use_acc=k > 0" : "", barrier);
  }

  Registers end() override {
    std::string layout = layoutOf(memory);
    return {gl.bind("x", fmt::format("{}.load({})", memory, layout)), F32, shape, layout};
  }

private:
  std::string allocate(ScalarType type, const Shape &dims, const std::string &layout) {
    return gl.share("tmem", fmt::format("blackwell.allocate_tensor_memory({}, {}, blackwell.{})",
                                        gluonName(type), listOf(dims), layout));
  }

  std::string layoutOf(const std::string &place) {
    return gl.bindLayout(place + ".get_reg_layout()");
  }

  Shape part;
  std::string memory;
  std::vector<std::string> scaleMemories;
  bool startsFromZero = false;
};

} // namespace

std::unique_ptr<Consumer> pickConsumer(GluonWriter &gl, int64_t trips) {
  Draft &draft = gl.draft;
  int64_t maxDim = draft.setting.maxDim;
  if (draft.hasTensorMemory() && draft.has(Ability::TensorMemoryViews) && maxDim >= 128 &&
      gl.random.chance(75))
    return std::make_unique<ProductInTensorMemory>(gl, trips);
  if (draft.capability() == 90 && maxDim >= 64 && gl.random.chance(50))
    return std::make_unique<ProductOnWarpGroups>(gl, trips);
  std::optional<MatrixCores> cores;
  if (draft.target().isAmd())
    cores = pickMatrixCores(draft, 2, gl.warps);
  if ((cores || !draft.target().isAmd()) && maxDim >= 32 && gl.random.chance(cores ? 70 : 35))
    return std::make_unique<ProductInRegisters>(gl, trips, cores);
  return std::make_unique<Sum>(gl);
}

} // namespace trisect::fuzz
