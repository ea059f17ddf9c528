#include "fuzz/campaign/Slurm.h"

#include "support/Error.h"
#include "support/Process.h"

#include <fmt/chrono.h>
#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

namespace trisect::fuzz {
namespace {

// The user's words reach the scripts as arguments, so no shell ever reads them. A job starts in
// the work folder, and returns to where trisect was run.
constexpr const char *shardScript = R"(#!/bin/sh
out=$PWD/$SLURM_ARRAY_TASK_ID
shards=$2
cd -- "$1" || exit 2
shift 2
"$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out"
# Findings are for the merge to judge.
[ $? -le 1 ]
)";

constexpr const char *mergeScript = R"(#!/bin/sh
cd -- "$1" || exit 2
shift
exec "$@"
)";

/// Prints the job's id at once, and another line when sbatch has waited for it. If trisect ends
/// before that, it cancels the job.
constexpr const char *waitingScript = R"("$@" </dev/null | {
  read -r job || exit
  case $job in *\;*) cluster=--clusters=${job#*;} ;; *) cluster= ;; esac
  trap 'scancel ${cluster:+"$cluster"} "${job%%;*}"' TERM
  echo "$job"
  cat >/dev/null
  echo ended
})";

/// For checking known findings, and for a compile or a reduction that runs past the end.
constexpr int spareMinutes = 15;

/// Slurm reads the whole path as a pattern.
std::string logFlag(const fs::path &folder, std::string_view pattern) {
  return fmt::format("--output={}/{}", llvm::join(llvm::split(folder.native(), '%'), "%%"),
                     pattern);
}

/// Whether sbatch's option says where a job may run or whose it is, and not what it needs or when.
bool isForEveryJob(llvm::StringRef option) {
  if (!option.starts_with("--"))
    return llvm::is_contained({"-p", "-A", "-q", "-M", "-C"}, option.take_front(2));
  return llvm::is_contained({"--partition", "--account", "--qos", "--clusters", "--constraint",
                             "--reservation", "--wckey", "--comment", "--export", "--container",
                             "--mail-user", "--mail-type"},
                            option.split('=').first);
}

/// A word that is no option is the value of the one before it.
std::vector<std::string> thoseForEveryJob(const std::vector<std::string> &words) {
  std::vector<std::string> kept;
  bool keeps = false;
  for (const std::string &word : words) {
    if (word.starts_with('-'))
      keeps = isForEveryJob(word);
    if (keeps)
      kept.push_back(word);
  }
  return kept;
}

std::string idFrom(const ProcessResult &result) {
  llvm::StringRef id = llvm::StringRef(result.output).take_while(llvm::isDigit);
  if (id.empty())
    throw BadInput({}, fmt::format("sbatch submitted nothing: {}",
                                   llvm::StringRef(result.errors).trim().str()));
  return id.str();
}

} // namespace

JobArray::JobArray(const fs::path &campaign, Options given) : options(std::move(given)) {
  std::optional<fs::path> found = findProgram("sbatch");
  if (!found)
    throw BadInput({}, "--slurm needs Slurm's sbatch, which is not on PATH");
  program = *found;
  workFolder = fs::absolute(campaign) / "slurm" /
               fmt::format("{:%Y%m%d-%H%M%S}-{}", fmt::gmtime(std::time(nullptr)), getpid());
}

std::vector<fs::path> JobArray::shardFolders() const {
  std::vector<fs::path> folders;
  for (unsigned shard = 1; shard <= options.shards; ++shard)
    folders.push_back(workFolder / std::to_string(shard));
  return folders;
}

std::vector<std::string> JobArray::argumentsFor(const std::string &script,
                                                std::vector<std::string> arguments,
                                                const std::vector<std::string> &words) const {
  arguments.insert(arguments.begin(), {"--parsable", "--chdir=" + workFolder.string()});
  arguments.insert(arguments.end(), {workFolder / script, fs::current_path()});
  llvm::append_range(arguments, words);
  return arguments;
}

std::vector<std::string> JobArray::prepareShards(const std::vector<std::string> &command) const {
  writeFile(workFolder / "shard.sh", shardScript);
  std::vector<std::string> arguments{"--job-name=trisect-fuzz", logFlag(workFolder, "%a.log"),
                                     fmt::format("--array=1-{}", options.shards),
                                     fmt::format("--cpus-per-task={}", options.coresPerShard)};
  if (options.seconds)
    arguments.push_back(
        fmt::format("--time={}", static_cast<int64_t>(*options.seconds / 60) + 1 + spareMinutes));
  llvm::append_range(arguments, options.shardArguments);
  std::vector<std::string> words{std::to_string(options.shards)};
  llvm::append_range(words, command);
  return argumentsFor("shard.sh", std::move(arguments), words);
}

std::string JobArray::submit(const std::vector<std::string> &shardCommand) const {
  return idFrom(runProcess({program, prepareShards(shardCommand)}));
}

void JobArray::run(const std::vector<std::string> &shardCommand,
                   const std::function<void(const std::string &)> &submitted) const {
  std::vector<std::string> arguments = prepareShards(shardCommand);
  arguments.insert(arguments.begin(), {"-c", waitingScript, "sh", program, "--wait"});
  Coprocess sbatch({"/bin/sh", arguments});
  std::optional<std::string> job = sbatch.ask("");
  submitted(idFrom(job ? ProcessResult{.output = *job} : sbatch.stop()));
  // Its status is that of the tasks, whose results the merge will judge.
  sbatch.ask("");
}

std::string JobArray::submitMerge(const std::string &arrayId,
                                  std::vector<std::string> mergeCommand) const {
  writeFile(workFolder / "merge.sh", mergeScript);
  for (const fs::path &shard : shardFolders())
    mergeCommand.push_back(shard);
  std::vector<std::string> arguments{"--job-name=trisect-merge", logFlag(workFolder, "merge.log"),
                                     fmt::format("--time={}", spareMinutes)};
  llvm::append_range(arguments, thoseForEveryJob(options.shardArguments));
  llvm::append_range(arguments, options.mergeArguments);
  // It comes last, since a merge that began sooner would miss shards.
  arguments.push_back("--dependency=afterany:" + arrayId);
  return idFrom(
      runProcess({program, argumentsFor("merge.sh", std::move(arguments), mergeCommand)}));
}

} // namespace trisect::fuzz
