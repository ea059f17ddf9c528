#include "oracle/Verdict.h"
#include "support/Cleanup.h"
#include "support/Limits.h"
#include "tools/Subcommand.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/ranges.h>

#include <csignal>
#include <span>

#include <fcntl.h>

namespace trisect {
namespace {

/// What stops `git bisect run`.
constexpr int exitAbortsBisect = 128;

CLI::Option *addFlag(CLI::App &app, const Flag &flag) {
  return std::visit(
      [&]<typename Value>(Value *target) {
        if constexpr (std::is_same_v<Value, bool>) {
          return app.add_flag(flag.name, *target, flag.help);
        } else if constexpr (std::is_same_v<Value, std::optional<std::string>>) {
          return app.add_option_function<std::string>(
              flag.name, [target](const std::string &value) { *target = value; }, flag.help);
        } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
          return app.add_option(flag.name, *target, flag.help)
              ->allow_extra_args(!flag.name.starts_with('-'));
        } else {
          return app.add_option(flag.name, *target, flag.help);
        }
      },
      flag.target);
}

CLI::App *addCommand(CLI::App &app, const char *name, const std::string &summary,
                     const std::string &footer) {
  return app.add_subcommand(name, summary)
      ->footer(footer.substr(footer.find_first_not_of('\n')))
      ->group(summary.empty() ? "" : "Commands");
}

int parseAndRun(int count, char **words) {
  CLI::App app("Runs a Triton kernel on the CPU at every stage of its compilation, and says where "
               "the compiler went wrong.",
               "trisect");
  app.set_version_flag("--version", "trisect " TRISECT_VERSION);
  app.require_subcommand(0, 1);
  app.footer(R"(Examples:
  trisect capture --out cases -- python script.py
  trisect diff cases
  trisect reduce cases/my_kernel-0123456789 --out repro

Each command has its own --help. docs/triage.md goes from a script to a bug report.)");
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");

  std::vector<std::pair<CLI::App *, std::unique_ptr<Subcommand>>> commands;
#define TRISECT_SUBCOMMAND(name, make, summary, ending)                                            \
  commands.emplace_back(addCommand(app, name, summary, ending), make());
#include "tools/Subcommands.def"
#undef TRISECT_SUBCOMMAND
  for (auto &[parser, command] : commands) {
    // Declaring every command's flags would take longer than a small case does.
    if (std::find(words + 1, words + count, parser->get_name()) == words + count)
      continue;
    Flags flags;
    command->declare(flags);
    for (const Flag &flag : flags)
      addFlag(*parser, flag)
          ->type_name(flag.valueName)
          ->required(flag.isRequired)
          ->group(flag.group);
    parser->add_flag("--for-git")->description(forGitHelp);
  }

  try {
    app.parse(count, words);
  } catch (const CLI::Success &request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError &) {
    // CLI11's own message has them backward.
    throw BadInput({}, fmt::format("not expected: {} (--help lists the arguments)",
                                   fmt::join(app.remaining(true), " ")));
  } catch (const CLI::ParseError &error) {
    throw BadInput({}, fmt::format("{} (--help lists the arguments)", error.what()));
  }
  for (auto &[parser, command] : commands)
    if (parser->parsed())
      return command->run();
  fmt::print(stderr, "{}", app.help());
  return exitBadInput;
}

int runReportingErrors(int count, char **words) {
  try {
    int status = parseAndRun(count, words);
    if (std::fflush(stdout) != 0 || std::ferror(stdout))
      throw BadInput({}, "can't write to standard output");
    return status;
  } catch (const Unsupported &error) {
    fmt::print(stderr, "trisect: unsupported: {}\n", error.what());
    return exitNotJudged;
  } catch (const std::bad_alloc &) {
    fmt::print(stderr, "trisect: unsupported: {}\n", outOfMemory().what());
    return exitNotJudged;
  } catch (const std::exception &error) {
    fmt::print(stderr, "trisect: {}\n", error.what());
    return exitBadInput;
  }
}

/// A file opened later would take a closed stream's number, and be passed on as that stream.
void fillClosedStreams() {
  for (int stream = 0; stream < 3; ++stream)
    // A report that nobody gets must still fail to be written.
    if (fcntl(stream, F_GETFD) < 0)
      open("/dev/null", stream == 1 ? O_RDONLY : O_RDWR);
}

/// Read from the words themselves, since it must also hold when they can't be parsed.
bool isForGit(std::span<char *> words) {
  auto end = std::ranges::find(words, std::string_view("--"));
  return std::find(words.begin(), end, std::string_view("--for-git")) != end;
}

} // namespace
} // namespace trisect

int main(int count, char **words) {
  using namespace trisect;
  fillClosedStreams();
  enforceMemoryLimit();
  cleanUpOnInterrupt();
  // A write past `ulimit -f` then fails with a cause. Unlike SIG_IGN, this is not inherited.
  std::signal(SIGXFSZ, [](int) {});
  // An ignored SIGCHLD would lose the status of every program that trisect runs.
  std::signal(SIGCHLD, SIG_DFL);
  int status = runReportingErrors(count, words);
  return status == exitBadInput && isForGit({words, words + count}) ? exitAbortsBisect : status;
}
