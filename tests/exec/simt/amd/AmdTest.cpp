#include "exec/semantics/MatrixCore.h"
#include "exec/simt/amd/Fragments.h"
#include "support/Pattern.h"
#include "support/Words.h"
#include "tests/exec/simt/Kernels.h"

#include <gmock/gmock.h>

namespace trisect::simt::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Runs a body that makes the i32 `%r` of `%t`. `%in` holds the 64-bit words 100, 101 and so on,
/// and `%buffer` is its first 16 bytes. `@@` stands for `@llvm.amdgcn.`.
Result run(const std::string &body, const char *target = "gfx942", unsigned waves = 1) {
  std::string text = replaceAll(fmt::format(R"(target triple = "amdgcn-amd-amdhsa"
@lds = addrspace(3) global [1024 x i8] undef, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
entry:
  %t = call i32 @@workitem.id.x()
  %buffer = call ptr addrspace(8) @@make.buffer.rsrc.p8.p1(ptr addrspace(1) %in, i16 0, i64 16, i32 0)
  {}
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %to
  ret void
}}
)",
                                            body),
                                "@@", "@llvm.amdgcn.");
  std::set<std::string> declarations;
  static const Pattern call("call ([^@]*@llvm\\.amdgcn[^(]*)\\((.*)\\)\n"),
      value(" [-%@a-z0-9.]+(,|$)");
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (std::string whole = line.str() + "\n"; auto found = call.find(whole))
      declarations.insert(
          fmt::format("declare {}({})\n", (*found)[1].str(),
                      value.replaceEach((*found)[2], [](const Pattern::Groups &groups) {
                        return groups[1].str();
                      })));
  unsigned threads = waves * targetNamed(target).warpSize;
  Words in(256);
  std::iota(in.begin(), in.end(), 100);
  Case kase = Kernel{.in = in, .outputs = threads}.toCase();
  kase.kernel = "k";
  kase.target = target;
  kase.compiled = {.numWarps = waves,
                   .stages = {{Stage::Llir, {"k.ll", text + llvm::join(declarations, "")}}}};
  return runCase(kase, Stage::Llir);
}

void expectLanes(const std::string &body, const std::map<unsigned, uint32_t> &wanted,
                 const char *target = "gfx942") {
  Result result = run(body, target);
  ASSERT_FALSE(result.fault) << result.fault->message;
  for (auto [lane, value] : wanted)
    EXPECT_EQ(static_cast<uint32_t>(result.out.at(lane)), value) << body << " in lane " << lane;
}

TEST(Amd, MovesValuesBetweenLanes) {
  auto dpp = [](unsigned control, unsigned rows, const char *zeroes) {
    return fmt::format(
        "%r = call i32 @@update.dpp.i32(i32 99, i32 %t, i32 {}, i32 {}, i32 15, i1 {})", control,
        rows, zeroes);
  };
  expectLanes(dpp(0x111, 15, "false"), {{0, 99}, {1, 0}, {16, 99}, {63, 62}});
  expectLanes(dpp(0x101, 15, "true"), {{14, 15}, {15, 0}});
  expectLanes(dpp(0x142, 0xa, "true"), {{3, 99}, {16, 15}, {40, 99}, {63, 47}});
  expectLanes(dpp(0x143, 15, "false"), {{31, 99}, {32, 31}});
  expectLanes(dpp(0x1b, 15, "false"), {{4, 7}, {7, 4}});
  expectLanes("%r = call i32 @@ds.swizzle(i32 %t, i32 16415)", {{1, 17}, {50, 34}});
  expectLanes("%r = call i32 @@ds.bpermute(i32 264, i32 %t)", {{0, 2}, {63, 2}});
  expectLanes("%r = call i32 @@ds.permute(i32 8, i32 %t)", {{2, 63}, {3, 0}});
  expectLanes("%r = call i32 @@mbcnt.hi(i32 5, i32 10)", {{32, 10}, {33, 11}, {35, 12}});
  expectLanes("%r = call i32 @@permlanex16.i32(i32 0, i32 %t, i32 1, i32 0, i1 true, i1 false)",
              {{0, 17}, {1, 16}, {31, 0}}, "gfx1201");
}

TEST(Amd, LanesThatLeaveALoopWaitForTheRest) {
  expectLanes(R"(br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %last = mul i32 %t, 50
  %more = icmp ne i32 %i, %last
  br i1 %more, label %latch, label %done
latch:
  %next = add i32 %i, 1
  br label %head
done:
  %r = call i32 @@readlane.i32(i32 %i, i32 63))",
              {{0, 3150}, {63, 3150}});
}

TEST(Amd, ABufferGivesZerosPastItsEndAndNeedsNoAlignment) {
  expectLanes("%at = mul i32 %t, 8\n%r = call i32 @@raw.ptr.buffer.load.i32(ptr addrspace(8) "
              "%buffer, i32 %at, i32 0, i32 0)",
              {{0, 100}, {1, 101}, {2, 0}});
  expectLanes(
      "%r = call i32 @@raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 -8, i32 0, i32 0)",
      {{0, 0}});
  expectLanes(
      "%r = call i32 @@raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 7, i32 0, i32 0)",
      {{0, 101 << 8}});
}

TEST(Amd, ADirectLoadNeedsAWaitAndOtherWavesABarrier) {
  auto staged = [](const char *between, unsigned waves) {
    return run(fmt::format(R"(%from = getelementptr i64, ptr addrspace(1) %in, i32 %t
  %own = getelementptr i32, ptr addrspace(3) @lds, i32 %t
  call void @@global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %own, i32 4, i32 0, i32 0)
  {}
  %other = xor i32 %t, {}
  %at = getelementptr i32, ptr addrspace(3) @lds, i32 %other
  %r = load i32, ptr addrspace(3) %at)",
                           between, 64 * waves - 1),
               "gfx950", waves);
  };
  EXPECT_EQ(staged("call void @@s.waitcnt(i32 0)", 1).out.at(0), 163U);
  EXPECT_EQ(staged("call void @@s.waitcnt(i32 0)\ncall void @@s.barrier()", 2).out.at(0), 227U);
  for (const char *lacking : {"call void @@s.waitcnt(i32 0)", "call void @@s.barrier()",
                              "call void @@s.waitcnt(i32 1)\ncall void @@s.barrier()"}) {
    Result result = staged(lacking, 2);
    ASSERT_TRUE(result.fault) << lacking;
    EXPECT_THAT(result.fault->message, testing::ContainsRegex("shared memory.*barrier"));
  }
}

TEST(Amd, ALoadToLdsSkipsAWaveThatHasTritonsMarkerForAnAddress) {
  auto loadTo = [](int address) {
    return run(fmt::format(R"(%far = inttoptr i32 {} to ptr addrspace(3)
  call void @@global.load.lds(ptr addrspace(1) %in, ptr addrspace(3) %far, i32 4, i32 0, i32 0)
  call void @@s.waitcnt(i32 0)
  %r = add i32 %t, 1)",
                           address),
               "gfx950", 1);
  };
  EXPECT_EQ(loadTo(INT32_MAX).out.at(0), 1U);
  EXPECT_TRUE(loadTo(1 << 20).fault);
}

TEST(Amd, ScalingByAPowerOfTwoSpoilsOnlyTheHighBits) {
  auto scaled = [](const char *factor, const char *kept) {
    return run(
        fmt::format(R"(%bytes = insertelement <4 x i8> <i8 0, i8 0, i8 0, i8 undef>, i8 0, i32 1
  %word = bitcast <4 x i8> %bytes to i32
  %high = and i32 %word, 251658240
  %tiny = bitcast i32 %high to float
  %product = fmul float %tiny, {}
  %bits = bitcast float %product to i32
  %r = and i32 %bits, {})",
                    factor, kept),
        "gfx942", 1);
  };
  EXPECT_FALSE(scaled("256.0", "65535").fault);
  EXPECT_TRUE(scaled("256.0", "-1").fault);
  EXPECT_TRUE(scaled("3.0", "65535").fault);
}

TEST(Amd, Fp8IsTheTargetsOwn) {
  std::string widen = "%f = call float @@cvt.f32.fp8(i32 64, i32 0)\n%r = bitcast float %f to i32";
  expectLanes(widen, {{0, 0x3f800000}});
  expectLanes(widen, {{0, 0x40000000}}, "gfx950");
  std::string narrow = "%r = call i32 @@cvt.pk.fp8.f32(float 1.0, float 1000.0, i32 0, i1 true)";
  expectLanes(narrow, {{0, 0x80400000}});
  expectLanes("call void @@s.setreg(i32 1473, i32 1)\n" + narrow, {{0, 0x7e380000}}, "gfx950");
}

TEST(Amd, KnowsTheBitsOfTwoOverPi) {
  expectLanes(
      "%f = call double @@trig.preop.f64(double 1.0, i32 0)\n%b = bitcast double %f to i64\n"
      "%r = trunc i64 %b to i32",
      {{0, 0x6dc9c882}});
}

TEST(Amd, RefusesWhatItDoesNotKnowByName) {
  EXPECT_THAT([] { run("%r = call i32 @@ds.append.p3(ptr addrspace(3) @lds, i1 false)"); },
              ThrowsMessage<Unsupported>(HasSubstr("llvm.amdgcn.ds.append")));
  EXPECT_THAT([] { run("%r = call i32 @@ds.bpermute(i32 %t)"); },
              ThrowsMessage<Unsupported>(HasSubstr("with these operands")));
}

TEST(Amd, FragmentsAreAsInTheManuals) {
  using namespace amd;
  Fragments mfma{MatrixUnit::Mfma, 32, 8, 1}, blocks{MatrixUnit::Mfma, 4, 4, 16};
  EXPECT_EQ(mfma.ofFactor(16, 0, 3, 6), (Holder{35, 2}));
  EXPECT_EQ(mfma.ofResult(32, 0, 13, 2), (Holder{34, 5}));
  EXPECT_EQ(blocks.ofResult(32, 5, 2, 1), (Holder{21, 2}));
  EXPECT_EQ((Fragments{MatrixUnit::Rdna3Wmma, 16, 16, 1}.ofResult(32, 0, 5, 2)), (Holder{18, 2}));
  EXPECT_EQ((Fragments{MatrixUnit::Rdna4Wmma, 16, 16, 1}.ofFactor(16, 0, 1, 13)), (Holder{17, 5}));
}

TEST(Amd, EachGenerationRoundsInItsOwnWay) {
  auto sum = [](Chip chip, std::array<double, 4> a, double b, double d) {
    std::array<double, 4> column{b, b, b, b};
    matrixCoreProduct(chip, fp16, fp16, {1, 1, 4}, a.data(), column.data(), &d);
    return d;
  };
  EXPECT_EQ(sum(Chip::Cdna2, {0x1p-20}, 1, 0), 0);
  EXPECT_EQ(sum(Chip::Cdna3, {0x1p-20}, 1, 0), 0x1p-20);
  // The addend is rounded down, to 24 bits below the largest product.
  EXPECT_EQ(sum(Chip::Cdna3, {1, -1}, 1, -0x1p-30), -0x1p-24);
  EXPECT_EQ(sum(Chip::Cdna2, {1, -1}, 1, -0x1p-30), -0x1p-30);
}

} // namespace
} // namespace trisect::simt::test
