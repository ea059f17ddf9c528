#include "fuzz/generators/common/Abilities.h"

#include <fmt/format.h>

namespace trisect::fuzz {
namespace {

struct Probe {
  Ability ability;
  const char *text;
};

// Each follows a 32x32 tensor of i32 called %x. {0} is the layout dialect.
constexpr Probe layoutProbes[] = {
    {Ability::LayoutIr, "%y = tt.load %p : !tt.ptr<i32>"},
    {Ability::LinearLayouts,
     "%y = ttg.convert_layout %x : !tile -> tensor<32x32xi32, #ttg.linear<{{register = [[1, 0], "
     "[2, 0], [4, 0], [8, 0], [16, 0]], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], "
     "warp = [], block = []}}>>"},
    {Ability::MemorySpaces, "%y = arith.constant {{space = #{0}.shared_memory}} 0 : i32"},
    {Ability::CoreMatrixLayouts, "%y = ttg.local_alloc : () -> !ttg.memdesc<32x32xi32, "
                                 "#ttg.nvmma_shared<{{swizzlingByteWidth = 32, transposed = false, "
                                 "elementBitWidth = 32}}>, #ttg.shared_memory, mutable>"},
    {Ability::PaddedLayouts,
     "%y = ttg.local_alloc : () -> !ttg.memdesc<32xi32, #ttg.padded_shared<[8:+1] {{order = [0], "
     "shape = [32]}}>, #ttg.shared_memory, mutable>"},
    {Ability::LinearOffsets,
     "%y = ttg.local_alloc : () -> !ttg.memdesc<2xi32, #ttg.shared_linear<{{offset = [[1]]}}, "
     "alignment = 16>, #ttg.shared_memory, mutable>"},
    {Ability::SharedGather, "%y = ttg.local_alloc : () -> !ttg.memdesc<32x32xi32, {1}>\n"
                            "%z = ttg.local_gather %y[%x] {{axis = 0 : i32}} : "
                            "!ttg.memdesc<32x32xi32, {1}>, !tile -> !tile"},
    {Ability::Nibbles,
     "%b = arith.constant dense<0> : tensor<32x32xi8, #rows>\n"
     "%y = ttg.fp4_to_fp %b {{axis = 0 : i32}} : tensor<32x32xi8, #rows> -> tensor<64x32xf16, "
     "#ttg.linear<{{register = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0], [32, 0]], lane = [[0, 1], "
     "[0, 2], [0, 4], [0, 8], [0, 16]], warp = [], block = []}}>>"},
    {Ability::ViewIndex, "%y = ttg.local_alloc : () -> !ttg.memdesc<2x32x32xi32, {1}>\n"
                         "%i = arith.constant 0 : i32\n"
                         "%z = ttg.memdesc_index %y[%i] : !ttg.memdesc<2x32x32xi32, {1}> -> "
                         "!ttg.memdesc<32x32xi32, {1}>"},
    {Ability::ViewSlice, "%y = ttg.local_alloc : () -> !ttg.memdesc<32x32xi32, {1}>\n"
                         "%z = ttg.memdesc_subslice %y[16, 0] : !ttg.memdesc<32x32xi32, {1}> -> "
                         "!ttg.memdesc<16x32xi32, {1}, 32x32>"},
    {Ability::GatherOp, "%y = tt.gather %x[%x] {{axis = 0 : i32}} : (!tile, !tile) -> !tile"},
    {Ability::MaskedHistogram, "%r = tt.make_range {{start = 0 : i32, end = 32 : i32}} : !row\n"
                               "%m = arith.cmpi eq, %r, %r : !row\n"
                               "%y = tt.histogram %r, %m : !row -> !row"},
};

// Some parsers skip a field that they don't know, so each of these must be printed again as it is.
constexpr Probe attributeProbes[] = {
    {Ability::ClusterLayouts, "#ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], "
                              "warpsPerCTA = [1], order = [0], CGALayout = [[1]]}>"},
    {Ability::MfmaLayouts, "#ttg.amd_mfma<{version = 3, warpsPerCTA = [1, 1], "
                           "instrShape = [16, 16, 16], isTransposed = true}>"},
    {Ability::WmmaLayouts,
     "#ttg.amd_wmma<{version = 2, isTranspose = true, ctaLayout = {warp = [[0, 1]]}}>"},
};

// Every release reads this, so it must be lowered too.
constexpr const char *scanOfSlice =
    "%r = tt.make_range {{start = 0 : i32, end = 32 : i32}} : !slice\n"
    "%y = \"tt.scan\"(%r) <{{axis = 0 : i32, reverse = false}}> ({{\n"
    "^bb0(%a: i32, %b: i32):\n%c = arith.addi %a, %b : i32\ntt.scan.return %c : i32\n"
    "}}) : (!slice) -> !slice\n"
    "%q = tt.splat %p : !tt.ptr<i32> -> tensor<32x!tt.ptr<i32>, #slice>\n"
    "tt.store %q, %y : tensor<32x!tt.ptr<i32>, #slice>";

constexpr Probe languageProbes[] = {
    {Ability::Joins, "a, b = tl.split(tl.join(x, x))"},
    {Ability::Sort, "y = tl.flip(tl.sort(x), 1)"},
    {Ability::Gather, "y = tl.gather(x, x.to(tl.int32), 0)"},
    {Ability::SmallDots, "y = tl.dot(tl.zeros((2, 16), tl.float16), x)"},
    {Ability::LoopStages, "for i in tl.range(0, 2, num_stages=2): x += x"},
    {Ability::LoopUnrolling, "for i in tl.range(0, 2, loop_unroll_factor=2): x += x"},
    {Ability::LoopFlattening, "for i in tl.range(0, 2, flatten=True): x += x"},
    {Ability::WarpSpecialisation, "for i in tl.range(0, 2, warp_specialize=True): x += x"},
    {Ability::DoubleDots, "y = tl.dot(x.to(tl.float64), x.to(tl.float64), out_dtype=tl.float64)"},
    {Ability::ScaledDots, "a = tl.zeros((32, 32), tl.float16); s = tl.zeros((32, 1), tl.uint8); "
                          "y = tl.dot_scaled(a, s, 'fp16', a, s, 'fp16')"},
    {Ability::BlockPointers, "y = tl.make_block_ptr(p, (8,), (1,), (0,), (8,), (0,))"},
    {Ability::Descriptors, "y = tl.make_tensor_descriptor(p, [8, 8], [8, 1], [8, 8])"},
};

// Each is the name of something that the language has.
constexpr Probe gluonProbes[] = {
    {Ability::Gluon, "hopper.tma.make_tensor_descriptor"},
    {Ability::ShortCopyNames, "ampere.async_copy.async_load"},
    {Ability::GluonClusters, "hopper.mbarrier.allocate_mbarrier"},
    {Ability::TensorMemoryViews, "blackwell.tensor_memory_descriptor.get_reg_layout"},
    {Ability::SharedAtomics, "gl.shared_memory_descriptor.atomic_scatter_add"},
};

class Prober {
public:
  explicit Prober(Toolchain &toolchain) : toolchain(toolchain) {
    kase.kernel = "probe";
    kase.target = "sm_90";
    kase.arguments.push_back({"p", Argument::Kind::Pointer, ScalarType::I32, 16});
  }

  Abilities run() && {
    abilities.known = {Ability::ShortDialectNames};
    if (!parses("%y = ttg.convert_layout %x : !tile -> !tile"))
      abilities.known.clear();
    for (const Probe &probe : layoutProbes)
      if (parses(probe.text))
        abilities.known.insert(probe.ability);
    for (const Probe &probe : attributeProbes)
      if (printsAgain(probe.text))
        abilities.known.insert(probe.ability);
    if (abilities.has(Ability::LinearLayouts) && !lower(scanOfSlice))
      abilities.known.insert(Ability::GeneralScans);
    for (const Probe &probe : languageProbes)
      if (frontEndTakes(probe.text))
        abilities.known.insert(probe.ability);
    for (const Probe &probe : gluonProbes)
      if (gluonHas(probe.text))
        abilities.known.insert(probe.ability);
    listTargets();
    return std::move(abilities);
  }

private:
  /// Most often the GPUs that have most features. A release that only half knows one is left out.
  void listTargets() {
    std::vector<std::string> &targets = abilities.targets = {"sm_80", "sm_80", "sm_90", "sm_90"};
    if (abilities.has(Ability::ViewIndex))
      targets.insert(targets.end(), {"sm_90", "sm_90", "sm_100", "sm_100", "sm_100", "sm_120"});
    // A build may lack this back end.
    kase.target = "gfx942";
    if (abilities.has(Ability::MfmaLayouts) && frontEndTakes("pass"))
      targets.insert(targets.end(), {"gfx942", "gfx942", "gfx950", "gfx950", "gfx1100", "gfx1201"});
  }

  bool printsAgain(std::string_view attribute) {
    Case probe = kase;
    probe.compiled.stages[Stage::Ttgir] = {
        "probe.ttgir", fmt::format("module attributes {{trisect.probe = {}}} {{\n}}\n", attribute)};
    std::optional<std::string> printed = toolchain.reprint(probe, Stage::Ttgir, MlirSyntax::Custom);
    return printed && printed->find(attribute) != std::string::npos;
  }

  /// Only the module is run, which ends in an error either way.
  bool gluonHas(const char *name) {
    return reachesEnd(
        fmt::format("{}{}\nraise ValueError('reached ' + 'the end')\n", gluonImports, name));
  }

  bool reachesEnd(std::string python) {
    Case probe = kase;
    probe.python = {"kernel.py", std::move(python)};
    std::optional<CompileFailure> failure = toolchain.compilePython(probe, Stage::Source).failure;
    return failure && failure->message.find("reached the end") != std::string::npos;
  }

  std::optional<CompileFailure> lower(const char *operations) {
    constexpr const char *plainView = "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, "
                                      "order = [1, 0]}>, #ttg.shared_memory, mutable";
    std::string dialect = abilities.layoutDialect();
    Case probe = kase;
    probe.compiled.stages[Stage::Ttgir] = {
        "probe.ttgir",
        fmt::format("#rows = #{0}.blocked<{{sizePerThread = [1, 1], threadsPerWarp = [1, 32], "
                    "warpsPerCTA = [1, 1], order = [1, 0]}}>\n"
                    "#slice = #{0}.slice<{{dim = 0, parent = #rows}}>\n"
                    "!tile = tensor<32x32xi32, #rows>\n!slice = tensor<32xi32, #slice>\n"
                    "!row = tensor<32xi32, #{0}.blocked<{{sizePerThread = [1], "
                    "threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}}>>\n"
                    "{1}\ntt.func public @probe(%p: !tt.ptr<i32>) {{\n"
                    "%x = arith.constant dense<0> : !tile\n{2}\ntt.return\n}}\n}}\n",
                    dialect, abilities.moduleHead(1, kase.targetModel()),
                    fmt::format(fmt::runtime(operations), dialect, plainView))};
    CompileResult result = toolchain.compileFrom(probe, Stage::Ttgir, Stage::Llir);
    abilities.version = result.compiled.tools["triton"];
    return result.failure;
  }

  bool parses(const char *operations) {
    std::optional<CompileFailure> failure = lower(operations);
    return !failure || failure->kind != CompileFailure::Kind::Unreadable;
  }

  /// The kernel ends in an assertion that fails, so that nothing after the front end need run.
  bool frontEndTakes(const char *statement) {
    return reachesEnd(fmt::format("import triton\nimport triton.language as tl\n@triton.jit\n"
                                  "def probe(p):\n    x = tl.zeros((16, 16), tl.float16)\n    {}\n"
                                  "    tl.static_assert(False, 'reached ' + 'the end')\n",
                                  statement));
  }

  Toolchain &toolchain;
  Case kase;
  Abilities abilities;
};

} // namespace

std::string Abilities::moduleHead(unsigned warps, const Target &target, unsigned ctas) const {
  return fmt::format("module attributes {{\"{0}.num-ctas\" = {5} : i32, \"{0}.num-warps\" = {1} : "
                     "i32, {0}.target = \"{2}:{3}\", \"{0}.threads-per-warp\" = {4} : i32}} {{",
                     layoutDialect(), warps, target.vendor.backend,
                     target.isAmd() ? std::string(target.name)
                                    : std::to_string(target.architecture),
                     target.warpSize, ctas);
}

Abilities probeAbilities(Toolchain &toolchain) {
  ToolchainOptions options = toolchain.options();
  if (!options.target && !options.llc && !options.ptxas)
    return Prober(toolchain).run();
  // The probes are for Triton alone, and have targets of their own.
  options.target = options.llc = options.ptxas = std::nullopt;
  Toolchain alone(options);
  return Prober(alone).run();
}

} // namespace trisect::fuzz
