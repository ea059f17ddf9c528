#pragma once

#include "support/Files.h"

#include <cstddef>
#include <memory>
#include <span>

namespace trisect {

/// A block of bytes of a fixed size. Those of a large file stay in the file until they are read.
///
/// A few blocks of a grid may touch little of buffers that are larger than memory. So bytes can
/// also be sparse: they take room only where they are written, and `reach` must come before each
/// write.
class Bytes {
public:
  Bytes() = default;
  /// Zeros.
  explicit Bytes(size_t size);
  Bytes(const std::byte *begin, const std::byte *end);
  Bytes(const Bytes &other) : Bytes(other.begin(), other.end()) {}
  Bytes(Bytes &&other) noexcept { swap(other); }
  Bytes &operator=(Bytes other) noexcept {
    swap(other);
    return *this;
  }
  ~Bytes();

  /// They may hold anything.
  static Bytes forOverwrite(size_t size);
  /// Zeros, which are sparse if there are many.
  static Bytes sparse(size_t size);
  /// The file from the offset on, which must not be written to. Throws BadInput.
  static Bytes ofFile(const fs::path &path, size_t offset);
  /// A copy, which is sparse if these are the bytes of a very large file.
  Bytes sparseCopy() const;

  bool isSparse() const;
  /// Lets these bytes be written. Any thread may call it. Throws std::bad_alloc.
  void reach(size_t offset, size_t size) {
    if (mapping)
      makeWritable(offset, size);
  }

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  std::byte *data() { return first; }
  const std::byte *data() const { return first; }
  std::byte *begin() { return first; }
  std::byte *end() { return first + count; }
  const std::byte *begin() const { return first; }
  const std::byte *end() const { return first + count; }
  std::byte &operator[](size_t index) { return first[index]; }
  const std::byte &operator[](size_t index) const { return first[index]; }

  bool operator==(const Bytes &other) const;

private:
  struct Mapping;

  static Bytes map(int descriptor, size_t offset, size_t size);
  void makeWritable(size_t offset, size_t size);
  void swap(Bytes &other) noexcept;

  std::byte *first = nullptr;
  size_t count = 0;
  /// Null if they are on the heap.
  Mapping *mapping = nullptr;
};

} // namespace trisect
