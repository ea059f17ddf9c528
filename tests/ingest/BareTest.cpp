#include "exec/engine/Engine.h"
#include "ingest/LoadCase.h"
#include "ingest/bare/Judge.h"
#include "tests/corpus/Npy.h"
#include "tests/diff/Kernels.h"

#include <llvm/ADT/StringExtras.h>

namespace trisect {
namespace {

class Bare : public testing::Test {
protected:
  LoadedCase load(const std::string &name, const std::string &text,
                  const LaunchChoices &choices = {}) const {
    writeFile(folder.path() / name, text);
    return loadCase(folder.path() / name, choices);
  }

  static NamedArrays outputsOf(const Case &kase) {
    Launch launch(kase);
    EXPECT_FALSE(runStage(kase.compiled.stages.begin()->first, launch, {}));
    return takeBuffers(launch);
  }

  const std::string &text(Stage stage) const { return textOf(rows, stage).text; }

  Case rows = bundled("center-rows");
  TemporaryFolder folder;
};

TEST_F(Bare, EveryStageGetsALaunchThatCanBeJudged) {
  for (const char *name : {"center-rows", "tile-product", "tma-tiles"}) {
    Case whole = bundled(name);
    for (const auto &[stage, ir] : whole.compiled.stages) {
      SCOPED_TRACE(name + (" " + ir.name));
      LoadedCase loaded = load(ir.name, ir.text);
      EXPECT_EQ(loaded.kase.compiled.stages.begin()->first, stage);
      EXPECT_EQ(loaded.kase.kernel, whole.kernel);
      DiffResult result = diffStored(loaded.kase);
      EXPECT_TRUE(result.isLoneStage) << result.message;
    }
  }
}

TEST_F(Bare, BuffersAreAsLongAsWhatIsTouched) {
  LaunchChoices choices{.grid = Dim3{1, 1, 1}, .scalars = {{"arg3", "16"}, {"4", "48"}}};
  LoadedCase loaded = load("k.ttgir", text(Stage::Ttgir), choices);
  EXPECT_THAT(
      loaded.assumptions,
      testing::ElementsAre(
          "Assumed seeded buffers arg0: 768 × fp16, arg1: 768 × fp16, arg2: 768 × fp32 (--data)."));
  EXPECT_EQ(loaded.kase.options.at("num_warps"), "4");
  EXPECT_EQ(*load("k.ttgir", text(Stage::Ttgir), choices).kase.arguments[0].data,
            *loaded.kase.arguments[0].data);
  choices.seed = 1;
  EXPECT_NE(*load("k.ttgir", text(Stage::Ttgir), choices).kase.arguments[0].data,
            *loaded.kase.arguments[0].data);
}

TEST_F(Bare, ABufferReachesBackBeforeItsPointer) {
  Case kase = load("k.mlir", tileIr(R"(%c = arith.constant dense<-5> : $I
    %back = tt.addptr %out, %c : $P, $I
    tt.store %back, %v : $P)"))
                  .kase;
  EXPECT_EQ(kase.arguments[1].offset, 32U);
  EXPECT_EQ(kase.arguments[1].data->size(), 12U);
  EXPECT_TRUE(diffStored(kase).isLoneStage);
}

TEST_F(Bare, TheEndOfTheLongestMadeUpBufferIsNoFaultOfTheKernel) {
  Toolchain none({});
  LaunchChoices choices{
      .grid = Dim3{200000, 1, 1}, .scalars = {{"3", "16000000"}, {"4", "48"}}, .blocks = "199999"};
  for (Stage stage : {Stage::Ttir, Stage::Ptx}) {
    DiffResult result = diffLoaded(load("k." + std::string(nameOf(stage)), text(stage), choices),
                                   none, {.blocks = choices.blocks});
    EXPECT_EQ(result.verdict, Verdict::Unsupported);
    EXPECT_EQ(result.stages.at(0).verdict, Verdict::Unsupported);
    EXPECT_THAT(result.message, HasSubstr("limit is 16777216 elements"));
  }
}

TEST_F(Bare, AnAccessFarBeforeItsPointerIsAFault) {
  Toolchain none({});
  LoadedCase loaded = load("k.mlir", tileIr(R"(%c = arith.constant dense<-2147483648> : $I
    %back = tt.addptr %out, %c : $P, $I
    tt.store %back, %v : $P)"));
  DiffResult result = diffLoaded(loaded, none, {});
  EXPECT_EQ(result.verdict, Verdict::Undefined);
  EXPECT_EQ(result.origin.value().element, "");
}

TEST_F(Bare, DataComesFromAFile) {
  fs::path file = folder.path() / "x.npy";
  writeNpy(file, *filled(ScalarType::F32, 8, [](int i) { return i; }));
  Case kase = load("k.mlir", tileIr(storing("arith.mulf %v, %v")), {.data = {{"x", file}}}).kase;
  EXPECT_EQ(valueAt(*outputsOf(kase).at("y"), 7), 49);
}

TEST_F(Bare, PastedIrIsAsGoodAsClean) {
  for (Stage stage : {Stage::Ttir, Stage::Ttgir, Stage::Llir, Stage::Ptx}) {
    llvm::StringRef clean = text(stage);
    std::string name = "k." + std::string(nameOf(stage));
    Array expected = *outputsOf(load(name, clean.str()).kase).at("arg2");
    size_t tail = clean.find(isTileStage(stage)     ? "#loc5 ="
                             : stage == Stage::Llir ? "\n!12 ="
                                                    : "\t.file");
    ASSERT_NE(tail, std::string::npos);
    for (const std::string &pasted :
         {"\xEF\xBB\xBF" + llvm::join(llvm::split(clean, '\n'), "\r\n"),
          "It fails:\n```\nan error\n```\non this:\n```mlir\n" + clean.str() + "\n```\nWhy?",
          "\x1b[1;31m" + llvm::join(llvm::split(clean, '\n'), "\x1b[0m\n"),
          llvm::join(llvm::split(clean, ' '), "\xC2\xA0"), clean.take_front(tail).str(),
          clean.take_front(tail + (stage == Stage::Ptx ? 0 : 14)).str()}) {
      SCOPED_TRACE(name + pasted.substr(pasted.size() - 30));
      EXPECT_EQ(*outputsOf(load(name, pasted).kase).at("arg2"), expected);
    }
  }
}

TEST_F(Bare, AModuleIsFoundInALog) {
  Case kase = load("log.txt",
                   "on cuda:0 {\n" + text(Stage::Ttgir) + "\nand then } it\n" + text(Stage::Ttir))
                  .kase;
  EXPECT_EQ(kase.target, "sm_80");
  EXPECT_TRUE(diffStored(kase).outcomeOf(Stage::Ttgir)->agrees());
}

TEST_F(Bare, OtherKernelsAreNamedAsNotChecked) {
  std::string ir = "module {\n";
  for (std::string head : {"public @a", "private @callee", "public @b", "@c"})
    ir += "tt.func " + head + "(%x: !tt.ptr<i32>) {\ntt.return\n}\n";
  ir += "}\n";
  EXPECT_THAT(load("k.mlir", ir).unused,
              testing::ElementsAre("Checked a, and not b, c; --kernel chooses one."));
  LoadedCase chosen = load("k.mlir", ir, {.kernel = "b"});
  EXPECT_EQ(chosen.kase.kernel, "b");
  EXPECT_THAT(chosen.unused, testing::IsEmpty());
}

TEST_F(Bare, IrThatIsLeftOutIsCounted) {
  std::string module = text(Stage::Ttir), fenced = "```\n" + text(Stage::Ptx) + "\n```\nand\n";
  EXPECT_THAT(load("log.txt", module + "\nthen\n" + module + module).unused,
              testing::ElementsAre("log.txt has 3 pieces of IR; only the first was judged."));
  EXPECT_THAT(load("k.md", fenced + fenced).unused, testing::ElementsAre(HasSubstr("2 pieces")));
  EXPECT_THAT(load("k.md", fenced + "```\nan error\n```\n").unused, testing::IsEmpty());
}

TEST_F(Bare, ATargetWithNoModelIsRefusedByName) {
  auto naming = [](const char *target) {
    return testing::ThrowsMessage<Unsupported>(HasSubstr(target));
  };
  std::string llvm =
      "target triple = \"amdgcn-amd-amdhsa\"\ndefine amdgpu_kernel void @k() #0 {\nret void\n}\n";
  for (const std::string &ir : std::vector<std::string>{
           "module attributes {ttg.target = \"hip:gfx906\"} {\ntt.func @k() {\n}\n}\n",
           llvm + "attributes #0 = { \"target-cpu\"=\"gfx906\" }\n",
           "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx906:xnack-\"\nk:\n\ts_endpgm\n"})
    EXPECT_THAT([&] { load("k.txt", ir); }, naming("target gfx906")) << ir;
  EXPECT_THAT([&] { load("k.ll", llvm); },
              testing::ThrowsMessage<BadInput>(HasSubstr("give --target")));

  fs::path cache = folder.path() / "cache";
  writeFile(cache / "f.ttir", text(Stage::Ttir));
  writeFile(cache / "f.json", R"({"target": {"backend": "hip", "arch": "gfx906"}})");
  EXPECT_THAT([&] { loadCase(cache); }, naming("target gfx906"));
}

TEST_F(Bare, AReproducerGivesItsOptions) {
  Case kase = load("repro.mlir", text(Stage::Ttir) + R"mlir(
{-#
  external_resources: { mlir_reproducer: {
    pipeline: "builtin.module(convert-triton-to-tritongpu{num-warps=8 target=cuda:90}, tritongpu-pipeline{num-stages=5})"
  } }
#-})mlir")
                  .kase;
  EXPECT_TRUE(kase.compiled.stages.contains(Stage::Ttir));
  EXPECT_EQ(kase.target, "sm_90");
  EXPECT_EQ(kase.numWarps(), 8U);
  EXPECT_EQ(kase.options.at("num_stages"), "5");
  EXPECT_TRUE(diffStored(kase).isLoneStage);
}

TEST_F(Bare, AFolderOfTritonsCacheIsACase) {
  fs::path cache = folder.path() / "cache" / "HASH";
  for (const auto &[stage, ir] : bundled("largest-row-sum").compiled.stages)
    writeFile(cache / ("f." + std::string(nameOf(stage))), ir.text);
  writeFile(cache / "f.json",
            R"({"target": {"backend": "cuda", "arch": 90}, "shared": 2048, "maxnreg": null})");
  writeFile(cache / "__grp__f.json", "{}");
  Case kase = loadCase(cache).kase;
  EXPECT_EQ(kase.target, "sm_90");
  EXPECT_EQ(kase.compiled.sharedBytes, 2048U);
  EXPECT_EQ(diffStored(kase).stage, Stage::Ttgir);
  EXPECT_THAT(findCases(folder.path()).paths, testing::ElementsAre(cache));
  EXPECT_THAT(findCases(cache).paths, testing::IsEmpty());
}

TEST_F(Bare, BadChoicesAreRefused) {
  auto expectRefused = [&](const LaunchChoices &choices, const std::string &cause) {
    EXPECT_THAT([&] { load("k.ttir", text(Stage::Ttir), choices); }, throwsBadInput(cause));
  };
  expectRefused({.kernel = "other"}, "no kernel named 'other'");
  expectRefused({.scalars = {{"n", "1"}}}, "no parameter 'n'; it has arg0, arg1");
  expectRefused({.scalars = {{"3", "17"}}}, "promises a multiple of 16");
  expectRefused({.scalars = {{"3", "1.5"}}}, "not a value of i32");
  expectRefused({.scalars = {{"0", "1"}}}, "this is a pointer");
  expectRefused({.data = {{"3", "x.npy"}}}, "not a pointer");
  EXPECT_THAT([&] { load("k.ttir", "hello"); }, throwsBadInput("k.ttir: there is no kernel in it"));
  EXPECT_THAT([&] { loadCase(folder.path() / "absent"); }, throwsBadInput("No such file"));
}

} // namespace
} // namespace trisect
