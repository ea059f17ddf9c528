#include "diff/against/Arithmetic.h"

#include "exec/engine/Engine.h"
#include "exec/simt/core/Program.h"
#include "exec/simt/core/builders/Arithmetic.h"

namespace trisect {
namespace {

using Kind = FloatStep::Kind;
using simt::FloatOp;

Kind kindOf(FloatOp op) {
  switch (op) {
  case FloatOp::Add:
  case FloatOp::Sub: return Kind::Add;
  case FloatOp::Mul: return Kind::Multiply;
  case FloatOp::Fma: return Kind::Fma;
  default: return Kind::Function;
  }
}

/// A GPU makes each approximate division from the same reciprocal, so they count as one function.
unsigned familyOf(FloatOp op) {
  bool divides = op == FloatOp::Reciprocal || op == FloatOp::MulByReciprocal;
  return static_cast<unsigned>(divides ? FloatOp::Div : op);
}

Kind kindOfTileOp(std::string_view name) {
  if (name == "arith.addf" || name == "arith.subf")
    return Kind::Add;
  if (name == "arith.mulf")
    return Kind::Multiply;
  return name == "math.fma" ? Kind::Fma : Kind::Other;
}

/// The first function of `own` that `other` lacks, or computes in the other way.
std::optional<std::pair<Arithmetic::Function, Site>> firstOwn(const Arithmetic &own,
                                                              const Arithmetic &other) {
  for (const auto &[function, site] : own.functions())
    if (!other.functions().contains(function))
      return std::pair(function, site);
  return std::nullopt;
}

/// A function that `own` has in one way, and that `other` has only in the other.
std::optional<std::pair<Site, Site>> findOtherWay(const Arithmetic &own, const Arithmetic &other) {
  for (const auto &[function, site] : own.functions()) {
    auto otherWay = other.functions().find({function.first, !function.second});
    if (!other.functions().contains(function) && otherWay != other.functions().end())
      return std::pair(site, otherWay->second);
  }
  return std::nullopt;
}

} // namespace

Arithmetic::Arithmetic(const Case &kase, Stage stage) : isTile(isTileStage(stage)) {
  if (isTile)
    return;
  std::shared_ptr<const simt::Program> program = decodeForSimt(kase, stage, simt::Scrutiny::None);
  for (const simt::Instruction &instruction : program->code) {
    regroups |= program->facts[instruction.site].traits.isReassociable;
    if (instruction.role != simt::Role::Float)
      continue;
    auto meaning = instruction.mode<simt::Meaning>();
    auto op = static_cast<FloatOp>(meaning.op);
    FloatStep step{kindOf(op), meaning.op, meaning.flushes,
                   meaning.relaxation.approximates || op >= FloatOp::MulByReciprocal,
                   meaning.relaxation.contracts ||
                       (meaning.relaxation.fuses && kase.fusesMultiplyAdd())};
    const Site &site = program->sites[instruction.site];
    if (step.kind == Kind::Function)
      firstSites.try_emplace({familyOf(op), step.approximates}, site);
    // One instruction that is several kinds of arithmetic inside is none of them.
    auto [known, isNew] = steps.try_emplace({site.line, site.op}, step);
    if (!isNew && known->second.function != step.function)
      known->second.kind = Kind::Other;
  }
}

FloatStep Arithmetic::of(const SliceValue &value) const {
  if (value.traits.isConversion)
    return {Kind::Conversion};
  if (isTile)
    return {kindOfTileOp(value.site->op)};
  auto step = steps.find({value.site->line, value.site->op});
  return step == steps.end() ? FloatStep() : step->second;
}

std::optional<SwappedFunction> findSwappedFunction(const Arithmetic &subject,
                                                   const Arithmetic &baseline) {
  if (auto sites = findOtherWay(subject, baseline))
    return SwappedFunction{sites->first, sites->second};
  if (auto sites = findOtherWay(baseline, subject))
    return SwappedFunction{sites->second, sites->first};
  // A function that is only dropped was dead or was folded, so each side must have one of its own.
  auto ours = firstOwn(subject, baseline), theirs = firstOwn(baseline, subject);
  if (ours && theirs && (ours->first.second || theirs->first.second))
    return SwappedFunction{ours->second, theirs->second};
  return std::nullopt;
}

} // namespace trisect
