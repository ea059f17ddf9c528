#include "report/html/HtmlReport.h"

#include "exec/engine/Engine.h"
#include "report/Report.h"
#include "report/Wording.h"
#include "report/html/HeatMap.h"
#include "support/Words.h"

namespace trisect {
namespace {

using namespace html;

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

Html pipelineOf(const DiffResult &result) {
  Html stages;
  for (const auto &[outcome, name] : rowsOf(result)) {
    std::string detail = outcome.kind ? std::string(nameOf(*outcome.kind)) : "";
    if (!outcome.wrongBuffers.empty()) {
      size_t wrong = 0;
      for (const WrongBuffer &buffer : outcome.wrongBuffers)
        wrong += buffer.wrong;
      detail = fmt::format("{} wrong", wrong);
    } else if (outcome.accuracy) {
      detail = outcome.accuracy->maxUlps > 0 ? "legal rounding" : "exact";
    }
    if (!name.empty())
      detail = name;
    stages += Html::of(
        R"(<li class="{}{}" title="{}"><b>{}</b><span>{}</span><small>{}</small></li>)",
        classOf(toneOf(outcome.verdict)),
        result.stage && &outcome == result.outcomeOf(*result.stage) ? " first" : "",
        outcome.agrees() ? describeRounding(outcome) : outcome.message, nameOf(outcome.stage),
        outcome.agrees() ? statusOf(result, outcome) : std::string(nameOf(outcome.verdict)),
        detail);
  }
  return stages.empty() ? stages : Html::of("<ol class=\"pipeline\">{}</ol>\n", stages);
}

class CasePage {
public:
  CasePage(const DiffResult &result, std::string next)
      : result(result), next(std::move(next)), listings(result) {}

  Html answer() {
    std::string judged =
        fmt::format("{}% of the written elements{}", std::floor(result.judged * 1000) / 10,
                    result.blocks ? ", in " + result.blocks->describe() : "");
    Html details = preformatted(result.message);
    details += facts({{"where", result.origin ? Html() : listings.linkTo(result.where)},
                      {"signature", code(result.signature)},
                      {"judged", result.judged > 0 ? judged : ""},
                      {"next", code(next)}});
    return banner(toneOf(result.verdict),
                  result.verdict == Verdict::Agree ? "Every stage agrees"
                                                   : capitalised(summaryOf(result)),
                  details);
  }

  /// `body` is what comes before the details.
  std::string finish(Html body) {
    body += otherStages();
    body += Html::of("<div class=\"hint\">{}</div>", paragraphs(notesOf(result)));
    if (result.origin)
      body += section(headingOf(*result.origin, result), origin(*result.origin));
    try {
      body += section("Wrong elements", heatMaps(result, listings));
    } catch (const std::bad_alloc &) {
      body += section("Wrong elements", paragraphs({"There was not enough memory to map them."}));
    }
    body += section(fmt::format("What {} changed", result.pass), listings.passChanges());
    body += section(result.kase.python ? "Python and IR" : "IR", listings.view());
    const Case &kase = result.kase;
    if (kase.kernel.empty())
      return page("Unreadable input", "", body);
    body += section("The launch", preformatted(describeLaunch(kase)));
    bool hasDevice = kase.observed && !kase.observed->device.empty();
    return page(kase.kernel,
                describeToolchain(kase) + (hasDevice ? ", on " + kase.observed->device : ""), body);
  }

private:
  /// Those that go wrong in a way that the banner doesn't tell.
  Html otherStages() {
    std::vector<std::pair<std::string, Html>> messages;
    for (const auto &[outcome, name] : rowsOf(result))
      if (!outcome.agrees() && !result.message.starts_with(outcome.message))
        messages.emplace_back(nameOf(outcome.stage),
                              Html::of("{} {}", outcome.message, listings.linkTo(outcome.place)));
    return facts(messages);
  }

  Html excerpts(std::initializer_list<std::optional<Excerpt>> list) {
    Html rows;
    for (const std::optional<Excerpt> &excerpt : list)
      if (excerpt)
        rows += Html::of("<dt>{}</dt><dd>{}</dd>", listings.linkTo(excerpt->place),
                         excerpt->text.empty() ? listings.textAt(excerpt->place) : excerpt->text);
    return Html::of("<dl class=\"excerpts\">{}</dl>\n", rows);
  }

  Html origin(const Origin &origin) {
    Html html = paragraphs({fmt::format(
        "{}{}. {}", capitalised(describe(origin.block, origin.thread, origin.cta)),
        result.pass.empty() ? "" : ", in " + describePass(result.pass), origin.explanation)});
    html += excerpts({origin.python, origin.before, origin.after});
    if (!origin.other)
      return html;
    html +=
        paragraphs({fmt::format("{}, by {}:", headingOfOther(result),
                                describe(origin.otherBlock, origin.otherThread, origin.otherCta))});
    return html += excerpts({origin.otherPython, origin.other});
  }

  const DiffResult &result;
  std::string next;
  Listings listings;
};

Tone toneOf(const BatchEntry &entry) {
  return entry.verdict && !entry.remarks.isMuted ? html::toneOf(*entry.verdict) : Tone::Unsure;
}

std::string verdictOf(const BatchEntry &entry) {
  return entry.verdict ? std::string(nameOf(*entry.verdict)) : "bad input";
}

/// A sweep's variants in their order, in which a setting that matters shows as a pattern.
Html variantTable(const std::vector<BatchEntry> &entries) {
  if (entries.empty() || entries[0].settings.empty())
    return {};
  Row heading;
  for (const auto &[name, value] : entries[0].settings)
    heading.emplace_back(name);
  heading.emplace_back("verdict");
  std::vector<Row> rows;
  for (const BatchEntry &entry : entries) {
    Row &row = rows.emplace_back();
    for (const auto &[name, value] : entry.settings)
      row.push_back(code(value));
    row.push_back(badge(entry.summary, toneOf(entry)));
  }
  return table(heading, rows);
}

Html groupCard(const std::vector<const BatchEntry *> &group) {
  const BatchEntry &first = *group[0];
  Html cases;
  for (const BatchEntry *entry : group)
    cases += folded(entry->name, preformatted(entry->verdict ? entry->text : entry->message));
  return Html::of("<div class=\"card {}\"><h3>{} × {}</h3>{}{}</div>\n", classOf(toneOf(first)),
                  group.size(), first.summary,
                  facts({{"signature", code(first.signature)},
                         {"id", code(first.id)},
                         {"triage", first.remarks.text()},
                         {"such as", code(std::string(lineOf(first.message, 1)))}}),
                  group.size() > 5 ? folded(counted(group.size(), "case"), cases) : cases);
}

Tone toneOf(ChangeClass change) {
  return change < ChangeClass::Unjudged    ? Tone::Bad
         : change == ChangeClass::Unjudged ? Tone::Unsure
                                           : Tone::Good;
}

Html changeCard(const std::vector<const BatchEntry *> &group, Tone tone) {
  bool isIdentical = group[0]->change == ChangeClass::Identical;
  Html cases;
  for (const BatchEntry *entry : group) {
    Html name = Html::of("{} <small>{}</small>", entry->name, entry->launch);
    cases += folded(name, preformatted(entry->verdict ? entry->text : entry->message));
    if (entry->verdict)
      cases += preformatted(entry->message);
  }
  return Html::of("<div class=\"card {}\"><h3>{} × {}</h3>{}</div>\n", classOf(tone), group.size(),
                  group[0]->summary,
                  isIdentical ? folded(counted(group.size(), "case"), cases) : cases);
}

} // namespace

std::string htmlReport(const DiffResult &result, const std::string &next) {
  CasePage casePage(result, next);
  Html body = pipelineOf(result);
  return casePage.finish(body += casePage.answer());
}

std::string htmlReport(const SideBySide &comparison, const std::string &next) {
  const DiffResult &subject = comparison.subject, &baseline = comparison.baseline;
  CasePage casePage(subject, next);
  Html body = pipelineOf(subject);
  body += Html::of("<p class=\"hint\">The baseline: {}</p>", describeToolchain(baseline.kase));
  body += pipelineOf(baseline);
  std::string headline = capitalised(summaryOf(comparison));
  if (comparison.change == ChangeClass::Unjudged)
    headline = "Not compared";
  else if (comparison.regression)
    headline = fmt::format("Less accurate from {} on", nameOf(comparison.regression->stage));
  Html details = facts({{"why", comparison.doubt}, {"next", code(next)}});
  details += paragraphs(comparison.warnings);
  body += banner(toneOf(comparison.change), headline,
                 details += preformatted(describeChange(comparison)));
  if (subject.verdict != Verdict::Agree)
    body += casePage.answer();
  std::vector<Row> rows;
  for (const auto &cells : stageRows(comparison))
    rows.emplace_back(cells.begin(), cells.end());
  body += section(describeStageRows(comparison), table(rows[0], {rows.begin() + 1, rows.end()}));
  return casePage.finish(body);
}

std::string changesAsHtml(const std::string &title, const std::vector<BatchEntry> &entries) {
  std::vector<Share> shares;
  Html cards;
  for (const std::vector<const BatchEntry *> &group : groupByChange(entries)) {
    std::string name(nameOf(*group[0]->change));
    Tone tone = group[0]->fails ? Tone::Bad : toneOf(*group[0]->change);
    if (shares.empty() || shares.back().name != name)
      shares.push_back({name, 0, tone});
    shares.back().count += group.size();
    cards += changeCard(group, tone);
  }
  auto failing = std::ranges::count(entries, true, &BatchEntry::fails);
  bool areAllJudged =
      entries.end() == std::ranges::find(entries, ChangeClass::Unjudged, &BatchEntry::change);
  Html details = shareBar(shares);
  details += paragraphs({describeCoverage(entries), describePartialGrids(entries)});
  Html body = failing ? banner(Tone::Bad, fmt::format("{} failing", failing), details)
              : areAllJudged
                  ? banner(Tone::Good, "Nothing is broken or less accurate", details)
                  : banner(Tone::Unsure, "Nothing fails, but not all could be judged", details);
  return page(title, counted(entries.size(), "case"), body += section("The worst first", cards));
}

std::string htmlReport(const std::string &title, const std::vector<BatchEntry> &entries) {
  std::vector<Share> shares;
  Html cards;
  size_t failing = 0, signatures = 0;
  for (const std::vector<const BatchEntry *> &group : groupBySignature(entries)) {
    Tone tone = toneOf(*group[0]);
    auto share = std::ranges::find(shares, verdictOf(*group[0]), &Share::name);
    (share == shares.end() ? shares.emplace_back(Share{verdictOf(*group[0]), 0, tone}) : *share)
        .count += group.size();
    failing += tone == Tone::Bad ? group.size() : 0;
    signatures += tone == Tone::Bad;
    cards += groupCard(group);
  }
  Tone tone = shares.empty() ? Tone::Unsure : shares[0].tone;
  size_t faulty = std::ranges::count(entries, Verdict::Undefined, &BatchEntry::verdict);
  Html details = shareBar(shares);
  details += paragraphs({describePartialGrids(entries)});
  Html body = banner(
      tone,
      failing ? fmt::format("{} failing, under {}", failing, counted(signatures, "signature"))
      : tone == Tone::Good ? "Every case agrees"
      : faulty             ? fmt::format("The kernel is at fault in {}", counted(faulty, "case"))
                           : "Nothing fails, but not all could be judged",
      details);
  body += section("Variants", variantTable(entries));
  return page(title, counted(entries.size(), "case"), body += section("By signature", cards));
}

} // namespace trisect
