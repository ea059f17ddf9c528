#include "fuzz/campaign/Result.h"

#include "fuzz/campaign/Causes.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

constexpr uint64_t roundsInTrend = 30;

FindingSummary summaryOf(const Archive &archive, const Finding &finding) {
  fs::path original = archive.originalFolder(finding);
  const std::string &signature = finding.currentSignature();
  FindingSummary summary{signature,
                         finding.verdict,
                         finding.stage,
                         finding.status,
                         finding.message,
                         finding.toolchain,
                         finding.firstSeen,
                         finding.lastSeen,
                         finding.hits,
                         finding.examples,
                         finding.reduced.empty() ? original : archive.reducedFolder(finding),
                         original,
                         finding.folderName()};
  summary.formerSignatures = finding.signatures();
  std::erase(summary.formerSignatures, signature);
  return summary;
}

std::vector<uint64_t> trendOf(const Cause &cause, const Records &records) {
  uint64_t last = records.lastRound();
  std::vector<uint64_t> trend(std::min(last, roundsInTrend));
  for (const Finding *finding : cause.findings)
    for (auto [round, hits] : finding->hitsInRound)
      if (round <= last && last - round < trend.size())
        trend[trend.size() - 1 - (last - round)] += hits;
  return trend;
}

void addCause(CampaignResult &result, const Archive &archive, const Cause &cause) {
  auto has = [&](Status status) {
    return std::ranges::count(cause.findings, status, &Finding::status) > 0;
  };
  // Against a baseline, what matters is not whether a fault is known, but whose it is.
  bool showsKnown = result.baseline.empty();
  CauseSummary summary{.id = cause.findings.front()->folderName(),
                       .status = has(Status::Known) && showsKnown ? Status::Known
                                 : has(Status::New)               ? Status::New
                                                                  : Status::Fixed,
                       .reasons = cause.reasons,
                       .remarks = cause.remarks,
                       .trend = trendOf(cause, archive.records)};
  for (const Finding *finding : cause.findings) {
    if (summary.language != "triton" && !languageThatReaches(*finding).empty())
      summary.language = languageThatReaches(*finding);
    if (finding->isOpen() ? finding->status == Status::Known && !showsKnown : finding->isReported)
      continue;
    FindingSummary shown = summaryOf(archive, *finding);
    shown.cause = summary.id;
    shown.remarks = cause.remarks;
    if (finding->isOpen())
      shown.status = summary.status;
    summary.findings.push_back(shown.id);
    (finding->isOpen() ? result.findings : result.fixed).push_back(std::move(shown));
  }
  if (!summary.findings.empty())
    result.causes.push_back(std::move(summary));
}

} // namespace

size_t CampaignResult::newFindings() const {
  return std::ranges::count_if(findings, &FindingSummary::failsRun);
}

size_t CampaignResult::untriagedCauses() const {
  return std::ranges::count_if(causes, [](const CauseSummary &cause) {
    return cause.status != Status::Fixed && !cause.remarks.isTriaged;
  });
}

const FindingSummary &CampaignResult::findingWith(std::string_view id) const {
  auto open = std::ranges::find(findings, id, &FindingSummary::id);
  return open != findings.end() ? *open : *std::ranges::find(fixed, id, &FindingSummary::id);
}

int CampaignResult::exitStatus() const {
  return !problems.empty() ? exitBadInput : newFindings() ? exitFinding : exitAgree;
}

CampaignResult summarise(const Archive &archive, std::span<const Run> runs, const Triage &triage) {
  CampaignResult result;
  for (std::string_view verdict : verdictNames)
    result.verdicts.emplace(verdict, 0);
  if (!runs.empty()) {
    result.seed = runs.front().seed;
    result.toolchain = runs.front().toolchain;
    result.baseline = runs.front().baseline;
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
    for (const auto &[pass, cases] : run.differences)
      result.differences[pass] += cases;
    for (const auto &[signature, cases] : run.inherited)
      result.inherited[signature] += cases;
  }
  for (const Cause &cause : foldIntoCauses(archive.records, triage))
    addCause(result, archive, cause);
  std::ranges::sort(result.causes, {}, [&](const CauseSummary &cause) {
    return std::tuple(cause.status == Status::Fixed, cause.remarks.isMuted, cause.remarks.isTriaged,
                      cause.status, result.findingWith(cause.findings.front()).verdict, cause.id);
  });
  std::ranges::sort(result.findings, {}, [](const FindingSummary &finding) {
    return std::tie(finding.status, finding.verdict, finding.signature);
  });
  result.coverage = archive.records.coverage;
  return result;
}

} // namespace trisect::fuzz
