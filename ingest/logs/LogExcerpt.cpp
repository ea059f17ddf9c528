#include "ingest/logs/LogExcerpt.h"

#include "support/Limits.h"

namespace trisect {
namespace {

/// The lines in a row, with no sign of code, that make a gap.
constexpr size_t shortestGap = 3000;
/// The lines that are kept at each of its ends.
constexpr size_t margin = 500;
/// A file's start is kept whole, so only a large file can have a gap.
constexpr size_t wholeBytes = 1 << 20;

} // namespace

size_t LogExcerpt::linesBefore(size_t index) const {
  auto after = missing.lower_bound(index);
  return index + (after == missing.begin() ? 0 : std::prev(after)->second);
}

LogExcerpt readExcerpt(LineReader &lines, llvm::function_ref<bool(llvm::StringRef)> showsCode,
                       uint64_t maxBytes) {
  LogExcerpt excerpt{{lines.path}};
  std::string &text = excerpt.kept.text;
  size_t count = 0, missing = 0, plainLines = 0, gapStart = 0, gapEnd = 0;
  for (llvm::StringRef line = lines.next(); !line.empty(); line = lines.next()) {
    text += line;
    ++count;
    plainLines = text.size() < wholeBytes || showsCode(line) ? 0 : plainLines + 1;
    if (plainLines == margin) {
      gapStart = text.size();
    } else if (plainLines == shortestGap - margin) {
      gapEnd = text.size();
    } else if (plainLines == shortestGap) {
      text.replace(gapStart, gapEnd - gapStart, "(thousands of lines with no sign of code)\n");
      plainLines = 2 * margin + 1;
      count -= shortestGap - plainLines;
      missing += shortestGap - plainLines;
      excerpt.missing[count - margin - 1] = missing;
    }
    if (text.size() > maxBytes)
      throw Unsupported({lines.path}, pastByteLimit("a file with this much code", maxBytes));
  }
  return excerpt;
}

} // namespace trisect
