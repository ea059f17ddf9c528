// The core and LLVM's own instructions, for a made-up vendor with warps of 32 and of 64 lanes.
#include "exec/ordering/Survey.h"
#include "exec/simt/Trace.h"
#include "exec/simt/llvm/Translator.h"
#include "tests/exec/simt/Kernels.h"

#include <gmock/gmock.h>

namespace trisect::simt::test {
namespace {

using testing::HasSubstr;

template <unsigned N>
void readLane(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes) {
  Lanes<uint32_t, N> sources;
  for (unsigned lane = 0; lane < N; ++lane)
    sources[lane] = warp.registers.get(instruction.source(1), lane) % N;
  permuteLanes<N>(warp, instruction, lanes, sources);
}

template <unsigned N>
void countActive(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes) {
  warp.registers.fill(instruction.operands[0], std::popcount(lanes), lanes);
}

class MadeUpTranslator final : public Translator {
public:
  using Translator::Translator;

private:
  std::optional<Space> spaceNumbered(unsigned number) const override {
    return number == 3 ? Space::Shared : Space::Global;
  }

  std::optional<ordering::Scope> scopeNamed(llvm::StringRef) const override {
    return ordering::Scope::System;
  }
  std::optional<Regs> translateVendorCall(const llvm::CallInst &call) override {
    std::string name = parsed.nameOf(*call.getCalledFunction());
    if (name == "llvm.made.thread")
      return Regs{b.preset(Preset::Kind::ThreadIndex, 0)};
    if (name == "llvm.made.barrier") {
      emitBarrier(b, {}, {}, {b.constant(0), b.constant(0)});
      return Regs{};
    }
    Regs result{b.newRegister(32)};
    if (name == "llvm.made.active")
      b.effect(b.forTarget(countActive<32>, countActive<64>), result, {});
    else
      b.effect(b.forTarget(readLane<32>, readLane<64>), result,
               {readScalar(call.getArgOperand(0)), readScalar(call.getArgOperand(1))}, Flow::Own);
    return result;
  }
};

class WarpSize : public testing::TestWithParam<unsigned> {
protected:
  WarpSize() { target.warpSize = lanes; }

  /// The body has its thread in %t and that thread's word of shared memory at %mine, and gives %r.
  /// In it, `$N` is the size of a warp, and `$H` is half of that.
  std::shared_ptr<const Program> programOf(std::string body, unsigned threads) const {
    for (size_t at = body.find('$'); at != body.npos; at = body.find('$'))
      body.replace(at, 2, std::to_string(body[at + 1] == 'N' ? lanes : lanes / 2));
    NamedText text{"test.ll", R"(@words = addrspace(3) global [256 x i32] poison
      declare i32 @llvm.made.thread()
      declare i32 @llvm.made.active()
      declare i32 @llvm.made.read.lane(i32, i32)
      declare void @llvm.made.barrier()
      define void @test(ptr %ins, ptr %outs) {
      entry:
        %t = call i32 @llvm.made.thread()
        %mine = getelementptr i32, ptr addrspace(3) @words, i32 %t
        )" + body + R"(
        %out = getelementptr i64, ptr %outs, i32 %t
        store i32 %r, ptr %out
        ret void
      })"};
    ParsedModule parsed(text, target.vendor, "llvm.made.");
    Builder builder(text.name, target);
    builder.program->requiredThreads = Dim3{threads, 1, 1};
    MadeUpTranslator(parsed, builder).translateKernel(parsed.findKernel("test"));
    return builder.finish();
  }

  Result runBody(const std::string &body, unsigned threads, bool checked = true) const {
    Launch launch(kase);
    std::optional<Fault> fault = run(*programOf(body, threads), launch, {.checked = checked});
    return {wordsOf(launch.memory.find("out")->contents()), fault};
  }

  /// No word beyond the block's threads may be written.
  void expectEach(const std::string &body, unsigned threads,
                  const std::function<uint32_t(unsigned)> &expected) const {
    Words wanted(outputs);
    for (unsigned thread = 0; thread < threads; ++thread)
      wanted[thread] = expected(thread);
    for (bool checked : {true, false}) {
      Result result = runBody(body, threads, checked);
      ASSERT_FALSE(result.fault) << result.fault->message;
      EXPECT_EQ(result.out, wanted);
    }
  }

  static constexpr size_t outputs = 256;
  const unsigned lanes = GetParam();
  const Case kase = Kernel{.outputs = outputs}.toCase();
  Target target = kase.targetModel();
};

/// Each thread stores its number, and loads that of the thread whose number differs by `flip`.
std::string exchange(const std::string &flip, bool hasBarrier) {
  return fmt::format(R"(store i32 %t, ptr addrspace(3) %mine
                        {}
                        %other = xor i32 %t, {}
                        %theirs = getelementptr i32, ptr addrspace(3) @words, i32 %other
                        %r = load i32, ptr addrspace(3) %theirs)",
                     hasBarrier ? "call void @llvm.made.barrier()" : "", flip);
}

TEST_P(WarpSize, NarrowAndWideValuesReachEveryLane) {
  expectEach(R"(%wide = zext i32 %t to i64
                %high = shl i64 %wide, 40
                %real = uitofp i64 %high to double
                %small = fmul double %real, 0x3D88000000000000
                %r = fptosi double %small to i32)",
             2 * lanes, [](unsigned t) { return 3 * t; });
}

TEST_P(WarpSize, LanesLoopApartAndMeetAgain) {
  expectEach(R"(br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %inLoop = call i32 @llvm.made.active()
      %more = icmp ult i32 %i, %t
      br i1 %more, label %loop, label %done
    done:
      %after = call i32 @llvm.made.active()
      %hundreds = mul i32 %after, 100
      %r = add i32 %hundreds, %inLoop)",
             lanes, [&](unsigned t) { return 100 * lanes + (lanes - t); });
}

TEST_P(WarpSize, ABarrierOrdersWarps) {
  expectEach(exchange("$N", true), 4 * lanes, [&](unsigned t) { return t ^ lanes; });
}

TEST_P(WarpSize, ARaceBetweenLanesNamesBoth) {
  Fault fault = runBody(exchange("$H", false), lanes).fault.value();
  EXPECT_EQ(fault.kind, FaultKind::Race);
  EXPECT_EQ(fault.culprit.thread, 0U);
  EXPECT_EQ(fault.other.value().thread, lanes / 2);
}

TEST_P(WarpSize, ARaceBetweenWarpsNamesBoth) {
  Fault fault = runBody(R"(%read = load i32, ptr addrspace(3) %mine
                           %other = xor i32 %t, -1
                           %last = add i32 %other, $N
                           %far = add i32 %last, $N
                           %theirs = getelementptr i32, ptr addrspace(3) @words, i32 %far
                           store i32 %t, ptr addrspace(3) %theirs
                           %r = add i32 0, 0)",
                        2 * lanes)
                    .fault.value();
  EXPECT_THAT(fault.message, HasSubstr("no barrier orders the two"));
  EXPECT_EQ(fault.culprit.thread, lanes);
  EXPECT_EQ(fault.other.value().thread, lanes - 1);
}

TEST_P(WarpSize, APartialLastWarpRunsOnlyItsThreads) {
  unsigned rest = lanes - 5;
  expectEach("call void @llvm.made.barrier()\n%r = call i32 @llvm.made.active()", lanes + rest,
             [&](unsigned t) { return t < lanes ? lanes : rest; });
}

TEST_P(WarpSize, AShuffleCrossesTheWholeWarp) {
  std::string reverse = "%from = xor i32 %t, -1\n"
                        "%r = call i32 @llvm.made.read.lane(i32 %t, i32 %from)";
  expectEach(reverse, 2 * lanes, [&](unsigned t) { return t ^ (lanes - 1); });
  // With the last lane absent, what the first one reads is undefined.
  Fault fault = runBody(reverse, lanes - 1).fault.value();
  EXPECT_EQ(fault.kind, FaultKind::Uninitialised);
  EXPECT_EQ(fault.culprit.thread, 0U);
}

TEST_P(WarpSize, AnAtomicCountsEachLaneOnce) {
  expectEach("%r = atomicrmw add ptr %ins, i32 1 monotonic", 2 * lanes,
             [](unsigned t) { return t; });
}

TEST_P(WarpSize, ATraceFindsTheThreadThatStored) {
  Launch launch(kase);
  unsigned last = 2 * lanes - 1;
  Slice found = slice(*programOf(exchange("$N", true), 2 * lanes), launch, {},
                      {launch.addressOf(kase.arguments[1]) + uint64_t{8} * last, 4});
  std::vector<std::string> steps;
  for (const SliceValue &value : found.values)
    steps.push_back(fmt::format("{} {} {}", value.site->op, *value.thread, value.bits));
  EXPECT_THAT(steps, testing::ElementsAre(fmt::format("store {0} {0}", lanes - 1),
                                          fmt::format("load {} {}", last, lanes - 1),
                                          fmt::format("store {} {}", last, lanes - 1)));
}

TEST_P(WarpSize, ThreadsContendOnlyWhereTheyShareAWord) {
  auto contended = [&](unsigned blocks, const std::string &body) {
    Case launched = Kernel{.blocks = blocks, .outputs = outputs}.toCase();
    Launch launch(launched);
    ordering::Survey survey;
    run(*programOf(body, 2 * lanes), launch, {.races = {.survey = &survey}});
    std::set<std::string> names;
    for (size_t buffer : survey.unorderedBuffers())
      names.insert(launch.memory.buffers[buffer].name);
    return names;
  };
  std::string increment = "%own = getelementptr i64, ptr %outs, i32 %t\n"
                          "%old = load i32, ptr %own\n%r = add i32 %old, 1";
  EXPECT_THAT(contended(1, increment), testing::IsEmpty());
  // The same thread of another block is another thread.
  EXPECT_THAT(contended(2, increment), testing::ElementsAre("out"));
  EXPECT_THAT(contended(1, "store i32 %t, ptr %ins\n" + increment), testing::ElementsAre("in"));
}

INSTANTIATE_TEST_SUITE_P(Lanes, WarpSize, testing::Values(32U, 64U),
                         testing::PrintToStringParamName());

} // namespace
} // namespace trisect::simt::test
