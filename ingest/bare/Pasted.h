// IR as people paste it.
#pragma once

#include "compiler/drivers/PassTrace.h"
#include "ingest/logs/LogExcerpt.h"

namespace trisect {

struct PastedIr {
  Stage stage = Stage::Source;
  NamedText ir;
  /// How many lines of the file come before it.
  size_t linesBefore = 0;
  /// The metadata of an MLIR crash reproducer. Empty for other IR.
  std::string pipeline;
  /// What its heading, its RUN line or that metadata names.
  std::optional<NamedPasses> named;
  /// Whether it has a heading.
  bool isDump = false;
  /// In a dump, the passes that have run since the module before it.
  std::vector<std::string> madeBy;

  /// With every line where it was in the file. A long log can't afford that for all of its modules.
  NamedText placed() const { return {ir.name, std::string(linesBefore, '\n') + ir.text}; }
};

/// Each module in the file, without what is around it, and without locations whose definitions were
/// cut off. The stage is the one that the file's ending names, if the text bears it out. Throws
/// BadInput if there is none, and Unsupported for AMD's assembly.
std::vector<PastedIr> readPasted(const LogExcerpt &excerpt);
/// The same for a file, which may be a log of any length.
std::vector<PastedIr> readPastedFile(const fs::path &path);

} // namespace trisect
