#include "reducer/output/Folder.h"

#include "reducer/search/Answers.h"
#include "support/Error.h"

#include <nlohmann/json.hpp>

namespace trisect::reducer {
namespace {

using Json = nlohmann::ordered_json;

void prefixPaths(Json &json, const std::string &prefix, bool isPath) {
  if (json.is_string() && isPath)
    json = prefix + json.get<std::string>();
  if (json.is_structured())
    for (const auto &[key, item] : json.items())
      if (key != "value" && key != "options")
        prefixPaths(item, prefix,
                    isPath || key == "python" || key == "data" || key == "stages" ||
                        key == "buffers");
}

} // namespace

Folder::Folder(fs::path folder, const fs::path &input)
    : path(std::move(folder)), state(path / ".reduce") {
  bool isCase = input.filename() == "case.json";
  if (fs::exists(input) &&
      (isWithin(input, path) || (isCase && isWithin(path, fs::absolute(input).parent_path()))))
    throw BadInput({path},
                   "the input is never changed, so the result needs a folder apart from it");
  if (fs::exists(path) && !fs::exists(state) && !(fs::is_directory(path) && fs::is_empty(path)))
    throw BadInput({path}, "this is neither an empty folder nor a reduction to resume");
}

void Folder::claim(const std::string &identity) {
  lock = FileLock::tryToTake(state / "lock");
  if (!lock)
    throw BadInput({path}, "another reduction is using this folder");
  fs::path file = state / "identity";
  if (fs::exists(file) && readFile(file) != identity)
    throw BadInput({path}, "this holds the reduction of another case, or with other tools or "
                           "another test: name another folder, or delete it");
  writeFile(file, identity);
}

/// A case is many files. So case.json names a spare copy while those beside it are replaced.
void Folder::save(const Case &kase) const {
  fs::path spares = state / "spare", spare = spares / digestOf(kase);
  writeCase(spare, kase);
  Json json = Json::parse(readFile(spare / "case.json"));
  prefixPaths(json, spare.lexically_relative(path).string() + "/", false);
  write("case.json", json.dump(1));

  // What went with an earlier result would mislead.
  for (const fs::path &entry : entriesOfCase(path))
    if (entry.filename() != "case.json")
      fs::remove_all(entry);
  writeCase(path, kase);
  fs::remove_all(spares);
}

} // namespace trisect::reducer
