#include "oracle/SharedRuns.h"

namespace trisect {

StageOutcome SharedRuns::once(const tile::Fingerprint &print, Stage stage,
                              const std::function<StageOutcome()> &run) {
  std::shared_ptr<Entry> entry;
  {
    std::lock_guard lock(mutex);
    if (!last || last->print != print)
      last = std::make_shared<Entry>(print);
    entry = last;
  }
  std::lock_guard lock(entry->mutex);
  if (!entry->outcome) {
    StageOutcome outcome = run();
    // Anything else names lines of its own text.
    if (!outcome.agrees() || outcome.excusedRace)
      return outcome;
    entry->outcome = std::move(outcome);
  }
  StageOutcome outcome = *entry->outcome;
  outcome.stage = stage;
  return outcome;
}

} // namespace trisect
