// What other releases make of a reduced case.
#pragma once

#include "reducer/search/Options.h"

namespace trisect::reducer {

struct SurveyRow {
  enum class Fate { Fails, Passes, Refuses, Other };

  /// "Triton 3.6.0", or "llc 19.1.7".
  std::string name;
  Fate fate = Fate::Other;
  /// For `Other`, what it does instead.
  std::string detail;
  /// Whether the fate is that of the IR, since it doesn't accept the example.
  bool isOfIr = false;
  bool isNewest = false;
  /// Null for the tools under test, and for those that could not be had.
  std::shared_ptr<Toolchain> toolchain;

  bool isFailingOrRight() const { return fate == Fate::Fails || fate == Fate::Passes; }
};

struct Survey {
  /// Oldest first. Empty if none was asked for.
  std::vector<SurveyRow> rows;
  /// A sentence, if the newest release is wanted and is not among them.
  std::string gap;
};

/// Runs the result's example, or else its IR, with each of the options' releases. If the fault is a
/// named llc's, each llc on PATH takes their place.
Survey surveyReleases(const ReduceResult &result, Toolchain &toolchain,
                      const ReduceOptions &options);

} // namespace trisect::reducer
