#include "diff/Sweep.h"
#include "report/Batch.h"
#include "tests/diff/Kernels.h"

namespace trisect {
namespace {

TEST(Sweep, MakesEveryCombination) {
  std::vector<Variant> variants =
      expandSweep(bundled("center-rows"), {"a:b=fp32,i8:*bf16", "XB:grid=8:4,32:1x2", "rows=7",
                                           "num_warps=2", "target=sm_90"});
  ASSERT_EQ(variants.size(), 4U);
  EXPECT_EQ(variants[0].kase.arguments[1].typeName(), "*fp32");
  EXPECT_EQ(variants[0].kase.grid, (Dim3{4, 1, 1}));
  const Case &last = variants[3].kase;
  EXPECT_EQ(last.arguments[0].data->type, ScalarType::I8);
  EXPECT_EQ(last.arguments[1].typeName(), "*bf16");
  EXPECT_EQ(last.arguments[5].constant, "32");
  EXPECT_EQ(last.grid, (Dim3{1, 2, 1}));
  EXPECT_EQ(last.options.at("num_warps"), "2");
  EXPECT_EQ(last.target, "sm_90");
  EXPECT_FALSE(last.observed);
  // 7 breaks the promise that the case made of `rows`.
  EXPECT_EQ(last.arguments[3].divisibility, 1U);
}

TEST(Sweep, KeepsValuesWhenTheTypeChanges) {
  Case kase = bundled("center-rows");
  Case wide = expandSweep(kase, {"a=fp64"})[0].kase;
  EXPECT_EQ(converted(*wide.arguments[0].data, ScalarType::F16), *kase.arguments[0].data);
}

TEST(Sweep, KeepsExpectOnlyWhileItHolds) {
  Case kase = bundled("negated-bits");
  EXPECT_TRUE(expandSweep(kase, {"num_warps=1"})[0].kase.expect);
  EXPECT_FALSE(expandSweep(kase, {"N=64"})[0].kase.expect);
}

TEST(Sweep, RefusesWhatItCannotSet) {
  Case kase = bundled("center-rows");
  for (auto [axis, cause] : {std::pair{"nothing=1", "names no argument"},
                             {"a=fp7", "Triton's types"},
                             {"rows=x", "neither a type nor a value"},
                             {"XB", "not like NAME="},
                             {"XB=1:2", "one for each name"},
                             {"num_warps=many", "not a number"},
                             {"target=gfx", "not a target"},
                             {"enable_fp_fusion=flase", "takes a boolean"},
                             {"XB=1,", "a value is missing"},
                             {"XB:XB=1", "swept twice"},
                             {"grid=1x70000", "not a grid"},
                             {"grid=1x1x1x1", "not a grid"}})
    EXPECT_THAT([&] { expandSweep(kase, {axis}); }, throwsBadInput(cause));
  kase.python.reset();
  std::erase_if(kase.compiled.stages, [](const auto &each) { return each.first < Stage::Ttgir; });
  EXPECT_THAT([&] { expandSweep(kase, {"num_warps=2"}); }, throwsBadInput("acts before ttgir"));
}

class Batch : public testing::Test {
protected:
  static BatchEntry entry(const std::string &name, const std::string &second) {
    return makeEntry(name, [&] { return diffStored(caseOf({storing("arith.negf %v"), second})); });
  }

  BatchEntry agrees = entry("good", storing("arith.negf %v"));
  BatchEntry diverges = entry("<a>&\"\x01", storing("math.absf %v"));
  BatchEntry skipped = entry("odd", storing("tt.no_such_op %v"));
  BatchEntry bad = entry("bad", "(");
};

TEST_F(Batch, TheWorstCaseGivesTheExitStatus) {
  EXPECT_EQ(exitStatusOf({agrees, agrees}), 0);
  EXPECT_EQ(exitStatusOf({agrees, skipped}), 125);
  EXPECT_EQ(exitStatusOf({skipped, bad}), 2);
  EXPECT_EQ(exitStatusOf({bad, diverges, skipped}), 1);
}

TEST_F(Batch, CasesAreGroupedBySignature) {
  std::string text = textReport({agrees, skipped, diverges, bad, diverges});
  EXPECT_THAT(text, testing::StartsWith(
                        "2 × diverges at ttir (value)\n  v1:diverges:ttir::value arith.negf\n"));
  EXPECT_THAT(text, HasSubstr("1 × bad input\n    bad: k.ttir:"));
  EXPECT_THAT(text, testing::EndsWith("5 cases: 1 agree, 2 diverges, 1 error, 1 unsupported\n"));
}

TEST_F(Batch, JUnitKeepsNamesAsText) {
  std::string xml = junitReport("all", {agrees, skipped, diverges, bad});
  EXPECT_THAT(xml, HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"));
  EXPECT_THAT(xml, HasSubstr(R"(name="&lt;a&gt;&amp;&quot;?")"));
}

} // namespace
} // namespace trisect
