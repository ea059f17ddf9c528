#pragma once

#include "exec/Slice.h"
#include "exec/simt/Simt.h"
#include "exec/simt/core/Journal.h"

#include <functional>

namespace trisect::simt {

/// What the last write to the bytes was made from. The launch must be fresh, and runs unchecked. A
/// fault ends the run where it happens.
///
/// Only data is followed, to the byte, so a select has just the operand that it chose.
Slice slice(const Program &program, Launch &launch, const RunOptions &options,
            const SliceRequest &request);

/// Runs the grid on one thread, and tells `onReading` of each probe that this block calls.
std::optional<Fault> readProbes(const Program &program, Launch &launch, RunOptions options,
                                Dim3 block, const std::function<void(const Reading &)> &onReading);

} // namespace trisect::simt
