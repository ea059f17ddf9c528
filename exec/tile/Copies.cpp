#include "exec/tile/Copies.h"

#include "exec/tile/machine/Frame.h"

namespace trisect::tile {
namespace {

/// A copy of fp16 often goes by way of fp32, so a conversion only moves a value.
bool computes(const Operation &op, const Traits &traits) {
  if (traits.isConversion || op.name() == "tt.bitcast" || op.name() == "arith.bitcast")
    return false;
  bool isProduct = traits.isReassociable && !traits.isAtomic;
  return opTable().at(op.name()).kind == OpDefinition::Kind::Elementwise || isProduct ||
         op.name() == "tt.histogram";
}

void afterOp(Decoder &decoder, const Operation &op) {
  if (op.operands.empty() || !computes(op, decoder.traits))
    return;
  decoder.emitInstrument([results = decoder[op.results]](Frame &frame) {
    if (frame.unwritten.exist())
      for (Slot result : results)
        markComputed(frame[result]);
  });
}

} // namespace

Instruments tellCopiesApart() { return {.after = afterOp}; }

std::vector<size_t> findCopies(const UnwrittenBytes &unwritten, size_t buffer,
                               const BufferBounds *bounds) {
  std::vector<size_t> copies;
  if (!bounds)
    return copies;
  bounds->forEachWritten([&](size_t index) {
    uint64_t address = DeviceMemory::addressOf(buffer) + index * bounds->elementSize();
    if (bounds->anyLoose(index, 1) && unwritten.includesAny(address, bounds->elementSize()))
      copies.push_back(index);
  });
  return copies;
}

} // namespace trisect::tile
