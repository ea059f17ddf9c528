// Tells a build that fails on nearly everything from one that has bugs.
#pragma once

#include "fuzz/campaign/Examiner.h"

namespace trisect::fuzz {

struct Breakage {
  std::string sentence;
  /// Of one of the failures.
  std::string signature;
};

/// Nothing if the build works. It tries the same few small programs each time.
std::optional<Breakage> findBreakage(Examiner &examiner, Setting setting,
                                     const std::vector<Generator> &generators,
                                     const std::function<bool()> &mustStop);

} // namespace trisect::fuzz
