// `trisect complete -- WORD…` says what the last of the words could become, from the table of
// commands and the flags that they declare. Its first line is `files`, `folders`, `programs` or
// `words`. After `words` comes a line for each, with a tab before any description.
#include "compiler/drivers/Releases.h"
#include "fuzz/generators/common/TestProgram.h"
#include "oracle/Verdict.h"
#include "target/Target.h"
#include "tools/Subcommand.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <span>

namespace trisect {
namespace {

struct Entry {
  std::string_view name;
  std::unique_ptr<Subcommand> (*make)();
  std::string_view summary;
};

constexpr Entry entries[] = {
#define TRISECT_SUBCOMMAND(name, make, summary, footer) {name, make, summary},
#include "tools/Subcommands.def"
#undef TRISECT_SUBCOMMAND
};

constexpr std::string_view helpHelp = "Print the help";

/// Gathers the words that start with what has been typed.
class Answer {
public:
  explicit Answer(std::string_view typed) : typed(typed) {}

  void offer(std::string_view word, std::string_view description = {}) {
    if (word.starts_with(typed))
      lines += fmt::format("{}{}{}\n", word, description.empty() ? "" : "\t", description);
  }
  void offerEach(const auto &words) {
    for (std::string_view word : words)
      offer(word);
  }

  std::string words() const { return "words\n" + lines; }
  std::string wordsOrFiles() const { return lines.empty() ? "files\n" : words(); }

private:
  std::string_view typed;
  std::string lines;
};

bool isPositional(const Flag &flag) { return !flag.name.starts_with('-'); }

template <typename... Values> bool holdsAny(const Flag &flag) {
  return (std::holds_alternative<Values *>(flag.target) || ...);
}

std::string completeValue(std::string_view command, const Flag &flag, std::string_view typed) {
  Answer answer(typed);
  const std::string &value = flag.valueName;
  if (value == "DIR")
    return "folders\n";
  if (value == "PROGRAM" && flag.name != "--replay")
    return typed.find('/') == std::string_view::npos ? "programs\n" : "files\n";
  if (value == "RELEASE|PYTHON" || flag.name == "--against") {
    // `bisect` takes a list.
    std::string earlier(typed.substr(0, command == "bisect" ? typed.rfind(',') + 1 : 0));
    for (const std::string &release : installedReleases())
      answer.offer(earlier + release);
    return answer.wordsOrFiles();
  }

  if (!value.empty() && llvm::isLower(value.front())) {
    answer.offerEach(llvm::split(value, '|'));
  } else if (value == "SM") {
    for (const Target &target : modelledTargets())
      answer.offer(target.name);
  } else if (value == "STAGE") {
    for (std::string_view stage : stageNames)
      if (parseStoredStage(stage) || (command == "run" && parseStage(stage) == Stage::Gpu))
        answer.offer(stage);
  } else if (flag.name == "--chip") {
    answer.offerEach(chipNames);
  } else if (flag.name == "--generator") {
    answer.offerEach(fuzz::generatorNames);
  } else if (!holdsAny<unsigned, uint64_t, double>(flag)) {
    return "files\n";
  }
  return answer.words();
}

std::string completeArgument(const Entry &entry, std::span<const std::string> before,
                             std::string_view typed) {
  // What follows `--` is the user's own command.
  if (auto dashes = std::ranges::find(before, "--"); dashes != before.end()) {
    bool isProgram = dashes + 1 == before.end() && typed.find('/') == std::string_view::npos;
    return isProgram ? "programs\n" : "files\n";
  }

  std::unique_ptr<Subcommand> command = entry.make();
  Flags flags;
  command->declare(flags);
  for (const Flag &flag : flags) {
    if (isPositional(flag) || holdsAny<bool>(flag))
      continue;
    if (!before.empty() && before.back() == flag.name)
      return completeValue(entry.name, flag, typed);
    if (typed.starts_with(flag.name + "="))
      return completeValue(entry.name, flag, typed.substr(flag.name.size() + 1));
  }
  auto positional = std::ranges::find_if(flags, isPositional);
  if (positional != flags.end() && !typed.starts_with('-'))
    return completeValue(entry.name, *positional, typed);

  Answer answer(typed);
  for (const Flag &flag : flags)
    if (!isPositional(flag))
      answer.offer(flag.name, flag.help);
  answer.offer("--for-git", forGitHelp);
  answer.offer("--help", helpHelp);
  return answer.words();
}

std::string complete(std::span<const std::string> before, std::string_view typed) {
  Answer answer(typed);
  if (!before.empty()) {
    const Entry *entry = std::ranges::find(entries, before.front(), &Entry::name);
    if (entry != std::end(entries))
      return completeArgument(*entry, before.subspan(1), typed);
  } else if (typed.starts_with('-')) {
    answer.offer("--help", helpHelp);
    answer.offer("--version", "Print the version");
  } else {
    for (const Entry &entry : entries)
      if (!entry.summary.empty())
        answer.offer(entry.name, entry.summary);
  }
  return answer.words();
}

class CompleteCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    flags.push_back({"WORD", "", &words, "The words up to the cursor, after --", true});
  }

  int run() override {
    fmt::print("{}", complete(std::span(words).first(words.size() - 1), words.back()));
    return exitAgree;
  }

private:
  std::vector<std::string> words;
};

} // namespace

std::unique_ptr<Subcommand> makeCompleteCommand() { return std::make_unique<CompleteCommand>(); }

} // namespace trisect
