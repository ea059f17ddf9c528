#pragma once

#include "diff/Diff.h"

namespace trisect {

/// `v1:VERDICT:STAGE:PASS:WHAT`, from the result as it stands. Empty if it agrees.
std::string signatureOf(const DiffResult &result);

/// The pass that a signature names. Empty if it names none.
std::string passIn(std::string_view signature);

/// A race's signature as far as its kind, and any other whole. Which instruction comes second in a
/// race, and how it is spelt, change from release to release.
std::string withoutRacingOp(std::string signature);

/// An operation's name without its types, widths and other modifiers: `ld.shared` for
/// `ld.shared.v4.b16`.
std::string familyOf(std::string_view op);

} // namespace trisect
