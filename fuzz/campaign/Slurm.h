// A campaign as a Slurm job array. The nodes must see the same files as this machine.
#pragma once

#include "support/Files.h"

#include <optional>
#include <vector>

namespace trisect::fuzz {

class JobArray {
public:
  struct Options {
    unsigned shards = 1;
    unsigned coresPerShard = 1;
    /// How long each shard searches, if that is known.
    std::optional<double> seconds;
    /// For sbatch, where they overrule trisect's own. The merge also gets those of the shards' that
    /// say where a job may run or whose it is.
    std::vector<std::string> shardArguments, mergeArguments;
  };

  /// The scripts, logs and shards go in a new folder under `campaign`. Throws BadInput if there is
  /// no sbatch.
  JobArray(const fs::path &campaign, Options options);

  const fs::path &folder() const { return workFolder; }
  std::vector<fs::path> shardFolders() const;

  /// Each task runs the words, followed by its `--shard` and `--out`. These return the job's id,
  /// and throw BadInput if sbatch refuses it.
  std::string submit(const std::vector<std::string> &shardCommand) const;
  /// The same, but it passes the id on and then waits. If trisect ends first, the job is cancelled.
  void run(const std::vector<std::string> &shardCommand,
           const std::function<void(const std::string &)> &submitted) const;
  /// Once the array has ended, however it did, runs the words followed by the shards' folders.
  std::string submitMerge(const std::string &arrayId, std::vector<std::string> mergeCommand) const;

private:
  /// These return sbatch's arguments.
  std::vector<std::string> prepareShards(const std::vector<std::string> &command) const;
  std::vector<std::string> argumentsFor(const std::string &script,
                                        std::vector<std::string> arguments,
                                        const std::vector<std::string> &words) const;

  Options options;
  fs::path program, workFolder;
};

} // namespace trisect::fuzz
