#include "exec/Grid.h"

#include <gtest/gtest.h>

#include <functional>

namespace trisect {
namespace {

/// Each block runs a function of its number, in one go.
struct Blocks final : GridProgram {
  using Body = std::function<void(MemoryPort &, uint32_t)>;

  struct Runner final : BlockRunner {
    Runner(const Body &body, MemoryPort &port) : body(body), port(port) {}
    void start(Dim3 block) override { number = block[0]; }
    bool resume() override {
      body(port, number);
      return true;
    }

    const Body &body;
    MemoryPort &port;
    uint32_t number = 0;
  };

  explicit Blocks(Body body) : body(std::move(body)) {}
  bool communicates() const override { return false; }
  std::unique_ptr<BlockRunner> makeRunner(MemoryPort &port) override {
    return std::make_unique<Runner>(body, port);
  }

  Body body;
};

class Grid : public testing::TestWithParam<unsigned> {
protected:
  std::optional<Fault> run(Blocks::Body body, BlockOrder order = BlockOrder::Forward) {
    Blocks blocks(std::move(body));
    return runGrid(blocks, {200, 1, 1}, memory, {.jobs = GetParam(), .order = order});
  }
  uint64_t byteAt(size_t index) const { return memory.buffers[0].contents().bitsAt(index); }

  DeviceMemory memory;
  uint64_t base = memory.add("x", std::make_shared<Array>(Array::zeros(ScalarType::U8, {200})));
};

TEST_P(Grid, RunsEachBlockOnceInAnyOrder) {
  run([&](MemoryPort &port,
          uint32_t block) { *port.write(base + block, 1) ^= std::byte(block + 1); },
      BlockOrder::Scrambled);
  for (size_t block = 0; block < 200; ++block)
    ASSERT_EQ(byteAt(block), block + 1);
}

TEST_P(Grid, BlocksThatShareBytesGiveTheAnswerOfOneThread) {
  run([&](MemoryPort &port, uint32_t block) {
    int before = block == 0 ? 0 : std::to_integer<int>(*port.read(base + block - 1, 1));
    *port.write(base + block, 1) = std::byte(before + 1);
  });
  EXPECT_EQ(byteAt(199), 200);
}

TEST_P(Grid, ReportsTheFirstBlockToFault) {
  std::optional<Fault> fault = run([](MemoryPort &, uint32_t block) {
    if (block >= 37)
      throw Fault{FaultKind::Assertion};
  });
  EXPECT_EQ(fault.value().block[0], 37);
}

TEST_P(Grid, NoAccessReachesOutsideItsBuffer) {
  MemoryPort port(memory);
  EXPECT_NE(port.read(base + 196, 4), nullptr);
  EXPECT_EQ(port.read(base + 197, 4), nullptr);
  EXPECT_EQ(port.write(base - 1, 2), nullptr);
  EXPECT_EQ(port.read(0, 1), nullptr);
}

INSTANTIATE_TEST_SUITE_P(Jobs, Grid, testing::Values(1, 4));

} // namespace
} // namespace trisect
