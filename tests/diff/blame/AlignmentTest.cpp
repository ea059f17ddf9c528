#include "diff/blame/Alignment.h"

#include "exec/engine/Engine.h"

#include <gmock/gmock.h>

namespace trisect {
namespace {

using testing::Contains;
using testing::ElementsAre;

constexpr Traits associative{.isAssociative = true};

SliceValue computed(const std::string &op, float number, llvm::SmallVector<uint32_t, 2> data,
                    Traits traits = {}) {
  return {.site = std::make_shared<Site>(Site{op}),
          .bits = std::bit_cast<uint32_t>(number),
          .width = 32,
          .floatType = ScalarType::F32,
          .data = std::move(data),
          .traits = traits};
}

SliceValue loaded(float number, uint64_t address) {
  SliceValue value = computed("load", number, {});
  value.address = address;
  return value;
}

/// `(a - b) * 3`, where a is 7 and b is 5.
Slice tripled(float difference) {
  return {.values = {loaded(7, 0), loaded(5, 4), computed("sub", difference, {0, 1}),
                     computed("mul", 3 * difference, {2}, associative),
                     computed("store", 3 * difference, {3})}};
}

TEST(Alignment, PairsTheOperationsThatHaveTheSameInputs) {
  Slice good = tripled(2), bad = tripled(-2);
  Parting parting = findParting(good, bad);
  EXPECT_EQ(parting.wrong, &bad.values[2]);
  EXPECT_EQ(parting.right, &good.values[2]);
}

TEST(Alignment, PassesOverAPartialSumThatIsOnlyGroupedOtherwise) {
  // The bad slice has another partial sum, which is nearer to the store, and a wrong quotient.
  Slice good{.values = {loaded(1, 0), loaded(20, 4), loaded(8, 8), loaded(2, 12),
                        computed("x", 21, {0, 1}, associative), computed("y", 4, {2, 3}),
                        computed("x", 25, {4, 5}, associative), computed("store", 25, {6})}};
  Slice bad = good;
  bad.values[4] = computed("x", 22, {1, 3}, associative);
  bad.values[5] = computed("y", 0.25, {3, 2});
  bad.values[6] = computed("x", 22.25, {4, 5}, associative);
  bad.values[7] = computed("store", 22.25, {6});
  EXPECT_EQ(findParting(good, bad).wrong, &bad.values[5]);
}

/// The good slice puts both of its inputs through `op`, and the bad one divides them as they are.
bool isTakenForALostConversion(const std::string &op, Traits traits) {
  Slice good{.values = {loaded(3, 0), loaded(5, 4), computed(op, 30, {0}, traits),
                        computed(op, 20, {1}, traits), computed("div", 1.5, {2, 3}),
                        computed("store", 1.5, {4})}};
  Slice bad{.values = {loaded(3, 0), loaded(5, 4), computed("div", 0.6, {0, 1}),
                       computed("store", 0.6, {2})}};
  return findParting(good, bad).unconverted != nullptr;
}

TEST(Alignment, KnowsAConversionByItsTraitAndNotByItsName) {
  EXPECT_TRUE(isTakenForALostConversion("widen", {.isConversion = true}));
  EXPECT_FALSE(isTakenForALostConversion("extractelement", {}));
}

TEST(Alignment, ASliceOfLlvmIrHasTheTraits) {
  Case kase{.kernel = "k"};
  kase.arguments = {{.name = "p",
                     .kind = Argument::Kind::Pointer,
                     .type = ScalarType::F32,
                     .data = std::make_shared<Array>(Array::zeros(ScalarType::F32, {2}))},
                    {.name = "i", .kind = Argument::Kind::Scalar, .type = ScalarType::I32}};
  kase.compiled.stages[Stage::Llir] = {"k.ll", R"(
    target triple = "nvptx64-nvidia-cuda"
    define ptx_kernel void @k(ptr addrspace(1) %p, i32 %i) {
      %pair = load <2 x half>, ptr addrspace(1) %p
      %one = extractelement <2 x half> %pair, i32 %i
      %wide = fpext half %one to float
      %sum = fadd float %wide, 1.0
      %out = getelementptr float, ptr addrspace(1) %p, i32 1
      store float %sum, ptr addrspace(1) %out
      ret void
    })"};
  Launch launch(kase);
  Slice slice = sliceStage(Stage::Llir, launch, {}, {launch.addressOf(kase.arguments[0]) + 4, 4});
  std::vector<std::string> all, conversions, sums;
  for (const SliceValue &value : slice.values) {
    all.push_back(value.site->op);
    if (value.traits.isConversion)
      conversions.push_back(value.site->op);
    if (value.traits.isAssociative)
      sums.push_back(value.site->op);
  }
  EXPECT_THAT(all, Contains("extractelement"));
  EXPECT_THAT(conversions, ElementsAre("fpext"));
  EXPECT_THAT(sums, ElementsAre("fadd"));
}

} // namespace
} // namespace trisect
