// Seeded checks that each bound holds whatever it claims to.
#include "exec/bounds/Fp8Errors.h"
#include "exec/bounds/IntegerArithmetic.h"
#include "exec/bounds/Tolerance.h"

#include <gtest/gtest.h>

#include <random>
#include <span>

namespace trisect::tile {
namespace {

class Bounds : public testing::Test {
protected:
  double normal() { return std::normal_distribution()(random); }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  std::mt19937_64 random{1};
};

TEST_F(Bounds, IntegerRangesHoldEveryResult) {
  for (const auto &[name, op] : integerOps()) {
    for (int trial = 0; trial < 1500; ++trial) {
      unsigned width = 8U << random() % 4;
      auto pick = [&](int64_t &member) {
        auto number = [&] { return signExtend(random(), 1 + random() % width); };
        std::array three{number(), number(), number()};
        if (random() % 3 == 0)
          three.fill(random() % 2 ? three[0] : ~lowBits(random() % width));
        std::ranges::sort(three);
        member = three[1];
        return IntegerRange{three[0], three[2]};
      };
      int64_t x = 0, y = 0;
      IntegerRange a = pick(x), b = pick(y), range = op.range(a, b, width);
      uint64_t left = x & lowBits(width), right = y & lowBits(width);
      if (op.isUndefined && op.isUndefined(left, right, width))
        continue;
      int64_t result = signExtend(op.apply(left, right, width), width);
      ASSERT_TRUE(range.low <= result && result <= range.high)
          << name << " of " << x << " in " << a.low << ".." << a.high << " and " << y << " in "
          << b.low << ".." << b.high << ", at " << width;
    }
  }
}

TEST_F(Bounds, FunctionsHoldEveryValueOfTheirOperands) {
  for (const MathFunction &function : mathFunctions()) {
    for (int trial = 0; trial < 300; ++trial) {
      MathFunction::Operands ranges{FloatRange::of(0), FloatRange::of(0), FloatRange::of(0)};
      std::array<double, 3> x{};
      for (size_t i = 0; function.kinds[i + 1]; ++i) {
        double middle = fp32.round(normal() * 3),
               reach = random() % 2 ? 0 : std::exp2(between(-20, 2));
        ranges[i] = rounded({middle - reach, middle + reach}, fp32);
        x[i] = fp32.round(between(ranges[i].low, ranges[i].high));
      }
      double value = fp32.round(function.value.quick(x[0], x[1], x[2]), function.rounding);
      ASSERT_TRUE(legalResults(function, ranges, fp32).contains(value))
          << function.names[0] << " of " << x[0] << " in " << ranges[0].low << ".."
          << ranges[0].high << " and " << x[1] << " in " << ranges[1].low << ".." << ranges[1].high;
    }
  }
}

TEST_F(Bounds, QuickRoundingIsTheFormatsOwn) {
  for (int trial = 0; trial < 20000; ++trial) {
    double x = std::ldexp(trial % 2 ? normal() : std::round(normal() * 4),
                          static_cast<int>(random() % 320) - 180);
    for (Rounding rounding :
         {Rounding::NearestEven, Rounding::TowardZero, Rounding::Down, Rounding::Up})
      ASSERT_EQ(orderOf(roundTo(fp32, x, rounding)), orderOf(fp32.round(x, rounding))) << x;
  }
}

TEST_F(Bounds, ASumHoldsEveryOrder) {
  for (const FloatFormat &format : {fp32, fp16, bf16}) {
    for (int trial = 0; trial < 200; ++trial) {
      std::vector<double> terms(2 + random() % 30);
      for (double &term : terms)
        term = format.round(trial % 2 ? std::round(normal() * 8)
                                      : normal() * std::exp2(between(-4, 4)));
      Sum sum = Sum::ofTerm(FloatRange::of(terms[0]));
      for (double term : std::span(terms).subspan(1))
        sum.add(Sum::ofTerm(FloatRange::of(term)), format);
      for (int order = 0; order < 10; ++order) {
        std::vector<double> left = terms;
        while (left.size() > 1) {
          std::swap(left[random() % left.size()], left.back());
          double taken = left.back();
          left.pop_back();
          double &into = left[order % 2 ? 0 : random() % left.size()];
          into = format.round(into + taken);
        }
        ASSERT_TRUE(sum.range(format).contains(left[0]));
      }
    }
  }
}

TEST_F(Bounds, TheQuickRoundingToSixteenBitsIsTheFormatsOwn) {
  for (const FloatFormat &format : {fp16, bf16}) {
    for (uint64_t bits = 0; bits <= format.largestBits(); bits += bits < 0x7000 ? 7 : 1) {
      double value = format.decode(bits), tie = value + format.ulp(value) / 2;
      for (double x :
           {value, tie, std::nextafter(tie, 0), std::nextafter(tie, infinity), tie * 1e30}) {
        FloatRange range = rounded({-x, x}, format);
        ASSERT_EQ(orderOf(range.low), orderOf(format.round(-x))) << x;
        ASSERT_EQ(orderOf(range.high), orderOf(format.round(x))) << x;
      }
    }
  }
}

TEST_F(Bounds, AnInfiniteEndDoesNotHideTheNumbersBesideIt) {
  FloatRange product = multiply({-infinity, 5}, FloatRange::of(0));
  for (double x : {-0.0, 0.0, notANumber})
    EXPECT_TRUE(product.contains(x)) << x;
  EXPECT_FALSE(product.contains(1));
  const MathFunction &fused = *std::ranges::find(
      mathFunctions(), "math.fma", [](const MathFunction &each) { return each.names[0]; });
  EXPECT_TRUE(
      legalResults(fused, {FloatRange::anything(), FloatRange::of(0), FloatRange::of(3)}, fp16)
          .contains(3));
}

TEST_F(Bounds, AGrainIsTheLowestBitOfAPoint) {
  for (auto [x, grain] : {std::pair{-12.0, 4.0},
                          {0.625, 0.125},
                          {0x1p-1022, 0x1p-1022},
                          {0x1.8p-1022, 0},
                          {0x1p-1030, 0},
                          {-0.0, infinity},
                          {infinity, infinity},
                          {notANumber, 0}})
    EXPECT_EQ(grainOf(FloatRange::of(x)), grain) << x;
  EXPECT_EQ(grainOf({1, 2}), 0);
}

TEST_F(Bounds, SumsThatMayOverflowHoldEveryOrder) {
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> terms(2 + random() % 6);
    for (double &term : terms)
      term = fp16.round((normal() + trial % 3) * 20000);
    Sum sum = Sum::ofTerm(FloatRange::of(terms[0]));
    for (double term : std::span(terms).subspan(1))
      sum.add(Sum::ofTerm(FloatRange::of(term)), fp16);
    for (int order = 0; order < 10; ++order) {
      std::vector<double> left = terms;
      for (; left.size() > 1; left.pop_back()) {
        std::ranges::shuffle(left, random);
        left[0] = fp16.round(left[0] + left.back());
      }
      ASSERT_TRUE(sum.range(fp16).contains(left[0])) << trial;
    }
  }
}

TEST_F(Bounds, AProductHoldsWhatFactorsThatAreNotFiniteMayGive) {
  const FloatRange odd[]{FloatRange::of(infinity),
                         FloatRange::of(-infinity),
                         FloatRange::of(notANumber),
                         FloatRange::anything(),
                         {1, infinity},
                         {1, 2, true},
                         {-0.0, 0.0},
                         {-1, 1}};
  constexpr unsigned depth = 4;
  size_t narrow = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::array<Factor, 2> factors;
    std::array<double, depth> terms{1, 1, 1, 1};
    for (Factor &factor : factors) {
      RangeTable::Editor ranges = factor.ranges.overwrite(depth);
      double *ideals = factor.ideals.overwrite(depth);
      for (unsigned k = 0; k < depth; ++k) {
        FloatRange range = random() % 4 ? FloatRange::of(std::round(normal() * 4))
                                        : odd[random() % std::size(odd)];
        double members[]{range.low, range.high,
                         std::clamp(0.0, std::min(range.low, range.high), range.high)};
        bool isNan = !range.hasNumbers() || (range.mayBeNan && random() % 4 == 0);
        ranges.set(k, range);
        terms[k] *= ideals[k] = isNan ? notANumber : members[random() % 3];
      }
    }
    FloatRange range = ProductBound({1, 1, depth}, factors[0], factors[1], {}).at(0, 0).range(fp32);
    ASSERT_TRUE(range.contains(terms[0] + terms[1] + terms[2] + terms[3])) << trial;
    narrow += !range.isFinite() && !(range.low < range.high);
  }
  EXPECT_GT(narrow, 5000) << "a certain infinity or NaN must stay one";
}

TEST_F(Bounds, Fp8ErrorsHoldWhatTensorCoresGiveAndStayNarrow) {
  constexpr ProductShape shape{8, 16, 128};
  for (int trial = 0; trial < 24; ++trial) {
    const FloatFormat &format = trial % 2 ? e4m3 : e5m2;
    bool isPlain = trial < 2;
    // In the later trials values are spread far, lean to one sign, and some are known only roughly.
    auto matrix = [&](Factor &factor, size_t size) {
      std::vector<float> numbers(size);
      double *ideals = factor.ideals.overwrite(size);
      RangeTable::Editor ranges = factor.ranges.overwrite(size);
      for (size_t i = 0; i < size; ++i) {
        double x =
            isPlain ? normal() : (normal() + trial % 3) * std::exp2(between(-(trial >> 1), 3));
        ideals[i] = numbers[i] = static_cast<float>(format.round(x));
        FloatRange range = FloatRange::of(ideals[i]);
        if (trial > 12 && random() % 64 == 0)
          range.include(format.round(x * between(-2, 2)));
        ranges.set(i, range);
      }
      factor.smallestNormal = format.smallestNormal();
      return numbers;
    };
    Factor a, b;
    std::vector<float> left = matrix(a, 8 * 128), right = matrix(b, 128 * 16), result(8 * 16);
    std::vector<FloatRange> addends;
    for (float &addend : result) {
      addend = static_cast<float>(normal() * std::exp2(isPlain ? 0 : between(-8, 12)));
      addends.push_back({addend - std::abs(addend) * (trial % 4) / 8.0, addend});
    }
    std::vector<double> exact(result.begin(), result.end());
    for (size_t i = 0; i < exact.size(); ++i)
      for (size_t k = 0; k < 128; ++k)
        exact[i] += double{left[i / 16 * 128 + k]} * right[k * 16 + i % 16];
    tensorCoreProduct(Chip::Hopper, format, format, fp32, shape, left.data(), right.data(),
                      result.data());

    Plane<FloatRange> errors =
        fp8Errors(shape, a, b, addends, std::array{Fp8Schedule{true, 128, 32}});
    for (size_t i = 0; i < result.size(); ++i) {
      ASSERT_LE(errors[i].low - 1e-9, result[i] - exact[i]) << trial;
      ASSERT_GE(errors[i].high + 1e-9, result[i] - exact[i]) << trial;
      if (isPlain)
        ASSERT_LT(errors[i].high - errors[i].low, 0.05);
    }
  }
}

} // namespace
} // namespace trisect::tile
