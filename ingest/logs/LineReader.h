// Reads a file of any size a line at a time, and unpacks it if it is gzip's.
#pragma once

#include "support/Files.h"

#include <llvm/ADT/StringRef.h>

struct gzFile_s; // NOLINT(readability-identifier-naming): the name is zlib's

namespace trisect {

class LineReader {
public:
  /// Throws BadInput if the file can't be read.
  LineReader(const fs::path &path, uint64_t maxLineBytes);

  /// The next line with its `\n`, which lasts until the next call. Empty at the end of the file.
  /// Throws Unsupported for one past the limit.
  llvm::StringRef next();
  /// The line that `next` will give.
  llvm::StringRef peek();
  /// Before any line is read. Some of an archive's text can be found in its bytes, and would be
  /// taken for all of it.
  void requireNoArchive() const;

  const fs::path path;

private:
  /// Returns whether there was more.
  bool readBlock();

  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file;
  uint64_t maxLineBytes;
  std::string buffer;
  /// Where the next line starts in it.
  size_t start = 0;
};

/// All of the file's bytes. Throws Unsupported past the limit.
std::string readMaybeGzipped(const fs::path &path, uint64_t maxBytes);

} // namespace trisect
