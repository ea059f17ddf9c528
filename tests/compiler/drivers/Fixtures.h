#pragma once

#include "compiler/drivers/Toolchain.h"
#include "tests/support/Matchers.h"

#include <gmock/gmock.h>

namespace trisect {

using testing::HasSubstr;
using testing::Not;
using FailureKind = CompileFailure::Kind;

inline Case caseWith(Stage stage, std::string text) {
  Case kase;
  kase.compiled.stages[stage] = {"given." + std::string(nameOf(stage)), std::move(text)};
  return kase;
}

/// A stand-in for a tool.
inline fs::path writeScript(const fs::path &path, const std::string &body) {
  writeFile(path, "#!/bin/sh\n" + body);
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

} // namespace trisect
