#include "exec/tile/ops/Decoder.h"

#include "exec/tile/ir/Attributes.h"
#include "exec/tile/machine/Frame.h"
#include "exec/tile/ops/Manner.h"
#include "exec/tile/ops/Ops.h"
#include "exec/tile/ops/Promises.h"
#include "exec/tile/ops/Supported.h"
#include "support/Limits.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::tile {
namespace {

/// The blocks that can be reached, each after those that dominate it.
std::vector<size_t> reachableBlocks(const Region &region) {
  std::vector<size_t> order{0};
  std::set<size_t> seen{0};
  for (size_t i = 0; i < order.size(); ++i)
    for (size_t successor : region[order[i]].operations.back().successors)
      if (seen.insert(successor).second)
        order.push_back(successor);
  return order;
}

bool isIdle(const Operation &op, const std::vector<bool> &isUnused) {
  static const std::set<std::string_view> names{"arith.addi",  "arith.andi", "arith.cmpi",
                                                "arith.extsi", "arith.muli", "arith.subi"};
  auto isHint = [](const auto &attribute) { return attribute.first.starts_with("tt."); };
  return names.contains(op.name()) && isUnused[op.results[0].id] &&
         std::ranges::none_of(op.attributes, isHint);
}

/// Marks the values that only idle arithmetic uses, or nothing does. The front end leaves much of
/// that, for checks of overflow that are turned off.
std::vector<bool> findUnused(const Module &module) {
  std::vector<bool> isUnused(module.valueCount, true);
  std::vector<const Operation *> ops = module.operations();
  for (const Operation *op : llvm::reverse(ops))
    if (!isIdle(*op, isUnused))
      for (Value operand : op->operands)
        isUnused[operand.id] = false;
  return isUnused;
}

} // namespace

const OpTable &opTable() {
  static const OpTable table = [] {
    OpTable ops;
    for (auto add : {addControlOps,    addIntegerOps,    addFloatOps,        addMathOps,
                     addLibdeviceOps,  addConversionOps, addComparisonOps,   addInlineAsmOp,
                     addShapeOps,      addReductionOps,  addDotOps,          addPointerOps,
                     addDescriptorOps, addSharedOps,     addBarrierOps,      addThreadAsmOp,
                     addReinterpretOp, addClusterOps,    addTensorMemoryOps, addTensorCoreOps,
                     addAmdOps})
      add(ops);
    return ops;
  }();
  return table;
}

std::vector<std::string> supported() {
  std::vector<std::string> names;
  for (const auto &[name, definition] : opTable())
    names.push_back(name);
  return names;
}

Decoder::Decoder(const Module &module, const DecodeOptions &options)
    : options(options), warps(module.warps), ctas(module.ctas), module(module),
      slotOf(module.valueCount) {
  code.ctas = ctas;
  // In a region of several blocks, a use may come before its value in the text.
  auto isStraight = [](const Operation *op) { return op->successors.empty(); };
  if (!options.reportsResults && std::ranges::all_of(module.operations(), isStraight))
    isUnused = findUnused(module);
  for (const Operation *op : module.operations()) {
    hasAsyncDots |= op->name() == "ttng.warp_group_dot_wait" || op->number("isAsync");
    pairsCtas |= op->has("two_ctas");
  }
}

Code Decoder::decode(const Module &module, const Function &kernel, const DecodeOptions &options) {
  Decoder decoder(module, options);
  decoder.kernelFile = kernel.site.source.file;
  Operation entry{kernel.site};
  decoder.path = {&entry};
  decoder.code.parameters = decoder.define(kernel.body.front().arguments);
  for (size_t i = 0; i < kernel.parameterAttributes.size(); ++i)
    emitArgumentCheck(decoder, kernel.parameterAttributes[i], kernel.body.front().arguments[i], i);
  decoder.decodeRegion(kernel.body, decoder.code.parameters);
  return std::move(decoder.code);
}

Slots Decoder::operator[](const std::vector<Value> &values) const {
  Slots slots;
  for (Value value : values)
    slots.push_back((*this)[value]);
  return slots;
}

Slots Decoder::define(const std::vector<Value> &values) {
  Slots slots;
  for (Value value : values)
    slots.push_back(define(value));
  return slots;
}

void Decoder::emit(Step step) {
  const Operation &op = *path.back();
  Site site = op.site;
  // A line of Triton's library says less than the user's line that called it.
  for (auto outer = path.rbegin(); outer != path.rend() && site.source.file != kernelFile; ++outer)
    if ((*outer)->site.source.file == kernelFile)
      site.source = (*outer)->site.source;
  size_t elements = 0;
  for (const std::vector<Value> *values : {&op.operands, &op.results})
    for (Value value : *values)
      elements = std::max(elements, value.type->size());
  auto cost = static_cast<uint32_t>(1 + elements / options.target.warpSize);
  code.instructions.push_back(
      {std::move(step), std::move(site), traits, cost, mannerOf(module, path)});
}

void Decoder::emitInstrument(Step step) {
  emit(std::move(step));
  code.instructions.back().cost = 0;
}

void Decoder::emitCopy(const Slots &from, const Slots &to) {
  if (from == to)
    return;
  emit([from, to](Frame &frame) {
    std::vector<Tile> values;
    values.reserve(from.size());
    for (Slot slot : from)
      values.push_back(frame[slot]);
    for (size_t i = 0; i < to.size(); ++i)
      frame[to[i]] = std::move(values[i]);
  });
}

void Decoder::emitJump(Label label) {
  emit([label](Frame &frame) { frame.jump(label); });
}

Label Decoder::newLabel() {
  code.labels.push_back(0);
  return code.labels.size() - 1;
}

Decoder::Definition Decoder::definitionOf(Slot slot) const {
  auto found = definitions.find(slot);
  return found == definitions.end() ? Definition{} : found->second;
}

void Decoder::unsupported(const std::string &what) const { throw Unsupported(here(), what); }

/// Whether the op can't tell in which order its operands' elements are.
bool Decoder::keepsDisorder(const Operation &op, OpDefinition::Kind kind) const {
  bool consumesAll = op.name() == "tt.histogram" ||
                     (op.name() == "tt.reduce" && op.operandType().shape.size() == 1);
  if (kind != OpDefinition::Kind::Elementwise && !consumesAll && op.name() != "tt.reshape")
    return false;
  return std::ranges::all_of(op.operands, [&](Value operand) {
    const Operation *maker = definitionOf((*this)[operand]).op;
    bool isUniform =
        operand.type->size() == 1 ||
        (maker && (maker->name() == "tt.splat" || maker->numbers("value").size() == 1));
    return isUniform || unordered.contains((*this)[operand]);
  });
}

/// Gives each unordered value's elements the bound of them all.
void Decoder::settle(const std::vector<Value> &values) {
  for (Value value : values) {
    if (!unordered.contains((*this)[value]))
      continue;
    Slot from = (*this)[value];
    emit([from, to = define(value), type = value.type->scalar](Frame &frame) {
      const Tile &in = frame[from];
      Element all = in.element(0, type);
      for (size_t i = 1; i < in.size(); ++i)
        all.bound = all.joinedWith(in.element(i, type));
      Tile &out = frame[to] = in;
      out.sums.clear();
      if (all.bound.isSet)
        out.bounds.fill(in.size(), all.bound);
      frame.global.noteSettled(out, in);
      if (frame.tracer)
        frame.tracer->computed(frame.instruction(), type, {in.nodes}, out);
    });
    code.instructions.back().site.op = anyOrderOp;
  }
}

void Decoder::emitTrace(const Operation &op, Value result, bool isElementwise) {
  if (result.type->kind != ValueType::Kind::Number && result.type->kind != ValueType::Kind::Pointer)
    return;
  // What an op only moves has brought its nodes along.
  Slots sources{(*this)[result]};
  if (op.name() == "arith.select")
    sources.push_back((*this)[op.operands[0]]);
  else if (isElementwise && op.regions.empty())
    sources = (*this)[op.operands];

  emit([sources, slot = (*this)[result], type = result.type->scalar](Frame &frame) {
    if (!frame.tracer)
      return;
    std::vector<Plane<Node>> nodes;
    for (Slot source : sources)
      nodes.push_back(frame[source].nodes);
    frame.tracer->computed(frame.instruction(), type, std::move(nodes), frame[slot]);
  });
}

void Decoder::decodeAs(const OpDefinition &definition, const Operation &op) {
  traits = definition.traits;
  definition.decode(*this, op);
}

void Decoder::decodeOperation(const Operation &op) {
  path.push_back(&op);
  Traits enclosing = traits;
  auto entry = opTable().find(op.name());
  if (entry == opTable().end())
    unsupported("the op " + op.name());
  if (path.size() > maxNesting)
    unsupported(pastLimit("calls and regions nested this deep", maxNesting, "levels"));
  const OpDefinition &definition = entry->second;
  requireKnownAttributes(op.name(), op.attributes, here());

  Slots operands = (*this)[op.operands];
  bool isCall = op.name() == "tt.call", idles = !isUnused.empty() && isIdle(op, isUnused);
  bool disordered = !isCall && !idles && std::ranges::any_of(operands, [&](Slot slot) {
    return unordered.contains(slot);
  });
  bool staysDisordered = disordered && keepsDisorder(op, definition.kind);
  if (disordered && !staysDisordered)
    settle(op.operands);
  if (hasAsyncDots && definition.kind != OpDefinition::Kind::Forwarding)
    requireFinishedDots(*this, op.operands);

  Slot firstNew = code.slotCount;
  size_t firstInstruction = code.instructions.size();
  if (options.instruments.before)
    options.instruments.before(*this, op);
  decodeAs(definition, op);
  if (!op.results.empty())
    emitFlagChecks(*this, op);
  for (Value result : op.results)
    emitHintCheck(*this, op.attributes, result);
  if (options.instruments.after)
    options.instruments.after(*this, op);

  bool onScalars =
      std::ranges::all_of(op.results, [](Value result) { return result.type->shape.empty(); });
  bool isElementwise =
      definition.kind == OpDefinition::Kind::Elementwise || op.name() == "arith.select";
  serialOps += !isCall && !(isElementwise && onScalars);
  for (Value result : op.results) {
    if (isCall || (*this)[result] < firstNew)
      continue;
    definitions[(*this)[result]] = {&op, operands};
    if (options.isTraced && !definition.tracesItself)
      emitTrace(op, result, isElementwise);
    if (staysDisordered && isElementwise)
      markUnordered((*this)[result]);
  }
  for (size_t i = 0; options.reportsResults && !combinerDepth && i < op.results.size(); ++i)
    emit([&op, i, slot = (*this)[op.results[i]]](Frame &frame) {
      frame.run.onResult(frame, op, i, frame[slot]);
    });
  // It keeps its cost, so that limits of steps don't depend on this.
  if (idles)
    for (Instruction &instruction : llvm::drop_begin(code.instructions, firstInstruction))
      instruction.step = [](Frame &) {};
  // The settled copies don't reach other paths.
  for (size_t i = 0; i < operands.size(); ++i)
    alias(op.operands[i], operands[i]);
  traits = enclosing;
  path.pop_back();
}

void Decoder::decodeBlock(const Block &block) {
  for (size_t i = 0; i + 1 < block.operations.size(); ++i)
    decodeOperation(block.operations[i]);
}

void Decoder::decodeBranch(const Operation &branch, const Region &region,
                           const std::vector<Label> &labels) {
  auto follow = [&](size_t successor, const std::vector<Value> &values) {
    size_t target = branch.successors[successor];
    emitCopy((*this)[values], (*this)[region[target].arguments]);
    emit([label = labels[target]](Frame &frame) { frame.repeat(label); });
  };
  if (branch.name() == "cf.br")
    return follow(0, branch.operands);
  if (branch.name() != "cf.cond_br")
    unsupported("the op " + branch.name());
  Label otherwise = newLabel();
  emit([condition = (*this)[branch.operands[0]], otherwise](Frame &frame) {
    if (!frame.decide(condition))
      frame.jump(otherwise);
  });
  follow(0, branch.segment(1));
  place(otherwise);
  follow(1, branch.segment(2));
}

Slots Decoder::decodeRegion(const Region &region, const Slots &arguments) {
  for (size_t i = 0; i < arguments.size(); ++i)
    alias(region.front().arguments[i], arguments[i]);
  std::vector<size_t> order = reachableBlocks(region);
  bool isStraight = order.size() == 1;
  std::vector<Label> labels(region.size());
  for (size_t index : std::span(order).subspan(1)) {
    labels[index] = newLabel();
    define(region[index].arguments);
    ++serialOps;
  }

  Label end = newLabel();
  Slots results;
  for (size_t index : order) {
    if (index != 0)
      place(labels[index]);
    decodeBlock(region[index]);
    const Operation &terminator = region[index].operations.back();
    path.push_back(&terminator);
    requireKnownAttributes(terminator.name(), terminator.attributes, here());
    Slots unsettled = (*this)[terminator.operands];
    if (!isStraight || terminator.name() != "tt.return")
      settle(terminator.operands);
    if (!terminator.successors.empty()) {
      decodeBranch(terminator, region, labels);
    } else if (isStraight) {
      results = (*this)[terminator.operands];
    } else {
      while (results.size() < terminator.operands.size())
        results.push_back(newSlot());
      emitCopy((*this)[terminator.operands], results);
      emitJump(end);
    }
    for (size_t i = 0; i < unsettled.size(); ++i)
      alias(terminator.operands[i], unsettled[i]);
    path.pop_back();
  }
  place(end);
  return results;
}

Slots Decoder::decodeCall(const Operation &call) {
  const Function &callee = module.functions.find(call.text("callee"))->second;
  const Region &body = callee.body;
  if (std::ranges::count(path, &call) > 1)
    unsupported("a recursive call of " + call.text("callee"));
  if (body.empty())
    unsupported("a call to the external function " + call.text("callee"));
  for (size_t i = 0; i < call.operands.size(); ++i)
    emitHintCheck(*this, callee.parameterAttributes[i], call.operands[i]);
  Slots results = decodeRegion(body, (*this)[call.operands]);
  // A function that never returns gives nothing.
  while (results.size() < call.results.size())
    results.push_back(newSlot());
  return results;
}

} // namespace trisect::tile
