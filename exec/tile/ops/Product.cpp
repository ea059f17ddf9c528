#include "exec/tile/ops/Product.h"

#include "exec/numbers/MatrixProduct.h"
#include "exec/numbers/Numbers.h"
#include "exec/tile/machine/Frame.h"
#include "exec/tile/ops/FloatOp.h"

namespace trisect::tile {
namespace {

/// The layouts of `mma.sync` may reorder the terms within a stretch of this many.
constexpr unsigned shuffledDepth = 64;

template <typename Real> Plane<Real> numbersOf(const Tile &tile, ScalarType type) {
  Plane<Real> numbers;
  decodeNumbers(type, tile.bits.data(), numbers.overwrite(tile.size()), tile.size());
  return numbers;
}

void truncateToTf32(Plane<float> &numbers) {
  for (float &x : std::span(numbers.edit(numbers.size()), numbers.size()))
    x = std::bit_cast<float>(std::bit_cast<uint32_t>(x) & ~uint32_t{0x1fff});
}

/// For floats. `ideals` starts as their own values.
TRISECT_INLINE void readRanges(BoundTable::View bounds, size_t size, double *ideals,
                               RangeTable::Editor ranges) {
  for (size_t first = 0; first < size; first += chunkSize) {
    const FloatColumn column(ideals + first, bounds.from(first), {});
    RangeTable::Editor to = ranges.from(first);
    size_t count = std::min(chunkSize, size - first);
    TRISECT_INDEPENDENT
    for (size_t i = 0; i < count; ++i) {
      Ends range = column.ends(i);
      bool isNan = std::isnan(range.low);
      to.column(RangeFormat::Low)[i] = isNan ? infinity : range.low;
      to.column(RangeFormat::High)[i] = isNan ? -infinity : range.high;
      to.tags[i] = isNan | column.hasNanTag(i);
      ideals[first + i] = column.ideal(i);
    }
  }
}

/// One batch of what a product is added to, and of the result.
struct Accumulator {
  ProductShape shape;
  ScalarType type;
  const Tile &added;
  size_t first;
  BoundTable::Editor bounds;
  SumTable::Editor sums;
  bool takesAddends;
  /// Empty unless the product is of fp8 on Hopper.
  Plane<FloatRange> fp8Errors;
};

/// `at` counts within the batch, and `added` is the element's place in its column.
TRISECT_INLINE Sum sumOf(const ProductBound &product, const Accumulator &to, size_t at,
                         const FloatColumn &column, size_t added) {
  const FloatFormat &format = formatOf(to.type);
  double tiny = format.ulp(0);
  Sum sum = product.at(at / to.shape.columns, at % to.shape.columns), before = column.sums[added];
  // Terms finer than the smallest subnormal are rounded even where the sum is tiny.
  if (sum.grain < tiny && sum.exact.largestMagnitude() < tiny * 0x1p60) [[unlikely]]
    sum.exact = add(sum.exact, {-tiny * to.shape.depth, tiny * to.shape.depth}, fp64);
  sum.add(chainOf(&before, column.range(added)), to.type == ScalarType::F64 ? fp64 : fp32);
  if (!to.fp8Errors.empty() && !sum.isExact())
    sum.exact = add(sum.exact, to.fp8Errors[at], fp64);
  sum.foldWeight = to.takesAddends ? sum.foldWeight : 0;
  return sum;
}

[[maybe_unused]] bool agreesWithDefinition(const ProductBound &product, const Accumulator &to,
                                           size_t first, const FloatColumn &added,
                                           const Marks &isDone) {
  for (size_t i = 0, at = to.first + first; i < isDone.size(); ++i, ++at) {
    if (!isDone[i])
      continue;
    Sum sum = sumOf(product, to, first + i, added, i);
    if (!isSame(to.bounds[at], to.sums[at], Bound::of(sum.range(fp32), 0), sum))
      return false;
  }
  return true;
}

TRISECT_INLINE void accumulate(const ProductBound &product, const Accumulator &to) {
  const FloatFormat format = formatOf(to.type);
  bool isUsual = format == fp32 && product.isUsual();
  size_t size = size_t{to.shape.rows} * to.shape.columns;
  for (size_t first = 0; first < size; first += chunkSize) {
    size_t count = std::min(chunkSize, size - first), start = to.first + first;
    Chunk numbers, buffer;
    BoundTable::View known = to.added.bounds.view().from(start);
    if (known && allOf(known.tags, count))
      numbers.fill(0);
    else
      decodeNumbers(to.type, to.added.bits.data() + start, numbers.data(), count);
    FloatColumn added(numbers.data(), known, to.added.sums.view().from(start));
    BoundTable::Editor bounds = to.bounds.from(start);
    SumTable::Editor sums = to.sums.from(start);
    double *ideals = bounds.column(BoundFormat::Ideal);
    std::transform(&product.idealAt(first), &product.idealAt(first) + count,
                   readIdeals(added, count, buffer), ideals, std::plus());

    Marks isDone{};
    if (isUsual) {
      ChainBuffer terms, before;
      product.read(first, count, format.ulp(0), terms);
      addChains(terms.view(), readChains(added, count, before), count, format, bounds, sums, isDone,
                to.fp8Errors.empty() ? nullptr : &to.fp8Errors[first]);
      std::fill_n(bounds.tags, count, BoundFormat::IsSet);
      std::fill_n(sums.tags, count, SumFormat::IsChain);
    }
    assert(agreesWithDefinition(product, to, first, added, isDone) && "a usual sum is wrong");
    if (allOf(isDone.data(), count))
      continue;
    for (size_t i = 0; i < count; ++i) {
      if (isDone[i])
        continue;
      Sum sum = sumOf(product, to, first + i, added, i);
      sums.set(i, sum);
      bounds.set(i, Bound::of(sum.range(format), ideals[i]));
    }
  }
}

void accumulateIntegers(const ProductBound &product, const Accumulator &given) {
  auto [shape, type, added, first, bounds, sums, takesAddends, fp8Errors] = given;
  for (size_t at = 0; at < size_t{shape.rows} * shape.columns; ++at) {
    Sum sum = product.at(at / shape.columns, at % shape.columns);
    Element addend = added.element(first + at, type);
    // On overflow, tensor cores saturate and other code wraps.
    FloatRange range = add(sum.exact, addend.numbers(), fp64);
    bool fits = sum.magnitude + addend.numbers().largestMagnitude() <
                powerOfTwo(std::min(bitWidth(type), 53U) - 1);
    bounds.set(first + at,
               fits ? Bound::of(IntegerRange{static_cast<int64_t>(std::ceil(range.low)),
                                             static_cast<int64_t>(std::floor(range.high))})
                    : addend.anything());
  }
}

} // namespace

Product::Product(const Operation &op, const ValueType &accumulator, const DecodeOptions &options,
                 ScalarType aType, ScalarType bType, int64_t depth)
    : options(options), aType(aType), bType(bType), resultType(accumulator.scalar),
      precision(InputPrecision::Ieee),
      mmaVersion(accumulator.isInTensorMemory ? 5 : accumulator.mmaVersion),
      impreciseTerms(std::max<int64_t>(op.number("maxNumImpreciseAcc"), fp8Depth)),
      takesAddends(op.number("maxNumImpreciseAcc") == 0) {
  const Shape &dims = accumulator.shape;
  shape = {static_cast<unsigned>(dims.end()[-2]), static_cast<unsigned>(dims.back()),
           static_cast<unsigned>(depth)};
  batches = accumulator.size() / shape.rows / shape.columns;
  if (aType == ScalarType::F32 && op.has("inputPrecision"))
    precision = static_cast<InputPrecision>(op.number("inputPrecision"));
  // Whatever was asked for, tensor cores have only tf32: the reference holds a pass to the request.
  if (aType == ScalarType::F32 && mmaVersion != 0 && op.name() != "tt.dot_scaled")
    precision = InputPrecision::Tf32;
}

void Product::compute(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out,
                      const Alignments &alignments) const {
  uint64_t *bits = out.reset(c.size());
  if (isFloat(resultType))
    computeFloats(a, b, c, bits);
  else
    computeIntegers(a, b, c, bits);
  complete(frame, a, b, c, out, alignments);
}

Product Product::repeated(unsigned times) const {
  Product whole = *this;
  whole.shape.depth *= times;
  whole.parts *= times;
  return whole;
}

void Product::complete(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out,
                       const Alignments &alignments) const {
  out.undefined = c.undefined;
  markUndefined(a, b, out);
  if (options.isReference)
    bound(a, b, c, alignments, out);
  if (frame.tracer)
    frame.tracer->multiplied(frame.instruction(), resultType, shape, a, b, c, out);
}

void Product::computeOnTensorCores(const float *a, const float *b, float *d) const {
  bool widensFp8 = mmaVersion == 2 && options.chip != Chip::RtxBlackwell;
  auto inputOf = [&](ScalarType type) -> const FloatFormat & {
    return type == ScalarType::F32            ? tf32
           : bitWidth(type) == 8 && widensFp8 ? fp16
                                              : formatOf(type);
  };
  const FloatFormat &accumulator = formatOf(resultType);
  if (inputOf(aType).width() != 8 || mmaVersion != 3 || impreciseTerms > shape.depth)
    return tensorCoreProduct(options.chip, inputOf(aType), inputOf(bType), accumulator, shape, a, b,
                             d);

  ProductShape part = shape;
  std::vector<float> slice, partial;
  for (size_t first = 0; first < shape.depth; first += part.depth) {
    part.depth = std::min(impreciseRun(), shape.depth - first);
    slice.resize(size_t{part.rows} * part.depth);
    for (size_t row = 0; row < part.rows; ++row)
      std::copy_n(a + row * shape.depth + first, part.depth, slice.data() + row * part.depth);
    partial.assign(size_t{part.rows} * part.columns, 0);
    tensorCoreProduct(options.chip, inputOf(aType), inputOf(bType), accumulator, part, slice.data(),
                      b + first * part.columns, partial.data());
    for (size_t i = 0; i < partial.size(); ++i)
      d[i] = static_cast<float>(accumulator.round(double{d[i]} + partial[i]));
  }
}

void Product::computeFloats(const Tile &a, const Tile &b, const Tile &c, uint64_t *out) const {
  auto multiply = [&](auto x, auto y, auto d, auto addOne) {
    for (size_t batch = 0; batch < batches; ++batch)
      addOne(x.data() + batch * x.size() / batches, y.data() + batch * y.size() / batches,
             d.edit(d.size()) + batch * d.size() / batches);
    encodeFloats(resultType, d.data(), out, d.size());
  };
  auto byFusing = [&](auto *x, auto *y, auto *d) { addProduct(shape, x, y, d); };
  if (resultType == ScalarType::F64 || aType == ScalarType::F64)
    return multiply(numbersOf<double>(a, aType), numbersOf<double>(b, bType),
                    numbersOf<double>(c, resultType), byFusing);

  Plane<float> x = numbersOf<float>(a, aType), y = numbersOf<float>(b, bType),
               d = numbersOf<float>(c, resultType);
  if (precision == InputPrecision::Tf32) {
    truncateToTf32(x);
    truncateToTf32(y);
  }
  bool onTensorCores = mmaVersion != 0 &&
                       (aType != ScalarType::F32 || precision == InputPrecision::Tf32) &&
                       resultType != ScalarType::BF16 && !options.isReference;
  if (onTensorCores)
    return multiply(std::move(x), std::move(y), std::move(d),
                    [&](auto... matrices) { computeOnTensorCores(matrices...); });
  multiply(std::move(x), std::move(y), std::move(d), byFusing);
}

void Product::computeIntegers(const Tile &a, const Tile &b, const Tile &c, uint64_t *out) const {
  std::ranges::copy(c.bits, out);
  std::vector<uint64_t> right(b.size());
  std::ranges::transform(b.bits, right.begin(),
                         [width = bitWidth(bType)](uint64_t x) { return signExtend(x, width); });
  unsigned width = bitWidth(aType);
  uint64_t mask = lowBits(bitWidth(resultType));
  for (size_t row = 0; row < batches * shape.rows; ++row) {
    for (size_t k = 0; k < shape.depth; ++k) {
      uint64_t x = signExtend(a.bits[row * shape.depth + k], width);
      const uint64_t *y = right.data() + (row / shape.rows * shape.depth + k) * shape.columns;
      for (size_t column = 0, i = row * shape.columns; column < shape.columns; ++column, ++i)
        out[i] = (out[i] + x * y[column]) & mask;
    }
  }
}

void Product::markUndefined(const Tile &a, const Tile &b, Tile &out) const {
  if (a.undefined.empty() && b.undefined.empty())
    return;
  std::vector<Origin> ofRow(batches * shape.rows), ofColumn(batches * shape.columns);
  for (size_t i = 0; i < a.undefined.size(); ++i)
    if (a.undefined[i])
      ofRow[i / shape.depth] = a.undefined[i];
  for (size_t i = 0; i < b.undefined.size(); ++i)
    if (b.undefined[i])
      ofColumn[i / shape.columns / shape.depth * shape.columns + i % shape.columns] =
          b.undefined[i];
  for (size_t i = 0; i < out.size(); ++i) {
    size_t row = i / shape.columns;
    if (Origin origin = ofRow[row] ? ofRow[row]
                                   : ofColumn[row / shape.rows * shape.columns + i % shape.columns])
      out.setOrigin(i, origin);
  }
}

/// The factor is split into parts, and the smallest products of parts are dropped.
FloatRange Product::asSplit(const FloatRange &factor) const {
  // Its first part is itself, and Triton discards the NaNs that its other parts make.
  if (!factor.hasNumbers() || (factor.isPoint() && factor.hasInfinity()))
    return factor;
  const FloatFormat &part = precision == InputPrecision::Tf32x3 ? tf32 : bf16;
  if (!(factor.largestMagnitude() < part.largest()) || factor.mayBeNan)
    return FloatRange::anything();
  if (factor.isPoint() && part.round(factor.low) == factor.low)
    return factor;
  double share = precision == InputPrecision::Tf32x3   ? 0x1p-20
                 : precision == InputPrecision::Bf16x3 ? 0x1p-15
                                                       : 0x1p-22;
  double error = factor.largestMagnitude() * share + part.ulp(0);
  return {factor.low - error, factor.high + error};
}

size_t Product::impreciseRun() const {
  return (impreciseTerms + fp8Depth - 1) / fp8Depth * fp8Depth;
}

std::vector<Fp8Schedule> Product::fp8Schedules() const {
  if (bitWidth(aType) != 8 || resultType != ScalarType::F32 || options.target.architecture != 90)
    return {};
  size_t run = impreciseRun();
  std::vector<Fp8Schedule> schedules{{false, run, run}};
  // With one run, the addend is the accumulator. With several it is too, for the first of them, if
  // the pipeliner splits the dot into steps.
  if (!takesAddends)
    schedules.push_back({true, run, fp8Depth});
  return schedules;
}

Accumulation Product::accumulation() const {
  if (!isFloat(resultType))
    return {};
  double terms = shape.depth;
  if (resultType == ScalarType::F64)
    return {terms * additionWeight(fp64), fp64.epsilon()};
  if (precision != InputPrecision::Ieee && precision != InputPrecision::Tf32)
    terms *= precision == InputPrecision::Bf16x6 ? 6 : 3;
  // Tensor cores truncate, which costs each term up to a whole ulp.
  Accumulation result{terms * fp32.epsilon() + (parts - 1) * additionWeight(fp32), fp32.epsilon()};
  unsigned capability = options.target.architecture;
  if (bitWidth(aType) == 8 && capability >= 89 && capability < 100) {
    result.epsilon = fp8Epsilon;
    // Each term and the accumulator are cut to whole ulps, and then their sum is.
    if (fp8Schedules().empty())
      result.coarse = CoarseAccumulator{shuffledDepth, shuffledDepth * 1.125 * fp8Epsilon};
  }
  if (bitWidth(resultType) < 32) {
    // Tensor cores round to a narrow accumulator once for each block of terms; other code, for each
    // term. One more rounding allows for an addition that a pass has split off.
    unsigned block = std::min({shape.rows, shape.columns, shape.depth}) < 16 ? 1
                     : options.chip == Chip::Ampere                          ? 8
                                                                             : 16;
    unsigned group = std::min(shuffledDepth, shape.depth);
    unsigned roundings = (group + block - 1) / block + 1;
    result.epsilon = formatOf(resultType).epsilon();
    result.coarse = CoarseAccumulator{group, roundings * result.epsilon / 2 +
                                                 (result.coarse ? group * 1.125 * fp8Epsilon : 0)};
  }
  return result;
}

Factor Product::factorOf(const Tile &tile, ScalarType type, const Plane<double> &smallestNormals,
                         size_t batch) const {
  size_t size = tile.size() / batches, first = batch * size;
  bool holdsFloats = isFloat(type);
  Factor factor{.smallestNormal = holdsFloats ? formatOf(type).smallestNormal() : 0};
  if (!smallestNormals.empty())
    std::copy_n(smallestNormals.data() + first, size, factor.smallestNormals.overwrite(size));
  double *ideals = factor.ideals.overwrite(size);
  decodeNumbers(type, tile.bits.data() + first, ideals, size);
  // CDNA 2's matrix cores take the subnormals of 16 bits for zeros, and narrower types become
  // those.
  bool mayFlush = options.chip == Chip::Cdna2 && holdsFloats && bitWidth(type) <= 16;
  if (tile.bounds.empty() && precision == InputPrecision::Ieee && !mayFlush)
    return factor;
  RangeTable::Editor ranges = factor.ranges.overwrite(size);
  if (holdsFloats)
    vectorised<readRanges>()(tile.bounds.view().from(first), size, ideals, ranges);
  for (size_t i = 0; !holdsFloats && i < size; ++i)
    ranges.set(i, tile.element(first + i, type).numbers());
  for (size_t i = 0; mayFlush && i < size; ++i)
    ranges.set(i, maybeFlushed(ranges[i], type == ScalarType::BF16 ? bf16 : fp16));
  if (precision == InputPrecision::Tf32)
    factor.addTf32Readings();
  else
    for (size_t i = 0; precision != InputPrecision::Ieee && i < size; ++i)
      ranges.set(i, asSplit(ranges[i]));
  return factor;
}

void Product::bound(const Tile &a, const Tile &b, const Tile &c, const Alignments &alignments,
                    Tile &out) const {
  auto accumulateAll = isFloat(resultType) ? vectorised<accumulate>() : accumulateIntegers;
  BoundTable::Editor bounds = out.bounds.overwrite(out.size());
  SumTable::Editor sums = isFloat(resultType) ? out.sums.overwrite(out.size()) : SumTable::Editor();
  std::vector<Fp8Schedule> schedules = fp8Schedules();
  size_t size = out.size() / batches;
  for (size_t batch = 0; batch < batches; ++batch) {
    Factor left = factorOf(a, aType, alignments[0], batch),
           right = factorOf(b, bType, alignments[1], batch);
    Accumulator accumulator{shape, resultType, c, batch * size, bounds, sums, takesAddends};
    if (!schedules.empty()) {
      std::vector<FloatRange> addends;
      for (size_t i = 0; i < size; ++i)
        addends.push_back(c.element(batch * size + i, resultType).floats());
      accumulator.fp8Errors = fp8Errors(shape, left, right, addends, schedules);
    }
    accumulateAll({shape, std::move(left), std::move(right), accumulation()}, accumulator);
  }
}

} // namespace trisect::tile
