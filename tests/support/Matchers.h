#pragma once

#include "support/Error.h"

#include <gmock/gmock.h>

namespace trisect {

inline auto throwsBadInput(const std::string &part) {
  return testing::ThrowsMessage<BadInput>(testing::HasSubstr(part));
}

} // namespace trisect
