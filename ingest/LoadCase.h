// Turns a command's CASE argument into a case.
#pragma once

#include "ingest/Walk.h"
#include "ingest/bare/Bare.h"

namespace trisect {

/// Reads a case's folder, or makes a launch for a file of IR or a folder from Triton's cache or
/// dump. Throws BadInput, and Unsupported if the IR can't be read far enough to make a launch.
LoadedCase loadCase(const fs::path &path, const LaunchChoices &choices = {});

/// Two files of IR, of which the second is a series of one.
LoadedCase loadPair(const fs::path &before, const fs::path &after, LaunchChoices choices);

/// Whether the path is neither a case nor a folder.
bool isFileOfIr(const fs::path &path);

/// One file of IR, which may be a log of many compiles. Its functions throw as `loadCase` does.
class IrFile {
public:
  /// It keeps only the compiles of the kernel that is chosen, if any has that name.
  IrFile(fs::path file, LaunchChoices given);

  size_t size() const { return compilations.size(); }
  bool hasManyDumps() const;
  /// Such as `dump.log:812 softmax`.
  std::string nameOf(size_t index) const;
  LoadedCase load(size_t index) const;
  /// The first of those with the most modules. The result says that there are others.
  LoadedCase loadLikeliest() const;

private:
  fs::path path;
  LaunchChoices choices;
  std::vector<Compilation> compilations;
};

/// The cases and the folders of IR in and under a folder that has no case.json, in order of name.
/// There are none for any other path.
Found findCases(const fs::path &path);

} // namespace trisect
