#include "ingest/bare/Judge.h"

#include "compiler/drivers/Lowering.h"
#include "compiler/text/Vocabulary.h"
#include "diff/Signature.h"
#include "ingest/bare/PassNames.h"

#include <set>

namespace trisect {
namespace {

using Kind = NamedPasses::Kind;

constexpr const char *givesLayouts = "convert-triton-to-tritongpu";

/// The ops of the layout dialects, but for the conversion, which every layout pass moves about, and
/// the barriers, which the lowering adds to finished IR too.
std::set<std::string> layoutOpsIn(llvm::StringRef ir) {
  std::set<std::string> names;
  text::Vocabulary used = text::vocabularyOf(ir);
  for (llvm::StringRef op : used.ops) {
    auto [dialect, name] = op.split('.');
    if (llvm::is_contained({"ttg", "ttng", "amdg", "amdgpu", "triton_gpu", "triton_nvidia_gpu"},
                           dialect) &&
        !llvm::is_contained({"convert_layout", "barrier", "cluster_barrier"}, name))
      names.emplace(name);
  }
  return names;
}

/// IR with no case.json, of one stage, and a Triton to compile it.
class Resumer {
public:
  Resumer(const LoadedCase &loaded, Toolchain &toolchain, const DiffOptions &options)
      : loaded(loaded), toolchain(toolchain), options(options) {
    const auto &[stage, ir] = *loaded.kase.compiled.stages.begin();
    input = {stage, loaded.halfLowered.value_or(ir)};
  }

  DiffResult judge() {
    std::optional<NamedPasses> named = loaded.named;
    if (named && named->kind == Kind::Only) {
      if (std::optional<DiffResult> crash = tryNamedPasses(*named))
        return *crash;
      named->kind = Kind::From;
    }
    if (loaded.halfLowered && !named)
      named = {Kind::After, {loweringPassOf(loaded.kase.targetModel())}};
    std::optional<DiffResult> result = named ? resume(*named) : std::nullopt;
    if (!result)
      result = diff(loaded.kase, toolchain, options);
    if (!isResumed && isFinding(result->verdict))
      allowForUnfinishedIr(*result);
    llvm::append_range(result->notes, notes);
    return *result;
  }

private:
  Series run(const NamedPasses &named) {
    return toolchain.runNamedPasses(loaded.kase, input, named);
  }

  std::optional<DiffResult> tryNamedPasses(const NamedPasses &named) try {
    Series series = run(named);
    if (!series.compiled.failure || series.compiled.failure->kind != CompileFailure::Kind::Crash)
      return std::nullopt;
    DiffResult result = diffSeries(loaded.kase, series, options);
    result.notes.emplace_back("Triton ran just the passes that the IR names.");
    return result;
  } catch (const Unsupported &error) {
    notes.push_back(
        fmt::format("The passes that the IR names were not tried alone, for {}.", error.cause));
    return std::nullopt;
  }

  std::optional<DiffResult> resume(const NamedPasses &named) try {
    Series series = run(named);
    isResumed = true;
    if (series.snapshots.empty() && !series.compiled.failure)
      return std::nullopt;
    notes.push_back(fmt::format("Triton's pipeline went on from {} {}.",
                                named.kind == Kind::After ? "after" : "before",
                                nameOfPass(named.passes[0])));
    return diffSeries(loaded.kase, series, options);
  } catch (const Unsupported &error) {
    if (loaded.halfLowered)
      throw;
    notes.push_back(fmt::format(
        "The IR was taken for a whole stage, since trisect has no way of {}.", error.cause));
    mayBeUnfinished = true;
    return std::nullopt;
  }

  /// Triton lowers only what its layout passes have made fit for that. A finished module gains no
  /// new kind of op from them, so one that does, and is then right, was not finished.
  void allowForUnfinishedIr(DiffResult &result) try {
    if (input.stage != Stage::Ttgir || result.stage != Stage::Llir)
      return;
    Series series = run({Kind::After, {givesLayouts}});
    auto lowered = std::ranges::find(series.snapshots, Stage::Llir, &Snapshot::stage);
    if (series.compiled.failure || lowered == series.snapshots.begin())
      return;
    std::set<std::string> own = layoutOpsIn(input.ir.text),
                          finished = layoutOpsIn((lowered - 1)->ir.text);
    bool isUnfinished = mayBeUnfinished || !std::ranges::includes(own, finished);
    if (!isUnfinished || isFinding(diffSeries(loaded.kase, series, {.findsValue = false}).verdict))
      return;
    result.message = fmt::format(
        "the IR is unfinished: as it is, its verdict is {}, but not after Triton's layout passes. "
        "Keep the heading of its dump, or to lower it as it is, add the line "
        "`// RUN: triton-opt --{}`",
        summaryOf(result), loweringPassOf(loaded.kase.targetModel()));
    result.verdict = Verdict::Inconclusive;
    result.stage.reset();
    result.kind.reset();
    result.pass.clear();
    result.origin.reset();
    result.signature = result.quickSignature = signatureOf(result);
  } catch (const Unsupported &) {
    // The finding stands, since nothing speaks against it.
  }

  const LoadedCase &loaded;
  Toolchain &toolchain;
  const DiffOptions &options;
  Snapshot input;
  std::vector<std::string> notes;
  bool isResumed = false, mayBeUnfinished = false;
};

DiffResult judge(const LoadedCase &loaded, Toolchain &toolchain, const DiffOptions &options) {
  const ToolchainOptions &tools = toolchain.options();
  if (loaded.series && !tools.triton && !tools.llc && !tools.ptxas && !options.gpu)
    return diffSeries(loaded.kase, *loaded.series, options);
  const std::map<Stage, NamedText> &stages = loaded.kase.compiled.stages;
  bool isMlir = loaded.halfLowered || (stages.size() == 1 && isTileStage(stages.begin()->first));
  DiffResult result = loaded.isBare && isMlir && tools.triton && !options.gpu
                          ? Resumer(loaded, toolchain, options).judge()
                          : diff(loaded.kase, toolchain, options);
  if (loaded.series)
    result.unused.push_back(loaded.sentenceOnSeries());
  return result;
}

void allowForBufferLimit(DiffResult &result, const LoadedCase &loaded) {
  auto outcome = std::ranges::find(result.stages, Verdict::Undefined, &StageOutcome::verdict);
  if (outcome == result.stages.end() || !loaded.isAtBufferLimit(outcome->fault))
    return;
  const std::string &cause = *loaded.pastBufferLimit;
  *outcome = {.stage = outcome->stage,
              .verdict = Verdict::Unsupported,
              .message = cause,
              .place = outcome->place};
  if (result.verdict != Verdict::Undefined)
    return;
  result.verdict = Verdict::Unsupported;
  result.message = cause;
  result.kind.reset();
  result.origin.reset();
  result.signature = result.quickSignature = result.symptomSignature = signatureOf(result);
}

} // namespace

DiffResult withAssumptions(DiffResult result, const LoadedCase &loaded) {
  allowForBufferLimit(result, loaded);
  result.notes.insert(result.notes.begin(), loaded.assumptions.begin(), loaded.assumptions.end());
  llvm::append_range(result.unused, loaded.unused);
  if (!loaded.assumptions.empty() && result.verdict == Verdict::Undefined)
    result.notes.emplace_back("The fault may come from what was assumed, and not from the kernel.");
  return result;
}

DiffResult diffLoaded(const LoadedCase &loaded, Toolchain &toolchain, const DiffOptions &options) {
  return withAssumptions(judge(loaded, toolchain, options), loaded);
}

} // namespace trisect
