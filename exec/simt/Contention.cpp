#include "exec/simt/Contention.h"

#include "exec/simt/machine/Block.h"

namespace trisect::simt {
namespace {

/// The threads of the grid that have touched one byte.
class ByteHistory {
public:
  void read(uint32_t thread) { join(reader, thread); }
  void write(uint32_t thread, std::byte value) {
    hasTwoValues |= writer != nobody && value != last;
    last = value;
    join(writer, thread);
  }

  bool isContended() const {
    if (writer == several)
      return hasTwoValues || reader != nobody;
    return writer != nobody && reader != nobody && reader != writer;
  }

private:
  static constexpr uint32_t nobody = ~0U, several = nobody - 1;

  static void join(uint32_t &who, uint32_t thread) {
    who = who == nobody || who == thread ? thread : several;
  }

  uint32_t reader = nobody, writer = nobody;
  std::byte last{};
  bool hasTwoValues = false;
};

class JournalledProgram final : public GridProgram {
public:
  JournalledProgram(const Program &program, const Binding &binding, const DeviceMemory &memory)
      : program(program), binding(binding) {
    for (const DeviceMemory::Buffer &buffer : memory.buffers)
      histories.emplace_back(buffer.contents().bytes.size());
  }

  bool communicates() const override { return true; }
  std::unique_ptr<BlockRunner> makeRunner(MemoryPort &port) override {
    return std::make_unique<Runner>(*this, port);
  }

  /// For each byte of each buffer.
  std::vector<std::vector<ByteHistory>> histories;

private:
  class Runner final : public BlockRunner {
  public:
    Runner(JournalledProgram &owner, MemoryPort &port)
        : owner(owner), block(owner.program, owner.binding, port) {}

    void start(Dim3 index) override {
      firstWarp = std::exchange(owner.warpsStarted, owner.warpsStarted + block.warps.size());
      block.start(index);
    }
    bool resume() override {
      Journal journal;
      block.journal = &journal;
      bool ended = block.resume();
      for (const Step &step : journal.steps)
        for (const Touch &touch : step.touches)
          owner.note(touch, (firstWarp + step.warp) * warpSize + touch.lane);
      return ended;
    }

  private:
    JournalledProgram &owner;
    Block block;
    uint32_t firstWarp = 0;
  };

  void note(const Touch &touch, uint32_t thread) {
    for (size_t index = 0; touch.space == Space::Global && index < touch.size; ++index) {
      DeviceMemory::Location at = DeviceMemory::locate(touch.address + index);
      ByteHistory &history = histories[at.buffer][at.offset];
      if (touch.writes)
        history.write(thread, touch.data[index % touch.data.size()]);
      else
        history.read(thread);
    }
  }

  const Program &program;
  const Binding &binding;
  uint32_t warpsStarted = 0;
};

} // namespace

std::set<std::string> findContendedBuffers(const Program &program, Launch &launch,
                                           RunOptions options) {
  options.checked = false;
  Binding binding = bindLaunch(program, launch, options);
  JournalledProgram journalled(program, binding, launch.memory);
  runGrid(journalled, launch.kase.grid, launch.memory, options);
  std::set<std::string> names;
  for (size_t index = 0; index < journalled.histories.size(); ++index)
    if (std::ranges::any_of(journalled.histories[index], &ByteHistory::isContended))
      names.insert(launch.memory.buffers[index].name);
  return names;
}

} // namespace trisect::simt
