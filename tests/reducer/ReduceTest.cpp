// `trisect reduce`, as a user runs it.
#include "compiler/drivers/Releases.h"
#include "corpus/Case.h"
#include "tests/compiler/drivers/Fixtures.h"
#include "tests/diff/RealTriton.h"
#include "tests/tools/Cli.h"

#include <llvm/Support/JSON.h>

namespace trisect {
namespace {

using testing::AllOf;

/// llc 16 forgets the extension.
constexpr const char *widening = R"(
define ptx_kernel void @k(ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %halves = load <2 x half>, ptr addrspace(1) %x
  %floats = fpext <2 x half> %halves to <2 x float>
  %doubled = fadd <2 x float> %floats, %floats
  store <2 x float> %doubled, ptr addrspace(1) %y
  ret void
}
)";

class Reduce : public testing::Test {
protected:
  ProcessResult reduce(const std::string &kase, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"reduce", kase, "--out", out});
    if (!llvm::is_contained(flags, "--releases"))
      flags.insert(flags.end(), {"--releases", "none"});
    return runTrisect(flags);
  }

  llvm::json::Object reduceToJson(const std::string &kase, std::vector<std::string> flags) {
    flags.emplace_back("--json");
    ProcessResult ran = reduce(kase, flags);
    if (!ran.succeeded())
      throw std::runtime_error(ran.errors);
    return *llvm::cantFail(llvm::json::parse(ran.output)).getAsObject();
  }

  std::string smallCase() {
    Case kase = caseWith(Stage::Llir, widening);
    kase.kernel = "k";
    for (auto [name, type] : {std::pair{"x", ScalarType::F16}, {"y", ScalarType::F32}})
      kase.arguments.push_back({.name = name,
                                .kind = Argument::Kind::Pointer,
                                .type = type,
                                .data = std::make_shared<Array>(Array::zeros(type, {2}))});
    writeCase(folder.path() / "case", kase);
    return folder.path() / "case";
  }

  /// An llc that runs the shell code for a kernel with an fadd.
  std::string llcThat(const std::string &code) {
    return writeScript(folder.path() / "llc", "text=$(cat)\ncase $text in *fadd*) " + code +
                                                  ";; esac\nprintf %s \"$text\" | llc-19 \"$@\"\n");
  }

  static ProcessResult shell(const std::string &command) {
    return runProcess({"/bin/bash", {"-o", "pipefail", "-c", command}});
  }

  TemporaryFolder folder;
  fs::path out = folder.path() / "out";
};

class ReduceWithLlc : public Reduce {
  void SetUp() override {
    if (!findProgram("llc-16") || !findProgram("llc-19"))
      GTEST_SKIP() << "llc-16 or llc-19 is not on PATH";
  }
};

class ReduceWithTriton : public Reduce {
  void SetUp() override {
    if (!findRelease("3.6.0") && !getenv("TRISECT_TEST_INSTALLS"))
      GTEST_SKIP() << "Triton 3.6.0 is not in the cache";
  }
};

TEST_F(Reduce, RefusesWhatItCannotReduce) {
  EXPECT_THAT(reduce(bundledCase("tile-product")), ends(2, "its verdict is agree"));
  Case seenOnGpu = readCase(smallCase());
  Array wrong = Array::zeros(ScalarType::F32, {2});
  wrong.setBits(0, fp32.encode(1));
  seenOnGpu.observed = {"NVIDIA H100", {{"y", std::make_shared<Array>(wrong)}}};
  writeCase(folder.path() / "seen", seenOnGpu);
  EXPECT_THAT(reduce(folder.path() / "seen"), ends(2, "with --gpu"));
  EXPECT_THAT(reduce(smallCase(), {"--test", "echo why >&2; false"}),
              ends(2, "with 0 for this case: why"));
  EXPECT_THAT(reduce(smallCase(), {"--test", "./no-such-test"}), ends(2, "can't be run"));
  EXPECT_THAT(reduce(smallCase(), {"--releases", "3.6.0,new"}), ends(2, "'new' is neither"));
  EXPECT_THAT(reduce(smallCase(), {"--stage", "sass"}), ends(2, "'sass' is none of"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Reduce, NeverWritesOverTheInputOrAnotherFolder) {
  std::string kase = smallCase();
  for (const fs::path &overlapping : {fs::path(kase), fs::path(kase) / "inner", folder.path()}) {
    out = overlapping;
    EXPECT_THAT(reduce(kase, {"--test", "true"}), ends(2, "the input is never changed"));
  }
  out = folder.path() / "other";
  writeFile(out / "notes", "mine");
  EXPECT_THAT(reduce(kase, {"--test", "true"}), ends(2, "neither an empty folder"));
}

TEST_F(Reduce, ResumesAfterAKillWithoutTestingAgain) {
  std::string kase = smallCase(), calls = folder.path() / "calls", fuse = folder.path() / "fuse";
  // The test kills the reducer that started it, once.
  writeFile(fuse, "");
  std::string test = fmt::format("echo >>{0}; [ $(wc -l <{0}) -ge 9 ] && rm {1} 2>/dev/null && "
                                 "kill -9 $(cat {1}.pid); grep -q fpext \"$TRISECT_IR\"",
                                 calls, fuse);
  ProcessResult killed =
      runProcess({"/bin/sh",
                  {"-c", "echo $$ >" + fuse + ".pid; exec \"$@\"", "sh", TRISECT_BINARY, "reduce",
                   kase, "--out", out, "--jobs", "1", "--test", test}});
  ASSERT_FALSE(killed.succeeded());
  EXPECT_THAT(readCase(out).compiled.stages.at(Stage::Llir).text, HasSubstr("fpext"));

  llvm::json::Object resumed = reduceToJson(kase, {"--test", test});
  std::string text = readFile(out / "kernel.llir");
  EXPECT_THAT(text, AllOf(HasSubstr("fpext"), Not(HasSubstr("fadd"))));
  fs::remove(calls);
  EXPECT_EQ(reduceToJson(kase, {"--test", test})["tests"], resumed["tests"]);
  EXPECT_LE(readFile(calls).size(), 6) << "only the checks of the start and of the result";
  EXPECT_THAT(reduce(kase, {"--test", "true"}), ends(2, "another test"));

  out = folder.path() / "afresh";
  reduceToJson(kase, {"--test", test});
  EXPECT_EQ(readFile(out / "kernel.llir"), text);
}

TEST_F(Reduce, AShortResumeLosesNoGround) {
  std::vector<std::string> flags{"--test", "grep -q fpext \"$TRISECT_IR\"", "--jobs", "1"};
  llvm::json::Object whole = reduceToJson(smallCase(), flags);
  flags.back() = "3";
  flags.insert(flags.end(), {"--time", "0.001"});
  llvm::json::Object resumed = reduceToJson(smallCase(), flags);
  EXPECT_EQ(resumed["status"], "minimal");
  EXPECT_EQ(resumed["after"], whole["after"]);
}

TEST_F(Reduce, DoesNotResumeWithAnEditedScript) {
  fs::path script = writeScript(folder.path() / "test", "grep -q fpext \"$TRISECT_IR\"");
  std::vector<std::string> flags{"--test", "./" + fs::relative(script).string()};
  EXPECT_THAT(reduce(smallCase(), flags), ends(0, "Reduced"));
  writeScript(script, "grep -q fadd \"$TRISECT_IR\"");
  EXPECT_THAT(reduce(smallCase(), flags), ends(2, "another test"));
}

TEST_F(Reduce, KeepsWhatOnlyPtxasOptimisationsGetWrong) {
  Case kase = caseWith(Stage::Ptx, R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry seven_unless_optimised(.param .u64 out) {
  .reg .b64 %rd<4>;
  ld.param.u64 %rd0, [out];
  mov.b64 %rd1, 3;
  add.u64 %rd2, %rd1, 4;
  st.global.u64 [%rd0], %rd2;
  ret;
})");
  kase.kernel = "seven_unless_optimised";
  kase.arguments.push_back({.name = "out",
                            .kind = Argument::Kind::Pointer,
                            .type = ScalarType::U64,
                            .data = std::make_shared<Array>(Array::zeros(ScalarType::U64, {1}))});
  writeCase(folder.path() / "case", kase);
  fs::create_symlink(MOCK_CUDA, folder.path() / "libcuda.so.1");
  // Its cubin lists its flags.
  std::string ptxas = writeScript(folder.path() / "ptxas", R"(echo "ptxas release 12.9, V12.9.86"
for last; do :; done; [ "$last" = --version ] || echo ELF "$@" >"$last")");
  EXPECT_THAT(
      runTrisect({"reduce", folder.path() / "case", "--out", out, "--gpu", "--ptxas", ptxas},
                 {{"LD_LIBRARY_PATH", folder.path()}}),
      ends(0, "from 5 operations to 4"));
  // Storing 3 is as short and as wrong, but -O0 doesn't cure it.
  EXPECT_THAT(readFile(out / "kernel.ptx"), HasSubstr(", 7;"));
}

TEST_F(ReduceWithLlc, ShrinksAMiscompile) {
  llvm::json::Object result =
      reduceToJson(bundledCase("center-rows"), {"--llc", "llc-16", "--against", "llc-19"});
  EXPECT_EQ(result["stage"], "llir");
  EXPECT_GT(result.getInteger("before"), 300);
  EXPECT_LE(result.getInteger("after"), 7);
  EXPECT_THAT(runTrisect({"diff", out, "--llc", "llc-16"}), ends(1, "fpext"));
  EXPECT_THAT(runTrisect({"diff", out, "--llc", "llc-19"}), ends(0, "agrees"));
  EXPECT_THAT(readFile(out / "report.md"),
              AllOf(HasSubstr("llc 16"), HasSubstr("llc 19"), HasSubstr("llvm-project/issues"),
                    HasSubstr("# [NVPTX] The back end miscompiles `fpext`: ")));
  EXPECT_THAT(readFile(out / "repro.py"), Not(HasSubstr("import trisect")));

  // As lit would run it.
  auto passes = [&](const std::string &llc) {
    std::string script = "llc() { " + llc + " \"$@\"; }; FileCheck() { FileCheck-22 \"$@\"; }; " +
                         "not() { ! \"$@\"; }; ";
    return shell(fmt::format("set -e; cd {}; {} eval \"$(sed -n 's/%s/repro.ll/g; s/%t/ptx/g; "
                             "s/^; RUN: //p' repro.ll)\"",
                             out.string(), script))
        .succeeded();
  };
  EXPECT_FALSE(passes("llc-16"));
  EXPECT_TRUE(passes("llc-19"));
}

TEST_F(ReduceWithLlc, KeepsTheFaultWhenTheOpMayChange) {
  std::string kase = smallCase();
  Case withData = readCase(kase);
  Array ones = Array::zeros(ScalarType::F16, {2});
  for (size_t i = 0; i < ones.size(); ++i)
    ones.setBits(i, fp16.encode(1));
  withData.arguments[0].data = std::make_shared<Array>(std::move(ones));
  writeCase(folder.path() / "ones", withData);
  std::string llc = llcThat("text=$(printf %s \"$text\" | sed s/fadd/fsub/)");
  llvm::json::Object result = reduceToJson(folder.path() / "ones", {"--llc", llc, "--any-op"});
  EXPECT_LE(result.getInteger("after"), result.getInteger("before"));
  EXPECT_THAT(runTrisect({"diff", out, "--llc", llc}), ends(1, "diverges at ptx (value)"));
  EXPECT_THAT(runTrisect({"diff", out, "--llc", "llc-19"}), ends(0, "agrees"));
}

TEST_F(ReduceWithLlc, StopsInTimeWithAWholeCase) {
  std::vector<std::string> flags{"--llc", "llc-16", "--time", "0.001"};
  EXPECT_EQ(reduceToJson(bundledCase("center-rows"), flags)["status"], "out-of-time");
  EXPECT_THAT(runTrisect({"diff", out}), ends(1, "DIVERGES"));
}

TEST_F(ReduceWithLlc, RefusesToReduceAgainstToolsThatAreWrongToo) {
  EXPECT_THAT(reduce(bundledCase("center-rows"), {"--llc", "llc-16", "--against", "llc-16"}),
              ends(2, "must get its llir right"));
}

TEST_F(ReduceWithLlc, RefusesAFaultThatComesAndGoes) {
  std::string count = folder.path() / "count";
  std::string llc =
      llcThat("echo >>" + count + "; [ $(wc -l <" + count + ") = 5 ] || kill -ABRT $$");
  EXPECT_THAT(reduce(smallCase(), {"--llc", llc}), ends(2, "only sometimes"));
}

TEST_F(ReduceWithTriton, SlicesAFaultOfTheFrontEndToOneBuffer) {
  Case kase = readCase(bundledCase("quantize-transpose"));
  // As if the front end had forgotten to transpose.
  kase.expect.emplace().buffers = {{"y", kase.observed->buffers.at("yt")}};
  writeCase(folder.path() / "case", kase);
  llvm::json::Object result = reduceToJson(folder.path() / "case", {});
  EXPECT_EQ(result["status"], "sliced");
  EXPECT_LT(result.getInteger("after"), result.getInteger("before"));
  EXPECT_THAT(readFile(out / "kernel.source"), Not(HasSubstr("tt.trans")));
  EXPECT_EQ(readFile(out / "kernel.py"), kase.python->text);
  EXPECT_THAT(runTrisect({"diff", out}), ends(1, "front-end"));
}

// The cast has no code of its own, so checks of that would pass whatever the lowering did.
TEST_F(ReduceWithTriton, ChecksTheOpThatAFalseClaimMisleads) {
  Case kase = caseOfPython("    i = tl.arange(0, 64)\n"
                           "    halves = (x + i).to(tl.pointer_type(tl.int16))\n"
                           "    loaded = tl.load(halves)\n"
                           "    tl.store(y + i, loaded.to(tl.float32))\n",
                           64);
  kase.arguments[0].data = filled(ScalarType::F32, 64, [](int i) { return i + 0.1; });
  kase.arguments[0].divisibility = 16;
  writeCase(folder.path() / "case", kase);
  reduceToJson(folder.path() / "case", {"--triton", "3.6.0"});
  EXPECT_THAT(readFile(out / "repro.mlir"),
              AllOf(HasSubstr("// The axis analysis is wrong about `tt.bitcast`: "),
                    testing::ContainsRegex("// (CHECK|WRONG)[-A-Z0-9]*: [^\n]*ld\\.global")));
}

TEST_F(ReduceWithTriton, ShrinksACrashAndItsPassList) {
  llvm::json::Object result = reduceToJson(bundledCase("last-row-sum"), {"--triton", "3.6.0"});
  EXPECT_EQ(result["stage"], "ttir");
  EXPECT_LE(result.getInteger("after"), 20);
  EXPECT_LE(result.getArray("passes")->size(), 4);
  EXPECT_THAT(runTrisect({"diff", out, "--triton", "3.6.0"}), ends(1, "thread-locality"));
  EXPECT_THAT(readFile(out / "kernel.ttir"),
              AllOf(HasSubstr("tt.func public @"), HasSubstr("tt.store")));
  EXPECT_THAT(readFile(out / "repro.mlir"),
              HasSubstr("RUN: triton-opt %s --tritongpu-optimize-thread-locality |"));

  ProcessResult script = runProcess({findRelease("3.6.0").value(), {out / "repro.py"}});
  EXPECT_THAT(script, ends(1, "OptimizeThreadLocality"));
}

} // namespace
} // namespace trisect
