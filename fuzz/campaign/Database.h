// Records in a SQLite file. docs/fuzz.md describes the tables.
#pragma once

#include "fuzz/campaign/Records.h"
#include "fuzz/campaign/Sqlite.h"

namespace trisect::fuzz {

/// Raise it with any change to the tables, and read the older ones still.
inline constexpr int databaseFormatVersion = 2;

/// Its functions throw BadInput, as for a full disk, or a file that is something else or newer.
class Database {
public:
  Database(const fs::path &path, bool mayCreate);

  Records load();
  /// Stores all of it or none, in the newest format. Files are written only for findings that have
  /// unsaved ones.
  void save(const Records &records);

private:
  void loadRuns(Records &records);
  void loadFindings(Records &records);
  void loadSecondFormat(Records &records);
  int64_t ask(const char *sql);
  void saveRun(const Run &run);
  void saveFinding(const Finding &finding);
  [[noreturn]] void refuse(std::string_view cause) const;

  Sqlite sqlite;
};

} // namespace trisect::fuzz
