// Launches that a file tells of. Such a file seldom has the data, so trisect makes that up.
#pragma once

#include "ingest/capture/Storages.h"
#include "ingest/logs/LineReader.h"

#include <set>

namespace trisect {

/// Of a line of a trace, of a tensor beside it, and of the code in a log.
inline constexpr uint64_t maxImportedBytes = uint64_t{1} << 30;

struct ImportedLaunch {
  /// Its arguments have no buffers until `fillBuffers`, unless it has no storages at all.
  Case kase;
  LaunchMemory memory;
  /// The storages whose size the file doesn't give.
  std::set<size_t> unsized;
  /// The bytes at some views, where the file has them. An empty string stands for all zeros.
  std::map<std::string, std::string> contents;
  /// The arguments whose buffers nothing has written.
  std::set<std::string> unwritten;
  /// What tells it from the kernel's other launches, such as `XBLOCK=64`. May be empty.
  std::string label;
  /// What was assumed, a sentence each.
  std::vector<std::string> assumptions;
};

/// A launch has a copy of its kernel's stages, so each is made only when its turn comes.
struct PendingLaunch {
  std::string kernel;
  /// Throws Unsupported if it can't be imported after all.
  std::function<ImportedLaunch()> read;
};

struct Import {
  std::vector<PendingLaunch> launches;
  /// Each kernel that couldn't be imported, and why.
  std::vector<std::pair<std::string, std::string>> failures;
};

/// Values for an Inductor kernel's block sizes and options, such as `XBLOCK` and `num_warps`.
using BlockChoices = std::map<std::string, int64_t>;

/// The kernels in Inductor's output_code.py, or in any text that quotes it.
Import importInductor(LineReader &text, const BlockChoices &choices);

/// The case with its buffers. Floats are eighths from -2 to 2, which every type but fp8 holds
/// exactly. Integers are 0 or 1, since they may be indices.
Case fillBuffers(const ImportedLaunch &launch);

/// Gives each unsized storage the extent that the kernel's `source` stage touches.
void measureStorages(ImportedLaunch &launch, uint64_t maxBytes, unsigned jobs);

} // namespace trisect
