// `tcgen05.mma`, whose operands and results are all in memory. It has the same allowance as the
// products of Products.cpp.
#include "exec/bounds/ProductBound.h"
#include "exec/ranges/Tracker.h"
#include "exec/simt/nvidia/ptx/TensorProduct.h"

namespace trisect::ranges {

using simt::nvidia::BitField;
using simt::nvidia::MmaElement;
using simt::nvidia::MmaFactor;

class Tracker::TensorPart {
public:
  TensorPart(Tracker &tracker, const simt::nvidia::RecordedPart &part)
      : tracker(tracker), nodes(tracker.nodes), part(part), p(part.product), shape(p.partShape()) {}

  void followFloats() {
    const FloatFormat &format = formatOf(p.accumulator);
    tile::Factor a = prepare(p.a, shape.rows), b = prepare(p.b, shape.columns);
    for (unsigned k = 0; k < shape.depth; ++k) {
      for (unsigned row = 0; row < shape.rows; ++row)
        set(a, row * shape.depth + k, elementOf(p.a, part.a, p.aField(row, k)), part.aScales,
            p.aScaleField(row, k));
      for (unsigned column = 0; column < shape.columns; ++column)
        set(b, k * shape.columns + column,
            elementOf(p.b, part.b, p.bField(part.firstColumn + column, k)), part.bScales,
            p.bScaleField(column, k));
    }
    tile::ProductBound bound(shape, std::move(a), std::move(b), accumulation());
    unsigned size = byteSize(p.accumulator);
    setResults([&](unsigned row, unsigned column, uint64_t bits) {
      Sum sum = bound.at(row, column);
      // Terms finer than the smallest subnormal are rounded even where the sum is tiny.
      if (double tiny = format.ulp(0); sum.grain < tiny)
        sum.exact = tile::add(sum.exact, {-tiny * shape.depth, tiny * shape.depth}, fp64);
      FloatRange addend =
          part.addends ? nodes.floatsOf(valueOf(part.addends, p.resultField(row, column)), format)
                       : FloatRange::of(0);
      sum.add(Sum::ofTerm(addend), fp32);
      return nodes.make(bits, size, Patterns::of(sum.range(format), format));
    });
  }

  void followIntegers(bool anyVaries) {
    setResults([&](unsigned, unsigned, uint64_t bits) {
      return anyVaries ? nodes.anything(bits, 32) : Value{bits};
    });
  }

private:
  /// The whole bytes that the field lies in.
  Value valueOf(const Touch *operand, BitField whole) const {
    auto [touch, field] = locate(operand, whole);
    return valueIn(*touch, tracker.touchTags[touch - tracker.step.touches.data()], field.first / 8,
                   llvm::divideCeil(field.first % 8 + field.count, 8));
  }

  FloatRange elementOf(const MmaFactor &factor, const Touch *operand, BitField field) const {
    const FloatFormat &format = *formatOf(factor.element);
    Value value = valueOf(operand, field);
    FloatRange range;
    if (field.count >= 8)
      range = nodes.floatsOf(value, format);
    else if (nodes.isPoint(value))
      range = FloatRange::of(format.decode(value.bits >> field.first % 8 & lowBits(field.count)));
    else
      range = {-format.largest(), format.largest()};
    // The lowest bits of an fp32 factor are dropped, which may make a NaN infinite.
    if (factor.element == MmaElement::Tf32)
      range = range.mayBeNan ? FloatRange::anything()
                             : tile::rounded(range, tf32, Rounding::TowardZero);
    return factor.negated ? -range : range;
  }

  /// Both kinds of scale grow with their bits, up to the last, which is NaN.
  FloatRange scaleOf(const Touch *scales, BitField field) const {
    Run bits = nodes.patternsOf(valueOf(scales, field), 1).hull();
    if (bits.high >= (p.hasUe4m3Scales ? e4m3.nanBits() : 0xff))
      return FloatRange::anything();
    if (p.hasUe4m3Scales)
      return {e4m3.decode(bits.low), e4m3.decode(bits.high)};
    return {decodeUe8m0(bits.low), decodeUe8m0(bits.high)};
  }

  tile::Factor prepare(const MmaFactor &of, size_t lines) const {
    tile::Factor factor;
    factor.smallestNormal = p.scaleCount ? 0 : formatOf(of.element)->smallestNormal();
    factor.ranges.overwrite(lines * shape.depth);
    factor.ideals.overwrite(lines * shape.depth);
    return factor;
  }

  void set(tile::Factor &factor, size_t index, FloatRange range, const Touch *scales,
           BitField scale) const {
    if (scales)
      range = tile::multiply(range, scaleOf(scales, scale));
    factor.ranges.edit(0).set(index, range);
    factor.ideals.edit(0)[index] = range.isFinite() ? range.low / 2 + range.high / 2 : 0;
  }

  tile::Accumulation accumulation() const {
    // Tensor cores truncate, which costs each term up to a whole ulp.
    tile::Accumulation result{shape.depth * fp32.epsilon(), fp32.epsilon()};
    if (p.scaleCount) {
      // A subnormal is aligned as if it were normal, and each scale moves where that is.
      double coarsening = (p.hasUe4m3Scales ? 1 / (e4m3.epsilon() * e4m3.epsilon()) : 1) /
                          (formatOf(p.a.element)->epsilon() * formatOf(p.b.element)->epsilon());
      result = {result.weight * coarsening, result.epsilon * coarsening};
    }
    if (p.accumulator == ScalarType::F16) {
      result.epsilon = fp16.epsilon();
      result.coarse = {shape.depth, result.epsilon};
    }
    return result;
  }

  /// `make` takes a row, a column and the bits that the machine gave it.
  void setResults(llvm::function_ref<Value(unsigned, unsigned, uint64_t)> make) {
    unsigned cell = 0, size = byteSize(p.accumulator);
    for (const Touch &touch : std::span(part.results, part.end)) {
      TouchTags tags{};
      for (unsigned first = 0; first < touch.size; first += sizeof(uint32_t), ++cell) {
        uint64_t bits = valueIn(touch, {}, first, size).bits;
        placeTags(tags, first, make(cell / shape.columns, cell % shape.columns, bits), size);
      }
      tracker.writeTags(touch, &tags);
    }
  }

  Tracker &tracker;
  Nodes &nodes;
  const simt::nvidia::RecordedPart &part;
  const simt::nvidia::TensorProduct &p;
  ProductShape shape;
};

void Tracker::followTensorProduct(bool anyVaries) {
  // Its sources are addresses and descriptors. With several lanes, one reads what another wrote.
  isLost = taggedSourceLanes() || std::popcount(step.lanes) > 1;
  if (isLost)
    return;
  for (const simt::nvidia::RecordedPart &part : simt::nvidia::partsOf(step)) {
    if (isFloat(part.product.accumulator))
      TensorPart(*this, part).followFloats();
    else
      TensorPart(*this, part).followIntegers(anyVaries);
  }
}

} // namespace trisect::ranges
