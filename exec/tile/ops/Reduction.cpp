// Ops that combine elements, in an order that the compiler chooses.
//
// A sum carries a bound for every order (bounds/Sum.h). For any other combiner the reference tries
// orders that differ as much as they can. Where their results have nothing in common the combiner
// isn't associative and commutative, and the element is left unbounded.
#include "exec/tile/ops/Indexing.h"
#include "exec/tile/ops/Ops.h"
#include "exec/tile/ops/RowReduction.h"

namespace trisect::tile {
namespace {

using Tiles = std::vector<Tile>;

Tiles gatherAll(const Tiles &tiles, const Runs &indices) {
  Tiles gathered(tiles.size());
  for (size_t i = 0; i < tiles.size(); ++i)
    gathered[i].gather(tiles[i], indices);
  return gathered;
}

/// A region that works on scalars, and is run on whole tiles of them if its ops allow.
class ScalarRegion {
public:
  ScalarRegion(Decoder &decoder, const Region &region)
      : begin(decoder.newLabel()), end(decoder.newLabel()) {
    parameters = decoder.define(region.front().arguments);
    size_t serialOps = decoder.serialOps;
    decoder.emitJump(end);
    decoder.place(begin);
    results = decoder.decodeRegion(region, parameters);
    decoder.place(end);
    isSerial = decoder.serialOps != serialOps;
  }

  Tiles apply(Frame &frame, Tiles arguments) const {
    size_t size = arguments[0].size();
    if (!isSerial)
      return applyAtOnce(frame, std::move(arguments), size);
    Tiles all(results.size());
    for (Tile &tile : all)
      tile.reset(size);
    for (uint32_t i = 0; i < size; ++i) {
      Tiles one = applyAtOnce(frame, gatherAll(arguments, {i, 1}), 1);
      for (size_t result = 0; result < all.size(); ++result)
        all[result].scatter(one[result], Runs(i, 1));
    }
    return all;
  }

  Tiles combine(Frame &frame, Tiles first, Tiles second) const {
    std::ranges::move(second, std::back_inserter(first));
    return apply(frame, std::move(first));
  }

  /// As `combine` on two parts of `values`, which become the results. It allocates nothing.
  void combineParts(Frame &frame, Tiles &values, const Runs &first, const Runs &second) const {
    if (isSerial) {
      values = combine(frame, gatherAll(values, first), gatherAll(values, second));
      return;
    }
    for (size_t i = 0; i < values.size(); ++i) {
      frame[parameters[i]].gather(values[i], first);
      frame[parameters[values.size() + i]].gather(values[i], second);
      values[i] = {};
    }
    run(frame, first.size(), values);
  }

  /// Whether it is one op, for which one order bounds them all.
  bool isOrderFree(const Decoder &decoder) const {
    static const std::set<std::string_view> ops{
        "arith.addf",    "arith.addi",    "arith.muli",     "arith.andi",    "arith.ori",
        "arith.xori",    "arith.minsi",   "arith.maxsi",    "arith.minui",   "arith.maxui",
        "arith.minnumf", "arith.maxnumf", "arith.minimumf", "arith.maximumf"};
    Decoder::Definition maker = decoder.definitionOf(results[0]);
    return maker.op && ops.contains(maker.op->name()) &&
           std::ranges::is_permutation(maker.operands, parameters);
  }

  /// That op, if nothing else in the region has an effect.
  const Operation *onlyOp(const Decoder &decoder) const {
    bool isAlone = !isSerial && results.size() == 1 && isOrderFree(decoder);
    return isAlone ? decoder.definitionOf(results[0]).op : nullptr;
  }

private:
  Tiles applyAtOnce(Frame &frame, Tiles arguments, size_t size) const {
    for (size_t i = 0; i < parameters.size(); ++i)
      frame[parameters[i]] = std::move(arguments[i]);
    Tiles values(results.size());
    run(frame, size, values);
    return values;
  }

  void run(Frame &frame, size_t size, Tiles &values) const {
    frame.call(begin, end);
    for (size_t i = 0; i < results.size(); ++i) {
      if (frame[results[i]].size() == size)
        values[i] = frame[results[i]];
      else
        values[i].splat(frame[results[i]], size);
    }
  }

  Label begin, end;
  Slots parameters, results;
  bool isSerial;
};

/// One round of an order: it combines the elements at `first` with those at `second`.
struct Round {
  Round(const Indices &first, const Indices &second, bool goesBothWays = false)
      : first(first), second(second), goesBothWays(goesBothWays) {}

  Runs first, second;
  /// Whether it also combines them the other way round, and admits both results.
  bool goesBothWays;
};
using Order = std::vector<Round>;

/// Each round halves the axis.
Order reductionOrder(AxisSplit axis, bool byHalves, bool goesBothWays) {
  Order order;
  for (int64_t half = axis.length / 2; half > 0; half /= 2) {
    Shape shape{axis.before, half, axis.after},
        strides{2 * half * axis.after, (byHalves ? 1 : 2) * axis.after, 1};
    order.emplace_back(stridedIndices(shape, strides),
                       stridedIndices(shape, strides, (byHalves ? half : 1) * axis.after),
                       goesBothWays);
  }
  return order;
}

/// Each round replaces its second elements. It reaches twice as far as the last, or just one on.
Order scanOrder(AxisSplit axis, bool isReversed, bool byDoubling) {
  auto at = [&](int64_t first, int64_t count) {
    return isReversed ? axis.positions(axis.length - 1 - first, count, -1)
                      : axis.positions(first, count);
  };
  Order order;
  for (int64_t reach = 1; reach < axis.length; reach = byDoubling ? reach * 2 : reach + 1)
    order.push_back(byDoubling ? Round{at(0, axis.length - reach), at(reach, axis.length - reach)}
                               : Round{at(reach - 1, 1), at(reach, 1)});
  return order;
}

struct CombiningStep {
  ScalarRegion region;
  Slots operands, results;
  std::vector<ScalarType> types;
  bool isScan;
  std::vector<Order> orders;
  RowReduction reduceRows;

  Tiles follow(Frame &frame, const Order &order) const {
    Tiles values;
    for (Slot operand : operands)
      values.push_back(frame[operand]);
    for (const Round &round : order) {
      if (!isScan && !round.goesBothWays) {
        region.combineParts(frame, values, round.first, round.second);
        continue;
      }
      Tiles first = gatherAll(values, round.first), second = gatherAll(values, round.second);
      Tiles combined = region.combine(frame, first, second);
      if (round.goesBothWays)
        admitAlso(combined, region.combine(frame, second, first));
      for (size_t i = 0; i < values.size(); ++i) {
        if (isScan)
          values[i].scatter(combined[i], round.second);
        else
          values[i] = std::move(combined[i]);
      }
    }
    return values;
  }

  void admitAlso(Tiles &values, const Tiles &others) const {
    for (size_t result = 0; result < values.size(); ++result) {
      Tile &value = values[result];
      for (size_t i = 0; i < value.size(); ++i) {
        Element first = value.element(i, types[result]),
                second = others[result].element(i, types[result]);
        value.setBound(i, first.overlaps(second) ? first.joinedWith(second) : first.anything());
        value.setOrigin(i, value.originAt(i) ? value.originAt(i) : others[result].originAt(i));
        // What a later addition sees must cover every order too.
        if (Sum sum = value.sumAt(i); sum.kind != Sum::Kind::None) {
          sum.exact.include(first.overlaps(second) ? others[result].chain(i, types[result]).exact
                                                   : FloatRange::anything());
          value.setSum(i, sum);
        }
      }
    }
  }

  void operator()(Frame &frame) const {
    if (reduceRows && reduceRows(frame[operands[0]], frame[results[0]]))
      return;
    Tiles values = follow(frame, orders[0]);
    for (const Order &order : std::span(orders).subspan(1))
      admitAlso(values, follow(frame, order));
    for (size_t i = 0; i < results.size(); ++i)
      frame[results[i]] = std::move(values[i]);
  }
};

void decodeCombining(Decoder &decoder, const Operation &op) {
  ++decoder.combinerDepth;
  ScalarRegion region(decoder, op.regions[0]);
  --decoder.combinerDepth;
  decoder.traits.isReassociable = isFloat(op.resultType().scalar);

  AxisSplit axis(op.operandType().shape, op.number("axis"));
  bool isScan = op.name() == "tt.scan", isReversed = op.number("reverse");
  bool triesOthers = decoder.options.isReference && !region.isOrderFree(decoder);
  std::vector<Order> orders{isScan ? scanOrder(axis, isReversed, true)
                                   : reductionOrder(axis, false, triesOthers)};
  if (triesOthers)
    orders.push_back(isScan ? scanOrder(axis, isReversed, false)
                            : reductionOrder(axis, true, false));
  std::vector<ScalarType> types;
  for (Value result : op.results)
    types.push_back(result.type->scalar);
  const Operation *combiner = isScan ? nullptr : region.onlyOp(decoder);
  decoder.emit(CombiningStep{
      region, decoder[op.operands], decoder.define(op.results), types, isScan, std::move(orders),
      combiner ? rowReductionFor(*combiner, axis, decoder.options) : nullptr});
}

void decodeMap(Decoder &decoder, const Operation &op) {
  ScalarRegion region(decoder, op.regions[0]);
  int64_t pack = op.number("pack"), groups = static_cast<int64_t>(op.resultType().size()) / pack;
  if (groups == 0 || op.operands.empty())
    decoder.unsupported("a map over fewer elements than it packs");
  decoder.emit(
      [=, operands = decoder[op.operands], results = decoder.define(op.results)](Frame &frame) {
        auto member = [&](size_t place) {
          return stridedIndices({groups}, {pack}, static_cast<int64_t>(place) % pack);
        };
        Tiles arguments(operands.size() * pack);
        for (size_t i = 0; i < arguments.size(); ++i)
          arguments[i].gather(frame[operands[i / pack]], member(i));
        Tiles values = region.apply(frame, std::move(arguments));
        for (Slot result : results)
          frame[result].reset(groups * pack);
        for (size_t i = 0; i < values.size(); ++i)
          frame[results[i / pack]].scatter(values[i], member(i));
      });
}

/// Values outside the bins are not counted.
struct HistogramStep {
  Slot source, result;
  std::optional<Slot> mask;
  ScalarType type;
  int64_t bins;

  void operator()(Frame &frame) const {
    const Tile &values = frame[source], *counted = optionalTile(frame, mask);
    Tile &out = frame[result];
    uint64_t *counts = out.reset(bins);
    std::fill_n(counts, bins, 0);
    std::vector<IntegerRange> ranges(bins, {0, 0});
    for (size_t i = 0; i < values.size(); ++i) {
      bool isOn = !counted || counted->bits[i], isOpen = counted && counted->isLoose(i);
      Origin origin = counted && counted->originAt(i) ? counted->originAt(i)
                      : isOn                          ? values.originAt(i)
                                                      : 0;
      if (origin)
        out.undefined.fill(bins, origin);
      if (isOn && values.bits[i] < static_cast<uint64_t>(bins))
        ++counts[values.bits[i]];
      IntegerRange range = values.element(i, type).integers();
      for (int64_t bin = std::max<int64_t>(range.low, 0);
           (isOn || isOpen) && bin <= std::min(range.high, bins - 1); ++bin) {
        ranges[bin].low += range.isPoint() && !isOpen;
        ++ranges[bin].high;
      }
    }
    for (int64_t bin = 0; bin < bins; ++bin)
      out.setBound(bin, Bound::of(ranges[bin]));
  }
};

void decodeHistogram(Decoder &decoder, const Operation &op) {
  decoder.emit(HistogramStep{decoder[op.operands[0]], decoder.define(op.results[0]),
                             optionalSlot(decoder, std::span(op.operands).subspan(1)),
                             op.operandType().scalar, op.resultType().shape[0]});
}

} // namespace

void addReductionOps(OpTable &ops) {
  ops["tt.reduce"] = ops["tt.scan"] = {.decode = decodeCombining, .traits = associative};
  ops["tt.map_elementwise"] = {decodeMap, OpDefinition::Kind::Elementwise};
  ops["tt.histogram"] = {decodeHistogram};
}

} // namespace trisect::tile
