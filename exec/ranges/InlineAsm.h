// Ranges for the inline PTX of tile IR.
#pragma once

#include "exec/bounds/Bound.h"
#include "exec/bounds/Sum.h"
#include "exec/simt/nvidia/InlineAsm.h"

namespace trisect::ranges {

class Tracker;

/// The registers of one run of the code. An element lies in a register, from bit `shift` up.
class AsmRow {
public:
  AsmRow(Tracker &tracker, std::span<const simt::Reg> registers, unsigned lane,
         const simt::Slot *file)
      : tracker(tracker), registers(registers), lane(lane), file(file) {}

  /// Says how an element of an input may vary. `sum` may be null.
  void set(size_t input, unsigned shift, const tile::Element &element, const tile::Sum &sum);
  /// How an element of an output may vary, and the product that it is, if it is one.
  std::pair<tile::Bound, tile::Sum> get(size_t output, unsigned shift, ScalarType type) const;

private:
  Tracker &tracker;
  std::span<const simt::Reg> registers;
  unsigned lane;
  const simt::Slot *file;
};

using AsmVisitor = llvm::function_ref<void(size_t row, AsmRow &)>;

/// As `InlineAsm::run`, but calls `setInputs` before each row runs, and `getOutputs` after it.
std::vector<std::vector<uint64_t>> runBounded(const simt::nvidia::InlineAsm &code,
                                              std::span<const std::vector<uint64_t>> inputColumns,
                                              size_t rows, bool fusesMultiplyAdd,
                                              AsmVisitor setInputs, AsmVisitor getOutputs,
                                              uint64_t time);

} // namespace trisect::ranges
