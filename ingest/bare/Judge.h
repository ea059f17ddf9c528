#pragma once

#include "diff/Diff.h"
#include "ingest/bare/LoadedCase.h"

namespace trisect {

/// `diff` for whatever was loaded. A series is judged as it is, and IR that names its passes is
/// given to those. The result says what was assumed and what was left out.
DiffResult diffLoaded(const LoadedCase &loaded, Toolchain &toolchain, const DiffOptions &options);

/// Adds those sentences to another result of the case, and takes back a fault that only trisect's
/// limit on made-up buffers has caused.
DiffResult withAssumptions(DiffResult result, const LoadedCase &loaded);

} // namespace trisect
