#include "exec/simt/core/Journal.h"

#include <utility>

namespace trisect::simt {
namespace {

void copyInto(std::vector<Slot> &slots, std::span<const Reg> regs, const Slot *file,
              unsigned warpSize) {
  slots.clear();
  slots.reserve(regs.size());
  for (Reg reg : regs)
    slots.insert(slots.end(), file + reg.index, file + reg.index + reg.slotCount(warpSize));
}

template <typename T> T takeOne(std::vector<T> &spares) {
  if (spares.empty())
    return {};
  T spare = std::move(spares.back());
  spares.pop_back();
  return spare;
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
  Step &step = steps.emplace_back(takeOne(spareSteps));
  step.instruction = &instruction;
  step.warp = warp;
  step.lanes = lanes;
  bool moves = instruction.flow == Flow::Moved;
  copyInto(step.sources, instruction.sources().first(moves ? instruction.sourceCount : 0), file,
           warpSize);
}

void StepLog::note(const Touch &touch) {
  std::vector<Touch> &touches = steps.back().touches;
  if (touches.empty()) {
    touches = takeOne(spareTouches);
    touches.clear();
  }
  touches.push_back(touch);
}

void StepLog::end(const Slot *file) {
  Step &step = steps.back();
  copyInto(step.results, step.instruction->results(), file, warpSize);
  for (bytes += sizeOf(step); bytes > maxBytes; steps.pop_front()) {
    Step &oldest = steps.front();
    bytes -= sizeOf(oldest);
    std::vector<Touch> touches = std::exchange(oldest.touches, {});
    if (!touches.empty() && touches.capacity() <= warpSize)
      spareTouches.push_back(std::move(touches));
    if (oldest.results.capacity() <= 2)
      spareSteps.push_back(std::move(oldest));
    isCut = true;
  }
}

} // namespace trisect::simt
