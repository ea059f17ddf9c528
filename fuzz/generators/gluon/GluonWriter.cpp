#include "fuzz/generators/gluon/GluonWriter.h"

#include "fuzz/generators/kernel/KernelWriter.h"
#include "fuzz/generators/layout/SharedMemory.h"
#include "support/Words.h"

#include <llvm/Support/MathExtras.h>

#include <utility>

namespace trisect::fuzz {
namespace {

/// Stands for all that a partition is given, which is not known until the kernel is written.
constexpr const char *everything = "EVERYTHING";

const char *pythonBool(bool value) { return value ? "True" : "False"; }

} // namespace

std::string Matrix::coordinates(std::string_view number) const {
  std::string start = fmt::format("{} * {}", number, tile[axis]);
  return axis == 0 ? fmt::format("[{}, 0]", start) : fmt::format("[0, {}]", start);
}

std::string gluonName(ScalarType type) { return "g" + pythonName(type).substr(1); }

GluonWriter::GluonWriter(Draft &draft)
    : draft(draft), random(draft.random), warps(random.pick({4, 4, 8})) {
  draft.program.kase.options["num_warps"] = std::to_string(warps);
}

void GluonWriter::finish() {
  Case &kase = draft.program.kase;
  std::vector<std::string> parameters;
  for (const Argument &argument : kase.arguments)
    parameters.push_back(argument.name);
  std::string all = fmt::format("{}, {}", fmt::join(parameters, ", "), fmt::join(shared, ", "));
  std::string text = gluonImports;
  for (const auto &[name, code] : partitions)
    text += fmt::format("\n\n@gluon.jit\ndef {}({}):\n{}", name, all, code);
  text += fmt::format("\n\n@gluon.jit\ndef {}({}):\n{}", kase.kernel, fmt::join(parameters, ", "),
                      replaceAll(body, everything, all));
  kase.python = {"kernel.py", std::move(text)};
}

void GluonWriter::addLine(std::string_view text) {
  body.append(4 + 4 * depth, ' ').append(text).push_back('\n');
}

void GluonWriter::block(std::string_view head, const std::function<void()> &writeBody) {
  addLine(head);
  ++depth;
  writeBody();
  --depth;
}

std::string GluonWriter::bind(std::string_view stem, std::string_view expression) {
  std::string name = fmt::format("{}{}", stem, nextVariable++);
  line("{} = {}", name, expression);
  return name;
}

std::string GluonWriter::bindLayout(std::string_view expression) {
  std::string name = fmt::format("layout{}", nextVariable++);
  line("{}: gl.constexpr = {}", name, expression);
  return name;
}

std::string GluonWriter::share(std::string_view stem, std::string_view expression) {
  std::string name = bind(stem, expression);
  if (partitions.empty())
    shared.push_back(name);
  return name;
}

void GluonWriter::specialise(const std::function<void()> &work, int64_t helpers,
                             const std::function<void()> &help) {
  auto write = [&](const char *name, int64_t itsWarps, const std::function<void()> &writeBody) {
    std::string &code = partitions[name];
    std::swap(code, body);
    std::swap(warps, itsWarps);
    writeBody();
    std::swap(warps, itsWarps);
    std::swap(code, body);
  };
  write("work", warps, work);
  write("bring", helpers, help);
  line("gl.warp_specialize([(work, ({0})), (bring, ({0}))], [{1}], [{2}])", everything, helpers,
       random.pick({48, 80, 104}));
}

std::string GluonWriter::clusterArgument(const ClusterEncoding &cluster, size_t rank) const {
  return draft.ctas > 1 ? ", cga_layout=" + basesOf(cluster, rank, draft.ctas) : "";
}

std::string GluonWriter::spell(const Layout &layout) const {
  switch (layout.kind) {
  case Layout::Kind::Blocked: {
    const BlockedEncoding &blocked = layout.blocked;
    return fmt::format("gl.BlockedLayout({}, {}, {}, {}{})", listOf(blocked.sizePerThread),
                       listOf(blocked.threadsPerWarp), listOf(blocked.warpsPerCta),
                       listOf(blocked.order),
                       clusterArgument(layout.cluster, blocked.order.size()));
  }
  case Layout::Kind::Mma:
    return fmt::format("gl.NVMMADistributedLayout([{}, 0], {}, {}{})", layout.mma.version,
                       listOf(layout.mma.warpsPerCta), listOf(layout.instructionShape()),
                       clusterArgument(layout.cluster, layout.mma.warpsPerCta.size()));
  case Layout::Kind::MatrixCores: {
    const MatrixCores &cores = layout.cores;
    if (cores.isWmma)
      return fmt::format("gl.amd.AMDWMMALayout({}, {}, {})", cores.version,
                         pythonBool(cores.isTransposed),
                         basesOf({cores.encoding().tileWarps}, 2, warps));
    return fmt::format("gl.amd.AMDMFMALayout({}, {}, {}, {}, tiles_per_warp={})", cores.version,
                       listOf({cores.side, cores.side, cores.depth}),
                       pythonBool(cores.isTransposed), listOf(cores.warpsPerCta),
                       listOf(cores.tilesPerWarp));
  }
  case Layout::Kind::Linear: {
    const LinearLayout &linear = layout.linear;
    return fmt::format("gl.DistributedLinearLayout({}, {}, {}, {}, {})",
                       basesOf(linear, InputDim::Register), basesOf(linear, InputDim::Lane),
                       basesOf(linear, InputDim::Warp), basesOf(linear, InputDim::Block),
                       listOf(linear.shape));
  }
  case Layout::Kind::Slice:
    return fmt::format("gl.SliceLayout({}, {})", layout.axis, spell(*layout.parent));
  case Layout::Kind::Operand: break;
  }
  return fmt::format("gl.DotOperandLayout({}, {}, {})", static_cast<int>(layout.operand),
                     spell(*layout.parent), layout.kWidth);
}

std::string GluonWriter::nameOf(const Layout &layout) { return bindLayout(spell(layout)); }

std::string GluonWriter::rowMajorLayout(const Shape &shape, int64_t run,
                                        const ClusterEncoding &cluster) {
  int64_t columns = cluster.partOf(shape)[1];
  run = std::min(run, columns);
  int64_t lanes = std::min(columns / run, draft.warpSize());
  Layout layout =
      Layout::of(BlockedEncoding{{1, run}, {draft.warpSize() / lanes, lanes}, {warps, 1}, {1, 0}});
  layout.cluster = cluster;
  return nameOf(layout);
}

std::string GluonWriter::pickCoreMatrices(ScalarType type, const Shape &shape,
                                          const ClusterEncoding &cluster) {
  int64_t rowBytes = std::min<int64_t>(cluster.partOf(shape)[1] * byteSize(type), 128);
  int64_t swizzle = rowBytes < 32       ? 0
                    : random.chance(60) ? rowBytes
                                        : random.powerOfTwo(32, rowBytes);
  return bindLayout(fmt::format("gl.NVMMASharedLayout({}, {}{})", swizzle, bitWidth(type),
                                clusterArgument(cluster)));
}

std::string GluonWriter::pickSharedLayout(const Shape &shape, const ClusterEncoding &cluster) {
  SwizzledEncoding swizzled = pickSwizzled(random, shape);
  if (draft.ctas == 1 && random.chance(15))
    return bindLayout(fmt::format("gl.PaddedSharedLayout.with_identity_for([[{}, {}]], {}, {})",
                                  random.powerOfTwo(16, 256), random.pick({4, 8, 16}),
                                  listOf(shape), listOf(swizzled.order)));
  return bindLayout(fmt::format("gl.SwizzledSharedLayout({}, {}, {}, {}{})", swizzled.vec,
                                swizzled.perPhase, swizzled.maxPhase, listOf(swizzled.order),
                                clusterArgument(cluster)));
}

std::string GluonWriter::allocateBarriers(std::string_view stem, int64_t count,
                                          std::string_view arrivals, bool isForPairs) {
  std::string name = share(
      stem,
      draft.ctas > 1
          ? fmt::format("hopper.mbarrier.allocate_mbarrier({}, {})", count, pythonBool(isForPairs))
          : fmt::format(
                "gl.allocate_shared_memory(gl.int64, [{}, 1], hopper.mbarrier.MBarrierLayout())",
                count));
  for (int64_t index = 0; index < count; ++index)
    line("hopper.mbarrier.init({}.index({}), {})", name, index, arrivals);
  return name;
}

void GluonWriter::awaitCluster() {
  if (draft.ctas > 1)
    line("gl.barrier(cluster=True)");
}

Matrix GluonWriter::addMatrix(std::string_view stem, ScalarType type, const Shape &tile,
                              size_t axis, int64_t tiles, Values values) {
  Shape shape = withDim(tile, axis, tile[axis] * tiles);
  // TMA takes only rows that are whole multiples of 16 bytes apart.
  auto stride = static_cast<int64_t>(llvm::alignTo(shape[1], 16)) + (random.chance(20) ? 16 : 0);
  return {draft.addBuffer(stem, type, shape[0] * stride, values), type, tile, axis, shape, stride};
}

std::string GluonWriter::offsets(const Matrix &matrix, std::string_view number,
                                 const std::string &layout) {
  std::string start =
      number == "0" ? ""
                    : fmt::format("{} * {} + ", number,
                                  matrix.tile[matrix.axis] * (matrix.axis ? 1 : matrix.stride));
  return bind("at", fmt::format("{0}gl.arange(0, {1}, gl.SliceLayout(1, {3}))[:, None] * {4} + "
                                "gl.arange(0, {2}, gl.SliceLayout(0, {3}))[None, :]",
                                start, matrix.tile[0], matrix.tile[1], layout, matrix.stride));
}

Registers GluonWriter::load(const Matrix &matrix, std::string_view number,
                            const std::string &layout) {
  const char *form = draft.target().isAmd() && random.chance(50)
                         ? "gl.amd.cdna3.buffer_load({}, {})"
                         : "gl.load({} + {})";
  return {
      bind("x", fmt::format(fmt::runtime(form), matrix.buffer, offsets(matrix, number, layout))),
      matrix.type, matrix.tile, layout};
}

Registers GluonWriter::load(ScalarType type, const Shape &shape, const std::string &layout,
                            Values values) {
  return load(addMatrix("in", type, shape, 0, 1, values), "0", layout);
}

std::string GluonWriter::describe(const Matrix &matrix, const std::string &sharedLayout) {
  return share("desc", fmt::format("hopper.tma.make_tensor_descriptor({}, {}, [{}, 1], {}, {})",
                                   matrix.buffer, listOf(matrix.shape), matrix.stride,
                                   listOf(matrix.tile), sharedLayout));
}

void GluonWriter::storeByTma(const Registers &value, const Matrix &to) {
  std::string layout = pickCoreMatrices(value.type, value.shape, {});
  std::string descriptor = describe(to, layout);
  std::string staged =
      bind("staged", fmt::format("gl.allocate_shared_memory({}, {}, {}, {})", gluonName(value.type),
                                 listOf(value.shape), layout, value.name));
  line("hopper.fence_async_shared()");
  line("hopper.tma.{}({}, [0, 0], {})",
       draft.has(Ability::ShortCopyNames) ? "async_store" : "async_copy_shared_to_global",
       descriptor, staged);
  line("hopper.tma.store_wait(0)");
}

void GluonWriter::store(const Registers &value) {
  Matrix to = addMatrix("out", value.type, value.shape, 0, 1, Values::stale());
  bool fitsTma = draft.hasTma() && draft.ctas == 1 && value.shape[0] >= 8 &&
                 value.shape[1] * byteSize(value.type) >= 32 &&
                 std::ranges::max(value.shape) <= 256;
  if (fitsTma && random.chance(25)) {
    draft.cover("store", "TMA");
    return storeByTma(value, to);
  }
  std::string at = offsets(to, "0", value.layout);
  if (draft.target().isAmd() && random.chance(50))
    line("gl.amd.cdna3.buffer_store({}, {}, {})", value.name, to.buffer, at);
  else
    line("gl.store({} + {}, {})", to.buffer, at, value.name);
}

} // namespace trisect::fuzz
