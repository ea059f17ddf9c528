// A campaign's history, its causes and their triage.
#include "fuzz/campaign/Causes.h"
#include "fuzz/campaign/Recheck.h"
#include "tests/fuzz/Runs.h"

namespace trisect::fuzz {
namespace {

using testing::Not;

auto wordedAs(const std::string &words) {
  return [=](const std::string &operation) {
    return fmt::format("v1:crash:llir:lowering:{} {}", words, operation);
  };
}

TEST_F(Runs, FailInAMonthOnlyOnNightsWithANewCause) {
  compiler.signatureFor = wordedAs("can't lower");
  Lines bugs{"tt.reduce"}, failing, fixed;
  for (int night = 1; night <= 30; ++night) {
    if (night == 6)
      bugs.emplace_back("tt.scan");
    if (night == 15)
      compiler.signatureFor = wordedAs("failed to legalise");
    if (night == 20)
      std::erase(bugs, "tt.reduce");
    if (night == 26)
      bugs.emplace_back("tt.gather");
    options.seed = night;
    CampaignResult result = runWith(night == 10 ? Lines{"tt.func"} : bugs);
    if (result.exitStatus())
      failing.push_back(fmt::format("{}: {}", night, result.exitStatus()));
    for (const FindingSummary &finding : result.fixed)
      fixed.push_back(fmt::format("{}: {}", night, finding.signature));
    if (night == 30)
      EXPECT_EQ(result.causes.at(0).trend.size(), 30);
  }
  EXPECT_THAT(failing, ElementsAre("1: 1", "6: 1", "10: 2", "26: 1"));
  EXPECT_THAT(fixed, ElementsAre("20: v1:crash:llir:lowering:failed to legalise tt.reduce"));
}

TEST_F(Runs, ChangeNoHistoryIfTheBuildIsBroken) {
  runWith({"tt.reduce"});
  for (uint64_t cases : {0, 60}) {
    options.cases = cases;
    CampaignResult broken = runWith({"tt.func"});
    EXPECT_THAT(broken.problems, ElementsAre(HasSubstr("the build is broken")));
    EXPECT_THAT(statusesOf(broken), ElementsAre("known tt.reduce"));
  }
  EXPECT_THAT(statusesOf(runWith({"tt.reduce"})), ElementsAre("known tt.reduce"));
}

/// Always gives one answer.
struct Answering final : Examiner {
  explicit Answering(DiffResult result) : result(std::move(result)) {}
  Case load(const StoredFiles &) override { return {}; }
  DiffResult screen(const TestProgram &) override { return result; }
  DiffResult recheck(const Case &) override { return result; }
  DiffResult explain(const Case &) override { return result; }
  Reduced reduce(const Case &, double) override { return {}; }

  DiffResult result;
};

TEST(Recheck, CallsFixedOnlyWhatGetsThroughItsStage) {
  auto fateOf = [](Verdict verdict, Stage stage, DiffResult result) {
    Answering examiner(std::move(result));
    return recheck(examiner, {"old", "old", verdict, stage}).fate;
  };
  auto crashAt = [](Stage stage) {
    DiffResult result{.verdict = Verdict::Crash, .stage = stage, .signature = "other"};
    for (Stage earlier : {Stage::Ttir, Stage::Ttgir, Stage::Llir})
      result.stages.push_back({earlier, earlier < stage ? Verdict::Agree : Verdict::Crash});
    result.compileFailure = {.stage = stage};
    return result;
  };
  for (Verdict verdict : {Verdict::Crash, Verdict::Diverges}) {
    EXPECT_EQ(fateOf(verdict, Stage::Ttgir, crashAt(Stage::Llir)), Fate::Fixed);
    EXPECT_EQ(fateOf(verdict, Stage::Ttgir, crashAt(Stage::Ttgir)), Fate::Masked);
    EXPECT_EQ(fateOf(verdict, Stage::Ttgir, crashAt(Stage::Ttir)), Fate::Masked);
    EXPECT_EQ(fateOf(verdict, Stage::Ttgir, {.verdict = Verdict::Rejected}), Fate::Masked);
  }
  // No GPU ran it.
  EXPECT_EQ(fateOf(Verdict::Diverges, Stage::Gpu, {.stages = {{Stage::Ptx}}}), Fate::Masked);
}

TEST_F(Runs, MigrateWhatAnOlderTrisectStored) {
  compiler.signatureFor = [](const std::string &operation) { return "old " + operation; };
  compiler.canReduce = false;
  fs::path kase = runWith({"tt.reduce", "tt.scan"}).findings.at(0).original;
  Sqlite(Archive::databaseIn(folder()), false)
      .runScript("DROP TABLE rounds; DROP TABLE diagnoses; DROP TABLE later_signatures; "
                 "DROP TABLE hits; PRAGMA user_version = 1");
  compiler.signatureFor = [](const std::string &) { return "one cause"; };
  history = folder();
  EXPECT_EQ(runWith({"tt.reduce", "tt.scan"}, "shard").exitStatus(), 0);
  for (const CampaignResult &result : {merged({"shard"}), runWith({"tt.reduce", "tt.scan"})}) {
    EXPECT_THAT(statusesOf(result), ElementsAre("known one cause", "known one cause"));
    EXPECT_EQ(result.causes.size(), 1);
    EXPECT_THAT(result.findings[0].formerSignatures, ElementsAre("old tt.reduce"));
    EXPECT_EQ(result.findings[0].original, kase);
  }
}

TEST_F(Runs, TakeANewSignatureWithAKnownCoreForKnown) {
  compiler.signatureFor = wordedAs("asserts on");
  runWith({"tt.reduce"});
  // The stored case fails as it did, and any other in a second way.
  compiler.onScreen = [&] { compiler.signatureFor = wordedAs("crashes on"); };
  options.seed = 2;
  CampaignResult result = runWith({"tt.reduce"});
  EXPECT_EQ(result.findings.size(), 2);
  EXPECT_EQ(result.exitStatus(), 0);
  EXPECT_THAT(result.causes.at(0).reasons, ElementsAre("they reduce to the same core"));
}

TEST(Causes, NeedTheSameOpsAsWellAsTheSameFix) {
  Records records;
  auto add = [&](const std::string &what, const std::string &ir, const std::string &fixedIn) {
    std::string signature = "v1:diverges:llir:lowering:" + what;
    records.findings[signature] = {
        .signature = signature, .fixedIn = fixedIn, .reduced = {{"kernel.ttgir", ir}}};
  };
  add("a", "%0 = tt.reduce %x : #ttg.linear<{}>", "Triton 3.8.0");
  add("b", "%0 = tt.reduce %x : #ttg.nvidia_mma<{}>", "Triton 3.8.0");
  add("c", "%0 = tt.scan %x : #ttg.linear<{}>", "Triton 3.8.0");
  add("d", "%0 = tt.reduce %x : #ttg.dot_op<{}>", "");
  add("axis-analysis arith.divsi", "arith.divsi\narith.remsi", "");
  add("axis-analysis arith.remsi", "arith.divsi\narith.remsi", "");
  std::vector<Cause> causes = foldIntoCauses(records, {});
  ASSERT_EQ(causes.size(), 5);
  EXPECT_EQ(causes[0].findings.size(), 2);
  EXPECT_THAT(causes[0].reasons, ElementsAre("the same releases fix them"));
}

TEST(Causes, OfOneOpInAClusterAreOneWhateverTheSymptom) {
  Records records;
  auto add = [&](const std::string &what, int ctas, const std::string &more) {
    std::string signature = "v1:diverges:llir:lowering:" + what;
    records.findings[signature] = {
        .signature = signature,
        .verdict = Verdict::Diverges,
        .stage = Stage::Llir,
        .reduced = {
            {"kernel.ttgir", fmt::format("module attributes {{\"ttg.num-ctas\" = {} : i32}}\n"
                                         "%0 = tt.gather\n{}",
                                         ctas, more)}}};
  };
  add("race tt.gather", 2, "%1 = tt.reshape %0 : #ttg.linear<{}>");
  add("uninitialised tt.gather", 4, "");
  add("value tt.gather", 1, "");
  std::vector<Cause> causes = foldIntoCauses(records, {});
  ASSERT_EQ(causes.size(), 2);
  EXPECT_EQ(causes[0].findings.size(), 2);
}

TEST(Causes, OfAPassOnTilesDoNotDependOnTheArithmetic) {
  Records records;
  for (std::string op : {"arith.mulf", "math.exp", "tt.dot"}) {
    std::string signature = "v1:diverges:ttir:unroll:value " + op;
    records.findings[signature] = {.signature = signature,
                                   .verdict = Verdict::Diverges,
                                   .stage = Stage::Ttir,
                                   .reduced = {{"kernel.source", "scf.for\n%0 = " + op}}};
  }
  EXPECT_EQ(foldIntoCauses(records, {}).size(), 2);
}

TEST_F(Runs, MuteMergeAndAnnotateAsTheTriageFileSays) {
  std::string reduce = runWith({"tt.reduce"}).findings.at(0).id;
  options.triage = Triage({"triage.txt", fmt::format("\xEF\xBB\xBF# Ours\r\n\r\n"
                                                     "issue {0} https://example.org/1?a=<b>\r\n"
                                                     "merge\t{0} \"tt.scan\" # the same helper\n"
                                                     "mute \"tt.gather\" It's <i>rare</i>.",
                                                     reduce)});
  options.cases = 200;
  Lines bugs{"tt.reduce", "tt.scan", "tt.gather"};
  CampaignResult result = runWith(bugs);
  EXPECT_EQ(result.exitStatus(), 0);
  ASSERT_EQ(result.causes.size(), 2);
  EXPECT_EQ(result.causes[0].findings.size(), 2);
  EXPECT_THAT(textReport(result), HasSubstr("muted; It's <i>rare</i>."));
  EXPECT_THAT(junitReport(result), HasSubstr("failures=\"0\""));

  bugs.emplace_back("tt.histogram");
  runWith(bugs);
  result = runWith(bugs);
  EXPECT_EQ(result.untriagedCauses(), 1);
  std::string page = htmlReport(result);
  EXPECT_LT(page.find("tt.histogram"), page.find("tt.reduce"));
  EXPECT_THAT(page, HasSubstr("href=\"https://example.org/1?a=&lt;b&gt;\""));
  EXPECT_THAT(page, Not(HasSubstr("<i>rare")));
}

TEST(Triage, NamesTheLineOfAMistake) {
  auto read = [](const std::string &text) { return [=] { Triage({"t.txt", "\n" + text}); }; };
  EXPECT_THAT(read("ignore crash-llir-5f3a9c10d2e4"), throwsBadInput("t.txt:2"));
  EXPECT_THAT(read("mute v1:crash:llir"), throwsBadInput("nor a signature in quotes"));
  EXPECT_THAT(read("mute \"v1:crash"), throwsBadInput("escaped"));
  EXPECT_THAT(read("merge crash-llir-5f3a9c10d2e4"), throwsBadInput("needs something"));
  EXPECT_THAT(read({"m\0u\0", 4}), throwsBadInput("UTF-16"));
}

TEST_F(Runs, ReportOnlyWhatTheBaselineDoesNotDoForAsLongAsItLasts) {
  runWith({"tt.reduce"});
  options.baseline = "Triton 3.8.0";
  compiler.baselinesBugs = {"tt.reduce"};
  for (int again = 0; again < 2; ++again) {
    CampaignResult result = runWith({"tt.reduce", "tt.scan"});
    EXPECT_THAT(statusesOf(result), ElementsAre("new tt.scan"));
    EXPECT_GT(result.inherited["tt.reduce"], 0);
  }
  EXPECT_EQ(runWith({"tt.reduce"}).exitStatus(), 0);
}

TEST_F(Runs, SteerTowardsWhatTheBaselineCompilesOtherwise) {
  options.cases = 400;
  compiler.changed = "tt.scan";
  uint64_t byChance = runWith({}, "plain").differences["a-pass"];
  options.baseline = "Triton 3.8.0";
  EXPECT_GT(runWith({}).differences["a-pass"], byChance * 3 / 2);
}

} // namespace
} // namespace trisect::fuzz
