#pragma once

#include "compiler/drivers/PassTrace.h"
#include "exec/Fault.h"

#include <set>

namespace trisect {

/// What the user says of a launch that trisect has to make up. Arguments go by name or position.
struct LaunchChoices {
  std::optional<std::string> kernel;
  std::optional<std::string> target;
  std::optional<Dim3> grid;
  /// The text of each scalar's value, or a pointer's type.
  std::map<std::string, std::string> scalars;
  /// The .npy file of each buffer.
  std::map<std::string, std::string> data;
  uint64_t seed = 0;
  /// As `--blocks` spells them. With a grid, only these say how large a buffer must be.
  std::optional<std::string> blocks;
  /// The buffers whose elements are only computed with, so that they needn't be fit for indices.
  std::set<std::string> numbers;
  /// Whether a function of LLVM IR that isn't marked as a kernel is called, even if it could be
  /// one.
  bool callsPlainFunctions = false;
  /// Whether the modules are a series, even if they could be the stages of a case.
  bool isSeries = false;
  /// Unlike the others, these two also go for a case that has its own launch.
  bool maskedLoadsGiveZero = false;
  OwnOps ownOps;
};

struct LoadedCase {
  Case kase;
  /// What was made up, a sentence each. Empty for a folder with a case.json.
  std::vector<std::string> assumptions;
  /// What the input holds that was not used, a sentence each.
  std::vector<std::string> unused;
  /// All that were read.
  std::vector<fs::path> files;

  /// Whether it came with no case.json. The rest is for such IR.
  bool isBare = false;
  /// Why the launch is beyond trisect, if it runs off the end of the longest buffer that is made
  /// up.
  std::optional<std::string> pastBufferLimit;
  /// The modules after the case's one stage, if they are not stages themselves.
  std::optional<Series> series;
  /// What the first module says of the passes that it is meant for.
  std::optional<NamedPasses> named;
  /// The first module, if it is MLIR's LLVM dialect. The case then has it as LLVM IR.
  std::optional<NamedText> halfLowered;

  /// Whether the fault is only the end of a buffer that trisect would make no longer.
  bool isAtBufferLimit(const std::optional<Fault> &fault) const {
    return pastBufferLimit && fault && fault->kind == FaultKind::Memory && fault->address;
  }

  /// For a command that can't use the series.
  std::string sentenceOnSeries() const {
    return fmt::format(
        "There are {} modules, and only the first was used: `trisect diff` judges all "
        "of them if it is given no tool.",
        series->snapshots.size() + 1);
  }
};

} // namespace trisect
