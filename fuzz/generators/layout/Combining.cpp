// The steps that combine elements.
#include "fuzz/generators/layout/Steps.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

/// fp8 has no arithmetic.
Tensor computable(IrWriter &ir, const Tensor &value) {
  return value.type == E5M2 ? ir.cast(value, F16) : value;
}

/// One that is associative and commutative.
std::string pickOperator(Random &random, ScalarType type) {
  if (isFloat(type))
    return random.pick({"addf", "addf", "maxnumf", "minnumf", "maximumf"});
  if (type == I1)
    return random.pick({"xori", "xori", "ori", "andi"});
  return random.pick({"addi", "addi", "addi", "xori", "maxsi", "minsi", "maxui", "minui", "ori"});
}

/// The operands of a reduction or scan, and how two sets of their elements become one.
struct Combination {
  enum class Kind {
    /// Each operand by an operator of its own.
    Apart,
    /// The greatest value, with the least of its indices.
    ArgMax,
    /// Functions `x * a + b`, composed: associative, but not commutative.
    Affine,
  };
  Kind kind = Kind::Apart;
  std::vector<Tensor> operands;

  std::string trait() const {
    return kind == Kind::ArgMax   ? "argmax"
           : kind == Kind::Affine ? "not commutative"
           : operands.size() > 1  ? "two operands"
                                  : "one operand";
  }
};

Combination pickCombination(IrWriter &ir, const Tensor &value, size_t axis, bool keepsOrder) {
  Combination result{Combination::Kind::Apart, {computable(ir, value)}};
  if (ir.random.chance(60))
    return result;
  if (keepsOrder && !isFloat(value.type) && value.type != I1 && ir.random.chance(70)) {
    Tensor factors = ir.load(value, {Values::Kind::Wide});
    result.operands.push_back(ir.binary("arith.ori", factors, ir.constant(factors, 1)));
    result.kind = Combination::Kind::Affine;
  } else if (value.type != I1 && ir.random.chance(40)) {
    result.operands.push_back(ir.coordinates(value, axis));
    result.kind = Combination::Kind::ArgMax;
  } else {
    ScalarType type = ir.random.pick({I1, I8, I16, I32, I64, F16, F32, F64});
    result.operands.push_back(ir.load(value.as(type), ir.pickValues(type)));
  }
  return result;
}

using Names = std::vector<std::string>;

Names writeCombiner(IrWriter &ir, const Combination &combination, const Names &left,
                    const Names &right) {
  auto typeOf = [&](size_t i) { return irName(combination.operands[i].type); };
  auto apply = [&](std::string_view operation, std::string_view a, std::string_view b,
                   std::string_view type) {
    return ir.define(fmt::format("arith.{} {}, {} : {}", operation, a, b, type));
  };
  Names results;
  if (combination.kind == Combination::Kind::Affine) {
    std::string scaled = apply("muli", left[0], right[1], typeOf(0));
    return {apply("addi", scaled, right[0], typeOf(0)),
            apply("muli", left[1], right[1], typeOf(0))};
  }
  if (combination.kind == Combination::Kind::ArgMax) {
    bool floats = isFloat(combination.operands[0].type);
    std::string above = apply(floats ? "cmpf ogt," : "cmpi sgt,", left[0], right[0], typeOf(0));
    std::string equal = apply(floats ? "cmpf oeq," : "cmpi eq,", left[0], right[0], typeOf(0));
    std::string earlier = apply("cmpi slt,", left[1], right[1], "i32");
    std::string wins = apply("ori", above, apply("andi", equal, earlier, "i1"), "i1");
    for (size_t i = 0; i < 2; ++i)
      results.push_back(apply("select " + wins + ",", left[i], right[i], typeOf(i)));
    return results;
  }
  for (size_t i = 0; i < left.size(); ++i)
    results.push_back(
        apply(pickOperator(ir.random, combination.operands[i].type), left[i], right[i], typeOf(i)));
  return results;
}

/// Writes `tt.reduce` or `tt.scan`. Results with no axis left are scalars.
std::vector<Tensor> combine(IrWriter &ir, std::string_view operation, std::string_view properties,
                            const Combination &combination, const Tensor &like) {
  std::vector<Tensor> results;
  Names operands, operandTypes, resultNames, resultTypes, scalarTypes, left, right, parameters;
  for (const Tensor &operand : combination.operands) {
    Tensor &result = results.emplace_back(like.as(operand.type));
    resultNames.push_back(result.name = ir.freshName());
    scalarTypes.emplace_back(irName(operand.type));
    resultTypes.push_back(result.rank() ? ir.typeOf(result) : scalarTypes.back());
    operands.push_back(operand.name);
    operandTypes.push_back(ir.typeOf(operand));
  }
  for (Names *side : {&left, &right})
    for (const std::string &type : scalarTypes)
      parameters.push_back(side->emplace_back(ir.freshName()) + ": " + type);
  ir.line(fmt::format("{} = \"{}\"({}) <{{{}}}> ({{", fmt::join(resultNames, ", "), operation,
                      fmt::join(operands, ", "), properties));
  ir.line(fmt::format("^bb0({}):", fmt::join(parameters, ", ")));
  ++ir.depth;
  Names combined = writeCombiner(ir, combination, left, right);
  ir.line(fmt::format("{}.return {} : {}", operation, fmt::join(combined, ", "),
                      fmt::join(scalarTypes, ", ")));
  --ir.depth;
  ir.line(fmt::format("}}) : ({}) -> ({})", fmt::join(operandTypes, ", "),
                      fmt::join(resultTypes, ", ")));
  return results;
}

Tensor storeAllButFirst(IrWriter &ir, const std::vector<Tensor> &results) {
  for (size_t i = 1; i < results.size(); ++i)
    ir.store(results[i]);
  return results.front();
}

std::string describeAxis(const Tensor &value, size_t axis) {
  return axis + 1 == value.rank() ? "last axis" : "outer axis";
}

/// Many elements go to each address, in any order, so the old values are left unused.
void accumulateAtomically(IrWriter &ir, const Tensor &value, std::string_view operation) {
  int64_t slots = ir.random.powerOfTwo(1, 16);
  Tensor offsets = ir.load(value.as(I32), Values::between(0, slots - 1));
  Tensor pointers =
      ir.pointersInto(ir.draft.addBuffer("sums", value.type, slots, {}), value.type, offsets);
  ir.define(value, fmt::format("tt.atomic_rmw {}, relaxed, gpu, {}, {} : ({}, {}) ->", operation,
                               pointers.name, value.name, ir.typeOf(pointers), ir.typeOf(value)));
}

} // namespace

Stepped elementwise(IrWriter &ir, const Tensor &value) {
  ir.cover("elementwise", value);
  Tensor left = computable(ir, value), right = ir.load(left, ir.pickValues(left.type));
  if (ir.random.chance(60))
    return ir.binary("arith." + pickOperator(ir.random, left.type), left, right);
  Tensor condition = ir.load(left.as(I1), {});
  return ir.define(left, fmt::format("arith.select {}, {}, {} : {},", condition.name, left.name,
                                     right.name, ir.typeOf(condition)));
}

Stepped reduce(IrWriter &ir, const Tensor &value) {
  size_t axis = ir.random.below(value.rank());
  Combination combination = pickCombination(ir, value, axis, false);
  ir.cover("reduce", value, {combination.trait(), describeAxis(value, axis)});
  std::vector<Tensor> results =
      combine(ir, "tt.reduce", fmt::format("axis = {} : i32", axis), combination,
              {"", value.type, withoutAxis(value.shape, axis), value.layout.sliced(axis)});
  // Every thread must end up with a scalar.
  if (value.rank() == 1)
    for (Tensor &result : results)
      result = ir.splat(value.as(result.type), result.name);
  return storeAllButFirst(ir, results);
}

Stepped scan(IrWriter &ir, const Tensor &value) {
  Tensor source = value;
  if (value.layout.kind != Layout::Kind::Blocked && !ir.draft.has(Ability::GeneralScans)) {
    Layout blocked = Layout::of(pickBlocked(ir.draft, value.rank(), ir.warps));
    if (blocked.placement(value.shape).count(InputDim::Register) > 32)
      return std::nullopt;
    source = ir.convert(value, blocked);
  }
  size_t axis = ir.random.below(value.rank());
  bool isReversed = ir.random.chance(35);
  Combination combination = pickCombination(ir, source, axis, true);
  ir.cover(isReversed ? "reverse scan" : "scan", source,
           {combination.trait(), describeAxis(source, axis)});
  return storeAllButFirst(
      ir, combine(ir, "tt.scan", fmt::format("axis = {} : i32, reverse = {}", axis, isReversed),
                  combination, source));
}

Stepped histogram(IrWriter &ir, const Tensor &value) {
  if (value.rank() != 1 || isFloat(value.type))
    return std::nullopt;
  Shape bins{ir.random.powerOfTwo(2, ir.draft.maxDim)};
  Tensor result{"", I32, bins, ir.pickLayout(bins)};
  bool isMasked = ir.draft.has(Ability::MaskedHistogram) && ir.random.chance(35);
  ir.cover("histogram", value, {"to " + result.layout.family(), isMasked ? "masked" : "unmasked"});
  Tensor wide = ir.cast(value, I32);
  Tensor samples = ir.binary("arith.andi", wide, ir.constant(wide, bins[0] - 1));
  return ir.derive(result, "tt.histogram", samples,
                   isMasked ? ", " + ir.load(value.as(I1), {}).name : "");
}

Stepped atomic(IrWriter &ir, const Tensor &value) {
  ScalarType type = value.type;
  if (bitWidth(type) < 16 || type == I16 ||
      (type == BF16 && !ir.draft.target().isAmd() && ir.draft.capability() < 90))
    return std::nullopt;
  Random &random = ir.random;
  std::string operation =
      isFloat(type) ? "fadd" : random.pick({"add", "add", "xor", "and", "or", "max", "umin"});
  if (bitWidth(type) >= 32 && random.chance(20)) {
    ir.cover("atomic", value, {"colliding"});
    accumulateAtomically(ir, value, operation);
    return value;
  }
  if (bitWidth(type) >= 32 && !isFloat(type) && random.chance(35))
    operation = random.pick({"exch", "cas", "cas"});
  bool usesOldValues = random.chance(70), compares = operation == "cas";
  ir.cover(compares ? "compare and swap" : "atomic", value,
           {usesOldValues ? "old values used" : "old values unused"});
  Access to = ir.access("cells", value, Values::between(0, 2), !compares);
  std::string order =
      fmt::format("{}, gpu, {}", random.pick({"relaxed", "acq_rel"}), to.pointers.name);
  std::string pointerType = ir.typeOf(to.pointers), valueType = ir.typeOf(value);
  if (compares) {
    Tensor expected = ir.load(value, Values::between(0, 2));
    Tensor old =
        ir.define(value, fmt::format("tt.atomic_cas {}, {}, {} : ({}, {}, {}) ->", order,
                                     expected.name, value.name, pointerType, valueType, valueType));
    return usesOldValues ? old : value;
  }
  Tensor old = ir.define(value, fmt::format("tt.atomic_rmw {}, {}, {}{} : ({}, {}{}) ->", operation,
                                            order, value.name, to.maskOperand(), pointerType,
                                            valueType, to.mask ? ", " + ir.typeOf(*to.mask) : ""));
  if (!usesOldValues || !to.mask)
    return usesOldValues ? old : value;
  // What a masked-off atomic returns is undefined.
  return ir.define(value, fmt::format("arith.select {}, {}, {} : {},", to.mask->name, old.name,
                                      value.name, ir.typeOf(*to.mask)));
}

} // namespace trisect::fuzz
