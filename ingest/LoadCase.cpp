#include "ingest/LoadCase.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace trisect {
namespace {

/// The files of each kernel in a folder from Triton's cache or dump, by their common stem.
using StagesByStem = std::map<std::string, std::map<Stage, fs::path>>;

StagesByStem findStages(const fs::path &folder) {
  StagesByStem kernels;
  for (const fs::path &file : entriesOf(folder)) {
    std::string ending = file.extension();
    std::optional<Stage> stage = ending.empty() ? std::nullopt : parseStoredStage(ending.substr(1));
    if (stage)
      kernels[file.stem()][*stage] = file;
  }
  return kernels;
}

/// The first module of each file.
LoadedCase loadFiles(const fs::path &origin, const std::vector<fs::path> &files,
                     const LaunchChoices &choices, const fs::path &metadata) {
  std::vector<PastedIr> modules;
  std::vector<std::string> unused;
  for (const fs::path &file : files) {
    std::vector<PastedIr> own = readPastedFile(file);
    if (own.size() > 1)
      unused.push_back(fmt::format("{} has {} pieces of IR; only the first was judged.",
                                   file.string(), own.size()));
    PastedIr &pasted = modules.emplace_back(std::move(own.front()));
    if (choices.isSeries)
      pasted.ir.name = file;
    // Triton's own endings are right even where the text leaves doubt.
    else if (files.size() > 1)
      pasted.stage = parseStage(file.extension().string().substr(1)).value();
  }
  LoadedCase loaded = loadBare(origin, std::move(modules), choices, metadata);
  llvm::append_range(loaded.files, files);
  llvm::append_range(loaded.unused, unused);
  return loaded;
}

LoadedCase loadFolder(const fs::path &folder, LaunchChoices choices) {
  StagesByStem kernels = findStages(folder);
  if (kernels.empty())
    throw BadInput({folder}, "there is no case.json in this folder, and no file of IR");
  auto kernel = choices.kernel ? kernels.find(*choices.kernel) : kernels.end();
  if (kernel != kernels.end())
    choices.kernel.reset();
  else if (kernels.size() == 1)
    kernel = kernels.begin();
  else
    throw BadInput({folder}, fmt::format("there are {} kernels here, such as '{}': choose one with "
                                         "--kernel",
                                         kernels.size(), kernels.begin()->first));
  std::vector<fs::path> files;
  for (const auto &[stage, file] : kernel->second)
    files.push_back(file);
  return loadFiles(folder, files, choices, folder / (kernel->first + ".json"));
}

bool hasCaseFile(const fs::path &folder) {
  std::error_code ignored;
  return fs::exists(folder / "case.json", ignored);
}

/// Those just inside a case, or in or just inside a hidden folder.
void noteCasesPassedOver(const fs::path &folder, Found &found) {
  std::error_code missing;
  for (const fs::path &inner : fs::directory_iterator(folder, missing)) {
    std::string name = inner.filename();
    if (name.starts_with(".trisect-") || !(name.starts_with('.') || hasCaseFile(folder)))
      continue;
    if (hasCaseFile(inner) || llvm::any_of(fs::directory_iterator(inner, missing), hasCaseFile))
      found.unused.push_back(
          fmt::format("{} was not read: it is hidden, or is inside a case.", inner.string()));
  }
}

} // namespace

bool isFileOfIr(const fs::path &path) {
  std::error_code ignored;
  return fs::exists(path, ignored) && !fs::is_directory(path, ignored) &&
         path.filename() != "case.json";
}

IrFile::IrFile(fs::path file, LaunchChoices given)
    : path(std::move(file)), choices(std::move(given)),
      compilations(findCompilations(readPastedFile(path))) {
  auto isWanted = [&](const Compilation &each) { return each.kernel == choices.kernel; };
  if (llvm::any_of(compilations, isWanted))
    std::erase_if(compilations, std::not_fn(isWanted));
}

bool IrFile::hasManyDumps() const {
  auto isDump = [](const Compilation &each) {
    return each.modules.size() > 1 && each.modules[0].isDump;
  };
  return llvm::count_if(compilations, isDump) > 1;
}

std::string IrFile::nameOf(size_t index) const {
  const Compilation &compilation = compilations[index];
  return fmt::format("{}:{} {}", path.string(), compilation.modules[0].linesBefore + 1,
                     compilation.kernel);
}

LoadedCase IrFile::load(size_t index) const {
  LoadedCase loaded = loadBare(path, compilations[index].modules, choices);
  loaded.files.push_back(path);
  return loaded;
}

LoadedCase IrFile::loadLikeliest() const {
  auto sizeOf = [](const Compilation &each) { return each.modules.size(); };
  size_t index = std::ranges::max_element(compilations, {}, sizeOf) - compilations.begin();
  LoadedCase loaded = load(index);
  if (compilations.size() > 1)
    loaded.unused.push_back(fmt::format("{} has {} pieces of IR; only {} was judged.",
                                        path.filename().string(), compilations.size(),
                                        index ? nameOf(index) : "the first"));
  return loaded;
}

LoadedCase loadPair(const fs::path &before, const fs::path &after, LaunchChoices choices) {
  for (const fs::path &path : {before, after})
    if (fs::exists(path) && !isFileOfIr(path))
      throw BadInput({path}, "each of BEFORE and AFTER must be a file of IR");
  choices.isSeries = true;
  return loadFiles(before, {before, after}, choices, {});
}

LoadedCase loadCase(const fs::path &path, const LaunchChoices &choices) {
  std::error_code error;
  bool isFolder = fs::is_directory(path, error);
  if (error)
    throw BadInput({path}, error.message());
  if (isFileOfIr(path))
    return IrFile(path, choices).loadLikeliest();
  if (isFolder && !hasCaseFile(path))
    return loadFolder(path, choices);
  if (choices.kernel || choices.grid || !choices.scalars.empty() || !choices.data.empty() ||
      choices.seed)
    throw BadInput({path}, "this case has its own launch: --kernel, --grid, --arg, --data and "
                           "--data-seed are for bare IR");
  LoadedCase loaded;
  CaseSources sources;
  loaded.kase = readCase(isFolder                 ? path
                         : path.has_parent_path() ? path.parent_path()
                                                  : ".",
                         &sources);
  loaded.kase.targetModel();
  loaded.kase.maskedLoadsGiveZero |= choices.maskedLoadsGiveZero;
  for (const auto &[name, meaning] : choices.ownOps)
    loaded.kase.ownOps[name] = meaning;
  loaded.files = std::move(sources.files);
  for (const std::string &key : sources.unknownKeys)
    loaded.unused.push_back(
        fmt::format("The key \"{}\" of case.json is unknown, so it was not used.", key));
  return loaded;
}

Found findCases(const fs::path &path) {
  Found found;
  if (std::error_code missing; !fs::is_directory(path, missing) || hasCaseFile(path))
    return found;
  walk(path, [&](const fs::path &folder) {
    if (hasCaseFile(folder) || !findStages(folder).empty())
      found.paths.push_back(folder);
    noteCasesPassedOver(folder, found);
    if (hasCaseFile(folder))
      return false;
    // A stray file of IR must not hide the cases under its folder.
    for (const fs::path &entry : entriesOf(folder))
      noteIfUnread(entry, {".mlir", ".ll"}, found);
    return true;
  });
  if (found.paths == std::vector{path})
    found.paths.clear();
  return found;
}

} // namespace trisect
