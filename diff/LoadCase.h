// Turns a command's CASE argument into a case.
#pragma once

#include "corpus/Case.h"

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
};

struct LoadedCase {
  Case kase;
  /// What was made up, a sentence each. Empty for a folder with a case.json.
  std::vector<std::string> assumptions;
  /// All that were read.
  std::vector<fs::path> files;
};

/// Reads a case's folder, or makes a launch for a file of IR or a folder from Triton's cache or
/// dump. Throws BadInput, and Unsupported if the IR can't be read far enough to make a launch.
LoadedCase loadCase(const fs::path &path, const LaunchChoices &choices = {}, unsigned jobs = 1);

/// The cases and the folders of IR in and under a folder that has no case.json, in order of name.
/// Empty for any other path, and if there are none under it.
std::vector<fs::path> findCases(const fs::path &path);

} // namespace trisect
