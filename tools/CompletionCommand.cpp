// The script for each shell. None names a command or a flag: at each Tab it asks `trisect
// complete`, so a saved script stays right after an upgrade. CompletionAnswer.cpp describes the
// answer.
#include "oracle/Verdict.h"
#include "support/Error.h"
#include "tools/Subcommand.h"

namespace trisect {
namespace {

constexpr std::string_view bashScript = R"script(_trisect() {
  local words answer line=${COMP_LINE:0:COMP_POINT}
  # COMP_WORDS splits at = and :, so the line is split again. The dot keeps an empty last word.
  read -a words <<<"$line."
  words[-1]=${words[-1]%.}
  mapfile -t answer < <("${1/#\~\//$HOME/}" complete -- "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
  words)
    answer=("${answer[@]:1}")
    COMPREPLY=("${answer[@]%%$'\t'*}")
    ;;
  files) compopt -o default ;;
  folders) compopt -o dirnames ;;
  programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
  esac
}
complete -F _trisect trisect
)script";

constexpr std::string_view zshScript = R"script(#compdef trisect
_trisect() {
  local program=${(Q)words[1]}
  local -a answer choices
  answer=("${(@f)$(${program/#\~\//$HOME/} complete -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" \
    2>/dev/null)}")
  compset -P 1 '--*='
  case $answer[1] in
  words)
    choices=("${(@)answer[2,-1]/$'\t'/:}")
    _describe trisect choices
    ;;
  files) _files ;;
  folders) _files -/ ;;
  programs) _command_names -e ;;
  esac
}
# From a folder in fpath, this file is itself the function that completes.
if [[ $funcstack[1] == _trisect ]]; then
  _trisect "$@"
else
  compdef _trisect trisect
fi
)script";

constexpr std::string_view fishScript = R"script(function __trisect_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -e words[1]
    set -l answer ($program complete -- $words "$word" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    set -l value (string replace -r -- '^--[^=]*=' '' "$word")
    switch "$answer[1]"
        case words
            string join \n -- "$flag"$answer[2..-1]
        case files
            # For a command that it doesn't know, fish offers files.
            string join \n -- "$flag"(complete -C "__trisect_file $value")
        case folders
            string join \n -- "$flag"(__fish_complete_directories "$value")
        case programs
            string join \n -- "$flag"(complete -C "$value")
    end
end
complete -c trisect -f -a '(__trisect_complete)'
)script";

class CompletionCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    flags.push_back({"SHELL", "bash|zsh|fish", &shell, "The shell", true});
  }

  int run() override {
    fmt::print("{}", script());
    return exitAgree;
  }

private:
  std::string_view script() const {
    if (shell == "bash")
      return bashScript;
    if (shell == "zsh")
      return zshScript;
    if (shell == "fish")
      return fishScript;
    throw BadInput({"SHELL"}, fmt::format("'{}' is not bash, zsh or fish", shell));
  }

  std::string shell;
};

} // namespace

std::unique_ptr<Subcommand> makeCompletionCommand() {
  return std::make_unique<CompletionCommand>();
}

} // namespace trisect
