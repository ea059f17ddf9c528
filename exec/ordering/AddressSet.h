#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <cstdint>
#include <memory>

namespace trisect::ordering {

/// A set of bytes of global memory, in any buffers. It is read and changed a line at a time.
class AddressSet {
public:
  static constexpr uint64_t lineBytes = 64;

  /// Calls `visit(line, bits)` for each line that the bytes fall in, with a bit for each of them.
  static void forEachLine(uint64_t address, uint64_t size, auto visit) {
    for (uint64_t step = 0; size > 0; address += step, size -= step) {
      step = std::min(size, lineBytes - address % lineBytes);
      visit(address & -lineBytes, ~uint64_t{0} >> (64 - step) << address % lineBytes);
    }
  }

  bool empty() const { return pages.empty(); }
  /// A bit for each byte of the line that holds the address.
  uint64_t lineAt(uint64_t address) const {
    auto page = pages.find(address / pageBytes);
    return page == pages.end() ? 0 : (*page->second)[address % pageBytes / lineBytes];
  }
  bool contains(uint64_t address) const { return lineAt(address) >> address % lineBytes & 1; }

  /// Returns those of the bits that were there already.
  uint64_t insertInLine(uint64_t line, uint64_t bits) {
    if (!bits)
      return 0;
    if (line / pageBytes != lastNumber)
      turnTo(line / pageBytes);
    uint64_t &word = (*last)[line % pageBytes / lineBytes], common = word & bits;
    word |= bits;
    return common;
  }
  void insert(uint64_t address, uint64_t size) {
    forEachLine(address, size, [&](uint64_t line, uint64_t bits) { insertInLine(line, bits); });
  }
  /// Returns whether any of its bytes is new.
  bool insert(const AddressSet &other);
  /// Moves the other's bytes into this, which is far quicker where their pages differ.
  void take(AddressSet &other);
  void insertIntersection(const AddressSet &a, const AddressSet &b);
  void insertDifference(const AddressSet &a, const AddressSet &b);

  /// Calls `visit(line, bits)` for each line that has bytes in the set, in no set order.
  void forEachLine(auto visit) const {
    for (const auto &[number, page] : pages)
      for (uint64_t i = 0; i < page->size(); ++i)
        if ((*page)[i])
          visit(number * pageBytes + i * lineBytes, (*page)[i]);
  }

private:
  static constexpr uint64_t pageBytes = 8192;
  using Page = std::array<uint64_t, pageBytes / lineBytes>;

  void turnTo(uint64_t number);

  /// None is empty.
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
  uint64_t lastNumber = ~uint64_t{0};
  Page *last = nullptr;
};

} // namespace trisect::ordering
