#include "exec/DeviceMemory.h"

#include "corpus/Unwritten.h"

#include <fmt/core.h>

#include <functional>

namespace trisect {
namespace {

/// One huge page.
constexpr size_t copiedAtOnce = 2 << 20;

} // namespace

bool ByteSet::empty() const {
  return std::ranges::all_of(pages, [](const auto &page) { return !page; });
}

bool ByteSet::overlaps(const ByteSet &other) const {
  uint64_t common = 0;
  for (size_t page = 0; page < pages.size(); ++page)
    if (pages[page] && other.pages[page])
      for (size_t i = 0; i < pages[page]->size(); ++i)
        common |= (*pages[page])[i] & (*other.pages[page])[i];
  return common != 0;
}

bool ByteSet::isNear(size_t offset, size_t size) const {
  for (size_t page = offset / pageBytes; page * pageBytes < offset + size; ++page)
    if (pages[page])
      return true;
  return false;
}

std::vector<ByteRange> ByteSet::cover() const {
  std::vector<ByteRange> ranges;
  for (size_t page = 0; page < pages.size(); ++page)
    if (pages[page])
      appendRange(ranges, {page * pageBytes, (page + 1) * pageBytes});
  return ranges;
}

bool ByteSet::operator==(const ByteSet &other) const {
  return std::ranges::equal(pages, other.pages, [](const auto &ours, const auto &theirs) {
    return ours && theirs ? *ours == *theirs : !ours && !theirs;
  });
}

void ByteSet::take(ByteSet &other) {
  for (size_t page = 0; page < pages.size(); ++page) {
    std::unique_ptr<Page> theirs = std::move(other.pages[page]);
    if (!pages[page])
      pages[page] = std::move(theirs);
    else if (theirs)
      std::ranges::transform(*pages[page], *theirs, pages[page]->begin(), std::bit_or());
  }
}

Array &DeviceMemory::Buffer::edit(bool mayBeSparse) {
  const Bytes &from = initial->bytes;
  std::call_once(copying->start, [&] {
    copy =
        std::make_shared<Array>(initial->type, initial->shape,
                                mayBeSparse ? from.sparseCopy() : Bytes::forOverwrite(from.size()));
    copying->size = mayBeSparse ? 0 : from.size();
  });
  // Every thread's first store comes here at once, so they share the work.
  for (size_t at = 0; (at = copying->taken.fetch_add(copiedAtOnce)) < copying->size;) {
    size_t size = std::min(copiedAtOnce, copying->size - at);
    std::copy_n(from.data() + at, size, copy->bytes.data() + at);
    copying->done += size;
    copying->done.notify_all();
  }
  for (size_t done = 0; (done = copying->done) < copying->size;)
    copying->done.wait(done);
  return *copy;
}

uint64_t DeviceMemory::add(std::string name, SharedArray initial, bool isScratch) {
  buffers.push_back({std::move(name), std::move(initial), isScratch});
  return addressOf(buffers.size() - 1);
}

void DeviceMemory::reset() {
  for (Buffer &buffer : buffers)
    buffer = {buffer.name, buffer.initial, buffer.isScratch};
  lastWriter.reset();
}

const DeviceMemory::Buffer *DeviceMemory::find(std::string_view name) const {
  auto found = std::ranges::find(buffers, name, &Buffer::name);
  return found == buffers.end() ? nullptr : &*found;
}

std::string DeviceMemory::describe(uint64_t address, size_t size) const {
  Location at = locate(address);
  if (at.buffer >= buffers.size())
    return fmt::format("{} bytes at {:#x}, which is in no buffer", size, address);
  const Buffer &buffer = buffers[at.buffer];
  return fmt::format("{} bytes at offset {} of {}, which has {}", size,
                     static_cast<int64_t>(at.offset), buffer.name, buffer.initial->bytes.size());
}

std::string DeviceMemory::elementAt(uint64_t address) const {
  Location at = locate(address);
  if (!holds(at, 1))
    return "scratch memory";
  const Buffer &buffer = buffers[at.buffer];
  return buffer.name + buffer.initial->coordinatesOf(at.offset / byteSize(buffer.initial->type));
}

MemoryPort::MemoryPort(DeviceMemory &memory) : memory(memory) {
  for (const DeviceMemory::Buffer &buffer : memory.buffers)
    views.push_back({buffer.contents().bytes.data(), buffer.contents().bytes.size()});
}

bool MemoryPort::publish() {
  bool conflict = false;
  for (size_t i = 0; i < views.size(); ++i) {
    DeviceMemory::Buffer &buffer = memory.buffers[i];
    View &view = views[i];
    conflict |= view.writes.overlaps(buffer.written) || view.writes.overlaps(buffer.read) ||
                view.reads.overlaps(buffer.written);
    buffer.read.take(view.reads);
    buffer.written.take(view.writes);
  }
  if (lastWriter)
    memory.lastWriter = lastWriter;
  return conflict;
}

} // namespace trisect
