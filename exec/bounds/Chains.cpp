#include "exec/bounds/Chains.h"

namespace trisect::tile {
namespace {

using enum SumFormat::Field;

/// Whether all are chains with no NaN and no weight for folding, as those in a loop mostly are.
TRISECT_INLINE bool arePlainChains(SumTable::View sums, size_t count) {
  uint8_t others = 0;
  for (size_t i = 0; i < count; ++i)
    others |= sums.tags[i] ^ SumFormat::IsChain;
  if (others)
    return false;
  uint64_t folds = 0;
  for (size_t i = 0; i < count; ++i)
    folds |= ends::bitsOf(sums.column(FoldWeight)[i]);
  return !folds;
}

TRISECT_INLINE Chains read(const FloatColumn &given, size_t count, ChainBuffer &buffer) {
  const FloatColumn in = given;
  SumTable::View sums = in.sums;
  if (arePlainChains(sums, count))
    return {sums.column(Low),    sums.column(High),  sums.column(Magnitude),
            sums.column(Weight), sums.column(Grain), sums.column(Epsilon)};
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    Ends term = ends::choose(sums.tags[i], in.endsOfSum(i), in.ends(i));
    buffer.low[i] = in.hasNanTag(i) ? notANumber : term.low;
    buffer.high[i] = term.high;
    buffer.magnitude[i] = term.largestMagnitude();
    buffer.weight[i] = buffer.epsilon[i] = 0;
    buffer.grain[i] = grainOf({term.low, term.high});
  }
  if (!(anyOf(sums.tags, count) & SumFormat::IsChain))
    return buffer.view();
  TRISECT_INDEPENDENT
  for (size_t i = 0; i < count; ++i) {
    auto take = [&](Chunk &to, double kept) __attribute__((always_inline)) {
      double made = to[i];
      to[i] = in.isChain(i) ? kept : made;
    };
    take(buffer.magnitude, sums.column(Magnitude)[i]);
    take(buffer.weight, sums.column(Weight)[i]);
    take(buffer.grain, sums.column(Grain)[i]);
    take(buffer.epsilon, sums.column(Epsilon)[i]);
    double low = buffer.low[i];
    take(buffer.low, sums.column(FoldWeight)[i] == 0 ? low : notANumber);
  }
  return buffer.view();
}

template <bool IsSingle, bool HasErrors = false>
TRISECT_INLINE void addEach(Chains a, Chains b, size_t count, const FloatFormat &format,
                            BoundTable::Editor bounds, SumTable::Editor sums, Marks &isUsual,
                            const FloatRange *errors) {
  const ends::Rounder<IsSingle> round(format);
  const double added = additionWeight(format);
  TRISECT_INDEPENDENT
#pragma clang loop interleave_count(2)
  for (size_t i = 0; i < count; ++i) {
    Ends exact{a.low[i] + b.low[i], a.high[i] + b.high[i]};
    double magnitude = a.magnitude[i] + b.magnitude[i];
    double weight = a.weight[i] + (b.weight[i] + added);
    double grain = ends::min(a.grain[i], b.grain[i]);
    double epsilon = ends::max(ends::max(a.epsilon[i], b.epsilon[i]), round.epsilon);
    bool isExact = (magnitude == 0) | (magnitude * epsilon < 2 * grain);
    if constexpr (HasErrors)
      exact =
          ends::choose(isExact, exact, {exact.low + errors[i].low, exact.high + errors[i].high});
    sums.column(Low)[i] = exact.low;
    sums.column(High)[i] = exact.high;
    sums.column(Magnitude)[i] = magnitude;
    sums.column(Weight)[i] = weight;
    sums.column(Grain)[i] = grain;
    sums.column(Epsilon)[i] = epsilon;
    sums.column(FoldWeight)[i] = 0;

    double reach = exact.largestMagnitude();
    double peak = (magnitude + ends::min(magnitude, reach)) / 2;
    double slack = isExact ? 0 : peak * weight * (1 + weight);
    Ends nearest = round.nearest(exact);
    double low = ends::min(nearest.low, round.upward(exact.low - slack));
    double high = ends::max(nearest.high, -round.upward(-(exact.high + slack)));
    bounds.column(BoundFormat::Low)[i] = low == 0 ? -0.0 : low;
    bounds.column(BoundFormat::High)[i] = high + 0.0;
    isUsual[i] =
        exact.isValid() & (ends::max(peak, reach) + slack <= round.largest) & (weight <= 1);
  }
}

} // namespace

Chains readChains(const FloatColumn &column, size_t count, ChainBuffer &buffer) {
  static const auto readAll = vectorised<read>();
  return readAll(column, count, buffer);
}

void addChains(const Chains &a, const Chains &b, size_t count, const FloatFormat &format,
               BoundTable::Editor bounds, SumTable::Editor sums, Marks &isUsual,
               const FloatRange *errors) {
  static const auto addSingles = vectorised<addEach<true>>(),
                    addNarrow = vectorised<addEach<false>>();
  static const auto addWithErrors = vectorised<addEach<true, true>>();
  assert((!errors || format == fp32) && "only a dot in fp32 has errors");
  auto add = errors ? addWithErrors : format == fp32 ? addSingles : addNarrow;
  add(a, b, count, format, bounds, sums, isUsual, errors);
}

} // namespace trisect::tile
