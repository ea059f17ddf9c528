#include "exec/ordering/Screen.h"

#include "exec/DeviceMemory.h"

#include <gtest/gtest.h>

namespace trisect::ordering {
namespace {

const uint64_t base = DeviceMemory::addressOf(0);

Footprint read(uint64_t offset, uint32_t size, uint64_t owner) {
  return {base + offset, owner, size, false, false};
}
Footprint write(uint64_t offset, uint32_t size, uint64_t owner) {
  return {base + offset, owner, size, true, false};
}

/// Each block gets a screen of its own, as if on a thread of its own.
Contested screen(std::vector<std::vector<Footprint>> blocks) {
  Screen all(false);
  for (std::vector<Footprint> &block : blocks) {
    Screen one(false);
    one.addBlock(block);
    all.merge(one);
  }
  Contested contested;
  all.conclude(contested);
  return contested;
}

TEST(Screen, PassesWorkInPlaceSharedInputsAndAtomics) {
  Footprint atomic{base + 20000, 1, 4, true, true};
  Contested found = screen({{read(0, 100, 1), read(9000, 8, 1), write(0, 100, 1), atomic},
                            {read(100, 100, 1), read(9000, 8, 2), write(100, 100, 1), atomic}});
  EXPECT_TRUE(found.withinBlocks.empty());
  EXPECT_TRUE(found.betweenBlocks.empty());
}

TEST(Screen, TellsThreadsOfOneBlockFromBlocks) {
  Contested found =
      screen({{write(0, 8, 1), read(4, 8, 2), write(8190, 4, 1)}, {read(8193, 9, 1)}});
  EXPECT_TRUE(found.withinBlocks.contains(base + 4));
  EXPECT_FALSE(found.betweenBlocks.contains(base + 4));
  EXPECT_TRUE(found.betweenBlocks.contains(base + 8193));
  EXPECT_FALSE(found.betweenBlocks.contains(base + 8192));
  EXPECT_FALSE(found.betweenBlocks.contains(base + 8194));
}

TEST(Screen, KnowsWhenItPassedOverTheReadsOfAWrittenBuffer) {
  auto guessesWrong = [](uint64_t writtenOffset) {
    std::vector<Footprint> reader{read(0, 8, 1)}, writer{write(writtenOffset, 8, 1)};
    Screen one(true), other(true);
    one.addBlock(reader);
    other.addBlock(writer);
    EXPECT_FALSE(one.guessedWrong() || other.guessedWrong());
    one.merge(other);
    return one.guessedWrong();
  };
  EXPECT_TRUE(guessesWrong(64));
  EXPECT_FALSE(guessesWrong(DeviceMemory::addressOf(1) - base));
}

TEST(Screen, GuessesNothingFromAPartOfABlock) {
  std::vector<Footprint> first{write(0, 8, 1)}, second{read(4, 8, 2)};
  Screen screen(true);
  screen.addBlock(first, false);
  screen.addBlock(second, false);
  EXPECT_FALSE(screen.guessedWrong());
  Contested found;
  screen.conclude(found);
  EXPECT_TRUE(found.betweenBlocks.contains(base + 4));
}

} // namespace
} // namespace trisect::ordering
