// What a campaign's folder remembers from one run to the next.
#pragma once

#include "corpus/Case.h"
#include "oracle/Verdict.h"

namespace trisect::fuzz {

/// Raise it whenever some failure gets another signature than it had. Each stored finding then has
/// its case run again, and takes the signature that this gives.
inline constexpr int64_t signatureScheme = 2;

enum class Status { New, Known, Fixed };

inline constexpr std::array<std::string_view, 3> statusNames{"new", "known", "fixed"};

inline std::string_view nameOf(Status status) { return statusNames[static_cast<size_t>(status)]; }

/// Over all runs, and in the latest, which is what a merge adds.
struct Count {
  uint64_t total = 0, latest = 0;

  void add(uint64_t more) {
    total += more;
    latest += more;
  }
};

/// A folder's files, by their paths inside it.
using StoredFiles = std::map<std::string, std::string>;

StoredFiles filesOf(const Case &kase);
/// It borrows their bytes.
FileSet toWrite(const StoredFiles &files);
Case caseFrom(const StoredFiles &files);

/// A program that `--replay` makes again.
struct Example {
  std::string program, outline;
};

struct Finding {
  /// The one that it was found with, which is its key and names its folder.
  std::string signature;
  /// What the stored case must give for the finding to count as still there.
  std::string quickSignature;
  Verdict verdict = Verdict::Crash;
  Stage stage = Stage::Source;
  std::string message;
  /// The tools that last showed it, as `describeToolchain` puts them.
  std::string toolchain;

  Status status = Status::New;
  /// Whether a run has ended by telling of this status. What a killed run found stays new.
  bool isReported = false;
  /// As in `Run::started`.
  std::string firstSeen, lastSeen;
  Count hits;
  /// By `Run::round`.
  std::map<uint64_t, uint64_t> hitsInRound;
  /// The simplest few, with unlike outlines: one signature may have several causes.
  std::vector<Example> examples;

  /// Those that its case has given since, for a newer trisect or a reworded crash. The last is the
  /// current one.
  std::vector<std::string> laterSignatures;
  /// The `signatureScheme` of the current one.
  int64_t scheme = signatureScheme;
  /// The later releases that get its reduced case right, as `Triton 3.8.0, Triton 3.9.0`.
  std::string fixedIn;

  StoredFiles original;
  /// Whether reducing was tried. If it failed, `reduced` is empty.
  bool wasReduced = false;
  StoredFiles reduced;
  /// Whether the files differ from what is stored.
  bool hasUnsavedFiles = false;

  bool isOpen() const { return status != Status::Fixed; }
  void setStatus(Status other);
  void addExample(Example example);
  void addHits(uint64_t round, uint64_t count);
  std::vector<std::string> signatures() const;
  const std::string &currentSignature() const {
    return laterSignatures.empty() ? signature : laterSignatures.back();
  }
  void takeSignature(const std::string &current);
  /// Takes the other's case, and all that describes it.
  void takeCaseOf(const Finding &other);
  /// Such as `crash-llir-5f3a9c10d2e4`.
  std::string folderName() const;
};

/// One process's run, or its shard of one.
struct Run {
  std::string id;
  /// In UTC, such as `2026-01-31T02:00:00Z`.
  std::string started;
  uint64_t seed = 0;
  std::string toolchain;
  double seconds = 0;
  /// Cases, by the name of their verdict and of their generator.
  std::map<std::string, uint64_t> verdicts, generators;
  /// Mutants that had undefined behaviour.
  uint64_t discarded = 0;
  /// Why it is incomplete, if it is. Until it ends, this says that it hasn't.
  std::string problem;
  /// From 1. The shards of one run share it.
  uint64_t round = 0;

  /// What `--against` named. Empty if there was no baseline.
  std::string baseline;
  /// Cases, by the first pass or stage in which the baseline made something else of them.
  std::map<std::string, uint64_t> differences;
  /// Cases that the baseline gets wrong too, by their quick signature.
  std::map<std::string, uint64_t> inherited;
};

struct Records {
  /// Oldest first.
  std::vector<Run> runs;
  /// By signature.
  std::map<std::string, Finding> findings;
  /// The cases that had each combination.
  std::map<std::string, Count> coverage;

  /// What was reported as new is now known, and the latest counts start again. Returns the round
  /// that begins.
  uint64_t beginRun();
  /// Zero before the first run.
  uint64_t lastRound() const;
  /// The one that has or had the signature. Null if there is none.
  Finding *find(const std::string &signature);
};

} // namespace trisect::fuzz
