#include "fuzz/campaign/Examiner.h"
#include "fuzz/campaign/Steering.h"
#include "fuzz/generators/Mutation.h"
#include "oracle/Reference.h"
#include "tests/fuzz/Fixtures.h"

namespace trisect::fuzz {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

const std::string &irOf(const TestProgram &program) {
  return program.kase.compiled.stages.at(Stage::Ttgir).text;
}

std::set<std::string> combinationsOf(Generator generator, uint64_t count, const Setting &setting) {
  std::set<std::string> all;
  for (uint64_t seed = 0; seed < count; ++seed)
    all.merge(generate({generator, seed}, setting).combinations);
  return all;
}

Setting settingForEveryGpu() {
  Setting setting = settingWithEveryAbility();
  setting.targets = {"sm_80", "sm_90", "sm_100", "gfx942", "gfx950", "gfx1100", "gfx1201"};
  return setting;
}

TEST(Generators, CoverEachGpusOwnFeatures) {
  std::set<std::string> covered = combinationsOf(Generator::Layout, 2000, settingForEveryGpu());
  covered.merge(combinationsOf(Generator::Kernel, 600, settingForEveryGpu()));
  covered.merge(combinationsOf(Generator::Gluon, 2000, settingForEveryGpu()));
  for (const char *combination :
       {"layout dot: mfma", "layout reduce: wmma", "layout shared store: blocked, rotating",
        "layout reduce: linear, sm_90 cluster", "kernel option: kpack=2", "kernel cluster: 4",
        "kernel for: fp16, warp_specialize=True", "gluon ring: wgmma, lagging",
        "gluon ring: sum, multicast", "gluon ring: tcgen05 pair", "gluon ring: mfma scaled",
        "gluon specialised ring: tcgen05 scaled, TMA", "gluon tensor memory: copy",
        "gluon shared: atomic add, sm_100 cluster"})
    EXPECT_THAT(covered, Contains(combination));
}

TEST(Generators, MakeTheSameProgramFromTheSameSeed) {
  Setting setting = settingWithEveryAbility();
  for (Generator generator : {Generator::Layout, Generator::Kernel, Generator::Gluon}) {
    TestProgram first = generate({generator, 7}, setting);
    TestProgram again = generate(ProgramId::parse(first.id.text()), setting);
    EXPECT_EQ(filesOf(first.kase), filesOf(again.kase));
    EXPECT_NE(filesOf(first.kase), filesOf(generate({generator, 8}, setting).kase));
    Setting named = setting;
    named.targets = {first.kase.target};
    EXPECT_EQ(filesOf(first.kase), filesOf(generate(first.id, named).kase));
  }
}

TEST(Generators, RefuseABadName) {
  EXPECT_THAT([] { ProgramId::parse("layout"); }, throwsBadInput("like layout:42"));
  EXPECT_THAT([] { ProgramId::parse("tile:4"); }, throwsBadInput("layout, kernel, gluon"));
}

TEST(LayoutPrograms, AreValidAndDefined) {
  Setting setting = settingForEveryGpu();
  double judged = 0;
  constexpr uint64_t count = 400;
  for (uint64_t seed = 0; seed < count; ++seed) {
    TestProgram program = generate({Generator::Layout, seed}, setting);
    Reference reference(program.kase);
    ASSERT_TRUE(reference.outcome().agrees())
        << program.id.text() << ": " << reference.outcome().message;
    judged += reference.judged();
  }
  EXPECT_GT(judged / count, 0.9);
}

TEST(LayoutPrograms, CrossEveryOperationWithEveryLayout) {
  std::set<std::string> covered =
      combinationsOf(Generator::Layout, 6000, settingWithEveryAbility());
  for (const char *operation :
       {"load", "store", "convert", "reduce", "transpose", "reshape", "join", "split", "broadcast",
        "gather", "atomic", "shared store", "shared load"})
    for (const char *layout :
         {"blocked", "slice of blocked", "mma2", "mma3", "operand of mma2", "linear"})
      EXPECT_THAT(covered, Contains(fmt::format("layout {}: {}", operation, layout)));
  for (const char *combination :
       {"layout dot: mma3, left in registers", "layout dot: mma2, of i8", "layout dot: blocked",
        "layout reverse scan: blocked, not commutative", "layout histogram: linear, masked",
        "layout reduce: blocked, repeats in warps", "layout reduce: blocked, no repeats",
        "layout shared load: blocked, padded", "layout shared load: linear, linear offsets",
        "layout shared overwrite: blocked, sliced", "layout shared gather: blocked",
        "layout branch: mma2", "layout fp4: linear"})
    EXPECT_THAT(covered, Contains(combination));
}

TEST(LayoutPrograms, KeepToTheSyntaxOfTheRelease) {
  Setting old{.abilities = {"3.1.0", {Ability::LayoutIr}}};
  for (uint64_t seed = 0; seed < 200; ++seed) {
    TestProgram program = generate({Generator::Layout, seed}, old);
    for (const char *newer : {"ttg.", "linear", "tt.gather", "swizzled_shared"})
      ASSERT_THAT(irOf(program), Not(HasSubstr(newer)));
  }
  old.abilities = {"2.3.1"};
  EXPECT_THAT([&] { generate({Generator::Layout}, old); }, throwsBadInput("not 2.3.1"));
}

TEST(LayoutPrograms, KeepToTheLongestSide) {
  Setting setting = settingWithEveryAbility();
  setting.maxDim = 32;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    TestProgram program = generate({Generator::Layout, seed}, setting);
    for (const char *longer : {"<64x", "x64x", "128x"})
      ASSERT_THAT(irOf(program), Not(HasSubstr(longer))) << program.id.text();
  }
}

TEST(Kernels, CoverTheLanguage) {
  std::set<std::string> covered =
      combinationsOf(Generator::Kernel, 1500, settingWithEveryAbility());
  for (const char *combination :
       {"kernel index: %, of negatives", "kernel index: //, of negatives",
        "kernel load: fp16, masked", "kernel convert: fp16, to fp32", "kernel sum: fp32, in a loop",
        "kernel for: fp32, trips 0", "kernel for: fp16, num_stages=3", "kernel pipelined dot: bf16",
        "kernel while: i32", "kernel load: fp32, special values", "kernel load: fp32, carried",
        "kernel carried index: +", "kernel index: *, by many", "kernel scaled operand: e2m1",
        "kernel outer *: fp32", "kernel descriptor store: fp32", "kernel for: fp32, many ends"})
    EXPECT_THAT(covered, Contains(combination));
}

TEST(Kernels, NeverAssignToAnArgument) {
  Setting setting = settingWithEveryAbility();
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Case kase = generate({Generator::Kernel, seed}, setting).kase;
    for (const Argument &argument : kase.arguments)
      ASSERT_THAT(kase.python->text, Not(HasSubstr(fmt::format(" {} = ", argument.name))));
  }
}

TEST(Steering, CoversMoreThanChanceDoes) {
  Setting setting = settingWithEveryAbility();
  std::map<std::string, Count> steered, unsteered;
  for (uint64_t trial = 0; trial < 400; ++trial) {
    std::vector<TestProgram> candidates;
    for (ProgramId id : Steering(steered, false).candidatesFor(1, trial, {Generator::Layout}))
      candidates.push_back(generate(id, setting));
    Steering(unsteered, false).choose({candidates.front()});
    Steering(steered, false).choose(candidates);
  }
  EXPECT_GT(steered.size(), unsteered.size() * 11 / 10);
}

TEST(Steering, AvoidsWhatRunsIntoKnownFindings) {
  std::map<std::string, Count> coverage;
  Steering steering(coverage, false);
  TestProgram failing{.outline = "failing", .combinations = {"a"}},
      sound{.outline = "sound", .combinations = {"b"}};
  for (int i = 0; i < 5; ++i) {
    steering.learn(steering.choose({failing}), {}, true);
    steering.choose({sound});
    steering.choose({sound});
  }
  EXPECT_EQ(steering.choose({failing, sound}).outline, "sound");
}

TEST(Steering, FavoursWhatMakesTheCompilerDoRareThings) {
  std::map<std::string, Count> coverage;
  Steering steering(coverage, false);
  TestProgram dull{.outline = "dull", .combinations = {"a"}},
      lively{.outline = "lively", .combinations = {"b"}};
  for (int i = 0; i < 20; ++i) {
    steering.learn(steering.choose({dull}), {{"compiler op: tt.load"}});
    steering.learn(steering.choose({lively}), {{fmt::format("compiler instruction: {}", i)}});
  }
  EXPECT_EQ(steering.choose({dull, lively}).outline, "lively");
  EXPECT_EQ(coverage["compiler op: tt.load"].total, 20);
}

class Mutants : public testing::Test {
protected:
  Mutants() {
    setting.parents = findParents({TRISECT_SOURCE_DIR "/corpus/cases/center-rows"});
    parent = readCase(setting.parents.at(0));
    setting.layOut = [&](const Case &) { return parent.compiled.stages.at(Stage::Ttgir).text; };
    setting.abilities.known.erase(Ability::ShortDialectNames);
  }

  Setting setting = settingWithEveryAbility();
  Case parent;
};

TEST_F(Mutants, ChangeLayoutsWarpsStagesTypesAndShapes) {
  std::set<std::string> covered = combinationsOf(Generator::Mutation, 100, setting);
  for (const char *change :
       {"layout", "num_warps", "num_stages", "type", "shape", "size", "alignment"})
    EXPECT_THAT(covered, Contains(fmt::format("mutation {}: center-rows", change)));
}

TEST_F(Mutants, KeepNoAnswerOrStageOfTheParent) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Case mutant = generate({Generator::Mutation, seed}, setting).kase;
    EXPECT_FALSE(mutant.observed || mutant.expect);
    EXPECT_EQ(mutant.compiled.stages.size(), mutant.python ? 0 : 1);
  }
}

TEST_F(Mutants, NeedCases) {
  TemporaryFolder empty;
  EXPECT_THAT([&] { findParents({empty.path()}); }, throwsBadInput("no case"));
  EXPECT_THAT([&] { findParents({empty.path() / "absent"}); }, throwsBadInput("can't list it"));
}

class Release : public testing::TestWithParam<const char *> {};

TEST_P(Release, TakesWhatIsGeneratedForIt) {
  SKIP_WITHOUT_RELEASE(GetParam());
  Toolchain toolchain({.triton = GetParam()});
  Setting setting{.abilities = probeAbilities(toolchain), .maxDim = 32};
  bool isRecent = GetParam() == std::string_view("3.9.0");
  EXPECT_EQ(setting.abilities.version, GetParam());
  EXPECT_TRUE(setting.abilities.has(Ability::LayoutIr) && setting.abilities.has(Ability::Joins));
  for (Ability ability : {Ability::ShortDialectNames, Ability::LinearLayouts, Ability::Gather,
                          Ability::ClusterLayouts, Ability::MfmaLayouts, Ability::WmmaLayouts,
                          Ability::Gluon, Ability::TensorMemoryViews})
    EXPECT_EQ(setting.abilities.has(ability), isRecent);

  ToolchainExaminer examiner(toolchain);
  for (auto [generator, count] : {std::pair(Generator::Layout, 20), {Generator::Kernel, 6}}) {
    int judged = 0;
    for (int seed = 0; seed < count; ++seed) {
      DiffResult result =
          examiner.screen(generate({generator, static_cast<uint64_t>(seed)}, setting));
      EXPECT_NE(result.verdict, Verdict::Undefined) << result.message;
      judged += result.verdict == Verdict::Agree || isFinding(result.verdict);
    }
    EXPECT_GE(judged, count * 4 / 5);
  }
}

INSTANTIATE_TEST_SUITE_P(Triton, Release, testing::Values("3.0.0", "3.9.0"));

TEST(GluonKernels, SynchroniseRightlyAndShowWhatTheCompilerDid) {
  SKIP_WITHOUT_RELEASE("3.9.0");
  Toolchain toolchain({.triton = "3.9.0"});
  Setting setting{.abilities = probeAbilities(toolchain)};
  setting.targets = setting.abilities.targets;
  ToolchainExaminer examiner(toolchain);
  std::set<std::string> behaviours;
  int agreed = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    TestProgram program = generate({Generator::Gluon, seed}, setting);
    EXPECT_TRUE(toolchain.hasOnlyKernels(program.kase)) << program.kase.python->text;
    DiffResult result = examiner.screen(program);
    EXPECT_NE(result.verdict, Verdict::Undefined) << seed << ": " << result.message;
    agreed += result.verdict == Verdict::Agree;
    behaviours.merge(examiner.observe(program, result).behaviours);
  }
  EXPECT_GE(agreed, 32);
  for (const char *behaviour :
       {"op: ttg.warp_specialize", "op: ttng.wait_barrier", "instruction: tcgen05.mma",
        "instruction: barrier.cluster", "pass: "})
    EXPECT_THAT(behaviours, Contains(testing::StartsWith(std::string("compiler ") + behaviour)));
}

TEST(Examiner, TakesNoRefusalOfLayoutsForAFinding) {
  SKIP_WITHOUT_RELEASE("3.9.0");
  Toolchain toolchain({.triton = "3.9.0"});
  TestProgram program = generate({Generator::Layout, 1}, settingWithEveryAbility());
  std::string &text = program.kase.compiled.stages.at(Stage::Ttgir).text;
  text.insert(text.find("num-warps\" = ") + std::string_view("num-warps\" = ").size(), "3");
  EXPECT_EQ(ToolchainExaminer(toolchain).screen(program).verdict, Verdict::Rejected);
}

TEST(StoredKernels, AreCompiledFromPythonOnlyIfThatIsNothingButKernels) {
  SKIP_WITHOUT_RELEASE("3.9.0");
  Toolchain toolchain({.triton = "3.9.0"});
  Setting setting{.abilities = probeAbilities(toolchain)};
  setting.targets = setting.abilities.targets;
  Case kase;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    kase = generate({Generator::Kernel, seed}, setting).kase;
    EXPECT_TRUE(toolchain.hasOnlyKernels(kase)) << kase.python->text;
  }
  kase.environment.clear();
  std::string head =
      "import triton\nimport triton.language as tl\n@triton.jit\ndef kernel(x):\n    ";
  for (const char *body :
       {"tl.core.builtins.print(1)", "y = tl.core", "getattr(tl, 'core')", "x.type.a(1)", "x(1)",
        "y = triton", "import os", "pass\nprint(1)", "y = lambda: 1", "tl._a",
        "gl.nvidia.hopper.mbarrier.importlib.a()", "gl._core.inspect", "hopper.tma.dataclass(x)"}) {
    kase.python->text = head + body + "\n";
    EXPECT_FALSE(toolchain.hasOnlyKernels(kase)) << body;
  }
}

} // namespace
} // namespace trisect::fuzz
