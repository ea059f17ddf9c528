// What every reduction has around its search: a clock, a folder, and the answers kept there.
#pragma once

#include "reducer/output/Folder.h"
#include "reducer/search/Minimiser.h"
#include "reducer/search/Options.h"

#include <chrono>

namespace trisect::reducer {

class Workspace {
public:
  Workspace(const Case &kase, const Toolchain &toolchain, const ReduceOptions &options);

  bool isOutOfTime() const;
  void report(std::string_view step, size_t operations, size_t tests) const;
  /// Throws BadInput if the folder holds the answers to another question about this start.
  /// `formerQuestion` is how an earlier release put the same one.
  void claim(const Case &start, const std::string &question,
             const std::string &formerQuestion = "");

  /// Those that the folder keeps under this name.
  Answers answersFor(std::string_view search) const;

  struct Search {
    std::function<bool(const Case &)> seemsToFail;
    /// Makes the candidate the result, if it fails in every way as the start does.
    std::function<bool(const Case &)> confirm;
    int guiltyLine = 0;
    std::optional<Dim3> guiltyBlock;
  };
  /// Fills in the result's status and counts, and returns the smallest case that was confirmed.
  std::optional<Case> minimise(const Draft &start, const Search &search);

  /// Adds a file that goes with the case.
  void write(const std::optional<NamedText> &file);
  ReduceResult finish() &&;

  /// Nothing if nothing is to be written.
  std::optional<Folder> folder;
  ReduceResult result;

private:
  double seconds() const;

  const ReduceOptions &options;
  std::chrono::steady_clock::time_point began = std::chrono::steady_clock::now();
  CommandInputs inputs;
  CommandInputs::State inputsAtFirst;
  FileSet besides;
  bool wasFinishedBefore = false;
};

/// Those who get a report have the tools by name, but not in the user's folders.
ToolchainOptions byNamesAlone(ToolchainOptions tools);

} // namespace trisect::reducer
