#include "exec/ranges/Memory.h"

#include <cstring>

namespace trisect::ranges {
namespace {

constexpr unsigned touchBytes = sizeof(Touch::data);

/// The elements of a buffer that some bytes overlap.
struct Elements {
  size_t buffer, offset, size, first, end;

  Elements(const DeviceMemory &memory, uint64_t address, uint64_t bytes) {
    DeviceMemory::Location at = DeviceMemory::locate(address);
    buffer = at.buffer;
    offset = at.offset;
    size = byteSize(memory.buffers[buffer].initial->type);
    first = offset / size;
    end = (offset + bytes + size - 1) / size;
  }

  /// Where the element starts among the touch's data, if it is all there.
  std::optional<unsigned> placeIn(const Touch &touch, size_t index) const {
    size_t start = index * size;
    if (start < offset || start + size > offset + std::min(touch.size, touchBytes))
      return std::nullopt;
    return start - offset;
  }
};

} // namespace

Value valueIn(const Touch &touch, const TouchTags &tags, unsigned first, unsigned count) {
  assert(count <= 8 && first + count <= touchBytes);
  Value value;
  for (unsigned byte = 0; byte < count; ++byte) {
    value.bits |= static_cast<uint64_t>(touch.data[first + byte]) << 8 * byte;
    value.tags[byte] = tags[first + byte];
  }
  return value;
}

void placeTags(TouchTags &tags, unsigned first, const Value &value, unsigned count) {
  std::copy_n(value.tags.begin(), count, tags.begin() + first);
}

tile::BufferBounds &GlobalRanges::boundsOf(size_t buffer) {
  std::unique_ptr<tile::BufferBounds> &bounds = buffers[buffer].bounds;
  const Array &initial = *memory.buffers[buffer].initial;
  if (!bounds)
    bounds = std::make_unique<tile::BufferBounds>(initial.type, initial.size(),
                                                  memory.mayBeSparse(initial));
  return *bounds;
}

std::optional<ScalarType> GlobalRanges::typeAt(uint64_t address) const {
  const DeviceMemory::Buffer &buffer = memory.buffers[DeviceMemory::locate(address).buffer];
  return buffer.isScratch ? std::nullopt : std::optional(buffer.initial->type);
}

bool GlobalRanges::read(Nodes &nodes, const Touch &touch, TouchTags &tags) const {
  const Buffer &buffer = buffers[DeviceMemory::locate(touch.address).buffer];
  if (!buffer.bounds && !buffer.regroups)
    return false;
  Elements elements(memory, touch.address, touch.size);
  ScalarType type =
      buffer.bounds ? buffer.bounds->type() : memory.buffers[elements.buffer].initial->type;
  bool regroups = buffer.regroups && isFloat(type), varies = false;
  for (size_t index = elements.first; index < elements.end; ++index) {
    tile::Bound bound = buffer.bounds ? buffer.bounds->at(index) : tile::Bound{};
    auto chain = buffer.chains.find(index);
    if (!bound.isSet && !buffer.isSpoilt && !regroups && chain == buffer.chains.end())
      continue;
    std::optional<unsigned> place = elements.placeIn(touch, index);
    if (place && !buffer.isSpoilt) {
      tile::Element element{type, valueIn(touch, {}, *place, elements.size).bits, bound};
      Sum sum = chain != buffer.chains.end() ? chain->second
                : regroups                   ? Sum::ofTerm(element.floats())
                                             : Sum{};
      placeTags(tags, *place, nodes.make(element.bits, elements.size, Patterns::of(element), sum),
                elements.size);
    } else if (bound.isSet || buffer.isSpoilt) {
      for (size_t at = index * elements.size; at < (index + 1) * elements.size; ++at)
        if (size_t byte = at - elements.offset; byte < std::min(touch.size, touchBytes))
          tags[byte] = nodes.anything(0, 8).tags[0];
    }
    varies = true;
  }
  return varies;
}

void GlobalRanges::write(const Nodes &nodes, const Touch &touch, const TouchTags *tags) {
  Elements elements(memory, touch.address, touch.size);
  tile::BufferBounds &bounds = boundsOf(elements.buffer);
  llvm::DenseMap<size_t, Sum> &chains = buffers[elements.buffer].chains;
  for (size_t index = elements.first; index < elements.end; ++index) {
    chains.erase(index);
    std::optional<unsigned> place = elements.placeIn(touch, index);
    if (!place) {
      // Of a part of an element, it is only known whether it varies.
      bool isPart = touch.size <= touchBytes;
      if (tags || (isPart && bounds.at(index).isSet))
        spoilElement(elements.buffer, index);
      else
        bounds.set(index, {});
      continue;
    }
    Value value = tags ? valueIn(touch, *tags, *place, elements.size) : Value{};
    bounds.set(index,
               value.isExact()
                   ? tile::Bound{}
                   : nodes.patternsOf(value, elements.size).asBound(bounds.type(), value.bits));
    if (const Sum *sum = nodes.sumOf(value, elements.size); kindOf(sum) == Sum::Kind::Chain)
      chains[index] = *sum;
  }
}

void GlobalRanges::spoilElement(size_t buffer, size_t index) {
  tile::BufferBounds &bounds = boundsOf(buffer);
  bounds.set(index, tile::Element{bounds.type(), 0}.anything());
  buffers[buffer].chains.erase(index);
}

void GlobalRanges::spoil(uint64_t address, uint64_t size) {
  if (!memory.holds(DeviceMemory::locate(address), size))
    return;
  Elements elements(memory, address, size);
  for (size_t index = elements.first; index < elements.end; ++index)
    spoilElement(elements.buffer, index);
}

void GlobalRanges::spoilBuffer(uint64_t address) {
  size_t buffer = DeviceMemory::locate(address).buffer;
  missesWrites |= buffer >= buffers.size();
  if (buffer >= buffers.size())
    return;
  boundsOf(buffer);
  buffers[buffer].isSpoilt = true;
}

std::vector<std::unique_ptr<tile::BufferBounds>> GlobalRanges::takeBounds() {
  std::vector<std::unique_ptr<tile::BufferBounds>> all;
  for (size_t buffer = 0; buffer < buffers.size(); ++buffer) {
    for (size_t index = 0; buffers[buffer].isSpoilt && index < boundsOf(buffer).size(); ++index)
      spoilElement(buffer, index);
    all.push_back(std::move(buffers[buffer].bounds));
  }
  return all;
}

bool BlockTags::read(const Touch &touch, unsigned thread, TouchTags &tags) const {
  bool varies = false;
  uint64_t start = touch.key(thread);
  for (unsigned done = 0, step = 0; done < touch.size && !cells.empty(); done += step) {
    unsigned within = (start + done) % cellBytes;
    step = std::min(touch.size - done, cellBytes - within);
    auto cell = cells.find((start + done) / cellBytes);
    for (unsigned byte = 0; cell != cells.end() && byte < step; ++byte) {
      Tag tag = cell->second[within + byte];
      varies |= tag != 0;
      if (done + byte < touchBytes)
        tags[done + byte] = tag;
    }
  }
  return varies;
}

void BlockTags::write(const Touch &touch, unsigned thread, const TouchTags *tags) {
  assert(!tags || touch.size <= touchBytes);
  uint64_t start = touch.key(thread);
  for (unsigned done = 0, step = 0; done < touch.size && (tags || !cells.empty()); done += step) {
    unsigned within = (start + done) % cellBytes;
    step = std::min(touch.size - done, cellBytes - within);
    uint64_t key = (start + done) / cellBytes;
    if (tags)
      std::copy_n(tags->begin() + done, step, cells[key].begin() + within);
    else if (auto cell = cells.find(key); cell != cells.end())
      std::fill_n(cell->second.begin() + within, step, 0);
  }
}

void BlockTags::forEachTag(Nodes::TagVisitor visit) {
  for (auto &cell : cells)
    visit(cell.second);
}

} // namespace trisect::ranges
