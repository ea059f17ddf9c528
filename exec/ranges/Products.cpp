// Matrix instructions. The PTX manual leaves the order and the rounding of their sums open, so each
// has the error that the tile interpreter allows a dot of its depth.
#include "exec/bounds/Fp8Errors.h"
#include "exec/ranges/Tracker.h"
#include "exec/simt/nvidia/ptx/Fragments.h"

namespace trisect::ranges {
namespace {

using simt::nvidia::MatrixProduct;

/// Only Hopper has `wgmma`, and what its fp8 loses is known term by term.
bool hasKnownLosses(const MatrixProduct &product) {
  return product.ofWarpgroup && bitWidth(product.a) == 8 && product.accumulator == ScalarType::F32;
}

tile::Accumulation accumulationOf(const MatrixProduct &product) {
  unsigned depth = product.depth;
  if (product.accumulator == ScalarType::F64)
    return {depth * tile::additionWeight(fp64), fp64.epsilon()};
  // Tensor cores truncate, which costs each term up to a whole ulp.
  tile::Accumulation result{depth * fp32.epsilon(), fp32.epsilon()};
  if (bitWidth(product.a) == 8) {
    // The terms and the accumulator are cut to 13 bits, and then their sum is. Ada does that twice.
    result.epsilon = tile::fp8Epsilon;
    if (!hasKnownLosses(product))
      result.coarse = {depth, (depth + 4) * result.epsilon};
  }
  if (product.accumulator == ScalarType::F16) {
    // Ampere rounds to fp16 after each half of the terms.
    result.epsilon = fp16.epsilon();
    result.coarse = {depth, result.epsilon + (result.coarse ? result.coarse->weight : 0)};
  }
  return result;
}

} // namespace

/// An Explain of a product names a row of one factor, a column of the other, and then the addend.
/// That is all that this knows of how they lie in registers and in shared memory.
class Tracker::ProductStep final : public simt::Origins {
public:
  ProductStep(Tracker &tracker, const Slot *file)
      : tracker(tracker), nodes(tracker.nodes), step(tracker.step), instruction(*step.instruction),
        file(file), product(instruction.mode<MatrixProduct>()),
        shape{product.rows, product.columns, product.depth}, format(formatOf(product.accumulator)),
        size(byteSize(product.accumulator)), isNamed(instruction.sourceCount) {}

  /// Returns false if it can't tell.
  bool run() {
    if (!gatherFactors())
      return false;
    gatherAddends();
    const tile::Fp8Schedule oneStep{true, shape.depth, shape.depth};
    if (hasKnownLosses(product))
      losses = tile::fp8Errors(shape, a, b, addends, {&oneStep, 1});
    tile::ProductBound bound(shape, std::move(a), std::move(b), accumulationOf(product));
    std::vector<Value> results;
    for (unsigned result = 0; result < instruction.resultCount; ++result)
      for (unsigned lane = 0; lane < tracker.warpSize; ++lane)
        results.push_back(accumulate(bound, result, lane));
    const Value *next = results.data();
    for (Reg reg : instruction.results())
      for (unsigned lane = 0; lane < tracker.warpSize; ++lane)
        tracker.write(step.warp, reg, lane, *next++);
    return true;
  }

  void source(size_t index, unsigned lane, uint64_t) override {
    isNamed[index] = true;
    lastSource = index;
    Value value = tracker.source(index, lane);
    for (unsigned byte = 0; byte < (instruction.source(index).wide ? 8 : 4); ++byte)
      bytes.push_back({value.byte(byte), value.tags[byte]});
  }

  void memory(const Touch &read, unsigned offset, unsigned count) override {
    const TouchTags &tags = tracker.touchTags[&read - step.touches.data()];
    for (unsigned byte = offset; byte < offset + count; ++byte)
      bytes.push_back({static_cast<uint8_t>(read.data[byte]), tags[byte]});
  }

private:
  struct Byte {
    uint8_t bits;
    Tag tag;
  };

  /// Calls `visit(output, first byte, row, column)` for each element of one lane of a result.
  template <typename Visit> void forEachElement(unsigned result, unsigned lane, Visit visit) {
    for (unsigned first = 0; first < std::max(size, 4U); first += size) {
      simt::Output output{lane, result, lowBits(8 * size) << 8 * first};
      forEachPosition(product, output,
                      [&](unsigned row, unsigned column) { visit(output, first, row, column); });
    }
  }

  bool gatherFactors() {
    prepare(a, product.a, shape.rows);
    prepare(b, product.b, shape.columns);
    std::vector<bool> hasRow(shape.rows), hasColumn(shape.columns);
    unsigned lineBytes = product.depthBytes();
    bool fits = true;
    auto gather = [&](const simt::Output &output, unsigned, unsigned row, unsigned column) {
      if (hasRow[row] && hasColumn[column])
        return;
      bytes.clear();
      instruction.explain(step, output, *this);
      size_t rest = bytes.size() - size_t{2} * lineBytes;
      fits &= rest == 0 || rest == std::max(size, 4U);
      if (rest)
        firstAddend = lastSource - output.result;
      for (unsigned k = 0; fits && k < shape.depth; ++k) {
        if (!hasRow[row])
          set(a, row * shape.depth + k, product.a, 0, k);
        if (!hasColumn[column])
          set(b, k * shape.columns + column, product.b, lineBytes, k);
      }
      hasRow[row] = hasColumn[column] = true;
    };
    for (unsigned result = 0; result < instruction.resultCount; ++result)
      for (unsigned lane = 0; lane < tracker.warpSize; ++lane)
        forEachElement(result, lane, gather);
    return fits && hasExactControls();
  }

  void gatherAddends() {
    addends.assign(size_t{shape.rows} * shape.columns, FloatRange::of(0));
    for (unsigned result = 0; firstAddend && result < instruction.resultCount; ++result) {
      for (unsigned lane = 0; lane < tracker.warpSize; ++lane) {
        Value value = tracker.source(*firstAddend + result, lane);
        forEachElement(result, lane, [&](auto &, unsigned first, unsigned row, unsigned column) {
          addends[row * shape.columns + column] = nodes.floatsOf(value.slice(first, size), format);
        });
      }
    }
  }

  /// A `wgmma` has its addends first, even if it doesn't add them, and then its descriptors.
  bool hasExactControls() const {
    for (size_t index = instruction.resultCount; product.ofWarpgroup && index < isNamed.size();
         ++index)
      if (!isNamed[index] && !tracker.source(index, 0).isExact())
        return false;
    return true;
  }

  void prepare(tile::Factor &factor, ScalarType type, size_t lines) const {
    factor.smallestNormal = formatOf(type).smallestNormal();
    factor.ranges.overwrite(lines * shape.depth);
    factor.ideals.overwrite(lines * shape.depth);
  }

  /// From element `k` of the line that starts at that one of the bytes.
  void set(tile::Factor &factor, size_t index, ScalarType type, unsigned start, unsigned k) {
    Value value;
    for (unsigned byte = 0, count = byteSize(type); byte < count; ++byte) {
      Byte given = bytes[start + k * count + byte];
      value.bits |= uint64_t{given.bits} << 8 * byte;
      value.tags[byte] = given.tag;
    }
    FloatRange range = nodes.floatsOf(value, formatOf(type));
    // The lowest bits of an fp32 factor are dropped, which may make a NaN infinite.
    if (type == ScalarType::F32)
      range = range.mayBeNan ? FloatRange::anything()
                             : tile::rounded(range, tf32, Rounding::TowardZero);
    if (&factor == &a && instruction.role == Role::NegatedMatrixProduct)
      range = -range;
    factor.ranges.edit(0).set(index, range);
    factor.ideals.edit(0)[index] = range.isFinite() ? range.low / 2 + range.high / 2 : 0;
  }

  Value accumulate(const tile::ProductBound &bound, unsigned result, unsigned lane) {
    Value value = tracker.read(step.warp, instruction.operands[result], lane, file);
    forEachElement(result, lane, [&](auto &, unsigned first, unsigned row, unsigned column) {
      Sum sum = bound.at(row, column);
      // Terms finer than the smallest subnormal are rounded even where the sum is tiny.
      if (double tiny = format.ulp(0); sum.grain < tiny)
        sum.exact = tile::add(sum.exact, {-tiny * shape.depth, tiny * shape.depth}, fp64);
      size_t at = row * shape.columns + column;
      sum.add(Sum::ofTerm(addends[at]), format == fp64 ? fp64 : fp32);
      if (!losses.empty() && !sum.isExact())
        sum.exact = tile::add(sum.exact, losses[at], fp64);
      uint64_t bits = value.slice(first, size).bits;
      value.place(first, nodes.make(bits, size, Patterns::of(sum.range(format), format)), size);
    });
    return value;
  }

  Tracker &tracker;
  Nodes &nodes;
  const simt::Step &step;
  const Instruction &instruction;
  const Slot *file;
  MatrixProduct product;
  ProductShape shape;
  /// Of the accumulator.
  const FloatFormat &format;
  unsigned size;
  tile::Factor a, b;
  /// For each element of the result. `losses` is empty unless they are known.
  std::vector<FloatRange> addends;
  tile::Plane<FloatRange> losses;
  /// What the last Explain named.
  std::vector<Byte> bytes;
  size_t lastSource = 0;
  std::optional<size_t> firstAddend;
  std::vector<bool> isNamed;
};

void Tracker::followProduct(const Slot *file, bool anyVaries) {
  bool ofFloats = isFloat(step.instruction->mode<MatrixProduct>().accumulator);
  if (!ofFloats && !anyVaries)
    makeResultsExact(followed);
  else if (!ofFloats || !ProductStep(*this, file).run())
    makeResultsAnything(followed, file);
}

} // namespace trisect::ranges
