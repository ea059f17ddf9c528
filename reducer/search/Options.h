// What is asked of a reduction, and what it comes to.
#pragma once

#include "diff/Diff.h"

namespace trisect {

struct SideBySide;

struct ReduceProgress {
  /// The reduction under way.
  std::string_view step;
  size_t before = 0;
  size_t operations = 0;
  size_t tests = 0;
};

struct ReduceOptions {
  unsigned jobs = 1;
  /// After this long, the best case so far is the result. Zero means no limit.
  double seconds = 0;
  /// The folder for the case and the files that go with it. It also lets the same call resume. If
  /// it is empty, nothing is written.
  fs::path out;
  /// Whether to launch on a real GPU, for a fault that only a GPU shows.
  bool gpu = false;
  /// Whether the guilty operation, which `diff` can only guess at, may become another.
  bool letsOpChange = false;
  /// Tools that get the case right, and so must get each candidate right. They outlive the call.
  /// If the case is no finding, it is the change from these tools that is reduced.
  Toolchain *against = nullptr;
  /// Whether any change of bits will do for that, and not only a loss.
  bool wantsSameBits = false;
  /// A shell command that exits with 0 for a case worth keeping, in place of the finding.
  std::optional<std::string> test;
  /// The IR to reduce, in place of the input of the guilty step.
  std::optional<Stage> stage;
  /// The releases of Triton, and Pythons, that the report's table has a row for. If there is no
  /// list, they are those that are installed, and the newest.
  std::optional<std::vector<std::string>> releases = std::vector<std::string>();
  /// Called often, on the caller's thread. Nothing is ever printed.
  std::function<void(const ReduceProgress &)> progress;
  /// Told what is reused, and what is kept aside.
  std::function<void(const std::string &)> announce = [](const std::string &) {};
};

/// A short kernel in Python that fails as the reduced IR does.
struct Example {
  enum class Source { OwnPython, LiftedToTriton, LiftedToGluon };

  /// What `diff` says of it. Its `kase` has the Python, and what that compiles to.
  DiffResult finding;
  Source source = Source::OwnPython;
  /// The lines of the kernel and its helpers, at first and now.
  size_t before = 0, after = 0;
};

struct ReduceResult {
  enum class Status {
    /// No reduction can take anything more away.
    Minimal,
    OutOfTime,
    /// No IR comes before the fault, so the kernel is only cut down to one wrong buffer.
    Sliced,
    /// Not even that can be done, as for a crash of the front end.
    Unchanged,
  };

  Status status = Status::Minimal;
  /// The IR that was reduced, and how many operations it had and has.
  Stage stage = Stage::Source;
  size_t before = 0;
  size_t after = 0;
  size_t tests = 0;
  double seconds = 0;
  /// What `diff` says of the reduced case, which is its `kase`.
  DiffResult finding;
  /// If it is a change that was reduced: what `diff --against` says of the same.
  std::shared_ptr<const SideBySide> comparison;
  /// The fewest of the guilty step's passes that show the fault, if Triton's passes are to blame.
  std::vector<std::string> passes;
  /// The releases in the report's table that get the case right, as `Triton 3.6.0`.
  std::vector<std::string> rightIn;
  std::optional<Example> example;
  /// If a finding has none: a sentence on why.
  std::string whyNoExample;
  /// What was written beside the case, by name.
  std::vector<std::string> files;

  bool keepsLaunch() const { return status == Status::Sliced || status == Status::Unchanged; }
};

} // namespace trisect
