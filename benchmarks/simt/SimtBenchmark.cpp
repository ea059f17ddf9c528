// The SIMT machine on one thread: its decoders, and loops of each kind of instruction.
#include "exec/simt/Simt.h"

#include <benchmark/benchmark.h>

#include <random>

namespace trisect::simt {
namespace {

constexpr int64_t warps = 4, trips = 1000;

/// One block, which copies 8 KB of fp16 to shared memory and then repeats the body.
NamedText kernelWith(std::string_view body) {
  return {"benchmark.ptx", fmt::format(R"(.version 8.4
    .shared .align 1024 .b8 smem[8192];
    .entry kernel(.param .u64 data) {{
      .reg .pred more; .reg .b32 t, trip, mine, x<4>, d<32>; .reg .b64 at, factor;
      mov.u32 t, %tid.x; ld.param.u64 at, [data]; mad.wide.u32 at, t, 16, at;
      mad.lo.u32 mine, t, 16, smem;
      cp.async.cg.shared.global [mine], [at], 16;
      cp.async.cg.shared.global [mine+2048], [at+2048], 16;
      cp.async.cg.shared.global [mine+4096], [at+4096], 16;
      cp.async.cg.shared.global [mine+6144], [at+6144], 16; cp.async.wait_all;
      fence.proxy.async; bar.sync 0;
      ld.global.v4.b32 {{x0, x1, x2, x3}}, [at]; shr.u64 factor, smem, 4;
      or.b64 factor, factor, 0x4000004000000000; mov.u32 trip, 0;
      again: {}
      add.u32 trip, trip, 1; setp.lt.u32 more, trip, {}; @more bra again;
      st.global.b32 [at+8192], x0;
    }})",
                                       body, trips)};
}

/// Each trip does `items` things in each warp.
void loop(benchmark::State &state, std::string_view body, int64_t items) {
  // A store over what is read would have the search for races run the block again.
  Array data = Array::zeros(ScalarType::F16, {4096 + 1024});
  std::mt19937_64 random(1);
  for (size_t i = 0; i < data.size(); ++i)
    data.setBits(i, fp16.encode(std::uniform_real_distribution(0.5, 2.0)(random)));
  Case kase{.target = "sm_90"};
  kase.arguments = {{.name = "data",
                     .kind = Argument::Kind::Pointer,
                     .type = data.type,
                     .data = std::make_shared<Array>(data)}};
  kase.compiled.sharedBytes = 0;
  std::shared_ptr<const Program> program =
      simt::decode(Stage::Ptx, kernelWith(body), "kernel", kase.targetModel());

  for ([[maybe_unused]] auto iteration : state) {
    Launch launch(kase);
    if (std::optional<Fault> fault = run(*program, launch, {.checked = state.range(0) != 0}))
      state.SkipWithError(fault->message.c_str());
  }
  state.SetItemsProcessed(state.iterations() * warps * trips * items);
}

/// Items are the warp's instructions, with the loop's three.
constexpr std::string_view arithmetic = R"(
  add.f32 x0, x0, x1; mul.f32 x2, x1, x3; fma.rn.f32 x0, x2, x3, x0; xor.b32 x3, x3, t;
  max.f32 x0, x0, x2;)";
constexpr std::string_view exchange = R"(
  st.shared.v4.b32 [mine], {x0, x1, x2, x3}; bar.sync 0; xor.b32 d0, mine, 512;
  ld.shared.v4.b32 {x0, x1, x2, x3}, [d0]; bar.sync 0;)";

/// Items are multiply-adds.
constexpr std::string_view mma = R"(
  mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {d0, d1, d2, d3}, {x0, x1, x2, x3}, {x1, x2},
    {0.0, 0.0, 0.0, 0.0};)";
constexpr std::string_view wgmma = R"(
  wgmma.fence.sync.aligned;
  wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {d0, d1, d2, d3, d4, d5, d6, d7, d8, d9, d10,
    d11, d12, d13, d14, d15, d16, d17, d18, d19, d20, d21, d22, d23, d24, d25, d26, d27, d28, d29,
    d30, d31}, factor, factor, 0, 1, 1, 0, 1;
  wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;)";

BENCHMARK_CAPTURE(loop, arithmetic, arithmetic, 8)->ArgName("checked")->DenseRange(0, 1);
BENCHMARK_CAPTURE(loop, exchange, exchange, 8)->ArgName("checked")->DenseRange(0, 1);
BENCHMARK_CAPTURE(loop, mma, mma, 16 * 8 * 16)->ArgName("checked")->DenseRange(0, 1);
BENCHMARK_CAPTURE(loop, wgmma, wgmma, 16 * 64 * 16)->ArgName("checked")->DenseRange(0, 1);

void decode(benchmark::State &state, Stage stage) {
  Case kase = readCase(TRISECT_SOURCE_DIR "/corpus/cases/center-rows");
  const NamedText &text = kase.compiled.stages.at(stage);
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(simt::decode(stage, text, kase.kernel, kase.targetModel()));
  state.SetBytesProcessed(state.iterations() * std::ssize(text.text));
}

BENCHMARK_CAPTURE(decode, llir, Stage::Llir);
BENCHMARK_CAPTURE(decode, ptx, Stage::Ptx);

} // namespace
} // namespace trisect::simt
