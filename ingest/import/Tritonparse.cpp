#include "ingest/import/Tritonparse.h"

#include "support/Digest.h"
#include "support/Nesting.h"

namespace trisect {
namespace {

using Json = JsonField::Json;

/// Python's `json` writes `Infinity`, `-Infinity` and `NaN` bare, which no JSON parser need take.
std::string withNamesQuoted(llvm::StringRef line) {
  std::string quoted;
  bool isInString = false;
  while (!line.empty()) {
    size_t length = isInString && line[0] == '\\' ? 2 : 1;
    isInString ^= line[0] == '"';
    const char *quote = "";
    for (llvm::StringRef name : {"Infinity", "-Infinity", "NaN"})
      if (!isInString && line.starts_with(name)) {
        length = name.size();
        quote = "\"";
      }
    quoted.append(quote).append(line.take_front(length)).append(quote);
    line = line.substr(length);
  }
  return quoted;
}

Json parseLine(llvm::StringRef line) {
  Json json = Json::parse(line.begin(), line.end(), nullptr, false);
  return json.is_discarded() ? Json::parse(withNamesQuoted(line), nullptr, false) : json;
}

/// Whatever is wrong with an event leaves out only its own launch.
PendingLaunch pending(const std::string &kernel, const Place &place, auto read) {
  return {kernel, [place, read] {
            try {
              return read();
            } catch (const PlacedError &error) {
              throw Unsupported(place, error.cause);
            }
          }};
}

} // namespace

bool isTritonparseTrace(llvm::StringRef firstLine) {
  return firstLine.starts_with('{') && firstLine.contains("\"event_type\"");
}

void TraceReader::read(LineReader &trace) {
  Place place{trace.path};
  for (llvm::StringRef line = trace.next(); !line.empty(); line = trace.next()) {
    ++place.line;
    try {
      if (!line.trim().empty())
        readLine(line, place);
    } catch (const Unsupported &error) {
      import.failures.emplace_back("", place.text() + ": " + error.cause);
    } catch (const BadInput &error) {
      import.failures.emplace_back("", error.what());
    }
  }
}

void TraceReader::readLine(llvm::StringRef line, const Place &place) {
  checkNesting(line, place.file, Grammar::Json);
  TraceEvent event{parseLine(line), place};
  // A process that was killed leaves half a line.
  if (!event.json.is_object())
    throw BadInput(place, "this line is not a JSON object");
  std::string type = event.field()["event_type"].text();
  if (type == "compilation")
    addCompilation(event, line);
  else if (type == "launch" && event.json.contains("compilation_metadata"))
    addLaunch(event);
}

void TraceReader::addCompilation(const TraceEvent &event, llvm::StringRef line) {
  JsonField payload = event.field()["payload"];
  std::string kernel = payload["metadata"]["name"].text();
  if (kernel.empty())
    return;
  auto &alike = compilations[payload["metadata"]["hash"].text()];
  if (alike.contains(event.place.file))
    return;
  if (!folder)
    folder.emplace();
  fs::path file = folder->path() / std::to_string(files++);
  writeFile(file, line);
  alike[event.place.file] = {kernel, event.place, file,
                             fingerprint({payload.value.value("file_content", Json()).dump()})};
}

void TraceReader::addLaunch(const TraceEvent &event) {
  Json name = event.json.value("name", Json());
  Launch launch{name.is_string() ? name.get<std::string>() : "", "", essenceOfLaunch(event).dump(),
                event.place};
  try {
    launch.hash = event.field()["compilation_metadata"]["hash"].text();
  } catch (const BadInput &error) {
    import.failures.emplace_back(launch.kernel, error.what());
    return;
  }
  // A training run has each launch at every step, and an autotuner's has it hundreds of times.
  if (seen.insert(event.place.file + '\0' + launch.hash + launch.json).second)
    launches.push_back(std::move(launch));
}

const TraceReader::Compilation *TraceReader::findCompilation(const Launch &launch) const {
  auto alike = compilations.find(launch.hash);
  if (alike == compilations.end())
    return nullptr;
  auto own = alike->second.find(launch.place.file);
  return &(own != alike->second.end() ? own : alike->second.begin())->second;
}

const TraceEvent &TraceReader::load(const Compilation &compilation) {
  if (loaded.first != &compilation)
    loaded = {&compilation, {parseLine(readFile(compilation.file)), compilation.place}};
  return loaded.second;
}

Import TraceReader::finish() {
  std::set<std::string> launched;
  for (const Launch &launch : launches) {
    const Compilation *compilation = findCompilation(launch);
    if (!compilation) {
      import.failures.emplace_back(launch.kernel, launch.place.text() +
                                                      ": the trace doesn't have its compilation");
      continue;
    }
    launched.insert(compilation->stages);
    import.launches.push_back(
        pending(compilation->kernel, launch.place, [this, compilation, &launch] {
          return readLaunch(load(*compilation), {Json::parse(launch.json), launch.place});
        }));
  }
  for (const auto &[hash, alike] : compilations)
    for (const auto &[trace, compilation] : alike)
      if (launched.insert(compilation.stages).second)
        import.launches.push_back(
            pending(compilation.kernel, compilation.place,
                    [this, &compilation] { return makeUpLaunch(load(compilation)); }));
  return std::move(import);
}

} // namespace trisect
