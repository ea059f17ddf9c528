// A kernel is a few statements, each using what those before it made. To add a kind, write a
// function like these, and list it in Statements.cpp.
#pragma once

#include "fuzz/generators/kernel/Operands.h"

namespace trisect::fuzz {

void writeKernel(Draft &draft);

/// Writes one statement of any kind, or a few that belong together.
void writeStatement(KernelWriter &py);

// Each returns whether it applies to the tile, and writes nothing if it doesn't.

// Arithmetic.cpp
bool writeArithmetic(KernelWriter &py, const Tile &tile);
bool writeConversion(KernelWriter &py, const Tile &tile);
bool writeSelection(KernelWriter &py, const Tile &tile);
bool writeApproximation(KernelWriter &py, const Tile &tile);

// Collectives.cpp
bool writeReduction(KernelWriter &py, const Tile &tile);
bool writeScan(KernelWriter &py, const Tile &tile);
bool writeRearrangement(KernelWriter &py, const Tile &tile);
bool writeLookup(KernelWriter &py, const Tile &tile);
bool writeAtomic(KernelWriter &py, const Tile &tile);

// Control.cpp
bool writeLoop(KernelWriter &py, const Tile &tile);
bool writeBranch(KernelWriter &py, const Tile &tile);

// Dots.cpp
bool writeDot(KernelWriter &py, const Tile &tile);

// The rest are parts that statements share.

/// With no axis, along all of them.
Tile reduceAlong(KernelWriter &py, const Tile &tile, std::optional<size_t> axis, bool keepsAxis);

/// Writes a loop of a few trips, perhaps none.
void loopAround(KernelWriter &py, const Tile &subject, const std::function<void()> &body);
void perhapsUnderCondition(KernelWriter &py, const std::function<void()> &body);
/// A variable that a loop or branch may assign.
Tile copyOf(KernelWriter &py, const Tile &tile);
void update(KernelWriter &py, const Tile &carried);

/// A dot of new operands, if one can have this shape.
std::optional<Tile> product(KernelWriter &py, const Shape &shape);
/// A loop of dots, of the kind that Triton pipelines.
void writeMatrixProduct(KernelWriter &py);

} // namespace trisect::fuzz
