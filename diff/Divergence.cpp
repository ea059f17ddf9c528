#include "diff/Divergence.h"

#include "compiler/text/Text.h"
#include "diff/FalseHints.h"
#include "diff/Signature.h"
#include "diff/blame/AxisAnalysis.h"
#include "diff/blame/Origin.h"
#include "exec/engine/Engine.h"
#include "oracle/Comparison.h"

namespace trisect {
namespace {

const StageOutcome *predecessorOf(const DiffResult &result, const StageOutcome &outcome) {
  return &outcome == result.stages.data() ? nullptr : &outcome - 1;
}

/// If the finding is a miss of `expect`, a search must hold its own runs to that too.
StageOutcome heldAsFinding(const DiffResult &result, const StageOutcome &outcome) {
  return result.outcomeOf(*result.stage)->onlyMissesExpect() ? heldToExpect(outcome) : outcome;
}

/// The kind of the shared layout in a line of the IR, such as `padded_shared`.
std::string sharedLayoutOn(llvm::StringRef line, llvm::StringRef ir) {
  llvm::StringRef view = line.split("memdesc<").second.split(',').second;
  llvm::StringRef layout = text::takeToken(view);
  if (!layout.contains('.'))
    for (llvm::StringRef definition : text::afterEach(ir, layout.str() + " ="))
      layout = text::takeToken(definition);
  return layout.split('.').second.str();
}

/// Looks for a cause in a part of the lowering that many ops share.
void findSharedCause(DiffResult &result, const Reference &reference, Toolchain &toolchain) {
  result.symptomSignature = signatureOf(result);
  const NamedText &ir = textOf(result.kase, Stage::Ttgir);
  if (std::optional<FalseClaim> claim = findFalseClaim(reference, toolchain)) {
    Origin &origin = result.origin ? *result.origin : result.origin.emplace(claim->block);
    origin.misled = origin.place();
    blameLowering(origin, result.kase, {.site = claim->site, .explanation = claim->explanation});
    origin.cause = std::string(axisAnalysisCause) + claim->site.op;
    return;
  }
  // One routine computes the addresses for all three, from the layout.
  std::optional<Origin> &origin = result.origin;
  bool movesTile = origin && origin->isCertain && origin->before &&
                   llvm::is_contained({"local_alloc", "local_load", "local_store"},
                                      llvm::StringRef(origin->op).split('.').second);
  if (movesTile && result.kind != Symptom::Race)
    if (std::string layout = sharedLayoutOn(origin->before->text, ir.text); !layout.empty())
      origin->cause = "addresses in " + layout;
}

} // namespace

void traceValue(DiffResult &result, const Reference &reference, const Blame &blame,
                const std::optional<LoweredOp> &lowered) {
  // Later passes may change which elements are wrong.
  StageOutcome spoiled =
      heldAsFinding(result, reference.judge(blame.after.compiled, blame.after.stage));
  if (spoiled.fault) {
    result.origin = originOfFault(result.kase, *spoiled.fault, blame.after.ir());
    result.origin->explanation = describe(*spoiled.fault);
  } else if (!spoiled.wrongBuffers.empty()) {
    const WrongBuffer &wrong = spoiled.wrongBuffers[0];
    result.origin = originOfValue(reference, blame, wrong.name, wrong.elements[0].index, lowered);
  }
}

std::string passOfWholeStage(const DiffResult &result, const StageOutcome &outcome) {
  if (outcome.stage == Stage::Source)
    return outcome.onlyMissesExpect() ? "" : frontEndPass;
  const StageOutcome *previous = predecessorOf(result, outcome);
  if (!previous || !previous->agrees())
    return "";
  if (outcome.stage == Stage::Ptx && previous->stage == Stage::Llir)
    return nvidiaVendor.codegenPass;
  return outcome.stage == Stage::Gpu && previous->stage == Stage::Ptx ? ptxasPass : "";
}

void explainDivergence(DiffResult &result, const Reference &reference, Toolchain &toolchain,
                       const DiffOptions &options) {
  const StageOutcome &outcome = *result.outcomeOf(*result.stage);
  const StageOutcome *previous = predecessorOf(result, outcome);
  if (result.pass == ptxasPass)
    result.notes.emplace(result.notes.begin(),
                         "The PTX is right on the CPU, so ptxas or the driver is to blame.");
  const WrongBuffer *wrong =
      options.findsValue && !outcome.wrongBuffers.empty() ? &outcome.wrongBuffers[0] : nullptr;
  if (outcome.stage == Stage::Gpu || !previous || !previous->agrees()) {
    if (wrong)
      result.origin = originOfStore(reference, wrong->name, wrong->elements[0].index);
    return;
  }

  // A stage whose fault is a false hint runs to the right results.
  bool isForHint = isTileStage(outcome.stage) && outcome.kind == Symptom::Assertion &&
                   reference.judge(result.kase.compiled, outcome.stage).agrees();
  auto healthOf = [&](const StageOutcome &judged, const Compiled &compiled) {
    StageOutcome other = heldAsFinding(result, judged);
    if (other.agrees())
      return isForHint && findFalseHint(reference, compiled, other.stage) ? Health::Bad
                                                                          : Health::Good;
    return other.diverges() && other.kind == outcome.kind ? Health::Bad : Health::Unknown;
  };
  Blame blame =
      findPass(reference, outcome.stage, options.findsPass ? &toolchain : nullptr, healthOf);
  result.pass = blame.pass;
  result.irBefore = blame.before.ir();
  result.irAfter = blame.after.ir();
  if (!blame.note.empty())
    result.notes.push_back(blame.note);
  std::optional<LoweredOp> lowered;
  bool isLowering = blame.after.stage == Stage::Llir && previous->stage == Stage::Ttgir;
  bool asksTriton = options.findsValue && isLowering && !outcome.onlyMissesExpect() &&
                    toolchain.hasTritonFor(result.kase);
  if (asksTriton)
    lowered = findLoweredOp(reference, toolchain, outcome);
  if (wrong)
    traceValue(result, reference, blame, lowered);
  if (lowered)
    blameLowering(result.origin ? *result.origin : result.origin.emplace(), result.kase, *lowered);
  else if (wrong && result.origin && isLowering && blame.before.stage == Stage::Ttgir)
    result.notes.emplace_back("The op was found by matching values, not by probing the lowering, "
                              "and may be a neighbour of the guilty one.");
  if (asksTriton)
    findSharedCause(result, reference, toolchain);
}

} // namespace trisect
