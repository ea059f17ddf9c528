#include "report/Report.h"
#include "support/Words.h"
#include "tests/diff/Kernels.h"

#include <nlohmann/json.hpp>

namespace trisect {
namespace {

using enum ScalarType;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;

auto isWarning(const std::string &kind) { return Field(&Warning::kind, kind); }

/// x holds large values that aren't round, so that their squares must be rounded.
Case withLargeData(std::initializer_list<std::string> bodies) {
  Case kase = caseOf(bodies);
  kase.arguments[0].data = filled(F32, 8, [](int i) { return 1234567.1 * (i + 1); });
  return kase;
}

/// Gives %d, which is 0, or with fusion the rounding error of a square, on line 2 of the Python.
const std::string cancels = R"(%square = arith.mulf %v, %v : $F
  %same = math.absf %square : $F
  %d = arith.subf %square, %same : $F loc("kernel.py":2:4)
)";
const std::string storesError = cancels + "tt.store %out, %d : $P";

/// Stores %v times the factor, plus that error, magnified.
std::string magnified(const std::string &factor = "1.0") {
  return cancels + "%factor = arith.constant dense<" + factor + R"(> : $F
    %scaled = arith.mulf %v, %factor : $F
    %many = arith.constant dense<1024.0> : $F
    %signed = arith.mulf %d, %many : $F
    %error = math.absf %signed : $F
    )" + storing("arith.addf %scaled, %error");
}

DiffResult diffOnGivenData(const Case &kase) {
  Toolchain none({});
  return diff(kase, none, {.makesUpData = false});
}

TEST(Coverage, AWideOutputIsNamedWithItsCauseAndLine) {
  DiffResult result = diffOnGivenData(withLargeData({storesError, storesError}));
  EXPECT_EQ(result.verdict, Verdict::Inconclusive);
  EXPECT_EQ(result.message,
            "none of the 8 elements written to y can be judged: the ranges are too wide, because "
            "of a product that may be fused with the sum in which it cancels (kernel.py:2)");
  EXPECT_FALSE(result.passes());
  nlohmann::ordered_json json = jsonReport(result);
  EXPECT_EQ(json["unjudged"][0]["buffer"], "y");
  EXPECT_EQ(json["unjudged"][0]["cause"], "fusion");
  EXPECT_EQ(json["unjudged"][0]["where"]["line"], 2);
  EXPECT_GT(json["stages"][1]["buffers"][0]["width"]["max"], 1e6);
}

TEST(Coverage, OneSmallOutputIsEnoughToWithholdAgreement) {
  // It writes 128 exact elements of y, and one of x that depends on a tie.
  std::string body = R"(%many = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
    %base = tt.splat %y : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %all = tt.addptr %base, %many : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %ones = arith.constant dense<1.0> : tensor<128xf32>
    tt.store %all, %ones : tensor<128x!tt.ptr<f32>>
    %one = arith.constant 1.0 : f32
    %three = arith.constant 3.0 : f32
    %third = arith.constant 0.33333334 : f32
    %q = arith.divf %one, %three : f32
    %less = arith.cmpf olt, %q, %third : f32 loc("kernel.py":2:4)
    %chosen = arith.select %less, %one, %three : f32
    gpu.barrier
    tt.store %x, %chosen : !tt.ptr<f32>)";
  Case kase = caseOf({body, body});
  kase.arguments[1].data = filled(F32, 128, [](int) { return 0; });
  DiffResult result = diffStored(kase);
  EXPECT_GT(result.judged, 0.99);
  EXPECT_EQ(result.verdict, Verdict::Inconclusive);
  EXPECT_THAT(result.message, HasSubstr("written to x"));
  EXPECT_THAT(result.message, HasSubstr("a comparison that could go either way (kernel.py:2)"));
}

TEST(MadeUpData, JudgesWhatTheGivenDataCannot) {
  Case kase = withLargeData({magnified(), magnified()});
  EXPECT_EQ(diffOnGivenData(kase).verdict, Verdict::Inconclusive);
  DiffResult result = diffStored(kase);
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_EQ(result.judged, 1);
  EXPECT_THAT(result.warnings, ElementsAre(isWarning("made-up-data")));
}

TEST(MadeUpData, ADivergenceSaysSoAndKeepsTheData) {
  Case kase = withLargeData({magnified(), magnified("1.001")});
  EXPECT_EQ(diffOnGivenData(kase).verdict, Verdict::Inconclusive);
  DiffResult result = diffStored(kase);
  EXPECT_EQ(result.verdict, Verdict::Diverges);
  EXPECT_THAT(result.message, HasSubstr("on made-up data"));
  EXPECT_TRUE(result.origin);
  EXPECT_EQ(diffOnGivenData(result.kase).signature, result.signature);
}

/// Each of 32 blocks runs the body, with its own part of y, and every launch counts as costly.
DiffResult diffManyBlocks(const std::string &reference, const std::string &later) {
  auto inOwnPart = [](const std::string &body) {
    return R"(%block = tt.get_program_id x : i32
      %length = arith.constant 8 : i32
      %start = arith.muli %block, %length : i32
      %starts = tt.splat %start : i32 -> $I
      %own = tt.addptr %out, %starts : $P, $I
      )" + replaceAll(body, "%out", "%own");
  };
  Case kase = withLargeData({inOwnPart(reference), inOwnPart(later)});
  kase.grid = {32, 1, 1};
  kase.arguments[1].data = filled(F32, 32 * 8, [](int) { return 0; });
  Toolchain none({});
  return diff(kase, none, {.costlySteps = 0});
}

TEST(MadeUpData, RunsOnAllOfACostlyLaunchIfItHelpsASample) {
  DiffResult result = diffManyBlocks(magnified(), magnified());
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_EQ(result.judged, 1);
  EXPECT_FALSE(result.blocks);
}

TEST(MadeUpData, ASampleThatDivergesIsTheFinding) {
  DiffResult result = diffManyBlocks(magnified(), magnified("1.001"));
  EXPECT_EQ(result.verdict, Verdict::Diverges);
  EXPECT_EQ(result.blocks.value().size(), 2U);
  EXPECT_TRUE(result.origin);
  EXPECT_EQ(diffOnGivenData(result.kase).signature, result.signature);
}

TEST(MadeUpData, StopsAtASampleThatItCannotHelp) {
  std::string tie = R"(%one = arith.constant dense<1.0> : $F
    %three = arith.constant dense<3.0> : $F
    %third = arith.constant dense<0.33333334> : $F
    %q = arith.divf %one, %three : $F
    %less = arith.cmpf olt, %q, %third : $F
    %r = arith.select %less, %v, %q : tensor<8xi1>, $F
    tt.store %out, %r : $P)";
  DiffResult result = diffManyBlocks(tie, tie);
  EXPECT_EQ(result.verdict, Verdict::Inconclusive);
  EXPECT_FALSE(result.blocks);
  EXPECT_THAT(result.notes, Contains(HasSubstr("tried on only 2 of the 32 blocks")));
}

TEST(MadeUpData, LeavesARecordedGpuUnchecked) {
  Case kase = withLargeData({magnified(), magnified()});
  SharedArray x = kase.arguments[0].data;
  kase.observed = {"", {{"y", filled(F32, 16, [&](int i) { return i < 8 ? valueAt(*x, i) : 0; })}}};
  DiffResult result = diffStored(kase);
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_THAT(result.warnings, Contains(isWarning("gpu-unchecked")));
  // With no other stage, there is nothing to give the data to.
  kase.compiled.stages.erase(Stage::Ttir);
  EXPECT_EQ(diffStored(kase).verdict, Verdict::Inconclusive);
}

TEST(MadeUpData, NeverSteersTheKernelOrBlamesIt) {
  std::string large = "%limit = arith.constant dense<100.0> : $F\n"
                      "%large = arith.cmpf ogt, %v, %limit : $F\n";
  // Small integers would store elsewhere, fail the assertion, or take a negative root.
  for (const char *steering : {R"(%eight = arith.constant dense<8> : $I
           %zero = arith.constant dense<0> : $I
           %step = arith.select %large, %zero, %eight : tensor<8xi1>, $I
           %to = tt.addptr %out, %step : $P, $I
           tt.store %to, %v : $P
        )",
                               "tt.assert %large, \"large\" : tensor<8xi1>\n",
                               "%less = arith.subf %v, %limit : $F\n%root = math.sqrt %less : $F\n"
                               "tt.store %in, %root : $P\n"}) {
    std::string body = large + steering + magnified();
    DiffResult result = diffStored(withLargeData({body, body}));
    // Rounding the given values keeps them large, and makes their squares exact.
    EXPECT_EQ(result.verdict, Verdict::Agree) << steering;
    body = large + steering + magnified("1.001");
    result = diffStored(withLargeData({large + steering + magnified(), body}));
    ASSERT_THAT(result.warnings, ElementsAre(isWarning("made-up-data"))) << steering;
    EXPECT_THAT(result.warnings[0].message, HasSubstr("the given values, rounded")) << steering;
  }
}

Case withExpect(Case kase, double value) {
  kase.expect = {0, 1e-3, {{"y", filled(F32, 16, [=](int i) { return i < 8 ? value : 0; })}}};
  return kase;
}

const std::string storesFusedError = R"(%square = arith.mulf %v, %v : $F
  %negative = arith.negf %square : $F
  %d = math.fma %v, %v, %negative : $F
  tt.store %out, %d : $P)";

TEST(Expect, IsHeldAgainstEachStagesOwnValues) {
  DiffResult result = diffStored(withExpect(withLargeData({storesError, storesFusedError}), 0));
  EXPECT_EQ(result.verdict, Verdict::Diverges);
  EXPECT_EQ(result.stage, Stage::Ttir);
  EXPECT_THAT(result.message, HasSubstr("expected 0"));
}

TEST(Expect, AMissThatALaterStageMakesGoodIsAWarning) {
  DiffResult result =
      diffOnGivenData(withExpect(withLargeData({storesError, storesFusedError, storesError}), 0));
  EXPECT_FALSE(isFinding(result.verdict));
  EXPECT_THAT(result.warnings, ElementsAre(isWarning("expect-missed")));
}

TEST(Reports, ManyLegalUlpsAreCalledLegal) {
  // The sum is rounded at the size of 4096, which is then taken off again.
  std::string body = R"(%big = arith.constant dense<4096.1> : $F
    %sum = arith.addf %v, %big : $F
    %round = arith.constant dense<4096.0> : $F
    %tenth = arith.constant dense<0.1> : $F
    %more = arith.addf %sum, %tenth : $F
    )" + storing("arith.subf %more, %round");
  std::string text = textReport(diffStored(caseOf({body, body})));
  EXPECT_THAT(text, HasSubstr("agrees       legal rounding of"));
  EXPECT_THAT(text, HasSubstr("These ulps are no fault"));
}

} // namespace
} // namespace trisect
