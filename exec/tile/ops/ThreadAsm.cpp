// Gluon's inline PTX, which runs once in each thread, on all the elements that the thread holds.
#include "exec/ranges/InlineAsm.h"
#include "exec/tile/ops/Ops.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::tile {
namespace {

/// One register of the PTX.
struct AsmRegister {
  Slot slot;
  ScalarType type;
  /// The size of the whole tensor.
  size_t size;
  /// The element that it holds in each thread.
  Indices elements;
};

std::vector<AsmRegister> registersOf(Decoder &decoder, const std::vector<Value> &values,
                                     uint32_t threads, uint32_t ctas) {
  std::vector<AsmRegister> registers;
  uint32_t warpSize = decoder.options.target.warpSize;
  for (Value value : values) {
    const ValueType &type = *value.type;
    if (type.kind == ValueType::Kind::SharedView)
      decoder.unsupported("inline assembly that is given shared memory");
    if (!type.shape.empty() && !type.layout)
      decoder.unsupported("inline assembly on a tensor with no layout");
    LinearLayout layout = type.layout.value_or(LinearLayout());
    for (uint32_t reg = 0; reg < layout.count(InputDim::Register); ++reg) {
      Indices elements;
      for (uint32_t cta = 0; cta < ctas; ++cta)
        for (uint32_t thread = 0; thread < threads; ++thread)
          elements.push_back(layout.elementAt(reg, thread % layout.count(InputDim::Lane),
                                              thread / warpSize % layout.count(InputDim::Warp),
                                              cta % layout.count(InputDim::Block)));
      registers.push_back({decoder[value], type.scalar, type.size(), std::move(elements)});
    }
  }
  return registers;
}

struct ThreadAsmStep {
  using Columns = std::vector<std::vector<uint64_t>>;

  simt::nvidia::InlineAsm code;
  uint32_t threads;
  std::vector<AsmRegister> inputs, outputs;
  bool fusesMultiplyAdd;

  void operator()(Frame &frame) const {
    Columns columns;
    for (const AsmRegister &input : inputs) {
      std::vector<uint64_t> &column = columns.emplace_back();
      for (uint32_t element : input.elements)
        column.push_back(frame[input.slot].bits[element]);
    }
    for (const AsmRegister &output : outputs)
      frame[output.slot].reset(output.size);
    columns = frame.isReference() ? runBounded(frame, columns)
                                  : code.run(columns, threads, nullptr, frame.stepsTaken());
    for (auto [output, column] : llvm::zip(outputs, columns)) {
      uint64_t *bits = frame[output.slot].bits.edit(output.size);
      for (size_t thread = 0; thread < threads; ++thread)
        bits[output.elements[thread]] = column[thread] & lowBits(bitWidth(output.type));
    }
  }

  Columns runBounded(Frame &frame, const Columns &columns) const {
    auto setInputs = [&](size_t thread, ranges::AsmRow &registers) {
      for (auto [index, input] : llvm::enumerate(inputs)) {
        const Tile &tile = frame[input.slot];
        uint32_t at = input.elements[thread];
        Element element = tile.element(at, input.type);
        // An undefined input may reach only some outputs, so it makes none of them a fault.
        if (tile.originAt(at))
          element.bound = element.anything();
        registers.set(index, 0, element, tile.sumAt(at));
      }
    };
    auto getOutputs = [&](size_t thread, ranges::AsmRow &registers) {
      for (auto [index, output] : llvm::enumerate(outputs)) {
        auto [bound, sum] = registers.get(index, 0, output.type);
        Tile &tile = frame[output.slot];
        if (bound.isSet)
          tile.setBound(output.elements[thread], bound);
        if (sum.kind != Sum::Kind::None)
          tile.setSum(output.elements[thread], sum);
      }
    };
    return ranges::runBounded(code, columns, threads, fusesMultiplyAdd, setInputs, getOutputs,
                              frame.stepsTaken());
  }
};

void decodeThreadAsm(Decoder &decoder, const Operation &op) {
  uint32_t threads = 1, ctas = 1;
  for (const std::vector<Value> *values : {&op.operands, &op.results})
    for (Value value : *values)
      if (const std::optional<LinearLayout> &layout = value.type->layout) {
        threads = std::max(threads, layout->count(InputDim::Lane) * layout->count(InputDim::Warp));
        ctas = std::max(ctas, layout->count(InputDim::Block));
      }
  decoder.define(op.results);
  std::vector<AsmRegister> inputs = registersOf(decoder, op.operands, threads, ctas);
  std::vector<AsmRegister> outputs = registersOf(decoder, op.results, threads, ctas);
  simt::nvidia::InlineAsm code(op.text("asm_string"), op.text("constraints"), decoder.here());
  if (inputs.size() != code.inputCount() || outputs.size() != code.outputCount())
    decoder.unsupported("inline assembly whose constraints don't match its operands");
  for (ordering::MemoryOrder order : code.fences())
    decoder.emit([order](Frame &frame) { frame.fence(order); });
  decoder.emit(ThreadAsmStep{code, threads * ctas, std::move(inputs), std::move(outputs),
                             decoder.options.fusesMultiplyAdd});
}

} // namespace

void addThreadAsmOp(OpTable &ops) { ops["ttg.inline_asm"] = {decodeThreadAsm}; }

} // namespace trisect::tile
