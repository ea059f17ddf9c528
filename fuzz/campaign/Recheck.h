// What has become of a stored finding.
#pragma once

#include "fuzz/campaign/Examiner.h"

namespace trisect::fuzz {

enum class Fate {
  /// As it did.
  Fails,
  /// The same, but this trisect may give that another signature.
  Migrated,
  /// It crashes in the same pass in other words, and so does its reduced case.
  Reworded,
  /// Its case gets through the stage that failed, though perhaps not through a later one.
  Fixed,
  /// Something else stops its case first, so nothing is known of it.
  Masked,
};

struct Rechecked {
  Fate fate;
  /// Unless it fails as it did, a finding here has its whole signature.
  DiffResult result;
};

Rechecked recheck(Examiner &examiner, const Finding &finding);

} // namespace trisect::fuzz
