// What is kept of a log, so that its size costs neither memory nor the readers' time.
//
// A log of a training run may be gigabytes of lines like `step 41 loss = 0.93`, with one kernel
// among them. Code never goes for thousands of lines without a sign of being code, such as a `%0`.
// So the middle of each such stretch is dropped. One line of prose takes its place: if it were
// inside some code after all, that code would fail to parse, rather than mean something else.
#pragma once

#include "ingest/logs/LineReader.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace trisect {

struct LogExcerpt {
  NamedText kept;
  /// By the index of each line that stands for a gap, how many lines are missing up to there.
  std::map<size_t, size_t> missing;

  /// How many lines of the file come before the excerpt's line of this index.
  size_t linesBefore(size_t index) const;
};

/// Throws Unsupported if what is kept passes the limit.
LogExcerpt readExcerpt(LineReader &lines, llvm::function_ref<bool(llvm::StringRef)> showsCode,
                       uint64_t maxBytes);

} // namespace trisect
