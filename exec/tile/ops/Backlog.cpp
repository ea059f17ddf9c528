#include "exec/tile/ops/Backlog.h"

#include "exec/tile/machine/Frame.h"
#include "exec/tile/ops/Indexing.h"

namespace trisect::tile {
namespace {

/// Any deeper, and the factors' own ranges would fall out of the cache.
constexpr int64_t deepest = 256;

size_t countUses(const Region &region, Value value) {
  size_t uses = 0;
  for (const Block &block : region) {
    for (const Operation &op : block.operations) {
      uses += std::ranges::count(op.operands, value.id, &Value::id);
      for (const Region &inner : op.regions)
        uses += countUses(inner, value);
    }
  }
  return uses;
}

/// The bounds of any other depend on how its depth is divided.
bool isPlainDot(const Operation &op) {
  auto isHint = [](const auto &attribute) { return attribute.first.starts_with("tt."); };
  if (op.name() != "tt.dot" || op.resultType().scalar != ScalarType::F32 ||
      op.resultType().shape.size() != 2 || std::ranges::any_of(op.attributes, isHint))
    return false;
  const ValueType &a = op.operandType(0), &b = op.operandType(1);
  return isFloat(a.scalar) && bitWidth(a.scalar) == 16 && a.scalar == b.scalar &&
         a.kind == ValueType::Kind::Number && b.kind == a.kind && 2 * a.shape.back() <= deepest;
}

Indices sideBySideOf(const Shape &left, int64_t turns) {
  return stridedIndices({left[0], turns, left[1]}, {left[1], left[0] * left[1], 1});
}

Tile joined(Frame &frame, std::span<const Slot> slots) {
  if (slots.size() == 1)
    return frame[slots[0]];
  Tile all;
  all.concatenate(joined(frame, slots.first(slots.size() / 2)),
                  joined(frame, slots.subspan(slots.size() / 2)));
  return all;
}

} // namespace

std::vector<std::shared_ptr<const Backlog>>
Backlog::startAll(Decoder &decoder, const Operation &loop, const Slots &carried) {
  std::vector<std::shared_ptr<const Backlog>> backlogs;
  const Region &body = loop.regions[0];
  if (!decoder.options.isReference || decoder.options.followsEachOp() || body.size() != 1)
    return backlogs;
  for (const Operation &op : body[0].operations) {
    for (size_t i = 0; isPlainDot(op) && i < carried.size(); ++i) {
      Value sum = body[0].arguments[i + 1], next = body[0].operations.back().operands[i];
      if (op.operands[2].id != sum.id || op.results[0].id != next.id || countUses(body, sum) != 1 ||
          countUses(body, next) != 1)
        continue;
      auto backlog = backlogs.emplace_back(std::make_shared<Backlog>(decoder, op, carried[i]));
      decoder.backlogs[&op] = backlog;
      decoder.emitInstrument([backlog](Frame &frame) { frame[backlog->count].setScalar(0); });
    }
  }
  return backlogs;
}

Backlog::Backlog(Decoder &decoder, const Operation &dot, Slot carried)
    : turns(deepest / dot.operandType().shape.back()),
      single(dot, dot.resultType(), decoder.options, dot.operandType(0).scalar,
             dot.operandType(1).scalar, dot.operandType().shape.back()),
      deep(single.repeated(turns)), sideBySide(sideBySideOf(dot.operandType().shape, turns)),
      carried(carried), count(decoder.newSlot()) {
  for (size_t turn = 0; turn < turns; ++turn) {
    lefts.push_back(decoder.newSlot());
    rights.push_back(decoder.newSlot());
  }
}

void Backlog::add(Frame &frame, const Tile &a, const Tile &b, const Tile &c, Tile &out) const {
  size_t turn = frame[count].bits[0];
  frame[lefts[turn]] = a;
  frame[rights[turn]] = b;
  frame[count].setScalar((turn + 1) % turns);
  if (turn + 1 < turns) {
    out = c;
    return;
  }
  Tile left;
  left.gather(joined(frame, lefts), sideBySide);
  deep.compute(frame, left, joined(frame, rights), c, out);
}

void Backlog::finish(Frame &frame) const {
  for (size_t turn = 0; turn < frame[count].bits[0]; ++turn) {
    Tile sum = frame[carried];
    single.compute(frame, frame[lefts[turn]], frame[rights[turn]], sum, frame[carried]);
  }
}

} // namespace trisect::tile
