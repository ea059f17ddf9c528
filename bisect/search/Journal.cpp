#include "bisect/search/Journal.h"

#include "support/Error.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace trisect::bisect {
namespace json = llvm::json;

namespace {

constexpr int formatVersion = 1;
constexpr const char *journalFile = "journal.json", *lockFile = "journal.lock",
                     *logsFolder = "steps";
constexpr std::array<llvm::StringLiteral, 3> kindNames{"passed", "failed", "untestable"};

std::string validText(const std::string &text) {
  return json::isUTF8(text) ? text : json::fixUTF8(text);
}

} // namespace

static bool fromJSON(const json::Value &value, Journal::Entry &entry, json::Path path) {
  json::ObjectMapper fields(value, path);
  std::string kind;
  if (!fields || !fields.map("scope", entry.scope) || !fields.map("revision", entry.revision) ||
      !fields.map("result", kind) || !fields.map("summary", entry.observation.summary) ||
      !fields.map("signature", entry.observation.signature) || !fields.map("log", entry.log) ||
      !fields.map("seconds", entry.seconds))
    return false;
  const auto *known = llvm::find(kindNames, kind);
  entry.observation.kind = static_cast<Observation::Kind>(known - kindNames.begin());
  return known != kindNames.end();
}

Journal::Journal(const fs::path &folder, std::string question, bool restarts)
    : home(fs::absolute(folder)), question(std::move(question)) {
  if (fs::exists(home) && !fs::exists(home / lockFile) &&
      !(fs::is_directory(home) && fs::is_empty(home)))
    throw BadInput({folder}, "this holds something other than a bisection: name a new folder");
  lock = FileLock::tryToTake(home / lockFile);
  if (!lock)
    throw BadInput({folder}, "another trisect is running this bisection");
  if (!restarts && fs::exists(home / journalFile))
    load();
  save(false);
  if (entries.empty())
    fs::remove_all(home / logsFolder);
}

void Journal::load() {
  fs::path path = home / journalFile;
  BadInput unreadable({path}, "this trisect can't resume from it: give --restart");
  std::optional<json::Value> value = llvm::expectedToStdOptional(json::parse(readFile(path)));
  const json::Object *object = value ? value->getAsObject() : nullptr;
  if (!object || object->getInteger("format") != formatVersion)
    throw unreadable;
  if (object->getBoolean("finished") == true)
    return;
  json::Path::Root root;
  if (!object->get("steps") || !json::fromJSON(*object->get("steps"), entries, root))
    throw unreadable;
  if (!entries.empty() && object->getString("question") != question)
    throw BadInput({home}, "this holds an unfinished bisection of something else, or with another "
                           "test: name another folder, or give --restart");
}

void Journal::save(bool isFinished) const {
  json::Array steps;
  for (const Entry &entry : entries)
    steps.push_back(json::Object{{"scope", entry.scope},
                                 {"revision", validText(entry.revision)},
                                 {"result", kindNames[static_cast<size_t>(entry.observation.kind)]},
                                 {"summary", validText(entry.observation.summary)},
                                 {"signature", validText(entry.observation.signature)},
                                 {"log", validText(entry.log)},
                                 {"seconds", entry.seconds}});
  json::Value whole = json::Object{{"format", formatVersion},
                                   {"question", question},
                                   {"finished", isFinished},
                                   {"steps", std::move(steps)}};
  writeFile(home / journalFile, llvm::formatv("{0:1}\n", whole).str());
}

const Journal::Entry *Journal::find(std::string_view scope, std::string_view revision,
                                    unsigned run) const {
  for (const Entry &entry : entries)
    if (entry.scope == scope && entry.revision == revision && run-- == 0)
      return &entry;
  return nullptr;
}

fs::path Journal::newLog(std::string name, std::string_view extension) const {
  // A tool's name may be a long path, of which the end says most.
  constexpr size_t longestName = 64;
  std::ranges::replace(name, '/', '_');
  fs::path log = home / logsFolder /
                 fmt::format("{:03}-{}.{}", entries.size() + 1,
                             llvm::StringRef(name).take_back(longestName).str(), extension);
  writeFile(log, "");
  return log;
}

void Journal::add(Entry entry) {
  entries.push_back(std::move(entry));
  save(false);
}

void Journal::finish() { save(true); }

} // namespace trisect::bisect
