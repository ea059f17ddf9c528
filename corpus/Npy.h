#pragma once

#include "support/Bytes.h"
#include "support/FileSet.h"
#include "support/ScalarType.h"

#include <cstddef>
#include <vector>

namespace trisect {

/// The contents of a buffer, in row-major order.
struct Array {
  ScalarType type = ScalarType::U8;
  std::vector<int64_t> shape;
  Bytes bytes;

  bool operator==(const Array &) const = default;

  static Array zeros(ScalarType type, std::vector<int64_t> shape);

  size_t size() const { return bytes.size() / byteSize(type); }
  uint64_t bitsAt(size_t index) const;
  void setBits(size_t index, uint64_t bits);
  /// The element's coordinates, such as `[3,17]`.
  std::string coordinatesOf(size_t index) const;
};

/// Reads a .npy file whose elements must be of `type`; bf16 and fp8 are stored as unsigned
/// integers.
Array readNpy(const fs::path &path, ScalarType type);
/// The same for an array that will never be changed. A large one is mapped, not read.
Array mapNpy(const fs::path &path, ScalarType type);
/// It borrows the array's bytes.
FileContents npyFile(const Array &array);

} // namespace trisect
