#include "exec/tile/ops/FloatOp.h"

#include <utility>

namespace trisect::tile {
namespace {

/// Marks the elements at which no operand has a bound or a sum. Returns whether there are any.
TRISECT_INLINE bool markPlain(std::span<const FloatColumn> operands, size_t count, Marks &marks) {
  std::fill_n(marks.begin(), count, 1);
  for (const FloatColumn in : operands) {
    TRISECT_INDEPENDENT
    for (size_t i = 0; i < count; ++i)
      marks[i] &= !(in.bounds.tags[i] | in.sums.tags[i]);
  }
  return anyOf(marks.data(), count);
}

/// Returns whether any mark is left.
TRISECT_INLINE bool keepUnrounded(const Chunk &results, const Chunk &unrounded, size_t count,
                                  Marks &marks) {
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i)
    marks[i] &= (results[i] == unrounded[i]) & (results[i] != 0);
  return anyOf(marks.data(), count);
}

TRISECT_INLINE void leaveOutExact(const Marks &isExact, size_t count, uint8_t *boundTags,
                                  uint8_t *sumTags, Marks &isDone) {
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    uint8_t kept = isExact[i] - 1;
    boundTags[i] &= kept;
    sumTags[i] &= kept;
    isDone[i] |= isExact[i];
  }
}

TRISECT_INLINE bool hasNan(const uint64_t *singles, size_t count) {
  uint64_t found = 0;
  for (size_t i = 0; i < count; ++i)
    found |= fp32.infinityBits() - (singles[i] & (fp32.signBit() - 1));
  return found >> 63;
}

class FloatStep {
public:
  FloatStep(const Operation &op, FloatOp definition)
      : definition(std::move(definition)), resultType(op.resultType().scalar) {
    for (Value operand : op.operands)
      types.push_back(operand.type->scalar);
  }

  void operator()(Frame &frame, const Inputs &in, Tile &out, uint64_t *bits) const {
    bool mayBeExact = definition.isLossless && !in.hasBounds && in[0].sums.empty();
    if (definition.computeBits && (!frame.isReference() || mayBeExact)) {
      definition.computeBits(columnsOf<uint64_t>([&](size_t operand) { return in.bits(operand); }),
                             bits, in.size);
      static const auto findNan = vectorised<hasNan>();
      if (!frame.isReference() || !findNan(bits, in.size))
        return;
    }
    BoundTable::Editor bounds;
    SumTable::Editor sums;
    if (frame.isReference()) {
      bounds = out.bounds.overwrite(in.size);
      sums = out.sums.overwrite(in.size);
    }
    Chunks numbers;
    Chunk results;
    auto columns = columnsOf<double>([&](size_t operand) { return numbers[operand].data(); });
    for (size_t first = 0; first < in.size; first += chunkSize) {
      size_t count = std::min(chunkSize, in.size - first);
      for (size_t operand = 0; operand < in.count; ++operand)
        decodeNumbers(types[operand], in.bits(operand) + first, numbers[operand].data(), count);
      definition.compute(columns, results.data(), count);
      encodeFloats(resultType, results.data(), bits + first, count, definition.rounding,
                   definition.overflow);
      if (bounds)
        bound(in, first, columns, results, bits + first,
              {.count = count, .bounds = bounds.from(first), .sums = sums.from(first)});
    }
    if (!out.bounds.fieldsInUse())
      out.bounds.clear();
    if (!out.sums.fieldsInUse())
      out.sums.clear();
  }

private:
  using Chunks = std::array<Chunk, FloatOperands::capacity>;

  template <typename T> Columns<T> columnsOf(auto columnOf) const {
    Columns<T> columns;
    for (size_t operand = 0; operand < columns.size(); ++operand)
      columns[operand] = columnOf(std::min(operand, types.size() - 1));
    return columns;
  }

  /// Computes the op on the operands' ideals.
  void idealise(const FloatChunk &chunk) const {
    Chunks buffers;
    Columns<double> ideals;
    for (size_t operand = 0; operand < types.size(); ++operand)
      ideals[operand] = readIdeals(chunk.in[operand], chunk.count, buffers[operand]);
    definition.compute(columnsOf<double>([&](size_t operand) { return ideals[operand]; }),
                       chunk.bounds.column(BoundFormat::Ideal), chunk.count);
  }

  /// The bounds of an operand of integers, as if it were of floats.
  BoundTable asFloats(const Tile &tile, size_t operand, size_t first, size_t count,
                      const double *numbers) const {
    BoundTable table;
    BoundTable::Editor bounds = table.edit(count);
    for (size_t i = 0; i < count; ++i)
      if (tile.isLoose(first + i))
        bounds.set(i, Bound::of(tile.element(first + i, types[operand]).numbers(), numbers[i]));
    return table;
  }

  /// Marks the elements that have just one legal result. Returns whether there are any.
  bool findExact(const FloatChunk &chunk, const Chunk &unrounded, const uint64_t *bits,
                 Marks &isExact) const {
    if (!definition.keepsExactness || resultType == ScalarType::F64)
      return false;
    static const auto findPlain = vectorised<markPlain>();
    if (!findPlain(std::span(chunk.in).first(types.size()), chunk.count, isExact))
      return false;
    Chunk results;
    decodeNumbers(resultType, bits, results.data(), chunk.count);
    static const auto keep = vectorised<keepUnrounded>();
    return keep(results, unrounded, chunk.count, isExact);
  }

  void bound(const Inputs &in, size_t first, Columns<double> numbers, const Chunk &unrounded,
             const uint64_t *bits, FloatChunk chunk) const {
    size_t count = chunk.count;
    std::array<BoundTable, FloatOperands::capacity> ofIntegers;
    for (size_t operand = 0; operand < in.count; ++operand) {
      const Tile &tile = in[operand];
      BoundTable::View bounds = tile.bounds.view().from(first);
      if (bounds && !isFloat(types[operand])) {
        ofIntegers[operand] = asFloats(tile, operand, first, count, numbers[operand]);
        bounds = ofIntegers[operand].view();
      }
      chunk.in[operand] = {numbers[operand], bounds, tile.sums.view().from(first)};
    }

    Marks isExact, isDone;
    bool anyExact = findExact(chunk, unrounded, bits, isExact);
    if (anyExact && allOf(isExact.data(), count)) {
      std::fill_n(chunk.bounds.tags, count, 0);
      std::fill_n(chunk.sums.tags, count, 0);
      return;
    }
    if (in.hasBounds)
      idealise(chunk);
    else
      std::copy_n(unrounded.begin(), count, chunk.bounds.column(BoundFormat::Ideal));

    std::fill_n(chunk.bounds.tags, count, BoundFormat::IsSet);
    if (definition.boundUsual)
      definition.boundUsual(chunk, isDone);
    else
      std::fill_n(isDone.begin(), count, 0);
    assert(agreesWithDefinition(chunk, isDone) && "a rule for usual ranges is wrong");
    static const auto leaveOut = vectorised<leaveOutExact>();
    if (anyExact)
      leaveOut(isExact, count, chunk.bounds.tags, chunk.sums.tags, isDone);
    if (!allOf(isDone.data(), count))
      definition.bound(chunk, isDone);
  }

  [[maybe_unused]] bool agreesWithDefinition(const FloatChunk &chunk, const Marks &isDone) const {
    BoundTable bounds;
    SumTable sums;
    FloatChunk again{chunk.count, chunk.in, bounds.edit(chunk.count), sums.edit(chunk.count)};
    std::copy_n(chunk.bounds.column(BoundFormat::Ideal), chunk.count,
                again.bounds.column(BoundFormat::Ideal));
    definition.bound(again, Marks{});
    for (size_t i = 0; i < chunk.count; ++i)
      if (isDone[i] && !isSame(chunk.bounds[i], chunk.sums[i], bounds[i], sums[i]))
        return false;
    return true;
  }

  FloatOp definition;
  ScalarType resultType;
  std::vector<ScalarType> types;
};

} // namespace

void emitFloatOp(Decoder &decoder, const Operation &op, FloatOp definition) {
  emitElementwise(decoder, op, FloatStep(op, std::move(definition)));
}

} // namespace trisect::tile
