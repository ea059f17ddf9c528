#include "report/Triage.h"

#include "compiler/text/Text.h"
#include "support/Error.h"
#include "support/Pattern.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>
#include <nlohmann/json.hpp>

namespace trisect {
namespace {

using llvm::StringRef;

uint64_t keyOf(std::string_view signature) { return llvm::xxh3_64bits(signature) >> 16; }

StringRef takeWord(StringRef &rest) {
  auto [word, after] = llvm::getToken(rest);
  rest = after.trim();
  return word;
}

/// Takes an id, or a signature in quotes, as JSON has it.
uint64_t takeFinding(StringRef &rest, const Place &place) {
  if (rest.starts_with("\"")) {
    auto signature = nlohmann::json::parse(text::takeToken(rest).str(), nullptr, false);
    if (!signature.is_string())
      throw BadInput(place, "a signature must be in quotes, and escaped as --json prints it");
    rest = rest.trim();
    return keyOf(signature.get<std::string>());
  }
  static const Pattern id("^(crash|diverges)-[a-z]+-([0-9a-f]{12})$");
  StringRef word = takeWord(rest);
  auto found = id.find(word);
  if (!found)
    throw BadInput(place, fmt::format("'{}' is neither a finding's id, like "
                                      "crash-llir-5f3a9c10d2e4, nor a signature in quotes",
                                      word.str()));
  return std::stoull((*found)[2].str(), nullptr, 16);
}

} // namespace

std::string findingId(Verdict verdict, Stage stage, std::string_view signature) {
  return fmt::format("{}-{}-{:012x}", nameOf(verdict), nameOf(stage), keyOf(signature));
}

void Remarks::add(const Remarks &other) {
  isTriaged |= other.isTriaged;
  isMuted |= other.isMuted;
  for (auto list : {&Remarks::issues, &Remarks::notes})
    for (const std::string &item : other.*list)
      if (!llvm::is_contained(this->*list, item))
        (this->*list).push_back(item);
}

std::string Remarks::text() const {
  std::vector<std::string> parts(isMuted, "muted");
  llvm::append_range(parts, issues);
  llvm::append_range(parts, notes);
  return fmt::to_string(fmt::join(parts, "; "));
}

nlohmann::ordered_json toJson(const Remarks &remarks) {
  if (!remarks.isTriaged)
    return nullptr;
  return {{"muted", remarks.isMuted}, {"issues", remarks.issues}, {"notes", remarks.notes}};
}

Triage::Triage(const NamedText &file) {
  Place place{file.name};
  StringRef lines = file.text;
  lines.consume_front("\xEF\xBB\xBF");
  if (lines.contains('\0'))
    throw BadInput(place, "this is not UTF-8 text, and may have been saved as UTF-16");
  for (StringRef rest : llvm::split(lines, '\n')) {
    ++place.line;
    StringRef verb = takeWord(rest);
    if (verb.empty() || verb.starts_with("#"))
      continue;
    if (!llvm::is_contained({"mute", "merge", "issue", "note"}, verb))
      throw BadInput(place, fmt::format("a line starts with mute, merge, issue or note, not '{}'",
                                        verb.str()));
    uint64_t key = takeFinding(rest, place);
    if (verb != "mute" && rest.empty())
      throw BadInput(place, fmt::format("'{}' needs something after the finding", verb.str()));
    while (verb == "merge" && !rest.empty() && !rest.starts_with("#"))
      if (uint64_t other = leaderOf(takeFinding(rest, place)); other != leaderOf(key))
        mergedInto[other] = leaderOf(key);
    Remarks &said = remarks[key];
    said.isTriaged = true;
    said.isMuted |= verb == "mute";
    if (verb != "merge" && !rest.empty())
      (verb == "issue" ? said.issues : said.notes).push_back(rest.str());
  }
}

Triage Triage::find(const std::optional<std::string> &named, const fs::path &folder) {
  fs::path path = named ? fs::path(*named) : folder / usualName;
  std::error_code unreadable;
  return named || fs::exists(path, unreadable) ? Triage({path, readFile(path)}) : Triage();
}

uint64_t Triage::leaderOf(uint64_t key) const {
  auto next = mergedInto.find(key);
  return next == mergedInto.end() ? key : leaderOf(next->second);
}

uint64_t Triage::causeOf(std::string_view signature) const { return leaderOf(keyOf(signature)); }

Remarks Triage::remarksOn(std::string_view signature) const {
  Remarks all;
  uint64_t cause = causeOf(signature);
  for (const auto &[key, each] : remarks)
    if (leaderOf(key) == cause)
      all.add(each);
  return all;
}

} // namespace trisect
