// MLIR, LLVM and the JSON library recurse as deep as a text nests, and allocate whatever it asks
// for. So a text is measured before they see it.
#pragma once

#include "support/Error.h"

#include <string_view>

namespace trisect {

enum class Grammar { Json, Mlir, Llvm };

/// Throws Unsupported for text past a limit, and BadInput for text that would hang its parser.
void checkNesting(std::string_view text, const std::string &file, Grammar grammar);

} // namespace trisect
