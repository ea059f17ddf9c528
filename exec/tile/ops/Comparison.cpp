// Comparisons, and the choice that follows one.
#include "exec/tile/ops/FloatOp.h"

namespace trisect::tile {
namespace {

/// A set of the ways in which two values can stand. A predicate is the set for which it holds.
using Outcomes = unsigned;
constexpr Outcomes less = 1, equal = 2, greater = 4, unordered = 8;

template <typename Range> Outcomes outcomesOf(const Range &a, const Range &b) {
  return (a.low < b.high ? less : 0) | (a.high > b.low ? greater : 0) |
         (a.low <= b.high && b.low <= a.high ? equal : 0);
}

void boundComparison(Tile &out, size_t index, Outcomes possible, Outcomes predicate) {
  if ((possible & predicate) && (possible & ~predicate))
    out.setBound(index, Bound::of(IntegerRange::anything(1)));
}

TRISECT_INLINE void compareIntegers(const uint64_t *a, const uint64_t *b, uint64_t *__restrict out,
                                    size_t count, uint64_t flip, Outcomes predicate) {
  uint64_t ifLess = (predicate & less) != 0, ifEqual = (predicate & equal) != 0,
           ifGreater = (predicate & greater) != 0;
  for (size_t i = 0; i < count; ++i)
    out[i] = a[i] == b[i] ? ifEqual : (a[i] ^ flip) < (b[i] ^ flip) ? ifLess : ifGreater;
}

void decodeIntegerComparison(Decoder &decoder, const Operation &op) {
  // eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge
  static constexpr Outcomes predicates[] = {equal,   less | greater,  less, less | equal,
                                            greater, greater | equal, less, less | equal,
                                            greater, greater | equal};
  Outcomes predicate = predicates[op.number("predicate")];
  bool isUnsigned = op.number("predicate") >= 6;
  ScalarType type = op.operandType().scalar;
  uint64_t sign = uint64_t{1} << (bitWidth(type) - 1);
  emitElementwise(decoder, op,
                  [=, compare = vectorised<compareIntegers>()](Frame &, const Inputs &in, Tile &out,
                                                               uint64_t *bits) {
                    compare(in.bits(0), in.bits(1), bits, in.size, isUnsigned ? 0 : sign,
                            predicate);
                    for (size_t i = 0; in.hasBounds && i < in.size; ++i) {
                      auto inOrder = [&](size_t operand) -> IntegerRange {
                        IntegerRange range = in[operand].element(i, type).integers();
                        if (!isUnsigned)
                          return range;
                        return range.changesSign()
                                   ? IntegerRange::anything(64)
                                   : IntegerRange{range.low ^ INT64_MIN, range.high ^ INT64_MIN};
                      };
                      boundComparison(out, i, outcomesOf(inOrder(0), inOrder(1)), predicate);
                    }
                  });
}

void decodeFloatComparison(Decoder &decoder, const Operation &op) {
  // false, oeq, ogt, oge, olt, ole, one, ord; then the unordered ones, uno and true
  static constexpr Outcomes ordered[] = {
      0,    equal,        greater,        greater | equal,
      less, less | equal, less | greater, less | equal | greater};
  int64_t number = op.number("predicate");
  Outcomes predicate =
      number < 8 ? ordered[number] : unordered | ordered[number == 15 ? 7 : (number - 7) % 7];
  ScalarType type = op.operandType().scalar;
  bool isSelf = decoder[op.operands[0]] == decoder[op.operands[1]];
  emitElementwise(decoder, op, [=](Frame &, const Inputs &in, Tile &out, uint64_t *bits) {
    std::vector<double> a(in.size), b(in.size);
    decodeNumbers(type, in.bits(0), a.data(), in.size);
    decodeNumbers(type, in.bits(1), b.data(), in.size);
    for (size_t i = 0; i < in.size; ++i)
      bits[i] = (predicate & (a[i] < b[i]    ? less
                              : a[i] > b[i]  ? greater
                              : a[i] == b[i] ? equal
                                             : unordered)) != 0;
    for (size_t i = 0; in.hasBounds && i < in.size; ++i) {
      FloatRange x = in[0].element(i, type).floats(), y = in[1].element(i, type).floats();
      Outcomes possible = x.mayBeNan || y.mayBeNan ? unordered : 0;
      if (x.hasNumbers() && y.hasNumbers())
        possible |= isSelf ? equal : outcomesOf(x, y);
      boundComparison(out, i, possible, predicate);
    }
  });
}

/// A test of a float's class, which may be open only if the operand is.
OpDefinition classTest(bool (*test)(double)) {
  return elementwise([test](Decoder &decoder, const Operation &op) {
    requireKinds(decoder, op, "fi");
    emitElementwise(decoder, op,
                    [test, type = op.operandType().scalar](Frame &, const Inputs &in, Tile &out,
                                                           uint64_t *bits) {
                      for (size_t i = 0; i < in.size; ++i) {
                        Element element = in[0].element(i, type);
                        bits[i] = test(element.value());
                        FloatRange range = element.floats();
                        for (double x : {range.low, range.high, 0.0, notANumber, -notANumber})
                          if (element.bound.isSet && range.contains(x) && test(x) != (bits[i] != 0))
                            out.setBound(i, Bound::of(IntegerRange{0, 1}));
                      }
                    });
  });
}

/// Where the condition could go either way, both sides are legal.
void boundOpenChoice(Tile &out, size_t index, const Tile &rejected, ScalarType type) {
  Element chosen = out.element(index, type), other = rejected.element(index, type);
  if (!out.sums.empty() || !rejected.sums.empty()) {
    // A later addition can see no more than either side shows.
    FloatRange visible = out.addend(index, type);
    visible.include(rejected.addend(index, type));
    out.setSum(index, {Sum::Kind::Product, visible});
  }
  out.setBound(index, rejected.originAt(index) ? chosen.anything() : chosen.joinedWith(other));
}

void decodeSelect(Decoder &decoder, const Operation &op) {
  const ValueType &type = op.resultType();
  bool holdsElements =
      type.kind == ValueType::Kind::Number || type.kind == ValueType::Kind::Pointer;
  decoder.emit([slots = decoder[op.operands], result = decoder.define(op.results[0]), holdsElements,
                scalar = type.scalar](Frame &frame) {
    const Tile &condition = frame[slots[0]];
    Tile &out = frame[result];
    if (!holdsElements ||
        (condition.size() == 1 && !condition.originAt(0) && !condition.isLoose(0))) {
      out = frame[slots[frame.steering(slots[0], 1, "used to choose an address") ? 1 : 2]];
      return;
    }
    Inputs in(frame, slots);
    out.blend(in.bits(0), in[1], in[2]);
    for (size_t i = 0; i < in[0].undefined.size(); ++i)
      if (in[0].undefined[i])
        out.setOrigin(i, in[0].undefined[i]);
    for (size_t i = 0; i < in[0].bounds.size(); ++i)
      if (in[0].isLoose(i))
        boundOpenChoice(out, i, in[in.bits(0)[i] ? 2 : 1], scalar);
  });
}

} // namespace

void addComparisonOps(OpTable &ops) {
  ops["arith.cmpi"] = elementwise(decodeIntegerComparison);
  ops["arith.cmpf"] = elementwise(decodeFloatComparison);
  ops["arith.select"] = {decodeSelect, OpDefinition::Kind::Forwarding};
  ops["__nv_isnanf"] = ops["__nv_isnand"] = classTest([](double x) { return std::isnan(x); });
  ops["__nv_isinff"] = ops["__nv_isinfd"] = classTest([](double x) { return std::isinf(x); });
  ops["__nv_finitef"] = ops["__nv_isfinited"] =
      classTest([](double x) { return std::isfinite(x); });
  ops["__nv_signbitf"] = ops["__nv_signbitd"] = classTest([](double x) { return std::signbit(x); });
}

} // namespace trisect::tile
