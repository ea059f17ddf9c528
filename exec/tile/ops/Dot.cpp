#include "exec/tile/ops/Backlog.h"
#include "exec/tile/ops/Ops.h"
#include "exec/tile/ops/ScaledFactor.h"

namespace trisect::tile {
namespace {

void requireFinished(Frame &frame, const Tile &tile) {
  if (tile.pendingDot && frame.run.options.checked &&
      !frame.shared.isFinished(Channel::Product, tile.pendingDot))
    frame.fail(FaultKind::Race, "reads registers that an asynchronous dot may still be writing");
}

struct DotStep {
  Product product;
  Slots operands;
  Slot result;
  std::array<bool, 2> isShared;
  bool isAsync;
  std::shared_ptr<const Backlog> backlog;

  void operator()(Frame &frame) const {
    std::array<Tile, 2> factors;
    for (size_t i = 0; i < factors.size(); ++i) {
      if (isShared[i])
        frame.shared.load(frame[operands[i]], factors[i], {Channel::Product});
      else
        requireFinished(frame, factors[i] = frame[operands[i]]);
    }
    // One wgmma may take another's accumulator: the hardware keeps them in order.
    Tile added = frame[operands[2]];
    if (!isShared[1])
      requireFinished(frame, added);
    if (operands.size() > 3 && !frame.steering(operands[3], 1, "used as a predicate"))
      std::fill_n(added.reset(added.size()), added.size(), 0);
    if (backlog)
      backlog->add(frame, factors[0], factors[1], added, frame[result]);
    else
      product.compute(frame, factors[0], factors[1], added, frame[result]);
    if (isAsync)
      frame[result].pendingDot = frame.shared.commit(Channel::Product);
    else if (isShared[0] || isShared[1])
      frame.shared.finish(Channel::Product);
  }
};

void decodeDot(Decoder &decoder, const Operation &op) {
  const ValueType &a = op.operandType(0), &b = op.operandType(1);
  if (isFloat(a.scalar) != isFloat(op.resultType().scalar) ||
      isFloat(a.scalar) != isFloat(b.scalar))
    decoder.unsupported("a dot that mixes integers and floats");
  decoder.emit(
      DotStep{Product(op, op.resultType(), decoder.options, a.scalar, b.scalar, a.shape.back()),
              decoder[op.operands],
              decoder.define(op.results[0]),
              {a.kind == ValueType::Kind::SharedView, b.kind == ValueType::Kind::SharedView},
              op.number("isAsync", op.name() == "ttng.dot_async") != 0,
              decoder.backlogs[&op]});
}

void decodeDotWait(Decoder &decoder, const Operation &op) {
  decoder.emit([pending = op.number("pendings")](Frame &frame) {
    frame.shared.wait(Channel::Product, pending);
  });
  keepAlive(decoder, op.operands);
  forwardOperands(decoder, op);
}

void decodeFp4ToFloat(Decoder &decoder, const Operation &op) {
  decoder.emit(
      [unpacking = Unpacking(op.operandType(), e2m1, op.number("axis"), op.resultType().scalar),
       source = decoder[op.operands[0]], result = decoder.define(op.results[0])](Frame &frame) {
        unpacking.apply(frame[source], frame[result]);
      });
}

ScaledFactor scaledFactor(Decoder &decoder, const Operation &op, bool isLeft) {
  const FloatFormat &left = scaledFormat(op.number("a_elem_type")),
                    &right = scaledFormat(op.number("b_elem_type"));
  const ValueType &type = op.operandType(isLeft ? 0 : 1);
  bool packsLast = op.number(isLeft ? "lhs_k_pack" : "rhs_k_pack", 1) == isLeft;
  ScaledFactor factor(decoder.options, type, isLeft ? left : right,
                      type.shape.size() - (packsLast ? 1 : 2));
  factor.emulation = left == fp16 || right == fp16 ? &fp16 : &bf16;
  factor.ignoresNan = op.number("fastMath");
  for (Value scales : op.segment(isLeft ? 3 : 4))
    factor.setScales(scales.type->scalar, scales.type->shape.back(), isLeft);
  return factor;
}

void decodeScaledDot(Decoder &decoder, const Operation &op) {
  ScaledFactor a = scaledFactor(decoder, op, true), b = scaledFactor(decoder, op, false);
  Product product(op, op.resultType(), decoder.options, ScalarType::F64, ScalarType::F64,
                  a.unpacking.shape.back());
  decoder.emit([a, b, product, operands = decoder[op.operands],
                aScales = optionalSlot(decoder, op.segment(3)),
                bScales = optionalSlot(decoder, op.segment(4)),
                result = decoder.define(op.results[0])](Frame &frame) {
    Product::Alignments alignments;
    Tile left = a.read(frame[operands[0]], optionalTile(frame, aScales), alignments[0]);
    Tile right = b.read(frame[operands[1]], optionalTile(frame, bScales), alignments[1]);
    product.compute(frame, left, right, frame[operands[2]], frame[result], alignments);
  });
}

} // namespace

void requireFinishedDots(Decoder &decoder, const std::vector<Value> &values) {
  for (Value value : values)
    if (value.type->mmaVersion == 3)
      decoder.emit([slot = decoder[value]](Frame &frame) { requireFinished(frame, frame[slot]); });
}

void addDotOps(OpTable &ops) {
  using Kind = OpDefinition::Kind;
  constexpr Traits product{.isReassociable = true, .isAssociative = true};
  ops["tt.dot"] = ops["ttng.warp_group_dot"] =
      ops["ttng.dot_async"] = {decodeDot, Kind::Forwarding, true, product};
  ops["ttng.warp_group_dot_wait"] = {decodeDotWait, Kind::Forwarding};
  ops["tt.dot_scaled"] = {decodeScaledDot, Kind::Other, true, product};
  ops["ttg.fp4_to_fp"] = {.decode = decodeFp4ToFloat, .traits = {.isConversion = true}};
}

} // namespace trisect::tile
