// The reference runs some groups of ops as one. Each test sets that beside a kernel that means the
// same, but is written so that it must run op by op.
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"

#include <gtest/gtest.h>

#include <random>

namespace trisect::tile {
namespace {

class Shortcuts : public testing::Test {
protected:
  std::vector<double> normals(size_t count) {
    std::vector<double> numbers(count);
    std::ranges::generate(numbers, [&] { return std::normal_distribution()(random); });
    return numbers;
  }

  /// The kernel has a tensor `%x` of the numbers, and leaves `size` floats in `%r`.
  static std::vector<Element> resultsOf(const std::string &body, const std::vector<double> &numbers,
                                        int64_t size) {
    auto addresses = [](std::string_view name, size_t count) {
      return fmt::format(R"(
        {0}.i = tt.make_range {{start = 0 : i32, end = {1} : i32}} : tensor<{1}xi32>
        {0}.base = tt.splat {0} : !tt.ptr<f32> -> tensor<{1}x!tt.ptr<f32>>
        {0}.all = tt.addptr {0}.base, {0}.i : tensor<{1}x!tt.ptr<f32>>, tensor<{1}xi32>)",
                         name, count);
    };
    std::string text = fmt::format(R"(
      tt.func public @kernel(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {{ {} {}
        %x = tt.load %in.all : tensor<{}x!tt.ptr<f32>> {}
        tt.store %out.all, %r : tensor<{}x!tt.ptr<f32>>
        tt.return
      }})",
                                   addresses("%in", numbers.size()), addresses("%out", size),
                                   numbers.size(), body, size);
    Array in = Array::zeros(ScalarType::F32, {std::ssize(numbers)});
    for (size_t i = 0; i < numbers.size(); ++i)
      in.setBits(i, fp32.encode(numbers[i]));
    Case kase;
    for (const auto &[name, data] : {std::pair{"in", in}, {"out", Array::zeros(in.type, {size})}})
      kase.arguments.push_back({.name = name,
                                .kind = Argument::Kind::Pointer,
                                .type = data.type,
                                .data = std::make_shared<Array>(data)});

    auto module = importModule({"kernel.ttir", text}, kase.targetModel());
    Launch reference(kase), plain(kase);
    BoundedRun bounded = runBounded(*module, reference, {});
    EXPECT_FALSE(bounded.fault || run(*module, plain, {}));
    std::vector<Element> results;
    for (int64_t i = 0; i < size; ++i) {
      uint64_t bits = reference.memory.buffers[1].contents().bitsAt(i);
      EXPECT_EQ(bits, plain.memory.buffers[1].contents().bitsAt(i)) << i;
      results.push_back({ScalarType::F32, bits, bounded.bounds[1]->at(i)});
    }
    return results;
  }

  /// The ends may differ by `share` of the range's width.
  static void expectAlike(const std::vector<Element> &quick, const std::vector<Element> &slow,
                          double share) {
    for (size_t i = 0; i < slow.size(); ++i) {
      SCOPED_TRACE(i);
      FloatRange got = quick[i].numbers(), wanted = slow[i].numbers();
      ASSERT_EQ(quick[i].bits, slow[i].bits);
      ASSERT_EQ(got.mayBeNan, wanted.mayBeNan);
      double reach = share * (wanted.high - wanted.low);
      for (auto [a, b] : {std::pair{got.low, wanted.low}, {got.high, wanted.high}})
        ASSERT_TRUE(orderOf(a) == orderOf(b) || std::abs(a - b) < reach) << a << " and " << b;
    }
  }

  std::mt19937_64 random{1};
};

TEST_F(Shortcuts, ReduceRowsAsTheTreeReducesColumns) {
  auto reduction = [](const char *op, size_t length, bool isLoose, int axis) {
    return fmt::format(
        R"(
      %y = {2} : tensor<{4}xf32>
      %t1 = tt.reshape %y : tensor<{4}xf32> -> tensor<8x{1}xf32>
      %t0 = tt.trans %t1 {{order = array<i32: 1, 0>}} : tensor<8x{1}xf32> -> tensor<{1}x8xf32>
      %r = "tt.reduce"(%t{3}) <{{axis = {3} : i32}}> ({{
      ^bb0(%a: f32, %b: f32):
        %c = arith.{0} %a, %b : f32
        tt.reduce.return %c : f32
      }}) : (tensor<{5}xf32>) -> tensor<8xf32>)",
        op, length, isLoose ? "math.exp %x" : "arith.negf %x", axis, 8 * length,
        fmt::format("{}x{}", axis ? 8 : length, axis ? length : 8));
  };
  for (const char *op : {"addf", "maxnumf", "maximumf", "minnumf", "minimumf"})
    for (size_t length : {8, 64, 1024})
      for (double odd : {1.0, -0.0, infinity, -infinity, notANumber})
        for (bool isLoose : {false, true}) {
          SCOPED_TRACE(fmt::format("{} of {}, with {}, {}", op, length, odd, isLoose));
          std::vector<double> numbers = normals(8 * length);
          numbers[length + 3] = odd;
          expectAlike(resultsOf(reduction(op, length, isLoose, 1), numbers, 8),
                      resultsOf(reduction(op, length, isLoose, 0), numbers, 8), 0.2);
        }
}

TEST_F(Shortcuts, BoundALoopOfDotsAsItsTurnsAre) {
  // A second use of the sum keeps each turn's dot apart.
  auto loop = [](int turns, bool usesSum) {
    return fmt::format(R"(
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %turns = arith.constant {} : i32
      %start = arith.constant dense<0.5> : tensor<16x16xf32>
      %sums:3 = scf.for %i = %zero to %turns step %one iter_args(%sum = %start, %z = %x, %seen = %start)
          -> (tensor<16x16xf32>, tensor<1024xf32>, tensor<16x16xf32>) : i32 {{
        %half = arith.truncf %z : tensor<1024xf32> to tensor<1024xf16>
        %a = tt.reshape %half : tensor<1024xf16> -> tensor<16x64xf16>
        %b = tt.reshape %half : tensor<1024xf16> -> tensor<64x16xf16>
        %next = tt.dot %a, %b, %sum : tensor<16x64xf16> * tensor<64x16xf16> -> tensor<16x16xf32>
        %square = tt.reshape %z : tensor<1024xf32> -> tensor<8x128xf32>
        %turned = tt.trans %square {{order = array<i32: 1, 0>}} : tensor<8x128xf32> -> tensor<128x8xf32>
        %mixed = tt.reshape %turned : tensor<128x8xf32> -> tensor<1024xf32>
        scf.yield %next, %mixed, {} : tensor<16x16xf32>, tensor<1024xf32>, tensor<16x16xf32>
      }}
      %r = tt.reshape %sums#0 : tensor<16x16xf32> -> tensor<256xf32>)",
                       turns, usesSum ? "%sum" : "%seen");
  };
  for (int turns : {0, 1, 3, 4, 5, 8, 11})
    for (double odd : {1.0, infinity, notANumber}) {
      SCOPED_TRACE(fmt::format("{} turns, with {}", turns, odd));
      std::vector<double> numbers = normals(1024);
      numbers[70] = odd;
      expectAlike(resultsOf(loop(turns, false), numbers, 256),
                  resultsOf(loop(turns, true), numbers, 256), 0.2);
    }
}

} // namespace
} // namespace trisect::tile
