#pragma once

#include "compiler/drivers/Releases.h"
#include "fuzz/generators/common/TestProgram.h"
#include "tests/support/Matchers.h"

#include <gmock/gmock.h>

namespace trisect::fuzz {

/// As for a recent release.
inline Setting settingWithEveryAbility() {
  Setting setting;
  for (int ability = 0; ability <= static_cast<int>(Ability::SharedAtomics); ++ability)
    setting.abilities.known.insert(static_cast<Ability>(ability));
  return setting;
}

#define SKIP_WITHOUT_RELEASE(release)                                                              \
  if (!findRelease(release) && !getenv("TRISECT_TEST_INSTALLS"))                                   \
  GTEST_SKIP() << "Triton " << (release) << " is not in the cache"

} // namespace trisect::fuzz
