// One run of a campaign: check what is known, search for more, and reduce it. docs/fuzz.md is the
// manual.
#pragma once

#include "fuzz/campaign/Examiner.h"
#include "fuzz/campaign/Result.h"

#include <atomic>

namespace trisect::fuzz {

/// Shards with one seed try different programs.
struct Shard {
  /// From 0.
  uint64_t index = 0;
  uint64_t count = 1;

  /// Reads `I/N`, counting from 1; 0 is another name for N. Throws BadInput.
  static Shard parse(std::string_view text);
};

struct CampaignProgress {
  /// From 0 to 1.
  double share;
  uint64_t cases;
  size_t newFindings;
};

struct CampaignOptions {
  uint64_t seed = 0;
  Shard shard;
  /// The search ends at whichever comes first. One of them must be given.
  std::optional<double> seconds;
  std::optional<uint64_t> cases;
  /// For each finding. Zero leaves them for another run.
  double reductionSeconds = 60;
  /// At least one.
  std::vector<Generator> generators;
  unsigned jobs = 1;
  /// For the records, such as `Triton 3.6.0`.
  std::string toolchain;
  /// The same for the examiner's baseline, if it has one.
  std::string baseline;
  Triage triage;

  /// Once it is set, the campaign ends as soon as it can.
  const std::atomic<bool> *interrupted = nullptr;
  /// These are called from any thread, one call at a time.
  std::function<void(const CampaignProgress &)> progress;
  std::function<void(const Finding &)> found;
};

/// Leaves it to the caller to mark the archive as reported.
CampaignResult runCampaign(Archive &archive, const Setting &setting, Examiner &examiner,
                           const CampaignOptions &options);

} // namespace trisect::fuzz
