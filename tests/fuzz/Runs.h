// Campaigns against a compiler whose bugs the tests choose.
#pragma once

#include "diff/Signature.h"
#include "fuzz/campaign/Campaign.h"
#include "fuzz/campaign/Merge.h"
#include "fuzz/campaign/Report.h"
#include "tests/fuzz/Fixtures.h"

namespace trisect::fuzz {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

/// Fails on the first of its bad operations that a program has.
class BuggyCompiler final : public Examiner {
public:
  DiffResult screen(const TestProgram &program) override {
    std::lock_guard lock(mutex);
    programs.push_back(program.id.text());
    if (onScreen)
      onScreen();
    return recheck(program.kase);
  }

  DiffResult recheck(const Case &kase) override {
    for (const std::string &operation : badOperations)
      if (has(kase, operation)) {
        std::string signature = signatureFor(operation);
        return {.verdict = failure,
                .stage = Stage::Llir,
                .pass = passIn(signature),
                .message = "can't lower <" + operation + "> & 'more'",
                .signature = signature,
                .quickSignature = signature,
                .kase = kase};
      }
    return {.verdict = otherwise};
  }

  static bool has(const Case &kase, const std::string &operation) {
    return kase.compiled.stages.at(Stage::Ttgir).text.find(operation) != std::string::npos;
  }

  DiffResult explain(const Case &kase) override { return isFlaky ? DiffResult() : recheck(kase); }

  /// The core is the bad operation alone.
  Reduced reduce(const Case &kase, double) override {
    if (!canReduce)
      throw Unsupported({}, "too hard");
    Case least = kase;
    least.compiled.stages.at(Stage::Ttgir).text =
        *std::ranges::find_if(badOperations, [&](auto &each) { return has(kase, each); });
    StoredFiles files = filesOf(least);
    files["report.md"] = "reduced";
    return {files};
  }

  Conduct observe(const TestProgram &program, const DiffResult &) override {
    return {.difference = !changed.empty() && has(program.kase, changed) ? "a-pass" : ""};
  }

  bool baselineFailsToo(const Case &, const DiffResult &result) override {
    return std::ranges::count(baselinesBugs, result.signature) > 0;
  }

  Lines badOperations, programs, baselinesBugs;
  /// What the baseline compiles in another way.
  std::string changed;
  std::function<std::string(const std::string &)> signatureFor = std::identity();
  Verdict failure = Verdict::Crash, otherwise = Verdict::Agree;
  bool isFlaky = false, canReduce = true;
  std::function<void()> onScreen;
  std::mutex mutex;
};

inline Lines statusesOf(const CampaignResult &result) {
  Lines lines;
  for (const auto *list : {&result.findings, &result.fixed})
    for (const FindingSummary &finding : *list)
      lines.push_back(fmt::format("{} {}", nameOf(finding.status), finding.signature));
  return lines;
}

class Runs : public testing::Test {
protected:
  fs::path folder(const std::string &name = "campaign") const { return temporary.path() / name; }

  CampaignResult runWith(Lines bugs, const std::string &name = "campaign") {
    compiler.badOperations = std::move(bugs);
    Archive archive(folder(name), history);
    CampaignResult result = runCampaign(archive, setting, compiler, options);
    EXPECT_EQ(archive.markReported(), std::nullopt);
    return result;
  }

  CampaignResult merged(const Lines &names) {
    std::vector<fs::path> shards;
    for (const std::string &name : names)
      shards.push_back(folder(name));
    Archive archive(folder());
    CampaignResult result = merge(archive, shards, options.triage);
    archive.markReported();
    return result;
  }

  TemporaryFolder temporary;
  std::optional<fs::path> history;
  Setting setting = settingWithEveryAbility();
  BuggyCompiler compiler;
  CampaignOptions options{.seed = 1, .cases = 60, .generators = {Generator::Layout}};
};

} // namespace trisect::fuzz
