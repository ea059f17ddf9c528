// `trisect bisect` itself, with real toolchains. Tests that need Triton are skipped if it is not in
// the cache, unless TRISECT_TEST_INSTALLS is set.
#include "compiler/drivers/Releases.h"
#include "tests/bisect/GeneratedRepository.h"
#include "tests/compiler/drivers/Fixtures.h"
#include "tests/tools/Cli.h"

#include <nlohmann/json.hpp>

namespace trisect::bisect {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::ContainsRegex;
using testing::ElementsAre;

/// llc 16 forgets to widen the halves that this kernel loads from shared memory.
const std::string centerRows = bundledCase("center-rows");

Words columnOf(const Json &rows, const char *key) {
  Words column;
  for (const Json &row : rows)
    column.push_back(row[key]);
  return column;
}

class BisectCommand : public testing::Test {
protected:
  ProcessResult run(Words words) const {
    words.insert(words.begin(), "bisect");
    std::string path = fmt::format("{}:{}", (folder.path() / "bin").string(), getenv("PATH"));
    return runTrisect(words, {{"XDG_CACHE_HOME", folder.path()}, {"PATH", path}});
  }

  Json report(Words words) const {
    words.emplace_back("--json");
    ProcessResult ran = run(words);
    EXPECT_EQ(ran.code, 0) << ran.errors;
    return Json::parse(ran.output);
  }

  /// Programs that answer to `--version`, and otherwise run `body`.
  void addAssemblers(const Words &versions, const std::string &body = "") const {
    for (const std::string &version : versions)
      writeScript(folder.path() / "bin" / ("ptxas-" + version),
                  fmt::format("test $1 = --version && exec echo 'ptxas: release {0}, V{0}.1'\n{1}",
                              version, body));
  }

  TemporaryFolder folder;
};

class WithLlc : public BisectCommand {
protected:
  void SetUp() override {
    for (const char *llc : {"llc-16", "llc-19", "llc-22"})
      if (!findProgram(llc))
        GTEST_SKIP() << llc << " is not on PATH";
  }
};

TEST_F(WithLlc, FindsTheReleaseThatFixedIt) {
  Json found = report({centerRows, "--llc", "llc-22,llc-16,llc-19"});
  EXPECT_EQ(found["change"], "fixed");
  EXPECT_EQ(found["before"], "llc-16");
  EXPECT_EQ(found["after"], "llc-19");
  EXPECT_EQ(found["crossing"]["blame"], "mended");
  EXPECT_EQ(found["crossing"]["stage"], "ptx");
}

TEST_F(WithLlc, PrintsTheTableOfVersions) {
  std::string text = run({centerRows, "--llc", "llc-16..llc-19", "--all"}).output;
  EXPECT_THAT(text, ContainsRegex("\\| llc-16 .*\\| fails +\\| diverges at ptx"));
  EXPECT_THAT(text, ContainsRegex("\\| llc-19 .*\\| passes +\\| agree"));
}

TEST_F(WithLlc, JudgesByAccuracyIfAsked) {
  Json found = report({centerRows, "--llc", "llc-16,llc-19", "--max-ulps", "1e6"});
  EXPECT_EQ(found["change"], "fixed");
  EXPECT_THAT(found["steps"][1]["summary"].get<std::string>(), HasSubstr("ulps at ptx"));
  EXPECT_THAT(run({centerRows, "--llc", "llc-16,llc-19", "--max-ulps", "1e30"}),
              ends(125, "both pass"));
}

TEST_F(BisectCommand, TakesARangeAndStepsInsideEndsThatAreSkipped) {
  addAssemblers({"11.8", "12.1", "12.2", "12.9", "12.10", "13.0", "13.1"});
  Words words{"--ptxas", "ptxas-12.1..ptxas-13.0", "--test",
              "case $TRISECT_PTXAS in */ptxas-12.1) exit 125;; *12.10|*13.0) exit 1;; esac"};
  Json found = report(words);
  EXPECT_EQ(found["before"], "ptxas-12.9");
  EXPECT_EQ(found["after"], "ptxas-12.10");
  words.emplace_back("--all");
  EXPECT_THAT(columnOf(report(words)["versions"], "outcome"),
              ElementsAre("skipped", "passes", "passes", "fails", "fails"));
}

TEST_F(BisectCommand, BlamesThePtxasThatCrashes) {
  addAssemblers({"1"}, "for last; do :; done; echo cubin > $last");
  addAssemblers({"2"}, "kill -SEGV $$");
  EXPECT_THAT(run({centerRows, "--ptxas", "ptxas-1,ptxas-2"}),
              ends(0, "ptxas-2 caused the fault, in ptxas"));
}

TEST_F(BisectCommand, RepeatsAFlakyTestAndStatesItsConfidence) {
  addAssemblers({"1", "2", "3", "4"});
  // Each faulty version passes twice before it fails.
  std::string test = "case $TRISECT_PTXAS in *[34]) echo >> $TRISECT_PTXAS.runs; "
                     "test $(wc -l < $TRISECT_PTXAS.runs) -le 2;; esac";
  EXPECT_THAT(run({"--ptxas", "ptxas-1..ptxas-4", "--test", test, "--flaky", "--all"}).output,
              testing::AllOf(ContainsRegex("ptxas-3 .*fails [0-9]+ of"),
                             HasSubstr("Broken between ptxas-2 and ptxas-3"),
                             HasSubstr("Confidence 99.")));
}

TEST_F(BisectCommand, AsksPipForTheReleasesInARange) {
  writeScript(folder.path() / "bin/python3",
              "echo 'Available versions: 3.10.0, 3.2.0, 3.1.0, 2.3.1'");
  for (const char *release : {"3.1.0", "3.2.0", "3.10.0"}) {
    writeScript(folder.path() / "trisect/triton" / release / "bin/python", "");
    writeFile(folder.path() / "trisect/triton" / release / "installed", "");
  }
  Json found = report({"--triton", "3.1.0..3.10.0", "--all", "--test",
                       "case $TRISECT_TRITON in */3.2.0/bin/python) exit 1;; esac"});
  EXPECT_THAT(columnOf(found["versions"], "revision"), ElementsAre("3.1.0", "3.2.0", "3.10.0"));
  EXPECT_EQ(found["after"], "3.2.0");
}

TEST_F(BisectCommand, ResumesAfterAKill) {
  GeneratedRepository repo(folder.path() / "repo");
  for (const char *tag : {"start", "a", "b", "bug", "end"})
    repo.commit(tag);
  // The build is trisect's child. The first one of `bug` kills it, and leaves half a prefix.
  std::string build =
      fmt::format(R"sh(test -z "$(ls $TRISECT_PREFIX)" && cp -r notes $TRISECT_PREFIX &&
    if test -e notes/bug -a ! -e notes/end && mkdir {}/once; then echo dying; kill -9 $PPID; sleep 9; fi)sh",
                  folder.path().string());
  Words words{"--repo",  repo.folder, "--good", "start",
              "--bad",   "end",       "--out",  folder.path() / "out",
              "--build", build,       "--test", "test ! -e $TRISECT_PREFIX/notes/bug"};
  ASSERT_EQ(run(words).describeEnding(), "SIGKILL");
  fs::path lastLog = "out/steps/004-" + repo.hashOf("bug").substr(0, 10) + ".log";
  EXPECT_THAT(readFile(folder.path() / lastLog), testing::EndsWith("dying\n"));
  Json found = report(words);
  EXPECT_EQ(found["after"], repo.hashOf("bug"));
  ASSERT_EQ(found["steps"].size(), 4);
  EXPECT_EQ(found["steps"][2]["resumed"], true);
  EXPECT_EQ(found["steps"][3]["resumed"], false);
}

TEST_F(BisectCommand, NamesWhatIsWrongWithItsArguments) {
  addAssemblers({"12.1", "12.2"});
  const std::string list = "ptxas-12.1,ptxas-12.2";
  const std::pair<Words, const char *> mistakes[] = {
      {{centerRows, "--triton", "3.4.0"}, "nothing to bisect over"},
      {{"--ptxas", list}, "nothing to test"},
      {{centerRows, "--ptxas", list, "--triton", "3.4.0,3.6.0"}, "only one thing can vary"},
      {{centerRows, "--ptxas", list, "--good", "a"}, "need --repo"},
      {{centerRows, "--ptxas", "ptxas-12.1,"}, "an empty item"},
      {{centerRows, "--ptxas", "ptxas-12.1,ptxas-12.1"}, "only one version"},
      {{centerRows, "--ptxas", "ptxas-12.1..ptxas-12.7"}, "ptxas-12.7: no such program"},
      {{centerRows, "--llc", list}, "this is not llc"},
      {{centerRows, "--ptxas", list, "--max-ulps", "many"}, "not a number"},
      {{centerRows, "--ptxas", list, "--confidence", "99"}, "--confidence must be"},
      {{centerRows, "--repo", ".", "--good", "a", "--bad", "b"}, "needs --build"}};
  for (const auto &[words, message] : mistakes)
    EXPECT_THAT(run(words), ends(2, message));
}

/// Two repositories, whose revisions are a real Triton with some passes left out, and a real llc.
/// Coalescing gives the kernel the layout that llc 16 gets wrong; a later LLVM is then pinned.
class TwoRepositories : public WithLlc {
protected:
  void SetUp() override {
    WithLlc::SetUp();
    if (!findRelease(release) && !getenv("TRISECT_TEST_INSTALLS"))
      GTEST_SKIP() << "Triton " << release << " is not in the cache";
    makeLlvm();
    makeTriton();
  }

  void makeLlvm() const {
    llvm.commit("old", {{"version", "16"}});
    llvm.commit("unbuildable", {{"version", "none"}});
    llvm.commit("repair", {{"version", "16"}});
    llvm.branch("old");
    llvm.commit("prepare");
    llvm.commit("widen-halves", {{"override", "19"}});
    llvm.merge("merge");
    llvm.commit("new");
  }

  void makeTriton() const {
    const char *driver = R"(import runpy, sys
from triton._C.libtriton import passes
for name in open(sys.argv[0].replace("driver.py", "disabled")).read().split():
    setattr(passes.ttgpuir, name, lambda manager: None)
runpy.run_path(sys.argv[1], run_name="__main__")
)";
    std::string build =
        fmt::format(R"sh(set -e; test ! -e syntax-error
      mkdir $TRISECT_PREFIX/bin; cp driver.py disabled $TRISECT_PREFIX
      echo "#!/bin/sh
            exec {} $TRISECT_PREFIX/driver.py \"\$@\"" > $TRISECT_PREFIX/bin/python
      chmod +x $TRISECT_PREFIX/bin/python
      git -C {} archive $(grep -ohE '[0-9a-f]{{40}}' cmake/*) | tar -xC $TRISECT_PREFIX
      cd $TRISECT_PREFIX; {})sh",
                    installRelease(release, {}).string(), llvm.folder.string(), installLlc);
    triton.commit("start", {{"driver.py", driver},
                            {"build.sh", build},
                            {"disabled", "add_coalesce"},
                            {"cmake/llvm-hash.txt", llvm.hashOf("old")}});
    triton.commit("typo", {{"syntax-error", "yes"}});
    triton.commit("another");
    triton.commit("repair", {{"syntax-error", ""}});
    triton.branch("start");
    triton.commit("refactor-layouts", {{"disabled", "\n"}});
    triton.merge("merge");
    triton.commit("move-pin",
                  {{"cmake/llvm-hash.txt", ""},
                   {"cmake/llvm-info.json", Json{{"llvm_hash", llvm.hashOf("new")}}.dump()}});
    triton.commit("end");
  }

  Words between(const char *good, const char *bad) const {
    return {centerRows,
            "--html",
            page,
            "--repo",
            triton.folder,
            "--good",
            good,
            "--bad",
            bad,
            "--build",
            "sh build.sh",
            "--llvm-repo",
            llvm.folder,
            "--llvm-build",
            "test $TRISECT_LLVM_PARTS = llc && mkdir $TRISECT_PREFIX/bin && " + installLlc};
  }

  const fs::path page = folder.path() / "page.html";
  const std::string release = "3.0.0";
  const std::string installLlc =
      "llc=$(command -v llc-$(cat override 2>/dev/null || cat version)) && "
      "test $(cat version) != none && ln -s $llc $TRISECT_PREFIX/bin/llc";
  GeneratedRepository triton{folder.path() / "triton"}, llvm{folder.path() / "llvm"};
};

TEST_F(TwoRepositories, ALayoutOnlyExposesTheFaultOfLlc) {
  Json found = report(between("start", "merge"));
  EXPECT_EQ(found["change"], "broken");
  EXPECT_THAT(columnOf(found["suspects"], "title"), ElementsAre("refactor-layouts"));
  EXPECT_THAT(columnOf(found["steps"], "outcome"), testing::Contains("skipped"));
  Json crossing = found["crossing"];
  EXPECT_EQ(crossing["blame"], "exposed");
  EXPECT_EQ(crossing["stage"], "ptx");
  EXPECT_EQ(crossing["changed_stage"], "ttgir");
  EXPECT_THAT(crossing["diff"].dump(), ContainsRegex("\\+#blocked.*sizePerThread = \\[8, 1]"));
  EXPECT_EQ(found["pin"], nullptr);
  EXPECT_THAT(readFile(page), ContainsRegex("only exposed.*What changed in ttgir"));
}

TEST_F(TwoRepositories, UndoingTheLayoutOnlyHidesTheFault) {
  triton.branch("merge");
  triton.commit("work-around", {{"disabled", "add_coalesce"}});
  EXPECT_THAT(run(between("merge", "work-around")),
              ends(0, "only hid the fault, which is still there, in LLVM's NVPTX back end"));
}

TEST_F(TwoRepositories, AMovedPinIsFollowedWithOnlyLlcBuilt) {
  Json found = report(between("merge", "end"));
  EXPECT_EQ(found["change"], "fixed");
  EXPECT_EQ(found["after"], triton.hashOf("move-pin"));
  EXPECT_EQ(found["crossing"]["blame"], "mended");
  EXPECT_EQ(found["pin"]["before"], llvm.hashOf("old"));
  EXPECT_EQ(found["llvm"]["change"], "fixed");
  EXPECT_THAT(columnOf(found["llvm"]["suspects"], "title"), ElementsAre("widen-halves"));
  EXPECT_THAT(readFile(page), ContainsRegex("move-pin.*>In .*widen-halves"));
}

} // namespace
} // namespace trisect::bisect
