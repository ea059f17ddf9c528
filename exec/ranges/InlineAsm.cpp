#include "exec/ranges/InlineAsm.h"

#include "exec/ranges/Tracker.h"

namespace trisect::ranges {

void AsmRow::set(size_t input, unsigned shift, const tile::Element &element, const Sum &sum) {
  // ptxas may fuse a multiplication outside the code with an addition inside it.
  bool isProduct = sum.kind == Sum::Kind::Product;
  if (element.isExact() && !isProduct)
    return;
  Nodes &nodes = tracker.nodes;
  Value value = tracker.read(0, registers[input], lane, file);
  unsigned first = shift / 8, bytes = byteSize(element.type);
  // A register may be narrower than the element that is put in it.
  if (first + bytes > (registers[input].wide ? 8 : 4))
    value = nodes.anything(value.bits, registers[input].wide ? 64 : 32);
  else if (bitWidth(element.type) < 8)
    value.place(first, nodes.anything(value.byte(first), 8), 1);
  else
    value.place(first,
                nodes.make(element.bits, bytes, Patterns::of(element), isProduct ? sum : Sum{}),
                bytes);
  tracker.write(0, registers[input], lane, value);
}

std::pair<tile::Bound, Sum> AsmRow::get(size_t output, unsigned shift, ScalarType type) const {
  unsigned bytes = byteSize(type), width = bitWidth(type);
  Value value = tracker.read(0, registers[output], lane, file).slice(shift / 8, bytes);
  Patterns patterns = tracker.nodes.patternsOf(value, bytes).slice(shift % 8, width);
  const Sum *known = isFloat(type) ? tracker.nodes.sumOf(value, bytes) : nullptr;
  Sum sum;
  if (kindOf(known) == Sum::Kind::Product) {
    sum = *known;
    sum.exact.include(patterns.floats(formatOf(type)));
  }
  return {patterns.asBound(type, value.bits), sum};
}

std::vector<std::vector<uint64_t>> runBounded(const simt::nvidia::InlineAsm &code,
                                              std::span<const std::vector<uint64_t>> inputColumns,
                                              size_t rows, bool fusesMultiplyAdd,
                                              AsmVisitor setInputs, AsmVisitor getOutputs,
                                              uint64_t time) {
  DeviceMemory nothing;
  Common common{code.program(), fusesMultiplyAdd, GlobalRanges(nothing)};
  Tracker tracker(common, 1);
  auto visitRows = [&](AsmVisitor visit, std::span<const Reg> registers, size_t first,
                       const Slot *file) {
    for (unsigned lane = 0; lane < std::min<size_t>(Slot::lanes, rows - first); ++lane) {
      AsmRow row(tracker, registers, lane, file);
      visit(first + lane, row);
    }
  };
  auto before = [&](size_t first, const Slot *file) {
    tracker.reset();
    visitRows(setInputs, code.registers().last(code.inputCount()), first, file);
  };
  auto after = [&](size_t first, const Slot *file) {
    tracker.finish(0);
    visitRows(getOutputs, code.registers().first(code.outputCount()), first, file);
  };
  simt::nvidia::InlineAsm::Watcher watcher{tracker, before, after};
  return code.run(inputColumns, rows, &watcher, time);
}

} // namespace trisect::ranges
