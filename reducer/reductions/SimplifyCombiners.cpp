// Makes a reduction or scan add up each of its operands. No other reduction edits a combiner.
#include "reducer/reductions/Reduction.h"

namespace trisect::reducer {

void simplifyCombiners(Draft &draft, Chooser &chooser) {
  Program &program = draft.program;
  draft.edit([&](Operation &op, Cursor &) {
    if (!hasCombiner(op) || !chooser.wants(op.id))
      return;
    Block &body = op.regions[0].front();
    Operation end = std::move(body.operations.back());
    body.operations.clear();
    for (size_t index = 0; index < op.operands.size(); ++index) {
      Value first = body.arguments[index], second = body.arguments[op.operands.size() + index];
      std::string type = program.typeOf(first);
      std::optional<Numbers> numbers = draft.language->numbersOf(type);
      end.operands[index] = Builder{program, body.operations, draft.warps()}.add(
          numbers && isFloat(numbers->type) ? "arith.addf" : "arith.addi", type, {first, second});
      body.operations.back().location = op.location;
    }
    body.operations.push_back(std::move(end));
  });
}

} // namespace trisect::reducer
