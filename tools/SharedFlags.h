// Flags that several commands have.
#pragma once

#include "compiler/drivers/Toolchain.h"
#include "ingest/LoadCase.h"
#include "support/Parallel.h"
#include "support/Words.h"
#include "tools/Subcommand.h"

namespace trisect {

/// `--triton`, `--llc`, `--ptxas`, `--target` and `--jobs`.
struct ToolchainFlags {
  ToolchainFlags();
  void declare(Flags &flags);
  /// The flags that name a tool or target, as a shell takes them, each after a space.
  std::string spelling() const;

  /// Announces slow steps on standard error.
  ToolchainOptions options;
  /// 0 also means every core.
  unsigned requestedJobs = 0;
  unsigned jobs() const { return requestedJobs ? requestedJobs : availableCores(); }
};

/// `CASE`, and the flags that shape the launch of a bare file.
struct CaseFlags {
  void declare(Flags &flags);
  /// For the commands that can run a part of the grid.
  void declareBlocks(Flags &flags);
  /// For the commands that judge: `--undefined`, `--no-op` and `--identity`.
  void declareMeanings(Flags &flags);
  /// Throws BadInput for a flag's bad value.
  LaunchChoices choices(const ToolchainOptions &toolchain) const;
  LoadedCase load(const ToolchainOptions &toolchain) const;
  /// The same, and prints what was assumed or not used on standard error.
  LoadedCase loadAloud(const ToolchainOptions &toolchain) const;
  bool shapesLaunch() const {
    return kernel || grid || !scalars.empty() || !data.empty() || dataSeed;
  }
  /// As a shell takes them.
  std::string spelling() const;

  std::string path;
  std::optional<std::string> kernel, grid, blocks, undefined;
  std::vector<std::string> scalars, data, noOps, identities;
  uint64_t dataSeed = 0;
};

/// `--html` and `--junit`.
struct ReportFlags {
  /// Throws BadInput, before any work is done, if either would replace something of the user's.
  void requireRoom() const;
  /// Each text is made only if it is asked for.
  void write(const std::function<std::string()> &page,
             const std::function<std::string()> &xml) const;
  /// The same for a command that has failed, whose earlier reports would stand for this run. It
  /// throws nothing, so as not to hide that failure.
  void writeIfPossible(const std::function<std::string()> &page,
                       const std::function<std::string()> &xml) const;

  std::optional<std::string> html, junit;
};

/// Throws BadInput, naming `--out`, if the folder's name is empty.
fs::path outputPath(const std::string &out);

/// Splits `NAME=VALUE`. Throws BadInput, naming the flag, if there is no name.
std::pair<std::string, std::string> splitAssignment(std::string_view flag, std::string_view text);

} // namespace trisect
