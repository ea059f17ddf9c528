// Reads the traces of one run, a line at a time. A trace may be far larger than memory: what is
// kept is a few hundred bytes for each distinct launch, and each compilation waits in a temporary
// file.
#pragma once

#include "ingest/import/Import.h"
#include "ingest/import/TraceEvent.h"
#include "ingest/logs/LineReader.h"

namespace trisect {

/// Whether the first line of a file is one of the lines of JSON that tritonparse writes.
bool isTritonparseTrace(llvm::StringRef firstLine);

class TraceReader {
public:
  void read(LineReader &trace);
  /// The launches can be read for as long as this object lives.
  Import finish();

private:
  struct Compilation {
    std::string kernel;
    Place place;
    fs::path file;
    /// A digest of its stages.
    std::string stages;
  };
  struct Launch {
    std::string kernel, hash, json;
    Place place;
  };

  void readLine(llvm::StringRef line, const Place &place);
  void addCompilation(const TraceEvent &event, llvm::StringRef line);
  void addLaunch(const TraceEvent &event);
  const Compilation *findCompilation(const Launch &launch) const;
  const TraceEvent &load(const Compilation &compilation);

  std::optional<TemporaryFolder> folder;
  size_t files = 0;
  /// By hash, and then by trace: a launch goes with its own trace's compilation if there is one.
  std::map<std::string, std::map<std::string, Compilation>> compilations;
  std::vector<Launch> launches;
  std::set<std::string> seen;
  Import import;
  /// The compilation that was loaded last, which the next launch is likely to share.
  std::pair<const Compilation *, TraceEvent> loaded;
};

} // namespace trisect
