#include "corpus/SaveCase.h"
#include "diff/against/Against.h"
#include "fuzz/campaign/Campaign.h"
#include "fuzz/campaign/Merge.h"
#include "fuzz/campaign/Report.h"
#include "fuzz/campaign/Slurm.h"
#include "fuzz/generators/Mutation.h"
#include "ingest/LoadCase.h"
#include "report/Report.h"
#include "tools/Progress.h"
#include "tools/SharedFlags.h"

#include <nlohmann/json.hpp>

#include <charconv>
#include <csignal>
#include <random>

namespace trisect {
namespace {

using namespace fuzz;
using Words = std::vector<std::string>;

std::atomic<bool> interrupted;

/// The first signal ends the campaign in good order, and a second ends the process.
void catchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (int signal : {SIGINT, SIGTERM})
    sigaction(signal, &action, nullptr);
}

uint64_t parseNumber(std::string_view flag, const std::string &text) {
  uint64_t number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw BadInput({std::string(flag)}, fmt::format("'{}' is not a whole number", text));
  return number;
}

void addWords(Words &words, const char *flag, const std::optional<std::string> &value) {
  if (value)
    words.push_back(fmt::format("{}={}", flag, *value));
}

class FuzzCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    flags.insert(
        flags.end(),
        {{"--out", "DIR", &out, "The campaign's folder, which remembers earlier runs", true},
         {"--seed", "N", &seed, "By default, a new one each run"},
         {"--time", "TIME", &time, "Such as 45s or 1h30m; 10m unless --cases is given"},
         {"--cases", "N", &cases, "End the search after this many programs"},
         {"--json", "", &json, "Print one JSON object"},
         {"--html", "FILE", &reports.html, "Also write the report as one web page"},
         {"--junit", "FILE", &reports.junit, "Also write JUnit XML"},
         {"--triage", "FILE", &triageFile,
          "Mute, merge and annotate findings; by default triage.txt in --out"},
         {"--against", "BUILD", &against,
          "Report only what this Triton doesn't do: a release or a Python"},
         {"--gpu", "", &usesGpu, "Also launch each right program on this machine's GPU"},
         {"--generator", "NAME", &generators, "Use only these: layout, kernel, gluon or mutation"},
         {"--corpus", "DIR", &corpus, "Also mutate the cases under this folder"},
         {"--max-side", "N", &maxSide, "The longest side of a generated tile; 128 by default"},
         {"--reduce-time", "TIME", &reduceTime, "The most for each finding; 1m by default"},
         {"--compile-timeout", "TIME", &compileTimeout,
          "A longer compile has hung; 30s by default"},
         {"--replay", "PROGRAM", &replay, "Only write this program, such as layout:42, to --out"}});
    tools.declare(flags);
    addGroup(
        flags, "Many machines",
        {{"--shard", "I/N", &shard, "Run the Ith of N parts of a campaign"},
         {"--history", "DIR", &history, "Start a new --out with what this campaign knows"},
         {"--merge", "", &merges, "Only merge the SHARD folders into --out"},
         {"SHARD", "", &shardFolders, "With --merge: the --out of each shard"},
         {"--slurm", "N", &slurm, "Run N shards as a Slurm job array, and merge them"},
         {"--sbatch", "OPTION", &sbatchArguments, "With --slurm, such as --sbatch=--partition=cpu"},
         {"--sbatch-merge", "OPTION", &mergeArguments,
          "With --detach: the same for the merge's job"},
         {"--detach", "", &detaches, "With --slurm: don't wait; the merge is a job too"}});
  }

  int run() override {
    reports.requireRoom();
    try {
      return start();
    } catch (const std::exception &error) {
      CampaignResult failed{.problems = {error.what()}};
      reports.writeIfPossible([&] { return htmlReport(failed); },
                              [&] { return junitReport(failed); });
      throw;
    }
  }

private:
  int start() {
    checkFlags();
    triage = Triage::find(triageFile, out);
    // The first run of a sharded campaign has none, so this can't be an error.
    if (history && !fs::exists(Archive::databaseIn(*history)))
      fmt::print(stderr, "{} has no findings.db, so there is no history to start from.\n",
                 *history);
    if (merges)
      return mergeAndReport({shardFolders.begin(), shardFolders.end()});
    CampaignOptions options = campaignOptions();
    std::optional<ProgramId> replayed =
        replay ? std::optional(ProgramId::parse(*replay)) : std::nullopt;
    Setting setting{.maxDim = static_cast<int64_t>(maxSide), .parents = findParents(corpus)};
    for (const std::string &folder : corpus)
      for (const std::string &sentence : findCases(folder).unused)
        fmt::print(stderr, "{}\n", sentence);
    if (!tools.options.triton)
      tools.options.triton = defaultTriton(tools.options);
    Toolchain toolchain(tools.options);
    setting.abilities = probeAbilities(toolchain);
    std::optional<Toolchain> baseline;
    if (against) {
      baseline.emplace(overridden(tools.options, *against));
      if (!baseline->options().triton)
        throw BadInput({"--against"}, "new programs have no stored stages: name a Triton");
      options.baseline = describe(baseline->options(), probeAbilities(*baseline));
    }
    // With --slurm, it is the nodes that have one.
    std::optional<GpuDevice> gpu = usesGpu && !slurm ? std::optional(requireGpu()) : std::nullopt;
    setting.targets = chooseTargets(setting.abilities, gpu);
    ToolchainExaminer examiner(toolchain, baseline ? &*baseline : nullptr, gpu);
    setting.layOut = [&](const Case &kase) { return examiner.layOut(kase); };
    if (replayed)
      return writeProgram(generate(*replayed, setting), setting);

    chooseGenerators(options, setting);
    // Only now, so that the release is installed, and a bad flag fails here and not on the nodes.
    if (slurm)
      return runOnSlurm(options);
    if (tools.options.ptxas && !gpu)
      fmt::print(stderr, "What ptxas makes is not run, so only a crash of it can show.\n");
    options.toolchain =
        describe(tools.options, setting.abilities) + (gpu ? ", on " + gpu->name : "");
    Archive archive(out, history, tools.options.announce);
    return report(archive, search(archive, setting, examiner, std::move(options)));
  }

  static std::string describe(const ToolchainOptions &named, const Abilities &abilities) {
    std::string text = "Triton " + abilities.version;
    for (const auto &tool : {named.llc, named.ptxas, named.target})
      text += tool ? ", " + *tool : "";
    return text;
  }

  static GpuDevice requireGpu() {
    GpuRun found = findGpu();
    if (found.outcome != GpuRun::Outcome::Finished)
      throw BadInput({"--gpu"}, found.message);
    return found.device;
  }

  std::vector<std::string> chooseTargets(const Abilities &abilities,
                                         const std::optional<GpuDevice> &gpu) const {
    const ToolchainOptions &named = tools.options;
    std::vector<std::string> targets =
        named.target ? std::vector{*named.target} : abilities.targets;
    // Another llc or ptxas may be older than the later GPUs.
    if (!named.target && (named.llc || named.ptxas))
      targets = Setting().targets;
    std::erase_if(targets,
                  [&](const std::string &name) { return gpu && !canRun(*gpu, targetNamed(name)); });
    if (targets.empty())
      throw BadInput({"--gpu"}, fmt::format("{} can't run code for {}", gpu->name,
                                            named.target.value_or("sm_80 or later")));
    return targets;
  }

  void checkFlags() const {
    auto require = [](bool holds, const char *message) {
      if (!holds)
        throw BadInput({}, message);
    };
    require(merges + replay.has_value() + slurm.has_value() + shard.has_value() <= 1,
            "give only one of --merge, --replay, --slurm and --shard");
    require(merges || shardFolders.empty(),
            "folders are only for --merge; to mutate cases, give --corpus");
    require(!merges || !shardFolders.empty(), "--merge needs the folders of the shards");
    require(slurm || (!detaches && sbatchArguments.empty()),
            "--detach and --sbatch are only for --slurm");
    require(detaches || mergeArguments.empty(), "--sbatch-merge is only for --detach");
    require(!merges || (!against && !usesGpu),
            "--against and --gpu are for the shards, not --merge");
    require(!out.empty(), "--out needs a folder's name");
    require(maxSide >= 16 && maxSide <= 1024 && std::has_single_bit(maxSide),
            "--max-side must be a power of two from 16 to 1024");
  }

  CampaignOptions campaignOptions() {
    CampaignOptions options{.seed = seed ? parseNumber("--seed", *seed) : std::random_device()(),
                            .shard = shard ? Shard::parse(*shard) : Shard(),
                            .reductionSeconds = parseDuration("--reduce-time", reduceTime),
                            .jobs = tools.jobs(),
                            .triage = triage};
    if (cases)
      options.cases = parseNumber("--cases", *cases);
    if (time || !cases)
      options.seconds = parseDuration("--time", time.value_or("10m"));
    for (const std::string &name : generators)
      options.generators.push_back(parseGenerator(name));
    tools.options.limits.seconds = parseDuration("--compile-timeout", compileTimeout);
    return options;
  }

  static void chooseGenerators(CampaignOptions &options, const Setting &setting) {
    // A generator that can't work says why.
    for (Generator generator : options.generators)
      if (generator != Generator::Mutation || setting.parents.empty())
        generate({generator}, setting);
    if (!options.generators.empty())
      return;
    options.generators = {Generator::Kernel};
    if (setting.abilities.has(Ability::LayoutIr))
      options.generators.push_back(Generator::Layout);
    if (setting.abilities.has(Ability::Gluon))
      options.generators.push_back(Generator::Gluon);
    if (!setting.parents.empty())
      options.generators.push_back(Generator::Mutation);
  }

  int writeProgram(TestProgram program, const Setting &setting) const {
    program.kase.compiled.tools["triton"] = setting.abilities.version;
    saveCase({out, "fuzz"}, caseFiles(program.kase));
    if (json)
      fmt::print("{}", jsonText({{"format", reportFormatVersion},
                                 {"program", program.id.text()},
                                 {"outline", program.outline},
                                 {"case", out}}));
    else
      fmt::print("{}  {}\n\nNext: trisect diff {}{}\n", program.id.text(), program.outline,
                 shellPath(out), tools.spelling());
    return exitAgree;
  }

  static CampaignResult search(Archive &archive, const Setting &setting, Examiner &examiner,
                               CampaignOptions options) {
    fmt::print(stderr, "Fuzzing {}, with seed {}\n", options.toolchain, options.seed);
    std::optional<Progress> bar(std::in_place);
    options.progress = [&](const CampaignProgress &now) {
      bar->show(now.share, fmt::format("{} cases, {} new", now.cases, now.newFindings));
    };
    options.found = [&](const Finding &finding) {
      bar.emplace();
      fmt::print(stderr, "Found {}\n", finding.signature);
    };
    options.interrupted = &interrupted;
    catchInterrupts();
    return runCampaign(archive, setting, examiner, options);
  }

  int mergeAndReport(const std::vector<fs::path> &shards) const {
    Archive archive(out, history, tools.options.announce);
    return report(archive, merge(archive, shards, triage));
  }

  int report(Archive &archive, CampaignResult result) const {
    fmt::print("{}", json ? jsonReport(result) : fuzz::textReport(result));
    bool wasPrinted = std::fflush(stdout) == 0;
    reports.write([&] { return htmlReport(result); }, [&] { return junitReport(result); });
    // After a run that ends with status 2, what it found is still new to the next.
    if (wasPrinted && result.problems.empty())
      if (std::optional<std::string> failure = archive.markReported())
        result.problems.push_back(*failure);
    for (const std::string &problem : result.problems)
      fmt::print(stderr, "trisect: {}\n", problem);
    return result.exitStatus();
  }

  static Words thisCommand() { return {fs::read_symlink("/proc/self/exe"), "fuzz"}; }

  Words shardCommand(const CampaignOptions &options, unsigned cores) const {
    Words words = thisCommand();
    bool hasRecords = fs::exists(Archive::databaseIn(out));
    addWords(words, "--history", hasRecords ? out : history);
    addWords(words, "--seed", std::to_string(options.seed));
    addWords(words, "--time", time);
    addWords(words, "--cases", cases);
    addWords(words, "--max-side", std::to_string(maxSide));
    addWords(words, "--reduce-time", reduceTime);
    addWords(words, "--compile-timeout", compileTimeout);
    addWords(words, "--triton", tools.options.triton);
    addWords(words, "--llc", tools.options.llc);
    addWords(words, "--ptxas", tools.options.ptxas);
    addWords(words, "--target", tools.options.target);
    addWords(words, "--against", against);
    if (usesGpu)
      words.emplace_back("--gpu");
    addWords(words, "--jobs", std::to_string(cores));
    for (const std::string &name : generators)
      addWords(words, "--generator", name);
    for (const std::string &folder : corpus)
      addWords(words, "--corpus", folder);
    return words;
  }

  int runOnSlurm(const CampaignOptions &options) const {
    uint64_t shards = parseNumber("--slurm", *slurm);
    if (shards == 0 || shards > UINT16_MAX)
      throw BadInput({"--slurm"}, "the number of shards must be from 1 to 65535");
    unsigned cores = std::max(tools.requestedJobs, 1U);
    JobArray array(out, {static_cast<unsigned>(shards), cores, options.seconds, sbatchArguments,
                         mergeArguments});
    fmt::print(stderr, "Submitting {} shards, whose folders and logs are in {}\n", shards,
               array.folder().string());
    if (!detaches) {
      array.run(shardCommand(options, cores), [](const std::string &id) {
        fmt::print(stderr, "Waiting for job {}, which an interrupt cancels\n", id);
      });
      return mergeAndReport(array.shardFolders());
    }
    std::string arrayId = array.submit(shardCommand(options, cores));
    Words words = thisCommand();
    words.emplace_back("--merge");
    addWords(words, "--out", out);
    addWords(words, "--history", history);
    addWords(words, "--triage", triageFile);
    addWords(words, "--junit", reports.junit);
    addWords(words, "--html", reports.html);
    if (json)
      words.emplace_back("--json");
    std::string mergeId = array.submitMerge(arrayId, words);
    if (json)
      fmt::print("{{\"format\":{},\"array_job\":{},\"merge_job\":{}}}\n", reportFormatVersion,
                 arrayId, mergeId);
    else
      fmt::print("Job {} runs the shards. Job {} then merges them, and reports in merge.log.\n",
                 arrayId, mergeId);
    return exitAgree;
  }

  ToolchainFlags tools;
  ReportFlags reports;
  std::string out, reduceTime = "1m", compileTimeout = "30s";
  std::optional<std::string> seed, time, cases, replay, shard, history, slurm, triageFile, against;
  Triage triage;
  Words generators, corpus, shardFolders, sbatchArguments, mergeArguments;
  unsigned maxSide = 128;
  bool json = false, merges = false, detaches = false, usesGpu = false;
};

} // namespace

std::unique_ptr<Subcommand> makeFuzzCommand() { return std::make_unique<FuzzCommand>(); }

} // namespace trisect
