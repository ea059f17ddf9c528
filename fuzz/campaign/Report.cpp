#include "fuzz/campaign/Report.h"

#include "report/JUnit.h"
#include "report/Report.h"
#include "support/Words.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace trisect::fuzz {
namespace {

using Json = nlohmann::ordered_json;

std::string_view firstLine(std::string_view text) { return lineOf(text, 1).substr(0, 200); }

std::string listCounts(const std::map<std::string, uint64_t> &counts) {
  std::vector<std::string> items;
  for (const auto &[name, count] : counts)
    if (count)
      items.push_back(fmt::format("{} {}", name, count));
  return fmt::to_string(fmt::join(items, ", "));
}

std::string totals(const CampaignResult &result) {
  return fmt::format("{} in {:.0f} s", counted(result.cases, "case"), result.seconds);
}

std::string describe(const FindingSummary &finding, size_t mostExamples) {
  std::string text =
      fmt::format("       {}\n       {}{}\n", firstLine(finding.message), finding.kase.string(),
                  finding.isReduced() ? "" : " (not reduced)");
  for (size_t i = 0; i < std::min(mostExamples, finding.examples.size()); ++i)
    text += fmt::format("       {}  {}\n", finding.examples[i].program,
                        firstLine(finding.examples[i].outline));
  return text;
}

std::string describe(const CauseSummary &cause, const CampaignResult &result) {
  std::string text = "\n";
  for (const std::string &id : cause.findings) {
    const FindingSummary &finding = result.findingWith(id);
    if (finding.status == Status::Fixed) {
      text += fmt::format("fixed  {}\n", finding.signature);
      continue;
    }
    const char *label = id != cause.findings.front() ? "  and"
                        : cause.remarks.isMuted      ? "muted"
                        : finding.failsRun()         ? "NEW  "
                                                     : "known";
    text += fmt::format("{}  {}  ({})\n{}", label, finding.signature,
                        counted(finding.hits.latest, "hit"),
                        describe(finding, finding.failsRun() ? 3 : 0));
  }
  if (cause.findings.size() > 1)
    text += fmt::format("       One cause, since {}.\n", fmt::join(cause.reasons, " and "));
  if (std::string remarks = cause.remarks.text(); !remarks.empty())
    text += fmt::format("       {}\n", remarks);
  return text;
}

std::string describeBaseline(const CampaignResult &result) {
  uint64_t inherited = 0;
  for (const auto &[signature, cases] : result.inherited)
    inherited += cases;
  return fmt::format("\n  against     {}, which fails on {} too\n  differs in  {}", result.baseline,
                     counted(inherited, "case"),
                     result.differences.empty() ? "no program that was tried"
                                                : listCounts(result.differences));
}

std::string describeCoverage(const CampaignResult &result) {
  size_t tried = 0, first = 0;
  for (const auto &[combination, count] : result.coverage) {
    tried += count.latest > 0;
    first += count.latest == count.total;
  }
  return fmt::format("{}, {} for the first time; {} in all runs", counted(tried, "combination"),
                     first, result.coverage.size());
}

Json toJson(const FindingSummary &finding) {
  Json examples = Json::array();
  for (const Example &example : finding.examples)
    examples.push_back({{"program", example.program}, {"outline", example.outline}});
  return {{"signature", finding.signature},
          {"verdict", nameOf(finding.verdict)},
          {"stage", nameOf(finding.stage)},
          {"case", finding.kase.string()},
          {"status", nameOf(finding.status)},
          {"reduced", finding.isReduced()},
          {"original", finding.original.string()},
          {"message", finding.message},
          {"toolchain", finding.toolchain},
          {"hits", finding.hits.latest},
          {"first_seen", finding.firstSeen},
          {"last_seen", finding.lastSeen},
          {"examples", examples},
          {"id", finding.id},
          {"cause", finding.cause},
          {"former_signatures", finding.formerSignatures},
          {"triage", toJson(finding.remarks)}};
}

Json toJson(const CauseSummary &cause) {
  return {{"id", cause.id},
          {"status", nameOf(cause.status)},
          {"findings", cause.findings},
          {"reasons", cause.reasons},
          {"python", cause.language.empty() ? Json() : Json(cause.language)},
          {"trend", cause.trend},
          {"triage", toJson(cause.remarks)}};
}

template <typename Item> Json toJson(const std::vector<Item> &items) {
  Json list = Json::array();
  for (const Item &item : items)
    list.push_back(toJson(item));
  return list;
}

} // namespace

std::string textReport(const CampaignResult &result) {
  constexpr size_t mostUnjudged = 5;
  std::string text = totals(result);
  if (result.cases)
    text += fmt::format("   {}, seed {}\n\n  generators  {}\n  verdicts    {}\n  covered     {}",
                        result.toolchain, result.seed, listCounts(result.generators),
                        listCounts(result.verdicts), describeCoverage(result));
  if (result.cases && !result.baseline.empty())
    text += describeBaseline(result);
  if (result.discarded)
    text += fmt::format("\n  discarded   {}", counted(result.discarded, "mutant"));
  text += "\n";

  for (const CauseSummary &cause : result.causes)
    text += describe(cause, result);
  if (!result.unjudged.empty())
    text += "\nMost often not judged:\n";
  for (size_t i = 0; i < std::min(mostUnjudged, result.unjudged.size()); ++i) {
    const Unjudged &group = result.unjudged[i];
    text += fmt::format("  {} {}, such as {}: {}\n", group.cases, nameOf(group.verdict),
                        group.program, firstLine(group.message));
  }
  if (!result.notes.empty())
    text += fmt::format("\n{}\n", fmt::join(result.notes, "\n"));
  text += "\n";
  if (!result.causes.empty())
    text += fmt::format("Causes: {}, of which {} untriaged.\n", result.causes.size(),
                        result.untriagedCauses());
  return text + fmt::format("Findings: {} new, {} known, {} fixed.\n", result.newFindings(),
                            result.findings.size() - result.newFindings(), result.fixed.size());
}

std::string jsonReport(const CampaignResult &result) {
  Json unjudged = Json::array();
  for (const Unjudged &group : result.unjudged)
    unjudged.push_back({{"verdict", nameOf(group.verdict)},
                        {"message", group.message},
                        {"cases", group.cases},
                        {"program", group.program}});
  std::map<std::string, uint64_t> coverage;
  for (const auto &[combination, count] : result.coverage)
    if (count.latest)
      coverage[combination] = count.latest;
  Json against;
  if (!result.baseline.empty())
    against = {{"toolchain", result.baseline},
               {"differences", result.differences},
               {"inherited", result.inherited}};
  return jsonText({{"format", reportFormatVersion},
                   {"cases", result.cases},
                   {"seconds", result.seconds},
                   {"verdicts", result.verdicts},
                   {"findings", toJson(result.findings)},
                   {"fixed", toJson(result.fixed)},
                   {"causes", toJson(result.causes)},
                   {"against", against},
                   {"seed", result.seed},
                   {"toolchain", result.toolchain},
                   {"generators", result.generators},
                   {"discarded", result.discarded},
                   {"unjudged", unjudged},
                   {"notes", result.notes},
                   {"problems", result.problems},
                   {"coverage", coverage}});
}

std::string junitReport(const CampaignResult &result) {
  using Result = JUnitCase::Result;
  std::vector<JUnitCase> cases{
      {"campaign", result.problems.empty() ? Result::Passed : Result::Error, "problem",
       fmt::to_string(fmt::join(result.problems, "; ")), totals(result), result.seconds}};
  for (const FindingSummary &finding : result.findings)
    cases.push_back(
        {finding.signature, finding.failsRun() ? Result::Failure : Result::Skipped,
         std::string(nameOf(finding.verdict)),
         fmt::format("{}: {}", finding.remarks.isMuted ? "muted" : nameOf(finding.status),
                     firstLine(finding.message)),
         describe(finding, finding.examples.size()) + finding.remarks.text()});
  for (const FindingSummary &finding : result.fixed)
    cases.push_back({finding.signature});
  return junitXml("trisect fuzz", cases);
}

} // namespace trisect::fuzz
