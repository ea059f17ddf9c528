// What a campaign asks of the compiler under test.
#pragma once

#include "diff/Diff.h"
#include "exec/gpu/Gpu.h"
#include "fuzz/campaign/Conduct.h"
#include "fuzz/campaign/Records.h"
#include "fuzz/generators/common/TestProgram.h"

#include <mutex>

namespace trisect::fuzz {

struct Reduced {
  /// The folder that `trisect reduce` would write.
  StoredFiles files;
  /// As in Finding.
  std::string fixedIn;
};

/// Many threads use one at once.
class Examiner {
public:
  virtual ~Examiner() = default;

  /// A stored case, fit to compile. The database may have come from anyone.
  virtual Case load(const StoredFiles &files) { return caseFrom(files); }
  /// As quickly as can be: a wrong value's signature names no pass.
  virtual DiffResult screen(const TestProgram &program) = 0;
  /// The same for a stored case, with no step of the compiler left out.
  virtual DiffResult recheck(const Case &kase) = 0;
  /// As `trisect diff` would.
  virtual DiffResult explain(const Case &kase) = 0;
  /// Throws if the case can't be reduced.
  virtual Reduced reduce(const Case &kase, double seconds) = 0;

  virtual Conduct observe(const TestProgram &, const DiffResult & /*screened*/) { return {}; }
  /// Whether there is a baseline, and it fails on the case as the result does.
  virtual bool baselineFailsToo(const Case &, const DiffResult &) { return false; }
};

/// What `examine` returns, or what stands for its exception: one program that trisect can't cope
/// with must not end the run.
DiffResult attempt(const std::function<DiffResult()> &examine);

bool hasHung(const DiffResult &result);

class ToolchainExaminer final : public Examiner {
public:
  /// Each toolchain must name a Triton. Programs that are right on the CPU go on to the GPU, if
  /// there is one.
  explicit ToolchainExaminer(Toolchain &toolchain, Toolchain *baseline = nullptr,
                             std::optional<GpuDevice> gpu = {})
      : toolchain(toolchain), baseline(baseline), gpu(std::move(gpu)) {}

  /// Python that holds more than kernels is dropped, so the case starts from its first stage.
  Case load(const StoredFiles &files) override;
  DiffResult screen(const TestProgram &program) override;
  DiffResult recheck(const Case &kase) override;
  DiffResult explain(const Case &kase) override;
  Reduced reduce(const Case &kase, double seconds) override;
  Conduct observe(const TestProgram &program, const DiffResult &screened) override;
  bool baselineFailsToo(const Case &kase, const DiffResult &result) override;

  /// For `Setting::layOut`.
  std::optional<std::string> layOut(const Case &kase);

private:
  DiffResult examine(Toolchain &tools, const Case &kase, bool assembles, DiffOptions options);

  Toolchain &toolchain;
  Toolchain *baseline;
  const std::optional<GpuDevice> gpu;
  std::mutex mutex;
  /// By the case's origin and target.
  std::map<std::string, std::optional<std::string>> layoutIr;
};

bool canRun(const GpuDevice &device, const Target &target);

/// The Triton for a campaign that names none. An old llc gets a release of its own time. Otherwise
/// it is that of `python3`, else the newest that is installed, else the newest that trisect knows.
std::string defaultTriton(const ToolchainOptions &options);

} // namespace trisect::fuzz
