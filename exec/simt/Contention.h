#pragma once

#include "exec/simt/Simt.h"

#include <set>

namespace trisect::simt {

/// Runs the grid, and names the buffers in which threads meet: one writes a byte that another
/// reads, or gives another value. Barriers and atomics excuse nothing, so this is more than the
/// races; but a kernel for which it is empty has none in global memory.
std::set<std::string> findContendedBuffers(const Program &program, Launch &launch,
                                           RunOptions options);

} // namespace trisect::simt
