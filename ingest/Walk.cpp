#include "ingest/Walk.h"

#include "support/Error.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace trisect {

std::vector<fs::path> entriesOf(const fs::path &folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error)
    throw BadInput({folder}, error.message());
  std::erase_if(entries, [](const fs::path &entry) {
    return entry.filename().native().starts_with('.') || entry.filename() == "__MACOSX";
  });
  std::ranges::sort(entries);
  return entries;
}

void walk(const fs::path &folder, const std::function<bool(const fs::path &)> &visit) {
  std::set<fs::path> seen;
  std::function<void(const fs::path &)> enter = [&](const fs::path &inner) {
    if (!seen.insert(fs::canonical(inner)).second || !visit(inner))
      return;
    for (const fs::path &entry : entriesOf(inner))
      if (std::error_code broken; fs::is_directory(entry, broken))
        enter(entry);
  };
  enter(folder);
}

void noteIfUnread(const fs::path &entry, const std::vector<std::string_view> &endings,
                  Found &found) {
  std::error_code broken;
  std::string ending = entry.extension();
  const char *why = nullptr;
  if (!fs::exists(entry, broken))
    why = "it is a link that leads nowhere";
  else if (llvm::is_contained({".tar", ".tgz", ".gz", ".xz", ".bz2", ".zst", ".zip", ".7z"},
                              ending))
    why = "it is an archive, so unpack it first";
  else if (llvm::is_contained(endings, ending) && fs::is_regular_file(entry, broken))
    why = "give it by itself";
  if (why)
    found.unused.push_back(fmt::format("{} was not read: {}.", entry.string(), why));
}

} // namespace trisect
