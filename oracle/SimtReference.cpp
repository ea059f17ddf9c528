#include "oracle/SimtReference.h"

#include "exec/ranges/Ranges.h"
#include "exec/simt/Simt.h"
#include "exec/simt/core/Program.h"

namespace trisect {
namespace {

/// Each written element is a point.
std::unique_ptr<tile::BufferBounds> pointsOf(const DeviceMemory::Buffer &buffer, bool isSparse) {
  if (buffer.written.empty())
    return nullptr;
  const Array &contents = buffer.contents();
  auto bounds = std::make_unique<tile::BufferBounds>(contents.type, contents.size(), isSparse);
  for (ByteRange range : buffer.written.cover())
    for (size_t offset = range.begin; offset < range.end; ++offset)
      if (buffer.written.contains(offset))
        bounds->set(offset / byteSize(contents.type), {});
  return bounds;
}

tile::BoundedRun runExactly(const simt::Program &program, Launch &launch,
                            const RunOptions &options) {
  tile::BoundedRun facts{simt::run(program, launch, options)};
  facts.communicates = program.fetchesAtomically;
  facts.mayDependOnOrder = program.hasStrongAccesses;
  for (const DeviceMemory::Buffer &buffer : launch.memory.buffers)
    facts.bounds.push_back(pointsOf(buffer, launch.memory.mayBeSparse(*buffer.initial)));
  return facts;
}

} // namespace

tile::BoundedRun runSimtReference(const simt::Program &program, Launch &launch,
                                  const RunOptions &options, std::optional<Fault> &possibleFault) {
  if (!ranges::isRelaxed(program))
    return runExactly(program, launch, options);

  // A plain run finds the faults, and is far quicker to find out that a loop never ends.
  Launch plain(launch.kase);
  tile::BoundedRun facts{simt::run(program, plain, options)};
  facts.communicates = program.fetchesAtomically;
  if (facts.fault)
    return facts;
  ranges::Outcome outcome = ranges::runBounded(program, launch, options, plain.memory);
  facts.fault = std::move(outcome.fault);
  facts.bounds = std::move(outcome.bounds);
  facts.missesWrites = outcome.missesWrites;
  facts.mayDependOnOrder = program.hasStrongAccesses;
  if (outcome.possibleFault)
    possibleFault = std::move(outcome.possibleFault);
  return facts;
}

} // namespace trisect
