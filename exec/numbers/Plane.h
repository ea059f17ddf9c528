#pragma once

#include <algorithm>
#include <memory>
#include <span>

namespace trisect::tile {

/// An array that is shared when copied, so that moving a tile costs nothing, and whose storage is
/// used again when nobody else holds it, so that a loop allocates nothing.
template <typename T> class Plane {
public:
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  const T *data() const { return items.get(); }
  const T &operator[](size_t index) const { return items[index]; }
  const T *begin() const { return data(); }
  const T *end() const { return data() + count; }

  void clear() { count = 0; }

  /// Storage for `size` items, which the caller must all set.
  T *overwrite(size_t size) {
    if (size > capacity || items.use_count() != 1) {
      // As bytes, so that no item is first given its default.
      size_t room = size * sizeof(T), padding = room < 4 * cacheLine ? 0 : cacheLine;
      auto bytes = std::make_shared_for_overwrite<uint64_t[]>((room + padding + 7) / 8);
      // A vector that straddles two cache lines costs as much as two.
      auto *first = reinterpret_cast<std::byte *>(bytes.get());
      first += padding ? -reinterpret_cast<uintptr_t>(first) % cacheLine : 0;
      items = {std::move(bytes), reinterpret_cast<T *>(first)};
      capacity = size;
    }
    count = size;
    return items.get();
  }

  T *fill(size_t size, const T &value) { return std::fill_n(overwrite(size), size, value) - size; }

  void assign(std::span<const T> values) { std::ranges::copy(values, overwrite(values.size())); }

  /// The items, to be changed; `size` default ones if there are none yet.
  T *edit(size_t size) {
    if (empty())
      return fill(size, T{});
    if (items.use_count() != 1) {
      Plane shared = *this;
      assign(shared);
    }
    return items.get();
  }

private:
  static constexpr size_t cacheLine = 64;

  std::shared_ptr<T[]> items;
  size_t count = 0;
  size_t capacity = 0;
};

} // namespace trisect::tile
