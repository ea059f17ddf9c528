// One bug may have several signatures. This folds the findings that are likely to be one bug.
#pragma once

#include "fuzz/campaign/Records.h"
#include "report/Triage.h"

#include <set>

namespace trisect::fuzz {

struct Cause {
  /// The first that was found comes first.
  std::vector<const Finding *> findings;
  /// Why there are several, such as `they reduce to the same core`.
  std::set<std::string> reasons;
  Remarks remarks;
};

/// Each finding is in one. They point into the records.
std::vector<Cause> foldIntoCauses(const Records &records, const Triage &triage);

/// `triton` or `gluon`, if a kernel in that language is known to show the finding. Else empty.
std::string_view languageThatReaches(const Finding &finding);

} // namespace trisect::fuzz
