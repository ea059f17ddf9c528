// The folder that a reduction writes. At every moment it holds one whole case, or none yet.
#pragma once

#include "corpus/SaveCase.h"
#include "support/CommandInputs.h"
#include "support/FileLock.h"

namespace trisect::reducer {

class Folder {
public:
  /// Throws BadInput if the folder holds anything but a reduction, or overlaps the input. It is not
  /// made until it is claimed.
  Folder(const fs::path &path, const fs::path &input,
         std::function<void(const std::string &)> announce);

  /// Throws BadInput if the reduction that is here started from something else, or is running.
  /// One that an earlier release knew by `formerIdentity` starts again, without its answers.
  void claim(const std::string &identity, const std::string &formerIdentity,
             const CommandInputs &inputs, const CommandInputs::State &atFirst);

  fs::path stateFile(std::string_view name) const { return state / name; }
  bool hasCase() const { return fs::exists(output.path / "case.json"); }
  /// What went with an earlier result would mislead, so it goes, unless someone has changed it.
  void save(const Case &kase, FileSet besides = {}) const;

private:
  OutputFolder output;
  fs::path state;
  std::optional<FileLock> lock;
};

} // namespace trisect::reducer
