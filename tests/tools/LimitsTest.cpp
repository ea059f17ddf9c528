// One test for each row of docs/limits.md, through the command.
#include "compiler/drivers/Releases.h"
#include "corpus/Case.h"
#include "tests/corpus/Npy.h"
#include "tests/tools/Cli.h"

#include <fmt/core.h>
#include <llvm/Support/Compiler.h>

namespace trisect {
namespace {

/// In the pattern, {0} counts from 1, and {1} is one less.
std::string repeated(int count, const char *pattern) {
  std::string text;
  for (int i = 1; i <= count; ++i)
    text += fmt::format(fmt::runtime(pattern), i, i - 1);
  return text;
}

std::string tile(const std::string &body, const std::string &before = "") {
  return before + "tt.func public @k(%p: !tt.ptr<i32>) {\n" + body + "\ntt.return\n}";
}

std::string llir(const std::string &body, const std::string &after = "") {
  return "define void @k(ptr %p) {\n" + body + "\nret void\n}\n" + after;
}

std::string ptx(const std::string &body, const std::string &before = "") {
  return ".version 8.0 " + before + ".entry k(.param .u64 p) {\n" + body + "\n}";
}

class Limits : public testing::Test {
protected:
  Limits() {
    kase.kernel = "k";
    kase.arguments = {{.name = "p",
                       .kind = Argument::Kind::Pointer,
                       .data = std::make_shared<Array>(Array::zeros(ScalarType::I32, {1}))}};
  }

  fs::path path(const std::string &name) const { return folder.path() / name; }

  void save(Stage stage, const std::string &text) {
    kase.compiled.stages = {{stage, {fmt::format("kernel.{}", nameOf(stage)), text}}};
    writeCase(folder.path(), kase);
  }

  ProcessResult diff() const { return runTrisect({"diff", folder.path()}); }

  ProcessResult diff(Stage stage, const std::string &text) {
    save(stage, text);
    return diff();
  }

  ProcessResult diffInMebibytes(int limit) const {
    return runProcess({"/bin/sh",
                       {"-c", fmt::format(R"(ulimit -d {}; exec "$0" diff "$1")", limit << 10),
                        TRISECT_BINARY, folder.path()}});
  }

  ProcessResult import(const std::string &text) const {
    writeFile(path("log"), text);
    return runTrisect({"import", path("log"), "--out", path("out")});
  }

  TemporaryFolder folder;
  Case kase;
};

auto refuses(const std::string &place, const std::string &limit) {
  return testing::AllOf(ends(125, place), ends(125, "trisect's limit is " + limit));
}

TEST_F(Limits, FileSize) {
  EXPECT_THAT(runTrisect({"diff", "/dev/zero"}), refuses("/dev/zero", "64 MiB"));
  save(Stage::Ptx, ptx(""));
  fs::resize_file(path("kernel.ptx"), uint64_t{1} << 36);
  EXPECT_THAT(diff(), refuses("kernel.ptx", "64 MiB"));
  fs::resize_file(path("case.json"), 2 << 20);
  EXPECT_THAT(diff(), ends(2, "case.json: a file this large: trisect's limit is 1 MiB"));
  EXPECT_THAT(runTrisect({"import", "/dev/zero", "--check"}), refuses("/dev/zero", "1024 MiB"));
}

TEST_F(Limits, JsonNesting) {
  std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  writeFile(path("case.json"), "{\"options\":\n" + deep + "}");
  EXPECT_THAT(diff(), ends(2, "case.json:2: brackets nested this deep: trisect's limit is 200"));
  EXPECT_THAT(import(R"({"event_type": "launch", "grid": )" + deep + "}"),
              refuses("log:1", "200 levels"));
}

TEST_F(Limits, NpyHeader) {
  save(Stage::Ptx, ptx(""));
  writeFile(path("inputs/p.npy"), std::string("\x93NUMPY\2\0\0\0\0\1", 12));
  EXPECT_THAT(diff(), ends(2, "p.npy: its header is longer than 10000 bytes"));
  writeNpy(path("inputs/p.npy"), Array::zeros(ScalarType::I32, std::vector<int64_t>(65, 1)));
  EXPECT_THAT(diff(), ends(2, "p.npy: its shape has more than 64 dims"));
}

TEST_F(Limits, BracketsInIr) {
  auto regions = [](int depth) {
    return tile("%x = arith.constant 1 : i32\n" + repeated(depth, "scf.execute_region {{") +
                "tt.store %p, %x : !tt.ptr<i32>\n" + repeated(depth, "scf.yield }}"));
  };
  EXPECT_THAT(diff(Stage::Ttir, regions(190)), ends(125, "ran without a fault"));
  EXPECT_THAT(diff(Stage::Ttir, regions(50'000)), refuses("kernel.ttir:3", "200 levels"));
  EXPECT_THAT(diff(Stage::Ttir, tile("%x = ub.poison : " + repeated(50'000, "!tt.ptr<"))),
              refuses("kernel.ttir:2", "200 levels"));
  EXPECT_THAT(diff(Stage::Llir, llir("%x = alloca " + repeated(50'000, "[1 x "))),
              refuses("kernel.llir:2", "200 levels"));
  for (const std::string &deep :
       {std::string(50'000, '{'), "mov.b32 x, " + std::string(50'000, '-')})
    EXPECT_THAT(diff(Stage::Ptx, ptx(deep)), refuses("kernel.ptx:2", "200 levels"));
}

TEST_F(Limits, BracketsInStringsAndCommentsDontCount) {
  std::string open(300, '(');
  EXPECT_THAT(diff(Stage::Llir, llir("store i32 1, ptr %p ;" + open, "!0 = !{!\"" + open + "\"}")),
              ends(125, "ran without a fault"));
  EXPECT_THAT(diff(Stage::Ttir, tile("%x = arith.constant {my.note = \"\\\"" + open +
                                     "\"} 1 : i32 //" + open + "\ntt.store %p, %x : !tt.ptr<i32>")),
              ends(125, "ran without a fault"));
}

TEST_F(Limits, NestingThroughNames) {
  auto locations = [](int count) {
    return tile("%x = arith.constant 1 : i32\ntt.store %p, %x : !tt.ptr<i32> " +
                    fmt::format("loc(#loc{})", count),
                "#loc0 = loc(unknown)\n" + repeated(count, "#loc{0} = loc(\"x\"(#loc{1}))\n"));
  };
  EXPECT_THAT(diff(Stage::Ttir, locations(1900)), ends(125, "ran without a fault"));
  EXPECT_THAT(diff(Stage::Ttir, locations(50'000)), refuses("kernel.ttir:2000", "4000 levels"));
  for (const char *link :
       {"!{1} = !{{!{0}}}\n", "%t{0} = type {{%t{1}}}\n", "@g{1} = global ptr @g{0}\n"})
    EXPECT_THAT(diff(Stage::Llir, llir("", repeated(50'000, link))),
                refuses("kernel.llir:400", "4000 levels"));
}

TEST_F(Limits, NamesThatDouble) {
  EXPECT_THAT(diff(Stage::Ttir, tile("%x = ub.poison : !t60",
                                     "!t0 = i1\n" + repeated(60, "!t{0} = tuple<!t{1}, !t{1}>\n"))),
              refuses("kernel.ttir:2", "64 MiB"));
  EXPECT_THAT(diff(Stage::Llir, "%t0 = type {}\n" +
                                    repeated(60, "%t{0} = type {{%t{1}, %t{1}}}\n") +
                                    llir("%x = load %t60, ptr %p")),
              refuses("kernel.llir:2", "64 MiB"));
}

TEST_F(Limits, WhatParsersWouldAllocateOrRecurseFor) {
  EXPECT_THAT(diff(Stage::Ttir, tile("%x = ub.poison : tensor<" + repeated(40'000, "1x") + "i1>")),
              refuses("kernel.ttir:2", "65536 characters"));
  EXPECT_THAT(diff(Stage::Ttir, tile("tt.store %p, %x#4000000000 : !tt.ptr<i32>")),
              refuses("kernel.ttir:2", "65536 results"));
  EXPECT_THAT(diff(Stage::Llir, llir("store <4000000000 x i32> splat (i32 1), ptr %p")),
              refuses("kernel.llir:2", "65536 elements"));
  EXPECT_THAT(diff(Stage::Ttir, tile("", "#m = affine_map<(d) -> (" + repeated(50'000, "- "))),
              ends(125, "the attribute affine_map"));
}

TEST_F(Limits, IrThatCrashesItsReader) {
#if LLVM_THREAD_SANITIZER_BUILD
  GTEST_SKIP() << "LLVM jumps out of the signal's handler, and TSan doesn't see it leave";
#endif
  // MLIR 22's own parser crashes on an array of `index`.
  EXPECT_THAT(
      diff(Stage::Ttir, tile(R"(%x = "arith.constant"() <{value = array<index: 1>}> : () -> i32)")),
      ends(2, "kernel.ttir: MLIR can't read it, and crashes"));
}

TEST_F(Limits, IrThatWouldCrashOrHangItsReader) {
  EXPECT_THAT(diff(Stage::Llir, llir("%x = alloca <vscale x 4 x i32>")),
              ends(125, "a scalable vector"));
  EXPECT_THAT(diff(Stage::Llir, llir("%x = load volatile {}, ptr %p")), ends(125, "the type {}"));
  EXPECT_THAT(diff(Stage::Llir, "target datalayout = \"p:128:128\"\n" + llir("")),
              ends(125, "the type ptr"));
  EXPECT_THAT(diff(Stage::Llir, llir("", "!0 = !DILocation(scope: !1, inlinedAt: !0)")),
              ends(2, "kernel.llir:5: this debug location is inside itself"));
  EXPECT_THAT(diff(Stage::Ttir, tile("%x = tt.call @f() : () -> i32 tt.store %p, %x : !tt.ptr<i32>",
                                     "tt.func private @f() -> i32 { llvm.unreachable }")),
              ends(125, "the op llvm.unreachable"));
}

TEST_F(Limits, CallDepthAndRecursion) {
  EXPECT_THAT(diff(Stage::Ttir,
                   tile("tt.call @f300() : () -> ()",
                        "tt.func private @f0() { tt.return }\n" +
                            repeated(300, "tt.func private @f{0}() {{ tt.call @f{1}() : () -> () "
                                          "tt.return }}\n"))),
              refuses("kernel.ttir:", "200 levels"));
  EXPECT_THAT(
      diff(Stage::Llir,
           llir("call void @f70()",
                "define void @f0() { ret void }\n" +
                    repeated(70, "define void @f{0}() {{ call void @f{1}() ret void }}\n"))),
      refuses("kernel.llir:", "64 levels"));
  EXPECT_THAT(
      diff(Stage::Ptx,
           ptx("call f70;", ".func f0() {}\n" + repeated(70, ".func f{0}() {{ call f{1}; }}\n"))),
      refuses("kernel.ptx:", "64 levels"));
  EXPECT_THAT(diff(Stage::Ttir, tile("tt.call @k(%p) : (!tt.ptr<i32>) -> ()")),
              ends(125, "a recursive call of k"));
  EXPECT_THAT(diff(Stage::Llir, llir("call void @k(ptr %p)")), ends(125, "a recursive call"));
  EXPECT_THAT(diff(Stage::Ptx, ptx("call f;", ".func f() { call f; }")),
              ends(125, "a recursive call"));
}

TEST_F(Limits, Inlining) {
  EXPECT_THAT(diff(Stage::Ttir,
                   tile("tt.call @f60() : () -> ()",
                        "tt.func private @f0() { tt.return }\n" +
                            repeated(60, "tt.func private @f{0}() {{ tt.call @f{1}() : () -> () "
                                         "tt.call @f{1}() : () -> () tt.return }}\n"))),
              refuses("kernel.ttir:", "1000000 ops"));
  EXPECT_THAT(diff(Stage::Ptx, ptx("call f60;",
                                   ".func f0() {}\n" +
                                       repeated(60, ".func f{0}() {{ call f{1}; call f{1}; }}\n"))),
              refuses("kernel.ptx:", "2000000 instructions"));
}

TEST_F(Limits, Tiles) {
  for (const char *shape : {"2097152", "4294967296x4294967296", "?"})
    EXPECT_THAT(
        diff(Stage::Ttir, tile(fmt::format("%x = tt.make_range {{start = 0 : i32, end = 1 : "
                                           "i32}} : tensor<{}xi32>",
                                           shape))),
        ends(2, "kernel.ttir:2: a tensor must have from 1 to 1048576 elements"));
  EXPECT_THAT(diff(Stage::Ttir,
                   tile("%x0 = arith.constant dense<1> : !t\n" +
                            repeated(300, "%x{0} = arith.addi %x{1}, %x{1} : !t\n") +
                            "tt.print \"\" {hex = false, isSigned = array<i32: 1>} : %x300 : !t",
                        "!t = tensor<1048576xi32>\n")),
              refuses("kernel.ttir:259", "268435456 elements"));
}

TEST_F(Limits, MemoryOfABlock) {
  EXPECT_THAT(diff(Stage::Ptx, ptx(".shared .b8 x[232449];")),
              refuses("kernel.ptx", "232448 bytes"));
  EXPECT_THAT(diff(Stage::Ptx, ptx(".local .b8 x[524289];")),
              refuses("kernel.ptx", "524288 bytes"));
  EXPECT_THAT(diff(Stage::Ptx, ".version 8.0 .entry k(" + repeated(4096, ".param .u64 p{0},") +
                                   ".param .u64 p) {}"),
              refuses("kernel.ptx:1", "32768 bytes"));
  EXPECT_THAT(diff(Stage::Ptx, ptx(".global .b64 x[268435456];")),
              refuses("kernel.ptx", "256 MiB"));
  EXPECT_THAT(diff(Stage::Ptx, ptx(".global .b8 x[65536][65536];")),
              refuses("kernel.ptx:2", "268435456 elements"));
  kase.compiled.sharedBytes = 1 << 30;
  EXPECT_THAT(diff(Stage::Ptx, ptx(".shared .b8 x[];")), ends(2, "no GPU has 1073741824 bytes"));
}

TEST_F(Limits, ThreadsAndRegisters) {
  EXPECT_THAT(diff(Stage::Ptx, ".version 8.0 .entry k(.param .u64 p) .reqntid 2048 {}"),
              ends(2, "kernel.ptx:1: a block must have 1 to 1024 threads"));
  EXPECT_THAT(diff(Stage::Llir, llir("%x = freeze [65537 x i32] poison")),
              refuses("kernel.llir:2", "65536 registers"));
  EXPECT_THAT(
      diff(Stage::Ptx, ptx(".reg .b64 %r<100010>;" + repeated(100'005, "st.u64 [%r0], %r{0};"))),
      refuses("kernel.ptx:2", "200000 registers"));
}

TEST_F(Limits, Grid) {
  kase.grid = {INT32_MAX, UINT16_MAX, UINT16_MAX};
  EXPECT_THAT(diff(Stage::Ttir, tile("")), refuses("a grid", "16777216 blocks"));
  kase.grid = {1, UINT16_MAX + 1, 1};
  EXPECT_THAT(diff(Stage::Ptx, ptx("")), ends(2, "grid[1]: expected an integer from 0 to 65535"));
}

TEST_F(Limits, BuffersAndMemory) {
#if LLVM_ADDRESS_SANITIZER_BUILD || LLVM_THREAD_SANITIZER_BUILD
  GTEST_SKIP() << "a sanitizer's own memory is past any limit";
#endif
  save(Stage::Ptx, ptx(repeated(8, ".global .b8 x{0}[100000000];")));
  EXPECT_THAT(diffInMebibytes(200), refuses("kernel.ptx", "200 MiB"));
  fs::resize_file(path("inputs/p.npy"), 1 << 30);
  EXPECT_THAT(diffInMebibytes(200), ends(2, "p.npy: too long"));
  kase.compiled.globalScratchBytes = 1 << 30;
  kase.grid = {1 << 20, 1, 1};
  EXPECT_THAT(diff(Stage::Ptx, ptx("")), refuses("a buffer", ""));
}

TEST_F(Limits, AnEndlessLoopIsNoFinding) {
  // A large tile makes each trip count for many steps.
  std::string loop = tile(R"(%t = arith.constant true
      %x = arith.constant dense<1> : !t
      %y = scf.while (%a = %x) : (!t) -> !t { scf.condition(%t) %a : !t }
           do { ^bb0(%b: !t): scf.yield %b : !t })",
                          "!t = tensor<65536xi32>\n");
  EXPECT_THAT(diff(Stage::Ttir, loop), refuses("kernel.ttir:5", "200000000 steps"));
  EXPECT_THAT(runTrisect({"run", folder.path(), "--stage", "ttir", "--out", path("out")}),
              ends(125, "still running after 200000000 steps"));
}

TEST_F(Limits, AnEndlessLoopThatTheCompilerMadeIsAFinding) {
  save(Stage::Llir, llir("store i32 1, ptr %p"));
  kase.compiled.stages[Stage::Ptx] = {
      "kernel.ptx",
      ptx(".reg .b64 a, x; ld.param.u64 a, [p]; again: ld.volatile.u32 x, [a]; bra again;")};
  writeCase(folder.path(), kase);
  EXPECT_THAT(diff(), ends(1, "still looping"));
}

TEST_F(Limits, AWrappersArithmetic) {
  std::string kernel = R"(@triton_heuristics.pointwise(triton_meta={'signature': {'xnumel': 'i32'}})
@triton.jit
def k(xnumel, N: tl.constexpr):
    pass
def call():
    s0 = 1
)";
  // Each gives up on the number, and goes on to the constexpr that the text lacks.
  for (const std::string &code :
       {repeated(60, "    s{0} = s{1} + s{1} - s{1}\n") + "    k.run(s60)",
        repeated(20'000, "    s{0} = s{1} + 1 + 1 + 1\n") + "    k.run(s20000)",
        "    s1 = 1" + repeated(100'000, " + 1") + "\n    k.run(s1)",
        "    s1 = " + std::string(100'000, '(') + "\n    k.run(s1)"})
    EXPECT_THAT(import(kernel + code), ends(125, "the text doesn't give N"));
}

TEST_F(Limits, ImportLeavesOutWhatNoCaseCouldHold) {
  auto kernel = [](const std::string &decorator, const std::string &parameters) {
    return "@triton_heuristics.pointwise(" + decorator + ")\n@triton.jit\ndef k(" + parameters +
           "):\n    pass\n";
  };
  std::string meta = "triton_meta={'signature': {0: '*fp32', 1: 'i32'}";
  EXPECT_THAT(import(kernel(meta + "}", "../../x, xnumel")), ends(125, "cut short"));
  EXPECT_THAT(import(kernel(meta + "}", "x, x")), ends(125, "'x' can't be read"));
  EXPECT_THAT(import(kernel(meta + "}, num_warps=2**12", "x, xnumel")),
              ends(125, "num_warps is 4096"));
  EXPECT_THAT(import(kernel(meta + ", 'device': D(cc=2**40)}", "x, xnumel")),
              ends(125, "the target sm_1099511627776"));

  std::string trace = readFile(TRISECT_SOURCE_DIR "/tests/parsers/seed.ndjson");
  std::string offset = R"("storage_offset": )";
  trace.replace(trace.find(offset), offset.size() + 1, offset + "5000");
  EXPECT_THAT(import(trace), ends(125, "an address that fits its storage_offset"));
}

/// Its kernel.py leaves a mark when it runs. A pass search is what comes nearest to running it.
class CasesPython : public testing::Test {
protected:
  CasesPython() {
    kase.python->text += fmt::format("\nopen('{}', 'w')\n", mark.string());
    writeCase(stored, kase);
  }

  TemporaryFolder folder;
  fs::path mark = folder.path() / "mark", stored = folder.path() / "case";
  Case kase = readCase(bundledCase("largest-row-sum"));
  bool hasRelease = findRelease(kase.compiled.tools.at("triton")).has_value();
};

TEST_F(CasesPython, NeverRunsForStoredIr) {
  fs::path out = folder.path() / "out";
  EXPECT_THAT(runTrisect({"diff", stored, "--html", out / "page.html", "--out", out}),
              ends(1, hasRelease ? "tritongpu-optimize-thread-locality" : "give --triton"));
  EXPECT_THAT(runTrisect({"run", stored, "--stage", "ptx", "--out", out}), ends(0, ""));
  if (hasRelease)
    EXPECT_THAT(runTrisect({"reduce", stored, "--time", "1s", "--out", out / "reduced"}),
                ends(0, ""));
  EXPECT_FALSE(fs::exists(mark));
}

TEST_F(CasesPython, RunsWhenTheUserNamesATriton) {
  if (!hasRelease)
    GTEST_SKIP() << "the case's release is not installed";
  EXPECT_THAT(runTrisect({"diff", stored, "--quick", "--triton", "3.6.0"}), ends(1, "diverges"));
  EXPECT_TRUE(fs::exists(mark));
}

TEST_F(CasesPython, ACaseCanNameNoProgramAndNoFile) {
  fs::path program = folder.path() / "python";
  writeFile(program, "#!/bin/sh\ntouch " + mark.string());
  fs::permissions(program, fs::perms::owner_all);
  Case naming = kase;
  naming.compiled.tools = {{"triton", program}, {"llc", program}, {"ptxas", program}};
  writeCase(stored, naming);
  EXPECT_THAT(runTrisect({"diff", stored}), ends(1, "give --triton"));
  EXPECT_THAT(runTrisect({"diff", stored, "--target", "sm_80"}), ends(2, "names no release"));
  EXPECT_FALSE(fs::exists(mark));

  kase.options["extern_libs"] = fmt::format(R"({{"libdevice": "{}"}})", program.string());
  writeCase(stored, kase);
  EXPECT_THAT(runTrisect({"reduce", stored, "--out", folder.path() / "out"}),
              ends(2, "the option extern_libs names a path"));
}

} // namespace
} // namespace trisect
