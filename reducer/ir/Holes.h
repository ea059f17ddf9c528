#pragma once

#include "reducer/ir/Program.h"
#include "support/Error.h"
#include "support/Files.h"

#include <algorithm>

namespace trisect::reducer {

/// Throws Unsupported if the text has one of the characters that stand for holes in an operation's.
inline void requireNoHoles(const NamedText &ir) {
  size_t at = ir.text.find_first_of({operandHole, successorHole, resultHole});
  if (at == std::string::npos)
    return;
  auto line = static_cast<int>(std::count(ir.text.begin(), ir.text.begin() + at, '\n')) + 1;
  throw Unsupported({ir.name, line}, "a control character");
}

} // namespace trisect::reducer
