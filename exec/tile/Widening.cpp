// Take y = exp(x * s - top), where x * s and top are both 3e11. Going back from y, which may be 0
// or infinity, its operand is wide too: 0 ± 16384. But that difference is of two points. So the
// range became wide there, and since one of the two is a product, fusing is the cause.
#include "exec/tile/Widening.h"

#include "exec/tile/Interpreter.h"
#include "exec/tile/Trace.h"
#include "exec/tile/machine/Code.h"

namespace trisect::tile {
namespace {

/// A value whose range is this share of its size is well on the way to not being judged.
constexpr double wideShare = 1.0 / 256;
/// An addend has a part in the width of its sum only if it brings this share of that.
constexpr double leastPartOfSum = 1.0 / 8;

using Values = std::vector<SliceValue>;

bool isAddition(const SliceValue &value) {
  return value.site->op == "arith.addf" || value.site->op == "arith.subf";
}

bool isDot(const SliceValue &value) {
  return value.traits.isReassociable && value.traits.isAssociative &&
         value.site->op != "tt.reduce" && value.site->op != "tt.scan";
}

double sizeOf(const SliceValue &value) {
  return value.floatType ? std::abs(formatOf(*value.floatType).decode(value.bits)) : 0;
}

double relativeWidth(const SliceValue &value) {
  if (!(value.spread > 0 && value.spread < infinity))
    return value.spread;
  if (!value.floatType)
    return infinity;
  return value.spread / sizeOf(value);
}

/// In 16 bits or fewer, a single rounding is already a large share.
bool isWide(const SliceValue &value) {
  double rounding = value.floatType ? formatOf(*value.floatType).epsilon() : 0;
  return relativeWidth(value) > std::max(wideShare, std::min(2 * rounding, 1.0 / 32));
}

/// The operand that was already wide, and did most to make this value so. Null if there is none.
const SliceValue *widestOperand(const Values &values, const SliceValue &value) {
  bool addsUp = isAddition(value) || isDot(value);
  auto partOf = [&](const SliceValue &operand) {
    return addsUp ? operand.spread : relativeWidth(operand);
  };
  const SliceValue *widest = nullptr;
  for (uint32_t index : value.data) {
    const SliceValue &operand = values[index];
    bool hasPart = !addsUp || operand.spread >= value.spread * leastPartOfSum;
    if (hasPart && isWide(operand) && (!widest || partOf(operand) > partOf(*widest)))
      widest = &operand;
  }
  return widest;
}

Widening ofDot(const Module &module, const SliceValue &value) {
  ScalarType type = value.floatType.value_or(ScalarType::I32);
  if (bitWidth(type) < 32)
    return {"accumulator", fmt::format("a dot that accumulates in {}", nameOf(type))};
  for (const Operation *op : module.operations()) {
    if (op->site.line != value.site->line || op->name() != value.site->op)
      continue;
    if (ScalarType factor = op->operandType().scalar; isFloat(factor) && bitWidth(factor) == 8)
      return {"accumulator", "a dot of fp8, which tensor cores may accumulate coarsely"};
  }
  return {"sum", "a dot whose result is small beside the legal error of its terms"};
}

Widening ofAddition(const Values &values, const SliceValue &value) {
  double inherited = 0;
  bool cancelsProduct = false;
  for (uint32_t index : value.data) {
    inherited += values[index].spread;
    cancelsProduct |=
        values[index].site->op == "arith.mulf" && sizeOf(value) < sizeOf(values[index]) / 2;
  }
  bool addsMost = value.spread > 2 * inherited;
  if (cancelsProduct && addsMost)
    return {"fusion", "a product that may be fused with the sum in which it cancels"};
  if (value.width < 32)
    return {"accumulator", fmt::format("a sum in {}, which may add in any order",
                                       nameOf(value.floatType.value_or(ScalarType::F16)))};
  return {"sum", "a sum whose terms cancel"};
}

Widening ofComputed(const Module &module, const Values &values, const SliceValue &value) {
  const std::string &op = value.site->op;
  if (op == anyOrderOp)
    return {"element-order", "elements that may come in any order"};
  if (op == "arith.cmpf" || op == "arith.cmpi")
    return {"comparison", "a comparison that could go either way"};
  if (op == "tt.reduce" || op == "tt.scan")
    return {"element-order", "a combine function whose result depends on the order"};
  if (isDot(value))
    return ofDot(module, value);
  if (isAddition(value))
    return ofAddition(values, value);
  if (value.address)
    return {"load", "a load of what is not fixed, or from an address that is not"};
  if (value.traits.isConversion && value.spread < infinity)
    return {"rounding", "a conversion that could round either way"};
  return {"operation", fmt::format("{}, which has no narrow bound for its operands there", op)};
}

/// For an element that is wide though what was stored there is not.
Widening ofWrite(const BoundedSlice &traced) {
  if (traced.openBranch)
    return {"branch", "a branch or a loop that could go either way", *traced.openBranch};
  if (traced.openAccess)
    return {"address", "a store whose address or mask is not fixed", *traced.openAccess};
  Site site = traced.values.empty() ? Site() : *traced.values.back().site;
  if (!traced.values.empty() && traced.values.back().traits.isReassociable)
    return {"sum", "atomics that add in any order", site};
  return {"block-order", "the order of blocks, or of stores to one address", site};
}

} // namespace

std::optional<Widening> findWidening(const Module &module, const Case &kase, RunOptions options,
                                     const std::string &buffer, size_t index, bool blocksMeet) {
  Launch plain(kase), launch(kase);
  size_t position = plain.memory.find(buffer) - plain.memory.buffers.data();
  unsigned size = byteSize(plain.memory.buffers[position].initial->type);
  uint64_t address = DeviceMemory::addressOf(position) + index * size;
  std::optional<BlockSet> writer;
  auto runPlain = [&](const RunOptions &how) { run(module, plain, how); };
  if (!blocksMeet && launch.blockCount() > 1)
    if (std::optional<Dim3> block = findLastWriter(plain, options, address, runPlain))
      options.blocks = &writer.emplace(kase.grid, *block);
  BoundedSlice traced = boundedSlice(module, launch, options, address, size);
  if (traced.values.empty() && !traced.openBranch && !traced.openAccess)
    return std::nullopt;

  const SliceValue *source = nullptr;
  for (const SliceValue *value = traced.values.empty() ? nullptr : &traced.values.back(); value;
       value = widestOperand(traced.values, *value))
    source = value;
  if (!source || source == &traced.values.back())
    return ofWrite(traced);
  Widening widening = ofComputed(module, traced.values, *source);
  widening.site = *source->site;
  return widening;
}

} // namespace trisect::tile
