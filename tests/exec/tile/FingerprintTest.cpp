#include "exec/tile/ir/Fingerprint.h"

#include "exec/tile/Importer.h"
#include "support/Words.h"

#include <gmock/gmock.h>

namespace trisect::tile {
namespace {

const std::string kernel = R"(
  tt.func public @kernel(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c8 = arith.constant 8 : i32
    %c64 = arith.constant 64 : i32
    %pid = tt.get_program_id x : i32
    %some = arith.muli %pid, %c8 : i32
    %start = arith.muli %some, %c8 : i32
    %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
    %column = tt.expand_dims %range {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
    %offsets = tt.broadcast %column : tensor<8x1xi32> -> tensor<8x8xi32>
    %base = tt.addptr %x, %start : !tt.ptr<f32>, i32
    %bases = tt.splat %base : !tt.ptr<f32> -> tensor<8x8x!tt.ptr<f32>>
    %from = tt.addptr %bases, %offsets : tensor<8x8x!tt.ptr<f32>>, tensor<8x8xi32>
    %zero = arith.constant dense<0.0> : tensor<8x8xf32>
    %a = tt.load %from : tensor<8x8x!tt.ptr<f32>>
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> tensor<8x8xf32> : i32 {
      %next = arith.subf %s, %a : tensor<8x8xf32>
      scf.yield %next : tensor<8x8xf32>
    }
    %old = tt.load %y : !tt.ptr<f32>
    tt.store %from, %sum : tensor<8x8x!tt.ptr<f32>>
    tt.store %x, %old : !tt.ptr<f32>
    tt.return
  })";

using Edits = std::vector<std::pair<std::string, std::string>>;

std::optional<Fingerprint> fingerprintAfter(const Edits &edits) {
  std::string text = kernel;
  for (const auto &[from, to] : edits) {
    EXPECT_THAT(text, testing::HasSubstr(from));
    text = replaceAll(text, from, to);
  }
  auto module = importModule({"kernel.ttir", text}, targetNamed("sm_80"));
  return fingerprintOf(*module, module->functions.begin()->second);
}

TEST(Fingerprint, SurvivesFoldingAndDeadCode) {
  std::optional<Fingerprint> original = fingerprintAfter({});
  ASSERT_TRUE(original);
  EXPECT_EQ(fingerprintAfter({{"muli %some, %c8", "muli %c64, %pid"}}), original);
  EXPECT_EQ(fingerprintAfter({{"%zero =", "%dead = arith.addi %n, %pid : i32\n%zero ="}}),
            original);
  EXPECT_EQ(fingerprintAfter({{"%pid", "%block"}}), original);
}

TEST(Fingerprint, ChangesWithWhateverTheKernelDoes) {
  const std::string load = "%old = tt.load %y : !tt.ptr<f32>";
  const std::string store = "tt.store %from, %sum : tensor<8x8x!tt.ptr<f32>>";
  const std::vector<Edits> changes{
      {{"muli %some, %c8", "muli %some, %c64"}},
      {{"get_program_id x", "get_program_id y"}},
      {{"start = 0 : i32, end = 8", "start = 1 : i32, end = 9"}},
      {{"axis = 1", "axis = 0"}, {"8x1xi32", "1x8xi32"}},
      {{"dense<0.0>", "dense<-0.0>"}},
      {{"subf %s, %a", "subf %a, %s"}},
      {{"arith.subf", "arith.addf"}},
      {{"= %c0 to", "= %c1 to"}},
      {{"scf.yield %next", "scf.yield %s"}},
      {{"tt.store %from, %sum", "tt.store %from, %a"}},
      {{"tt.load %y", "tt.load %x"}},
      {{"tt.store %x, %old : !tt.ptr<f32>", ""}},
      {{store, ""}, {load, store + "\n" + load}},
      // It may fault, though nothing uses it.
      {{load, load + "\n%unused = tt.load %base : !tt.ptr<f32>"}},
      {{"%pid, %c8 :", "%pid, %c8 overflow<nsw> :"}},
  };
  std::set seen{fingerprintAfter({})};
  for (const Edits &edits : changes)
    EXPECT_TRUE(seen.insert(fingerprintAfter(edits)).second) << edits[0].second;
}

TEST(Fingerprint, IsNotTakenOfAResultThatALayoutMayChange) {
  const std::string expands = "tt.expand_dims %range {axis = 1 : i32}";
  EXPECT_TRUE(fingerprintAfter({{expands, "tt.reshape %range"}}));
  EXPECT_FALSE(fingerprintAfter({{expands, "tt.reshape %range allow_reorder"}}));
}

} // namespace
} // namespace trisect::tile
