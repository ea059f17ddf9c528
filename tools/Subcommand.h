// What a command of `trisect` is made of. To add one, write a file with a Subcommand and a function
// that makes it, and name both in Subcommands.def. Only Main.cpp sees CLI11.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace trisect {

struct Flag {
  /// A `bool` takes no value. A list takes one value each time that the flag is given; as a
  /// positional, it takes all that are left.
  using Target = std::variant<bool *, std::string *, std::optional<std::string> *, unsigned *,
                              uint64_t *, double *, std::vector<std::string> *>;

  /// Such as `--out`, or `CASE` for a positional.
  std::string name;
  /// What the help calls its value, such as `DIR`. Completion goes by it too, and takes words in
  /// lower case, such as `auto|gpu|cpu`, for the choices.
  std::string valueName;
  Target target;
  std::string help;
  bool isRequired = false;
  /// The heading that the help puts it under.
  std::string group = "Options";
};

using Flags = std::vector<Flag>;

inline void addGroup(Flags &flags, const std::string &heading, Flags members) {
  for (Flag &flag : members)
    flags.emplace_back(std::move(flag)).group = heading;
}

inline constexpr const char *forGitHelp =
    "Exit with 128 in place of 2, which stops `git bisect run`";

class Subcommand {
public:
  virtual ~Subcommand() = default;

  /// Every command also has `--help` and `--for-git`.
  virtual void declare(Flags &flags) = 0;
  /// Returns the exit status. BadInput is printed and gives 2, and Unsupported gives 125.
  virtual int run() = 0;
};

#define TRISECT_SUBCOMMAND(name, make, summary, footer) std::unique_ptr<Subcommand> make();
#include "tools/Subcommands.def"
#undef TRISECT_SUBCOMMAND

} // namespace trisect
