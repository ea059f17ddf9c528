#include "tools/SharedFlags.h"

#include "report/ReportFile.h"

namespace trisect {
namespace {

std::string spell(std::string_view flag, const std::optional<std::string> &value) {
  return value ? fmt::format(" {} {}", flag, shellWord(*value)) : "";
}

} // namespace

ToolchainFlags::ToolchainFlags() {
  options.announce = [](const std::string &step) { fmt::print(stderr, "{}\n", step); };
}

void ToolchainFlags::declare(Flags &flags) {
  addGroup(flags, "The compiler under test",
           {{"--triton", "RELEASE|PYTHON", &options.triton,
             "Compile with this release, installed on demand, or this Python's Triton"},
            {"--llc", "PROGRAM", &options.llc, "Make the PTX with this llc"},
            {"--ptxas", "PROGRAM", &options.ptxas, "Assemble with this ptxas"},
            {"--target", "SM", &options.target, "Compile for this target, such as sm_90"}});
  flags.push_back({"--jobs", "N", &requestedJobs, "Threads to use; by default, one for each core"});
}

std::string ToolchainFlags::spelling() const {
  return spell("--triton", options.triton) + spell("--llc", options.llc) +
         spell("--ptxas", options.ptxas) + spell("--target", options.target);
}

void CaseFlags::declare(Flags &flags) {
  flags.push_back({"CASE", "", &path,
                   "A case's folder, a file of IR, or a kernel's folder in Triton's cache", true});
  addGroup(flags, "The launch, for IR that has no case.json",
           {{"--kernel", "NAME", &kernel, "The kernel; by default, the first"},
            {"--grid", "X[,Y[,Z]]", &grid, "The grid"},
            {"--arg", "NAME=VALUE", &scalars, "A scalar, or a pointer's type, by name or position"},
            {"--data", "NAME=FILE", &data, "A buffer, from a .npy file"},
            {"--data-seed", "N", &dataSeed, "The seed of the other buffers"}});
}

void CaseFlags::declareBlocks(Flags &flags) {
  flags.push_back(
      {"--blocks", "LIST", &blocks, "Run only these blocks, such as 0,8-15,[3,1] or sample:32"});
}

void CaseFlags::declareMeanings(Flags &flags) {
  flags.push_back({"--undefined", "zero", &undefined, "Take what a load masks off for zero"});
  flags.push_back({"--no-op", "OP", &noOps, "Take an op of your own for one that does nothing"});
  flags.push_back(
      {"--identity", "OP", &identities, "Take an op of your own for one that gives its operand"});
}

LaunchChoices CaseFlags::choices(const ToolchainOptions &toolchain) const {
  LaunchChoices choices{
      .kernel = kernel, .target = toolchain.target, .seed = dataSeed, .blocks = blocks};
  if (undefined && *undefined != "zero")
    throw BadInput({"--undefined"}, fmt::format("'{}' is not zero, its one value", *undefined));
  choices.maskedLoadsGiveZero = undefined.has_value();
  choices.grid = grid ? parseGrid(*grid, ',') : std::nullopt;
  if (grid && !choices.grid)
    throw BadInput({"--grid"}, fmt::format("'{}' is not a grid like 4 or 4,2,1", *grid));
  for (const std::string &assignment : scalars)
    choices.scalars.insert(splitAssignment("--arg", assignment));
  for (const std::string &assignment : data)
    choices.data.insert(splitAssignment("--data", assignment));
  for (const std::string &name : noOps)
    choices.ownOps[name] = OwnOp::NoOp;
  for (const std::string &name : identities)
    choices.ownOps[name] = OwnOp::Identity;
  return choices;
}

LoadedCase CaseFlags::load(const ToolchainOptions &toolchain) const {
  return loadCase(path, choices(toolchain));
}

LoadedCase CaseFlags::loadAloud(const ToolchainOptions &toolchain) const {
  LoadedCase loaded = load(toolchain);
  if (loaded.series)
    loaded.unused.push_back(loaded.sentenceOnSeries());
  else if (loaded.named)
    loaded.unused.emplace_back(
        "The IR names passes, but is taken for a whole stage, so a fault may "
        "come of its being unfinished: `trisect diff` can tell.");
  for (const auto *sentences : {&loaded.assumptions, &loaded.unused})
    for (const std::string &sentence : *sentences)
      fmt::print(stderr, "{}\n", sentence);
  return loaded;
}

std::string CaseFlags::spelling() const {
  std::string text = shellPath(path) + spell("--kernel", kernel) + spell("--grid", grid) +
                     spell("--undefined", undefined);
  for (const std::string &assignment : scalars)
    text += spell("--arg", assignment);
  for (const std::string &assignment : data)
    text += spell("--data", assignment);
  for (const std::string &name : noOps)
    text += spell("--no-op", name);
  for (const std::string &name : identities)
    text += spell("--identity", name);
  return dataSeed ? text + spell("--data-seed", std::to_string(dataSeed)) : text;
}

void ReportFlags::requireRoom() const {
  for (const std::optional<std::string> &file : {html, junit})
    if (file)
      requireRoomForReport(*file);
}

void ReportFlags::write(const std::function<std::string()> &page,
                        const std::function<std::string()> &xml) const {
  if (html && html == junit && !fs::is_other(*html))
    throw BadInput({*html}, "--html and --junit need a file each");
  if (junit)
    writeReport(*junit, xml());
  if (html)
    writeReport(*html, page());
}

void ReportFlags::writeIfPossible(const std::function<std::string()> &page,
                                  const std::function<std::string()> &xml) const try {
  write(page, xml);
} catch (const std::exception &) {
  // The caller is about to report the failure that matters.
}

fs::path outputPath(const std::string &out) {
  if (out.empty())
    throw BadInput({"--out"}, "it needs the name of a folder");
  return out;
}

std::pair<std::string, std::string> splitAssignment(std::string_view flag, std::string_view text) {
  size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos)
    throw BadInput({std::string(flag)}, fmt::format("'{}' is not like NAME=VALUE", text));
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

} // namespace trisect
