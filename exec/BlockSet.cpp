#include "exec/BlockSet.h"

#include "support/Error.h"

#include <llvm/ADT/StringRef.h>

#include <numbers>
#include <numeric>
#include <random>
#include <unordered_set>

namespace trisect {
namespace {

uint64_t numberOf(std::array<uint64_t, 3> at, Dim3 grid) {
  return (at[2] * grid[1] + at[1]) * grid[0] + at[0];
}

/// The numbers below `count`, in an order whose every start is evenly spread among them.
class Scatter {
public:
  explicit Scatter(uint64_t count)
      : count(count),
        stride(static_cast<uint64_t>(static_cast<double>(count) / std::numbers::phi)) {
    while (std::gcd(stride, count) != 1)
      ++stride;
  }
  uint64_t operator[](uint64_t turn) const { return __uint128_t{turn} * stride % count; }

private:
  uint64_t count, stride;
};

class ChoiceReader {
public:
  ChoiceReader(Dim3 grid, uint64_t gridSize, llvm::StringRef choice)
      : grid(grid), gridSize(gridSize), choice(choice), text(choice) {
    do {
      if (take("sample:"))
        sample(number());
      else if (take("cover:"))
        cover(number());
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
    uint64_t block = numberOf(at, grid);
    chosen.emplace_back(block, block);
  }

  uint64_t withinLimits(uint64_t count) const {
    if (count == 0 || count > maxChosenBlocks)
      refuse(fmt::format("a sample must have from 1 to {} blocks", maxChosenBlocks));
    return std::min(count, gridSize);
  }

  /// The first block and the last; the other corners; those that are last along some axis, since a
  /// tile there may be ragged; and then the rest. So a larger count only adds blocks.
  void cover(uint64_t count) {
    count = withinLimits(count);
    std::unordered_set<uint64_t> taken;
    auto add = [&](uint64_t block) {
      if (taken.size() < count && taken.insert(block).second)
        chosen.emplace_back(block, block);
    };
    auto last = [&](size_t axis) -> uint64_t { return grid[axis] - 1; };
    for (unsigned corner : {0, 7, 1, 2, 4, 3, 5, 6})
      if (count > 0)
        add(numberOf({corner & 1 ? last(0) : 0, corner & 2 ? last(1) : 0, corner & 4 ? last(2) : 0},
                     grid));

    for (uint64_t turn = 0, faces = 1; faces > 0 && taken.size() < count; ++turn) {
      faces = 0;
      for (size_t axis = 0; axis < grid.size(); ++axis) {
        size_t across = (axis + 1) % 3, down = (axis + 2) % 3;
        uint64_t size = uint64_t{grid[across]} * grid[down];
        if (grid[axis] == 1 || turn >= size)
          continue;
        ++faces;
        std::array<uint64_t, 3> at;
        uint64_t place = Scatter(size)[turn];
        at[axis] = last(axis);
        at[across] = place % grid[across];
        at[down] = place / grid[across];
        add(numberOf(at, grid));
      }
    }
    if (taken.size() == count)
      return;
    Scatter rest(gridSize);
    for (uint64_t turn = 0; taken.size() < count; ++turn)
      add(rest[turn]);
  }

  /// One block from each of `count` equal parts: at random, since even steps could keep to one
  /// column of the grid; but the first and the last block, where masks matter, are always in.
  void sample(uint64_t count) {
    count = withinLimits(count);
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

BlockSet::BlockSet(Dim3 grid, Dim3 block) : grid(grid) {
  uint64_t number = numberOf({block[0], block[1], block[2]}, grid);
  append(number, number + 1);
}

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
