// Writes what a command is asked to write, and never over what the user would lose.
#pragma once

#include "corpus/Case.h"

namespace trisect {

class Outputs {
public:
  /// These files and folders are the command's input.
  void spare(const std::vector<fs::path> &files);

  /// Throws BadInput, naming the flag, if the file or folder is or holds an input.
  void requireRoom(std::string_view flag, const fs::path &path) const;
  /// For an HTML or XML report.
  void write(std::string_view flag, const fs::path &file, std::string_view text) const;

  /// Throws BadInput if a case in this folder would replace a file that `saveCase` didn't write.
  void requireRoomForCase(const fs::path &folder) const;
  /// Replaces the case that was saved here before, with all that stood beside it.
  void saveCase(const fs::path &folder, const Case &kase,
                const std::vector<NamedText> &besides = {}) const;

private:
  std::vector<fs::path> inputs;
};

} // namespace trisect
