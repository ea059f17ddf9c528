#include "ingest/capture/Storages.h"

#include "support/Error.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace trisect {
namespace {

/// The most that Triton assumes of an address.
constexpr uint64_t alignment = 16;

/// Storages that overlap, and the addresses that they cover together.
struct Cluster {
  std::vector<size_t> storages;
  uint64_t start = 0, end = 0;
};

std::vector<Cluster> findClusters(const std::vector<Storage> &storages) {
  std::vector<size_t> order(storages.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(storages[i].address, i); });
  std::vector<Cluster> clusters;
  for (size_t index : order) {
    const Storage &storage = storages[index];
    if (clusters.empty() || storage.address >= clusters.back().end)
      clusters.push_back({{}, llvm::alignDown(storage.address, alignment)});
    clusters.back().storages.push_back(index);
    clusters.back().end = std::max(clusters.back().end, storage.address + storage.size);
  }
  return clusters;
}

/// The view's dims in the order of memory, if its elements are `count` in a row.
std::optional<std::vector<int64_t>> denseShape(const TensorView &view, uint64_t count) {
  std::vector<size_t> axes(view.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](size_t axis) { return std::pair(-view.strides[axis], axis); });
  std::vector<int64_t> shape(axes.size());
  uint64_t size = 1;
  for (size_t i = axes.size(); i-- > 0; size *= shape[i]) {
    shape[i] = view.shape[axes[i]];
    if (shape[i] != 1 && view.strides[axes[i]] != size)
      return std::nullopt;
  }
  return size == count ? std::optional(shape) : std::nullopt;
}

/// Prefers an owner that is the whole buffer, so that reports can give its coordinates.
std::pair<Argument *, std::vector<int64_t>>
chooseOwner(const std::vector<Argument *> &members, const LaunchMemory &memory, uint64_t bytes) {
  for (Argument *member : members)
    if (unsigned size = byteSize(member->type); member->offset == 0 && bytes % size == 0)
      if (auto shape = denseShape(memory.views.at(member->name), bytes / size))
        return {member, *shape};
  return {members[0], {static_cast<int64_t>(llvm::divideCeil(bytes, byteSize(members[0]->type)))}};
}

} // namespace

uint64_t TensorView::span() const {
  uint64_t last = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0)
      return 0;
    last = llvm::SaturatingMultiplyAdd<uint64_t>(shape[axis] - 1, strides[axis], last);
  }
  return llvm::SaturatingAdd<uint64_t>(last, 1);
}

uint64_t LaunchMemory::totalBytes() const {
  uint64_t total = 0;
  for (const Storage &storage : storages)
    total = llvm::SaturatingAdd(total, storage.size);
  return total;
}

std::vector<uint64_t> packedAddresses(const std::vector<Storage> &storages) {
  std::vector<Cluster> clusters = findClusters(storages);
  std::ranges::sort(clusters, {},
                    [](const Cluster &cluster) { return std::ranges::min(cluster.storages); });
  std::vector<uint64_t> addresses(storages.size());
  uint64_t start = 0;
  for (const Cluster &cluster : clusters) {
    for (size_t index : cluster.storages)
      addresses[index] = start + storages[index].address - cluster.start;
    start += llvm::alignTo(cluster.end - cluster.start + 1, alignment);
  }
  return addresses;
}

std::vector<StoragePlace> layOutBuffers(Case &kase, const LaunchMemory &memory) {
  std::vector<Argument *> arguments;
  forEachLeaf(kase.arguments, [&](Argument &argument) {
    if (argument.addressesBuffer())
      arguments.push_back(&argument);
  });
  for (Argument *argument : arguments)
    if (!memory.views.contains(argument->name))
      argument->data = std::make_shared<Array>(Array::zeros(argument->type, {1}));

  std::vector<StoragePlace> places(memory.storages.size());
  for (const Cluster &cluster : findClusters(memory.storages)) {
    std::vector<Argument *> members;
    uint64_t bytes = cluster.end - cluster.start;
    for (Argument *argument : arguments) {
      auto view = memory.views.find(argument->name);
      if (view == memory.views.end() || !std::ranges::count(cluster.storages, view->second.storage))
        continue;
      const Storage &storage = memory.storages[view->second.storage];
      argument->offset = storage.address + view->second.offset - cluster.start;
      // An empty view may start past the end.
      bytes = std::max(bytes, argument->offset);
      members.push_back(argument);
    }
    if (members.empty())
      continue;
    auto [owner, shape] = chooseOwner(members, memory, bytes);
    auto buffer = std::make_shared<Array>(Array::zeros(owner->type, shape));
    owner->data = buffer;
    for (Argument *member : members)
      member->viewOf = member == owner ? "" : owner->name;
    for (size_t index : cluster.storages)
      places[index] = {owner->name, buffer, memory.storages[index].address - cluster.start,
                       memory.storages[index].size};
  }
  return places;
}

void scatter(std::span<const std::byte> elements, const Argument &argument, const TensorView &view,
             Array &buffer) {
  size_t size = byteSize(argument.type), count = 1;
  for (int64_t dim : view.shape)
    count *= dim;
  if (elements.size() != count * size)
    throw BadInput({argument.name}, fmt::format("it has {} bytes, but {} are given for it",
                                                count * size, elements.size()));
  for (size_t index = 0; index < count; ++index) {
    uint64_t offset = argument.offset;
    for (size_t axis = view.shape.size(), rest = index; axis-- > 0; rest /= view.shape[axis])
      offset += rest % view.shape[axis] * view.strides[axis] * size;
    if (offset > buffer.bytes.size() || size > buffer.bytes.size() - offset)
      throw BadInput({argument.name}, "its strides lead outside its storage");
    std::memcpy(&buffer.bytes[offset], &elements[index * size], size);
  }
}

std::optional<std::string> findBrokenPromise(const Case &kase) {
  for (const Argument *argument : kase.passedArguments())
    if ((argument->addressesBuffer() ? argument->offset : argument->bits) % argument->divisibility)
      return fmt::format("it was compiled for '{}' to be a multiple of {}, which it isn't",
                         argument->name, argument->divisibility);
  return std::nullopt;
}

} // namespace trisect
