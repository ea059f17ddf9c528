#include "tools/Outputs.h"

namespace trisect {
namespace {

/// An empty file, which tells a saved case from one of the user's own.
constexpr const char *marker = ".saved";

} // namespace

void Outputs::spare(const std::vector<fs::path> &files) {
  inputs.insert(inputs.end(), files.begin(), files.end());
}

void Outputs::requireRoom(std::string_view flag, const fs::path &path) const {
  if (std::error_code ignored; !fs::exists(path, ignored) || fs::is_other(path, ignored))
    return;
  for (const fs::path &input : inputs)
    if (isWithin(input, path))
      throw BadInput({std::string(flag)},
                     fmt::format("{} is an input, and would be overwritten", input.string()));
}

void Outputs::write(std::string_view flag, const fs::path &file, std::string_view text) const {
  requireRoom(flag, file);
  writeFile(file, text);
}

void Outputs::requireRoomForCase(const fs::path &folder) const {
  if (folder.empty())
    throw BadInput({"--out"}, "it needs the name of a folder");
  for (const fs::path &entry : entriesOfCase(folder)) {
    requireRoom("--out", entry);
    if (!fs::exists(folder / marker))
      throw BadInput({"--out"},
                     fmt::format("{} would be overwritten: name another folder", entry.string()));
  }
}

void Outputs::saveCase(const fs::path &folder, const Case &kase,
                       const std::vector<NamedText> &besides) const {
  requireRoomForCase(folder);
  for (const fs::path &entry : entriesOfCase(folder))
    fs::remove_all(entry);
  writeFile(folder / marker, "");
  writeCase(folder, kase);
  for (const NamedText &file : besides)
    writeFile(folder / fs::path(file.name).filename(), file.text);
}

} // namespace trisect
