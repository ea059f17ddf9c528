// The verdicts of many cases, grouped by signature.
#pragma once

#include "diff/Diff.h"
#include "diff/against/ChangeClass.h"
#include "report/Triage.h"

#include <nlohmann/json_fwd.hpp>

namespace trisect {

/// What is kept of one case's result.
struct BatchEntry {
  /// A case's path, or a variant's settings.
  std::string name;
  /// For a variant of a sweep.
  std::vector<std::pair<std::string, std::string>> settings;
  /// Nothing if the case is bad input, which `message` then describes.
  std::optional<Verdict> verdict;
  std::string signature, summary, message;
  /// As `trisect diff` prints them.
  std::string text, json;
  double seconds = 0;
  /// As in DiffResult.
  std::vector<std::string> unused;
  bool isMachineTrouble = false;
  /// Whether it gives the exit status 1.
  bool fails = false;
  /// Where it stood in its program, and its autotuning config. Empty if that is not known.
  std::string launch;
  /// "2 of the 40 blocks". Empty if the whole grid was checked.
  std::string partOfGrid;
  /// A finding's name in a triage file.
  std::string id;
  /// From the triage file: the signature that it is grouped under, if not its own, and the remarks.
  std::string cause;
  Remarks remarks;

  // These are for a comparison of two toolchains.
  std::optional<ChangeClass> change;
  /// The last stage whose bits were compared. Empty if there was none.
  std::string lastStage;
  /// The greater, the worse within its class.
  double severity = 0;
  /// What JUnit's message says first, if not the summary.
  std::string headline;
};

/// For a later run of the same trisect to read. Nothing if the text is not such an entry.
nlohmann::ordered_json storedForm(const BatchEntry &entry);
std::optional<BatchEntry> readEntry(const nlohmann::ordered_json &stored);

/// Times `run`, and keeps what it returns, or the error that it throws.
BatchEntry makeEntry(std::string name, const std::function<DiffResult()> &run);

/// A sentence, if some case was checked in only a part of its grid.
std::string describePartialGrids(const std::vector<BatchEntry> &entries);

/// Gives each finding its cause and remarks. One that is muted no longer fails.
void applyTriage(std::vector<BatchEntry> &entries, const Triage &triage);

/// The entries of each verdict and signature: findings first, and larger groups before smaller.
std::vector<std::vector<const BatchEntry *>>
groupBySignature(const std::vector<BatchEntry> &entries);

/// 1 for any finding, else 2 for any bad input, else 125 for any case not judged, else 0.
int exitStatusOf(const std::vector<BatchEntry> &entries);

/// As `BatchEntry::launch` has it.
std::string launchOf(const Case &kase);
/// The summary that they share, and then each with its whole message.
std::string listCases(const std::vector<const BatchEntry *> &group);
/// Each sentence on what was not used, with its cases.
std::string describeUnused(const std::vector<BatchEntry> &entries);

/// Findings first. Variants of a sweep are shown as a table, whole.
std::string textReport(const std::vector<BatchEntry> &entries);
nlohmann::ordered_json jsonReport(const std::vector<BatchEntry> &entries);
/// A finding is a failure, bad input an error, and any other case that doesn't agree is skipped.
std::string junitReport(const std::string &suite, const std::vector<BatchEntry> &entries);

} // namespace trisect
