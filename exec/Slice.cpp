#include "exec/Slice.h"

#include <cstring>

namespace trisect {

std::optional<Dim3> findLastWriter(Launch &launch, const RunOptions &options, uint64_t address,
                                   const std::function<void(const RunOptions &)> &run) {
  RunOptions plain = options;
  plain.checked = false;
  launch.memory.watchedAddress = address;
  run(plain);
  return launch.memory.lastWriter;
}

Slice sliceGrid(Launch &launch, RunOptions options, const SliceRequest &request,
                const std::function<void(const RunOptions &)> &run,
                const std::function<Slice(const RunOptions &, Dim3)> &trace) {
  std::optional<Dim3> writer = findLastWriter(launch, options, request.address, run);
  if (!writer)
    return {};
  auto result = [&] {
    DeviceMemory::Location at = DeviceMemory::locate(request.address);
    const std::byte *bytes = &launch.memory.buffers[at.buffer].contents().bytes[at.offset];
    return std::vector(bytes, bytes + request.bytes);
  };
  std::vector<std::byte> inWholeGrid = result();
  options.checked = false;
  options.jobs = 1;

  // Mostly a block needs no other, and then it gives the same bytes alone.
  if (!launch.memory.blocksMayMeet) {
    BlockSet block(launch.kase.grid, *writer);
    RunOptions alone = options;
    alone.blocks = &block;
    launch.memory.reset();
    if (Slice slice = trace(alone, *writer); result() == inWholeGrid)
      return slice;
  }
  launch.memory.reset();
  return trace(options, *writer);
}

} // namespace trisect
