#include "exec/tile/ops/Backlog.h"
#include "exec/tile/ops/Ops.h"

namespace trisect::tile {
namespace {

void emitExitUnless(Decoder &decoder, Slot condition, Label exit) {
  decoder.emit([condition, exit](Frame &frame) {
    if (!frame.decide(condition))
      frame.jump(exit);
  });
}

void decodeIf(Decoder &decoder, const Operation &op) {
  Label otherwise = decoder.newLabel(), end = decoder.newLabel();
  Slots results = decoder.define(op.results);
  emitExitUnless(decoder, decoder[op.operands[0]], otherwise);
  decoder.emitCopy(decoder.decodeRegion(op.regions[0], {}), results);
  decoder.emitJump(end);
  decoder.place(otherwise);
  if (!op.regions[1].empty())
    decoder.emitCopy(decoder.decodeRegion(op.regions[1], {}), results);
  decoder.place(end);
}

void decodeFor(Decoder &decoder, const Operation &op) {
  Slots operands = decoder[op.operands], carried = decoder.define(op.results);
  Slot counter = decoder.newSlot();
  Slots arguments{counter}, initial{operands[0]};
  arguments.insert(arguments.end(), carried.begin(), carried.end());
  initial.insert(initial.end(), operands.begin() + 3, operands.end());
  unsigned width = op.operandType().width();
  Label head = decoder.newLabel(), end = decoder.newLabel();
  bool isUnsigned = op.has("unsignedCmp");

  decoder.emit([=, slot = operands[2]](Frame &frame) {
    const Tile &step = frame[slot];
    int64_t size = signExtend(step.bits[0], width);
    if ((isUnsigned ? size == 0 : size <= 0) && !step.isLoose(0) && !step.originAt(0))
      frame.fail(FaultKind::Assertion,
                 fmt::format("a loop's step must be positive unless it is a constexpr, and this "
                             "one is {}",
                             size));
  });
  decoder.emitCopy(initial, arguments);
  auto backlogs = Backlog::startAll(decoder, op, carried);
  decoder.place(head);
  decoder.emit([=, limit = operands[1]](Frame &frame) {
    int64_t at = frame.steering(counter, width, "a loop's start"),
            last = frame.steering(limit, width, "a loop's end");
    if (isUnsigned ? static_cast<uint64_t>(at) >= static_cast<uint64_t>(last) : at >= last)
      frame.jump(end);
  });
  decoder.emitCopy(decoder.decodeRegion(op.regions[0], arguments), carried);
  decoder.emit([=, step = operands[2]](Frame &frame) {
    uint64_t at = frame[counter].bits[0];
    uint64_t next = (at + frame.steering(step, width, "a loop's step")) & lowBits(width);
    // Python's loop would end here, and the lowered one would go round again.
    bool wraps = isUnsigned ? next < at : signExtend(next, width) < signExtend(at, width);
    if (wraps && !frame.lostTrack)
      frame.fail(FaultKind::Assertion,
                 fmt::format("a loop's last step overflows its counter of {} bits", width));
    frame[counter].setScalar(next);
    frame.jump(head);
  });
  decoder.place(end);
  for (const auto &backlog : backlogs)
    decoder.emitInstrument([backlog](Frame &frame) { backlog->finish(frame); });
}

void decodeWhile(Decoder &decoder, const Operation &op) {
  Slots carried(op.operands.size()), results = decoder.define(op.results);
  std::ranges::generate(carried, [&] { return decoder.newSlot(); });
  Label head = decoder.newLabel(), end = decoder.newLabel();

  decoder.emitCopy(decoder[op.operands], carried);
  decoder.place(head);
  Slots tested = decoder.decodeRegion(op.regions[0], carried);
  decoder.emitCopy({tested.begin() + 1, tested.end()}, results);
  emitExitUnless(decoder, tested[0], end);
  decoder.emitCopy(decoder.decodeRegion(op.regions[1], results), carried);
  decoder.emit([head](Frame &frame) { frame.repeat(head); });
  decoder.place(end);
}

void aliasResults(Decoder &decoder, const Operation &op, const Slots &slots) {
  for (size_t i = 0; i < op.results.size(); ++i)
    decoder.alias(op.results[i], slots.at(i));
}

void decodeWarpSpecialize(Decoder &decoder, const Operation &op) {
  std::vector<Label> partitions(op.regions.size() - 1);
  std::ranges::generate(partitions, [&] { return decoder.newLabel(); });
  Label end = decoder.newLabel();
  Slots captures = decoder[op.operands];
  decoder.code.partitions = std::max<unsigned>(decoder.code.partitions, op.regions.size());

  decoder.emit([partitions](Frame &frame) {
    for (Label partition : partitions)
      frame.spawn(partition);
  });
  aliasResults(decoder, op, decoder.decodeRegion(op.regions[0], {}));
  decoder.emit([end](Frame &frame) { frame.joinPartitions() ? frame.jump(end) : frame.block(); });
  int64_t defaultWarps = decoder.warps;
  for (size_t i = 0; i < partitions.size(); ++i) {
    decoder.warps = op.numbers("partitionNumWarps")[i];
    decoder.place(partitions[i]);
    decoder.decodeRegion(op.regions[i + 1], captures);
    decoder.emit([](Frame &frame) { frame.endPartition(); });
  }
  decoder.warps = defaultWarps;
  decoder.place(end);
}

void decodeGridQuery(Decoder &decoder, const Operation &op) {
  decoder.emit([result = decoder.define(op.results[0]), axis = op.number("axis"),
                isIndex = op.name() == "tt.get_program_id"](Frame &frame) {
    frame[result].setScalar((isIndex ? frame.blockIndex : frame.run.grid)[axis]);
  });
}

/// Only a condition that is surely false fails.
void emitCheck(Decoder &decoder, const Operation &op, std::string message) {
  decoder.emit([slot = decoder[op.operands[0]], message = std::move(message)](Frame &frame) {
    const Tile &condition = frame[slot];
    // What a load masks off is zero once it is lowered, but unwritten memory could be anything.
    for (Origin origin : condition.undefined)
      if (origin & fromUnwritten)
        frame.requireDefined(origin, "asserted or assumed");
    for (size_t i = 0; i < condition.size(); ++i)
      if (!condition.bits[i] && !condition.isLoose(i) && !condition.originAt(i))
        frame.fail(FaultKind::Assertion, message);
  });
}

} // namespace

void addControlOps(OpTable &ops) {
  using Kind = OpDefinition::Kind;
  ops["scf.if"] = {decodeIf};
  ops["scf.for"] = {decodeFor, Kind::Forwarding};
  ops["scf.while"] = {decodeWhile, Kind::Forwarding};
  ops["scf.execute_region"] = {[](Decoder &decoder, const Operation &op) {
    aliasResults(decoder, op, decoder.decodeRegion(op.regions[0], {}));
  }};
  ops["tt.call"] = {[](Decoder &decoder, const Operation &op) {
                      aliasResults(decoder, op, decoder.decodeCall(op));
                    },
                    Kind::Forwarding};
  ops["ttg.warp_specialize"] = {decodeWarpSpecialize, Kind::Forwarding};
  ops["tt.get_program_id"] = ops["tt.get_num_programs"] = {decodeGridQuery};
  ops["tt.assert"] = {[](Decoder &decoder, const Operation &op) {
    emitCheck(decoder, op, "an assertion fails: " + op.text("message"));
  }};
  ops["llvm.intr.assume"] = {[](Decoder &decoder, const Operation &op) {
    emitCheck(decoder, op, "an assumption is false");
  }};
  ops["tt.print"] = {ignoreOp};
  // They order this launch against others, and a case is one launch.
  ops["tt.grid_dependency_wait"] = ops["tt.grid_dependency_launch_dependents"] = {ignoreOp};
}

} // namespace trisect::tile
