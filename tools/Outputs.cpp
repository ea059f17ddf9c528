#include "tools/Outputs.h"

#include <llvm/ADT/StringExtras.h>

#include <fstream>

namespace trisect {
namespace {

/// Lists the files of a saved case, a line each, to tell them from the user's own.
constexpr const char *listOfSaved = ".saved";

std::vector<std::string> filesOfCase(const fs::path &folder) {
  std::vector<std::string> files;
  for (const fs::path &entry : entriesOfCase(folder)) {
    if (!fs::is_directory(entry))
      files.push_back(entry.filename());
    else
      for (const fs::path &inner : fs::directory_iterator(entry))
        files.push_back(entry.filename() / inner.filename());
  }
  return files;
}

/// No input of trisect's begins as HTML and XML do.
bool holdsOtherThanAReport(const fs::path &file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && !fs::is_empty(file) &&
         std::ifstream(file).peek() != '<';
}

[[noreturn]] void refuseInput(std::string_view flag, const fs::path &input) {
  throw BadInput({std::string(flag)},
                 fmt::format("{} is an input, and would be overwritten", input.string()));
}

} // namespace

void Outputs::spare(const std::vector<fs::path> &files) {
  inputs.insert(inputs.end(), files.begin(), files.end());
}

void Outputs::requireRoom(std::string_view flag, const fs::path &path) const {
  if (std::error_code ignored; !fs::exists(path, ignored) || fs::is_other(path, ignored))
    return;
  for (const fs::path &input : inputs)
    if (isWithin(input, path))
      refuseInput(flag, input);
}

void Outputs::write(std::string_view flag, const fs::path &file, std::string_view text) const {
  requireRoom(flag, file);
  // Of a case that couldn't be read, only the folder is known.
  for (const fs::path &input : inputs)
    if (holdsOtherThanAReport(file) && isWithin(file, input))
      refuseInput(flag, file);
  writeFile(file, text);
}

void Outputs::requireRoomForCase(const fs::path &folder) const {
  if (folder.empty())
    throw BadInput({"--out"}, "it needs the name of a folder");
  std::string saved = fs::exists(folder / listOfSaved) ? readFile(folder / listOfSaved) : "";
  for (const std::string &name : filesOfCase(folder)) {
    requireRoom("--out", folder / name);
    if (!llvm::is_contained(llvm::split(saved, '\n'), name))
      throw BadInput({"--out"}, fmt::format("{} would be overwritten: name another folder",
                                            (folder / name).string()));
  }
}

void Outputs::saveCase(const fs::path &folder, const Case &kase,
                       const std::vector<NamedText> &besides) const {
  requireRoomForCase(folder);
  for (const fs::path &entry : entriesOfCase(folder))
    fs::remove_all(entry);
  writeCase(folder, kase);
  for (const NamedText &file : besides)
    writeFile(folder / fs::path(file.name).filename(), file.text);
  writeFile(folder / listOfSaved, llvm::join(filesOfCase(folder), "\n"));
}

} // namespace trisect
