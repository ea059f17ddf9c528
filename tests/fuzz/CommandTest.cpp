#include "tests/fuzz/Fixtures.h"
#include "tests/tools/Cli.h"

#include <llvm/Support/JSON.h>

namespace trisect::fuzz {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

constexpr const char *release = "3.9.0";

llvm::json::Object objectOf(const ProcessResult &result) {
  return *llvm::expectedToOptional(llvm::json::parse(result.output)).value().getAsObject();
}

class FuzzCommand : public testing::Test {
protected:
  Words arguments(const Words &more) const {
    Words words{"fuzz", "--out", out, "--triton", release, "--jobs", "1"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  ProcessResult fuzz(const Words &more) const { return runTrisect(arguments(more)); }

  /// A ptxas that gives its version, and otherwise does as `body` says.
  fs::path ptxasThat(const std::string &body) const {
    fs::path path = temporary.path() / "ptxas";
    writeFile(path,
              "#!/bin/sh\n[ \"$1\" = --version ] && echo 'ptxas release 12.8, V12.8.93' && exit\n" +
                  body);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  /// Runs the script beside a real Slurm, with trisect's command as its arguments.
  ProcessResult onSlurm(const char *script, const Words &more) const {
    Words words = arguments(more);
    words.insert(words.begin(),
                 {temporary.path() / "slurm", "bash", "-c", script, "sh", TRISECT_BINARY});
    return runProcess({TRISECT_SOURCE_DIR "/tests/fuzz/with-slurm", words, {600}});
  }

  ProcessResult withSbatchThat(const std::string &body, const Words &more) const {
    fs::rename(ptxasThat(body), temporary.path() / "sbatch");
    return runTrisect(arguments(more),
                      {{"PATH", temporary.path().string() + ":" + getenv("PATH")}});
  }

  TemporaryFolder temporary;
  // No shell may read it.
  fs::path out = temporary.path() / "it's $a %j night";
};

TEST_F(FuzzCommand, RefusesBadFlagsBeforeItMakesAnything) {
  EXPECT_THAT(fuzz({"--time", "soon"}), ends(2, "not a time"));
  EXPECT_THAT(fuzz({"--seed", "-1"}), ends(2, "not a whole number"));
  EXPECT_THAT(fuzz({"--shard", "3/2"}), ends(2, "not a shard"));
  EXPECT_THAT(fuzz({"--generator", "magic"}), ends(2, "no generator called"));
  EXPECT_THAT(fuzz({"--max-side", "24"}), ends(2, "power of two"));
  EXPECT_THAT(fuzz({"--merge"}), ends(2, "needs the folders"));
  EXPECT_THAT(fuzz({"cases"}), ends(2, "only for --merge"));
  EXPECT_THAT(fuzz({"--detach"}), ends(2, "only for --slurm"));
  EXPECT_THAT(fuzz({"--slurm", "2", "--shard", "1/2"}), ends(2, "only one of"));
  EXPECT_THAT(fuzz({"--slurm", "2", "--sbatch-merge=-pcpu"}), ends(2, "only for --detach"));
  EXPECT_THAT(fuzz({"--triage", "absent.txt"}), ends(2, "absent.txt"));
  EXPECT_FALSE(fs::exists(out));
}

TEST(BundledFindings, GoWrongOnTheCpuAsTheyDidOnAGpu) {
  size_t count = 0;
  for (const auto &folder : fs::directory_iterator(TRISECT_SOURCE_DIR "/corpus/findings")) {
    Case kase = readCase(folder);
    ProcessResult result = runTrisect({"diff", folder.path(), "--quick"});
    EXPECT_THAT(result,
                ends(1, kase.compiled.failure ? "Verdict: crash at" : "Verdict: diverges at"));
    // No GPU ran the others, or it left no wrong output to record.
    if (!kase.observed)
      continue;
    EXPECT_THAT(result.output, testing::ContainsRegex("gpu +diverges +in the same way"));
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST_F(FuzzCommand, ReplaysAProgramAsACase) {
  SKIP_WITHOUT_RELEASE(release);
  EXPECT_THAT(fuzz({"--replay", "kernel:5"}), ends(0, "Next: trisect diff"));
  EXPECT_THAT(readCase(out).python->text, HasSubstr("@triton.jit"));
  EXPECT_EQ(objectOf(fuzz({"--replay", "layout:5", "--json"})).getString("program"), "layout:5");
  EXPECT_FALSE(fs::exists(out / "kernel.py"));
}

TEST_F(FuzzCommand, OutlivesACompilerThatHangsAndSeesItFixed) {
  SKIP_WITHOUT_RELEASE(release);
  fs::path junit = temporary.path() / "junit.xml";
  ProcessResult first =
      fuzz({"--ptxas", ptxasThat("sleep 600"), "--compile-timeout", "3s", "--cases", "1", "--seed",
            "1", "--generator", "layout", "--json", "--junit", junit});
  ASSERT_THAT(first, ends(1, "timed out"));
  llvm::json::Object report = objectOf(first);
  EXPECT_EQ(report.getObject("verdicts")->getInteger("crash"), 1);
  const llvm::json::Object &finding = *report.getArray("findings")->front().getAsObject();
  EXPECT_EQ(finding.getString("stage"), "gpu");
  EXPECT_TRUE(readCase(finding.getString("case")->str()).compiled.stages.contains(Stage::Ptx));
  EXPECT_THAT(readFile(junit), HasSubstr("<failure"));

  EXPECT_THAT(fuzz({"--cases", "0"}), ends(0, "0 new, 0 known, 1 fixed"));
}

TEST_F(FuzzCommand, ReportsNoHangThatDoesNotRepeat) {
  SKIP_WITHOUT_RELEASE(release);
  fs::path ptxas =
      ptxasThat(R"(mkdir "$0.once" && sleep 600; for last; do :; done; echo >"$last")");
  EXPECT_THAT(fuzz({"--ptxas", ptxas, "--compile-timeout", "3s", "--cases", "1", "--seed", "1",
                    "--generator", "layout"}),
              ends(0, "not when it was run again"));
}

TEST_F(FuzzCommand, RunsShardsOnSlurmAndMergesThem) {
  SKIP_WITHOUT_RELEASE(release);
  const char *script = "\"$@\" >&2 || exit; while [ \"$(squeue -h)\" ]; do sleep 0.3; done; "
                       "cat \"$4\"/slurm/*/merge.log";
  ProcessResult result =
      onSlurm(script, {"--slurm", "2", "--cases", "2", "--seed", "1", "--generator", "layout",
                       "--reduce-time", "0", "--json", "--detach"});
  if (result.code == 77)
    GTEST_SKIP() << result.output;
  ASSERT_THAT(result, ends(0, "\"merge_job\""));
  EXPECT_EQ(objectOf(result).getInteger("cases"), 4);
  EXPECT_TRUE(fs::exists(out / "findings.db"));
}

TEST_F(FuzzCommand, WaitsForSlurm) {
  SKIP_WITHOUT_RELEASE(release);
  ProcessResult result =
      onSlurm(R"("$@")", {"--slurm", "2", "--cases", "2", "--seed", "1", "--generator", "layout",
                          "--reduce-time", "0", "--json"});
  if (result.code == 77)
    GTEST_SKIP() << result.output;
  ASSERT_THAT(result, ends(0, "Waiting for job 1"));
  EXPECT_EQ(objectOf(result).getInteger("cases"), 4);
}

TEST_F(FuzzCommand, CancelsSlurmsJobsIfItIsInterrupted) {
  SKIP_WITHOUT_RELEASE(release);
  // With job control, a command in the background gets SIGINT.
  const char *script = R"sh(set -m; "$@" & until squeue -h | grep -q ' R '; do sleep 0.3; done
    kill -INT $!; wait $!; for _ in $(seq 200); do [ "$(squeue -h)" ] || break; sleep 0.3; done
    squeue -h --states=all --format=%T | sort -u)sh";
  ProcessResult result = onSlurm(script, {"--slurm", "3", "--time", "9m"});
  if (result.code == 77)
    GTEST_SKIP() << result.output;
  EXPECT_EQ(result.output, "CANCELLED\n");
  EXPECT_THAT(result.errors, HasSubstr("Waiting for job 1"));
}

TEST_F(FuzzCommand, GivesEachJobItsOwnOptions) {
  SKIP_WITHOUT_RELEASE(release);
  EXPECT_THAT(withSbatchThat(R"(echo "$*" >>"$0.log"; echo 17)",
                             {"--slurm", "2", "--detach", "--sbatch=--gpus=1", "--sbatch=-p",
                              "--sbatch=cpu", "--sbatch=-d", "--sbatch=afterok:7",
                              "--sbatch-merge=--mem=1G"}),
              ends(0, "Job 17"));
  std::string log = readFile(temporary.path() / "sbatch.log");
  EXPECT_THAT(lineOf(log, 1),
              HasSubstr("--cpus-per-task=1 --time=26 --gpus=1 -p cpu -d afterok:7 /"));
  EXPECT_THAT(lineOf(log, 2), HasSubstr("--time=15 -p cpu --mem=1G --dependency=afterany:17 /"));
}

TEST_F(FuzzCommand, TellsWhatSbatchRefusesAndWhichShardsNeverRan) {
  SKIP_WITHOUT_RELEASE(release);
  Words words{"--slurm", "2", "--sbatch=--partition=none"};
  EXPECT_THAT(withSbatchThat("echo \"refused: $*\" >&2; exit 1", words),
              ends(2, "--partition=none"));
  EXPECT_THAT(withSbatchThat("echo 17", words), ends(2, "it has no findings.db"));
}

} // namespace
} // namespace trisect::fuzz
