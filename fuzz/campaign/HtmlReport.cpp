#include "fuzz/campaign/Report.h"
#include "report/html/Page.h"
#include "support/Words.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

using namespace html;

/// A bar for each run, the latest on the right.
Html trendOf(const std::vector<uint64_t> &hits) {
  constexpr std::array heights{"▂", "▃", "▄", "▅", "▆", "▇", "█"};
  uint64_t most = 1;
  for (uint64_t count : hits)
    most = std::max(most, count);
  std::string bars;
  for (uint64_t count : hits)
    bars += count ? heights[count * (heights.size() - 1) / most] : "▁";
  return Html::of("<span title=\"{}\">{}</span>",
                  fmt::format("Hits in each run: {}", fmt::join(hits, ", ")), bars);
}

Html issuesOf(const Remarks &remarks) {
  Html html;
  // Any other scheme might run a script.
  for (const std::string &issue : remarks.issues)
    html += issue.starts_with("https://") ? Html::of(R"(<a href="{}">{}</a> )", issue, issue)
                                          : Html::of("{} ", issue);
  return html;
}

Html detailsOf(const FindingSummary &finding) {
  Html details = preformatted(finding.message);
  details += facts(
      {{"id", code(finding.id)},
       {"case", Html::of("{}{}", code(finding.kase), finding.isReduced() ? "" : " (not reduced)")},
       {"hits", fmt::format("{} in this run, {} in all", finding.hits.latest, finding.hits.total)},
       {"seen", fmt::format("first at {}, last at {} with {}", finding.firstSeen, finding.lastSeen,
                            finding.toolchain)}});
  std::vector<Row> examples;
  for (const Example &example : finding.examples)
    examples.push_back({code(example.program), example.outline});
  details += folded(counted(examples.size(), "program") + " to replay",
                    table({"--replay", "outline"}, examples));
  if (fs::path report = finding.kase / "report.md"; fs::is_regular_file(report))
    details += folded("report.md", preformatted(readFile(report)));
  return details;
}

Html cardOf(const CauseSummary &cause, const CampaignResult &result) {
  const Remarks &remarks = cause.remarks;
  Tone tone = std::array{Tone::Bad, Tone::Unsure, Tone::Good}[static_cast<size_t>(cause.status)];
  if (remarks.isMuted)
    tone = Tone::Good;
  Html badges = badge(remarks.isMuted ? "muted" : nameOf(cause.status), tone);
  if (!remarks.isTriaged && cause.status != Status::Fixed)
    badges += Html::of(" {}", badge("untriaged", Tone::Unsure));
  Html body =
      facts({{"trend", trendOf(cause.trend)},
             {"from Python", cause.language.empty() ? "not shown: only layout IR has reached it"
                             : cause.language == "gluon" ? "yes, in Gluon"
                                                         : "yes, in Triton's language"},
             {"issues", issuesOf(remarks)},
             {"notes", paragraphs(remarks.notes)},
             {"one cause", fmt::to_string(fmt::join(cause.reasons, "; "))}});
  const FindingSummary &first = result.findingWith(cause.findings.front());
  body += detailsOf(first);
  for (const std::string &id : llvm::drop_begin(cause.findings))
    body += folded(Html::of("Also {}", code(result.findingWith(id).signature)),
                   detailsOf(result.findingWith(id)));
  return Html::of("<div class=\"card {}\"><h3>{} {}</h3>{}</div>\n", classOf(tone), badges,
                  code(first.signature), body);
}

Html countsOf(const char *heading, const std::map<std::string, uint64_t> &counts) {
  std::vector<Row> rows;
  for (const auto &[name, cases] : counts)
    rows.push_back({cases, code(name)});
  return table({"cases", heading}, rows);
}

Html answerOf(const CampaignResult &result) {
  std::vector<Share> shares;
  for (Verdict verdict : {Verdict::Diverges, Verdict::Crash, Verdict::Rejected, Verdict::Undefined,
                          Verdict::Unsupported, Verdict::Inconclusive, Verdict::Agree})
    if (auto count = result.verdicts.find(std::string(nameOf(verdict)));
        count != result.verdicts.end())
      shares.push_back({count->first, count->second, toneOf(verdict)});
  Html details = paragraphs(result.problems);
  details += shareBar(shares);
  size_t news = result.newFindings();
  return banner(news                      ? Tone::Bad
                : result.problems.empty() ? Tone::Good
                                          : Tone::Unsure,
                fmt::format("{}, {} known, {} fixed; {}", counted(news, "new finding"),
                            result.findings.size() - news, result.fixed.size(),
                            counted(result.untriagedCauses(), "untriaged cause")),
                details += paragraphs(result.notes));
}

/// By what comes before each combination's colon, such as `layout reduce`.
Html coverageOf(const CampaignResult &result) {
  std::map<std::string, std::vector<Row>> families;
  for (const auto &[combination, count] : result.coverage)
    families[combination.substr(0, combination.find(':'))].push_back(
        {combination, count.latest, count.total});
  Html html;
  for (const auto &[family, rows] : families)
    html += folded(fmt::format("{} ({})", family, rows.size()),
                   table({"combination", "this run", "all runs"}, rows));
  return html.empty() ? html : Html::of("<div class=\"columns\">{}</div>", html);
}

} // namespace

std::string htmlReport(const CampaignResult &result) {
  Html cards;
  for (const CauseSummary &cause : result.causes)
    cards += cardOf(cause, result);
  std::vector<Row> unjudged;
  for (const Unjudged &group : result.unjudged)
    unjudged.push_back({group.cases, badge(nameOf(group.verdict), Tone::Unsure),
                        code(group.program), group.message});

  Html body = answerOf(result);
  body += section("Causes", cards);
  body += section("Compiled otherwise than by " + result.baseline,
                  countsOf("first in", result.differences));
  body += section("Left out, since " + result.baseline + " fails too",
                  countsOf("failure", result.inherited));
  body += section("Not judged", table({"cases", "verdict", "such as", "why"}, unjudged));
  body +=
      section("Coverage: " + counted(result.coverage.size(), "combination"), coverageOf(result));
  return page("Fuzzing " + result.toolchain,
              fmt::format("{} in {:.0f} s, with seed {}", counted(result.cases, "case"),
                          result.seconds, result.seed),
              body);
}

} // namespace trisect::fuzz
