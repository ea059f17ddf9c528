#include "fuzz/generators/layout/Steps.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

Stepped castElements(IrWriter &ir, const Tensor &value) {
  ScalarType type = isFloat(value.type) ? ir.random.pick({F16, BF16, F32, F32, F32, F64, E5M2, I1})
                                        : ir.random.pick({I1, I8, I16, I32, I64, F16, F32});
  if (type == value.type)
    return std::nullopt;
  ir.cover("cast", value, {fmt::format("to {}", nameOf(type))});
  // A wide integer would overflow, or leave sums inexact.
  bool narrowsFirst = isFloat(type) && !isFloat(value.type) && value.type != I1;
  return ir.cast(narrowsFirst ? ir.cast(value, I8) : value, type);
}

Stepped multiply(IrWriter &ir, const Tensor &value) {
  bool fits = value.rank() == 2 && std::ranges::min(value.shape) >= 16 && isFloat(value.type) &&
              std::ranges::max(value.shape) <= 64 && ir.draft.ctas == 1;
  return fits ? Stepped(dot(ir, value)) : std::nullopt;
}

Stepped loop(IrWriter &ir, const Tensor &value);
Stepped branch(IrWriter &ir, const Tensor &value);

struct Step {
  Stepped (*apply)(IrWriter &, const Tensor &);
  size_t weight;
  /// Whether it writes no global memory, and so may be repeated.
  bool mayLoop = true;
};

constexpr Step steps[] = {
    {convertLayout, 14}, {throughSharedMemory, 18},
    {reduce, 14},        {scan, 10},
    {transpose, 4},      {reshape, 4},
    {broadcast, 4},      {join, 4},
    {split, 5},          {gather, 8},
    {histogram, 6},      {castElements, 8},
    {elementwise, 4},    {atomic, 8, false},
    {multiply, 6},       {loop, 5, false},
    {branch, 2},         {unpackNibbles, 3},
};

Tensor takeStep(IrWriter &ir, const Tensor &value) {
  for (;;) {
    const Step &step = ir.random.pickWeighted(steps);
    if (step.mayLoop || ir.depth == 0)
      if (Stepped result = step.apply(ir, value))
        return *result;
  }
}

/// Folds any tensor into one like `carried`, so that all of it matters.
Tensor foldInto(IrWriter &ir, Tensor value, const Tensor &carried) {
  if (value.shape != carried.shape) {
    // The carried value changes each time round, but shared memory is reused all the same.
    ir.store(value);
    return ir.binary(isFloat(carried.type) ? "arith.addf" : "arith.addi", carried,
                     ir.load(carried, {}));
  }
  if (isFloat(value.type) && !isFloat(carried.type))
    value = ir.cast(value, I1);
  return ir.convert(ir.cast(value, carried.type), carried.layout);
}

/// Each trip reuses the step's shared memory, which takes barriers of its own.
Stepped loop(IrWriter &ir, const Tensor &value) {
  if (value.type == I1 || value.type == E5M2)
    return std::nullopt;
  ir.cover("loop", value);
  std::string zero = ir.define("arith.constant 0 : i32"), one = ir.define("arith.constant 1 : i32");
  std::string trips = ir.draft.addScalar("trips", ir.random.between(2, 3));
  Tensor carried = value, result = value;
  std::string counter = ir.freshName();
  carried.name = ir.freshName();
  result.name =
      ir.define(fmt::format("scf.for {} = {} to %{} step {} iter_args({} = {}) -> ({}) : i32 {{",
                            counter, zero, trips, one, carried.name, value.name, ir.typeOf(value)));
  ++ir.depth;
  Tensor next = foldInto(ir, takeStep(ir, carried), carried);
  ir.line(fmt::format("scf.yield {} : {}", next.name, ir.typeOf(next)));
  --ir.depth;
  ir.line("}");
  return result;
}

/// What follows must wait for the step's shared memory, though only one way in has used it.
Stepped branch(IrWriter &ir, const Tensor &value) {
  if (value.type == I1 || value.type == E5M2 || ir.depth > 1)
    return std::nullopt;
  ir.cover("branch", value);
  std::string condition = ir.define(fmt::format("arith.cmpi ne, %{}, {} : i32",
                                                ir.draft.addScalar("flag", ir.random.chance(80)),
                                                ir.define("arith.constant 0 : i32")));
  Tensor result = value;
  result.name = ir.define(fmt::format("scf.if {} -> ({}) {{", condition, ir.typeOf(value)));
  for (bool isTaken : {true, false}) {
    ++ir.depth;
    Tensor next = isTaken ? foldInto(ir, takeStep(ir, value), value) : value;
    ir.line(fmt::format("scf.yield {} : {}", next.name, ir.typeOf(next)));
    --ir.depth;
    ir.line(isTaken ? "} else {" : "}");
  }
  return *convertLayout(ir, result);
}

/// Kernels move narrow types, and compute in wide ones.
Tensor computeWidely(IrWriter &ir, const Tensor &value) {
  ScalarType type = isFloat(value.type) ? F32 : I32;
  if (bitWidth(value.type) == 32)
    type = isFloat(value.type) ? F64 : I64;
  ir.cover("widen", value);
  Tensor wide = ir.cast(value, type);
  const char *operation = isFloat(type) ? ir.random.pick({"arith.addf", "arith.mulf"})
                                        : ir.random.pick({"arith.addi", "arith.muli"});
  return ir.binary(operation, wide, ir.cast(ir.load(value, {}), type));
}

Tensor makeFirstTensor(IrWriter &ir) {
  Random &random = ir.random;
  if (ir.draft.ctas == 1 && random.chance(12))
    return dot(ir, std::nullopt);
  Shape shape = ir.draft.pickShape(random.pick({1, 1, 2, 2, 2, 2, 2, 3, 3, 4}),
                                   std::min(mostElements, 512 * ir.warps));
  ScalarType type =
      random.pick({I1, I8, I8, I16, I32, I32, I64, E5M2, F16, F16, BF16, F32, F32, F64});
  Tensor like{"", type, shape, ir.pickLayout(shape)};
  if (Stepped copied = random.chance(8) ? copyAsynchronously(ir, like) : std::nullopt)
    return *copied;
  ir.cover("load", like);
  return ir.load(like, ir.pickValues(type));
}

Tensor takeSteps(IrWriter &ir) {
  Tensor value = makeFirstTensor(ir);
  for (int left = ir.random.pick({1, 1, 1, 1, 1, 1, 2, 2, 2, 3}); left > 0; --left)
    value = takeStep(ir, value);
  return value;
}

/// As Triton picks for a load: each thread has a run of neighbours, and no element is held twice.
Layout pickOrdinaryLayout(IrWriter &ir, const Shape &shape) {
  Shape order = ir.random.chance(65) ? rowMajorOrder(2) : Shape{0, 1};
  auto split = [&](int64_t count, int64_t room) {
    int64_t along = std::clamp<int64_t>(room, 1, count);
    return withDim(Shape(2, count / along), order[0], along);
  };
  int64_t dim = shape[order[0]], lanes = ir.draft.warpSize();
  int64_t run = std::clamp<int64_t>(elementCount(shape) / (lanes * ir.warps), 1,
                                    ir.random.pick({2, 4, 8, 8, 16}));
  return Layout::of(BlockedEncoding{split(run, dim), split(lanes, dim / run),
                                    split(ir.warps, dim / run / lanes), order});
}

/// Arithmetic between moves, in layouts that make vectors of it. That tests the code generator,
/// which sees few vectors in the programs of odd layouts.
Tensor computeInOrdinaryLayouts(IrWriter &ir) {
  Random &random = ir.random;
  Shape shape{16, 16};
  for (int64_t wanted = ir.draft.warpSize() * ir.warps * random.powerOfTwo(4, 16);
       elementCount(shape) < wanted; wanted /= 2)
    if (int64_t &dim = shape[random.below(2)]; dim < ir.draft.setting.maxDim) {
      dim *= 2;
      wanted *= 2;
    }
  ScalarType type = random.pick({I8, I16, I32, I64, F16, F16, BF16, F32});
  auto move = [&](const Tensor &value) {
    Layout layout = pickOrdinaryLayout(ir, shape);
    ir.draft.cover("move", nameOf(value.type),
                   {fmt::format("runs of {}", elementCount(layout.blocked.sizePerThread))});
    return ir.convert(value, layout);
  };
  Tensor value =
      move(ir.load({"", type, shape, pickOrdinaryLayout(ir, shape)}, ir.pickValues(type)));
  value = bitWidth(type) < 64 && random.chance(60) ? computeWidely(ir, value)
                                                   : castElements(ir, value).value_or(value);
  if (random.chance(30))
    value = *elementwise(ir, value);
  return random.chance(65) ? move(value) : *reduce(ir, value);
}

} // namespace

void writeLayoutProgram(Draft &draft) {
  if (!draft.has(Ability::LayoutIr))
    throw BadInput({}, fmt::format("the layout generator needs Triton 3, not {}",
                                   draft.setting.abilities.version));
  IrWriter ir(draft);
  // Before linear layouts, most odd ones fail in Triton, and so never reach the code generator.
  bool isOrdinary = draft.program.id.seed % 10 < (draft.has(Ability::LinearLayouts) ? 1 : 7);
  Tensor value = isOrdinary ? computeInOrdinaryLayouts(ir) : takeSteps(ir);
  ir.cover("store", value);
  ir.store(value);
  ir.finish();
}

} // namespace trisect::fuzz
