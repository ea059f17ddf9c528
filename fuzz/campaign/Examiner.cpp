#include "fuzz/campaign/Examiner.h"

#include "compiler/drivers/Llc.h"
#include "compiler/drivers/Releases.h"
#include "reducer/Reduce.h"

#include <fmt/ranges.h>

namespace trisect::fuzz {
namespace {

const DiffOptions quickly{.stopsAtFirstFinding = true, .findsPass = false, .findsValue = false};

bool startsFromLayouts(const Case &kase) {
  const auto &stages = kase.compiled.stages;
  return !kase.python && !stages.empty() && stages.begin()->first == Stage::Ttgir;
}

/// Those that are installed, and came after the one that compiled the case.
std::vector<std::string> laterReleases(const Case &kase, double seconds) {
  // Each takes a second or two to start, which a short reduction can't spare.
  if (seconds < 20)
    return {};
  auto own = kase.compiled.tools.find("triton");
  std::vector<std::string> releases = installedReleases();
  std::erase_if(releases, [&](llvm::StringRef release) {
    return own == kase.compiled.tools.end() || release.compare_numeric(own->second) <= 0;
  });
  return releases;
}

} // namespace

DiffResult attempt(const std::function<DiffResult()> &examine) {
  try {
    DiffResult result = examine();
    // Its signature lacks the pass, and would pass for a new finding.
    if (result.isMachineTrouble)
      throw MachineTrouble(result.notes.back());
    return result;
  } catch (const MachineTrouble &trouble) {
    return {.verdict = Verdict::Inconclusive,
            .message = trouble.what(),
            .signature = trouble.what(),
            .isMachineTrouble = true};
  } catch (const std::exception &error) {
    const auto *placed = dynamic_cast<const PlacedError *>(&error);
    std::string cause = placed ? placed->cause : error.what();
    return {.verdict = Verdict::Unsupported, .message = cause, .signature = cause};
  }
}

bool hasHung(const DiffResult &result) {
  return result.verdict == Verdict::Crash &&
         result.message == ProcessResult{ProcessResult::Ending::TimedOut}.describeEnding();
}

bool canRun(const GpuDevice &device, const Target &target) {
  // Code for one GPU's own features, as for `sm_90a`, runs on no other.
  return !target.isAmd() &&
         (target.processor.ends_with('a') ? target.architecture == device.computeCapability
                                          : target.architecture <= device.computeCapability);
}

DiffResult ToolchainExaminer::examine(Toolchain &tools, const Case &kase, bool assembles,
                                      DiffOptions options) {
  options.gpu = gpu && canRun(*gpu, kase.targetModel());
  // Then only what is right on the CPU is launched, and that can't hang.
  options.stopsAtFirstFinding |= options.gpu;
  CompileResult compiled = assembles ? tools.compile(kase) : tools.compileQuickly(kase);
  // Triton chose none of a generated program's layouts, so its verifier may refuse them.
  if (const std::optional<CompileFailure> &failure = compiled.failure;
      startsFromLayouts(kase) && failure && failure->kind == CompileFailure::Kind::Unreadable &&
      failure->stage == Stage::Ttgir)
    return {.verdict = Verdict::Rejected,
            .message = failure->message,
            .signature = "refused: " + failure->gist};
  return diffCompiled(compiled.appliedTo(kase), tools, options);
}

Case ToolchainExaminer::load(const StoredFiles &files) {
  Case kase = caseFrom(files);
  // Through such an option, Triton would open a file or run a program.
  std::erase_if(kase.options,
                [](const auto &option) { return option.second.find('/') != std::string::npos; });
  if (kase.python && !toolchain.hasOnlyKernels(kase))
    kase.python.reset();
  return kase;
}

DiffResult ToolchainExaminer::screen(const TestProgram &program) {
  // ptxas takes about as long as all the rest, and seldom refuses what Triton wrote. A launch
  // assembles for itself.
  bool assembles = !gpu && (toolchain.options().ptxas || program.id.isOneIn(8));
  return examine(toolchain, program.kase, assembles, quickly);
}

DiffResult ToolchainExaminer::recheck(const Case &kase) {
  return examine(toolchain, kase, true, quickly);
}

DiffResult ToolchainExaminer::explain(const Case &kase) {
  return examine(toolchain, kase, true, {});
}

Reduced ToolchainExaminer::reduce(const Case &kase, double seconds) {
  TemporaryFolder folder;
  bool needsGpu = gpu && canRun(*gpu, kase.targetModel()) && recheck(kase).stage == Stage::Gpu;
  ReduceResult result = trisect::reduce(kase, toolchain,
                                        {.seconds = seconds,
                                         .out = folder.path(),
                                         .gpu = needsGpu,
                                         .releases = laterReleases(kase, seconds)});
  Reduced reduced{filesOf(result.finding.kase), fmt::to_string(fmt::join(result.rightIn, ", "))};
  for (const std::string &name : result.files)
    reduced.files[name] = readFile(folder.path() / name);
  return reduced;
}

Conduct ToolchainExaminer::observe(const TestProgram &program, const DiffResult &screened) {
  const Case &kase = screened.kase;
  if (kase.compiled.stages.empty())
    return {};
  Conduct conduct{behavioursIn(kase.compiled)};
  // To see each pass's work takes as long as the compile did.
  if (program.id.isOneIn(16))
    conduct.behaviours.merge(passesThatChange(kase, toolchain));
  if (baseline)
    conduct.difference =
        firstDifference(kase, toolchain, baseline->compileQuickly(program.kase), *baseline);
  return conduct;
}

bool ToolchainExaminer::baselineFailsToo(const Case &kase, const DiffResult &result) {
  if (!baseline)
    return false;
  DiffResult other = attempt([&] { return examine(*baseline, kase, true, quickly); });
  // Which instruction is the first to fault depends on how the code is ordered.
  return other.verdict == Verdict::Diverges
             ? result.stage == other.stage && result.kind == other.kind
             : result.quickSignature == other.quickSignature;
}

std::optional<std::string> ToolchainExaminer::layOut(const Case &kase) {
  std::string key = kase.origin + kase.target;
  std::unique_lock lock(mutex);
  if (auto known = layoutIr.find(key); known != layoutIr.end())
    return known->second;
  lock.unlock();
  CompileResult result = toolchain.compile(kase);
  std::optional<std::string> text;
  if (!result.failure && result.compiled.stages.contains(Stage::Ttgir))
    text = result.compiled.stages[Stage::Ttgir].text;
  lock.lock();
  return layoutIr[key] = text;
}

std::string defaultTriton(const ToolchainOptions &options) {
  // Triton 3.1 is built on LLVM 19. The IR of later ones leans on later code generators.
  if (options.llc && std::atoi(Llc(*options.llc, options.limits).version.c_str()) <= 19)
    return "3.1.0";
  constexpr const char *newestKnown = "3.9.0";
  if (std::optional<fs::path> python = findPythonWithTriton())
    return *python;
  std::vector<std::string> releases = installedReleases();
  return releases.empty() ? newestKnown : releases.back();
}

} // namespace trisect::fuzz
