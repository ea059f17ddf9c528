// What the compiler did with a program. The search steers by this, as well as by what it generated.
#pragma once

#include "compiler/drivers/Toolchain.h"

#include <set>

namespace trisect::fuzz {

struct Conduct {
  /// Such as `compiler instruction: ldmatrix.sync.aligned.m8n8.x4.shared.b16`.
  std::set<std::string> behaviours;
  /// The first pass or stage in which the baseline made something else. Empty if there is none.
  std::string difference;
};

/// The ops and layouts in the layout IR, and the instructions or AMD's intrinsics that came out.
std::set<std::string> behavioursIn(const Compiled &compiled);

/// Those of the passes that make the case's tile stages that change its IR.
std::set<std::string> passesThatChange(const Case &kase, Toolchain &toolchain);

/// For `Conduct::difference`. `theirs` is what the baseline made of the same program.
std::string firstDifference(const Case &kase, Toolchain &toolchain, const CompileResult &theirs,
                            Toolchain &baseline);

} // namespace trisect::fuzz
