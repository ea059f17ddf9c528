// Turns tensors, which may view one another's memory, into a case's buffers.
//
// A buffer is a whole storage, since a kernel may reach outside the view that it is given. With
// `x = torch.empty(4, 8)`, the arguments `(x[1], x)` become a view of `x` at 32 bytes, and `x`.
#pragma once

#include "corpus/Case.h"

#include <span>

namespace trisect {

/// An allocation of the program's. Two may overlap, as when both wrap one NumPy array.
struct Storage {
  uint64_t address = 0;
  uint64_t size = 0;
};

struct TensorView {
  size_t storage = 0;
  /// In bytes, from the start of the storage.
  uint64_t offset = 0;
  std::vector<int64_t> shape;
  /// In elements.
  std::vector<int64_t> strides;

  /// The elements from its first to its last.
  uint64_t span() const;
};

/// The memory of one launch.
struct LaunchMemory {
  std::vector<Storage> storages;
  /// By the name of each pointer and descriptor.
  std::map<std::string, TensorView> views;

  uint64_t totalBytes() const;
};

/// The lowest addresses at which the storages overlap, and are aligned, as they are.
std::vector<uint64_t> packedAddresses(const std::vector<Storage> &storages);

/// Where a storage's bytes are in a case.
struct StoragePlace {
  std::string owner;
  /// The owner's `data`, to be filled before the case is used.
  std::shared_ptr<Array> buffer;
  uint64_t offset = 0;
  uint64_t size = 0;

  std::span<std::byte> in(Array &array) const { return {array.bytes.data() + offset, size}; }
};

/// Gives each pointer and descriptor a buffer of zeros, or a view of another's, with the alignment
/// that it had. One with no view gets a single element. Returns the place of each storage.
std::vector<StoragePlace> layOutBuffers(Case &kase, const LaunchMemory &memory);

/// Copies the elements, which go row after row, to where the argument's view has them in `buffer`.
/// Throws BadInput if they don't fit.
void scatter(std::span<const std::byte> elements, const Argument &argument, const TensorView &view,
             Array &buffer);

/// Why an argument lacks the divisibility that the compiler was promised, if one does.
std::optional<std::string> findBrokenPromise(const Case &kase);

} // namespace trisect
