#include "exec/tile/ops/RowReduction.h"

#include "exec/bounds/Chains.h"

namespace trisect::tile {
namespace {

constexpr size_t laneCount = 8;

struct Plus {
  static constexpr double identity = -0.0;
  TRISECT_INLINE static auto of(auto a, auto b) { return a + b; }
};
struct Larger {
  static constexpr double identity = -infinity;
  TRISECT_INLINE static auto of(auto a, auto b) { return a > b ? a : b; }
};
struct Smaller {
  static constexpr double identity = infinity;
  TRISECT_INLINE static auto of(auto a, auto b) { return a < b ? a : b; }
};

/// Combines numbers in one order, whatever the width of the processor's vectors.
template <typename Op> class Fold {
public:
  TRISECT_INLINE void add(const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i += laneCount) {
      Lanes more;
      std::memcpy(&more, numbers + i, sizeof more);
      if constexpr (std::is_same_v<Op, Plus>)
        lanes += more;
      else if constexpr (std::is_same_v<Op, Larger>)
        lanes = lanes > more ? lanes : more;
      else
        lanes = lanes < more ? lanes : more;
    }
  }
  /// Gives the result, and starts again.
  TRISECT_INLINE double take() {
    double result = Op::of(Op::of(Op::of(lanes[0], lanes[4]), Op::of(lanes[2], lanes[6])),
                           Op::of(Op::of(lanes[1], lanes[5]), Op::of(lanes[3], lanes[7])));
    *this = {};
    return result;
  }

private:
  using Lanes [[gnu::vector_size(sizeof(double) * laneCount)]] = double;

  Lanes lanes = Op::identity - Lanes{};
};

/// The results' bits, in the tree's order. Returns whether no operand and no result is NaN.
template <typename Op> TRISECT_INLINE bool foldBits(const Tile &in, size_t rows, Tile &out) {
  size_t size = in.size();
  Plane<float> room;
  float *from = room.overwrite(2 * size);
  decodeNumbers(ScalarType::F32, in.bits.data(), from, size);
  for (; size > rows; size /= 2) {
    float *to = from + size;
    uint32_t anyNan = 0;
    TRISECT_INDEPENDENT
    for (size_t i = 0; i < size / 2; ++i) {
      float a = from[2 * i], b = from[2 * i + 1];
      to[i] = Op::of(a, b);
      anyNan |= std::isunordered(a, b) | std::isnan(to[i]);
    }
    if (anyNan)
      return false;
    from = to;
  }
  // Which of two zeros is the larger is for the op to say.
  if (!std::is_same_v<Op, Plus> && std::count(from, from + rows, 0))
    return false;
  encodeFloats(ScalarType::F32, from, out.reset(rows), rows);
  return true;
}

TRISECT_INLINE FloatColumn columnOf(const Tile &in, size_t first, size_t count, Chunk &numbers) {
  decodeNumbers(ScalarType::F32, in.bits.data() + first, numbers.data(), count);
  return {numbers.data(), in.bounds.view().from(first), in.sums.view().from(first)};
}

TRISECT_INLINE bool boundSums(const Tile &in, size_t length, Tile &out) {
  BoundTable::Editor bounds = out.bounds.overwrite(out.size());
  SumTable::Editor sums = out.sums.overwrite(out.size());
  Fold<Plus> low, high, magnitude, weight, ideal;
  Fold<Smaller> grain;
  Fold<Larger> epsilon;
  for (size_t first = 0, part = std::min(length, chunkSize); first < in.size();
       first += chunkSize) {
    size_t count = std::min(chunkSize, in.size() - first);
    Chunk numbers, room;
    ChainBuffer buffer;
    FloatColumn column = columnOf(in, first, count, numbers);
    Chains terms = readChains(column, count, buffer);
    const double *ideals = readIdeals(column, count, room);
    for (size_t at = 0; at < count; at += part) {
      low.add(terms.low + at, part);
      high.add(terms.high + at, part);
      magnitude.add(terms.magnitude + at, part);
      weight.add(terms.weight + at, part);
      grain.add(terms.grain + at, part);
      epsilon.add(terms.epsilon + at, part);
      ideal.add(ideals + at, part);
      if ((first + at + part) % length != 0)
        continue;
      Sum sum{
          Sum::Kind::Chain, {low.take(), high.take()},
          magnitude.take(), weight.take() + static_cast<double>(length - 1) * additionWeight(fp32),
          grain.take(),     std::max(epsilon.take(), fp32.epsilon())};
      if (!Ends{sum.exact.low, sum.exact.high}.isFinite() || !(sum.magnitude < infinity))
        return false;
      size_t row = (first + at) / length;
      sums.set(row, sum);
      bounds.set(row, Bound::of(sum.range(fp32), ideal.take()));
    }
  }
  return true;
}

template <typename Op> TRISECT_INLINE bool boundChoices(const Tile &in, size_t length, Tile &out) {
  if (in.bounds.empty())
    return true;
  Fold<Op> low, high, ideal;
  for (size_t first = 0, part = std::min(length, chunkSize); first < in.size();
       first += chunkSize) {
    size_t count = std::min(chunkSize, in.size() - first);
    Chunk numbers, lows, highs, ideals;
    const FloatColumn column = columnOf(in, first, count, numbers);
    uint64_t anyNan = anyOf(column.bounds.tags, count) & BoundFormat::MayBeNan;
    TRISECT_INDEPENDENT
    for (size_t i = 0; i < count; ++i) {
      Ends range = column.ends(i);
      lows[i] = range.low;
      highs[i] = range.high;
      ideals[i] = column.ideal(i);
      anyNan |= std::isnan(ideals[i]);
    }
    if (anyNan)
      return false;
    for (size_t at = 0; at < count; at += part) {
      low.add(&lows[at], part);
      high.add(&highs[at], part);
      ideal.add(&ideals[at], part);
      if ((first + at + part) % length != 0)
        continue;
      size_t row = (first + at) / length;
      FloatRange range{low.take(), high.take()};
      Bound bound = Bound::of(range, ideal.take());
      if (range.low == 0 || range.high == 0)
        return false;
      if (anyOf(in.bounds.view().tags + row * length, length))
        out.bounds.edit(out.size()).set(row, bound);
    }
  }
  return true;
}

template <typename Op>
TRISECT_INLINE bool reduceRows(const Tile &in, size_t length, bool isReference, Tile &out) {
  if (!in.undefined.empty() || !foldBits<Op>(in, in.size() / length, out))
    return false;
  if constexpr (std::is_same_v<Op, Plus>)
    return !isReference || boundSums(in, length, out);
  else
    return boundChoices<Op>(in, length, out);
}

} // namespace

RowReduction rowReductionFor(const Operation &combiner, AxisSplit axis,
                             const DecodeOptions &options) {
  static const std::map<std::string_view, decltype(vectorised<reduceRows<Plus>>())> ways{
      {"arith.addf", vectorised<reduceRows<Plus>>()},
      {"arith.maxnumf", vectorised<reduceRows<Larger>>()},
      {"arith.maximumf", vectorised<reduceRows<Larger>>()},
      {"arith.minnumf", vectorised<reduceRows<Smaller>>()},
      {"arith.minimumf", vectorised<reduceRows<Smaller>>()}};
  auto way = ways.find(combiner.name());
  auto isIdle = [](const auto &attribute) { return attribute.second.numbers == Shape{0}; };
  if (way == ways.end() || combiner.resultType().scalar != ScalarType::F32 || axis.after != 1 ||
      axis.length < laneCount || !std::has_single_bit<uint64_t>(axis.length) ||
      options.followsEachOp() || !std::ranges::all_of(combiner.attributes, isIdle))
    return nullptr;
  return [reduce = way->second, length = axis.length, isReference = options.isReference](
             const Tile &in, Tile &out) { return reduce(in, length, isReference, out); };
}

} // namespace trisect::tile
