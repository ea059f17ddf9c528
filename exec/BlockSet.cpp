#include "exec/BlockSet.h"

#include "support/Error.h"

#include <llvm/ADT/StringRef.h>

#include <random>

namespace trisect {
namespace {

constexpr uint64_t largestSample = 1 << 20;

class ChoiceReader {
public:
  ChoiceReader(Dim3 grid, uint64_t gridSize, llvm::StringRef choice)
      : grid(grid), gridSize(gridSize), choice(choice), text(choice) {
    do {
      if (take("sample:"))
        sample(number());
      else if (take("["))
        readCoordinates();
      else
        readNumbers();
    } while (take(","));
    if (!text.empty())
      refuseSyntax();
  }

  /// The first and last number of each stretch.
  std::vector<std::pair<uint64_t, uint64_t>> chosen;

private:
  [[noreturn]] static void refuse(const std::string &cause) { throw BadInput({"--blocks"}, cause); }
  [[noreturn]] void refuseSyntax() const {
    refuse(fmt::format("'{}' is not a list like 0,8-15,[3,1],sample:32", choice.str()));
  }

  bool take(llvm::StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  uint64_t number() {
    uint64_t value = 0;
    text = text.ltrim();
    if (text.consumeInteger(10, value))
      refuseSyntax();
    return value;
  }

  void readNumbers() {
    uint64_t first = number(), last = take("-") ? number() : first;
    if (last < first)
      refuse(fmt::format("{}-{} runs backward", first, last));
    if (last >= gridSize)
      refuse(fmt::format("there is no block {}: the grid has {}, counting from 0", last, gridSize));
    chosen.emplace_back(first, last);
  }

  void readCoordinates() {
    std::array<uint64_t, 3> at{};
    size_t axis = 0;
    do
      at[axis++] = number();
    while (axis < at.size() && take(","));
    if (!take("]"))
      refuseSyntax();
    if (at[0] >= grid[0] || at[1] >= grid[1] || at[2] >= grid[2])
      refuse(fmt::format("there is no block [{},{},{}]: the grid is {} × {} × {}", at[0], at[1],
                         at[2], grid[0], grid[1], grid[2]));
    uint64_t block = (at[2] * grid[1] + at[1]) * grid[0] + at[0];
    chosen.emplace_back(block, block);
  }

  /// One block from each of `count` equal parts: at random, since even steps could keep to one
  /// column of the grid; but the first and the last block, where masks matter, are always in.
  void sample(uint64_t count) {
    if (count == 0 || count > largestSample)
      refuse(fmt::format("a sample must have from 1 to {} blocks", largestSample));
    count = std::min(count, gridSize);
    auto startOf = [&](uint64_t part) -> uint64_t { return __uint128_t{gridSize} * part / count; };
    std::mt19937_64 random(count);
    for (uint64_t part = 0; part < count; ++part) {
      uint64_t block = startOf(part) + random() % (startOf(part + 1) - startOf(part));
      block = part == 0 ? 0 : part == count - 1 ? gridSize - 1 : block;
      chosen.emplace_back(block, block);
    }
  }

  Dim3 grid;
  uint64_t gridSize;
  llvm::StringRef choice, text;
};

} // namespace

BlockSet::BlockSet(Dim3 grid) : grid(grid) { append(0, gridSize()); }

BlockSet::BlockSet(Dim3 grid, std::string_view choice) : grid(grid) {
  ChoiceReader reader(grid, gridSize(), choice);
  std::ranges::sort(reader.chosen);
  for (auto [first, last] : reader.chosen)
    append(first, last + 1);
}

void BlockSet::append(uint64_t first, uint64_t end) {
  first = stretches.empty() ? first : std::max(first, stretches.back().end);
  if (first < end)
    stretches.push_back({first, end, size() + (end - first)});
}

Dim3 BlockSet::operator[](uint64_t position) const {
  const Stretch &stretch =
      *std::ranges::upper_bound(stretches, position, {}, &Stretch::endPosition);
  uint64_t number = stretch.end - (stretch.endPosition - position);
  return {static_cast<uint32_t>(number % grid[0]),
          static_cast<uint32_t>(number / grid[0] % grid[1]),
          static_cast<uint32_t>(number / grid[0] / grid[1])};
}

BlockSet BlockSet::rest() const {
  BlockSet others(grid);
  others.stretches.clear();
  uint64_t next = 0;
  for (const Stretch &stretch : stretches) {
    others.append(next, stretch.first);
    next = stretch.end;
  }
  others.append(next, gridSize());
  return others;
}

std::string BlockSet::describe() const {
  return fmt::format("{} of the {} blocks", size(), gridSize());
}

} // namespace trisect
