#pragma once

#include "diff/Diff.h"

namespace trisect::reducer {

struct Sliced {
  DiffResult finding;
  size_t before = 0, after = 0, tests = 0;
};

/// Only an outside answer convicts the front end, and it holds for just this Python and these
/// inputs. So they stay. Of the answer, one wrong buffer is kept; and of the IR, what makes that.
/// Nothing if the IR can't be edited, or the result has another signature.
std::optional<Sliced> sliceToWrongBuffer(const DiffResult &judged, Toolchain &toolchain);

} // namespace trisect::reducer
