#include "exec/simt/core/Journal.h"

namespace trisect::simt {
namespace {

void copyInto(std::vector<Slot> &slots, std::span<const Reg> regs, const Slot *file,
              unsigned warpSize) {
  slots.clear();
  slots.reserve(regs.size());
  for (Reg reg : regs)
    slots.insert(slots.end(), file + reg.index, file + reg.index + reg.slotCount(warpSize));
}

size_t sizeOf(const Step &step) {
  return sizeof step + (step.sources.capacity() + step.results.capacity()) * sizeof(Slot) +
         step.touches.capacity() * sizeof(Touch);
}

} // namespace

const Touch &Step::touchOf(unsigned lane, bool writes) const {
  return *std::ranges::find_if(
      touches, [&](const Touch &touch) { return touch.lane == lane && touch.writes == writes; });
}

void explainCopy(const Step &step, const Output &output, Origins &origins) {
  const Touch *read = nullptr;
  for (const Touch *touch = output.write; touch-- != step.touches.data();) {
    if (touch->lane != output.lane)
      continue;
    if (touch->writes)
      break;
    // Only in shared memory may a copy stay within one space.
    bool isSource = touch->space != output.write->space || touch->space == Space::Shared;
    if (isSource && touch->size <= output.write->size)
      read = touch;
  }
  if (read && output.offset < read->size)
    origins.memory(*read, output.offset, std::min(output.size, read->size - output.offset));
}

void StepLog::begin(const Instruction &instruction, unsigned warp, uint64_t lanes,
                    const Slot *file) {
  Step &step = steps.emplace_back(std::move(spare));
  step.instruction = &instruction;
  step.warp = warp;
  step.lanes = lanes;
  step.touches.clear();
  bool moves = instruction.flow == Flow::Moved;
  copyInto(step.sources, instruction.sources().first(moves ? instruction.sourceCount : 0), file,
           warpSize);
}

void StepLog::end(const Slot *file) {
  Step &step = steps.back();
  copyInto(step.results, step.instruction->results(), file, warpSize);
  // Else every step would come to hold the room that a load once needed.
  if (step.touches.empty())
    step.touches.shrink_to_fit();
  for (bytes += sizeOf(step); bytes > maxBytes; steps.pop_front()) {
    bytes -= sizeOf(steps.front());
    spare = std::move(steps.front());
    if (spare.results.capacity() > 2)
      spare = {};
    isCut = true;
  }
}

} // namespace trisect::simt
