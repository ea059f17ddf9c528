// Memory that nothing has written, and offsets that overflow.
#include "corpus/Unwritten.h"
#include "corpus/FxNodes.h"
#include "ingest/capture/Filler.h"
#include "report/Report.h"
#include "tests/diff/Kernels.h"

#include <nlohmann/json.hpp>

namespace trisect {
namespace {

using Ranges = std::vector<ByteRange>;
using testing::Contains;
using testing::Not;

const Ranges allOfY{{0, 64}}, lastTwoOfX{{24, 32}};
const std::string copies = "tt.store %out, %v : $P\n";
const std::string zeroes = "%zero = arith.constant dense<0.0> : $F\ntt.store %out, %zero : $P\n";
const std::string accumulates = "%old = tt.load %out : $P\n" + storing("arith.addf %old, %v");
const std::string firstSix = R"(%six = arith.constant dense<6> : $I
  %low = arith.cmpi slt, %i, %six : $I
)";

DiffResult diffWith(Ranges ofX, Ranges ofY, std::initializer_list<std::string> bodies) {
  Case kase = caseOf(bodies);
  kase.arguments[0].unwritten = std::move(ofX);
  kase.arguments[1].unwritten = std::move(ofY);
  return diffStored(kase);
}

void expectUninitialised(const DiffResult &result, const std::string &message) {
  EXPECT_EQ(summaryOf(result), "undefined at source (uninitialised)");
  EXPECT_THAT(result.message, HasSubstr(message));
}

TEST(Unwritten, ASumIntoItIsTheKernelsFault) {
  DiffResult result = diffWith({}, allOfY, {accumulates, accumulates});
  expectUninitialised(result, "a value from an unwritten part of y is stored");
  EXPECT_THAT(result.origin.value().other.value().text, HasSubstr("%old = tt.load"));
}

TEST(Unwritten, WhatTheLaunchWritesFirstIsDefined) {
  DiffResult result = diffWith({}, allOfY, {zeroes + accumulates, zeroes + accumulates});
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_EQ(result.judged, 1);
}

TEST(Unwritten, OneByteSpoilsItsElement) {
  expectUninitialised(diffWith({{13, 14}}, {}, {storing("arith.addf %v, %v")}), "part of x");
}

TEST(Unwritten, AValueThatIsDiscardedIsNoFault) {
  std::string masked = firstSix + "%r = arith.addf %v, %v : $F\ntt.store %out, %r, %low : $P";
  EXPECT_EQ(diffWith(lastTwoOfX, {}, {masked, masked}).verdict, Verdict::Agree);
  std::string chosen = firstSix + R"(%zero = arith.constant dense<0.0> : $F
    %sum = arith.addf %v, %v : $F
    %r = arith.select %low, %sum, %zero : tensor<8xi1>, $F
    tt.store %out, %r : $P)";
  EXPECT_EQ(diffWith(lastTwoOfX, {}, {chosen, chosen}).verdict, Verdict::Agree);
}

TEST(Unwritten, ACopyOntoUnwrittenMemoryIsNoOutput) {
  std::string converts = R"(%wide = arith.extf %v : $F to tensor<8xf64>
    %back = arith.truncf %wide : tensor<8xf64> to $F
    tt.store %out, %back : $P)";
  DiffResult result = diffWith(lastTwoOfX, allOfY, {converts, copies});
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_EQ(result.judged, 1);
  EXPECT_THAT(result.notes, Contains(HasSubstr("copies unwritten memory")));
  EXPECT_EQ(diffWith({{0, 32}}, allOfY, {copies, copies}).verdict, Verdict::Inconclusive);
}

TEST(Unwritten, ACopyByColumnsIsNoFaultEither) {
  std::string interleaves = R"(%eight = arith.constant dense<8> : $I
    %j = arith.addi %i, %eight : $I
    %both = tt.join %i, %j : $I -> tensor<8x2xi32>
    %base = tt.splat %y : !tt.ptr<f32> -> tensor<8x2x!tt.ptr<f32>>
    %to = tt.addptr %base, %both : tensor<8x2x!tt.ptr<f32>>, tensor<8x2xi32>
    %twice = tt.join %v, %v : $F -> tensor<8x2xf32>
    tt.store %to, %twice : tensor<8x2x!tt.ptr<f32>>)";
  EXPECT_EQ(diffWith(lastTwoOfX, allOfY, {interleaves, interleaves}).verdict, Verdict::Agree);
}

TEST(Unwritten, ACopyStaysUnwritten) {
  expectUninitialised(diffWith(lastTwoOfX, allOfY, {copies + accumulates}), "part of y");
}

TEST(Unwritten, ACopyOverDataIsAFault) {
  expectUninitialised(diffWith(lastTwoOfX, {}, {copies}), "part of x is stored");
}

TEST(Unwritten, ItMayNotSteer) {
  std::string index = "%k = tt.bitcast %v : $F -> $I\n";
  expectUninitialised(
      diffWith(lastTwoOfX, {}, {index + "%p = tt.addptr %xs, %k : $P, $I\n%w = tt.load %p : $P"}),
      "is used as an address");
  expectUninitialised(diffWith({{0, 4}}, {}, {R"(%a = tt.load %x : !tt.ptr<f32>
    %c = arith.cmpf oeq, %a, %a : f32
    scf.if %c { tt.store %out, %v : $P })"}),
                      "is branched on");
  expectUninitialised(diffWith(lastTwoOfX, {}, {R"(%c = arith.cmpf oeq, %v, %v : $F
    tt.assert %c, "a number" : tensor<8xi1>)"}),
                      "is asserted");
}

TEST(Unwritten, OnlyAnAtomicThatReplacesItIsNoFault) {
  auto atomic = [](const std::string &op) {
    return "%was = tt.atomic_rmw " + op + ", relaxed, gpu, %out, %v : ($P, $F) -> $F\n";
  };
  expectUninitialised(diffWith({}, allOfY, {atomic("fadd")}), "updates an unwritten part of y");
  std::string replaces = atomic("exch") + accumulates;
  EXPECT_EQ(diffWith({}, allOfY, {replaces, replaces}).verdict, Verdict::Agree);
  expectUninitialised(diffWith({}, allOfY, {atomic("exch") + "tt.store %in, %was : $P"}),
                      "part of y is stored");
}

TEST(Unwritten, ALaterStageThatCountsOnItDiverges) {
  DiffResult result = diffWith({}, allOfY, {zeroes + accumulates, accumulates});
  EXPECT_EQ(summaryOf(result), "diverges at ttir (uninitialised)");
  EXPECT_THAT(result.message, HasSubstr("depends on unwritten memory"));
}

TEST(Unwritten, UntouchedOutputsAreNoFalseAlarmAtAnyStage) {
  Case kase = bundled("center-rows");
  Argument &y = *std::ranges::find(kase.arguments, "y", &Argument::name);
  y.unwritten = {{0, y.data->bytes.size()}};
  DiffResult result = diffStored(kase);
  EXPECT_EQ(result.verdict, Verdict::Agree);
  EXPECT_EQ(result.stages.back().stage, Stage::Gpu);
}

TEST(Unwritten, ACaseKeepsFewRangesOrMany) {
  for (uint64_t count : {2, 20}) {
    Case kase = caseOf({copies});
    for (uint64_t at = 0; at < count; ++at)
      kase.arguments[1].unwritten.push_back({3 * at, 3 * at + 2});
    TemporaryFolder folder;
    writeCase(folder.path() / "case", kase);
    CaseSources sources;
    EXPECT_EQ(readCase(folder.path() / "case", &sources).arguments[1].unwritten,
              kase.arguments[1].unwritten);
    EXPECT_TRUE(sources.unknownKeys.empty());
  }
}

TEST(Unwritten, BadRangesAreBadInput) {
  for (const auto &[ranges, cause] : {std::pair{Ranges{{0, 65}}, "has only 64 bytes"},
                                      std::pair{Ranges{{8, 16}, {12, 20}}, "must be in order"}}) {
    Case kase = caseOf({copies});
    kase.arguments[1].unwritten = ranges;
    TemporaryFolder folder;
    writeCase(folder.path() / "case", kase);
    EXPECT_THAT([&] { readCase(folder.path() / "case"); }, throwsBadInput(cause));
  }
}

TEST(Unwritten, RangesFollowTheirData) {
  EXPECT_EQ(rangesWithin({{0, 4}, {6, 12}, {20, 30}}, {8, 24}), (Ranges{{0, 4}, {12, 16}}));
  Argument x = caseOf({}).arguments[0];
  x.unwritten = {{2, 12}, {17, 19}};
  convertData(x, ScalarType::F16);
  EXPECT_EQ(x.unwritten, (Ranges{{2, 6}}));
}

TEST(Unwritten, TheFillerCountsOnlyWhereItCannotBeChance) {
  Case kase = caseOf({});
  Array y = *kase.arguments[1].data;
  for (size_t index : {3, 6, 7, 15})
    y.setBits(index, wordFiller);
  kase.arguments[1].data = std::make_shared<Array>(y);
  Case viewed = kase;
  findUnwritten(kase);
  EXPECT_EQ(kase.arguments[0].unwritten, Ranges());
  EXPECT_EQ(kase.arguments[1].unwritten, (Ranges{{24, 32}, {60, 64}}));

  viewed.arguments.push_back(
      {.name = "bytes", .kind = Argument::Kind::Pointer, .type = ScalarType::I8, .viewOf = "y"});
  findUnwritten(viewed);
  EXPECT_EQ(viewed.arguments[1].unwritten, Ranges());
}

/// Multiplies each index by 2^30 on line 2 of the Python, and loads at what `then` makes of that.
std::string loadingFar(const std::string &then) {
  return R"(%big = arith.constant dense<1073741824> : $I
    %far = arith.muli %i, %big : $I loc("kernel.py":2:4)
    %first = arith.constant dense<1> : $I
    %on = arith.cmpi ne, %i, %first : $I
  )" + then +
         "\n%p = tt.addptr %xs, %k : $P, $I\n%w = tt.load %p, %on, %v : $P\ntt.store %out, %w : $P";
}

TEST(Overflow, IsNamedWithItsLine) {
  DiffResult result = diffStored(caseOf({loadingFar("%k = arith.addi %far, %i : $I")}));
  EXPECT_EQ(summaryOf(result), "undefined at source (memory)");
  EXPECT_THAT(result.message, HasSubstr("overflows 32 bits in the arith.muli at kernel.py:2"));
  EXPECT_EQ(result.origin.value().otherPython.value().text, "the guilty line");
}

TEST(Overflow, AHashMayWrap) {
  auto hashing = [](int mask) {
    return loadingFar(fmt::format(R"(%mixed = arith.addi %far, %first : $I
      %spread = arith.addi %mixed, %i : $I
      %mask = arith.constant dense<{}> : $I
      %k = arith.andi %spread, %mask : $I)",
                                  mask));
  };
  EXPECT_EQ(diffStored(caseOf({hashing(7), hashing(7)})).verdict, Verdict::Agree);
  DiffResult tooWide = diffStored(caseOf({hashing(15)}));
  EXPECT_EQ(tooWide.kind, Symptom::Memory);
  EXPECT_THAT(tooWide.message, Not(HasSubstr("overflows")));
}

TEST(FxNodes, AreNamedInReports) {
  Case kase = caseOf({accumulates});
  std::string python = kase.python->text;
  kase.arguments[1].unwritten = allOfY;
  EXPECT_TRUE(jsonReport(diffStored(kase))["fx"].is_null());
  addFxNodes(kase, "Topologically Sorted Source Nodes: [flip, add_], Original ATen: [aten.flip]");
  EXPECT_EQ(withoutFxNodes(kase.python->text), python);
  DiffResult result = diffStored(kase);
  EXPECT_EQ(jsonReport(result)["fx"].dump(), R"({"nodes":["flip","add_"],"aten":["aten.flip"]})");
  EXPECT_THAT(textReport(result), HasSubstr("FX nodes [flip, add_], which are [aten.flip]"));
}

} // namespace
} // namespace trisect
