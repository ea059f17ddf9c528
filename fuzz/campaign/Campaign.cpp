#include "fuzz/campaign/Campaign.h"

#include "fuzz/campaign/Health.h"
#include "fuzz/campaign/Recheck.h"
#include "fuzz/campaign/Steering.h"
#include "report/Report.h"
#include "support/Parallel.h"
#include "support/Words.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringRef.h>

#include <deque>
#include <random>

namespace trisect::fuzz {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double secondsBetweenSaves = 10;
/// What a reduction gets even when the time is up.
constexpr double leastReductionSeconds = 3;
constexpr uintmax_t leastScratchBytes = 16 << 20;
/// Fewer may all meet a known crash by chance.
constexpr uint64_t leastTrialsToExpectARun = 20;
/// Of wrong results that look alike. Triton 3.9 gets one program in a hundred wrong.
constexpr uint64_t explainedAtFirst = 4, trialsForEachExplanation = 50;

Run &startRun(Records &records, const CampaignOptions &options) {
  std::random_device entropy;
  return records.runs.emplace_back(
      Run{.id = fmt::format("{:08x}{:08x}", entropy(), entropy()),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          .seed = options.seed,
          .toolchain = options.toolchain,
          .round = records.beginRun(),
          .baseline = options.baseline});
}

size_t sizeOf(const StoredFiles &files) {
  size_t size = 0;
  for (const auto &[path, bytes] : files)
    size += bytes.size();
  return size;
}

/// Workers hold the lock but for the slow calls: generating, examining and reducing.
class Campaign {
public:
  Campaign(Archive &archive, const Setting &setting, Examiner &examiner,
           const CampaignOptions &options)
      : archive(archive), findings(archive.records.findings), setting(setting), examiner(examiner),
        options(options), run(startRun(archive.records, options)) {}

  CampaignResult play() {
    for (const auto &[signature, finding] : findings) {
      unchecked.push_back(signature);
      if (finding.status == Status::Known)
        knownAtFirst.insert(signature);
    }
    run.problem = "its run was killed, or has not ended";
    save();
    requireWorkingBuild();
    parallelFor(options.jobs, options.jobs, [&](size_t, unsigned) { work(); });
    if (problems.empty() && judgedNothing())
      problems.emplace_back("not one program was judged, so the search shows nothing");
    run.problem = fmt::to_string(fmt::join(problems, "; "));
    save();
    return conclude();
  }

private:
  using Lock = std::unique_lock<std::mutex>;

  /// Calls the function with the lock released.
  static auto meanwhile(Lock &lock, const auto &function) {
    lock.unlock();
    auto result = function();
    lock.lock();
    return result;
  }

  DiffResult examine(Lock &lock, const std::function<DiffResult()> &function) {
    return meanwhile(lock, [&] { return attempt(function); });
  }

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start).count(); }
  bool isInterrupted() const { return options.interrupted && *options.interrupted; }
  bool mustStop() const { return isInterrupted() || !problems.empty(); }
  bool isSearchOver() const {
    return (options.seconds && elapsed() >= *options.seconds) ||
           (options.cases && trials >= *options.cases);
  }

  void requireWorkingBuild() {
    // A run of a few programs may be meant to find one failure, or to check one that is stored.
    bool isShort = options.cases && *options.cases < leastTrialsToExpectARun;
    if (isShort && findings.empty())
      return;
    std::optional<Breakage> breakage =
        findBreakage(examiner, setting, options.generators, [&] { return isInterrupted(); });
    if (breakage && !isInterrupted() && !(isShort && archive.records.find(breakage->signature)))
      problems.push_back(breakage->sentence +
                         ", so nothing was searched and no finding has changed");
  }

  /// As with a Triton that refuses everything, or that crashes on everything in a known way.
  bool judgedNothing() const {
    if (trials == 0)
      return rechecked == 0;
    bool countsCrashes = trials < leastTrialsToExpectARun || newFindings() > 0;
    return !run.verdicts.contains("agree") && !run.verdicts.contains("diverges") &&
           !(countsCrashes && run.verdicts.contains("crash"));
  }

  size_t newFindings() const {
    return std::ranges::count_if(
        findings, [](const auto &entry) { return entry.second.status == Status::New; });
  }

  void work() {
    for (Lock lock(mutex); !mustStop();) {
      if (!unchecked.empty())
        recheckNext(lock);
      else if (!reduceNext(lock) && !tryNext(lock))
        break;
      if (elapsed() >= run.seconds + secondsBetweenSaves)
        save();
      showProgress();
    }
  }

  void save() {
    run.seconds = elapsed();
    saveFailure = archive.save();
  }

  void showProgress() const {
    if (!options.progress)
      return;
    double share = options.seconds ? elapsed() / *options.seconds : 0;
    if (options.cases)
      share = std::max(share, static_cast<double>(trials) / static_cast<double>(*options.cases));
    options.progress({std::min(share, 1.0), trials, newFindings()});
  }

  /// A compiler fails through no fault of its own if it is interrupted too, or has no room to
  /// write.
  bool canBeBelieved(const DiffResult &result) {
    std::error_code error;
    fs::path scratch = fs::temp_directory_path(error);
    if (result.verdict != Verdict::Agree && problems.empty() && !error &&
        fs::space(scratch, error).available < leastScratchBytes)
      problems.push_back(fmt::format("{} is full, so the campaign ended early", scratch.string()));
    return !mustStop();
  }

  bool tryNext(Lock &lock) {
    if (isSearchOver())
      return false;
    uint64_t trial = trials++ * options.shard.count + options.shard.index;
    std::vector<ProgramId> ids = steering.candidatesFor(options.seed, trial, options.generators);
    std::vector<TestProgram> candidates;
    try {
      candidates = meanwhile(lock, [&] {
        std::vector<TestProgram> programs;
        for (ProgramId id : ids)
          programs.push_back(generate(id, setting));
        return programs;
      });
    } catch (const std::runtime_error &error) {
      // A parent that this Triton can't take, or that has gone since the campaign began.
      lock.lock();
      ++run.discarded;
      notes.insert(error.what());
      return true;
    }
    TestProgram program = steering.choose(std::move(candidates));
    Conduct conduct;
    bool isInherited = false;
    DiffResult result = examine(lock, [&] {
      DiffResult screened = examiner.screen(program);
      conduct = examiner.observe(program, screened);
      isInherited =
          isFinding(screened.verdict) && examiner.baselineFailsToo(program.kase, screened);
      return screened;
    });
    bool isPassedOver = !isInherited && isOneTooMany(result);
    if (isFinding(result.verdict) && !isInherited && !isPassedOver)
      result = confirmed(lock, program, std::move(result));
    if (!canBeBelieved(result))
      return true;
    bool isRepeat = isInherited || isPassedOver || archive.records.find(result.signature);
    steering.learn(program, conduct, isRepeat);
    if (!conduct.difference.empty())
      ++run.differences[conduct.difference];
    if (!count(program, result))
      return true;
    if (isInherited)
      ++run.inherited[result.quickSignature];
    else if (isPassedOver)
      ++passedOver;
    else
      keep(program, result);
    return true;
  }

  /// To explain a wrong result takes as long as ten programs, so a release that gets many wrong
  /// would leave no time to search. Only those that look like earlier ones are passed over.
  bool isOneTooMany(const DiffResult &screened) {
    if (screened.verdict != Verdict::Diverges)
      return false;
    uint64_t &alike = explained[screened.quickSignature];
    if (alike >= explainedAtFirst + trials / trialsForEachExplanation)
      return true;
    ++alike;
    return false;
  }

  /// Gives a failure its whole signature, by a second run. All wrong results look alike without it,
  /// but a crash that has been met before needs none.
  DiffResult confirmed(Lock &lock, const TestProgram &program, DiffResult screened) {
    const Finding *known = archive.records.find(screened.signature);
    if (screened.verdict == Verdict::Crash && known && known->isOpen() && !hasHung(screened))
      return screened;
    // A machine that stalls makes a hang too. Its second run is plain, since each search would
    // wait.
    DiffResult result = examine(lock, [&] {
      return hasHung(screened) ? examiner.screen(program) : examiner.explain(program.kase);
    });
    if (!isFinding(result.verdict))
      notes.insert(fmt::format("{} for {} failed once, but not when it was run again: {}",
                               program.id.text(), program.kase.target, screened.message));
    return result;
  }

  /// Returns false for a mutant that is discarded.
  bool count(const TestProgram &program, const DiffResult &result) {
    if (program.id.generator == Generator::Mutation && result.verdict == Verdict::Undefined) {
      ++run.discarded;
      return false;
    }
    ++run.verdicts[std::string(nameOf(result.verdict))];
    ++run.generators[std::string(nameOf(program.id.generator))];
    return true;
  }

  void keep(const TestProgram &program, const DiffResult &result) {
    if (isFinding(result.verdict))
      record(result, Example{program.id.text(), program.outline});
    else if (result.verdict != Verdict::Agree)
      ++unjudged.try_emplace(result.signature, result.verdict, result.message, 0, program.id.text())
            .first->second.cases;
  }

  void reopen(Finding &finding) {
    // A check of a change fails for as long as the change has the fault.
    if (!run.baseline.empty())
      finding.setStatus(Status::New);
    else if (!finding.isOpen())
      finding.setStatus(knownAtFirst.contains(finding.signature) ? Status::Known : Status::New);
    finding.lastSeen = run.started;
  }

  void record(const DiffResult &result, const std::optional<Example> &example) {
    Finding fresh{result.signature, result.quickSignature, result.verdict, result.stage.value(),
                  result.message};
    if (!pack(result, fresh))
      return;
    fresh.firstSeen = run.started;
    Finding *known = archive.records.find(result.signature);
    Finding &finding = known ? *known : findings.emplace(result.signature, fresh).first->second;
    bool isNews = !known || !finding.isOpen();
    // Until it is reduced, the smallest case is the best start.
    bool isSmaller = !finding.wasReduced && !reducing.contains(finding.signature) &&
                     sizeOf(fresh.original) < sizeOf(finding.original);
    if (isNews || isSmaller)
      finding.takeCaseOf(fresh);
    reopen(finding);
    finding.addHits(run.round, 1);
    if (example)
      finding.addExample(*example);
    if (!isNews)
      return;
    save();
    if (options.found && finding.status == Status::New)
      options.found(finding);
  }

  bool pack(const DiffResult &result, Finding &finding) {
    finding.toolchain = describeToolchain(result.kase);
    // Each test of a reduction would wait for the hang.
    finding.wasReduced = hasHung(result);
    try {
      finding.original = filesOf(result.kase);
      return true;
    } catch (const std::runtime_error &error) {
      problems.emplace_back(error.what());
      return false;
    }
  }

  /// Fixed findings are run too, since their cases are the likeliest to show that one is back.
  void recheckNext(Lock &lock) {
    Finding &finding = findings.at(unchecked.front());
    unchecked.pop_front();
    Finding stored = finding;
    auto [fate, result] = meanwhile(lock, [&] { return recheck(examiner, stored); });
    if (!canBeBelieved(result))
      return;
    rechecked += isFinding(result.verdict) || fate == Fate::Fixed;
    // It may have run on into a fault that is known, and is then no part of that.
    if (fate == Fate::Reworded && archive.records.find(result.signature))
      fate = Fate::Masked;
    bool isInherited = isFinding(result.verdict) && meanwhile(lock, [&] {
                         return examiner.baselineFailsToo(examiner.load(stored.original), result);
                       });
    // Another worker may have met it meanwhile, with another case.
    bool hasSameCase = finding.original == stored.original;
    if (fate == Fate::Fails || fate == Fate::Migrated || fate == Fate::Reworded) {
      finding.toolchain = describeToolchain(result.kase);
      if (fate != Fate::Fails && hasSameCase) {
        finding.takeSignature(result.signature);
        finding.quickSignature = result.quickSignature;
        finding.message = result.message;
      }
      if (!isInherited)
        reopen(finding);
      return;
    }
    if (fate == Fate::Masked && finding.isOpen())
      notes.insert(fmt::format("{} could not be checked, and stays open: {}", finding.folderName(),
                               result.message));
    else if (fate == Fate::Fixed && hasSameCase && finding.hits.latest == 0)
      finding.setStatus(Status::Fixed);
    if (isFinding(result.verdict) && !isInherited)
      record(result, std::nullopt);
  }

  /// Reductions wait until they need the time that is left, which is at most half of it all.
  bool reduceNext(Lock &lock) {
    std::vector<Finding *> waiting;
    for (auto &[signature, finding] : findings)
      if (finding.isOpen() && !finding.wasReduced && !reducing.contains(signature))
        waiting.push_back(&finding);
    if (waiting.empty() || options.reductionSeconds == 0)
      return false;
    double seconds = options.reductionSeconds;
    if (options.seconds) {
      double left = *options.seconds - elapsed();
      double rounds = std::ceil(static_cast<double>(waiting.size()) / options.jobs);
      if (!isSearchOver() && left > std::min(*options.seconds / 2, rounds * seconds))
        return false;
      seconds = std::min(seconds, std::max(left / rounds, leastReductionSeconds));
    } else if (!isSearchOver()) {
      return false;
    }

    Finding &finding = **std::ranges::min_element(waiting, {}, &Finding::verdict);
    reducing.insert(finding.signature);
    StoredFiles original = finding.original;
    Reduced reduced;
    DiffResult failure = examine(lock, [&] {
      reduced = examiner.reduce(examiner.load(original), seconds);
      return DiffResult();
    });
    if (!canBeBelieved(failure))
      return true;
    if (reduced.files.empty())
      notes.insert(
          fmt::format("{} could not be reduced: {}", finding.folderName(), failure.message));
    // It stays among those under way, so that the next run tries again and this one doesn't.
    if (failure.isMachineTrouble)
      return true;
    reducing.erase(finding.signature);
    finding.reduced = std::move(reduced.files);
    finding.fixedIn = std::move(reduced.fixedIn);
    finding.wasReduced = finding.hasUnsavedFiles = true;
    save();
    return true;
  }

  CampaignResult conclude() {
    CampaignResult result = summarise(archive, {&run, 1}, options.triage);
    for (auto &[signature, group] : unjudged)
      result.unjudged.push_back(std::move(group));
    std::ranges::sort(result.unjudged, std::greater(), &Unjudged::cases);
    result.notes.assign(notes.begin(), notes.end());
    if (passedOver)
      result.notes.push_back(
          fmt::format("There was no time to explain {} like those of the findings above.",
                      counted(passedOver, "more wrong result")));
    if (isInterrupted())
      result.notes.emplace_back("The campaign was interrupted. The next run reduces what is left.");
    result.problems = problems;
    if (saveFailure)
      result.problems.push_back("not all could be stored: " + *saveFailure);
    return result;
  }

  Archive &archive;
  std::map<std::string, Finding> &findings;
  const Setting &setting;
  Examiner &examiner;
  const CampaignOptions &options;
  Run &run;
  const Clock::time_point start = Clock::now();

  std::mutex mutex;
  Steering steering{archive.records.coverage, !options.baseline.empty()};
  /// Programs that were begun, and stored findings that got a verdict.
  uint64_t trials = 0, rechecked = 0;
  /// Wrong results, by the signature that screening gives, and those that were not explained.
  std::map<std::string, uint64_t> explained;
  uint64_t passedOver = 0;
  /// These hold signatures.
  std::deque<std::string> unchecked;
  std::set<std::string> knownAtFirst, reducing;
  std::map<std::string, Unjudged> unjudged;
  std::set<std::string> notes;
  std::vector<std::string> problems;
  std::optional<std::string> saveFailure;
};

} // namespace

Shard Shard::parse(std::string_view text) {
  auto [left, right] = llvm::StringRef(text).split('/');
  uint32_t number = 0, count = 0;
  if (left.getAsInteger(10, number) || right.getAsInteger(10, count) || count == 0 ||
      number > count)
    throw BadInput({}, fmt::format("'{}' is not a shard like 1/4 or 4/4", text));
  return {(uint64_t{number} + count - 1) % count, count};
}

CampaignResult runCampaign(Archive &archive, const Setting &setting, Examiner &examiner,
                           const CampaignOptions &options) {
  return Campaign(archive, setting, examiner, options).play();
}

} // namespace trisect::fuzz
