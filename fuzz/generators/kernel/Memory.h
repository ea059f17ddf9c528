// Loads and stores, each of a buffer of its own.
#pragma once

#include "fuzz/generators/kernel/Indices.h"

namespace trisect::fuzz {

Tile load(KernelWriter &py, ScalarType type, const Shape &shape,
          std::optional<Values> values = std::nullopt);

/// The same for an operand of a dot: dense, and moving along `axis` with the innermost counter.
Tile loadDense(KernelWriter &py, ScalarType type, const Shape &shape, size_t axis, Values values);

/// Whether a buffer with a place for the tile in every block and on every trip is small enough.
bool hasRoomFor(const KernelWriter &py, const Tile &tile);

/// Pointers into such a buffer.
std::string distinctPointers(KernelWriter &py, const Tile &like, std::string_view stem,
                             Values values);

void store(KernelWriter &py, const Tile &tile);

} // namespace trisect::fuzz
