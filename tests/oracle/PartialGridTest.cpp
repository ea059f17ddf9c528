#include "tests/diff/Kernels.h"

namespace trisect {
namespace {

std::vector<Dim3> listOf(const BlockSet &blocks) {
  std::vector<Dim3> list(blocks.size());
  for (size_t position = 0; position < list.size(); ++position)
    list[position] = blocks[position];
  return list;
}

TEST(BlockSet, TakesNumbersRangesAndCoordinatesInAnyOrder) {
  BlockSet blocks({3, 2, 2}, "[2,1,1], 1-3,2,0 - 1,[0,1]");
  EXPECT_EQ(listOf(blocks),
            (std::vector<Dim3>{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {2, 1, 1}}));
  EXPECT_EQ(blocks.rest().size(), 7U);
  EXPECT_EQ(blocks.rest()[0], (Dim3{1, 1, 0}));
  EXPECT_EQ(blocks.rest()[6], (Dim3{1, 1, 1}));
}

TEST(BlockSet, ASampleHasBothEndsOfAnyGrid) {
  Dim3 largest{INT32_MAX, UINT16_MAX, UINT16_MAX};
  std::vector<Dim3> sample = listOf({largest, "sample:16"});
  ASSERT_EQ(sample.size(), 16U);
  EXPECT_EQ(sample, listOf({largest, "sample:16"}));
  EXPECT_EQ(sample.front(), Dim3{});
  EXPECT_EQ(sample.back(), (Dim3{INT32_MAX - 1, UINT16_MAX - 1, UINT16_MAX - 1}));
  EXPECT_TRUE(BlockSet({5, 1, 1}, "sample:6").isWholeGrid());
}

TEST(BlockSet, ACoverGrowsFromTheCornersAndTheRaggedEdges) {
  Dim3 grid{5, 7, 1};
  EXPECT_EQ(listOf({grid, "cover:2"}), (std::vector<Dim3>{{0, 0, 0}, {4, 6, 0}}));
  std::vector<Dim3> fewer;
  for (size_t count = 1; count <= 35; ++count) {
    std::vector<Dim3> cover = listOf({grid, fmt::format("cover:{}", count)});
    ASSERT_EQ(cover.size(), count);
    EXPECT_THAT(fewer, testing::IsSubsetOf(cover));
    fewer = cover;
  }
  auto isRagged = [](Dim3 block) { return block[0] == 4 || block[1] == 6; };
  EXPECT_EQ(std::ranges::count_if(listOf({grid, "cover:12"}), isRagged), 11);
}

TEST(BlockSet, RefusesWhatNamesNoBlock) {
  auto reading = [](const char *text) { return [=] { return BlockSet({4, 2, 1}, text); }; };
  for (const char *text : {"", "1,", "a", "-1", "[1", "[0,0,0,0]", "1 2", "99999999999999999999"})
    EXPECT_THAT(reading(text), throwsBadInput("is not a list like")) << text;
  EXPECT_THAT(reading("0-8"), throwsBadInput("there is no block 8"));
  EXPECT_THAT(reading("[0,2]"), throwsBadInput("there is no block [0,2,0]"));
  EXPECT_THAT(reading("3-1"), throwsBadInput("backward"));
  EXPECT_THAT(reading("sample:0"), throwsBadInput("a sample must"));
}

const std::string ofItsBlock = R"(%block = tt.get_program_id x : i32
  %from = tt.addptr %x, %block : !tt.ptr<f32>, i32
  %to = tt.addptr %y, %block : !tt.ptr<f32>, i32
  %own = tt.load %from : !tt.ptr<f32>
)";
const std::string copies = ofItsBlock + "tt.store %to, %own : !tt.ptr<f32>\n";

NamedArrays firstOfY(std::vector<double> values) {
  values.resize(16);
  return {{"y", filled(ScalarType::F32, 16, [&](int i) { return values[i]; })}};
}

DiffResult diffPart(Case kase, std::string_view blocks, Dim3 grid = {4, 1, 1}) {
  kase.grid = grid;
  Toolchain none({});
  return diff(kase, none, {.blocks = blocks});
}

TEST(PartialGrid, OnlyTheChosenBlocksRun) {
  Case kase = caseOf({copies, ofItsBlock + "tt.store %y, %own : !tt.ptr<f32>"});
  Dim3 huge{INT32_MAX, UINT16_MAX, 1};
  DiffResult first = diffPart(kase, "0,[0,9]", huge);
  EXPECT_EQ(first.verdict, Verdict::Agree);
  EXPECT_THAT(first.notes.at(0), HasSubstr("Only 2 of the"));
  DiffResult other = diffPart(kase, "3", huge);
  EXPECT_EQ(other.message, "y: 2 of 16 elements; y[0] is 4, expected 0, unwritten");
  EXPECT_EQ(other.origin.value().block[0], 3U);
  EXPECT_EQ(diffPart(kase, "8", huge).verdict, Verdict::Undefined);
}

TEST(PartialGrid, OutsideAnswersCountOnlyWhereTheChosenBlocksWrite) {
  Case observed = caseOf({copies}), expected = observed;
  observed.observed = {"", firstOfY({1, 2, -3, 4})};
  expected.expect = {0, 0, firstOfY({1, 2, -3, 4})};
  for (const Case &kase : {observed, expected}) {
    EXPECT_EQ(diffPart(kase, "0-1,3").verdict, Verdict::Agree);
    EXPECT_THAT(diffPart(kase, "1-2").message, HasSubstr("y: 1 of 16 elements; y[2]"));
    EXPECT_EQ(diffPart(kase, "1-2").verdict, Verdict::Diverges);
    DiffResult unsure = diffPart(kase, "2", {4, UINT16_MAX, UINT16_MAX});
    EXPECT_EQ(unsure.verdict, Verdict::Inconclusive);
    EXPECT_THAT(unsure.message, HasSubstr("too many to run"));
  }
}

TEST(PartialGrid, WhatOtherBlocksAlsoWriteIsNoFinding) {
  const std::string adds = ofItsBlock + "%old = tt.atomic_rmw fadd, acq_rel, gpu, %y, %own : "
                                        "(!tt.ptr<f32>, f32) -> f32\n",
                    stores = ofItsBlock + "tt.store %y, %own : !tt.ptr<f32>";
  for (const auto &[body, answer] : {std::pair{adds, 10.0}, {stores, 4.0}}) {
    Case kase = caseOf({body, body});
    EXPECT_EQ(diffPart(kase, "1").verdict, Verdict::Agree);
    kase.observed = {"", firstOfY({answer})};
    DiffResult result = diffPart(kase, "1");
    EXPECT_EQ(result.verdict, Verdict::Inconclusive);
    EXPECT_THAT(result.message, HasSubstr("other blocks meet these in y"));
  }
  Case wrong = caseOf({adds, copies});
  wrong.expect = {0, 0, firstOfY({10})};
  EXPECT_EQ(diffPart(wrong, "1").stage, Stage::Ttir);
}

TEST(PartialGrid, WaitingForABlockThatWasLeftOutIsNoDeadlock) {
  // Each block waits until the one before it has written.
  const std::string chained = ofItsBlock + R"(%zero = arith.constant 0.0 : f32
    %one = arith.constant 1 : i32
    %next = tt.addptr %to, %one : !tt.ptr<f32>, i32
    %isLater = arith.cmpi sge, %block, %one : i32
    scf.while : () -> () {
      %flag = tt.load %to {isVolatile = true} : !tt.ptr<f32>
      %unset = arith.cmpf oeq, %flag, %zero : f32
      %waits = arith.andi %unset, %isLater : i1
      scf.condition(%waits)
    } do { scf.yield }
    tt.store %next, %own : !tt.ptr<f32>)";
  Case kase = caseOf({chained, chained});
  EXPECT_EQ(diffPart(kase, "0-1").verdict, Verdict::Agree);
  DiffResult result = diffPart(kase, "0,2");
  EXPECT_EQ(result.verdict, Verdict::Inconclusive);
  EXPECT_THAT(result.message, HasSubstr("(block 2); but blocks of this kernel meet"));
}

} // namespace
} // namespace trisect
