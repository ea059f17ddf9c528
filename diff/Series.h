// Judges many versions of one kernel against the first, such as the modules in a dump of passes.
#pragma once

#include "diff/Diff.h"

namespace trisect {

/// Adds an outcome for each snapshot to the result, which has that of the reference.
void judgeSeries(DiffResult &result, const Reference &reference, const Series &series,
                 unsigned jobs, const std::function<void(const StageOutcome &)> &onOutcome);

/// Says where the snapshot that gave the verdict comes from: the pass, the IR on each side of that,
/// and, if asked, the first wrong value.
void explainSeries(DiffResult &result, const Reference &reference, const Series &series,
                   bool findsValue);

} // namespace trisect
