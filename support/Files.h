#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trisect {

namespace fs = std::filesystem;

/// Text and the name by which messages call it.
struct NamedText {
  std::string name;
  std::string text;
};

/// Throws BadInput if the file can't be read.
std::string readFile(const fs::path &path);

/// Replaces the file in one step, making its folder if need be. A link or a device is written
/// through. Throws BadInput on failure.
void writeFile(const fs::path &path, std::string_view contents);

/// Whether `inner` is `outer` or lies under it, once links are followed.
bool isWithin(const fs::path &inner, const fs::path &outer);

/// Line `number` of the text, counting from 1, without the space around it. Empty past the end.
std::string_view lineOf(std::string_view text, int number);

/// A new folder that is removed, with its contents, when this object dies.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;

  const fs::path &path() const { return folder; }

private:
  fs::path folder;
};

} // namespace trisect
