// Ops and library calls whose tolerance is in bounds/Tolerance.cpp.
#include "exec/bounds/Exponential.h"
#include "exec/bounds/FunctionRanges.h"
#include "exec/bounds/Ocml.h"
#include "exec/tile/ops/FloatOp.h"

namespace trisect::tile {
namespace {

using function_ranges::quotient;
using function_ranges::reciprocalRoot;
using function_ranges::root;

struct Call {
  const MathFunction *function;
  FloatFormat format;
  bool mayFlush;
  Tolerance tolerance = function->single;
};

template <size_t Arity>
TRISECT_INLINE FloatRange ofCall(const FloatOperands &in, Sum &, const Call &call) {
  MathFunction::Operands operands{FloatRange::of(0), FloatRange::of(0), FloatRange::of(0)};
#pragma GCC unroll 3
  for (size_t i = 0; i < Arity; ++i)
    operands[i] = call.mayFlush ? maybeFlushed(in[i], call.format) : in[i];
  FloatRange results = legalResults(*call.function, operands, call.format);
  if (!call.mayFlush || call.format != fp32)
    return results;
  if (call.function->whenFlushing) [[unlikely]]
    results.include(call.function->whenFlushing({in[0], operands[1], operands[2]}, results));
  return withFlushedResult(results);
}

/// For a function that only rises or only falls, at least from zero on.
template <auto Function, bool Rises, bool TakesNegatives> struct MonotoneTruth {
  TRISECT_INLINE static UsualResult of(Ends x, Ends) {
    double atLow = Function(x.low, 0, 0), atHigh = Function(x.high, 0, 0);
    return {Rises ? Ends{atLow, atHigh} : Ends{atHigh, atLow}, TakesNegatives || x.low > 0};
  }
};

struct QuotientTruth {
  TRISECT_INLINE static UsualResult of(Ends dividend, Ends divisor) {
    Ends x = ends::choose(divisor.low > 0, dividend, -dividend);
    Ends y = ends::choose(divisor.low > 0, divisor, -divisor);
    // Beyond this, `div.approx` flushes.
    bool isUsual = x.isFinite() & (y.low > 0) & (y.high <= 0x1p126);
    return {{x.low / (std::signbit(x.low) ? y.low : y.high),
             x.high / (std::signbit(x.high) ? y.high : y.low)},
            isUsual};
  }
};

/// As `ofCall`, for a tolerance that is only in ulps.
template <typename Truth> struct UsualCall {
  static constexpr bool makesProducts = false;

  TRISECT_INLINE static Ends flushed(Ends x, double below) {
    return {(x.low > 0) & (x.low < below) ? 0.0 : x.low,
            (x.high < 0) & (x.high > -below) ? -0.0 : x.high};
  }

  TRISECT_INLINE static double raised(double x, double ulps) {
    const ends::Rounder<true> single(fp32);
    double moved = x + (ulps + 0.5) * single.ulp(x * (1 + single.epsilon));
    moved = (x < 0) & (moved >= 0) ? -0.0 : moved;
    return (x != 0) & (std::abs(x) < infinity) ? single.nearest(moved) : x;
  }

  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand b, const auto &round,
                                          const Call &call) {
    double leastKept =
        call.mayFlush & (round.epsilon == fp32.epsilon()) ? fp32.smallestNormal() : 0;
    Ends x = flushed(a.range, leastKept);
    UsualResult truth = Truth::of(x, flushed(b.range, leastKept));
    double ulps =
        call.tolerance.ulps + call.tolerance.ulpsPerUnit * ends::min(x.largestMagnitude(), 128);
    Ends range =
        round.nearest(Ends{-raised(-truth.range.low, ulps), raised(truth.range.high, ulps)});
    bool isUsual = truth.isUsual & truth.range.isValid();
    return {flushed(range, leastKept * (1 + fp32.epsilon())), isUsual};
  }
};

/// Returns whether the function is this one, and if so has the op use its forms for vectors.
template <auto Function, typename Truth, size_t Arity = 1>
bool useVectors(FloatOp &definition, const Operation &op, const Call &call) {
  const MathFunction &function = *call.function;
  if (function.value.quick != Function)
    return false;
  computeInVectors<Function>(definition, op);
  const Tolerance &tolerance = call.tolerance;
  if (tolerance.ulps > 0 && tolerance.absolute == 0 && tolerance.limit == infinity &&
      !function.whenFlushing)
    definition.boundUsual = usualBoundsFrom<Arity, UsualCall<Truth>>(call);
  return true;
}

void decodeFunction(Decoder &decoder, const Operation &op, const MathFunction &function) {
  requireKinds(decoder, op, function.kinds);
  const FloatFormat &format = formatOf(op.resultType().scalar);
  // This one op is no library call, and so never flushes. Inline PTX asks for flushing by itself.
  bool mayFlush =
      op.name() != "arith.divf" && (decoder.options.flushesInLibrary || op.has("asm_string"));
  Call call{&function, format, mayFlush};

  FloatOp definition{.rounding = function.rounding};
  bool hasVectors =
      format != fp64 && function.rounding == Rounding::NearestEven &&
      (useVectors<quotient, QuotientTruth, 2>(definition, op, call) ||
       useVectors<quickExp, MonotoneTruth<quickExp, true, true>>(definition, op, call) ||
       useVectors<quickExp2, MonotoneTruth<quickExp2, true, true>>(definition, op, call) ||
       useVectors<root, MonotoneTruth<root, true, false>>(definition, op, call) ||
       useVectors<reciprocalRoot, MonotoneTruth<reciprocalRoot, false, false>>(definition, op,
                                                                               call));
  if (!hasVectors)
    definition.compute =
        scalarKernel(format == fp64 ? function.value.careful : function.value.quick);
  if (op.operands.size() == 1)
    definition.bound = boundsFrom<1, ofCall<1>>(call);
  else if (op.operands.size() == 2)
    definition.bound = boundsFrom<2, ofCall<2>>(call);
  else
    definition.bound = boundsFrom<3, ofCall<3>>(call);
  emitFloatOp(decoder, op, std::move(definition));
}

void decodeLibraryCall(Decoder &decoder, const Operation &op) {
  const std::string &symbol = op.text("symbol");
  std::vector<std::string> names =
      libdeviceNamesFor(symbol, !op.operands.empty() && op.operandType().width() == 64);
  if (symbol.starts_with("__nv_"))
    names = {symbol};
  for (const std::string &name : names)
    if (auto entry = opTable().find(name); entry != opTable().end())
      return decoder.decodeAs(entry->second, op);
  decoder.unsupported("the function " + symbol);
}

} // namespace

void addMathOps(OpTable &ops) {
  for (const MathFunction &function : mathFunctions()) {
    OpDefinition definition = elementwise([&function](Decoder &decoder, const Operation &op) {
      decodeFunction(decoder, op, decoder.options.target.isAmd() ? asOnAmd(function) : function);
    });
    for (std::string name : function.names) {
      // These are instructions of PTX, and no ops.
      if (name.ends_with(".approx"))
        continue;
      if (name.ends_with('*')) {
        name.pop_back();
        ops[name + "f"] = definition;
      }
      ops[name] = definition;
    }
  }
  ops.at("math.fma").traits.isAssociative = true;
  ops["tt.extern_elementwise"] = elementwise(decodeLibraryCall);
}

} // namespace trisect::tile
