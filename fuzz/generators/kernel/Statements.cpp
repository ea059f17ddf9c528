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

void writeAccesses(KernelWriter &py) {
  py.favoursIndices = true;
  for (int64_t left = py.random.between(1, 3); left > 0; --left) {
    ScalarType type = py.pickType();
    Shape shape = py.pickShape();
    if (py.random.chance(25))
      loopAround(py, {"", type, shape}, [&] { load(py, type, shape); });
    else if (py.random.chance(75))
      load(py, type, shape);
    else
      produce(py, type, shape);
  }
}

void writeAccumulation(KernelWriter &py) {
  ScalarType type = py.pickType();
  size_t rank = py.random.pick({0, 1, 1, 2});
  writeLoop(py, py.random.chance(60) ? constant(py, type, py.draft.pickShape(rank, 1024))
                                     : load(py, type, py.pickShape()));
}

void writeAnyTile(KernelWriter &py) {
  ScalarType type = py.pickType();
  produce(py, type, py.pickShape());
  writeStatement(py);
}

/// What a kernel is mainly about, and how many other statements may follow.
struct Theme {
  void (*write)(KernelWriter &);
  int64_t mostOthers;
};

/// By the last digit of the seed.
constexpr Theme themes[10] = {{writeAccesses, 0},      {writeAccesses, 0},
                              {writeMatrixProduct, 0}, {writeAccumulation, 1},
                              {writeAccumulation, 2},  {writeMatrixProduct, 0},
                              {writeMatrixProduct, 2}, {writeAnyTile, 1},
                              {writeAnyTile, 2},       {writeAnyTile, 3}};

} // namespace

void writeStatement(KernelWriter &py) {
  Tile tile = py.find([](const Tile &) { return true; }).value();
  while (!py.random.pickWeighted(statements).write(py, tile)) {
  }
}

void writeKernel(Draft &draft) {
  KernelWriter py(draft);
  const Theme &theme = themes[draft.program.id.seed % std::size(themes)];
  theme.write(py);
  for (int64_t left = py.random.between(0, theme.mostOthers); left > 0; --left)
    writeStatement(py);
  py.finish();
}

} // namespace trisect::fuzz
