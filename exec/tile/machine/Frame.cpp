#include "exec/tile/machine/Frame.h"

#include <utility>

namespace trisect::tile {
namespace {

/// Lowering puts a barrier where a partition starts or ends.
void handOver(ordering::Ordering<1> &clocks, unsigned from, unsigned to) {
  ordering::Clock known = clocks.emptyClock();
  clocks.release(from, 1, known);
  clocks.acquire(from, 1, known);
  clocks.acquire(to, 1, known);
}

} // namespace

Frame::Frame(Run &run, MemoryPort &port)
    : run(run), watch(run.races ? &run.races->watch(port) : nullptr), global(*this, port),
      shared(*this), slots(run.code.slotCount) {
  if (run.options.checked)
    ordering.emplace(run.code.partitions);
}

void Frame::start(Dim3 block) {
  blockIndex = block;
  next = {0};
  steps = openBranches = 0;
  polled = lostTrack = false;
  shared.clear();
  unacquiredMaps.clear();
  if (ordering)
    ordering->reset();
  if (watch)
    watch->start(block, &*ordering);
  unwritten.clear();
  tracer.reset();
  if (run.watch && run.watch->block.value_or(block) == block)
    tracer.emplace(*run.watch);
  for (size_t i = 0; i < run.arguments.size(); ++i)
    slots[run.code.parameters[i]] = run.arguments[i];
}

void Frame::execute() {
  position = next[current]++;
  const Instruction &now = instruction();
  steps += now.cost;
  if (steps > run.options.stepLimit)
    fail(FaultKind::StepLimit,
         fmt::format("the block is still running after {} steps", run.options.stepLimit));
  if (now.manner.exchanges && watch)
    watch->exchange(current);
  now.step(*this);
}

/// Returns whether the partition got anywhere.
bool Frame::runPartition() {
  pause = Pause::None;
  size_t executed = 0;
  for (; pause == Pause::None && next[current] < run.code.instructions.size(); ++executed)
    execute();
  return executed > (pause == Pause::Blocked ? 1 : 0);
}

bool Frame::resume() {
  while (next.front() < run.code.instructions.size()) {
    bool progressed = false, polling = false;
    std::optional<size_t> waiter;
    for (current = 0; current < next.size(); ++current) {
      progressed |= runPartition();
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
  shared.endBlock();
  if (watch)
    watch->end();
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
  if (run.onOpenBranch)
    run.onOpenBranch(*this);
  if (++openBranches == 1)
    return taken != run.contrary;
  loseTrack();
  return taken;
}

void Frame::call(Label begin, Label end) {
  size_t caller = position, afterCall = next[current];
  for (jump(begin); next[current] != run.code.labels[end];)
    execute();
  position = caller;
  next[current] = afterCall;
}

void Frame::spawn(Label label) {
  if (next.size() == run.code.partitions)
    fail(FaultKind::Deadlock, "starts partitions while those of an outer region are running");
  if (ordering)
    handOver(*ordering, current, next.size());
  next.push_back(run.code.labels[label]);
}

bool Frame::joinPartitions() {
  if (std::any_of(next.begin() + 1, next.end(), [](size_t other) { return other != ended; }))
    return false;
  for (unsigned other = 1; ordering && other < next.size(); ++other)
    handOver(*ordering, other, 0);
  next.resize(1);
  return true;
}

void Frame::barrier() {
  // In shared memory, the warps of a partition already move in step.
  if (watch && watch->isPrecise())
    ordering->synchronise(current, 1);
}

void Frame::fence(ordering::MemoryOrder order) {
  if (ordering)
    ordering->fence(current, 1, order);
  if (watch)
    watch->fence(current, order);
}

void Frame::block() {
  next[current] = position;
  pause = Pause::Blocked;
}

void Frame::fail(FaultKind kind, std::string message, Origin other) const {
  throw Fault{kind, std::move(message), culpritAt(here()),
              other ? std::optional(culpritAt(other)) : std::nullopt};
}

void Frame::requireDefined(Origin origin, const char *role) const {
  if (!origin || !run.options.checked)
    return;
  if (auto broken = run.code.brokenPromises.find(origin); broken != run.code.brokenPromises.end())
    throw Fault{FaultKind::Assertion, fmt::format("{}, and the result is {}", broken->second, role),
                culpritAt(origin)};
  std::string value = origin & fromUnwritten ? unwritten.describe(origin) : "an undefined value";
  fail(FaultKind::Uninitialised, fmt::format("{} is {}", value, role), origin);
}

void Frame::loseTrack() {
  lostTrack = true;
  run.bounds->missesWrites = true;
  if (run.onOpenBranch)
    run.onOpenBranch(*this);
}

} // namespace trisect::tile
