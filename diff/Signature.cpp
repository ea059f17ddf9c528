#include "diff/Signature.h"

#include "compiler/drivers/Diagnostics.h"
#include "support/Pattern.h"

namespace trisect {
namespace {

/// Of the form. A better diagnosis may change a signature within it: see `fuzz::signatureScheme`.
constexpr int signatureVersion = 1;

std::string whatFailed(const DiffResult &result) {
  const StageOutcome *outcome = result.stage ? result.outcomeOf(*result.stage) : nullptr;
  if (result.kind && result.origin && !result.origin->cause.empty())
    return result.origin->cause;
  if (result.kind) {
    // With only one run to trace, the origin of a value is just its store, which is not guilty.
    bool isKnown = result.origin && (outcome->fault || result.irAfter);
    std::string op = isKnown ? familyOf(result.origin->op) : "";
    return fmt::format("{}{}{}", nameOf(*result.kind), op.empty() ? "" : " ", op);
  }
  if (result.compileFailure && result.compileFailure->stage == result.stage &&
      result.compileFailure->message == result.message)
    return result.compileFailure->gist;
  if (!outcome)
    return "";
  // The name of what trisect doesn't know is the point, and is the same for every kernel.
  return outcome->isInvalid || outcome->stage == Stage::Gpu ? gistOf(outcome->message)
                                                            : outcome->message;
}

} // namespace

std::string passIn(std::string_view signature) {
  llvm::SmallVector<llvm::StringRef> fields;
  llvm::StringRef(signature).split(fields, ':', 4);
  return fields.size() > 4 ? fields[3].str() : "";
}

std::string withoutRacingOp(std::string signature) {
  constexpr std::string_view race = ":race ";
  if (size_t at = signature.find(race); signature.starts_with("v1:diverges:") && at != race.npos)
    signature.resize(at + race.size() - 1);
  return signature;
}

std::string familyOf(std::string_view op) {
  llvm::StringRef name = op;
  name.consume_front("llvm.");
  name.consume_front("nvvm.");
  name.consume_front("amdgcn.");
  name.consume_front("raw.ptr.");
  auto [head, rest] = name.split('.');
  llvm::StringRef second = rest.split('.').first.split("::").first;
  static const Pattern typeOrRounding("^([a-z]{1,2}[0-9].*|r[nzmp][ai]?)$");
  return second.empty() || typeOrRounding.find(second) ? head.str()
                                                       : head.str() + "." + second.str();
}

std::string signatureOf(const DiffResult &result) {
  if (result.verdict == Verdict::Agree)
    return "";
  return fmt::format("v{}:{}:{}:{}:{}", signatureVersion, nameOf(result.verdict),
                     result.stage ? nameOf(*result.stage) : "", result.pass, whatFailed(result));
}

} // namespace trisect
