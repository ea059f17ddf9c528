// Files too large to copy once more than need be.
#pragma once

#include "support/Files.h"

#include <functional>

namespace trisect {

/// Calls `use` with the file's contents, which last until it returns. Throws as `readFile` does.
void viewFile(const fs::path &path, const std::function<void(std::string_view)> &use);

/// As `writeFile`, for contents in several parts.
void writeFileInParts(const fs::path &path, std::initializer_list<std::string_view> parts);

} // namespace trisect
