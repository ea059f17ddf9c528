#pragma once

#include "corpus/Case.h"
#include "corpus/CompileFailure.h"

namespace trisect {

/// What stands for the two steps between MLIR's last pass and `llir`.
inline constexpr const char *translationPass = "mlir-to-llvmir";
inline constexpr const char *optimisationPass = "llvm-optimize";

enum class IrForm {
  /// Tile or layout IR, which the tile interpreter runs.
  Tile,
  /// MLIR with the LLVM dialect in it, which nothing runs: see `Toolchain::finishLowering`.
  HalfLowered,
  Llvm,
};

struct PassSnapshot {
  /// Triton's or LLVM's own name for it.
  std::string pass;
  IrForm form = IrForm::Tile;
  /// The IR after the pass.
  std::string text;
};

struct PassTrace {
  std::vector<PassSnapshot> snapshots;
  /// What the step made in the end, with its shared memory and its warps.
  Compiled compiled;
  /// The snapshots then end before the pass that failed.
  std::optional<CompileFailure> failure;
};

struct FinishedLowering {
  /// Its `llir` has not been through LLVM's optimiser.
  Compiled compiled;
  /// The later passes that it took. A fault in the result may be one of theirs.
  std::vector<std::string> laterPasses;
  std::optional<CompileFailure> failure;
};

} // namespace trisect
