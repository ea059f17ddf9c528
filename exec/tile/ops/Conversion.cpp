#include "exec/semantics/Halves.h"
#include "exec/tile/ops/FloatOp.h"

namespace trisect::tile {
namespace {

void decodeBitcast(Decoder &decoder, const Operation &op) {
  ScalarType from = op.operandType().scalar, to = op.resultType().scalar;
  if (op.operands.size() != 1 || bitWidth(from) != bitWidth(to))
    decoder.unsupported("a cast between types of different widths");
  decoder.emit([source = decoder[op.operands[0]], result = decoder.define(op.results[0]), from,
                to](Frame &frame) {
    const Tile &in = frame[source];
    Tile &out = frame[result] = in;
    if (from == to || in.bounds.empty())
      return;
    out.sums.clear();
    BoundTable::Editor bounds = out.bounds.overwrite(in.size());
    for (size_t i = 0; i < in.size(); ++i)
      bounds.set(i, in.element(i, from).as(to).bound);
  });
}

TRISECT_INLINE void resizeAll(const uint64_t *in, uint64_t *__restrict out, size_t count,
                              uint64_t sign, uint64_t mask) {
  for (size_t i = 0; i < count; ++i)
    out[i] = ((in[i] ^ sign) - sign) & mask;
}

IntegerRange resized(IntegerRange range, unsigned from, unsigned to, bool isSigned) {
  if (to > from && isSigned)
    return range;
  if (to > from) {
    auto mask = static_cast<int64_t>(lowBits(from));
    return range.changesSign() ? IntegerRange{0, mask}
                               : IntegerRange{range.low & mask, range.high & mask};
  }
  IntegerRange cut{signExtend(range.low, to), signExtend(range.high, to)};
  return cut.low <= cut.high && cut.span() == range.span() ? cut : IntegerRange::anything(to);
}

OpDefinition resize(bool isSigned) {
  return elementwise([isSigned](Decoder &decoder, const Operation &op) {
    decoder.traits.isConversion = true;
    ScalarType type = op.operandType().scalar;
    unsigned from = bitWidth(type), to = op.resultType().width();
    emitElementwise(
        decoder, op,
        [=, all = vectorised<resizeAll>()](Frame &, const Inputs &in, Tile &out, uint64_t *bits) {
          all(in.bits(0), bits, in.size, isSigned ? uint64_t{1} << (from - 1) : 0, lowBits(to));
          for (size_t i = 0; in.hasBounds && i < in.size; ++i)
            if (in[0].isLoose(i))
              out.setBound(
                  i, Bound::of(resized(in[0].element(i, type).integers(), from, to, isSigned)));
        });
  });
}

/// Where the hardware has no direct conversion, the compiler goes by way of fp32.
TRISECT_INLINE FloatRange roundedPerhapsTwice(const FloatRange &range, const FloatFormat &format,
                                              Rounding rounding, Overflow overflow) {
  FloatRange result = rounded(range, format, rounding, overflow);
  if (format.width() >= 32)
    return result;
  if (FloatRange single = rounded(range, fp32, rounding);
      single.low != range.low || single.high != range.high)
    result.include(rounded(single, format, rounding, overflow));
  return result;
}

double identity(double x, double, double) { return x; }

template <auto Convert>
TRISECT_INLINE void convertBits(Columns<uint64_t> in, uint64_t *__restrict out, size_t count) {
  for (size_t i = 0; i < count; ++i)
    out[i] = Convert(in[0][i]);
}

struct FloatConversion {
  FloatFormat format;
  Rounding rounding;
  Overflow overflow;
  bool mayOverflow, mayFlush;
};

TRISECT_INLINE FloatRange ofConverted(const FloatOperands &in, Sum &sum,
                                      const FloatConversion &to) {
  FloatRange result = roundedPerhapsTwice(in[0], to.format, to.rounding, to.overflow);
  if (to.mayOverflow)
    result.include(rounded(in[0], to.format, to.rounding));
  // LLVM narrows arithmetic on widened operands, and can then fuse it.
  if (in.kind(0) == Sum::Kind::Product) {
    sum = {Sum::Kind::Product, in.addend(0)};
    sum.exact.include(result);
  }
  return to.mayFlush ? withFlushedResult(result) : result;
}

struct UsualConversion {
  static constexpr bool makesProducts = true;
  TRISECT_INLINE static UsualResult apply(UsualOperand a, UsualOperand, const auto &round,
                                          const FloatConversion &) {
    Ends range = round.nearest(a.range);
    return {range, true, a.isProduct, ends::join(a.addend, range)};
  }
};

void decodeFloatToFloat(Decoder &decoder, const Operation &op, Rounding rounding) {
  requireKinds(decoder, op, "ff");
  decoder.traits.isConversion = true;
  const FloatFormat &format = formatOf(op.resultType().scalar);
  bool isFp8 = format.width() == 8;
  // From sm_89 on, `cvt` makes fp8 only with `.satfinite`. Before that it is done in software.
  Overflow overflow = isFp8 ? Overflow::Saturate : Overflow::Ieee;
  bool mayOverflow =
      isFp8 && (decoder.options.target.architecture < 89 || rounding != Rounding::NearestEven);
  bool mayFlush = op.has("symbol") && decoder.options.flushesInLibrary;
  FloatConversion conversion{format, rounding, overflow, mayOverflow, mayFlush};
  FloatOp definition{vectorised<applyToColumns<identity>>(), boundsFrom<1, ofConverted>(conversion),
                     rounding, overflow, !mayFlush && !isFp8};
  const FloatFormat &from = formatOf(op.operandType().scalar);
  // Only from fp64 can it round twice.
  if (rounding == Rounding::NearestEven && !mayFlush && from != fp64)
    definition.boundUsual = usualBoundsFrom<1, UsualConversion>(conversion);
  if (from == bf16 && format == fp32)
    definition.computeBits = vectorised<convertBits<bfloatToSingle>>();
  if (from == fp32 && format == bf16 && rounding == Rounding::NearestEven)
    definition.computeBits = vectorised<convertBits<singleToBfloat>>();
  if (from == fp16 && format == fp32)
    definition.computeBits = vectorised<convertBits<halfToSingle>>();
  if (from == fp32 && format == fp16 && rounding == Rounding::NearestEven)
    definition.computeBits = vectorised<convertBits<singleToHalf>>();
  definition.isLossless = definition.computeBits && format == fp32 && !mayFlush;
  emitFloatOp(decoder, op, std::move(definition));
}

/// A double that rounds to the format as the integer would.
double roundable(long double integer, const FloatFormat &format, Rounding rounding) {
  auto nearest = static_cast<double>(integer);
  auto error = static_cast<double>(integer - nearest);
  if (format != fp64)
    return addToOdd(nearest, error);
  bool down = rounding == Rounding::Down || (rounding == Rounding::TowardZero && integer > 0);
  bool isPast = rounding != Rounding::NearestEven && error != 0 && (error < 0) == down;
  return isPast ? std::nextafter(nearest, down ? -infinity : infinity) : nearest;
}

OpDefinition integerToFloat(bool isSigned, Rounding rounding) {
  return elementwise([=](Decoder &decoder, const Operation &op) {
    requireKinds(decoder, op, "if");
    decoder.traits.isConversion = true;
    ScalarType from = op.operandType().scalar, to = op.resultType().scalar;
    emitElementwise(
        decoder, op,
        [=, width = bitWidth(from), &format = formatOf(to)](Frame &frame, const Inputs &in,
                                                            Tile &out, uint64_t *bits) {
          auto convert = [&](uint64_t integer) -> double {
            integer &= lowBits(width);
            if (width <= 32)
              return static_cast<double>(isSigned ? signExtend(integer, width)
                                                  : static_cast<int64_t>(integer));
            return roundable(isSigned ? static_cast<long double>(static_cast<int64_t>(integer))
                                      : integer,
                             format, rounding);
          };
          std::vector<double> numbers(in.size);
          std::ranges::transform(in[0].bits, numbers.begin(), convert);
          encodeFloats(to, numbers.data(), bits, in.size, rounding);
          for (size_t i = 0; frame.isReference() && i < in.size; ++i) {
            IntegerRange range = in[0].element(i, from).integers();
            if (!isSigned && range.changesSign())
              range = {0, -1};
            out.setBound(i, Bound::of(roundedPerhapsTwice({convert(range.low), convert(range.high)},
                                                          format, rounding, Overflow::Ieee),
                                      numbers[i]));
          }
        });
  });
}

/// A number that doesn't fit is poison to LLVM, so any result is legal; the hardware saturates.
OpDefinition floatToInteger(bool isSigned, Rounding rounding) {
  return elementwise([=](Decoder &decoder, const Operation &op) {
    requireKinds(decoder, op, "fi");
    decoder.traits = {.isConversion = true};
    ScalarType from = op.operandType().scalar;
    unsigned width = op.resultType().width();
    double lowest = isSigned ? -powerOfTwo(width - 1) : 0, end = powerOfTwo(width - isSigned);
    auto convert = [=](double x) -> uint64_t {
      x = FloatFormat::roundToInteger(x, rounding);
      if (!(x < end))
        return x != x ? 0 : lowBits(width - isSigned);
      x = std::max(x, lowest);
      return (x < 0 ? static_cast<uint64_t>(static_cast<int64_t>(x)) : static_cast<uint64_t>(x)) &
             lowBits(width);
    };
    emitElementwise(
        decoder, op,
        [=, isLibraryCall = op.has("symbol"), flushes = decoder.options.flushesInLibrary](
            Frame &frame, const Inputs &in, Tile &out, uint64_t *bits) {
          std::vector<double> numbers(in.size);
          decodeNumbers(from, in.bits(0), numbers.data(), in.size);
          std::ranges::transform(numbers, bits, convert);
          for (size_t i = 0; frame.isReference() && i < in.size; ++i) {
            FloatRange range = in[0].element(i, from).floats();
            if (isLibraryCall && flushes)
              range = maybeFlushed(range, formatOf(from));
            IntegerRange result{signExtend(convert(range.low), width),
                                signExtend(convert(range.high), width)};
            bool fits = FloatFormat::roundToInteger(range.low, rounding) >= lowest &&
                        FloatFormat::roundToInteger(range.high, rounding) < end;
            bool isBounded =
                !range.mayBeNan && (fits || isLibraryCall) && result.low <= result.high;
            out.setBound(i, Bound::of(isBounded ? result : IntegerRange::anything(width)));
          }
        });
  });
}

OpDefinition floatToFloat(Rounding rounding) {
  return elementwise(
      [=](Decoder &decoder, const Operation &op) { decodeFloatToFloat(decoder, op, rounding); });
}

void addLibraryConversions(OpTable &ops) {
  static constexpr std::pair<const char *, Rounding> modes[] = {{"rn", Rounding::NearestEven},
                                                                {"rz", Rounding::TowardZero},
                                                                {"rd", Rounding::Down},
                                                                {"ru", Rounding::Up}};
  for (auto [mode, rounding] : modes) {
    ops[fmt::format("__nv_double2float_{}", mode)] = floatToFloat(rounding);
    for (const char *real : {"float", "double"}) {
      for (const char *integer : {"int", "uint", "ll", "ull"}) {
        ops[fmt::format("__nv_{}2{}_{}", real, integer, mode)] =
            floatToInteger(integer[0] != 'u', rounding);
        ops[fmt::format("__nv_{}2{}_{}", integer, real, mode)] =
            integerToFloat(integer[0] != 'u', rounding);
      }
    }
  }
  ops["__nv_llrint"] = ops["__nv_llrintf"] = floatToInteger(true, Rounding::NearestEven);
  ops["__nv_llround"] = ops["__nv_llroundf"] = floatToInteger(true, Rounding::NearestAway);
  for (const char *cast : {"int_as_float", "uint_as_float", "float_as_int", "float_as_uint",
                           "longlong_as_double", "double_as_longlong"})
    ops[std::string("__nv_") + cast] = elementwise(decodeBitcast);
}

} // namespace

void addConversionOps(OpTable &ops) {
  for (const char *name : {"arith.bitcast", "tt.bitcast", "tt.int_to_ptr", "tt.ptr_to_int"})
    ops[name] = elementwise(decodeBitcast);
  ops["arith.extsi"] = ops["arith.index_cast"] = resize(true);
  ops["arith.extui"] = ops["arith.trunci"] = ops["arith.index_castui"] = resize(false);
  ops["arith.sitofp"] = integerToFloat(true, Rounding::NearestEven);
  ops["arith.uitofp"] = integerToFloat(false, Rounding::NearestEven);
  ops["arith.fptosi"] = floatToInteger(true, Rounding::TowardZero);
  ops["arith.fptoui"] = floatToInteger(false, Rounding::TowardZero);
  ops["arith.extf"] = floatToFloat(Rounding::NearestEven);
  ops["arith.truncf"] = elementwise([](Decoder &decoder, const Operation &op) {
    static constexpr Rounding modes[] = {Rounding::NearestEven, Rounding::Down, Rounding::Up,
                                         Rounding::TowardZero, Rounding::NearestAway};
    decodeFloatToFloat(decoder, op, modes[op.number("roundingmode")]);
  });
  ops["tt.fp_to_fp"] = elementwise([](Decoder &decoder, const Operation &op) {
    decodeFloatToFloat(
        decoder, op, op.number("rounding", 1) == 0 ? Rounding::TowardZero : Rounding::NearestEven);
  });
  addLibraryConversions(ops);
}

} // namespace trisect::tile
