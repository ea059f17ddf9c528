#include "fuzz/generators/kernel/Statements.h"

namespace trisect::fuzz {
namespace {

struct Statement {
  bool (*write)(KernelWriter &, const Tile &);
  size_t weight;
};

constexpr Statement statements[] = {
    {writeArithmetic, 18}, {writeConversion, 12}, {writeSelection, 7}, {writeApproximation, 3},
    {writeReduction, 14},  {writeScan, 6},        {writeLookup, 5},    {writeRearrangement, 12},
    {writeAtomic, 4},      {writeLoop, 12},       {writeBranch, 4},    {writeDot, 8},
};

} // namespace

void writeStatement(KernelWriter &py) {
  Tile tile = py.find([](const Tile &) { return true; }).value();
  while (!py.random.pickWeighted(statements).write(py, tile)) {
  }
}

void writeKernel(Draft &draft) {
  KernelWriter py(draft);
  Random &random = py.random;
  // Of ten kernels, three are about addresses, two about a loop, and three about dots.
  uint64_t kind = draft.program.id.seed % 10;
  py.favoursIndices = kind < 3;
  ScalarType type = py.pickType();
  Shape shape = py.pickShape();
  if (kind < 3 && random.chance(30))
    loopAround(py, {"", type, shape}, [&] { store(py, load(py, type, shape)); });
  else if (kind < 3)
    random.chance(75) ? load(py, type, shape) : produce(py, type, shape);
  else if (kind < 5)
    writeLoop(py, random.chance(60)
                      ? constant(py, type, draft.pickShape(random.pick({0, 1, 1, 2}), 1024))
                      : load(py, type, shape));
  else if (kind < 8)
    writeMatrixProduct(py);
  else
    produce(py, type, shape);
  for (int64_t left = kind < 3   ? 0
                      : kind < 8 ? random.between(0, 2)
                                 : random.between(1, 4);
       left > 0; --left)
    writeStatement(py);
  py.finish();
}

} // namespace trisect::fuzz
