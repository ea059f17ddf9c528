#include "fuzz/generators/gluon/Themes.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

/// All or part of an allocation.
struct View {
  std::string text;
  ScalarType type;
  Shape shape;
};

View sliced(Random &random, const View &view, size_t axis, int64_t least) {
  int64_t length = random.powerOfTwo(std::min(least, view.shape[axis]), view.shape[axis]);
  int64_t start = length * random.between(0, view.shape[axis] / length - 1);
  return {fmt::format("{}.slice({}, {}, dim={})", view.text, start, length, axis), view.type,
          withDim(view.shape, axis, length)};
}

/// Perhaps one of several buffers, which the kernel picks as it runs.
View allocate(GluonWriter &gl, std::string_view function, ScalarType type, const Shape &shape,
              std::string_view layout, int64_t buffers) {
  std::string name = gl.bind(
      "memory", fmt::format("{}({}, {}, {})", function, gluonName(type),
                            listOf(buffers > 1 ? withAxis(shape, 0, buffers) : shape), layout));
  if (buffers > 1)
    name = gl.bind("memory", fmt::format("{}.index({})", name,
                                         gl.draft.addScalar("buffer", gl.random.below(buffers))));
  return {name, type, shape};
}

class SharedViews {
public:
  explicit SharedViews(GluonWriter &gl) : gl(gl), random(gl.random) {}

  void write() {
    int64_t most = std::min<int64_t>(gl.draft.maxDim, 64);
    Shape shape{random.powerOfTwo(8, most), random.powerOfTwo(8, most)};
    ScalarType type = random.pick({I8, I16, I32, I32, I64, F16, BF16, F32});
    ClusterEncoding cluster = pickCluster(gl.draft, shape);
    Shape part = cluster.partOf(shape);
    bool hasCores = !gl.draft.target().isAmd() && part[0] >= 8 && part[1] * byteSize(type) >= 32 &&
                    random.chance(30);
    // A write would reach only some of the copies.
    mayWriteParts = std::ranges::count(cluster.bases, Shape{0, 0}) == 0;
    whole = allocate(gl, "gl.allocate_shared_memory", type, shape,
                     hasCores ? gl.pickCoreMatrices(type, shape, cluster)
                              : gl.pickSharedLayout(shape, cluster),
                     random.pick({1, 1, 2}));
    // No CTA may reach into another before that one has begun.
    gl.awaitCluster();
    gl.line("{}.store({})", whole.text,
            valuesFor(whole, gl.rowMajorLayout(shape, 4, cluster)).name);
    for (int64_t left = random.between(0, 2); left > 0; --left) {
      gl.awaitCluster();
      mayWriteParts &&random.chance(70) ? overwrite(pickView()) : read(pickView());
    }
    gl.awaitCluster();
    read(random.chance(50) ? whole : pickView());
    gl.awaitCluster();
  }

private:
  Registers valuesFor(const View &view, const std::string &layout) {
    return gl.load(view.type, view.shape, layout, Values::between(-50, 50));
  }

  View pickView() {
    View view = whole;
    traits.clear();
    if (random.chance(35)) {
      traits.emplace_back("sliced");
      view = sliced(random, view, random.below(2), 8);
    }
    if (random.chance(25)) {
      traits.emplace_back("permuted");
      view = {view.text + ".permute([1, 0])", view.type, {view.shape[1], view.shape[0]}};
    }
    if (traits.empty() && random.chance(20)) {
      traits.emplace_back("reshaped");
      view.shape = random.chance(50) ? Shape{view.shape[0] / 2, view.shape[1] * 2}
                                     : Shape{view.shape[0] * 2, view.shape[1] / 2};
      view.text += fmt::format(".reshape({})", listOf(view.shape));
    }
    traits.push_back(fmt::format("{}-bit", bitWidth(view.type)));
    return view;
  }

  bool mayIndex() { return gl.draft.has(Ability::SharedAtomics) && random.chance(35); }

  std::string indicesFor(const View &view, size_t axis, const std::string &layout) {
    return gl.load(I32, view.shape, layout, Values::between(0, view.shape[axis] - 1)).name;
  }

  void read(const View &view) {
    std::string layout = gl.pickLayout(view.shape);
    size_t axis = random.below(2);
    bool gathers = mayIndex();
    gl.draft.cover("shared", gathers ? "gather" : "load", traits);
    std::string call =
        gathers ? fmt::format("{}.gather({}, {})", view.text, indicesFor(view, axis, layout), axis)
                : fmt::format("{}.load({})", view.text, layout);
    gl.store({gl.bind("x", call), view.type, view.shape, layout});
  }

  void overwrite(const View &view) {
    std::string layout = gl.pickLayout(view.shape);
    Registers values = valuesFor(view, layout);
    if (bitWidth(view.type) < 32 || !mayIndex()) {
      gl.draft.cover("shared", "store", traits);
      return gl.line("{}.store({})", view.text, values.name);
    }
    // Many go to one place, in any order, so the old values are left unused.
    const char *operation =
        isFloat(view.type) ? "add" : random.pick({"add", "add", "max", "min", "xor", "or"});
    size_t axis = random.below(2);
    gl.draft.cover("shared", fmt::format("atomic {}", operation), traits);
    gl.line("{}.atomic_scatter_{}({}, {}, {})", view.text, operation, values.name,
            indicesFor(view, axis, layout), axis);
  }

  GluonWriter &gl;
  Random &random;
  View whole;
  bool mayWriteParts = true;
  /// Of the latest view.
  std::vector<std::string> traits;
};

class TensorMemoryViews {
public:
  explicit TensorMemoryViews(GluonWriter &gl) : gl(gl), random(gl.random) {}

  void write() {
    ScalarType type = random.pick({F32, F32, I32, F16, F16, I8});
    Shape block{random.pick({64, 128, 128}), random.powerOfTwo(8, 64)};
    Shape shape{random.chance(25) ? 128 : block[0], block[1] * random.pick({1, 1, 2})};
    int64_t stride = bitWidth(type) == 16 && random.chance(40) ? 2 : 1;
    for (int64_t bit = 1; bit < gl.draft.ctas; bit *= 2) {
      cluster.bases.push_back({bit, 0});
      shape[0] *= 2;
    }
    traits = {fmt::format("rows {}", block[0]), fmt::format("{}-bit", bitWidth(type)),
              fmt::format("column stride {}", stride), fmt::format("warps {}", gl.warps)};
    whole = allocate(gl, "blackwell.allocate_tensor_memory", type, shape,
                     fmt::format("blackwell.TensorMemoryLayout({}, {}{})", listOf(block), stride,
                                 gl.clusterArgument(cluster)),
                     random.pick({1, 1, 2}));
    if (bitWidth(type) == 32 && block[0] == 128 && random.chance(30))
      copyFromSharedMemory();
    else
      overwrite(whole);
    for (int64_t left = random.between(0, 2); left > 0; --left)
      random.chance(65) ? overwrite(pickView()) : read(pickView());
    read(pickView());
  }

private:
  View pickView() { return random.chance(50) ? whole : sliced(random, whole, 1, 8); }

  /// One of those that an instruction can move.
  std::string pickLayout(const View &view, std::string_view access) {
    const char *variant = random.pick(
        {"32x32b", "32x32b", "32x32b", "32x32b_splitn", "16x64b", "16x128b", "16x256b"});
    std::vector<std::string> all = traits;
    all.insert(all.end(), {variant, view.text == whole.text ? "whole" : "sliced"});
    gl.draft.cover("tensor memory", access, all);
    return gl.bindLayout(
        fmt::format("{}.get_reg_layout(instr_variant=\"{}\")", view.text, variant));
  }

  void overwrite(const View &view) {
    Registers values =
        gl.load(view.type, view.shape, pickLayout(view, "store"), Values::between(-50, 50));
    bool mayBeSkipped = std::exchange(isWritten, true) && random.chance(25);
    gl.line("{}.store({}{})", view.text, values.name,
            mayBeSkipped ? fmt::format(", {} > 0", gl.draft.addScalar("flag", random.below(2)))
                         : "");
  }

  void copyFromSharedMemory() {
    gl.draft.cover("tensor memory", "copy", traits);
    isWritten = true;
    Registers values = gl.load(whole.type, whole.shape, gl.rowMajorLayout(whole.shape, 4, cluster),
                               Values::between(-50, 50));
    std::string layout = gl.pickCoreMatrices(whole.type, whole.shape, cluster);
    std::string staged = gl.bind("staged", fmt::format("gl.allocate_shared_memory({}, {}, {}, {})",
                                                       gluonName(whole.type), listOf(whole.shape),
                                                       layout, values.name));
    std::string barrier = gl.allocateBarriers("copied", 1, "1") + ".index(0)";
    gl.line("hopper.fence_async_shared()");
    gl.line("blackwell.tcgen05_copy({}, {})", staged, whole.text);
    gl.line("blackwell.tcgen05_commit({})", barrier);
    gl.line("hopper.mbarrier.wait({}, 0, deps=[{}])", barrier, staged);
    gl.line("hopper.mbarrier.invalidate({})", barrier);
  }

  void read(const View &view) {
    std::string layout = pickLayout(view, "load");
    gl.store({gl.bind("x", fmt::format("{}.load({})", view.text, layout)), view.type, view.shape,
              layout});
  }

  GluonWriter &gl;
  Random &random;
  ClusterEncoding cluster;
  View whole;
  bool isWritten = false;
  std::vector<std::string> traits;
};

} // namespace

void writeSharedViews(GluonWriter &gl) { SharedViews(gl).write(); }

void writeTensorMemoryViews(GluonWriter &gl) { TensorMemoryViews(gl).write(); }

} // namespace trisect::fuzz
