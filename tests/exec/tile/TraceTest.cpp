#include "exec/tile/Trace.h"

#include "exec/tile/Importer.h"

#include <gmock/gmock.h>

namespace trisect::tile {
namespace {

TEST(Trace, FollowsOneElementBackThroughSharedMemory) {
  auto module = importModule({"kernel.ttgir", R"(
    #line = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
    !view = !ttg.memdesc<2xi32, #line, #ttg.shared_memory>
    tt.func public @kernel(%p: !tt.ptr<i32>) {
      %range = tt.make_range {start = 0 : i32, end = 2 : i32} : tensor<2xi32>
      %base = tt.splat %p : !tt.ptr<i32> -> tensor<2x!tt.ptr<i32>>
      %all = tt.addptr %base, %range : tensor<2x!tt.ptr<i32>>, tensor<2xi32>
      %x = tt.load %all : tensor<2x!tt.ptr<i32>>
      %view = ttg.local_alloc %x : (tensor<2xi32>) -> !view
      %y = ttg.local_load %view : !view -> tensor<2xi32>
      %z = arith.muli %x, %y : tensor<2xi32>
      tt.store %all, %z : tensor<2x!tt.ptr<i32>>
      tt.return
    })"},
                             targetNamed("sm_80"));
  Array data = Array::zeros(ScalarType::I32, {2});
  data.setBits(1, 7);
  Case kase;
  kase.arguments = {
      {.name = "p", .kind = Argument::Kind::Pointer, .data = std::make_shared<Array>(data)}};
  Launch launch(kase);
  uint64_t second = launch.addressOf(kase.arguments[0]) + 4;

  std::vector<SliceValue> values = slice(*module, launch, {}, {second, 4}).values;
  std::vector<std::string> steps;
  for (const SliceValue &value : values)
    steps.push_back(fmt::format("{}:{} {}", value.site->op, value.site->line, value.bits));
  ASSERT_THAT(steps, testing::ElementsAre("tt.load:8 7", "ttg.local_load:10 7", "arith.muli:11 49",
                                          "tt.store:12 49"));
  EXPECT_EQ(values[0].address, second);
  EXPECT_THAT(values[2].data, testing::ElementsAre(0, 1));
}

TEST(Trace, RecordsTheTraitsOfOpsAndOfLibraryFunctions) {
  auto module = importModule({"kernel.ttir", R"(
    tt.func public @kernel(%p: !tt.ptr<i32>) {
      %n = tt.load %p : !tt.ptr<i32>
      %x = tt.extern_elementwise %n {libname = "", libpath = "", pure = true,
                                     symbol = "__nv_int2float_rn"} : (i32) -> f32
      %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true,
                                     symbol = "__nv_expf"} : (f32) -> f32
      %whole = math.trunc %y : f32
      %sum = arith.addf %whole, %x : f32
      %m = arith.fptosi %sum : f32 to i32
      %old = tt.atomic_rmw add, acq_rel, gpu, %p, %m : (!tt.ptr<i32>, i32) -> i32
      tt.return
    })"},
                             targetNamed("sm_80"));
  Case kase;
  kase.arguments = {{.name = "p",
                     .kind = Argument::Kind::Pointer,
                     .data = std::make_shared<Array>(Array::zeros(ScalarType::I32, {1}))}};
  Launch launch(kase);
  Slice traced = slice(*module, launch, {}, {launch.addressOf(kase.arguments[0]), 4});
  auto linesWith = [&](bool Traits::*trait) {
    std::vector<int> lines;
    for (const SliceValue &value : traced.values)
      if (value.traits.*trait)
        lines.push_back(value.site->line);
    return lines;
  };
  EXPECT_THAT(linesWith(&Traits::isConversion), testing::ElementsAre(4, 10));
  EXPECT_THAT(linesWith(&Traits::isAssociative), testing::ElementsAre(9));
  EXPECT_THAT(linesWith(&Traits::isAtomic), testing::ElementsAre(11));
}

} // namespace
} // namespace trisect::tile
