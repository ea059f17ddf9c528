#include "fuzz/campaign/Recheck.h"

#include "diff/Signature.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

bool getsThrough(const DiffResult &result, const Finding &finding) {
  if (isFinding(result.verdict) && result.stage <= finding.stage)
    return false;
  if (finding.verdict == Verdict::Crash)
    return result.compileFailure ? result.compileFailure->stage > finding.stage
                                 : result.passes() || !result.stages.empty();
  const StageOutcome *outcome = result.outcomeOf(finding.stage);
  return outcome && outcome->agrees() && (result.passes() || result.stage > finding.stage);
}

/// A reduced case has little but what the old bug needs, so a new bug is unlikely to stop it too.
bool isReworded(Examiner &examiner, const Finding &finding, const DiffResult &result) {
  if (result.verdict != Verdict::Crash || result.pass != passIn(finding.currentSignature()) ||
      finding.reduced.empty())
    return false;
  return attempt([&] { return examiner.recheck(examiner.load(finding.reduced)); }).signature ==
         result.signature;
}

} // namespace

Rechecked recheck(Examiner &examiner, const Finding &finding) {
  DiffResult result = attempt([&] { return examiner.recheck(examiner.load(finding.original)); });
  bool isCurrent = finding.scheme >= signatureScheme;
  if (isFinding(result.verdict) && result.quickSignature == finding.quickSignature && isCurrent)
    return {Fate::Fails, std::move(result)};
  if (isFinding(result.verdict) && !hasHung(result))
    result = attempt([&] { return examiner.explain(examiner.load(finding.original)); });
  if (result.verdict == finding.verdict && result.stage == finding.stage) {
    if (!isCurrent || llvm::is_contained(finding.signatures(), result.signature))
      return {Fate::Migrated, std::move(result)};
    if (isReworded(examiner, finding, result))
      return {Fate::Reworded, std::move(result)};
  }
  return {getsThrough(result, finding) ? Fate::Fixed : Fate::Masked, std::move(result)};
}

} // namespace trisect::fuzz
