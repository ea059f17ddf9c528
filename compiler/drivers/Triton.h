#pragma once

#include "compiler/drivers/Toolchain.h"
#include "compiler/drivers/WorkerPool.h"

namespace trisect {

/// One installation of Triton. Many threads may use it at once.
class Triton {
public:
  struct Job {
    const Case &kase;
    std::string target;
    /// The stored stage to start from; nothing for kernel.py.
    std::optional<Stage> from;
    Stage until = Stage::Ptx;
    /// Whether it may run in a process that has compiled other kernels.
    bool mayShare = false;
  };

  struct Output {
    CompileResult result;
    /// The ptxas that this Triton would run next, and its flags. Empty unless asked for.
    std::vector<std::string> ptxas;
  };

  /// The command has no arguments.
  explicit Triton(const Command &python);

  Output compile(const Job &job, bool findsPtxas);
  PassTrace trace(const Job &job, bool withLlvmPasses);
  FinishedLowering finishLowering(const Job &job, size_t passesToRun);
  PassRun runPasses(const Job &job, const std::vector<size_t> &leftOut);
  Series runNamedPasses(const Job &job, const NamedPasses &named);
  std::vector<std::string> pipeline(const Job &job);
  std::optional<std::string> reprint(const Job &job, MlirSyntax syntax);
  std::map<uint32_t, AxisClaim> axisClaims(const Job &job);
  bool hasOnlyKernels(const Job &job);
  std::string backtrace(const Job &job);

private:
  WorkerPool workers;
  double seconds;
};

} // namespace trisect
