// Correctly rounded arithmetic. Its results vary only by fusing, and by the regrouping of sums.
#include "exec/bounds/Chains.h"
#include "exec/tile/ops/FloatOp.h"
#include "exec/tile/ops/Promises.h"

namespace trisect::tile {
namespace {

using Kind = Sum::Kind;

double plus(double a, double b, double) { return a + b; }
double minus(double a, double b, double) { return a - b; }
double times(double a, double b, double) { return a * b; }
double negative(double a, double, double) { return -a; }
double magnitude(double a, double, double) { return std::abs(a); }

TRISECT_INLINE double maximum(double a, double b, double) {
  return a != a ? a : b != b ? b : larger(a, b);
}
TRISECT_INLINE double maxNumber(double a, double b, double) {
  return a != a ? b : b != b ? a : larger(a, b);
}
TRISECT_INLINE double minimum(double a, double b, double) { return -maximum(-a, -b, 0); }
TRISECT_INLINE double minNumber(double a, double b, double) { return -maxNumber(-a, -b, 0); }

/// What the bounds of an op depend on, besides its operands.
struct Context {
  FloatFormat format;
  /// It is inside a combiner.
  bool isRegrouped;
  /// Its operands are one value.
  bool isOnSelf;
  /// The case lets an addition take a product before it is rounded.
  bool fuses;
};

TRISECT_INLINE FloatRange maximumRange(const FloatRange &a, const FloatRange &b) {
  bool mayBeNan = a.mayBeNan || b.mayBeNan;
  if (!a.hasNumbers() || !b.hasNumbers())
    return {.mayBeNan = mayBeNan};
  return {larger(a.low, b.low), larger(a.high, b.high), mayBeNan};
}

TRISECT_INLINE FloatRange maxNumberRange(const FloatRange &a, const FloatRange &b) {
  FloatRange result = maximumRange(a, b);
  if (a.mayBeNan)
    result.include(b);
  if (b.mayBeNan)
    result.include(a);
  result.mayBeNan = a.mayBeNan && b.mayBeNan;
  // LLVM may give either of two zeros.
  if (a.hasZero() && b.hasZero()) [[unlikely]]
    for (double zero : {-0.0, 0.0})
      if (a.contains(zero) || b.contains(zero))
        result.include(zero);
  return result;
}

/// The product before rounding, which in fp64 lies between two doubles.
TRISECT_INLINE FloatRange unroundedProduct(const FloatRange &a, const FloatRange &b,
                                           const FloatFormat &format) {
  FloatRange product = multiply(a, b);
  // What a smaller product loses may itself underflow, and so look like nothing.
  constexpr double leastTelling = 0x1p-968;
  bool isExact =
      format != fp64 || (a.isPoint() && b.isPoint() && std::fma(a.low, b.low, -product.low) == 0 &&
                         (std::abs(product.low) >= leastTelling || a.low == 0 || b.low == 0));
  return isExact ? product : detail::unpacked(widened(product, fp64, 1));
}

/// Inside a combiner the same step could come at another place in the order, and round otherwise.
TRISECT_INLINE FloatRange roundedAnywhere(const FloatRange &exact, const FloatFormat &format,
                                          bool isRegrouped) {
  FloatRange result = rounded(exact, format);
  if (isRegrouped && !(exact.isPoint() && result.low == exact.low))
    return detail::unpacked(widened(result, format, 1));
  return result;
}

TRISECT_INLINE bool isExactly(const FloatRange &range, double value) {
  return range.isPoint() && range.low == value;
}

TRISECT_INLINE FloatRange ofSum(const FloatOperands &in, Sum &sum, const Context &op) {
  const FloatFormat &format = op.format;
  if (op.isRegrouped || in.kind(0) == Kind::Chain || in.kind(1) == Kind::Chain) {
    sum = in.chain(0);
    sum.add(in.chain(1), format);
    return sum.range(format);
  }
  FloatRange a = in.addend(0), b = in.addend(1), exact = add(a, b, format);
  // The compiler may drop an addition of zero, and fuse across it.
  if ((in.kind(0) == Kind::Product && isExactly(b, 0)) ||
      (in.kind(1) == Kind::Product && isExactly(a, 0)))
    sum = {Kind::Product, exact};
  return rounded(exact, format);
}

template <bool Subtracts> struct UsualSum {
  static constexpr bool makesProducts = true;
  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand b, const auto &round,
                                          const Context &) {
    Ends exact = ends::add(a.addend, Subtracts ? -b.addend : b.addend);
    bool addsZero = (a.isProduct & b.addend.isExactly(0)) | (b.isProduct & a.addend.isExactly(0));
    bool isUsual = a.addend.isFinite() | b.addend.isFinite();
    return {round.nearest(exact), isUsual, addsZero, exact};
  }
};

void boundUsualChains(const FloatChunk &chunk, Marks &isDone, const Context &op) {
  std::array<ChainBuffer, 2> buffers;
  addChains(readChains(chunk.in[0], chunk.count, buffers[0]),
            readChains(chunk.in[1], chunk.count, buffers[1]), chunk.count, op.format, chunk.bounds,
            chunk.sums, isDone);
  std::fill_n(chunk.sums.tags, chunk.count, SumFormat::IsChain);
  const uint8_t *a = chunk.in[0].sums.tags, *b = chunk.in[1].sums.tags;
  if (!op.isRegrouped)
    for (size_t i = 0, count = chunk.count; i < count; ++i)
      isDone[i] &= ((a[i] | b[i]) & SumFormat::IsChain) != 0;
}

decltype(FloatOp::boundUsual) usualBoundsOfSums(const Context &op) {
  if (!ends::isUsual(op.format))
    return nullptr;
  return [op, boundPairs = usualBoundsFrom<2, UsualSum<false>>(op)](const FloatChunk &chunk,
                                                                    Marks &isDone) {
    uint8_t tags =
        anyOf(chunk.in[0].sums.tags, chunk.count) | anyOf(chunk.in[1].sums.tags, chunk.count);
    if (op.isRegrouped || tags & SumFormat::IsChain)
      boundUsualChains(chunk, isDone, op);
    else
      boundPairs(chunk, isDone);
  };
}

TRISECT_INLINE FloatRange ofDifference(const FloatOperands &in, Sum &sum, const Context &op) {
  FloatRange a = in.addend(0), b = in.addend(1), exact = add(a, -b, op.format);
  // Older front ends negate by subtracting from zero.
  if ((in.kind(0) == Kind::Product && isExactly(b, 0)) ||
      (in.kind(1) == Kind::Product && isExactly(a, 0)))
    sum = {Kind::Product, exact};
  return roundedAnywhere(exact, op.format, op.isRegrouped);
}

TRISECT_INLINE FloatRange ofProduct(const FloatOperands &in, Sum &sum, const Context &op) {
  auto [format, isRegrouped, isSquare, fuses] = op;
  FloatRange a = isSquare ? absolute(in[0]) : in[0], b = isSquare ? a : in[1];
  FloatRange exact = unroundedProduct(a, b, format);
  FloatRange result =
      roundedAnywhere(format == fp64 && !isRegrouped ? multiply(a, b) : exact, format, isRegrouped);
  exact.include(result);
  // The compiler may drop a factor of one, and fuse or regroup across it.
#pragma GCC unroll 2
  for (size_t operand = 0; operand < 2; ++operand) {
    FloatRange factor = operand == 0 ? b : a;
    if (in.kind(operand) == Kind::Chain && isExactly(factor, 1)) {
      sum = in.chain(operand);
      return result;
    }
    if (in.kind(operand) == Kind::Product && isExactly(absolute(factor), 1))
      exact.include(multiply(in.addend(operand), factor));
  }
  if (fuses)
    sum = {Kind::Product, exact};
  return result;
}

struct UsualProduct {
  static constexpr bool makesProducts = true;
  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand b, const auto &round,
                                          const Context &op) {
    Ends x = ends::choose(op.isOnSelf, ends::absolute(a.range), a.range);
    Ends y = ends::choose(op.isOnSelf, x, b.range);
    Ends exact = ends::multiply(x, y), range = round.nearest(exact);
    auto isUnit = [](Ends factor) __attribute__((always_inline)) {
      return (factor.low == factor.high) & (std::abs(factor.low) == 1);
    };
    bool mayBeDropped =
        ((a.isProduct | a.isChain) & isUnit(y)) | ((b.isProduct | b.isChain) & isUnit(x));
    bool isUsual = ends::canMultiply(x, y) & !mayBeDropped;
    return {range, isUsual, op.fuses, ends::join(exact, range)};
  }
};

TRISECT_INLINE FloatRange ofNegative(const FloatOperands &in, Sum &sum, const Context &) {
  if (in.kind(0) == Kind::Product)
    sum = {Kind::Product, -in.addend(0)};
  return -in[0];
}

struct UsualNegative {
  static constexpr bool makesProducts = true;
  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand, const auto &,
                                          const Context &) {
    return {-a.range, true, a.isProduct, -a.addend};
  }
};

TRISECT_INLINE FloatRange ofMagnitude(const FloatOperands &in, Sum &, const Context &) {
  return absolute(in[0]);
}

struct UsualMagnitude {
  static constexpr bool makesProducts = false;
  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand, const auto &,
                                          const Context &) {
    return {ends::absolute(a.range)};
  }
};

/// For an op that gives one of its operands. The minimum is the maximum upside down.
template <auto OfMaximum, bool IsMinimum>
TRISECT_INLINE FloatRange ofChoice(const FloatOperands &in, Sum &, const Context &) {
  return IsMinimum ? -OfMaximum(-in[0], -in[1]) : OfMaximum(in[0], in[1]);
}

template <bool GivesEitherZero, bool IsMinimum> struct UsualChoice {
  static constexpr bool makesProducts = false;
  TRISECT_INLINE static UsualResult apply(UsualOperand first, UsualOperand second, const auto &,
                                          const Context &) {
    Ends a = IsMinimum ? -first.range : first.range, b = IsMinimum ? -second.range : second.range;
    Ends range{ends::larger(a.low, b.low), ends::larger(a.high, b.high)};
    if constexpr (GivesEitherZero) {
      double eitherZero = std::copysign(range.low, ends::smaller(a.low, b.low));
      range.low = a.hasZero() & b.hasZero() ? eitherZero : range.low;
    }
    return {IsMinimum ? -range : range};
  }
};

FloatRange ofClamped(const FloatOperands &in, Sum &, bool keepsNan) {
  auto ofMaximum = keepsNan ? maximumRange : maxNumberRange;
  FloatRange result = -ofMaximum(-ofMaximum(in[0], in[1]), -in[2]);
  // Limits of ±x become `min.xorsign.abs`, where a NaN's sign picks the limit.
  if (!keepsNan && in[0].mayBeNan)
    result.include(in[2]);
  if (in[1].hasZero() && in[2].hasZero())
    result.include({-0.0, 0.0});
  return result;
}

/// `Range` bounds what `Function` computes, and `Usual` is the same for usual ranges.
template <auto Function, auto Range, typename Usual, size_t Arity = 2>
void decodeArithmetic(Decoder &decoder, const Operation &op) {
  ScalarType type = op.resultType().scalar;
  Context context{formatOf(type), decoder.combinerDepth > 0,
                  decoder[op.operands.front()] == decoder[op.operands.back()],
                  decoder.options.fusesMultiplyAdd};
  FloatOp definition{.bound = boundsFrom<Arity, Range>(context),
                     .keepsExactness = !context.isRegrouped || Function != plus};
  computeInVectors<Function>(definition, op);
  constexpr bool rounds = Function == minus || Function == times;
  if constexpr (Function == plus)
    definition.boundUsual = usualBoundsOfSums(context);
  else if (!rounds || !context.isRegrouped)
    definition.boundUsual = usualBoundsFrom<Arity, Usual>(context);
  emitFloatOp(decoder, op, std::move(definition));
}

/// The language leaves a clamp undefined if its limits are crossed or NaN. Only the reference
/// checks, since where that is in doubt a later stage may come down on either side.
void emitLimitCheck(Decoder &decoder, const Operation &op) {
  emitPromise(decoder, "a clamp's limits are crossed or NaN",
              [slots = decoder[op.operands], result = decoder[op.results[0]],
               type = op.resultType().scalar](Frame &frame) {
                Inputs in(frame, slots);
                Tile &out = frame[result];
                for (size_t i = 0; i < in.size; ++i) {
                  FloatRange low = in[1].element(i, type).floats(),
                             high = in[2].element(i, type).floats();
                  bool mayBeNan = low.mayBeNan || high.mayBeNan;
                  if (out.originAt(i) || (!mayBeNan && low.high <= high.low))
                    continue;
                  if (!low.hasNumbers() || !high.hasNumbers() || low.low > high.high) {
                    out.setOrigin(i, frame.here());
                    continue;
                  }
                  // Crossed limits give one of themselves.
                  Element clamped = out.element(i, type);
                  clamped.bound = clamped.joinedWith(in[1].element(i, type));
                  clamped.bound = clamped.joinedWith(in[2].element(i, type));
                  out.setBound(i, mayBeNan ? clamped.anything() : clamped.bound);
                }
              });
}

void decodeClamp(Decoder &decoder, const Operation &op) {
  bool keepsNan = op.number("propagateNan") != 0;
  emitFloatOp(decoder, op,
              {scalarKernel([keepsNan](double x, double low, double high) {
                 return keepsNan ? minimum(maximum(x, low, 0), high, 0)
                                 : minNumber(maxNumber(x, low, 0), high, 0);
               }),
               boundsFrom<3, ofClamped>(keepsNan)});
  if (decoder.options.isReference)
    emitLimitCheck(decoder, op);
}

/// Only the mixed types, which no modelled target has, differ from the plain ops.
void decodePacked(Decoder &decoder, const Operation &op) {
  static constexpr const char *plainOps[] = {"arith.addf", "arith.subf",    "arith.mulf",
                                             "math.fma",   "arith.minnumf", "arith.maxnumf"};
  const ValueType &type = op.resultType();
  for (Value operand : op.operands)
    if (operand.type->scalar != type.scalar || operand.type->shape != type.shape ||
        type.width() < 16)
      decoder.unsupported("packed arithmetic on mixed types, or on fewer than 16 bits");
  decoder.decodeAs(opTable().at(plainOps[op.number("op_kind")]), op);
}

} // namespace

void findRowExtremes(const Tile &matrix, size_t columns, Extreme extreme, bool isReference,
                     Tile &out) {
  // The minimum is the maximum upside down.
  double sign = extreme.isMinimum ? -1 : 1;
  auto choose = extreme.keepsNan ? maximum : maxNumber;
  auto chooseRange = extreme.keepsNan ? maximumRange : maxNumberRange;
  auto turned = [&](const FloatRange &range) { return extreme.isMinimum ? -range : range; };
  auto term = [&](double x) { return sign * (extreme.ofMagnitudes ? std::abs(x) : x); };
  uint64_t *bits = out.reset(matrix.size() / columns);
  for (size_t row = 0; row < out.size(); ++row) {
    double value = 0, ideal = 0;
    FloatRange range;
    for (size_t column = 0, i = row * columns; column < columns; ++column, ++i) {
      Element x = matrix.element(i, ScalarType::F32);
      FloatRange next = turned(extreme.ofMagnitudes ? absolute(x.floats()) : x.floats());
      value = column ? choose(value, term(x.value()), 0) : term(x.value());
      ideal = column ? choose(ideal, term(x.ideal()), 0) : term(x.ideal());
      range = column ? chooseRange(range, next) : next;
      if (matrix.originAt(i))
        out.setOrigin(row, matrix.originAt(i));
      if (!matrix.nodes.empty() && value == term(x.value()))
        out.nodes.edit(out.size())[row] = matrix.nodes[i];
    }
    bits[row] = value != value ? fp32.nanBits() : fp32.encode(sign * value);
    if (isReference)
      out.setBound(row, Bound::of(turned(range), sign * ideal));
  }
}

void addFloatOps(OpTable &ops) {
  ops["arith.addf"] = elementwise(decodeArithmetic<plus, ofSum, UsualSum<false>>, associative);
  ops["arith.subf"] = elementwise(decodeArithmetic<minus, ofDifference, UsualSum<true>>);
  ops["arith.mulf"] = elementwise(decodeArithmetic<times, ofProduct, UsualProduct>, associative);
  ops["arith.negf"] = elementwise(decodeArithmetic<negative, ofNegative, UsualNegative, 1>);
  ops["math.absf"] = elementwise(decodeArithmetic<magnitude, ofMagnitude, UsualMagnitude, 1>);
  ops["arith.maximumf"] = elementwise(
      decodeArithmetic<maximum, ofChoice<maximumRange, false>, UsualChoice<false, false>>,
      associative);
  ops["arith.minimumf"] =
      elementwise(decodeArithmetic<minimum, ofChoice<maximumRange, true>, UsualChoice<false, true>>,
                  associative);
  ops["arith.maxnumf"] = elementwise(
      decodeArithmetic<maxNumber, ofChoice<maxNumberRange, false>, UsualChoice<true, false>>,
      associative);
  ops["arith.minnumf"] = elementwise(
      decodeArithmetic<minNumber, ofChoice<maxNumberRange, true>, UsualChoice<true, true>>,
      associative);
  ops["ttng.packed_arith"] = elementwise(decodePacked);
  ops["tt.clampf"] = elementwise(decodeClamp);
  for (auto [function, same] :
       {std::pair{"__nv_fmax", "arith.maxnumf"}, {"__nv_fmin", "arith.minnumf"}})
    for (const char *suffix : {"", "f"})
      ops[std::string(function) + suffix] =
          elementwise([definition = ops.at(same)](Decoder &decoder, const Operation &op) {
            requireKinds(decoder, op, "fff");
            decoder.decodeAs(definition, op);
          });
}

} // namespace trisect::tile
