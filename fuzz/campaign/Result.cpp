#include "fuzz/campaign/Result.h"

#include <algorithm>

namespace trisect::fuzz {

size_t CampaignResult::newFindings() const {
  return std::ranges::count(findings, Status::New, &FindingSummary::status);
}

int CampaignResult::exitStatus() const {
  return !problems.empty() ? exitBadInput : newFindings() ? exitFinding : exitAgree;
}

CampaignResult summarise(const Archive &archive, std::span<const Run> runs) {
  CampaignResult result;
  for (std::string_view verdict : verdictNames)
    result.verdicts.emplace(verdict, 0);
  if (!runs.empty()) {
    result.seed = runs.front().seed;
    result.toolchain = runs.front().toolchain;
  }
  for (const Run &run : runs) {
    result.seconds = std::max(result.seconds, run.seconds);
    result.discarded += run.discarded;
    for (const auto &[verdict, cases] : run.verdicts) {
      result.verdicts[verdict] += cases;
      result.cases += cases;
    }
    for (const auto &[generator, cases] : run.generators)
      result.generators[generator] += cases;
  }
  for (const auto &[signature, finding] : archive.records.findings) {
    if (!finding.isOpen() && finding.isReported)
      continue;
    fs::path original = archive.originalFolder(finding);
    (finding.isOpen() ? result.findings : result.fixed)
        .push_back({signature, finding.verdict, finding.stage, finding.status, finding.message,
                    finding.toolchain, finding.firstSeen, finding.lastSeen, finding.hits,
                    finding.examples,
                    finding.reduced.empty() ? original : archive.reducedFolder(finding), original});
  }
  std::ranges::sort(result.findings, {}, [](const FindingSummary &finding) {
    return std::tie(finding.status, finding.verdict, finding.signature);
  });
  result.coverage = archive.records.coverage;
  return result;
}

} // namespace trisect::fuzz
