// Loads and stores a tile whose columns lie in order in memory, such as the keys of attention.
//
// Row by row, each element would be a span of its own. Transposed, each column is one.
#include "exec/tile/machine/Frame.h"

#include <numeric>

namespace trisect::tile {
namespace {

/// A shorter column saves less than it costs to transpose.
constexpr size_t leastHeight = 8;

void transpose(const Tile &tile, uint32_t width, Tile &out) {
  Runs columns(0, tile.size() / width);
  columns.step = width;
  columns.starts.resize(width);
  std::iota(columns.starts.begin(), columns.starts.end(), 0);
  out.gather(tile, columns);
}

/// Whether each active element is aligned, and at most `room` bytes past the first.
TRISECT_INLINE bool areInside(const uint64_t *addresses, const uint64_t *mask, size_t count,
                              uint64_t room, uint64_t size) {
  uint64_t anyAstray = 0;
  for (size_t i = 0; i < count; ++i)
    anyAstray |= (!mask || mask[i]) &
                 ((addresses[i] - addresses[0] > room) | ((addresses[i] & (size - 1)) != 0));
  return !anyAstray;
}

} // namespace

std::optional<Access> GlobalMemory::byColumns(const Access &access) {
  const Plane<uint64_t> &addresses = access.addresses.bits;
  uint64_t count = addresses.size(), size = byteSize(access.type);
  uint32_t width = 1;
  while (width * leastHeight <= count && addresses[width] != addresses[0] + size)
    width *= 2;
  // What follows single elements, or names one, needs them in their own order.
  if (width == 1 || width * leastHeight > count || count % width != 0 || access.transposedWidth ||
      frame.tracer || (frame.watch && frame.watch->isPrecise()))
    return std::nullopt;
  // Of several faults, it is the first in that order that is reported.
  DeviceMemory::Location lowest = DeviceMemory::locate(addresses[0]);
  if (!port.memory.holds(lowest, size))
    return std::nullopt;
  uint64_t room = port.memory.buffers[lowest.buffer].initial->bytes.size() - lowest.offset - size;
  if (!vectorised<areInside>()(addresses.data(), access.mask ? access.mask->bits.data() : nullptr,
                               count, room, size))
    return std::nullopt;

  transpose(access.addresses, width, transposed.addresses);
  if (access.mask)
    transpose(*access.mask, width, transposed.mask);
  return Access{access.type, transposed.addresses, access.mask ? &transposed.mask : nullptr, width};
}

bool GlobalMemory::loadColumns(const Access &access, const Tile *other, Tile &result) {
  std::optional<Access> columns = byColumns(access);
  if (!columns)
    return false;
  if (other)
    transpose(*other, columns->transposedWidth, transposed.values);
  load(*columns, other ? &transposed.values : nullptr, transposed.result);
  transpose(transposed.result, transposed.result.size() / columns->transposedWidth, result);
  return true;
}

bool GlobalMemory::storeColumns(const Access &access, const Tile &values) {
  if (frame.run.onWrite || lastSettled.first == &values || !values.undefined.empty())
    return false;
  std::optional<Access> columns = byColumns(access);
  // Of the elements that go to one address, the last lands last.
  if (!columns || overlaps(*columns))
    return false;
  requireDefined(access, nullptr);
  transpose(values, columns->transposedWidth, transposed.values);
  store(*columns, transposed.values);
  return true;
}

} // namespace trisect::tile
