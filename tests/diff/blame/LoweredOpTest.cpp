#include "diff/blame/Probes.h"
#include "tests/diff/RealTriton.h"

namespace trisect {
namespace {

using testing::Not;

TEST(Probes, FollowEachNumberThatIsNotInACombiner) {
  std::string probed = withProbes(R"("tt.func"() ({
  %0:2 = "tt.reduce"(%a, %b) <{axis = 0 : i32}> ({
    %1 = "arith.addi"(%c, %d) : (i32, i32) -> i32 loc(#loc1)
  }) : (tensor<4x2xi32>, tensor<4x2xf16>) -> (tensor<2xi32, #s<{a = 0, b = 1}>>, f16) loc(#loc2)
  %2 = "ttg.async_wait"() : () -> !ttg.async.token loc(#loc3)
}) : () -> ())");
  EXPECT_THAT(probed, HasSubstr(R"("tt.extern_elementwise"(%0#0))"));
  EXPECT_THAT(probed, HasSubstr("-> tensor<2xi32, #s<{a = 0, b = 1}>> loc(#loc2)\n"));
  EXPECT_THAT(probed, HasSubstr("\"__trisect_probe_1_1\"}> : (f16) -> f16 loc(#loc2)\n"));
  EXPECT_THAT(probed, Not(HasSubstr("%probe2")));
}

/// Triton 3.6 takes the quotients of neighbouring integers to be equal, even if they are negative.
Case dividing(const std::string &rest) {
  return caseOfPython("    q = (tl.arange(0, 256) - 256) // 16\n" + rest, 256);
}

TEST_F(RealTriton, TheLoweredOpIsTheFirstWithAWrongValue) {
  Case kase = dividing("    q += tl.load(y + tl.arange(0, 256)).to(tl.int32)\n"
                       "    for step in range(3):\n"
                       "        q = q * 3 + step\n"
                       "    tl.store(y + tl.arange(0, 256), q.to(tl.float32))\n");
  DiffResult result = diff(kase, toolchain);
  ASSERT_EQ(result.symptomSignature,
            "v1:diverges:llir:convert-triton-gpu-to-llvm:value arith.divsi");
  EXPECT_THAT(result.signature, testing::EndsWith(":axis-analysis arith.divsi"));
  EXPECT_EQ(result.where, (Place{"kernel.py", 7}));
  EXPECT_THAT(result.origin->before->text, HasSubstr("arith.divsi"));
  EXPECT_THAT(result.origin->explanation, HasSubstr("-16 for element [1], and should give -15"));
  EXPECT_EQ(diff(kase, toolchain, {.findsPass = false}).origin->op, "arith.divsi");
}

TEST_F(RealTriton, TheLoweredOpMayOnlySpoilAnAddress) {
  DiffResult result =
      diff(dividing("    tl.store(y + tl.arange(0, 256), tl.load(x + (q + 16) % 8))\n"), toolchain);
  ASSERT_EQ(result.verdict, Verdict::Diverges) << result.message;
  EXPECT_EQ(result.origin->op, "arith.divsi");
}

TEST_F(RealTriton, AWrongValueThatDoesNoHarmIsNotBlamed) {
  DiffResult result = diff(dividing("    i = tl.arange(0, 256)\n"
                                    "    least = tl.minimum(q, tl.load(x).to(tl.int32) - 99)\n"
                                    "    late = (i - 512) // 32\n"
                                    "    tl.store(y + i, (least + late).to(tl.float32))\n"),
                           toolchain);
  EXPECT_EQ(result.where, (Place{"kernel.py", 10}));
}

TEST_F(RealTriton, TheLoweredOpMayOnlyWriteMemory) {
  Case kase = readCase(TRISECT_SOURCE_DIR "/corpus/findings/atomic-add-repeated-register");
  EXPECT_EQ(diff(kase, toolchain).origin->op, "tt.atomic_rmw");
}

} // namespace
} // namespace trisect
