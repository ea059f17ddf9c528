#include "fuzz/campaign/Health.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

/// No release fails on half of the programs, so a working one has next to no chance of failing on
/// all but one of a dozen.
constexpr uint64_t tried = 12, enough = 2;

} // namespace

std::optional<Breakage> findBreakage(Examiner &examiner, Setting setting,
                                     const std::vector<Generator> &generators,
                                     const std::function<bool()> &mustStop) {
  setting.maxDim = 16;
  setting.targets.resize(1);
  // These two go through all of Triton between them. Mutants may all fail, if their parents do.
  std::vector<Generator> plain;
  if (llvm::is_contained(generators, Generator::Layout))
    plain.push_back(Generator::Layout);
  if (plain.size() < generators.size())
    plain.push_back(Generator::Kernel);
  for (Generator generator : plain) {
    uint64_t passed = 0;
    DiffResult failure;
    for (uint64_t seed = 0; seed < tried && passed < enough && !mustStop(); ++seed) {
      DiffResult result =
          attempt([&] { return examiner.recheck(generate({generator, seed * 10}, setting).kase); });
      if (isFinding(result.verdict) || result.verdict == Verdict::Rejected)
        failure = std::move(result);
      else
        ++passed;
    }
    if (passed < enough)
      return Breakage{
          fmt::format("the build is broken: it fails on {} of {} plain {} programs ({}: {})",
                      tried - passed, tried, nameOf(generator), summaryOf(failure),
                      lineOf(failure.message, 1)),
          failure.signature};
  }
  return std::nullopt;
}

} // namespace trisect::fuzz
