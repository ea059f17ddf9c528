#include "ingest/compare/Replay.h"

#include "exec/engine/Engine.h"

namespace trisect::comparing {
namespace {

void requireSame(const std::vector<LoggedBuffer> &found, const std::vector<LoggedBuffer> &logged,
                 std::string LoggedBuffer::*digest, const Case &kase) {
  if (!std::ranges::equal(found, logged, {}, digest, digest) ||
      !std::ranges::equal(found, logged, {}, &LoggedBuffer::name, &LoggedBuffer::name))
    throw BadInput({kase.origin}, "this case is not as the run's log has it");
}

} // namespace

Replay::Replay(const fs::path &run, const LoggedLaunch &logged, unsigned jobs)
    : logged(logged), jobs(jobs), kase(readCase(run / logged.folder)) {
  kase.launch = logged.place;
  requireSame(LoggedLaunch::of(kase, "").buffers, logged.buffers, &LoggedBuffer::before, kase);
}

const DeviceMemory &Replay::memory() {
  if (launch)
    return launch->memory;
  RunOptions options{.jobs = jobs, .chip = chipFor(kase), .checked = false};
  Stage last = kase.targetModel().vendor.lastRun;
  if (std::optional<Fault> fault = runStage(last, launch.emplace(kase), options))
    throw Unsupported({kase.origin}, fmt::format("its {} stage faults on the CPU: {}", nameOf(last),
                                                 describe(*fault)));
  return launch->memory;
}

const NamedArrays &Replay::outputs() {
  if (changed)
    return *changed;
  NamedArrays buffers = kase.observed ? kase.observed->buffers : NamedArrays();
  if (!kase.observed)
    for (const LoggedBuffer &buffer : logged.buffers)
      buffers[buffer.name] = memory().find(buffer.name)->sharedContents();
  if (logged.hasEnded) {
    LoggedLaunch again = logged;
    again.end(buffers);
    requireSame(again.buffers, logged.buffers, &LoggedBuffer::after, kase);
  }
  return changed.emplace(std::move(buffers));
}

const Array &Replay::before(size_t buffer) const {
  std::vector<const Argument *> passed = kase.passedArguments();
  return *(*std::ranges::find(passed, logged.buffers[buffer].name, &Argument::name))->data;
}

const Array &Replay::after(size_t buffer) {
  auto found = outputs().find(logged.buffers[buffer].name);
  return found == outputs().end() ? before(buffer) : *found->second;
}

const DeviceMemory::Buffer &Replay::footprint(size_t buffer) {
  return *memory().find(logged.buffers[buffer].name);
}

} // namespace trisect::comparing
