#pragma once

#include "corpus/Case.h"

namespace trisect {

/// The most that `sample:` or `cover:` may ask for.
inline constexpr uint64_t maxChosenBlocks = 1 << 20;

/// Some or all of a grid's blocks, in order of their numbers, which count along x first. Its size
/// in memory doesn't depend on the grid's.
class BlockSet {
public:
  /// All of them.
  explicit BlockSet(Dim3 grid);
  /// Just one.
  BlockSet(Dim3 grid, Dim3 block);
  /// Those that the text of `--blocks` names, such as `0,8-15,[3,1],sample:32`. Throws BadInput.
  BlockSet(Dim3 grid, std::string_view choice);

  uint64_t size() const { return stretches.empty() ? 0 : stretches.back().endPosition; }
  uint64_t gridSize() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  bool isWholeGrid() const { return size() == gridSize(); }
  Dim3 operator[](uint64_t position) const;
  /// The grid's other blocks.
  BlockSet rest() const;
  /// Such as "8 of the 4096 blocks".
  std::string describe() const;

private:
  /// Blocks with consecutive numbers, up to but not including `end`.
  struct Stretch {
    uint64_t first, end;
    /// How many blocks the set has, up to this one's end.
    uint64_t endPosition;
  };

  /// `first` must not be below that of any stretch so far.
  void append(uint64_t first, uint64_t end);

  Dim3 grid;
  std::vector<Stretch> stretches;
};

} // namespace trisect
