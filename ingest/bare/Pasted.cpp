#include "ingest/bare/Pasted.h"

#include "compiler/ptx/Directives.h"
#include "compiler/text/DebugInfo.h"
#include "compiler/text/Functions.h"
#include "compiler/text/Outline.h"
#include "ingest/bare/FunctionDumps.h"
#include "ingest/bare/PassNames.h"
#include "ingest/bare/Pieces.h"
#include "ingest/bare/Unwrap.h"
#include "support/Limits.h"

#include <llvm/ADT/StringSet.h>

namespace trisect {
namespace {

using namespace text;

void dropCutMlirLocations(Lines &lines) {
  llvm::StringSet<> defined;
  for (std::string &line : lines) {
    StringRef rest = StringRef(line).rtrim(), name = takeToken(rest);
    if (!name.starts_with("#loc") || name.starts_with("#loca"))
      continue;
    // A group that is never closed would take in the end of the line.
    if (takePhrase(rest, "= loc") && rest.ends_with(")") &&
        groupLength(rest.str() + "\n") == rest.size())
      defined.insert(name);
    else
      line.clear();
  }
  for (std::string &line : lines)
    for (size_t at = line.find("#loc"); at != line.npos; at = line.find("#loc", at + 1)) {
      StringRef rest = StringRef(line).substr(at), name = takeToken(rest);
      if (hasStem(name, "#loc") && !defined.contains(name))
        line.replace(at, name.size(), "unknown");
    }
}

/// If any metadata is missing, the debug information goes, and whatever else refers to what is
/// missing.
void dropCutLlvmMetadata(Lines &lines) {
  auto isCut = [&](const llvm::StringSet<> &defined, StringRef line) {
    while (line.contains('!'))
      if (StringRef token = takeToken(line); isMetadataNumber(token) && !defined.contains(token))
        return true;
    return false;
  };
  for (bool isFirstRound = true, dropped = true; dropped; isFirstRound = false) {
    llvm::StringSet<> defined;
    for (StringRef line : lines)
      if (line.rtrim().ends_with("}") || line.rtrim().ends_with(")"))
        defined.insert(line.split(" = ").first);
    if (llvm::none_of(lines, [&](StringRef line) { return isCut(defined, line); }))
      return;
    dropped = false;
    for (std::string &line : lines) {
      std::string kept = line;
      if (!line.starts_with('!'))
        kept = isFirstRound ? withoutAttachments(line, "!") : line;
      else if (StringRef(line).contains(" !DI") || isCut(defined, line) || !line.ends_with('}'))
        kept.clear();
      dropped |= kept != line;
      line = std::move(kept);
    }
  }
}

void dropCutPtxLocations(Lines &lines) {
  auto has = [](const char *directive) {
    return [=](StringRef line) { return !ptx::argumentOf(line, directive).empty(); };
  };
  if (llvm::none_of(lines, has(".file")))
    std::ranges::replace_if(lines, has(".loc"), "");
}

Stage mlirStage(const fs::path &name, StringRef text, StringRef pipeline) {
  if (isLlvmDialect(text))
    return Stage::Llir;
  // Gluon's source has layouts too.
  if (name.extension() == ".source")
    return Stage::Source;
  if (text.contains("#ttg.") || text.contains("#triton_gpu.") || text.contains(".num-warps"))
    return Stage::Ttgir;
  bool isOptimised =
      name.extension() == ".ttir" || pipeline.contains("convert-triton-to-tritongpu");
  return isOptimised ? Stage::Ttir : Stage::Source;
}

[[noreturn]] void refuse(const NamedText &file) {
  // AMD's assembly names its target as in `amdgcn-amd-amdhsa--gfx942:xnack-`.
  if (auto amd = afterEach(file.text, ".amdgcn_target"); !amd.empty()) {
    StringRef name = takeToken(amd[0]).trim('"').split(':').first.rsplit("--").second;
    throw Unsupported({file.name}, "assembly for the target " + name.str());
  }
  throw BadInput({file.name}, "there is no kernel in it: no tt.func of Triton's IR, no define of "
                              "LLVM's, and no .entry of PTX. For a script, use `trisect "
                              "capture`; for Inductor's code, `trisect import`");
}

/// A reproducer has `pipeline: "…"`.
StringRef pipelineIn(StringRef metadata) {
  return metadata.split("pipeline:").second.split('"').second.split('"').first;
}

std::optional<NamedPasses> passesNamedBy(const Piece &piece, const std::vector<RunLine> &runs) {
  if (!piece.heading.empty())
    return passOfHeading(piece.heading);
  std::vector<std::string> passes = passesOfPipeline(pipelineIn(piece.metadata));
  for (const RunLine &run : runs)
    if (passes.empty() && piece.language == Language::Mlir && run.tool == "triton-opt")
      passes = run.passes();
  return passes.empty() ? std::nullopt
                        : std::optional(NamedPasses{NamedPasses::Kind::Only, std::move(passes)});
}

PastedIr clean(const std::string &file, const Piece &piece, Lines lines) {
  if (piece.language == Language::Mlir)
    dropCutMlirLocations(lines);
  else if (piece.language == Language::Llvm)
    dropCutLlvmMetadata(lines);
  else
    dropCutPtxLocations(lines);
  PastedIr pasted{.stage = piece.language == Language::Ptx ? Stage::Ptx : Stage::Llir,
                  .ir = {file, llvm::join(lines, "\n") + "\n"},
                  .pipeline = piece.metadata,
                  .isDump = !piece.heading.empty()};
  if (piece.language == Language::Mlir)
    pasted.stage = mlirStage(file, pasted.ir.text, pasted.pipeline);
  return pasted;
}

/// Nearly every line of IR names a value, a location or metadata, or is data of PTX's.
bool showsIr(StringRef line) {
  auto hasName = [line](char sigil, auto startsName) {
    for (size_t at = line.find(sigil); at < line.size() - 1; at = line.find(sigil, at + 1))
      if (startsName(line[at + 1]))
        return true;
    return false;
  };
  return hasName('%', [](char c) { return isNameCharacter(c) || c == '"'; }) ||
         hasName('#', llvm::isLower) || hasName('!', llvm::isDigit) ||
         llvm::any_of(std::array<StringRef, 7>{".b8", ".b32", ".func", ".entry", "define ",
                                               "RUN:", " IR Dump "},
                      [&](StringRef word) { return line.contains(word); });
}

} // namespace

std::vector<PastedIr> readPasted(const LogExcerpt &excerpt) {
  const NamedText &file = excerpt.kept;
  Lines lines = unwrap(file);
  std::vector<RunLine> runs = findRunLines(lines);
  std::vector<PastedIr> modules;
  FunctionDumps dumps;
  std::vector<std::string> passes;
  for (const Piece &piece : findPieces(lines)) {
    std::optional<NamedPasses> named = passesNamedBy(piece, runs);
    // IR from inside a pass, or from one that has failed, need not mean anything.
    if (!piece.heading.empty() && !named && !modules.empty())
      continue;
    if (named && named->kind == NamedPasses::Kind::After)
      passes.push_back(named->passes[0]);
    if (Lines own(piece.lines.first, piece.lines.second); !own.empty()) {
      bool isLlvmDump = piece.language == Language::Llvm && !piece.heading.empty();
      Lines whole = isLlvmDump ? dumps.asModule(own) : own;
      bool isAsPrinted = whole.size() == own.size();
      PastedIr &pasted = modules.emplace_back(clean(file.name, piece, std::move(whole)));
      pasted.linesBefore = excerpt.linesBefore(piece.lines.first - lines.begin());
      if (!isAsPrinted)
        pasted.ir.name = fmt::format("module-at-{}.ll", std::exchange(pasted.linesBefore, 0));
      pasted.named = named;
      pasted.madeBy = std::exchange(passes, {});
    }
    if (named && named->kind == NamedPasses::Kind::Before)
      passes.push_back(named->passes[0]);
  }
  if (modules.empty())
    refuse(file);
  return modules;
}

std::vector<PastedIr> readPastedFile(const fs::path &path) {
  LineReader lines(path, maxTextBytes);
  lines.requireNoArchive();
  LogExcerpt excerpt = readExcerpt(lines, showsIr, maxTextBytes);
  excerpt.kept.name = path.filename();
  return readPasted(excerpt);
}

} // namespace trisect
