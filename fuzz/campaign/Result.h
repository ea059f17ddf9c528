// What a run came to, as plain data from which every report is made.
#pragma once

#include "fuzz/campaign/Archive.h"
#include "report/Triage.h"

#include <set>
#include <span>

namespace trisect::fuzz {

struct FindingSummary {
  /// The current one.
  std::string signature;
  Verdict verdict;
  Stage stage;
  Status status;
  std::string message, toolchain, firstSeen, lastSeen;
  Count hits;
  std::vector<Example> examples;
  /// The reduced case if there is one, else the original.
  fs::path kase;
  fs::path original;
  /// Its name in a triage file, and that of the first finding of its cause.
  std::string id, cause;
  std::vector<std::string> formerSignatures;
  /// Of its cause.
  Remarks remarks;

  bool isReduced() const { return kase != original; }
  bool failsRun() const { return status == Status::New && !remarks.isMuted; }
};

struct CauseSummary {
  std::string id;
  /// It is new only if none of its findings was known.
  Status status;
  /// The ids of its findings, and why they are taken for one.
  std::vector<std::string> findings;
  std::set<std::string> reasons;
  Remarks remarks;
  /// `triton` or `gluon`, if a kernel in that language is known to show it.
  std::string language;
  /// The hits in each of the latest rounds, the oldest first.
  std::vector<uint64_t> trend;
};

/// Programs that neither agreed nor found anything, all for one reason.
struct Unjudged {
  Verdict verdict;
  std::string message;
  uint64_t cases = 0;
  /// The first of them.
  std::string program;
};

struct CampaignResult {
  /// Of the first run, if several were merged.
  uint64_t seed = 0;
  std::string toolchain;
  uint64_t cases = 0, discarded = 0;
  /// Of the longest run.
  double seconds = 0;
  /// Every verdict has an entry.
  std::map<std::string, uint64_t> verdicts;
  std::map<std::string, uint64_t> generators;
  /// The new ones, and then the known ones; among each, wrong results come first.
  std::vector<FindingSummary> findings;
  /// Those that no report has yet called fixed.
  std::vector<FindingSummary> fixed;
  /// Of those two lists: the untriaged first, and the muted and the fixed last.
  std::vector<CauseSummary> causes;
  /// As in Run.
  std::string baseline;
  std::map<std::string, uint64_t> differences, inherited;
  /// The most frequent first.
  std::vector<Unjudged> unjudged;
  std::map<std::string, Count> coverage;
  /// What was left out or cut short, a sentence each.
  std::vector<std::string> notes;
  /// What makes the result incomplete, such as a full disk or a missing shard.
  std::vector<std::string> problems;

  /// Those that fail the run, which a muted one doesn't.
  size_t newFindings() const;
  size_t untriagedCauses() const;
  const FindingSummary &findingWith(std::string_view id) const;
  int exitStatus() const;
};

/// Of the archive as it stands after these runs.
CampaignResult summarise(const Archive &archive, std::span<const Run> runs, const Triage &triage);

} // namespace trisect::fuzz
