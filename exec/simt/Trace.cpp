#include "exec/simt/Trace.h"

#include "exec/simt/core/Cluster.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <cstring>

namespace trisect::simt {
namespace {

/// Of the journal, for each value that a slice may have.
constexpr size_t bytesPerValue = 512;

/// Reads a journal backwards, keeping for each register and byte the values that wait to learn what
/// wrote it.
class Slicer final : public Origins {
public:
  Slicer(const Program &program, const Binding &binding)
      : program(program), warpSize(program.target.warpSize), numbering(binding.numbering(warpSize)),
        wantedLanes(size_t{binding.warpsInCluster(warpSize)} * program.slotCount) {}

  std::vector<SliceValue> run(const StepLog &journal, const SliceRequest &request) {
    for (unsigned byte = 0; byte < request.bytes; ++byte)
      wantedBytes[request.address + byte];
    for (const Step &next : llvm::reverse(journal.steps)) {
      step = &next;
      for (auto &[output, want] : takeOutputs())
        explain(output, want);
      if (values.size() > request.maxValues)
        break;
    }
    if (journal.isCut || values.size() > request.maxValues)
      markCut();
    std::ranges::reverse(values);
    for (SliceValue &value : values) {
      for (uint32_t &index : value.data)
        index = values.size() - 1 - index;
      value.data.erase(std::unique(value.data.begin(), value.data.end()), value.data.end());
      std::ranges::reverse(value.data);
    }
    return std::move(values);
  }

  void source(size_t index, unsigned lane, uint64_t bits) override {
    Reg reg = step->instruction->source(index);
    wantedLanes[slotKey(reg)] |= uint64_t{1} << lane;
    Want &want = wantedRegisters[slotKey(reg) * warpSize + lane];
    want.bits |= bits;
    want.users.append(users);
    // One instruction of the text may be several here. Only its last result is a value.
    want.user =
        want.user && want.user->site != step->instruction->site ? &several : step->instruction;
  }

  void memory(const Touch &read, unsigned offset, unsigned size) override {
    if (read.space == Space::Global && !values.back().address)
      values.back().address = read.address + offset;
    for (unsigned byte = offset; byte < offset + size; ++byte)
      wantedBytes[byteKey(read, byte)].append(users);
  }

private:
  using Users = llvm::SmallVector<uint32_t, 2>;
  struct Want {
    Users users;
    uint64_t bits = 0;
    const Instruction *user = nullptr;
  };

  uint64_t slotKey(Reg reg) const { return uint64_t{step->warp} * program.slotCount + reg.index; }
  uint64_t byteKey(const Touch &touch, unsigned byte) const {
    return touch.key(step->warp * warpSize + touch.lane) + byte;
  }

  /// Marks the values that still wait for an input, unless no step could have made it.
  void markCut() {
    std::vector<bool> isPreset(program.slotCount);
    for (const Preset &preset : program.presets)
      isPreset[preset.reg.index] = true;
    for (const auto &[key, want] : wantedRegisters)
      for (uint32_t user : want.users)
        values[user].isCut |= !isPreset[key / warpSize % program.slotCount];
    for (const auto &[key, users] : wantedBytes)
      for (uint32_t user : users)
        values[user].isCut |= !values[user].address;
  }

  /// What the step made that is wanted. Earlier steps no longer answer for it.
  std::vector<std::pair<Output, Want>> takeOutputs() {
    std::vector<std::pair<Output, Want>> outputs;
    for (const Touch &touch : llvm::reverse(step->touches)) {
      for (unsigned byte = 0; touch.writes && byte < touch.size; ++byte) {
        auto found = wantedBytes.find(byteKey(touch, byte));
        if (found == wantedBytes.end())
          continue;
        auto *last = outputs.empty() ? nullptr : &outputs.back();
        if (last && last->first.write == &touch && last->first.offset + last->first.size == byte &&
            byte % 8 && last->second.users == found->second)
          ++last->first.size;
        else
          outputs.push_back(
              {{.lane = touch.lane, .write = &touch, .offset = byte, .size = 1}, {found->second}});
        wantedBytes.erase(found);
      }
    }
    for (auto [index, reg] : llvm::enumerate(step->instruction->results())) {
      for (unsigned lane : LanesOf{wantedLanes[slotKey(reg)] & step->lanes}) {
        auto found = wantedRegisters.find(slotKey(reg) * warpSize + lane);
        if (uint64_t bits = found->second.bits & lowBits(step->instruction->resultBits))
          outputs.push_back({{lane, static_cast<unsigned>(index), bits}, found->second});
        wantedRegisters.erase(found);
      }
      wantedLanes[slotKey(reg)] &= ~step->lanes;
    }
    return outputs;
  }

  uint64_t valueIn(const std::vector<Slot> &slots, std::span<const Reg> regs, size_t index,
                   unsigned lane) const {
    const Slot *slot = slots.data();
    for (Reg reg : regs.first(index))
      slot += reg.slotCount(warpSize);
    return regs[index].wide ? reinterpret_cast<const uint64_t *>(slot)[lane]
                            : reinterpret_cast<const uint32_t *>(slot)[lane];
  }

  SliceValue valueOf(const Output &output) {
    const Instruction &instruction = *step->instruction;
    std::shared_ptr<const Site> &site = sites[instruction.site];
    if (!site)
      site = std::make_shared<Site>(program.sites[instruction.site]);
    Culprit maker = numbering.culprit({}, step->warp * warpSize + output.lane);
    SliceValue value{.site = site, .thread = maker.thread, .cta = maker.cta};
    value.traits = program.facts[instruction.site].traits;
    if (const Touch *write = output.write) {
      value.width = output.size * 8;
      if (output.offset + output.size <= write->data.size())
        std::memcpy(&value.bits, &write->data[output.offset], output.size);
      if (write->space == Space::Global)
        value.address = write->address + output.offset;
      return value;
    }
    std::optional<ScalarType> type = program.facts[instruction.site].floatType;
    value.bits = valueIn(step->results, instruction.results(), output.result, output.lane);
    value.width = instruction.resultBits;
    if (type && value.width % bitWidth(*type) == 0)
      value.floatType = type;
    return value;
  }

  void explain(const Output &output, const Want &want) {
    const Instruction &instruction = *step->instruction;
    bool isCompute = instruction.kind == Instruction::Kind::Compute;
    users = want.users;
    if (!isCompute || want.user->site != instruction.site || want.user <= &instruction) {
      for (uint32_t user : users)
        values[user].data.push_back(values.size());
      users.assign(1, values.size());
      values.push_back(valueOf(output));
    }
    if (!isCompute && instruction.explain)
      return instruction.explain(*step, output, *this);
    for (size_t index = 0; index < instruction.sourceCount; ++index) {
      if (instruction.flow == Flow::Moved) {
        if (uint64_t bits = bitsThatMatter(output, index))
          source(index, output.lane, bits);
      } else if (instruction.gathers == Gathers::Nobody) {
        source(index, output.lane, ~uint64_t{0});
      } else {
        for (unsigned lane : LanesOf{step->lanes})
          source(index, lane, ~uint64_t{0});
      }
    }
  }

  /// Runs the instruction again with each lane flipping another bit of one source.
  uint64_t bitsThatMatter(const Output &output, size_t flipped) const {
    const Instruction &instruction = *step->instruction;
    if (instruction.chooses)
      return flipped == (valueIn(step->sources, instruction.sources(), 0, output.lane) ? 1 : 2)
                 ? output.bits
                 : 0;
    llvm::SmallVector<Reg, 4> operands;
    for (uint32_t i = 0; i <= instruction.sourceCount; ++i)
      operands.push_back({2 * i, instruction.operands[i].wide});
    RegisterFile<Slot::lanes> file(2 * operands.size());
    for (size_t i = 0; i < instruction.sourceCount; ++i)
      file.fill(operands[i + 1], valueIn(step->sources, instruction.sources(), i, output.lane));
    Reg reg = operands[flipped + 1];
    uint64_t original = file.get(reg, 0), matter = 0;
    uint64_t result = valueIn(step->results, instruction.results(), 0, output.lane);
    for (unsigned first = 0; first < (reg.wide ? 64 : 32); first += Slot::lanes) {
      for (unsigned lane = 0; lane < Slot::lanes; ++lane)
        file.set(reg, lane, original ^ uint64_t{1} << (first + lane));
      instruction.compute(operands.data(), file.data());
      for (unsigned lane = 0; lane < Slot::lanes; ++lane)
        matter |= uint64_t{((file.get(operands[0], lane) ^ result) & output.bits) != 0}
                  << (first + lane);
    }
    return matter;
  }

  const Program &program;
  const unsigned warpSize;
  const ordering::Numbering numbering;
  std::vector<std::shared_ptr<const Site>> sites{program.sites.size()};
  const Step *step = nullptr;
  /// Stands for users at more than one site.
  const Instruction several{.site = ~0u};
  /// The latest first.
  std::vector<SliceValue> values;
  /// The values that the origins being named belong to.
  Users users;
  std::vector<uint64_t> wantedLanes;
  llvm::DenseMap<uint64_t, Want> wantedRegisters;
  llvm::DenseMap<uint64_t, Users> wantedBytes;
};

} // namespace

Slice slice(const Program &program, Launch &launch, const RunOptions &options,
            const SliceRequest &request) {
  Binding binding = bindLaunch(program, launch, options);
  auto run = [&](const RunOptions &how) {
    binding.options = how;
    runBlocks(program, binding, launch.memory);
  };
  return sliceGrid(launch, options, request, run, [&](const RunOptions &how, Dim3 writer) {
    StepLog journal(program.target.warpSize, request.maxValues * bytesPerValue);
    bool isOver = false;
    // Nothing after that block need run.
    binding.watcher = [&](ClusterBase &block) {
      bool isTraced = block.index == writer;
      block.record(isTraced ? &journal : nullptr);
      bool ended = isOver || block.runWarps();
      isOver |= ended && isTraced;
      return ended;
    };
    run(how);
    return Slice{writer, Slicer(program, binding).run(journal, request)};
  });
}

std::optional<Fault> readProbes(const Program &program, Launch &launch, RunOptions options,
                                Dim3 block, const std::function<void(const Reading &)> &onReading) {
  options.jobs = 1;
  Binding binding = bindLaunch(program, launch, options);
  binding.watcher = [&](ClusterBase &running) {
    running.onProbe = running.index == block ? onReading : nullptr;
    return running.runWarps();
  };
  return runBlocks(program, binding, launch.memory);
}

} // namespace trisect::simt
