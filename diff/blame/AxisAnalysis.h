// Finds the op of which Triton's axis analysis claims something false.
//
// The lowering trusts that analysis. Given `%q = arith.divsi %range, %four`, it may claim that each
// four neighbours of %q are equal, and then load once for all four. If %range starts at -8, that is
// false, and the load is wrong though nothing is wrong with the code for loads.
//
// So Triton is asked what it claims of each value, and the reference checks those claims as it
// checks a kernel's hints. A false claim may do no harm. It is blamed only if the fault goes away
// once the analysis is told that it knows nothing of that value.
#pragma once

#include "compiler/drivers/Toolchain.h"
#include "oracle/Reference.h"

namespace trisect {

struct FalseClaim {
  /// In the case's `ttgir`. For a block's argument, it is the op that has the block.
  Site site;
  Dim3 block{};
  std::string explanation;
};

/// The case's `ttgir` agrees, and its `llir` diverges. Nothing if no claim is to blame, or if this
/// Triton was built without assertions, and so can't print its claims.
std::optional<FalseClaim> findFalseClaim(const Reference &reference, Toolchain &toolchain);

} // namespace trisect
