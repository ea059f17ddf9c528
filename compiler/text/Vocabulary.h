#pragma once

#include <set>
#include <string>

namespace trisect::text {

/// What a module of tile or layout IR is made of.
struct Vocabulary {
  /// Such as `tt.reduce`.
  std::set<std::string> ops;
  /// Such as `padded_shared`.
  std::set<std::string> layouts;
};

/// It reads only tokens, and so takes IR that crashes a compiler.
Vocabulary vocabularyOf(std::string_view ir);

} // namespace trisect::text
