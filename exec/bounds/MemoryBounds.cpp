#include "exec/bounds/MemoryBounds.h"

namespace trisect::tile {
namespace {

void addClaim(MemoryBounds::Claims &claims, MemoryBounds::Claim claim) {
  if (!claims.empty() && claims.back().buffer == claim.buffer &&
      claims.back().first + claims.back().count == claim.first)
    claims.back().count += claim.count;
  else
    claims.push_back(claim);
}

} // namespace

MemoryBounds::MemoryBounds(const DeviceMemory &memory)
    : memory(memory), buffers(memory.buffers.size()) {}

BufferBounds &MemoryBounds::boundsOf(size_t buffer) {
  Lazy &lazy = buffers[buffer];
  if (!lazy.made) {
    std::call_once(lazy.once, [&] {
      const Array &contents = *memory.buffers[buffer].initial;
      lazy.owned = std::make_unique<BufferBounds>(contents.type, contents.size(),
                                                  memory.mayBeSparse(contents));
      lazy.made = lazy.owned.get();
    });
  }
  return *lazy.made;
}

bool MemoryBounds::anyLoose(uint64_t address, size_t size) const {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  const BufferBounds *bounds = buffers[at.buffer].made;
  if (!bounds)
    return false;
  size_t first = at.offset / bounds->elementSize();
  return bounds->anyLoose(first, (at.offset + size - 1) / bounds->elementSize() + 1 - first);
}

Bound MemoryBounds::load(uint64_t address, ScalarType type, uint64_t bits) const {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  const BufferBounds *bounds = buffers[at.buffer].made;
  if (!bounds)
    return {};
  unsigned size = bounds->elementSize();
  if (bitWidth(type) == size * 8)
    return Element{bounds->type(), bits, bounds->at(at.offset / size)}.as(type).bound;
  for (size_t index = at.offset / size; index * size < at.offset + byteSize(type); ++index)
    if (!Element{bounds->type(), 0, bounds->at(index)}.isExact())
      return Element{type, bits}.anything();
  return {};
}

void MemoryBounds::noteWrite(size_t buffer, size_t index) {
  if (boundsOf(buffer).isWritten(index))
    sets.noteOverwrite(buffer, index);
}

void MemoryBounds::storeSet(std::span<const uint64_t> addresses, ScalarType type,
                            std::vector<ValueSet::Member> members) {
  if (addresses.empty())
    return;
  size_t buffer = DeviceMemory::locate(addresses[0]).buffer;
  ValueSet set{{}, std::move(members)};
  for (uint64_t address : addresses) {
    DeviceMemory::Location at = DeviceMemory::locate(address);
    if (at.buffer != buffer || type != boundsOf(buffer).type())
      return;
    set.elements.push_back(at.offset / byteSize(type));
  }
  sets.add(buffer, std::move(set));
}

void MemoryBounds::store(uint64_t address, const Element &element) {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  BufferBounds &bounds = boundsOf(at.buffer);
  unsigned size = bounds.elementSize();
  size_t first = at.offset / size;
  for (size_t index = first; index * size < at.offset + byteSize(element.type); ++index)
    noteWrite(at.buffer, index);
  if (bitWidth(element.type) == size * 8)
    return bounds.set(first, element.as(bounds.type()).bound);
  for (size_t index = first; index * size < at.offset + byteSize(element.type); ++index) {
    Element old{bounds.type(), 0, bounds.at(index)};
    bool isExact = element.isExact() && (byteSize(element.type) >= size || old.isExact());
    bounds.set(index, isExact ? Bound{} : old.anything());
  }
}

bool MemoryBounds::isContested(uint64_t address, ScalarType type, Claims &claims) {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  BufferBounds &bounds = boundsOf(at.buffer);
  // Blocks may each have their own part of a wider element.
  if (byteSize(type) < bounds.elementSize())
    return false;
  size_t index = at.offset / bounds.elementSize();
  if (bounds.claim(index))
    addClaim(claims, {&bounds, index, 1});
  return bounds.isStoredByEndedBlock(index);
}

bool MemoryBounds::storeFresh(uint64_t address, ScalarType type, size_t count,
                              BoundTable::View bounds, Claims &claims) {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  BufferBounds &buffer = boundsOf(at.buffer);
  size_t first = at.offset / buffer.elementSize();
  bool fits = bounds ? type == buffer.type() : bitWidth(type) == buffer.elementSize() * 8;
  if (!fits || buffer.anyWritten(first, count))
    return false;
  buffer.setAndClaim(first, count, bounds);
  addClaim(claims, {&buffer, first, count});
  return true;
}

void MemoryBounds::forget(uint64_t near, int64_t first, int64_t last) {
  size_t buffer = DeviceMemory::locate(near).buffer;
  if (buffer >= buffers.size())
    return;
  BufferBounds &bounds = boundsOf(buffer);
  auto base = static_cast<int64_t>(DeviceMemory::addressOf(buffer));
  int64_t size = bounds.elementSize();
  Bound anything = Element{bounds.type(), 0}.anything();
  int64_t end = std::min<int64_t>(bounds.size(), (std::max(last, base) - base) / size + 1);
  for (int64_t index = (std::max(first, base) - base) / size; index < end; ++index) {
    noteWrite(buffer, index);
    bounds.set(index, anything);
  }
}

} // namespace trisect::tile
