#include "compiler/drivers/Releases.h"
#include "corpus/SaveCase.h"
#include "diff/Sweep.h"
#include "ingest/bare/Judge.h"
#include "report/AgainstReport.h"
#include "report/Report.h"
#include "report/html/HtmlReport.h"
#include "tools/FolderRun.h"
#include "tools/Progress.h"
#include "tools/SharedFlags.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace trisect {
namespace {

SideBySide compareCase(const LoadedCase &loaded, Toolchain &toolchain, Toolchain &baseline,
                       const DiffOptions &options) {
  SideBySide comparison = diffAgainst(loaded.kase, toolchain, baseline, options);
  comparison.subject = withAssumptions(std::move(comparison.subject), loaded);
  return comparison;
}

class DiffCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    flags.push_back({"--json", "", &json, "Print one JSON object"});
    flags.push_back({"--gpu", "", &gpu, "Also launch on this machine's GPU"});
    flags.push_back(
        {"--quick", "", &quick, "Search for neither the pass nor the first wrong value"});
    flags.push_back(
        {"--out", "DIR", &out, "Save the case as judged, and the IR around the guilty pass"});
    flags.push_back({"--against", "TOOLCHAIN", &against,
                     "Say what changes from these tools: 3.6.0, llc-19, stored"});
    flags.push_back({"--bits", "", &wantsSameBits, "With --against, fail if any bit changes"});
    flags.push_back(
        {"--restart", "", &restarts, "Begin a folder again, where a killed run would be resumed"});
    flags.push_back({"--triage", "FILE", &triageFile,
                     "For a folder: mute, merge and annotate findings; by default its triage.txt"});
    flags.push_back({"--sweep", "NAME=V1,V2", &sweep, "Try each type, value, option or target"});
    flags.push_back({"--html", "FILE", &reports.html, "Also write the report as one web page"});
    flags.push_back({"--junit", "FILE", &reports.junit, "Also write the verdicts as JUnit XML"});
    flags.push_back({"--time", "TIME", &time, "Judge as many blocks as fit in this, such as 30s"});
    input.declareBlocks(flags);
    input.declareMeanings(flags);
    tools.declare(flags);
    input.declare(flags);
    std::ranges::find(flags, "CASE", &Flag::name)->help += "; or a folder of those";
    flags.push_back({"AFTER", "", &after, "A second file of IR, to judge against the first"});
  }

  int run() override {
    try {
      return judge();
    } catch (const std::exception &error) {
      std::vector entries{
          makeEntry(input.path, [&]() -> DiffResult { throw BadInput({}, error.what()); })};
      reports.writeIfPossible([&] { return htmlReport(input.path, entries); },
                              [&] { return junitReport("trisect", entries); });
      throw;
    }
  }

private:
  int judge() {
    if (time && (input.blocks || against))
      throw BadInput({}, "--time chooses the blocks anew for each run, so it goes with neither "
                         "--blocks nor --against");
    if (time)
      seconds = parseDuration("--time", *time);
    if (after)
      return judgePair();
    auto [cases, unused] = findCases(input.path);
    unread = std::move(unused);
    if (wantsSameBits && !against)
      throw BadInput({}, "--bits needs --against, to name the tools whose bits are to be kept");
    bool wantsOne = out || !sweep.empty();
    // A folder of IR can be taken alone, whatever is under it.
    if (!cases.empty() && cases.front() == input.path &&
        (wantsOne || input.shapesLaunch() || (against && cases.size() == 1)))
      cases.clear();
    if (!cases.empty() && wantsOne)
      throw BadInput({input.path}, "--sweep and --out take one case, not a folder of them");
    if (!sweep.empty() && (against || out))
      throw BadInput({}, "--sweep goes with neither --against nor --out");
    if (triageFile && cases.empty())
      throw BadInput({}, "--triage is for a folder of cases");
    if (!cases.empty())
      triage = Triage::find(triageFile, input.path);
    if (!cases.empty())
      return against ? compareFolder(cases) : runFolder(cases);
    if (!sweep.empty())
      return runSweep(input.loadAloud(tools.options));
    return judgeOne();
  }

  int judgePair() {
    const ToolchainOptions &named = tools.options;
    if (named.triton || named.llc || named.ptxas || gpu || against || !sweep.empty())
      throw BadInput({}, "two files are judged as they are, so no tool can be named with them");
    return finish(resultOf([&] {
      LoadedCase loaded = loadPair(input.path, *after, input.choices(named));
      if (out)
        chooseFolder(loaded);
      Toolchain none({});
      DiffResult result = diffLoaded(loaded, none, optionsForOne());
      if (const StageOutcome &last = result.stages.back(); last.isInvalid)
        throw BadInput(last.place, last.message);
      return result;
    }));
  }

  int runDumps(const IrFile &file) const {
    Toolchain toolchain(tools.options);
    return finish(runMany({.count = file.size()}, [&](size_t index, const DiffOptions &options) {
      return makeEntry(file.nameOf(index),
                       [&] { return diffLoaded(file.load(index), toolchain, options); });
    }));
  }

  int judgeOne() {
    std::optional<SideBySide> comparison;
    std::optional<int> status;
    DiffResult result = resultOf([&] {
      std::optional<IrFile> file;
      if (isFileOfIr(input.path))
        file.emplace(input.path, input.choices(tools.options));
      if (file && file->hasManyDumps() && !out && !against) {
        status = runDumps(*file);
        return DiffResult();
      }
      LoadedCase loaded = file ? file->loadLikeliest() : input.load(tools.options);
      llvm::append_range(loaded.unused, unread);
      if (out)
        chooseFolder(loaded);
      Toolchain toolchain(tools.options);
      if (!against)
        return diffLoaded(loaded, toolchain, optionsForOne());
      if (loaded.series)
        loaded.unused.push_back(loaded.sentenceOnSeries());
      Toolchain baseline(overridden(tools.options, *against));
      comparison = compareCase(loaded, toolchain, baseline, optionsForOne());
      return comparison->subject;
    });
    return status ? *status : comparison ? finish(*comparison) : finish(result);
  }

  void chooseFolder(const LoadedCase &loaded) {
    folder = {outputPath(*out), "diff", nullptr, loaded.files};
    // The first release listed what it had saved, but not what those files held.
    if (fs::exists(folder->path / ".saved") && !fs::exists(folder->path / ".trisect-diff"))
      folder->onKept = tools.options.announce;
    folder->requireRoomFor({"case.json"});
  }

  DiffOptions optionsWith(unsigned jobs) const {
    return {.jobs = jobs,
            .gpu = gpu,
            .findsPass = !quick,
            .findsValue = !quick,
            .blocks = input.blocks,
            .seconds = seconds};
  }

  DiffOptions optionsForOne() const {
    DiffOptions options = optionsWith(tools.jobs());
    options.keepsOracle = reports.html.has_value();
    options.onProgress = [this](auto... now) { progress.show(now...); };
    return options;
  }

  std::string blocksFlag() const {
    if (time)
      return " --time " + shellWord(*time);
    return input.blocks ? " --blocks " + shellWord(*input.blocks) : "";
  }

  /// Empty if there is nothing to reduce.
  std::string nextCommand(const DiffResult &result) const {
    // `reduce` runs whole steps of a compiler, which a series doesn't have.
    if (!isFinding(result.verdict) || !result.stages.back().name.empty() ||
        (result.stage == Stage::Gpu && result.kind && !gpu))
      return "";
    return fmt::format("trisect reduce {}{}{} --out repro", input.spelling(), tools.spelling(),
                       result.stage == Stage::Gpu && gpu ? " --gpu" : "");
  }

  std::string nextCommand(const SideBySide &comparison) const {
    // The stored stages can't compile a candidate.
    if (!comparison.fails(wantsSameBits) || against == "stored")
      return "";
    return fmt::format("trisect reduce {}{}{}{} --out repro", input.spelling(), tools.spelling(),
                       againstFlags(), gpu ? " --gpu" : "");
  }

  std::string againstFlags() const {
    return against
               ? fmt::format(" --against {}{}", shellWord(*against), wantsSameBits ? " --bits" : "")
               : "";
  }

  void suggest(const std::string &command) const {
    if (!json && !command.empty())
      fmt::print("\nNext: {}\n", command);
  }

  BatchEntry entryOf(const DiffResult &result) const {
    return makeEntry(input.path, [&] { return result; });
  }

  void writeReports(const std::vector<BatchEntry> &entries,
                    const std::function<std::string()> &makePage) const {
    reports.write(makePage, [&] { return junitReport("trisect", entries); });
  }

  void print(const auto &report) const {
    progress.end();
    fmt::print("{}", json ? jsonText(jsonReport(report)) : textReport(report));
  }

  void save(const DiffResult &result) const {
    if (!folder || result.kase.origin.empty())
      return;
    auto isStage = [&](const NamedText &ir) {
      return llvm::any_of(result.kase.compiled.stages,
                          [&](const auto &stage) { return stage.second.name == ir.name; });
    };
    FileSet files = caseFiles(result.kase);
    for (const std::optional<NamedText> &ir : {result.irBefore, result.irAfter})
      if (ir && !isStage(*ir))
        files.emplace(fs::path(ir->name).filename(), ir->text);
    saveCase(*folder, files);
  }

  int finish(const DiffResult &result) const {
    print(result);
    suggest(nextCommand(result));
    save(result);
    writeReports({entryOf(result)}, [&] { return htmlReport(result, nextCommand(result)); });
    return exitStatusOf(result.verdict);
  }

  int finish(const SideBySide &comparison) const {
    print(comparison);
    suggest(nextCommand(comparison));
    save(comparison.subject);
    std::vector entries{
        makeChangeEntry(input.path, *against, wantsSameBits, [&] { return comparison; })};
    writeReports(entries, [&] { return htmlReport(comparison, nextCommand(comparison)); });
    return exitStatusOf(entries);
  }

  LoadedCase loadOne(const fs::path &path) const {
    CaseFlags one = input;
    one.path = path;
    return one.load(tools.options);
  }

  int runFolder(const std::vector<fs::path> &cases) const {
    Toolchain toolchain(tools.options);
    return finish(runMany({cases}, [&](size_t index, const DiffOptions &options) {
      return makeEntry(cases[index],
                       [&] { return diffLoaded(loadOne(cases[index]), toolchain, options); });
    }));
  }

  int compareFolder(const std::vector<fs::path> &cases) const {
    Toolchain toolchain(tools.options), baseline(overridden(tools.options, *against));
    std::vector<BatchEntry> entries =
        runMany({.cases = cases, .tools = {baseline.options()}},
                [&](size_t index, const DiffOptions &options) {
                  return makeChangeEntry(cases[index], *against, wantsSameBits, [&] {
                    return compareCase(loadOne(cases[index]), toolchain, baseline, options);
                  });
                });
    sortWorstFirst(entries);
    if (json) {
      nlohmann::ordered_json object = jsonOfMany(entries);
      object["changes"] = countChanges(entries);
      fmt::print("{}", jsonText(object));
    } else {
      fmt::print("{}{}", changesAsText(entries), noteOnBlocks(entries));
    }
    if (auto worst = std::ranges::find(entries, true, &BatchEntry::fails); worst != entries.end())
      suggestOne(worst->name);
    writeReports(entries, [&] {
      return changesAsHtml(input.path + tools.spelling() + againstFlags() + blocksFlag(), entries);
    });
    return exitStatusOf(entries);
  }

  int runSweep(LoadedCase loaded) const {
    ToolchainOptions compilers = tools.options;
    auto release = loaded.kase.compiled.tools.find("triton");
    if (!compilers.triton && release != loaded.kase.compiled.tools.end() &&
        isReleaseName(release->second))
      compilers.triton = release->second;
    if (!compilers.triton)
      throw BadInput({input.path}, "a sweep compiles the kernel again: give --triton");
    // Each variant carries its own target, which the flag must not override.
    if (compilers.target && isTargetName(*compilers.target))
      loaded.kase.target = *std::exchange(compilers.target, std::nullopt);

    std::vector<Variant> variants = expandSweep(loaded.kase, sweep);
    Toolchain toolchain(compilers);
    if (isReleaseName(*compilers.triton))
      installRelease(*compilers.triton, compilers.announce);
    return finish(
        runMany({.count = variants.size()}, [&](size_t index, const DiffOptions &options) {
          const Variant &variant = variants[index];
          auto spelled = llvm::map_range(variant.settings,
                                         [](auto each) { return each.first + "=" + each.second; });
          BatchEntry entry = makeEntry(llvm::join(spelled, " "),
                                       [&] { return diff(variant.kase, toolchain, options); });
          entry.settings = variant.settings;
          return entry;
        }));
  }

  std::vector<BatchEntry>
  runMany(FolderRun run,
          const std::function<BatchEntry(size_t, const DiffOptions &)> &runOne) const {
    reports.requireRoom();
    for (const std::string &sentence : unread)
      fmt::print(stderr, "{}\n", sentence);
    // A GPU launch forks, which no other thread may be in the way of.
    run.atOnce = gpu ? 1 : std::min<size_t>(tools.jobs(), run.count);
    run.question = {"diff", input.spelling(), blocksFlag(), againstFlags(),
                    fmt::format("{} {}", gpu, quick)};
    run.tools.push_back(tools.options);
    run.restarts = restarts;
    std::vector<BatchEntry> entries = run.run(
        [&](size_t index) { return runOne(index, optionsWith(tools.jobs() / run.atOnce)); });
    applyTriage(entries, triage);
    return entries;
  }

  nlohmann::ordered_json jsonOfMany(const std::vector<BatchEntry> &entries) const {
    nlohmann::ordered_json object = jsonReport(entries);
    object["notes"] = unread;
    return object;
  }

  std::string noteOnBlocks(const std::vector<BatchEntry> &entries) const {
    if (input.blocks)
      return fmt::format("Each was checked only in --blocks {}.\n", *input.blocks);
    std::string sentence = describePartialGrids(entries);
    return sentence.empty() ? "" : sentence + "\n";
  }

  void suggestOne(const std::string &path) const {
    suggest(fmt::format("trisect diff {}{}{}{}{}{}", shellPath(path), tools.spelling(),
                        againstFlags(), blocksFlag(), gpu ? " --gpu" : "",
                        input.undefined ? " --undefined zero" : ""));
  }

  int finish(const std::vector<BatchEntry> &entries) const {
    fmt::print("{}",
               json ? jsonText(jsonOfMany(entries)) : textReport(entries) + noteOnBlocks(entries));
    if (sweep.empty() && !isFileOfIr(input.path) && exitStatusOf(entries) == exitFinding)
      suggestOne(groupBySignature(entries)[0][0]->name);
    writeReports(entries, [&] { return htmlReport(input.path + blocksFlag(), entries); });
    return exitStatusOf(entries);
  }

  CaseFlags input;
  ToolchainFlags tools;
  ReportFlags reports;
  std::optional<OutputFolder> folder;
  /// Of the folder that was given.
  std::vector<std::string> unread;
  bool json = false, gpu = false, quick = false, wantsSameBits = false, restarts = false;
  std::optional<std::string> out, against, after, triageFile, time;
  std::optional<double> seconds;
  mutable StageBar progress;
  Triage triage;
  std::vector<std::string> sweep;
};

} // namespace

std::unique_ptr<Subcommand> makeDiffCommand() { return std::make_unique<DiffCommand>(); }

} // namespace trisect
