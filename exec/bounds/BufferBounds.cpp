#include "exec/bounds/BufferBounds.h"

#include <span>

namespace trisect::tile {
namespace {

using enum BufferBounds::Flag;

TRISECT_INLINE void chooseEnds(const uint8_t *flags, const double *values, double *__restrict low,
                               double *__restrict high, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    double value = values[i], far = flags[i] & Unbounded ? infinity : -infinity;
    double storedLow = low[i], storedHigh = high[i];
    bool isStored = !(flags[i] & (Unbounded | OnlyNan));
    low[i] = !(flags[i] & IsSet) ? value : isStored ? storedLow : -far;
    high[i] = !(flags[i] & IsSet) ? value : isStored ? storedHigh : far;
  }
}

template <typename Real>
TRISECT_INLINE void chooseIdeals(const uint8_t *flags, const Real *ideals,
                                 double *__restrict values, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    double ideal = ideals[i], value = values[i];
    values[i] = flags[i] & IsSet ? ideal : value;
  }
}

} // namespace

BufferBounds::BufferBounds(ScalarType type, size_t size, bool isSparse)
    : elementType(type == ScalarType::I1 ? ScalarType::I8 : asSigned(type)),
      storage(storageOf(elementType)), format(isFloat(type) ? &formatOf(type) : nullptr),
      touched(size / stretchSize + 1), flagBytes(isSparse ? Bytes::sparse(size) : Bytes(size)),
      flags(reinterpret_cast<uint8_t *>(flagBytes.data())) {
  auto allocate = flagBytes.isSparse() ? Bytes::sparse : Bytes::forOverwrite;
  lows = allocate(size * storage.size);
  highs = allocate(size * storage.size);
  ideals = allocate(size * idealSize());
}

void BufferBounds::makeRoom(size_t stretch) {
  size_t first = stretch * stretchSize, count = std::min(stretchSize, size() - first);
  flagBytes.reach(first, count);
  lows.reach(first * storage.size, count * storage.size);
  highs.reach(first * storage.size, count * storage.size);
  ideals.reach(first * idealSize(), count * idealSize());
  touched[stretch] = true;
}

Bound BufferBounds::at(size_t index) const {
  uint8_t flag = flags[index];
  if (!(flag & IsSet))
    return {};
  uint64_t low = 0, high = 0;
  storage.read(&lows[index * storage.size], &low, 1);
  storage.read(&highs[index * storage.size], &high, 1);
  if (!format)
    return Bound::of(
        IntegerRange{signExtend(low, storage.size * 8), signExtend(high, storage.size * 8)});
  FloatRange range{.mayBeNan = (flag & MayBeNan) != 0};
  if (flag & Unbounded)
    range.include({-infinity, infinity});
  else if (!(flag & OnlyNan))
    range.include({format->decode(low), format->decode(high)});
  return Bound::of(range, withIdeals([&](auto *ideals) -> double { return ideals[index]; }));
}

TRISECT_INLINE uint8_t BufferBounds::flagsOf(const Bound &bound) const {
  uint8_t flag = bound.mayBeNan ? MayBeNan : 0;
  if (FloatRange range = bound.floats(); format && !range.hasNumbers())
    flag |= OnlyNan;
  else if (format && format->specials != Specials::Ieee && range.hasInfinity())
    flag |= Unbounded;
  return Written | (flag | IsSet) * bound.isSet;
}

void BufferBounds::set(size_t index, const Bound &bound) {
  touch(index, 1);
  flags[index] = (flags[index] & (Claimed | Closed)) | flagsOf(bound);
  if (!bound.isSet)
    return;
  uint64_t low = bound.low, high = bound.high;
  if (format) {
    withIdeals([&](auto *ideals) { ideals[index] = bound.ideal; });
    low = format->encode(bound.floats().low);
    high = format->encode(bound.floats().high);
  }
  storage.write(&low, &lows[index * storage.size], 1);
  storage.write(&high, &highs[index * storage.size], 1);
}

uint8_t BufferBounds::anyFlags(size_t first, size_t count) const {
  uint8_t any = 0;
  for (size_t end = first + count, step = 0; first < end; first += step) {
    step = std::min(end - first, stretchSize - first % stretchSize);
    any |= isTouched(first) ? anyOf(flags + first, step) : 0;
  }
  return any;
}

void BufferBounds::readWritten(size_t first, size_t count, uint8_t *written) const {
  std::transform(&flags[first], &flags[first] + count, written,
                 [](uint8_t flag) { return flag & Written; });
}

void BufferBounds::markJudged(size_t first, size_t count, const uint8_t *judged) {
  std::transform(judged, judged + count, &flags[first], &flags[first],
                 [](uint8_t isJudged, uint8_t flag) { return flag | isJudged * Judged; });
}

void BufferBounds::setAndClaim(size_t first, size_t count, BoundTable::View bounds) {
  touch(first, count);
  std::fill_n(&flags[first], count, Written | Claimed);
  for (size_t i = 0; bounds && !format && i < count; ++i)
    set(first + i, bounds[i]);
  if (!bounds || !format)
    return;
  uint8_t *flag = &flags[first];
  // With no NaN, a format that has infinities needs no other flag.
  if (format->specials == Specials::Ieee && !(anyOf(bounds.tags, count) & BoundFormat::MayBeNan))
    std::transform(bounds.tags, bounds.tags + count, flag,
                   [](uint8_t tag) { return Written | Claimed | tag * IsSet; });
  else
    for (size_t i = 0; i < count; ++i)
      flag[i] = Claimed | flagsOf(bounds[i]);
  withIdeals(
      [&](auto *ideals) { std::copy_n(bounds.column(BoundFormat::Ideal), count, ideals + first); });
  storeNumbers(elementType, bounds.column(BoundFormat::Low), &lows[first * storage.size], count);
  storeNumbers(elementType, bounds.column(BoundFormat::High), &highs[first * storage.size], count);
}

void BufferBounds::readEnds(const Array &values, size_t first, size_t count, Chunk &low,
                            Chunk &high) const {
  Chunk own;
  decodeNumbers(elementType, &values.bytes[first * storage.size], own.data(), count);
  if (!anyLoose(first, count)) {
    low = high = own;
    return;
  }
  decodeNumbers(elementType, &lows[first * storage.size], low.data(), count);
  decodeNumbers(elementType, &highs[first * storage.size], high.data(), count);
  static const auto choose = vectorised<chooseEnds>();
  choose(&flags[first], own.data(), low.data(), high.data(), count);
}

void BufferBounds::readIdeals(const Array &values, size_t first, size_t count, Chunk &ideal) const {
  decodeNumbers(elementType, &values.bytes[first * storage.size], ideal.data(), count);
  if (anyLoose(first, count))
    withIdeals([&]<typename Real>(Real *ideals) {
      vectorised<chooseIdeals<Real>>()(&flags[first], ideals + first, ideal.data(), count);
    });
}

void BufferBounds::closeClaims(size_t first, size_t count) {
  for (uint8_t &flag : std::span(flags + first, count))
    flag = (flag & ~Claimed) | Closed;
}

} // namespace trisect::tile
