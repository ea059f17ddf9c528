// Checks the rules against the machine: whatever it computes from operands within their ranges must
// be within the range of the result.
#include "exec/ranges/InlineAsm.h"
#include "exec/ranges/Patterns.h"

#include <gmock/gmock.h>

#include <random>

namespace trisect::ranges {
namespace {

using enum ScalarType;
using simt::nvidia::InlineAsm;
using tile::Bound;
using tile::Element;
using Columns = std::vector<std::vector<uint64_t>>;

std::vector<std::pair<uint64_t, uint64_t>> runsOf(const Patterns &patterns) {
  std::vector<std::pair<uint64_t, uint64_t>> runs;
  for (Run run : patterns.runs())
    runs.emplace_back(run.low, run.high);
  return runs;
}

using testing::ElementsAre;
using testing::Pair;

TEST(Patterns, ARangeAcrossZeroIsTwoRuns) {
  Patterns floats = Patterns::of(FloatRange{-1, 2}, fp16);
  EXPECT_THAT(runsOf(floats), ElementsAre(Pair(0, 0x4000), Pair(0x8000, 0xbc00)));
  EXPECT_EQ(floats.floats(fp16).low, -1);
  EXPECT_FALSE(floats.floats(fp16).mayBeNan);
  EXPECT_THAT(runsOf(Patterns::of(tile::IntegerRange{-1, 2}, 16)),
              ElementsAre(Pair(0, 2), Pair(0xffff, 0xffff)));
}

TEST(Patterns, TooManyRunsFillTheNarrowestGap) {
  Patterns patterns;
  for (uint64_t bits : {100, 0, 300, 203, 200, 1})
    patterns.include(Patterns(bits));
  EXPECT_THAT(runsOf(patterns),
              ElementsAre(Pair(0, 1), Pair(100, 100), Pair(200, 203), Pair(300, 300)));
}

TEST(Patterns, ALowByteWrapsAround) {
  Patterns word(ranges::Run{0x1fe, 0x201});
  EXPECT_THAT(runsOf(word.slice(0, 8)), ElementsAre(Pair(0, 1), Pair(0xfe, 0xff)));
  EXPECT_THAT(runsOf(word.slice(8, 8)), ElementsAre(Pair(1, 2)));
}

/// Code that makes `$0` of `$1`, `$2` and `$3`, with 16-bit `h` and `g`, 32-bit `r` and `s`, 64-bit
/// `d`, and the predicate `p` to spare.
struct Code {
  Code(const std::string &text, ScalarType from, ScalarType to)
      : from(from), to(to),
        code("{ .reg .b16 h, g; .reg .b32 r, s; .reg .b64 d; .reg .pred p; " + text + "; }",
             fmt::format("={0},{1},{1},{1}", letterOf(to), letterOf(from)), {}) {}

  static char letterOf(ScalarType type) { return "hrl"[byteSize(type) / 4]; }

  std::vector<Element> bound(const std::vector<std::array<Element, 3>> &rows) const {
    Columns columns(3);
    for (const auto &row : rows)
      for (size_t input = 0; input < 3; ++input)
        columns[input].push_back(row[input].bits);
    std::vector<Element> results(rows.size(), {to});
    auto set = [&](size_t row, AsmRow &registers) {
      for (size_t input = 0; input < 3; ++input)
        registers.set(input, 0, rows[row][input], {});
    };
    auto get = [&](size_t row, AsmRow &registers) {
      results[row].bound = registers.get(0, 0, to).first;
    };
    columns = runBounded(code, columns, rows.size(), true, set, get, /*time=*/0);
    for (size_t row = 0; row < rows.size(); ++row)
      results[row].bits = columns[0][row];
    return results;
  }

  ScalarType from, to;
  InlineAsm code;
};

class Operands {
public:
  explicit Operands(ScalarType type) : type(type), width(bitWidth(type)) {}

  /// Often a point, and often at an edge: zero, a power of two, or the end of the numbers.
  Element next() {
    uint64_t first = nearEdge(), last = random() % 8 ? step(first) : nearEdge();
    Element a{type, first}, b{type, last};
    return {type, first, random() % 4 ? a.joinedWith(b) : Bound{}};
  }

  uint64_t within(const Element &element) {
    Patterns patterns = Patterns::of(element);
    Run run = patterns.runs()[random() % patterns.runs().size()];
    uint64_t span = run.high - run.low, choice = random() % 4;
    return choice == 0 ? run.low : choice == 1 || !span ? run.high : run.low + random() % span;
  }

private:
  uint64_t step(uint64_t bits) {
    uint64_t size = random() & lowBits(random() % (width - 4));
    return (random() % 2 ? bits + size : bits - size) & lowBits(width);
  }

  uint64_t nearEdge() {
    constexpr double edges[] = {0, 0.6, 1, 3, 100, 255, 65504, infinity};
    double edge = edges[random() % std::size(edges)] * (random() % 2 ? 1 : -1);
    uint64_t bits = isFloat(type)      ? formatOf(type).encode(edge)
                    : std::isinf(edge) ? uint64_t{1} << (width - 1)
                                       : static_cast<int64_t>(edge) & lowBits(width);
    return random() % 2 ? step(bits) : bits;
  }

  ScalarType type;
  unsigned width;
  std::mt19937_64 random{1};
};

void expectSound(const std::string &text, ScalarType from, ScalarType to) {
  static const char *const asked = std::getenv("TRISECT_RANGE_ROWS");
  const size_t rows = asked ? std::stoul(asked) : 96;
  constexpr size_t tries = 8;
  Code code(text, from, to);
  Operands operands(from);
  std::vector<std::array<Element, 3>> inputs(rows);
  Columns columns(3);
  for (auto &row : inputs) {
    for (size_t input = 0; input < 3; ++input) {
      row[input] = operands.next();
      for (size_t i = 0; i < tries; ++i)
        columns[input].push_back(operands.within(row[input]));
    }
  }
  std::vector<Element> legal = code.bound(inputs);
  std::vector<uint64_t> results = code.code.run(columns, rows * tries)[0];
  for (size_t i = 0; i < results.size(); ++i)
    ASSERT_TRUE(legal[i / tries].admits(results[i]))
        << fmt::format("{} gives {:x} of {:x}, {:x} and {:x}", text, results[i], columns[0][i],
                       columns[1][i], columns[2][i]);
}

TEST(Rules, HoldForFloatArithmetic) {
  for (const char *op : {"add", "sub.rz", "mul", "mul.rn.ftz", "add.sat", "div.rn", "div.full",
                         "div.approx.ftz", "min", "max.NaN", "min.xorsign.abs", "copysign"})
    expectSound(fmt::format("{}.f32 $0, $1, $2", op), F32, F32);
  for (const char *op : {"neg", "abs.ftz", "sqrt.rn", "rcp.rn", "rcp.approx", "rsqrt.approx",
                         "ex2.approx.ftz", "lg2.approx", "sin.approx", "cos.approx", "tanh.approx"})
    expectSound(fmt::format("{}.f32 $0, $1", op), F32, F32);
  expectSound("mul.f32 $0, $1, $1", F32, F32);
  expectSound("fma.rn.f32 $0, $1, $2, $3", F32, F32);
  expectSound("fma.rm.f64 $0, $1, $2, $3", F64, F64);
  expectSound("rcp.approx.ftz.f64 $0, $1", F64, F64);
  expectSound("fma.rn.relu.f16 $0, $1, $2, $3", F16, F16);
  expectSound("mul.ftz.f16 h, $1, $2; sub.ftz.f16 $0, $3, h", F16, F16);
  expectSound("ex2.approx.ftz.bf16 $0, $1", BF16, BF16);
}

TEST(Rules, HoldForConversions) {
  expectSound("cvt.rzi.s32.f32 $0, $1", F32, I32);
  expectSound("cvt.rni.u16.f32 $0, $1", F32, I16);
  expectSound("cvt.rn.f32.s32 $0, $1", I32, F32);
  expectSound("cvt.rz.f16.u64 $0, $1", I64, F16);
  expectSound("cvt.rn.f32.f64 $0, $1", F64, F32);
  expectSound("cvt.rmi.f32.f32 $0, $1", F32, F32);
  expectSound("cvt.rn.tf32.f32 $0, $1", F32, F32);
  expectSound("cvt.s64.s16 $0, $1", I16, I64);
  expectSound("cvt.rn.satfinite.e4m3x2.f32 h, $1, $2; cvt.rn.f16x2.e4m3x2 r, h; mov.b32 {$0, g}, r",
              F32, F16);
}

TEST(Rules, HoldForIntegersAndForTheBitsOfFloats) {
  for (ScalarType from : {I32, F32}) {
    for (const char *op : {"add.s32", "sub.s32", "mul.lo.s32", "mul.hi.u32", "div.s32", "rem.u32",
                           "min.u32", "max.s32", "and.b32", "or.b32", "xor.b32"})
      expectSound(fmt::format("{} $0, $1, $2", op), from, I32);
    for (const char *text :
         {"shl.b32 $0, $1, 1", "shl.b32 $0, $1, 23", "shr.s32 $0, $1, 8", "shr.u32 $0, $1, 16",
          "and.b32 r, $2, 31; shr.u32 $0, $1, r", "and.b32 $0, $1, 0xff800000",
          "and.b32 r, $1, 0x7fffff; or.b32 $0, r, 0x3f800000", "prmt.b32 $0, $1, $2, 0xb541",
          "bfe.s32 $0, $1, 20, 9", "bfi.b32 $0, $1, $2, 8, 16", "shf.l.wrap.b32 $0, $1, $2, 12",
          "clz.b32 $0, $1", "set.lt.u32.u32 $0, $1, $2", "set.geu.u32.f32 $0, $1, $2",
          "mov.b32 {h, g}, $1; add.s16 h, h, g; max.s16 g, h, 7; mov.b32 $0, {g, h}"})
      expectSound(text, from, I32);
  }
}

/// Like libdevice's functions, it takes one of two formulas by a branch, and one by a guard.
constexpr const char *branching = R"(
  abs.f32 r, $1; setp.ge.f32 p, r, 0f3F19999A; @p bra LARGE;
  mul.rn.f32 s, r, r; setp.lt.f32 p, $1, 0f00000000; @p neg.f32 s, s; bra DONE;
  LARGE: mul.rn.f32 s, r, 0f3F19999A;
  DONE: add.rn.f32 $0, s, $2)";

TEST(Rules, HoldForChoices) {
  expectSound("setp.gt.f32 p, $1, $2; selp.f32 $0, $1, $3, p", F32, F32);
  expectSound(branching, F32, F32);
  expectSound("mov.b32 $0, 0; mov.b32 r, $1; AGAIN: add.s32 $0, $0, 1; shr.u32 r, r, 3;"
              "setp.ne.u32 p, r, 0; @p bra AGAIN",
              I32, I32);
}

Element between(double low, double high) {
  return {F32, fp32.encode(low), Bound::of({fp32.round(low), fp32.round(high)}, low)};
}

FloatRange rangeOf(const std::string &text, Element a, Element b = {F32}, Element c = {F32}) {
  return Code(text, F32, F32).bound({{a, b, c}})[0].floats();
}

TEST(Rules, BothWaysOfABranchAreJoined) {
  FloatRange range = rangeOf(branching, between(0.59, 0.61));
  EXPECT_NEAR(range.low, 0.59 * 0.59, 1e-6);
  EXPECT_NEAR(range.high, 0.61 * 0.61, 1e-6);
}

TEST(Rules, RangesSurvivePackingAndTricksOnExponents) {
  FloatRange half = rangeOf("cvt.rn.f16x2.f32 r, $1, $2; xor.b32 r, r, 0x80008000;"
                            "prmt.b32 r, r, r, 0x1032; mov.b32 {h, g}, r; cvt.f32.f16 $0, g",
                            between(100, 200), between(-1, 2));
  EXPECT_EQ(std::pair(half.low, half.high), std::pair(-2.0, 1.0));
  FloatRange fraction = rangeOf("sub.s32 r, $1, 0x3f2aaaab; and.b32 r, r, 0xff800000;"
                                "sub.s32 $0, $1, r",
                                between(15, 17));
  EXPECT_EQ(std::pair(fraction.low, fraction.high), std::pair(15.0 / 16, 17.0 / 16));
}

} // namespace
} // namespace trisect::ranges
