// Makes a tile of a given type and shape, working back from what a statement needs. That gives the
// chains which the compiler rewrites, such as a sum of products, or a reduction into a total.
#pragma once

#include "fuzz/generators/kernel/Memory.h"

namespace trisect::fuzz {

/// A new tile of just this shape. `values` are for what it loads.
Tile produce(KernelWriter &py, ScalarType type, const Shape &shape,
             std::optional<Values> values = std::nullopt);

/// One small number in every element.
Tile constant(KernelWriter &py, ScalarType type, const Shape &shape);

/// An expression of the type that broadcasts to the shape: a tile in scope, or a new one.
std::string operand(KernelWriter &py, ScalarType type, const Shape &shape,
                    unsigned percentOld = 50);

} // namespace trisect::fuzz
