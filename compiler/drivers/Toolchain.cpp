#include "compiler/drivers/Toolchain.h"

#include "compiler/drivers/Llc.h"
#include "compiler/drivers/Ptxas.h"
#include "compiler/drivers/Releases.h"
#include "compiler/drivers/Triton.h"
#include "compiler/ptx/Directives.h"
#include "support/Pattern.h"

namespace trisect {
namespace {

void requireStage(const Case &kase, Stage stage, std::string_view tool) {
  if (!kase.compiled.stages.contains(stage))
    throw BadInput({kase.origin},
                   fmt::format("{} needs the {} stage, which this case lacks; --triton makes it",
                               tool, nameOf(stage)));
}

/// The version that Triton gave the case, else one that has all that Triton writes for the target.
unsigned ptxVersionFor(const Case &kase, const std::string &target) {
  auto stored = kase.compiled.stages.find(Stage::Ptx);
  unsigned least = targetNamed(target).ptxVersion;
  if (auto option = kase.options.find("ptx_version"); option != kase.options.end())
    if (unsigned asked = 0; llvm::to_integer(option->second, asked))
      least = std::max(least, asked);
  if (stored == kase.compiled.stages.end())
    return least;
  return std::max(least, ptx::versionOf(stored->second.text).value_or(0));
}

/// What a ptxas says that it can read, if it has refused a later version.
std::optional<unsigned> newestPtxKnown(const std::optional<CompileFailure> &failure) {
  static const Pattern known("current version is '?([0-9]{1,2})\\.([0-9])");
  if (auto groups = failure ? known.find(failure->message) : std::nullopt)
    return std::stoul((*groups)[1].str() + (*groups)[2].str());
  return std::nullopt;
}

std::string recordedRelease(const Case &kase) {
  auto tool = kase.compiled.tools.find("triton");
  return tool == kase.compiled.tools.end() ? "" : tool->second;
}

/// A case may not have a tool open files, as `extern_libs`, `ptx_options` and plugins could.
void refusePaths(const Case &kase) {
  auto refuse = [&](std::string_view kind, const std::string &name) {
    throw BadInput({kase.origin},
                   fmt::format("the {} {} names a path: give --triton to allow it", kind, name));
  };
  for (const auto &[option, value] : kase.options)
    if (value.find('/') != std::string::npos)
      refuse("option", option);
  for (const auto &[variable, value] : kase.environment)
    if (value.find('/') != std::string::npos || variable.find("PATH") != std::string::npos)
      refuse("variable", variable);
}

/// The latest of the case's stages that comes before this one.
Stage stageBefore(const Case &kase, Stage stage) {
  auto next = kase.compiled.stages.lower_bound(stage);
  if (next == kase.compiled.stages.begin())
    throw BadInput({kase.origin}, fmt::format("the case has no stage before {}", nameOf(stage)));
  return std::prev(next)->first;
}

std::optional<CompileFailure> checkLaunch(const CompileResult &result) {
  uint64_t mostSharedBytes = targetNamed(result.target).sharedBytesOnAnyGpu();
  const Compiled &compiled = result.compiled;
  if (compiled.sharedBytes <= mostSharedBytes)
    return std::nullopt;
  return CompileFailure{CompileFailure::Kind::Rejected, Stage::Gpu, frontEndPass,
                        fmt::format("the kernel needs {} bytes of shared memory, and may have no "
                                    "more than {}",
                                    *compiled.sharedBytes, mostSharedBytes),
                        "out of shared memory"};
}

} // namespace

Case CompileResult::appliedTo(Case kase) const {
  kase.compiled = compiled;
  kase.compiled.failure = failure;
  kase.target = target;
  kase.environment.insert(inheritedVariables.begin(), inheritedVariables.end());
  kase.observed.reset();
  // A Triton that lacks this option always flushes, which the oracle must allow.
  if (std::ranges::count(unusedOptions, "enable_reflect_ftz"))
    kase.options.erase("enable_reflect_ftz");
  return kase;
}

struct Toolchain::Tools {
  Triton &tritonFor(const Case &kase);
  Triton::Job job(const Case &kase, std::optional<Stage> from, Stage until) const {
    return {kase, options.target.value_or(kase.target), from, until};
  }
  CompileResult run(const Case &kase, std::optional<Stage> from, Stage until,
                    bool mayShare = false);
  CompileResult runWhole(const Case &kase, Stage until, bool mayShare);
  void assemble(const Case &kase, CompileResult &result, std::vector<std::string> tritonsCommand,
                std::optional<unsigned> optimisationLevel);
  const Ptxas &ptxasNamed(const std::string &name);

  ToolchainOptions options;
  std::optional<Llc> llc;
  std::mutex mutex;
  /// By the name that each was asked for.
  std::map<std::string, Triton> tritons;
  std::map<std::string, Ptxas> assemblers;
};

Triton &Toolchain::Tools::tritonFor(const Case &kase) {
  std::string name = options.triton.value_or(recordedRelease(kase));
  // Only the user may name a program to run; a case may name no more than a release.
  if (!options.triton && !isReleaseName(name))
    throw BadInput({kase.origin}, "the case names no release of Triton: give --triton");
  if (!options.triton)
    refusePaths(kase);
  std::lock_guard lock(mutex);
  if (auto known = tritons.find(name); known != tritons.end())
    return known->second;
  return tritons.try_emplace(name, pythonFor(name, options)).first->second;
}

CompileResult Toolchain::Tools::run(const Case &kase, std::optional<Stage> from, Stage until,
                                    bool mayShare) {
  Triton::Output output{{kase.compiled, options.target.value_or(kase.target)}};
  CompileResult &result = output.result;
  if (!targetNamed(result.target).vendor.canLaunch()) {
    if (llc || options.ptxas)
      throw BadInput(
          {llc ? "--llc" : "--ptxas"},
          fmt::format("that is for PTX, which the target {} doesn't have", result.target));
    until = std::min(until, Stage::Amdgcn);
  }
  Stage tritonsLast = std::min(until, llc ? Stage::Llir : Stage::Ptx);
  Triton::Job work = job(kase, from, tritonsLast);
  work.mayShare = mayShare;
  if (from < tritonsLast)
    output = tritonFor(kase).compile(work, until == Stage::Gpu);
  else
    std::erase_if(result.compiled.stages, [&](const auto &entry) { return entry.first > from; });
  result.compiled.tools.erase("ptxas");

  bool runsLlc = llc && !result.failure && from < Stage::Ptx && until >= Stage::Ptx;
  if (runsLlc) {
    // The stored PTX says nothing of what the ptxas of another release can read.
    llc->compile(result, ptxVersionFor(from < tritonsLast ? Case() : kase, result.target), kase);
  }
  if (!result.failure && until == Stage::Gpu)
    assemble(kase, result, output.ptxas, std::nullopt);
  // The version of llc's PTX is trisect's choice, so it gives way to an older ptxas.
  if (std::optional<unsigned> newest = runsLlc ? newestPtxKnown(result.failure) : std::nullopt) {
    llc->compile(result, *newest, kase);
    if (!result.failure)
      assemble(kase, result, output.ptxas, std::nullopt);
  }
  return std::move(result);
}

void Toolchain::Tools::assemble(const Case &kase, CompileResult &result,
                                std::vector<std::string> tritonsCommand,
                                std::optional<unsigned> optimisationLevel) {
  bool usesTritons = !tritonsCommand.empty() || options.triton ||
                     (options.target && isReleaseName(recordedRelease(kase)));
  // Each release has flags of its own, which another ptxas must get too.
  if (tritonsCommand.empty() && (usesTritons || findRelease(recordedRelease(kase))))
    tritonsCommand =
        tritonFor(kase).compile(job(result.appliedTo(kase), Stage::Ptx, Stage::Ptx), true).ptxas;

  std::vector<std::string> flags;
  if (tritonsCommand.empty() && !options.triton)
    refusePaths(kase);
  if (tritonsCommand.empty())
    flags = ptxasFlagsFor(kase);
  else
    flags.assign(tritonsCommand.begin() + 1, tritonsCommand.end());
  if (optimisationLevel)
    flags.push_back(fmt::format("-O{}", *optimisationLevel));

  if (options.ptxas || tritonsCommand.empty())
    return ptxasNamed(options.ptxas.value_or("ptxas")).assemble(result, flags);
  if (!usesTritons && findProgram("ptxas")) {
    ptxasNamed("ptxas").assemble(result, flags);
    if (!result.failure || result.failure->kind != CompileFailure::Kind::Unreadable)
      return;
    result.failure.reset();
  }
  ptxasNamed(tritonsCommand.front()).assemble(result, flags);
}

const Ptxas &Toolchain::Tools::ptxasNamed(const std::string &name) {
  std::lock_guard lock(mutex);
  return assemblers.try_emplace(name, name, options.limits).first->second;
}

Toolchain::Toolchain(ToolchainOptions options) : tools(std::make_unique<Tools>()) {
  if (options.target)
    targetNamed(*options.target);
  if (options.llc)
    tools->llc.emplace(*options.llc, options.limits);
  if (options.ptxas)
    tools->assemblers.try_emplace(*options.ptxas, *options.ptxas, options.limits);
  if (options.triton && !isReleaseName(*options.triton) && !findProgram(*options.triton))
    throw BadInput({*options.triton}, "this is neither a release, such as 3.4.0, nor a Python");
  tools->options = std::move(options);
}

Toolchain::~Toolchain() = default;

const ToolchainOptions &Toolchain::options() const { return tools->options; }

CompileResult Toolchain::compile(const Case &kase) {
  // For bare IR, which names no release, the flag only says what the IR is for.
  bool retargets = options().target && (*options().target != kase.target || kase.python ||
                                        !recordedRelease(kase).empty());
  if (!options().triton && !retargets) {
    if (!options().llc && !options().ptxas)
      return {kase.compiled, kase.target, "", kase.compiled.failure};
    Stage from = tools->llc ? Stage::Llir : Stage::Ptx;
    if (kase.targetModel().vendor.canLaunch())
      requireStage(kase, from, tools->llc ? "llc" : "ptxas");
    return tools->run(kase, from, options().ptxas ? Stage::Gpu : Stage::Ptx);
  }
  return tools->runWhole(kase, Stage::Gpu, false);
}

CompileResult Toolchain::compileQuickly(const Case &kase) {
  return tools->runWhole(kase, Stage::Ptx, true);
}

CompileResult Toolchain::Tools::runWhole(const Case &kase, Stage until, bool mayShare) {
  std::optional<Stage> from;
  if (!kase.python && kase.compiled.stages.empty())
    throw BadInput({kase.origin}, "the case has neither Python nor a stage for Triton to compile");
  if (!kase.python)
    from = kase.compiled.stages.begin()->first;
  CompileResult result = run(kase, from, until, mayShare);
  if (!result.failure)
    result.failure = checkLaunch(result);
  return result;
}

CompileResult Toolchain::assemble(const Case &kase, std::optional<unsigned> optimisationLevel) {
  requireStage(kase, Stage::Ptx, "ptxas");
  CompileResult result{kase.compiled, kase.target};
  tools->assemble(kase, result, {}, optimisationLevel);
  return result;
}

CompileResult Toolchain::compileFrom(const Case &kase, Stage from, Stage until) {
  requireStage(kase, from, "this compile");
  return tools->run(kase, from, until);
}

CompileResult Toolchain::compilePython(const Case &kase, Stage until) {
  return tools->run(kase, std::nullopt, until);
}

bool Toolchain::hasTritonFor(const Case &kase) const {
  return (options().triton && !isReleaseName(*options().triton)) ||
         findRelease(options().triton.value_or(recordedRelease(kase)));
}

bool Toolchain::installTritonFor(const Case &kase) {
  if (options().triton || !isReleaseName(recordedRelease(kase)) || hasTritonFor(kase))
    return false;
  installRelease(recordedRelease(kase), options().announce);
  return true;
}

PassTrace Toolchain::passes(const Case &kase, Stage stage) {
  return tools->tritonFor(kase).trace(tools->job(kase, stageBefore(kase, stage), stage), false);
}

PassTrace Toolchain::llvmPasses(const Case &kase) {
  requireStage(kase, Stage::Ttgir, "tracing LLVM's passes");
  PassTrace trace = tools->tritonFor(kase).trace(tools->job(kase, Stage::Ttgir, Stage::Llir), true);
  std::erase_if(trace.snapshots,
                [](const PassSnapshot &each) { return each.form != IrForm::Llvm; });
  return trace;
}

FinishedLowering Toolchain::finishLowering(const Case &kase, size_t index) {
  requireStage(kase, Stage::Ttgir, "lowering");
  return tools->tritonFor(kase).finishLowering(tools->job(kase, Stage::Ttgir, Stage::Llir),
                                               index + 1);
}

PassRun Toolchain::runPasses(const Case &kase, Stage stage, const std::vector<size_t> &leftOut) {
  return tools->tritonFor(kase).runPasses(tools->job(kase, stageBefore(kase, stage), stage),
                                          leftOut);
}

Series Toolchain::runNamedPasses(const Case &kase, const Snapshot &input,
                                 const NamedPasses &named) {
  // Triton parses its LLVM dialect as it does layout IR.
  Stage from = std::min(input.stage, Stage::Ttgir);
  Case given = kase;
  given.compiled.stages = {{from, input.ir}};
  Series series = tools->tritonFor(kase).runNamedPasses(
      tools->job(given, from, tools->llc ? Stage::Llir : Stage::Ptx), named);
  if (tools->llc && series.compiled.stages.contains(Stage::Llir)) {
    given.compiled = series.compiled;
    CompileResult result = tools->run(given, Stage::Llir, Stage::Ptx);
    series.compiled = result.appliedTo(given).compiled;
    if (!result.failure)
      series.snapshots.push_back(
          {Stage::Ptx, result.compiled.stages.at(Stage::Ptx), nvidiaVendor.codegenPass});
  }
  series.compiled.stages.clear();
  return series;
}

std::vector<std::string> Toolchain::pipeline(const Case &kase) {
  std::optional<Stage> from;
  if (!kase.python)
    from = kase.compiled.stages.begin()->first;
  return tools->tritonFor(kase).pipeline(tools->job(kase, from, Stage::Llir));
}

std::optional<std::string> Toolchain::reprint(const Case &kase, Stage stage, MlirSyntax syntax) {
  requireStage(kase, stage, "printing");
  return tools->tritonFor(kase).reprint(tools->job(kase, stage, stage), syntax);
}

std::map<uint32_t, AxisClaim> Toolchain::axisClaims(const Case &kase) {
  requireStage(kase, Stage::Ttgir, "the axis analysis");
  return tools->tritonFor(kase).axisClaims(tools->job(kase, Stage::Ttgir, Stage::Ttgir));
}

bool Toolchain::hasOnlyKernels(const Case &kase) {
  return tools->tritonFor(kase).hasOnlyKernels(tools->job(kase, std::nullopt, Stage::Source));
}

std::string Toolchain::backtrace(const Case &kase) {
  std::optional<Stage> from;
  if (!kase.compiled.stages.empty())
    from = kase.compiled.stages.begin()->first;
  return tools->tritonFor(kase).backtrace(tools->job(kase, from, Stage::Ptx));
}

LlcCall Toolchain::llcCall(const Case &kase) {
  requireStage(kase, Stage::Llir, "llc");
  CompileResult result{kase.compiled, options().target.value_or(kase.target)};
  return tools->llc.value().compile(result, ptxVersionFor(kase, result.target), kase);
}

} // namespace trisect
