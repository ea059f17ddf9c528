#pragma once

#include "exec/tile/ir/Fingerprint.h"
#include "oracle/Outcome.h"

#include <mutex>

namespace trisect {

/// Lets a stage of tile IR that does just what an earlier one did take its outcome without running.
/// Many threads may use one at once.
class SharedRuns {
public:
  /// What `run` returns, or has returned for the last kernel if that was the same, and agreed.
  StageOutcome once(const tile::Fingerprint &print, Stage stage,
                    const std::function<StageOutcome()> &run);

private:
  struct Entry {
    tile::Fingerprint print;
    std::mutex mutex;
    std::optional<StageOutcome> outcome;
  };

  std::mutex mutex;
  std::shared_ptr<Entry> last;
};

} // namespace trisect
