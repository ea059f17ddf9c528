#include "fuzz/campaign/Database.h"

#include "support/Error.h"

#include <algorithm>

namespace trisect::fuzz {
namespace {

/// "Tfuz".
constexpr int64_t applicationId = 0x5466757a;

constexpr const char *firstSchema = R"(
CREATE TABLE runs (
  id TEXT PRIMARY KEY, started TEXT NOT NULL, seed TEXT NOT NULL, toolchain TEXT NOT NULL,
  seconds REAL NOT NULL, discarded INTEGER NOT NULL, problem TEXT NOT NULL);
CREATE TABLE counts (
  run TEXT NOT NULL REFERENCES runs, kind TEXT NOT NULL, name TEXT NOT NULL,
  cases INTEGER NOT NULL, PRIMARY KEY (run, kind, name));
CREATE TABLE findings (
  signature TEXT PRIMARY KEY, quick_signature TEXT NOT NULL, verdict TEXT NOT NULL,
  stage TEXT NOT NULL, message TEXT NOT NULL, toolchain TEXT NOT NULL, status TEXT NOT NULL,
  reported INTEGER NOT NULL, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL,
  hits INTEGER NOT NULL, latest_hits INTEGER NOT NULL, reduction_tried INTEGER NOT NULL);
CREATE TABLE examples (
  signature TEXT NOT NULL REFERENCES findings, program TEXT NOT NULL, outline TEXT NOT NULL);
CREATE TABLE files (
  signature TEXT NOT NULL REFERENCES findings, folder TEXT NOT NULL, path TEXT NOT NULL,
  bytes BLOB NOT NULL, PRIMARY KEY (signature, folder, path));
CREATE TABLE coverage (
  combination TEXT PRIMARY KEY, cases INTEGER NOT NULL, latest_cases INTEGER NOT NULL);
)";

/// What format 2 adds. A run of format 1 has the round of its place, and a finding the scheme 1.
constexpr const char *secondSchema = R"(
CREATE TABLE rounds (
  run TEXT PRIMARY KEY REFERENCES runs, round INTEGER NOT NULL, baseline TEXT NOT NULL);
CREATE TABLE diagnoses (
  signature TEXT PRIMARY KEY REFERENCES findings, scheme INTEGER NOT NULL, fixed_in TEXT NOT NULL);
CREATE TABLE later_signatures (signature TEXT NOT NULL REFERENCES findings, later TEXT NOT NULL);
CREATE TABLE hits (
  signature TEXT NOT NULL REFERENCES findings, round INTEGER NOT NULL, hits INTEGER NOT NULL,
  PRIMARY KEY (signature, round));
PRAGMA user_version = 2;
)";

/// By their `kind` in the table `counts`.
constexpr std::pair<const char *, std::map<std::string, uint64_t> Run::*> countsOfRun[] = {
    {"verdict", &Run::verdicts},
    {"generator", &Run::generators},
    {"difference", &Run::differences},
    {"inherited", &Run::inherited}};

int64_t stored(uint64_t number) { return static_cast<int64_t>(number); }

Count readCount(Sqlite::Row &row) {
  return {static_cast<uint64_t>(row.integer()), static_cast<uint64_t>(row.integer())};
}

bool staysInside(const fs::path &path) {
  return path.is_relative() && path.has_filename() && std::ranges::count(path, "..") == 0;
}

} // namespace

Database::Database(const fs::path &path, bool mayCreate) : sqlite(path, mayCreate) {
  if (mayCreate && ask("SELECT count(*) FROM sqlite_master") == 0)
    sqlite.transaction([&] {
      sqlite.runScript(fmt::format("PRAGMA application_id = {}; {} {}", applicationId, firstSchema,
                                   secondSchema));
    });
  if (ask("PRAGMA application_id") != applicationId)
    refuse("this is not a database of trisect's findings");
  if (int64_t version = ask("PRAGMA user_version"); version < 1 || version > databaseFormatVersion)
    refuse(fmt::format("its format is {}, and this trisect reads only formats 1 to {}", version,
                       databaseFormatVersion));
}

int64_t Database::ask(const char *sql) {
  int64_t answer = 0;
  sqlite.forEachRow(sql, [&](Sqlite::Row &row) { answer = row.integer(); });
  return answer;
}

void Database::refuse(std::string_view cause) const {
  throw BadInput({sqlite.path}, std::string(cause));
}

Records Database::load() {
  Records records;
  sqlite.transaction([&] {
    loadRuns(records);
    loadFindings(records);
    if (ask("PRAGMA user_version") >= 2)
      loadSecondFormat(records);
    sqlite.forEachRow("SELECT combination, cases, latest_cases FROM coverage",
                      [&](Sqlite::Row &row) {
                        Count &count = records.coverage[row.text()];
                        count = readCount(row);
                      });
  });
  return records;
}

void Database::loadRuns(Records &records) {
  std::map<std::string, size_t> places;
  sqlite.forEachRow(
      "SELECT id, started, seed, toolchain, seconds, discarded, problem FROM runs ORDER BY rowid",
      [&](Sqlite::Row &row) {
        Run run{row.text(), row.text(), std::strtoull(row.text().c_str(), nullptr, 10), row.text(),
                row.real()};
        run.discarded = row.integer();
        run.problem = row.text();
        run.round = records.runs.size() + 1;
        places[run.id] = records.runs.size();
        records.runs.push_back(std::move(run));
      });
  sqlite.forEachRow("SELECT run, kind, name, cases FROM counts WHERE run IN (SELECT id FROM runs)",
                    [&](Sqlite::Row &row) {
                      Run &run = records.runs[places.at(row.text())];
                      std::string kind = row.text(), name = row.text();
                      for (const auto &[known, counts] : countsOfRun)
                        if (kind == known)
                          (run.*counts)[name] = row.integer();
                    });
}

void Database::loadFindings(Records &records) {
  sqlite.forEachRow(
      "SELECT signature, quick_signature, verdict, stage, status, message, toolchain, reported, "
      "first_seen, last_seen, hits, latest_hits, reduction_tried FROM findings",
      [&](Sqlite::Row &row) {
        Finding finding{row.text(), row.text()};
        finding.verdict = row.text() == "crash" ? Verdict::Crash : Verdict::Diverges;
        std::optional<Stage> stage = parseStage(row.text());
        auto status = std::ranges::find(statusNames, row.text());
        if (!stage || status == statusNames.end())
          refuse(fmt::format("the finding '{}' has no valid stage or status", finding.signature));
        finding.stage = *stage;
        finding.status = static_cast<Status>(status - statusNames.begin());
        finding.message = row.text();
        finding.toolchain = row.text();
        finding.isReported = row.integer();
        finding.firstSeen = row.text();
        finding.lastSeen = row.text();
        finding.hits = readCount(row);
        finding.wasReduced = row.integer();
        finding.scheme = 1;
        records.findings.emplace(std::string(finding.signature), std::move(finding));
      });
  // The user may have deleted a finding's row, to forget it.
  sqlite.forEachRow("SELECT signature, program, outline FROM examples WHERE signature IN "
                    "(SELECT signature FROM findings) ORDER BY rowid",
                    [&](Sqlite::Row &row) {
                      Finding &finding = records.findings.at(row.text());
                      finding.examples.push_back({row.text(), row.text()});
                    });
  sqlite.forEachRow("SELECT signature, folder, path, bytes FROM files WHERE signature IN "
                    "(SELECT signature FROM findings)",
                    [&](Sqlite::Row &row) {
                      Finding &finding = records.findings.at(row.text());
                      StoredFiles &files =
                          row.text() == "reduced" ? finding.reduced : finding.original;
                      std::string path = row.text();
                      if (!staysInside(path))
                        refuse(fmt::format("the file '{}' is outside its case's folder", path));
                      files[path] = row.text();
                    });
}

void Database::loadSecondFormat(Records &records) {
  sqlite.forEachRow("SELECT run, round, baseline FROM rounds", [&](Sqlite::Row &row) {
    if (auto run = std::ranges::find(records.runs, row.text(), &Run::id);
        run != records.runs.end()) {
      run->round = row.integer();
      run->baseline = row.text();
    }
  });
  auto forEachOfFindings = [&](const char *sql, const auto &read) {
    sqlite.forEachRow(sql, [&](Sqlite::Row &row) {
      if (auto found = records.findings.find(row.text()); found != records.findings.end())
        read(found->second, row);
    });
  };
  forEachOfFindings("SELECT signature, scheme, fixed_in FROM diagnoses",
                    [](Finding &finding, Sqlite::Row &row) {
                      finding.scheme = row.integer();
                      finding.fixedIn = row.text();
                    });
  forEachOfFindings(
      "SELECT signature, later FROM later_signatures ORDER BY rowid",
      [](Finding &finding, Sqlite::Row &row) { finding.laterSignatures.push_back(row.text()); });
  forEachOfFindings("SELECT signature, round, hits FROM hits",
                    [](Finding &finding, Sqlite::Row &row) {
                      uint64_t &hits = finding.hitsInRound[row.integer()];
                      hits = row.integer();
                    });
}

void Database::save(const Records &records) {
  sqlite.transaction([&] {
    if (ask("PRAGMA user_version") == 1)
      sqlite.runScript(secondSchema);
    for (const Run &run : records.runs)
      saveRun(run);
    for (const auto &[signature, finding] : records.findings)
      saveFinding(finding);
    for (const auto &[combination, count] : records.coverage)
      sqlite.run("INSERT INTO coverage VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET cases = ?2, "
                 "latest_cases = ?3",
                 {combination, stored(count.total), stored(count.latest)});
  });
}

void Database::saveRun(const Run &run) {
  sqlite.run("INSERT INTO runs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET "
             "seconds = ?5, discarded = ?6, problem = ?7",
             {run.id, run.started, std::to_string(run.seed), run.toolchain, run.seconds,
              stored(run.discarded), run.problem});
  sqlite.run("REPLACE INTO rounds VALUES (?, ?, ?)", {run.id, stored(run.round), run.baseline});
  for (const auto &[kind, counts] : countsOfRun)
    for (const auto &[name, cases] : run.*counts)
      sqlite.run("INSERT INTO counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET cases = ?4",
                 {run.id, kind, name, stored(cases)});
}

void Database::saveFinding(const Finding &finding) {
  const std::string &signature = finding.signature;
  sqlite.run("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
             {signature, finding.quickSignature, trisect::nameOf(finding.verdict),
              trisect::nameOf(finding.stage), finding.message, finding.toolchain,
              nameOf(finding.status), stored(finding.isReported), finding.firstSeen,
              finding.lastSeen, stored(finding.hits.total), stored(finding.hits.latest),
              stored(finding.wasReduced)});
  sqlite.run("REPLACE INTO diagnoses VALUES (?, ?, ?)",
             {signature, finding.scheme, finding.fixedIn});
  sqlite.run("DELETE FROM later_signatures WHERE signature = ?", {signature});
  for (const std::string &later : finding.laterSignatures)
    sqlite.run("INSERT INTO later_signatures VALUES (?, ?)", {signature, later});
  sqlite.run("DELETE FROM hits WHERE signature = ?", {signature});
  for (auto [round, hits] : finding.hitsInRound)
    sqlite.run("INSERT INTO hits VALUES (?, ?, ?)", {signature, stored(round), stored(hits)});
  sqlite.run("DELETE FROM examples WHERE signature = ?", {signature});
  for (const Example &example : finding.examples)
    sqlite.run("INSERT INTO examples VALUES (?, ?, ?)",
               {signature, example.program, example.outline});
  if (!finding.hasUnsavedFiles)
    return;
  sqlite.run("DELETE FROM files WHERE signature = ?", {signature});
  for (auto [folder, files] :
       {std::pair("original", &finding.original), {"reduced", &finding.reduced}})
    for (const auto &[path, bytes] : *files)
      sqlite.run("INSERT INTO files VALUES (?, ?, ?, ?)",
                 {signature, folder, path, Sqlite::Blob{bytes}});
}

} // namespace trisect::fuzz
