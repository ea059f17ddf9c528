// Finds the inputs in a folder, and says what else there looks like one.
#pragma once

#include "support/Files.h"

#include <vector>

namespace trisect {

struct Found {
  std::vector<fs::path> paths;
  /// A sentence for each archive, broken link or stray file that was not read.
  std::vector<std::string> unused;
};

/// In order of name, less what is hidden and what macOS adds to an archive. Throws BadInput.
std::vector<fs::path> entriesOf(const fs::path &folder);

/// Calls `visit` for the folder and for each under it, through links too, but for none twice. It
/// returns whether to go further down.
void walk(const fs::path &folder, const std::function<bool(const fs::path &)> &visit);

/// Adds a sentence if the entry is an archive, a broken link, or a file with one of these endings.
void noteIfUnread(const fs::path &entry, const std::vector<std::string_view> &endings,
                  Found &found);

} // namespace trisect
