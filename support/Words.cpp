#include "support/Words.h"

#include "support/Error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace trisect {

std::string counted(size_t count, std::string_view noun, std::string_view ending) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : ending);
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  return llvm::join(llvm::split(text, from), to);
}

std::string shellWord(std::string_view word) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || llvm::StringRef("+,-./:=@_").contains(c);
  };
  if (!word.empty() && llvm::all_of(word, isPlain))
    return std::string(word);
  return "'" + replaceAll(word, "'", R"('\'')") + "'";
}

double parseDuration(std::string_view flag, std::string_view text) {
  static const llvm::Regex part("^([0-9]{1,9}(\\.[0-9]+)?)([smhd]|$)");
  double seconds = 0;
  llvm::StringRef rest = text;
  do {
    llvm::SmallVector<llvm::StringRef, 4> groups;
    if (!part.match(rest, &groups))
      throw BadInput({std::string(flag)},
                     fmt::format("'{}' is not a time like 45s, 10m or 1h30m", text));
    llvm::StringRef unit = groups[3];
    seconds += std::stod(groups[1].str()) * (unit == "d"   ? 86400
                                             : unit == "h" ? 3600
                                             : unit == "m" ? 60
                                                           : 1);
    rest = rest.drop_front(groups[0].size());
  } while (!rest.empty());
  return seconds;
}

} // namespace trisect
