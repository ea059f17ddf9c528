// What the Triton under test can read. Syntax changes between releases, and a source build has no
// telling version, so each ability is tried on the compiler itself.
#pragma once

#include "compiler/drivers/Toolchain.h"

#include <set>

namespace trisect::fuzz {

enum class Ability {
  // Of layout IR.
  LayoutIr,
  /// `ttg`, where older releases have `triton_gpu`.
  ShortDialectNames,
  LinearLayouts,
  MemorySpaces,
  /// `swizzled_shared` and `nvmma_shared`, where older releases have one `shared`.
  CoreMatrixLayouts,
  PaddedLayouts,
  /// `shared_linear`.
  LinearOffsets,
  SharedGather,
  /// `fp4_to_fp`.
  Nibbles,
  ViewIndex,
  ViewSlice,
  GatherOp,
  MaskedHistogram,
  /// Scans of other layouts than blocked ones.
  GeneralScans,
  /// `CGALayout`, which spreads a tensor over the CTAs of a cluster.
  ClusterLayouts,
  /// AMD's `amd_mfma`, with the depth in its instruction's shape.
  MfmaLayouts,
  /// AMD's `amd_wmma`, with bases for its warps.
  WmmaLayouts,
  // Of the language.
  Joins,
  Sort,
  Gather,
  SmallDots,
  LoopStages,
  LoopUnrolling,
  LoopFlattening,
  WarpSpecialisation,
  DoubleDots,
  ScaledDots,
  BlockPointers,
  Descriptors,
  // Of Gluon, as it has been since 3.6.
  Gluon,
  /// `async_load`, where older releases have `async_copy_global_to_shared`.
  ShortCopyNames,
  GluonClusters,
  /// Tensor memory that knows the layouts in which it can be read.
  TensorMemoryViews,
  SharedAtomics,
};

/// What every generated module of Gluon starts with.
inline constexpr const char *gluonImports =
    "from triton.experimental import gluon\n"
    "from triton.experimental.gluon import language as gl\n"
    "from triton.experimental.gluon.language.nvidia import ampere, blackwell, hopper\n";

struct Abilities {
  /// Such as `3.6.0`.
  std::string version;
  std::set<Ability> known;
  /// Those worth fuzzing, as `Setting::targets` lists them.
  std::vector<std::string> targets;

  bool has(Ability ability) const { return known.contains(ability); }
  std::string layoutDialect() const {
    return has(Ability::ShortDialectNames) ? "ttg" : "triton_gpu";
  }
  /// The line that opens a module of layout IR.
  std::string moduleHead(unsigned warps, const Target &target, unsigned ctas = 1) const;
};

/// Throws BadInput if the toolchain's Triton can't be run.
Abilities probeAbilities(Toolchain &toolchain);

} // namespace trisect::fuzz
