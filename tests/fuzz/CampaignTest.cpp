#include "support/Words.h"
#include "tests/fuzz/Runs.h"

#include <csignal>
#include <sys/resource.h>

namespace trisect::fuzz {
namespace {

TEST_F(Runs, TellNewFromKnownFromFixed) {
  CampaignResult first = runWith({"tt.reduce"});
  EXPECT_THAT(statusesOf(first), ElementsAre("new tt.reduce"));
  EXPECT_EQ(first.exitStatus(), 1);
  EXPECT_EQ(first.cases, 60);
  EXPECT_EQ(first.verdicts["crash"], first.findings[0].hits.latest);
  EXPECT_EQ(readFile(first.findings[0].kase / "report.md"), "reduced");
  EXPECT_EQ(readCase(first.findings[0].original).kernel, "kernel");

  CampaignResult second = runWith({"tt.reduce"});
  EXPECT_THAT(statusesOf(second), ElementsAre("known tt.reduce"));
  EXPECT_EQ(second.exitStatus(), 0);

  EXPECT_THAT(statusesOf(runWith({"tt.scan"})), ElementsAre("new tt.scan", "fixed tt.reduce"));
  EXPECT_THAT(statusesOf(runWith({"tt.scan"})), ElementsAre("known tt.scan"));
  // With no search at all, the stored cases show what is back and what is gone.
  options.cases = 0;
  EXPECT_THAT(statusesOf(runWith({"tt.reduce"})), ElementsAre("new tt.reduce", "fixed tt.scan"));
}

TEST_F(Runs, KeepOpenWhatCannotBeChecked) {
  runWith({"tt.reduce"});
  compiler.otherwise = Verdict::Unsupported;
  CampaignResult result = runWith({});
  EXPECT_THAT(statusesOf(result), ElementsAre("known tt.reduce"));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("could not be checked")));
  EXPECT_EQ(result.unjudged.at(0).cases, 60);
}

TEST_F(Runs, ReportNothingThatFailsOnlyOnce) {
  compiler.isFlaky = true;
  CampaignResult result = runWith({"tt.reduce"});
  EXPECT_THAT(result.findings, IsEmpty());
  EXPECT_THAT(result.notes.at(0), HasSubstr("not when it was run again"));
}

TEST_F(Runs, ExplainOnlySomeOfManyWrongResultsThatLookAlike) {
  compiler.failure = Verdict::Diverges;
  CampaignResult result = runWith({"tt.reduce"});
  EXPECT_LE(result.findings.at(0).hits.latest, 5);
  EXPECT_GT(result.verdicts["diverges"], 5);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("no time to explain")));
}

TEST_F(Runs, KeepAFindingThatCannotBeReduced) {
  compiler.canReduce = false;
  CampaignResult result = runWith({"tt.reduce"});
  EXPECT_FALSE(result.findings.at(0).isReduced());
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("too hard")));
}

TEST_F(Runs, OutliveAProgramThatTrisectCannotRun) {
  compiler.onScreen = [&] {
    if (compiler.programs.size() == 3)
      throw std::logic_error("lost");
  };
  CampaignResult result = runWith({});
  EXPECT_EQ(result.verdicts["agree"], 59);
  EXPECT_EQ(result.unjudged.at(0).program, compiler.programs[2]);
}

TEST_F(Runs, TryTheSameProgramsForTheSameSeed) {
  runWith({}, "one");
  Lines first = std::exchange(compiler.programs, {});
  runWith({}, "other");
  EXPECT_EQ(compiler.programs, first);
}

TEST_F(Runs, CountEveryCaseOnManyThreads) {
  options.jobs = 4;
  CampaignResult result = runWith({"tt.reduce", "tt.scan"});
  EXPECT_EQ(result.cases, 60);
  EXPECT_THAT(statusesOf(result), ElementsAre("new tt.reduce", "new tt.scan"));
  EXPECT_TRUE(result.findings[0].isReduced() && result.findings[1].isReduced());
}

TEST_F(Runs, StillCallNewWhatAKilledRunFound) {
  options.found = [](const Finding &) { raise(SIGKILL); };
  EXPECT_EXIT(runWith({"tt.reduce"}), testing::KilledBySignal(SIGKILL), "");
  options.found = nullptr;
  options.cases = 0;
  CampaignResult result = runWith({"tt.reduce"});
  EXPECT_THAT(statusesOf(result), ElementsAre("new tt.reduce"));
  EXPECT_TRUE(result.findings[0].isReduced());
}

TEST_F(Runs, BlameNoCompilerForAnInterrupt) {
  std::atomic<bool> interrupted = false;
  options.interrupted = &interrupted;
  compiler.onScreen = [&] { interrupted = true; };
  CampaignResult result = runWith({"tt.reduce", "ttg.local", "tt.scan"});
  EXPECT_THAT(result.findings, IsEmpty());
  EXPECT_EQ(compiler.programs.size(), 1);
}

TEST_F(Runs, LoseNothingStoredWhenTheDiskIsFull) {
  runWith({"tt.reduce"});
  auto fillDisk = [&] {
    // No file may now be larger than the database is.
    rlim_t size = fs::file_size(Archive::databaseIn(folder()));
    rlimit limit{size, size};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
    compiler.badOperations = {"tt.reduce", "tt.scan"};
    Archive archive(folder());
    CampaignResult result = runCampaign(archive, setting, compiler, options);
    fmt::print(stderr, "{} cases, {}, {}", result.cases, statusesOf(result).at(0),
               result.problems.at(0));
    _exit(result.exitStatus());
  };
  EXPECT_EXIT(fillDisk(), testing::ExitedWithCode(2),
              "60 cases, new tt.scan, not all could be stored");
  options.cases = 0;
  EXPECT_THAT(statusesOf(runWith({"tt.reduce"})), ElementsAre("known tt.reduce"));
}

TEST_F(Runs, NeedOnlyTheDatabase) {
  fs::path kase = runWith({"tt.reduce"}).findings.at(0).kase;
  StoredFiles files = filesOf(readCase(kase));
  fs::remove_all(folder() / "findings");
  runWith({"tt.reduce"});
  EXPECT_EQ(filesOf(readCase(kase)), files);
}

TEST_F(Runs, RefuseAFolderInUse) {
  Archive first(folder());
  EXPECT_THAT([&] { Archive second(folder()); }, throwsBadInput("another campaign"));
}

TEST_F(Runs, RefuseADatabaseThatIsNotTheirs) {
  auto open = [&] { Archive archive(folder()); };
  fs::path path = Archive::databaseIn(folder());
  runWith({"tt.reduce"});
  Sqlite(path, false).runScript("UPDATE files SET path = '../x' WHERE path = 'report.md'");
  EXPECT_THAT(open, throwsBadInput("outside its case's folder"));
  Sqlite(path, false).runScript("PRAGMA user_version = 3");
  EXPECT_THAT(open, throwsBadInput("its format is 3"));
  Sqlite(path, false).runScript("PRAGMA application_id = 0");
  EXPECT_THAT(open, throwsBadInput("not a database of trisect's"));
  writeFile(path, "some notes of the user's, which must not be lost");
  EXPECT_THAT(open, throwsBadInput("not a database"));
  EXPECT_THAT(readFile(path), HasSubstr("must not be lost"));
}

TEST_F(Runs, MergeShardsThatTriedDifferentPrograms) {
  options.shard = Shard::parse("1/2");
  CampaignResult one = runWith({"tt.reduce"}, "1");
  options.shard = Shard::parse("2/2");
  CampaignResult two = runWith({"tt.reduce", "tt.scan"}, "2");
  EXPECT_EQ(std::set(compiler.programs.begin(), compiler.programs.end()).size(), 120);

  CampaignResult all = merged({"1", "2"});
  EXPECT_THAT(statusesOf(all), ElementsAre("new tt.reduce", "new tt.scan"));
  EXPECT_EQ(all.cases, 120);
  EXPECT_EQ(all.findings[0].hits.total, one.findings[0].hits.total + two.findings[0].hits.total);
  EXPECT_EQ(readFile(all.findings[1].kase / "report.md"), "reduced");
  const std::string loads = "layout load: blocked";
  EXPECT_EQ(all.coverage[loads].total, one.coverage[loads].total + two.coverage[loads].total);

  CampaignResult again = merged({"1", "2"});
  EXPECT_EQ(again.exitStatus(), 0);
  EXPECT_EQ(again.coverage[loads].total, all.coverage[loads].total);
}

TEST_F(Runs, MergeWhatShardsSayOfKnownFindings) {
  runWith({"tt.reduce", "tt.scan"});
  history = folder();
  EXPECT_EQ(runWith({"tt.scan"}, "1").exitStatus(), 0);
  CampaignResult all = merged({"1"});
  EXPECT_THAT(statusesOf(all), ElementsAre("known tt.scan", "fixed tt.reduce"));
  EXPECT_EQ(all.cases, 60);
}

TEST_F(Runs, MergeTheOtherShardsIfOneIsMissing) {
  runWith({"tt.reduce"}, "1");
  CampaignResult all = merged({"1", "2"});
  EXPECT_THAT(statusesOf(all), ElementsAre("new tt.reduce"));
  EXPECT_EQ(all.exitStatus(), 2);
  EXPECT_THAT([&] { merged({"2"}); }, throwsBadInput("no findings.db"));
}

TEST_F(Runs, MergeAKilledShardAsAProblem) {
  compiler.onScreen = [] { raise(SIGKILL); };
  EXPECT_EXIT(runWith({}, "1"), testing::KilledBySignal(SIGKILL), "");
  CampaignResult all = merged({"1"});
  EXPECT_THAT(all.problems, ElementsAre(HasSubstr("was killed")));
  EXPECT_EQ(all.exitStatus(), 2);
  EXPECT_EQ(merged({"1"}).exitStatus(), 2);
}

TEST_F(Runs, MergeAShardAgainOnceItHasEnded) {
  compiler.onScreen = [&] {
    if (compiler.programs.size() == 1)
      EXPECT_EQ(merged({"1"}).exitStatus(), 2);
  };
  runWith({"tt.reduce"}, "1");
  CampaignResult all = merged({"1"});
  EXPECT_THAT(statusesOf(all), ElementsAre("new tt.reduce"));
  EXPECT_EQ(all.exitStatus(), 1);
}

TEST_F(Runs, AreNotCleanIfNothingWasJudged) {
  compiler.otherwise = Verdict::Unsupported;
  EXPECT_THAT(runWith({}, "1").problems, ElementsAre(HasSubstr("not one program was judged")));
  EXPECT_EQ(merged({"1"}).exitStatus(), 2);
}

TEST_F(Runs, FailOnlyNewFindingsInJUnit) {
  runWith({"tt.reduce"});
  CampaignResult result = runWith({"tt.reduce", "tt.scan"});
  std::string xml = junitReport(result);
  EXPECT_THAT(xml, HasSubstr("failures=\"1\""));
  EXPECT_THAT(xml, HasSubstr("skipped=\"1\""));
  EXPECT_THAT(xml, HasSubstr("lower &lt;tt.scan&gt; &amp;"));
  EXPECT_THAT(textReport(result), HasSubstr("Findings: 1 new, 1 known, 0 fixed."));
}

TEST(Flags, ReadTimesAndShards) {
  EXPECT_EQ(parseDuration("--time", "90"), 90);
  EXPECT_EQ(parseDuration("--time", "1h30m"), 5400);
  EXPECT_EQ(parseDuration("--time", "0.5s"), 0.5);
  for (const char *bad : {"", "m", "-1s", "10x", "1m\n2m", "1e9"})
    EXPECT_THAT([&] { parseDuration("--time", bad); }, throwsBadInput("not a time")) << bad;
  EXPECT_EQ(Shard::parse("0/4").index, Shard::parse("4/4").index);
  for (const char *bad : {"5/4", "1/0", "1", "-1/2"})
    EXPECT_THAT([&] { Shard::parse(bad); }, throwsBadInput("not a shard")) << bad;
}

} // namespace
} // namespace trisect::fuzz
