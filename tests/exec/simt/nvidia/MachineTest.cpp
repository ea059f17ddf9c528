#include "exec/simt/Trace.h"
#include "tests/exec/simt/Kernels.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace trisect::simt::test {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Runs a kernel that leaves each thread's result in %r0, checked and unchecked.
void expectEach(Kernel kernel, const std::function<uint32_t(unsigned)> &expected) {
  kernel.body += "\nst.global.b32 [%out], %r0;";
  Words out = outputOf(kernel), wanted;
  for (unsigned thread = 0; thread < out.size(); ++thread)
    wanted.push_back(expected(thread));
  EXPECT_EQ(out, wanted) << kernel.body;
  EXPECT_EQ(runKernel(kernel, {.jobs = 2, .checked = false}).out, wanted) << kernel.body;
}

Words counting(size_t size) {
  Words words(size);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

TEST(Control, LanesLoopApartAndMeetAgain) {
  expectEach({R"(mov.u32 %r0, 0; mov.u32 %r1, %t;
                 again: setp.eq.u32 %p1, %r1, 0; @%p1 bra done;
                 add.u32 %r0, %r0, %r1; sub.u32 %r1, %r1, 1; bra again;
                 done: shfl.sync.bfly.b32 %r0, %r0, 31, 31, -1;)",
              4},
             [](unsigned t) { return (t ^ 31) * ((t ^ 31) + 1) / 2; });
}

TEST(Control, IndexedBranch) {
  expectEach({R"(and.b32 %r1, %t, 1; list: .branchtargets even, odd; brx.idx %r1, list;
                 even: mov.u32 %r0, 10; bra done; odd: mov.u32 %r0, 11; done:)"},
             [](unsigned t) { return 10 + t % 2; });
}

TEST(Control, CallsAndModuleVariables) {
  expectEach({.body = R"({ .param .b32 x; .param .b32 y; st.param.b32 [x], %t;
                           call.uni (y), pick, (x); ld.param.b32 %r0, [y]; })",
              .prelude = R"(.const .align 4 .u32 table[2] = {70, 80};
                 .func (.param .b32 result) pick(.param .b32 index) {
                   .reg .b32 i; .reg .b64 at;
                   ld.param.b32 i, [index]; and.b32 i, i, 1; mov.u64 at, table;
                   mad.wide.u32 at, i, 4, at; ld.const.u32 i, [at]; st.param.b32 [result], i; ret; }
              )"},
             [](unsigned t) { return t % 2 ? 80 : 70; });
}

TEST(Control, SpecialRegisters) {
  expectEach({"mov.u32 %r1, %nctaid.x; mov.u32 %r0, %lanemask_lt; popc.b32 %r0, %r0;"
              "mad.lo.u32 %r0, %block, %r1, %r0;",
              2, 3},
             [](unsigned t) { return t / 64 * 3 + t % 32; });
}

TEST(Memory, NarrowLoadsFillWideRegistersWithoutConverting) {
  Words in(32, 0xbc00'3c00);
  expectEach({"ld.global.s8 %r0, [%in+3];", 1, 1, in}, [](unsigned) { return 0xffffffbc; });
  expectEach({"{ .reg .f32 a, b; ld.global.v2.b16 {a, b}, [%in]; mov.b32 %r0, b; }", 1, 1, in},
             [](unsigned) { return 0xbc00; });
}

TEST(Memory, GenericAddressesReachEachSpace) {
  expectEach({R"(.local .align 8 .b8 mine[8]; mov.u64 %d1, mine; cvta.local.u64 %d1, %d1;
                 st.u32 [%d1+4], %t; ld.local.u32 %r1, [mine+4];
                 mov.u64 %d2, smem; cvta.shared.u64 %d2, %d2; mad.wide.u32 %d2, %t, 4, %d2;
                 st.u32 [%d2], %r1; bar.sync 0; ld.shared.u32 %r2, [smem+20];
                 add.u32 %r0, %r1, %r2;)",
              2},
             [](unsigned t) { return t + 5; });
}

TEST(Memory, AnOffsetBringsBackABaseThatIsBelowZero) {
  expectEach({R"(.local .align 4 .b8 mine[8]; mov.u32 %r1, mine; st.local.u32 [%r1+4], %t;
                 sub.u32 %r1, %r1, 12; ld.local.u32 %r0, [%r1+16];)"},
             [](unsigned t) { return t; });
}

TEST(Memory, AtomicsCountAcrossBlocks) {
  Words out = outputOf({"ld.param.u64 %d1, [in]; atom.global.add.u64 %d2, [%d1], 1;"
                        "st.global.u64 [%out], %d2;",
                        2, 3});
  std::ranges::sort(out);
  EXPECT_EQ(out, counting(192));
}

TEST(Memory, ABlockCanWaitForALaterOne) {
  expectEach({R"(ld.param.u64 %d1, [in]; setp.eq.u32 %p1, %block, 2;
                 @%p1 atom.global.cas.b32 %r1, [%d1], 0, 9;
                 again: ld.acquire.gpu.global.u32 %r0, [%d1]; setp.eq.u32 %p2, %r0, 0;
                 @%p2 bra again;)",
              1, 3},
             [](unsigned) { return 9; });
}

TEST(Memory, AllWarpsLoadBeforeOneStores) {
  expectEach({R"(ld.param.u64 %d1, [in]; setp.eq.u32 %p1, %t, 0;
                 ld.global.u32 %r1, [%d1]; @%p1 st.global.u32 [%d1], 5; bar.sync 0;
                 ld.global.u32 %r2, [%d1]; @%p1 st.global.u32 [%d1], 9;
                 mad.lo.u32 %r0, %r1, 10, %r2;)",
              4,
              1,
              {3}},
             [](unsigned) { return 35; });
}

TEST(Memory, AsyncCopyFillsWithZeros) {
  expectEach({R"(mad.lo.u32 %r1, %t, 8, %smem; rem.u32 %r2, %t, 3;
                 cp.async.ca.shared.global [%r1], [%in], 8, %r2; cp.async.wait_all;
                 ld.shared.u32 %r0, [%r1];)",
              1, 1, Words(32, ~uint64_t{0})},
             [](unsigned t) { return lowBits(t % 3 * 8); });
}

TEST(Collectives, Shuffles) {
  expectEach({"shfl.sync.up.b32 %r0, %t, 3, 0, -1;"}, [](unsigned t) { return t < 3 ? t : t - 3; });
  expectEach({"shfl.sync.down.b32 %r1|%p1, %t, 2, 0x181f, -1; selp.b32 %r0, %r1, 99, %p1;"},
             [](unsigned t) { return t % 8 < 6 ? t + 2 : 99; });
  expectEach({"shfl.sync.idx.b32 %r0, %t, 1, 0x1c1f, -1;"},
             [](unsigned t) { return t / 4 * 4 + 1; });
}

TEST(Collectives, VotesAndReductions) {
  std::string odd = "and.b32 %r1, %t, 1; setp.ne.u32 %p1, %r1, 0;";
  expectEach({odd + "vote.sync.ballot.b32 %r0, !%p1, -1;"}, [](unsigned) { return 0x55555555; });
  expectEach({odd + "match.any.sync.b32 %r0, %r1, -1;"},
             [](unsigned t) { return 0x55555555u << t % 2; });
  expectEach({odd + "shl.b32 %r2, 0x55555555, %r1; redux.sync.max.u32 %r0, %t, %r2;"},
             [](unsigned t) { return 30 + t % 2; });
  expectEach({"elect.sync _|%p1, -1; selp.b32 %r0, 1, 0, %p1;"}, [](unsigned t) { return t == 0; });
  expectEach({odd + "bar.red.popc.u32 %r0, 0, %p1;", 3}, [](unsigned) { return 48; });
}

TEST(Collectives, WarpsHandOverThroughANamedBarrier) {
  expectEach(
      {R"(mov.u32 %r0, 0; shr.u32 %r1, %t, 5; setp.eq.u32 %p1, %r1, 0; setp.eq.u32 %p2, %r1, 2;
                 @%p2 st.shared.u32 [smem], 7; @%p2 bar.arrive 3, 64;
                 @%p1 bar.sync 3, 64; @%p1 ld.shared.u32 %r0, [smem];)",
       3},
      [](unsigned t) { return t < 32 ? 7 : 0; });
}

/// Each 16-bit element of the first 512 bytes of shared memory holds its own index.
constexpr const char *numberedTiles = R"(mad.lo.u32 %r1, %t, 16, %smem; mul.lo.u32 %r2, %t, 0x80008;
  add.u32 %r2, %r2, 0x10000; add.u32 %r3, %r2, 0x20002; add.u32 %r4, %r3, 0x20002;
  add.u32 %r5, %r4, 0x20002; st.shared.v4.b32 [%r1], {%r2, %r3, %r4, %r5}; bar.warp.sync -1;)";

TEST(Matrices, LoadAndStoreTiles) {
  std::string load = numberedTiles + std::string("ldmatrix.sync.aligned.m8n8.x2");
  expectEach({load + ".shared.b16 {%r2, %r0}, [%r1];"},
             [](unsigned t) { return (64 + 2 * t) * 0x10001 + 0x10000; });
  expectEach({load + ".trans.shared.b16 {%r0, %r2}, [%r1];"},
             [](unsigned t) { return (t % 4 * 16 + t / 4) * 0x10001 + 0x80000; });
  expectEach({load + R"(.trans.shared.b16 {%r2, %r3}, [%r1];
                 stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%r1+1024], {%r2}; bar.warp.sync -1;
                 mad.lo.u32 %r1, %t, 4, %smem; ld.shared.u32 %r0, [%r1+1024];)"},
             [](unsigned t) { return 2 * t * 0x10001 + 0x10000; });
}

TEST(Matrices, LoadAndStoreTransposedBytes) {
  // Byte c of row r is 16 r + c.
  std::string numbered = R"(mad.lo.u32 %r1, %t, 16, %smem; and.b32 %r2, %t, 15;
    mad.lo.u32 %r2, %r2, 0x10101010, 0x03020100; add.u32 %r3, %r2, 0x04040404;
    add.u32 %r4, %r3, 0x04040404; add.u32 %r5, %r4, 0x04040404;
    st.shared.v4.b32 [%r1], {%r2, %r3, %r4, %r5}; bar.warp.sync -1;)";
  expectEach({numbered + "ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r2, %r0}, [%r1];"},
             [](unsigned t) { return (t % 4 * 64 + t / 4 + 8) * 0x01010101 + 0x30201000; });
  // Byte j of lane l is 4 l + j, and each lane reads back four columns of one row.
  expectEach({R"(mad.lo.u32 %r1, %t, 16, %smem; mad.lo.u32 %r2, %t, 0x04040404, 0x03020100;
                 stmatrix.sync.aligned.m16n8.x1.trans.shared.b8 [%r1], {%r2}; bar.warp.sync -1;
                 mad.lo.u32 %r1, %t, 4, %smem; ld.shared.u32 %r0, [%r1];)"},
             [](unsigned t) {
               unsigned row = t / 4, column = t % 4 * 4;
               unsigned first = (column % 8 * 4 + row / 2) * 4 + row % 2 + column / 8 * 2;
               return first * 0x01010101 + 0x30201000;
             });
}

TEST(Matrices, ScalesComeFromTheSelectedLanesAndBytes) {
  // Every factor is 1. Byte 2 of lane l is the scale 2^l, and the other bytes are 1.
  auto product = [](const std::string &form, uint32_t ones, const std::string &selectors) {
    return Kernel{fmt::format(R"(mad.lo.u32 %r5, %t, 0x10000, 0x7f7f7f7f; mov.b32 %r1, {};
      mov.b32 %r2, 0; mma.sync.aligned.row.col.block_scale.{}.f32.ue8m0 {{%r3, %r4, %r6, %r0}},
      {{%r1, %r1, %r1, %r1}}, {{%r1, %r1}}, {{%r2, %r2, %r2, %r2}}, {};)",
                              ones, form, selectors)};
  };
  auto bitsOf = [](double x) { return static_cast<uint32_t>(fp32.encode(x)); };
  // The last result of lane t is at row t / 4 + 8, column 2 (t % 4) + 1.
  expectEach(
      product("m16n8k32.kind::mxf8f6f4.f32.e4m3.e4m3", 0x38383838, "%r5, {2, 1}, %r5, {0, 0}"),
      [&](unsigned t) { return bitsOf(32 * powerOfTwo(t / 4 * 4 + 3)); });
  expectEach(
      product("m16n8k32.kind::mxf8f6f4.f32.e2m1.e2m3", 0x08080808, "%r5, {1, 0}, %r5, {2, 2}"),
      [&](unsigned t) { return bitsOf(32 * powerOfTwo((t % 4 * 2 + 1) * 4 + 2)); });
  expectEach(product("m16n8k64.kind::mxf4.f32.e2m1.e2m1", 0x22222222, "%r5, {2, 0}, %r5, {0, 3}"),
             [&](unsigned t) {
               double sum = 32 * powerOfTwo(t / 4 * 4 + 1) + 32;
               return bitsOf(fp32.round(sum, Rounding::TowardZero));
             });
  Kernel astray = product("m16n8k64.kind::mxf4.f32.e2m1.e2m1", 0, "%r5, {1, 0}, %r5, {0, 0}");
  EXPECT_THAT(runKernel(astray).fault.value().message, HasSubstr("{1, 0}"));
}

TEST(Collectives, FloatsOfAWarpAreReduced) {
  // Lane 3 has a NaN, and lane t has 5 - t otherwise.
  std::string values = R"(sub.s32 %r1, 5, %t; cvt.rn.f32.s32 %r1, %r1; setp.eq.u32 %p1, %t, 3;
                          selp.b32 %r1, 0x7fc00000, %r1, %p1; redux.sync.)";
  for (auto [form, result] : {std::pair{"max", 0x40a00000u},
                              {"min", 0xc1d00000},
                              {"min.abs", 0},
                              {"max.abs", 0x41d00000},
                              {"max.NaN", 0x7fffffff}})
    expectEach({values + form + ".f32 %r0, %r1, -1;"}, [&](unsigned) { return result; });
}

TEST(Matrices, MmaPairsRowsWithColumns) {
  // Row r of a is all r, and column c of b all c, to a depth of 16.
  std::string start = "shr.u32 %r1, %t, 2; add.u32 %r2, %r1, 8;";
  auto expected = [](unsigned t) { return 16 * (t / 4 + 8) * (t % 4 * 2 + 1) + 1; };
  expectEach({start + R"(cvt.rn.f16.u32 %h1, %r1; cvt.rn.f16.u32 %h2, %r2;
                 mov.b32 %r1, {%h1, %h1}; mov.b32 %r2, {%h2, %h2}; mov.b32 %r3, 0f3F800000;
                 mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%r4, %r5, %r6, %r7},
                   {%r1, %r2, %r1, %r2}, {%r1, %r1}, {%r3, %r3, %r3, %r3}; cvt.rni.u32.f32 %r0, %r7;)"},
             expected);
  expectEach({start + R"(mul.lo.u32 %r1, %r1, 0x01010101; mul.lo.u32 %r2, %r2, 0x01010101;
                 mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 {%r4, %r5, %r6, %r0},
                   {%r1, %r2}, {%r1}, {1, 1, 1, 1};)"},
             expected);
  expectEach({start + R"(cvt.rn.f64.u32 %d1, %r1; cvt.rn.f64.u32 %d2, %r2;
                 mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%d4, %d5, %d6, %d7},
                   {%d1, %d2}, {%d1}, {0.0, 0.0, 0.0, 0.0}; cvt.rni.u32.f64 %r0, %d7;
                 mad.lo.u32 %r0, %r0, 4, 1;)"},
             expected);
}

/// Has thread 0 make a tensor map at the start of `out`, of 128-byte rows of `in`, in boxes of 64
/// swizzled rows; then load the box at (0, 0) to the start of shared memory.
std::string loadBox(unsigned rows, unsigned elementType) {
  std::string replace = "@%p1 tensormap.replace.tile.";
  std::string text = R"(setp.eq.u32 %p1, %t, 0; setp.lt.u32 %p2, %t, 32; add.u32 %r9, %smem, 16384;
    ld.param.u64 %d1, [in]; ld.param.u64 %d2, [out]; mad.lo.u32 %r1, %t, 4, %r9;
    @%p2 st.shared.b32 [%r1], 0; bar.warp.sync -1;
    @%p1 tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%r9], %d1;
    @%p1 tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%r9], 0, 128;)";
  for (auto [field, value] : {std::pair<std::string, std::string>{"rank", "1"},
                              {"elemtype", std::to_string(elementType)},
                              {"swizzle_mode", "3"},
                              {"box_dim", "0, 32"},
                              {"box_dim", "1, 64"},
                              {"global_dim", "0, 32"},
                              {"global_dim", fmt::format("1, {}", rows)},
                              {"element_stride", "0, 1"},
                              {"element_stride", "1, 1"}})
    text += fmt::format("{}{}.shared::cta.b1024.b32 [%r9], {};", replace, field, value);
  return text + R"(
    @%p2 tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%d2], [%r9], 128;
    @%p2 fence.proxy.tensormap::generic.acquire.gpu [%d2], 128;
    @%p1 mbarrier.init.shared.b64 [%r9+128], 1; bar.sync 0;
    @%p1 mbarrier.arrive.expect_tx.shared.b64 _, [%r9+128], 8192;
    @%p1 cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [smem], [%d2, {0, 0}], [%r9+128];
    wait: mbarrier.try_wait.parity.shared.b64 %p3, [%r9+128], 0; @!%p3 bra wait;)";
}

/// The first 16 words of `out` hold the tensor map, so the results follow them.
Words afterMap(const Words &out) { return {out.begin() + 16, out.end()}; }

TEST(Tma, LoadsASwizzledBoxAndFillsWhatIsOutside) {
  Words out = afterMap(outputOf({loadBox(5, 2) + R"(mad.lo.u32 %r1, %t, 8, %smem;
                 ld.shared.u64 %d3, [%r1]; st.global.u64 [%out+128], %d3;)",
                                 4, 1, counting(80), 144}));
  for (unsigned word = 0; word < 128; ++word)
    EXPECT_EQ(out[word], word < 80 ? word ^ (word / 16 * 2) : 0) << word;
}

TEST(Tma, ReducesIntoTheTensorAndClipsTheBox) {
  Case kase = Kernel{loadBox(5, 2) + R"(
    @%p1 cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group [%d2, {0, 3}], [smem];
    cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;)",
                     4, 1, counting(80)}
                  .toCase();
  Launch launch(kase);
  EXPECT_FALSE(run(*decodeCase(kase, Stage::Ptx), launch, {}));
  Words after = wordsOf(launch.memory.find("in")->contents());
  for (unsigned word = 0; word < 80; ++word)
    EXPECT_EQ(after[word], word < 48 ? word : 2 * word - 48) << word;
}

TEST(Tma, TakesADescriptorFromTheHost) {
  Case kase = Kernel{.in = counting(8), .outputs = 4}.toCase();
  kase.arguments[0].kind = Argument::Kind::Descriptor;
  kase.arguments[0].descriptor = {.block = {4}, .shape = {8}, .strides = {1}};
  kase.compiled.stages[Stage::Ptx].text = R"(.version 8.4
    .shared .align 128 .b8 box[40];
    .entry test(.param .align 64 .b8 map[128], .param .u32 size, .param .u64 stride, .param .u64 out)
    .reqntid 1 {
      .reg .b64 at; mov.u64 at, map; cvta.param.u64 at, at;
      mbarrier.init.shared.b64 [box+32], 1; mbarrier.arrive.expect_tx.shared.b64 _, [box+32], 32;
      cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [box], [at, {6}], [box+32];
      .reg .pred done; wait: mbarrier.try_wait.parity.shared.b64 done, [box+32], 0; @!done bra wait;
      ld.param.u64 at, [out];
      cp.async.bulk.global.shared::cta.bulk_group [at], [box], 32; })";
  EXPECT_EQ(runCase(kase, Stage::Ptx).out, (Words{6, 7, 0, 0}));
}

/// The box times its own transpose, over its first eight tf32 columns.
Kernel gramKernel() {
  Words in(1024);
  for (unsigned word = 0; word < in.size(); ++word)
    in[word] = fp32.encode(word >> 4) | fp32.encode(word % 16) << 32;
  return {loadBox(64, 7) + R"(shr.u32 %r1, %smem, 4; cvt.u64.u32 %d3, %r1;
    or.b64 %d3, %d3, 0x4000004000000000; wgmma.fence.sync.aligned;
    wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 {%r1, %r2, %r3, %r4}, %d3, %d3, 0, 1, 1;
    wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;
    cvt.rni.u32.f32 %r0, %r4; st.global.u32 [%out+128], %r0;)",
          4, 1, in, 144};
}

TEST(Wgmma, ReadsWhatTmaSwizzled) {
  Words out = afterMap(outputOf(gramKernel()));
  for (unsigned t = 0; t < 128; ++t)
    EXPECT_EQ(out[t], 4 * (t / 32 * 16 + t % 32 / 4 + 8) * (t % 4 * 2 + 1) + 14) << t;
}

TEST(Decoding, NamesWhatItDoesNotKnow) {
  auto refuses = [](const std::string &body, const std::string &message) {
    EXPECT_THAT([&] { runKernel({body}); }, ThrowsMessage<Unsupported>(HasSubstr(message)));
  };
  refuses("tcgen05.shift.cta_group::1.down [%r0];",
          "test.ptx:10: the PTX instruction tcgen05.shift");
  refuses("add.novel.u32 %r0, %t, %t;", ".novel");
  refuses("mov.u32 %r0, %pm0;", "%pm0");
  refuses("call.uni malloc;", "malloc");
  EXPECT_THAT([] { runKernel({"add.u32 %r0, %t, %nothing;"}); },
              ThrowsMessage<BadInput>(HasSubstr("test.ptx:10: '%nothing' is not declared")));
  EXPECT_THAT([] { runKernel({"add.u32 %r0, %t;"}); },
              ThrowsMessage<BadInput>(HasSubstr("takes 3 operands")));
  EXPECT_THAT(supported(), Contains(Field(&SupportedGroup::names, Contains("wgmma.mma_async"))));
}

Slice sliceOf(const Kernel &kernel, unsigned word, unsigned bytes) {
  Case kase = kernel.toCase();
  Launch launch(kase);
  return slice(*decodeCase(kase, Stage::Ptx), launch, {},
               {launch.addressOf(kase.arguments[1]) + uint64_t{8} * word, bytes});
}

TEST(Trace, FollowsOneHalfThroughSharedMemoryShufflesAndSelects) {
  Slice found =
      sliceOf({R"(ld.global.u16 %h1, [%in]; ld.global.u16 %h2, [%in+2]; mov.b32 %r1, {%h2, %h1};
                 mad.lo.u32 %r2, %t, 4, %smem; st.shared.b32 [%r2], %r1; bar.sync 0;
                 xor.b32 %r2, %r2, 128; ld.shared.b32 %r3, [%r2];
                 shfl.sync.bfly.b32 %r4, %r3, 1, 31, -1; setp.lt.u32 %p1, %t, 9;
                 selp.b32 %r5, %r4, %r3, %p1; mov.b32 {%h3, %h4}, %r5;
                 add.f16 %h5, %h4, %h4; st.global.u16 [%out], %h5;)",
               2, 3, counting(192)},
              66, 2);
  EXPECT_EQ(found.block[0], 1u);
  std::vector<std::string> steps;
  for (const SliceValue &value : found.values) {
    steps.push_back(fmt::format("{} {} {:x}", value.site->op, *value.thread, value.bits));
    EXPECT_EQ(value.data, decltype(value.data)(size_t{steps.size() > 1}, steps.size() - 2));
  }
  EXPECT_THAT(steps, testing::ElementsAre("ld.global.u16 35 63", "mov.b32 35 630000",
                                          "st.shared.b32 35 63", "ld.shared.b32 3 630000",
                                          "shfl.sync.bfly.b32 2 630000", "selp.b32 2 630000",
                                          "mov.b32 2 63", "add.f16 2 c6", "st.global.u16 2 c6"));
  EXPECT_EQ(found.values.at(7).floatType, ScalarType::F16);
  EXPECT_EQ(found.values.at(0).address, DeviceMemory::addressOf(0) + 99 * 8);
  EXPECT_THAT(sliceOf({""}, 0, 4).values, testing::IsEmpty());
}

TEST(Trace, FindsTheRowAndColumnOfAWgmma) {
  std::set<uint64_t> rows;
  for (const SliceValue &value : sliceOf(gramKernel(), 16 + 37, 4).values)
    if (value.address && DeviceMemory::locate(*value.address).buffer == 0)
      rows.insert(DeviceMemory::locate(*value.address).offset / 128);
  EXPECT_THAT(rows, testing::ElementsAre(3, 25));
}

} // namespace
} // namespace trisect::simt::test
