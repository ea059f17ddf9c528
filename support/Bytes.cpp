#include "support/Bytes.h"

#include "support/Descriptor.h"
#include "support/Error.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstring>
#include <utility>
#include <vector>

namespace trisect {
namespace {

/// Below this, a plain copy takes only milliseconds.
constexpr size_t leastSparseBytes = 64 << 20;
/// Only writable memory counts towards the limit on memory, so a mapping becomes writable in parts.
constexpr size_t partBytes = 256 << 10;

} // namespace

struct Bytes::Mapping {
  std::byte *start;
  size_t size;
  /// Empty if nothing may be written.
  std::vector<std::atomic<bool>> isWritable;
  /// The file, if it is large enough for a sparse copy.
  Descriptor file{-1};
};

Bytes::Bytes(size_t size) : Bytes(forOverwrite(size)) { std::fill_n(first, size, std::byte{0}); }

Bytes::Bytes(const std::byte *begin, const std::byte *end) : Bytes(forOverwrite(end - begin)) {
  std::copy(begin, end, first);
}

Bytes::~Bytes() {
  if (mapping)
    munmap(mapping->start, mapping->size);
  else if (first)
    std::allocator<std::byte>().deallocate(first, count);
  delete mapping;
}

void Bytes::swap(Bytes &other) noexcept {
  std::swap(first, other.first);
  std::swap(count, other.count);
  std::swap(mapping, other.mapping);
}

Bytes Bytes::forOverwrite(size_t size) {
  Bytes bytes;
  bytes.first = std::allocator<std::byte>().allocate(size);
  bytes.count = size;
  return bytes;
}

Bytes Bytes::map(int descriptor, size_t offset, size_t size) {
  int flags = MAP_PRIVATE | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0);
  void *start = mmap(nullptr, offset + size, PROT_READ, flags, descriptor, 0);
  if (start == MAP_FAILED)
    throw std::bad_alloc();
  Bytes bytes;
  bytes.mapping = new Mapping{static_cast<std::byte *>(start), offset + size};
  bytes.first = bytes.mapping->start + offset;
  bytes.count = size;
  return bytes;
}

Bytes Bytes::sparse(size_t size) {
  if (size < leastSparseBytes)
    return Bytes(size);
  Bytes bytes = map(-1, 0, size);
  bytes.mapping->isWritable = std::vector<std::atomic<bool>>(size / partBytes + 1);
  return bytes;
}

Bytes Bytes::ofFile(const fs::path &path, size_t offset) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.number, &status) != 0 || static_cast<size_t>(status.st_size) < offset)
    throw BadInput({path}, "can't read it: it has changed while it was being read");
  Bytes bytes = map(file.number, offset, status.st_size - offset);
  if (bytes.size() >= leastSparseBytes)
    bytes.mapping->file = std::move(file);
  return bytes;
}

Bytes Bytes::sparseCopy() const {
  if (!mapping || mapping->file.number < 0)
    return *this;
  Bytes copy = map(mapping->file.number, first - mapping->start, count);
  copy.mapping->isWritable = std::vector<std::atomic<bool>>(mapping->size / partBytes + 1);
  return copy;
}

bool Bytes::isSparse() const { return mapping && !mapping->isWritable.empty(); }

void Bytes::makeWritable(size_t offset, size_t size) {
  assert(isSparse() && "a file's own bytes are never written");
  size_t start = first - mapping->start + offset;
  for (size_t part = start / partBytes; part * partBytes < start + size; ++part) {
    if (mapping->isWritable[part])
      continue;
    size_t length = std::min(partBytes, mapping->size - part * partBytes);
    if (mprotect(mapping->start + part * partBytes, length, PROT_READ | PROT_WRITE) != 0)
      throw std::bad_alloc();
    mapping->isWritable[part] = true;
  }
}

bool Bytes::operator==(const Bytes &other) const {
  return count == other.count && (empty() || std::memcmp(first, other.first, count) == 0);
}

} // namespace trisect
