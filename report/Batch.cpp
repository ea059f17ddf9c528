#include "report/Batch.h"

#include "report/JUnit.h"
#include "report/Report.h"
#include "support/Words.h"

#include <fmt/ranges.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <set>

namespace trisect {
namespace {

using Json = nlohmann::ordered_json;
using Group = std::vector<const BatchEntry *>;

constexpr size_t casesListed = 5;

std::string verdictName(const BatchEntry &entry) {
  return entry.verdict ? std::string(nameOf(*entry.verdict)) : "error";
}

/// The lower, the more it matters.
int rankOf(const BatchEntry &entry) {
  if (!entry.verdict)
    return 1;
  bool isJudged = entry.remarks.isMuted || (entry.change ? entry.change != ChangeClass::Unjudged
                                                         : entry.verdict == Verdict::Agree);
  return entry.fails ? 0 : isJudged ? 3 : 2;
}

std::string firstLine(llvm::StringRef text) { return text.split('\n').first.str(); }

/// An error in a file names that file, but one in a flag doesn't say which case it is about.
std::string describeError(const BatchEntry &entry) {
  std::string line = firstLine(entry.message);
  return llvm::StringRef(line).contains(entry.name) ? line : entry.name + ": " + line;
}

std::string settingsTable(const Group &group, const std::vector<BatchEntry> &all) {
  auto row = [&](const auto &cellOf) {
    std::string line = "  ";
    for (size_t column = 0; column < all[0].settings.size(); ++column) {
      size_t width = all[0].settings[column].first.size();
      for (const BatchEntry &entry : all)
        width = std::max(width, entry.settings[column].second.size());
      line += fmt::format("  {:<{}}", cellOf(column), width);
    }
    return llvm::StringRef(line).rtrim().str() + "\n";
  };
  std::string text = row([&](size_t column) { return all[0].settings[column].first; });
  for (const BatchEntry *entry : group)
    text += row([&](size_t column) { return entry->settings[column].second; });
  return text;
}

std::string caseList(const Group &group) {
  std::string text;
  bool areErrors = !group[0]->verdict;
  for (const BatchEntry *entry :
       llvm::ArrayRef(group).take_front(areErrors ? group.size() : casesListed))
    text += fmt::format("    {}\n", areErrors               ? describeError(*entry)
                                    : entry->launch.empty() ? entry->name
                                                            : entry->name + "   " + entry->launch);
  if (!areErrors && group.size() > casesListed)
    text += fmt::format("    and {} more\n", group.size() - casesListed);
  return text;
}

std::map<std::string, size_t> countVerdicts(const std::vector<BatchEntry> &entries) {
  std::map<std::string, size_t> counts;
  for (const BatchEntry &entry : entries)
    ++counts[verdictName(entry)];
  return counts;
}

/// The fields that a stored entry has, in their order.
template <typename Entry> auto storedFields(Entry &entry) {
  return std::tie(entry.name, entry.signature, entry.summary, entry.message, entry.text, entry.json,
                  entry.seconds, entry.unused, entry.fails, entry.launch, entry.lastStage,
                  entry.severity, entry.headline, entry.id, entry.partOfGrid);
}

} // namespace

std::string launchOf(const Case &kase) {
  std::vector<std::string> parts;
  if (kase.launch)
    parts.push_back(kase.launch->text());
  if (kase.autotune)
    parts.push_back(kase.autotune->config + (kase.autotune->used ? "" : " (only timed)"));
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string listCases(const Group &group) {
  std::string text = fmt::format("{} × {}\n", group.size(), group[0]->summary);
  for (const BatchEntry *entry : group) {
    text +=
        fmt::format("  {}{}\n", entry->name, entry->launch.empty() ? "" : "   " + entry->launch);
    for (llvm::StringRef line : llvm::split(entry->message, '\n'))
      if (!line.empty())
        text += fmt::format("    {}\n", line.rtrim().str());
  }
  return text + "\n";
}

Json storedForm(const BatchEntry &entry) {
  Json fields = std::apply([](const auto &...each) { return Json::array({Json(each)...}); },
                           storedFields(entry));
  return {{"verdict", nameOf(entry.verdict.value())},
          {"change", entry.change ? nameOf(*entry.change) : ""},
          {"fields", fields}};
}

std::optional<BatchEntry> readEntry(const Json &stored) try {
  BatchEntry entry;
  size_t next = 0;
  std::apply([&](auto &...each) { (stored.at("fields").at(next++).get_to(each), ...); },
             storedFields(entry));
  auto verdict = std::ranges::find(verdictNames, stored.at("verdict").get<std::string>());
  if (verdict == verdictNames.end())
    return std::nullopt;
  entry.verdict = static_cast<Verdict>(verdict - verdictNames.begin());
  auto change = std::ranges::find(changeClassNames, stored.at("change").get<std::string>());
  if (change != changeClassNames.end())
    entry.change = static_cast<ChangeClass>(change - changeClassNames.begin());
  return entry;
} catch (const Json::exception &) {
  return std::nullopt;
}

BatchEntry makeEntry(std::string name, const std::function<DiffResult()> &run) {
  auto start = std::chrono::steady_clock::now();
  BatchEntry entry{std::move(name)};
  auto keep = [&](const DiffResult &result) {
    entry.verdict = result.verdict;
    entry.signature = result.signature;
    entry.summary = summaryOf(result);
    entry.message = result.message;
    entry.unused = result.unused;
    entry.isMachineTrouble = result.isMachineTrouble;
    entry.fails = isFinding(result.verdict);
    if (entry.fails && result.stage)
      entry.id = findingId(result.verdict, *result.stage, result.signature);
    entry.launch = launchOf(result.kase);
    entry.partOfGrid = result.blocks ? result.blocks->describe() : "";
    for (const Warning &warning : result.warnings)
      if (warning.kind == "gpu-unchecked")
        entry.unused.push_back(warning.message);
    entry.text = textReport(result);
    entry.json = jsonText(jsonReport(result));
  };
  try {
    keep(resultOf(run));
  } catch (const std::exception &error) {
    entry.summary = "bad input";
    entry.message = error.what();
    entry.json = jsonText({{"verdict", "error"}, {"message", entry.message}});
  }
  entry.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return entry;
}

std::string describePartialGrids(const std::vector<BatchEntry> &entries) {
  size_t count = entries.size() - std::ranges::count(entries, "", &BatchEntry::partOfGrid);
  return count ? fmt::format("In {}, only some of the blocks were checked.", counted(count, "case"))
               : "";
}

void applyTriage(std::vector<BatchEntry> &entries, const Triage &triage) {
  std::map<uint64_t, std::string> causes;
  for (BatchEntry &entry : entries) {
    if (entry.id.empty() || !entry.fails)
      continue;
    entry.cause =
        causes.try_emplace(triage.causeOf(entry.signature), entry.signature).first->second;
    entry.remarks = triage.remarksOn(entry.signature);
    entry.fails = !entry.remarks.isMuted;
  }
}

std::vector<Group> groupBySignature(const std::vector<BatchEntry> &entries) {
  std::map<std::pair<std::string, std::string>, Group> byKey;
  for (const BatchEntry &entry : entries)
    byKey[entry.cause.empty() ? std::pair(verdictName(entry), entry.signature)
                              : std::pair(std::string(), entry.cause)]
        .push_back(&entry);
  std::vector<Group> groups;
  for (auto &[key, group] : byKey)
    groups.push_back(std::move(group));
  std::ranges::sort(groups, {}, [](const Group &group) {
    return std::tuple(rankOf(*group[0]), -std::ssize(group), group[0]->signature,
                      group[0]->verdict);
  });
  return groups;
}

int exitStatusOf(const std::vector<BatchEntry> &entries) {
  int rank = 3;
  for (const BatchEntry &entry : entries)
    rank = std::min(rank, rankOf(entry));
  return std::array{exitFinding, exitBadInput, exitNotJudged, exitAgree}[rank];
}

std::string describeUnused(const std::vector<BatchEntry> &entries) {
  std::string text;
  std::map<std::string, Group> byUnused;
  for (const BatchEntry &entry : entries)
    for (const std::string &sentence : entry.unused)
      byUnused[sentence].push_back(&entry);
  for (const auto &[sentence, group] : byUnused)
    text += fmt::format("{} × {}\n{}\n", group.size(), sentence, caseList(group));
  return text;
}

std::string textReport(const std::vector<BatchEntry> &entries) {
  std::string text;
  for (const Group &group : groupBySignature(entries)) {
    const BatchEntry &first = *group[0];
    bool isSweep = !first.settings.empty();
    if (first.verdict == Verdict::Agree && !isSweep)
      continue;
    text += fmt::format("{} × {}\n", group.size(), first.summary);
    std::set<std::string> signatures{""};
    std::vector<std::string> ids;
    for (const BatchEntry *entry : group) {
      if (!signatures.insert(entry->signature).second)
        continue;
      text += fmt::format("  {}\n", entry->signature);
      if (!entry->id.empty())
        ids.push_back(entry->id);
    }
    if (!ids.empty())
      text += fmt::format("  id: {}\n", fmt::join(ids, ", "));
    if (std::string remarks = first.remarks.text(); !remarks.empty())
      text += fmt::format("  {}\n", remarks);
    if (!first.message.empty() && (first.verdict || isSweep) &&
        !first.signature.ends_with(first.message))
      text += fmt::format("  {}\n", firstLine(first.message));
    // Inconclusive cases share a signature, whatever the cause, so no cause may stand for the rest.
    std::set<std::string> causes{first.message};
    for (const BatchEntry *entry : group)
      if (first.verdict == Verdict::Inconclusive && causes.insert(entry->message).second)
        text += fmt::format("  or, as in {}: {}\n", entry->name, firstLine(entry->message));
    text += (isSweep ? settingsTable(group, entries) : caseList(group)) + "\n";
  }
  text += describeUnused(entries);
  std::vector<std::string> counts;
  for (const auto &[verdict, count] : countVerdicts(entries))
    counts.push_back(fmt::format("{} {}", count, verdict));
  return fmt::format("{}{}: {}\n", text, counted(entries.size(), "case"), fmt::join(counts, ", "));
}

Json jsonReport(const std::vector<BatchEntry> &entries) {
  std::map<std::string, size_t> verdicts = countVerdicts(entries);
  for (std::string_view name : verdictNames)
    verdicts.emplace(name, 0);
  verdicts.emplace("error", 0);
  Json json{{"format", reportFormatVersion},
            {"cases", entries.size()},
            {"verdicts", verdicts},
            {"groups", Json::array()},
            {"results", Json::array()}};
  for (const Group &group : groupBySignature(entries)) {
    Json names = Json::array();
    for (const BatchEntry *entry : group)
      names.push_back(entry->name);
    json["groups"].push_back(
        {{"signature", group[0]->signature.empty() ? Json() : Json(group[0]->signature)},
         {"verdict", verdictName(*group[0])},
         {"cases", names},
         {"id", group[0]->id.empty() ? Json() : Json(group[0]->id)},
         {"triage", toJson(group[0]->remarks)}});
  }
  for (const BatchEntry &entry : entries) {
    Json result{{"case", entry.name}};
    for (const auto &[name, value] : entry.settings)
      result["settings"][name] = value;
    result.update(Json::parse(entry.json));
    json["results"].push_back(std::move(result));
  }
  return json;
}

std::string junitReport(const std::string &suite, const std::vector<BatchEntry> &entries) {
  using Result = JUnitCase::Result;
  std::vector<JUnitCase> cases;
  for (const BatchEntry &entry : entries) {
    std::string message =
        fmt::format("{}: {}", entry.headline.empty() ? entry.summary : entry.headline,
                    firstLine(entry.message));
    std::vector<std::string> remarks = entry.unused;
    if (!entry.partOfGrid.empty())
      remarks.push_back(fmt::format("Only {} were checked.", entry.partOfGrid));
    if (entry.change == ChangeClass::Bits || entry.change == ChangeClass::Fixed)
      remarks.insert(remarks.begin(), entry.summary + "\n" + entry.message);
    bool isOfChange =
        entry.change && (entry.signature.empty() || entry.change != ChangeClass::Broken);
    constexpr std::array byRank{Result::Failure, Result::Error, Result::Skipped, Result::Passed};
    if (std::string said = entry.remarks.text(); !said.empty())
      remarks.push_back(said);
    cases.push_back({entry.name, entry.remarks.isMuted ? Result::Skipped : byRank[rankOf(entry)],
                     isOfChange ? std::string(nameOf(*entry.change)) : entry.signature, message,
                     entry.text, entry.seconds, fmt::to_string(fmt::join(remarks, "\n"))});
  }
  return junitXml(suite, cases);
}

} // namespace trisect
