#pragma once

#include <functional>
#include <optional>
#include <string>

namespace trisect {

/// Runs one of MLIR's or LLVM's parsers or verifiers, which crash on some invalid text. Returns how
/// it crashed, if it did: then nothing that `body` touched may be used again, or destroyed.
std::optional<std::string> crashOf(const std::function<void()> &body);

} // namespace trisect
