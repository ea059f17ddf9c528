#include "exec/tile/memory/MemoryBounds.h"

namespace trisect::tile {

MemoryBounds::MemoryBounds(const DeviceMemory &memory)
    : memory(memory), buffers(memory.buffers.size()) {}

BufferBounds &MemoryBounds::boundsOf(size_t buffer) {
  Lazy &lazy = buffers[buffer];
  if (!lazy.made) {
    std::call_once(lazy.once, [&] {
      const Array &contents = *memory.buffers[buffer].initial;
      lazy.owned = std::make_unique<BufferBounds>(contents.type, contents.size());
      lazy.writers.resize(contents.size());
      lazy.made = lazy.owned.get();
    });
  }
  return *lazy.made;
}

bool MemoryBounds::covers(uint64_t address) const {
  return buffers[DeviceMemory::locate(address).buffer].made != nullptr;
}

Bound MemoryBounds::load(uint64_t address, ScalarType type, uint64_t bits) const {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  const BufferBounds *bounds = buffers[at.buffer].made;
  if (!bounds)
    return {};
  unsigned size = byteSize(bounds->type());
  if (bitWidth(type) == size * 8)
    return Element{bounds->type(), bits, bounds->at(at.offset / size)}.as(type).bound;
  for (size_t index = at.offset / size; index * size < at.offset + byteSize(type); ++index)
    if (!Element{bounds->type(), 0, bounds->at(index)}.isExact())
      return Element{type, bits}.anything();
  return {};
}

void MemoryBounds::store(uint64_t address, const Element &element) {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  BufferBounds &bounds = boundsOf(at.buffer);
  unsigned size = byteSize(bounds.type());
  size_t first = at.offset / size;
  if (bounds.isWritten(first) && !sawOverwrite)
    sawOverwrite = true;
  if (bitWidth(element.type) == size * 8)
    return bounds.set(first, element.as(bounds.type()).bound);
  for (size_t index = first; index * size < at.offset + byteSize(element.type); ++index) {
    Element old{bounds.type(), 0, bounds.at(index)};
    bool isExact = element.isExact() && (byteSize(element.type) >= size || old.isExact());
    bounds.set(index, isExact ? Bound{} : old.anything());
  }
}

bool MemoryBounds::isContested(uint64_t address, ScalarType type, uint32_t block) {
  DeviceMemory::Location at = DeviceMemory::locate(address);
  unsigned size = byteSize(boundsOf(at.buffer).type());
  // Blocks may each have their own part of a wider element.
  if (byteSize(type) < size)
    return false;
  uint32_t &writer = buffers[at.buffer].writers[at.offset >> std::countr_zero(size)];
  writer = writer == 0 || writer == block ? block : UINT32_MAX;
  return writer == UINT32_MAX;
}

void MemoryBounds::forget(uint64_t near, int64_t first, int64_t last) {
  size_t buffer = DeviceMemory::locate(near).buffer;
  if (buffer >= buffers.size())
    return;
  BufferBounds &bounds = boundsOf(buffer);
  auto base = static_cast<int64_t>(DeviceMemory::addressOf(buffer));
  int64_t size = byteSize(bounds.type());
  Bound anything = Element{bounds.type(), 0}.anything();
  int64_t end = std::min<int64_t>(bounds.size(), (std::max(last, base) - base) / size + 1);
  for (int64_t index = (std::max(first, base) - base) / size; index < end; ++index)
    bounds.set(index, anything);
}

} // namespace trisect::tile
