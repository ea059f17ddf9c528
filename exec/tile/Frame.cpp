#include "exec/tile/Frame.h"

#include <utility>

namespace trisect::tile {

Frame::Frame(Run &run, MemoryPort &port)
    : run(run), global(*this, port), shared(*this), slots(run.program.slotCount) {}

void Frame::start(Dim3 block) {
  blockIndex = block;
  strands = {{0}};
  steps = openBranches = 0;
  polled = lostTrack = false;
  shared.clear();
  if (run.watch)
    tracer.emplace(*run.watch);
  for (size_t i = 0; i < run.arguments.size(); ++i)
    slots[run.program.parameters[i]] = run.arguments[i];
}

void Frame::execute() {
  position = strands[current].next++;
  const Instruction &instruction = run.program.instructions[position];
  steps += instruction.cost;
  if (steps > run.options.stepLimit)
    fail(FaultKind::StepLimit,
         fmt::format("the block is still running after {} steps", run.options.stepLimit));
  instruction.step(*this);
}

/// Returns whether the strand got anywhere.
bool Frame::runStrand() {
  pause = Pause::None;
  size_t executed = 0;
  for (; pause == Pause::None && strands[current].next < run.program.instructions.size();
       ++executed)
    execute();
  return executed > (pause == Pause::Blocked ? 1 : 0);
}

bool Frame::resume() {
  while (strands.front().next < run.program.instructions.size()) {
    bool progressed = false, polling = false;
    std::optional<size_t> waiter;
    for (current = 0; current < strands.size(); ++current) {
      progressed |= runStrand();
      polling |= pause == Pause::Polling;
      if (pause == Pause::Blocked)
        waiter = position;
    }
    if (polling)
      return false;
    if (!progressed) {
      position = waiter.value_or(position);
      fail(FaultKind::Deadlock, "waits for something that no warp is left to do");
    }
  }
  global.endBlock();
  for (uint64_t most = run.mostSteps; most < steps;)
    run.mostSteps.compare_exchange_weak(most, steps);
  if (std::vector<SliceValue> values = tracer ? tracer->slice() : std::vector<SliceValue>();
      !values.empty()) {
    std::lock_guard lock(run.sliceMutex);
    run.slice = {blockIndex, std::move(values)};
  }
  return true;
}

int64_t Frame::steering(Slot slot, unsigned width, const char *role) {
  const Tile &scalar = slots[slot];
  requireDefined(scalar.originAt(0), role);
  if (scalar.isLoose(0))
    loseTrack();
  return signExtend(scalar.bits[0], width);
}

void Frame::repeat(Label label) {
  jump(label);
  if (std::exchange(polled, false))
    pause = Pause::Polling;
}

bool Frame::decide(Slot condition) {
  const Tile &scalar = slots[condition];
  requireDefined(scalar.originAt(0), "branched on");
  bool taken = scalar.bits[0] != 0;
  if (!scalar.isLoose(0))
    return taken;
  // Two runs cover one such branch; more would take a run for each path.
  run.sawOpenBranch = true;
  if (++openBranches == 1)
    return taken != run.contrary;
  loseTrack();
  return taken;
}

void Frame::call(Label begin, Label end) {
  size_t caller = position, next = strands[current].next;
  for (jump(begin); strands[current].next != run.program.labels[end];)
    execute();
  position = caller;
  strands[current].next = next;
}

void Frame::spawn(Label label) {
  shared.startStrand(strands.size());
  strands.push_back({run.program.labels[label]});
}

bool Frame::joinStrands() {
  if (std::any_of(strands.begin() + 1, strands.end(),
                  [](Strand other) { return other.next != ended; }))
    return false;
  strands.resize(1);
  shared.joinStrands();
  return true;
}

void Frame::block() {
  strands[current].next = position;
  pause = Pause::Blocked;
}

void Frame::fail(FaultKind kind, std::string message, Origin other) const {
  throw Fault{kind, std::move(message), culpritAt(here()),
              other ? std::optional(culpritAt(other)) : std::nullopt};
}

void Frame::requireDefined(Origin origin, const char *role) const {
  if (origin && run.options.checked)
    fail(FaultKind::Uninitialised, fmt::format("an undefined value is {}", role), origin);
}

void Frame::loseTrack() {
  lostTrack = true;
  run.bounds->missesWrites = true;
}

} // namespace trisect::tile
