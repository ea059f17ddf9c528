#include "exec/ranges/InlineAsm.h"
#include "exec/ranges/Ranges.h"
#include "exec/tile/ops/Elementwise.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::tile {
namespace {

/// How a group of one operand's elements fills registers: narrow ones share 32 bits.
struct Packing {
  ScalarType type;
  unsigned width, perRegister, registers;

  Packing(ScalarType type, unsigned group)
      : type(type), width(bitWidth(type)), perRegister(std::min(std::max(32 / width, 1U), group)),
        registers((group + perRegister - 1) / perRegister) {}
};

std::vector<Packing> packingsOf(const std::vector<Value> &values, unsigned group,
                                size_t &registers) {
  std::vector<Packing> packings;
  for (Value value : values)
    registers += packings.emplace_back(value.type->scalar, group).registers;
  return packings;
}

struct AsmStep {
  using Columns = std::vector<std::vector<uint64_t>>;

  simt::nvidia::InlineAsm code;
  unsigned group;
  Slots operands, results;
  std::vector<Packing> inputs, outputs;
  size_t size;
  /// Whether exact operands may allow more than one result.
  bool isRelaxed;
  bool fusesMultiplyAdd;

  void operator()(Frame &frame) const {
    Inputs in(frame, operands);
    size_t count = std::max(in.size, size), rows = (count + group - 1) / group;
    Columns columns(code.inputCount(), std::vector<uint64_t>(rows));
    forEachElement(inputs, 0, count, [&](size_t operand, size_t i, size_t column, unsigned shift) {
      columns[column][i / group] |= in.bits(operand)[i] << shift;
    });
    for (Slot result : results)
      frame[result].reset(count);

    bool isBounded = frame.isReference() && (isRelaxed || in.hasBounds);
    columns = isBounded ? runBounded(frame, in, columns, count)
                        : code.run(columns, rows, nullptr, frame.stepsTaken());
    forEachElement(outputs, 0, count, [&](size_t result, size_t i, size_t column, unsigned shift) {
      Tile &out = frame[results[result]];
      out.bits.edit(count)[i] =
          columns[column][i / group] >> shift & lowBits(outputs[result].width);
      // Which elements share a group is up to the layout, so they can't depend on each other.
      out.setOrigin(i, in.originAt(i));
    });
  }

  /// Calls `visit(value, element, register, shift)` for these elements of each of the values.
  void forEachElement(const std::vector<Packing> &values, size_t first, size_t end,
                      auto visit) const {
    size_t firstRegister = 0;
    for (auto [value, packing] : llvm::enumerate(values)) {
      for (size_t i = first; i < end; ++i)
        visit(value, i, firstRegister + i % group / packing.perRegister,
              i % group % packing.perRegister * packing.width);
      firstRegister += packing.registers;
    }
  }

  Columns runBounded(Frame &frame, const Inputs &in, const Columns &columns, size_t count) const {
    auto setInputs = [&](size_t row, ranges::AsmRow &registers) {
      forEachElement(inputs, row * group, std::min((row + 1) * group, count),
                     [&](size_t operand, size_t i, size_t column, unsigned shift) {
                       registers.set(column, shift, in[operand].element(i, inputs[operand].type),
                                     in[operand].sumAt(i));
                     });
    };
    auto getOutputs = [&](size_t row, ranges::AsmRow &registers) {
      forEachElement(outputs, row * group, std::min((row + 1) * group, count),
                     [&](size_t result, size_t i, size_t column, unsigned shift) {
                       auto [bound, sum] = registers.get(column, shift, outputs[result].type);
                       Tile &out = frame[results[result]];
                       out.setBound(i, bound);
                       out.setSum(i, sum);
                     });
    };
    return ranges::runBounded(code, columns, (count + group - 1) / group, fusesMultiplyAdd,
                              setInputs, getOutputs, frame.stepsTaken());
  }
};

void decodeInlineAsm(Decoder &decoder, const Operation &op) {
  for (Value operand : op.operands)
    if (operand.type->kind == ValueType::Kind::SharedView)
      decoder.unsupported("inline assembly that is given shared memory");
  auto group = static_cast<unsigned>(op.number("packed_element"));
  simt::nvidia::InlineAsm code(op.text("asm_string"), op.text("constraints"), decoder.here());
  size_t inputRegisters = 0, outputRegisters = 0;
  std::vector<Packing> inputs = packingsOf(op.operands, group, inputRegisters);
  std::vector<Packing> outputs = packingsOf(op.results, group, outputRegisters);
  if (inputRegisters != code.inputCount() || outputRegisters != code.outputCount() ||
      inputs.size() > Inputs::capacity)
    decoder.unsupported("inline assembly whose constraints don't match its operands");
  for (ordering::MemoryOrder order : code.fences())
    decoder.emit([order](Frame &frame) { frame.fence(order); });
  decoder.emit(AsmStep{code, group, decoder[op.operands], decoder.define(op.results), inputs,
                       outputs, op.results.empty() ? 1 : op.resultType().size(),
                       ranges::isRelaxed(code.program()), decoder.options.fusesMultiplyAdd});
}

} // namespace

void addInlineAsmOp(OpTable &ops) {
  ops["tt.elementwise_inline_asm"] = elementwise(decodeInlineAsm);
}

} // namespace trisect::tile
