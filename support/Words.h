// Numbers, times and shell words, as people write them.
#pragma once

#include <string>
#include <string_view>

namespace trisect {

/// "1 case", "2 cases".
std::string counted(size_t count, std::string_view noun, std::string_view ending = "s");

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);

/// The word as a shell takes it: quoted only if need be.
std::string shellWord(std::string_view word);

/// The same for a path, which no command may take for a flag.
inline std::string shellPath(const std::string &path) {
  return shellWord(path.starts_with('-') ? "./" + path : path);
}

/// Reads a time such as `90`, `45s`, `10m` or `1h30m`, in seconds. Throws BadInput, naming the
/// flag.
double parseDuration(std::string_view flag, std::string_view text);

} // namespace trisect
