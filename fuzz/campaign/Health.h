// Tells a build that fails on nearly everything from one that has bugs.
#pragma once

#include "fuzz/campaign/Examiner.h"

namespace trisect::fuzz {

/// Says how the build is broken, if it is. It tries the same few small programs each time.
std::optional<std::string> findBreakage(Examiner &examiner, Setting setting,
                                        const std::vector<Generator> &generators,
                                        const std::function<bool()> &mustStop);

} // namespace trisect::fuzz
