// A layout program makes a tensor, takes it through a few steps, and stores it. To add a step,
// write a function like these, and list it in Steps.cpp.
#pragma once

#include "fuzz/generators/layout/IrWriter.h"

namespace trisect::fuzz {

void writeLayoutProgram(Draft &draft);

/// What a step made of its tensor; nothing, with nothing written, if it doesn't apply.
using Stepped = std::optional<Tensor>;

/// No step makes a tensor with more elements.
inline constexpr int64_t mostElements = 2048;

// Reshaping.cpp
Stepped convertLayout(IrWriter &ir, const Tensor &value);
Stepped transpose(IrWriter &ir, const Tensor &value);
Stepped reshape(IrWriter &ir, const Tensor &value);
Stepped broadcast(IrWriter &ir, const Tensor &value);
Stepped join(IrWriter &ir, const Tensor &value);
Stepped split(IrWriter &ir, const Tensor &value);
Stepped unpackNibbles(IrWriter &ir, const Tensor &value);
Stepped gather(IrWriter &ir, const Tensor &value);

// Combining.cpp
Stepped elementwise(IrWriter &ir, const Tensor &value);
Stepped reduce(IrWriter &ir, const Tensor &value);
Stepped scan(IrWriter &ir, const Tensor &value);
Stepped histogram(IrWriter &ir, const Tensor &value);
Stepped atomic(IrWriter &ir, const Tensor &value);

// SharedSteps.cpp
Stepped throughSharedMemory(IrWriter &ir, const Tensor &value);
/// Loads a tensor like this one by way of shared memory.
Stepped copyAsynchronously(IrWriter &ir, const Tensor &like);

// Dots.cpp
/// The value is an operand if it can be. With none, both operands are loaded.
Tensor dot(IrWriter &ir, const std::optional<Tensor> &value);

} // namespace trisect::fuzz
