#include "exec/tile/ops/FloatOp.h"

#include <utility>

namespace trisect::tile {
namespace {

class FloatStep {
public:
  FloatStep(const Operation &op, FloatOp definition)
      : definition(std::move(definition)), resultType(op.resultType().scalar) {
    for (Value operand : op.operands)
      types.push_back(operand.type->scalar);
  }

  void operator()(Frame &frame, const Inputs &in, Tile &out, uint64_t *bits) const {
    if (definition.computeBits && !frame.isReference())
      return definition.computeBits(
          columnsOf<uint64_t>([&](size_t operand) { return in.bits(operand); }), bits, in.size);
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
      if (frame.isReference())
        bound(in, {.first = first, .count = count, .numbers = columns, .out = out}, results);
    }
  }

private:
  using Chunks = std::array<Chunk, FloatOperands::capacity>;

  template <typename T> Columns<T> columnsOf(auto columnOf) const {
    Columns<T> columns;
    for (size_t operand = 0; operand < columns.size(); ++operand)
      columns[operand] = columnOf(std::min(operand, types.size() - 1));
    return columns;
  }

  void idealise(const FloatChunk &chunk, Chunk &ideals) const {
    Chunks operands;
    Columns<double> columns = chunk.numbers;
    for (size_t operand = 0; operand < types.size(); ++operand) {
      const Bound *bounds = chunk.bounds[operand];
      if (!bounds)
        continue;
      const double *numbers = std::exchange(columns[operand], operands[operand].data());
      // Which elements have bounds is too random to branch on.
      for (size_t i = 0; i < chunk.count; ++i)
        operands[operand][i] = *std::array{&numbers[i], &bounds[i].ideal}[bounds[i].isSet];
    }
    definition.compute(columnsOf<double>([&](size_t operand) { return columns[operand]; }),
                       ideals.data(), chunk.count);
  }

  /// The bounds of an operand of integers, as if it were of floats.
  Plane<Bound> asFloats(const Tile &tile, size_t operand, const FloatChunk &chunk) const {
    Plane<Bound> plane;
    Bound *bounds = plane.fill(chunk.count, {});
    for (size_t i = 0; i < chunk.count; ++i)
      if (tile.isLoose(chunk.first + i))
        bounds[i] = Bound::of(tile.element(chunk.first + i, types[operand]).numbers(),
                              chunk.numbers[operand][i]);
    return plane;
  }

  /// `ideals` starts as the unrounded results.
  void bound(const Inputs &in, FloatChunk chunk, Chunk &ideals) const {
    std::array<Plane<Bound>, FloatOperands::capacity> ofIntegers;
    for (size_t operand = 0; operand < in.count; ++operand) {
      const Tile &tile = in[operand];
      chunk.sums[operand] = tile.sumAt(chunk.first);
      if (!tile.bounds.empty())
        chunk.bounds[operand] = isFloat(types[operand])
                                    ? &tile.bounds[chunk.first]
                                    : (ofIntegers[operand] = asFloats(tile, operand, chunk)).data();
    }
    if (in.hasBounds)
      idealise(chunk, ideals);
    chunk.ideals = ideals.data();
    Chunk results;
    if (definition.keepsExactness && resultType != ScalarType::F64) {
      decodeNumbers(resultType, chunk.out.bits.data() + chunk.first, results.data(), chunk.count);
      chunk.results = results.data();
    }
    definition.bound(chunk);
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
