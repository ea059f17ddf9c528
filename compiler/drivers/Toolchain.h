// The compiler under test: the user's own Triton, llc and ptxas. docs/toolchains.md is the manual.
#pragma once

#include "compiler/drivers/PassTrace.h"
#include "support/Process.h"

namespace trisect {

struct ToolchainOptions {
  /// A release such as `3.4.0`, installed on demand, or a Python that has Triton.
  std::optional<std::string> triton;
  std::optional<std::string> llc;
  std::optional<std::string> ptxas;
  std::optional<std::string> target;
  /// For one compile. A tool that passes the limit of time has hung, which is a crash.
  ProcessLimits limits{120, uint64_t{8} << 30};
  /// Told of a slow step, such as installing a release.
  std::function<void(const std::string &)> announce;
  /// Whether the named Python's own Triton comes before any on PYTHONPATH, as a release's does.
  bool prefersOwnTriton = false;

  bool namesAnything() const { return triton || llc || ptxas || target; }
};

struct CompileResult {
  /// The stages as far as they got.
  Compiled compiled;
  std::string target;
  /// Empty unless ptxas ran.
  std::string cubin;
  std::optional<CompileFailure> failure;
  /// The case's options and variables that this Triton lacks, or whose files this machine does.
  std::vector<std::string> unusedOptions;
  std::vector<std::string> unusedVariables;
  /// The variables of trisect's own environment that Triton obeyed, besides the case's.
  std::map<std::string, std::string> inheritedVariables;

  /// The case with these stages, this failure and this target, and without what a GPU made of the
  /// old ones.
  Case appliedTo(Case kase) const;
};

/// One step of Triton, run pass by pass.
struct PassRun {
  struct Pass {
    std::string name;
    /// With its options, as `triton-opt --pass-pipeline` takes it inside `builtin.module(…)`.
    std::string pipeline;
  };

  CompileResult result;
  /// Those of MLIR's passes that began.
  std::vector<Pass> passes;
};

/// How to make a case's PTX without trisect.
struct LlcCall {
  std::vector<std::string> arguments;
  /// The case's `llir`, respelt for this llc.
  std::string input;
};

/// What Triton's axis analysis claims of a value, along each dim.
struct AxisClaim {
  std::vector<int64_t> contiguity, divisibility, constancy;
};

/// The integer attribute that numbers the loads for `Toolchain::axisClaims`.
inline constexpr const char *axisProbeAttribute = "trisect.probe";

enum class MlirSyntax { Custom, Generic };

/// May be used by many threads at once. Its functions throw BadInput if a tool can't be had, or if
/// the case lacks what the tool would start from, and MachineTrouble if the machine stops a tool.
class Toolchain {
public:
  explicit Toolchain(ToolchainOptions options);
  ~Toolchain();

  const ToolchainOptions &options() const;

  /// Runs the first tool that the options name, and everything after it. Triton starts from
  /// kernel.py, or else from the earliest stage; a target alone means the case's own release.
  /// ptxas runs if it is named or Triton ran. With nothing named, the stored stages come back.
  CompileResult compile(const Case &kase);

  /// As `compile` with a Triton, for one of thousands of kernels: ptxas doesn't run, and the
  /// process may have compiled others, as a user's has. So a failure here should be confirmed by
  /// `compile`.
  CompileResult compileQuickly(const Case &kase);

  /// Assembles the case's PTX, with the named ptxas, else that of the Triton that `compile` runs,
  /// else the one on PATH. That of the case's release, if it is installed, takes over if there is
  /// none on PATH or that one is too old.
  CompileResult assemble(const Case &kase, std::optional<unsigned> optimisationLevel = {});

  /// Compiles the case's own text of `from` onward, and keeps the stages before it. With `until`
  /// at `gpu`, ptxas runs too. Quick enough to call many times a second.
  CompileResult compileFrom(const Case &kase, Stage from, Stage until = Stage::Ptx);

  /// The same from kernel.py, whether or not a Triton is named.
  CompileResult compilePython(const Case &kase, Stage until);

  /// Whether the functions below can run with nothing to install. They use the named Triton, else
  /// the case's own release.
  bool hasTritonFor(const Case &kase) const;
  /// Installs the case's own release. Returns false if that is no news or there is none.
  bool installTritonFor(const Case &kase);

  /// The passes that make `stage` (`ttir`, `ttgir` or `llir`) from the case's stage before it. For
  /// `llir` the last two are `translationPass`, with the unoptimised IR, and `optimisationPass`.
  PassTrace passes(const Case &kase, Stage stage);

  /// What `optimisationPass` stands for: `translationPass`, and then each of LLVM's passes that
  /// changed the module. It takes seconds.
  PassTrace llvmPasses(const Case &kase);

  /// Takes the snapshot at `index` in `passes(kase, Stage::Llir)` on to LLVM IR, leaving out the
  /// later passes that only tidy or optimise.
  FinishedLowering finishLowering(const Case &kase, size_t index);

  /// Makes `stage` from the case's stage before it, without the passes at these places in the step.
  PassRun runPasses(const Case &kase, Stage stage, const std::vector<size_t> &leftOut);

  /// Gives a module of MLIR to the passes, and unless they are `Only`, goes on to PTX. The series
  /// is empty if that would be just the usual compile. Throws Unsupported if this Triton can't do
  /// it.
  Series runNamedPasses(const Case &kase, const Snapshot &input, const NamedPasses &named);

  /// The name of each of MLIR's passes that Triton runs for the case's target and options.
  std::vector<std::string> pipeline(const Case &kase);

  /// A tile stage as Triton prints it after reading it, or nothing if it can't read it.
  std::optional<std::string> reprint(const Case &kase, Stage stage, MlirSyntax syntax);

  /// Of the pointers of each load in the case's `ttgir` that has an `axisProbeAttribute`, by that
  /// number. Empty if Triton can't say, as when it was built without assertions.
  std::map<uint32_t, AxisClaim> axisClaims(const Case &kase);

  /// Whether the case's Python holds nothing but kernels in Triton's language, so that compiling it
  /// runs no code of its own. It is only read.
  bool hasOnlyKernels(const Case &kase);
  /// Where Triton was when it crashed on the case's earliest stage, a frame to a line. Empty if no
  /// signal ended it, or if this machine lets no process trace another.
  std::string backtrace(const Case &kase);
  /// What the named llc is given for the case's `llir`.
  LlcCall llcCall(const Case &kase);

private:
  struct Tools;
  std::unique_ptr<Tools> tools;
};

} // namespace trisect
