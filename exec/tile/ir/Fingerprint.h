// Tells when two kernels of tile IR do the same, so that one run serves for both.
//
// Most passes only inline, fold, move or lay out what a kernel computes. So each value gets a
// number from its op, attributes, type and operands' numbers, and the kernel gets one from its
// loads, stores and loops, in order. These two then have the same fingerprint:
//
//   %a = arith.muli %pid, %c64               %b = arith.muli %pid, %c4096
//   %b = arith.muli %a, %c64                 %p = tt.addptr %x, %b
//   %p = tt.addptr %x, %b                    tt.store %p, %v
//   %unused = arith.addi %a, %b
//   tt.store %p, %v
//
// Only integer sums and products are rearranged, since those wrap in the same way in any order.
#pragma once

#include "exec/tile/ir/Operation.h"

namespace trisect::tile {

using Fingerprint = std::array<uint8_t, 16>;

/// Nothing if the kernel has an op whose result may depend on layouts, or on its being the
/// reference. The kernel must have been decoded, which checks its calls.
std::optional<Fingerprint> fingerprintOf(const Module &module, const Function &kernel);

} // namespace trisect::tile
