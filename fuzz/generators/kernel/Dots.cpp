// Dots, and the loops of them that Triton pipelines.
#include "fuzz/generators/kernel/Statements.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

Values smallValues(ScalarType type) {
  return Values::between(isFloat(type) || isSignedInteger(type) ? -2 : 0, 2);
}

bool isFp8(ScalarType type) { return type == E4M3 || type == E5M2; }

const char *pickPrecision(KernelWriter &py) {
  if (!py.draft.target().isAmd())
    return py.random.pick({"tf32", "tf32", "tf32x3", "ieee"});
  return py.draft.target().name == "gfx942" ? py.random.pick({"tf32", "ieee"}) : "ieee";
}

/// What a dot multiplies, and how.
struct Product {
  ScalarType type, resultType;
  std::string keywords;
  bool isScaled = false;

  explicit Product(KernelWriter &py) {
    Random &random = py.random;
    type = random.pick({F16, F16, F16, F16, F16, BF16, BF16, BF16, F32, F32, F32, I8, I8, E5M2,
                        E4M3, py.draft.has(Ability::DoubleDots) ? F64 : F16});
    if ((isFp8(type) && !py.draft.hasFp8()) || leastDepth() > py.draft.setting.maxDim)
      type = F16;
    resultType = type == I8                         ? I32
                 : type == F64                      ? F64
                 : type == F16 && random.chance(15) ? F16
                                                    : F32;
    if (resultType != F32)
      keywords = ", out_dtype=" + pythonName(resultType);
    if (type == F32)
      keywords = fmt::format(", input_precision=\"{}\"", pickPrecision(py));
    if (isFp8(type) && random.chance(30))
      keywords = ", max_num_imprecise_acc=32";
  }

  int64_t leastDepth() const { return bitWidth(type) == 8 || isScaled ? 32 : 16; }
  /// Multiply-adds are unrolled, so large tiles of them take long to compile.
  int64_t longestDim(const KernelWriter &py) const {
    int64_t most = keywords.ends_with("\"ieee\"") ? 16 : type == F64 ? 32 : 64;
    // Tensor cores take scales only for tiles this large.
    if (isScaled && py.draft.target().hasScaledProducts)
      most = 128;
    return std::min(py.draft.setting.maxDim, most);
  }
  int64_t pickDepth(KernelWriter &py) const {
    return py.random.powerOfTwo(leastDepth(), longestDim(py));
  }
  bool fits(const KernelWriter &py, const Shape &shape) const {
    return shape.size() == 2 && std::ranges::min(shape) >= 16 &&
           std::ranges::max(shape) <= longestDim(py);
  }
};

/// An operand as it is stored, or transposed, or converted from another type, or computed.
std::string makeOperand(KernelWriter &py, ScalarType type, const Shape &shape, size_t depthAxis) {
  Random &random = py.random;
  ScalarType stored =
      bitWidth(type) > 8 && random.chance(25) ? random.pick({I8, U8, F16, BF16, F32}) : type;
  if (random.chance(22)) {
    stored = isFp8(stored) ? F16 : stored;
    return py.converted(produce(py, stored, shape, smallValues(stored)), type);
  }
  bool isTransposed = shape.size() == 2 && random.chance(25);
  Tile tile = isTransposed
                  ? loadDense(py, stored, {shape[1], shape[0]}, 1 - depthAxis, smallValues(stored))
                  : loadDense(py, stored, shape, depthAxis, smallValues(stored));
  py.draft.cover(
      "dot operand", nameOf(type),
      {fmt::format("from {}", nameOf(stored)), isTransposed ? "transposed" : "as stored"});
  std::string text = py.converted(tile, type);
  // Something else may use it too.
  if (!isFp8(stored) && shape.size() == 2 && random.chance(8))
    reduceAlong(py, tile, random.below(2), false);
  if (isTransposed)
    text = fmt::format("tl.trans({})", text);
  if (!isFp8(type) && random.chance(15))
    text = fmt::format("({} + {}).to({})", text, random.between(1, 2), pythonName(type));
  return text;
}

/// The three arguments of `tl.dot_scaled` for one operand.
std::string makeScaledOperand(KernelWriter &py, int64_t outer, int64_t depth, bool isLeft,
                              bool mayBePlain) {
  Random &random = py.random;
  auto [format, type] = random.pick<std::pair<const char *, ScalarType>>(
      {{"e2m1", U8}, {"e2m1", U8}, {"e5m2", E5M2}, {"e4m3", E4M3}, {"bf16", BF16}});
  if ((type == E4M3 && !py.draft.hasFp8()) || (type == BF16 && !mayBePlain))
    std::tie(format, type) = std::pair("e5m2", E5M2);
  py.draft.cover("scaled operand", format, {isLeft ? "left" : "right"});
  int64_t stored = type == U8 ? depth / 2 : depth;
  Tile data = loadDense(py, type, isLeft ? Shape{outer, stored} : Shape{stored, outer}, isLeft,
                        type == U8 ? Values::between(0, 255) : smallValues(type));
  Values scales{py.hasSpecialValues ? Values::Kind::Special : Values::Kind::Whole, 126, 128};
  std::string scale =
      type == BF16 ? "None" : py.use(loadDense(py, U8, {outer, depth / 32}, 1, scales));
  return fmt::format("{}, {}, \"{}\"", py.use(data), scale, format);
}

/// A call that lacks its accumulator, which goes in place of the {}.
std::string makeCall(KernelWriter &py, const Product &product, const Shape &shape, int64_t depth) {
  size_t last = shape.size() - 1;
  if (product.isScaled) {
    bool leftMayBePlain = py.random.chance(50);
    std::string left = makeScaledOperand(py, shape[0], depth, true, leftMayBePlain);
    return fmt::format("tl.dot_scaled({}, {}{{}})", left,
                       makeScaledOperand(py, shape[1], depth, false, !leftMayBePlain));
  }
  std::string left = makeOperand(py, product.type, withDim(shape, last, depth), last);
  std::string right =
      shape.size() == 2 && shape[0] == shape[1] && py.random.chance(15)
          ? fmt::format("tl.trans({})", left)
          : makeOperand(py, product.type, withDim(shape, last - 1, depth), last - 1);
  return fmt::format("tl.dot({}, {}{{}}{})", left, right, product.keywords);
}

std::string withAccumulator(const std::string &call, const std::string &accumulator) {
  return fmt::format(fmt::runtime(call), accumulator.empty() ? "" : ", " + accumulator);
}

int64_t pickOuterDim(KernelWriter &py, const Product &product) {
  bool isSmall = py.draft.has(Ability::SmallDots) && py.random.chance(12);
  return py.random.powerOfTwo(isSmall ? 1 : 16, product.longestDim(py));
}

void accumulate(KernelWriter &py, const Product &product, const Tile &sum, int64_t depth) {
  std::string call = makeCall(py, product, sum.shape, depth);
  const std::string &name = sum.name;
  std::string statement = py.random.pick<std::string>(
      {name + " = " + withAccumulator(call, name), name + " = " + withAccumulator(call, name),
       name + " = " + withAccumulator(call, name), name + " += " + withAccumulator(call, ""),
       name + " -= " + withAccumulator(call, ""), name + " = " + withAccumulator(call, "-" + name),
       name + " = " + withAccumulator(call, "")});
  perhapsUnderCondition(py, [&] { py.line(statement); });
}

/// What else a loop may do with an accumulator that the tensor cores may still be writing.
void mayTouch(KernelWriter &py, const Tile &sum) {
  if (!py.random.chance(15))
    return;
  perhapsUnderCondition(py, [&] {
    if (py.random.chance(40) && hasRoomFor(py, sum))
      store(py, sum);
    else
      update(py, sum);
  });
}

} // namespace

std::optional<Tile> product(KernelWriter &py, const Shape &shape) {
  Product kind(py);
  if (!kind.fits(py, shape))
    return std::nullopt;
  py.cover("dot", {"", kind.type, shape}, {"of new tiles"});
  return py.define(kind.resultType, shape,
                   withAccumulator(makeCall(py, kind, shape, kind.pickDepth(py)), ""));
}

bool writeDot(KernelWriter &py, const Tile &tile) {
  Product kind(py);
  if (py.hasSpecialValues || isFp8(kind.type) || !kind.fits(py, tile.shape) ||
      std::ranges::min(tile.shape) < kind.leastDepth())
    return false;
  bool isLeft = py.random.chance(65);
  Shape shape = withDim(tile.shape, isLeft, pickOuterDim(py, kind));
  py.cover("dot", {"", kind.type, shape}, {isLeft ? "into the left" : "into the right"});
  std::string given = py.converted(tile, kind.type);
  std::string made = isLeft ? makeOperand(py, kind.type, {tile.shape[1], shape[1]}, 0)
                            : makeOperand(py, kind.type, {shape[0], tile.shape[0]}, 1);
  py.define(
      kind.resultType, shape,
      fmt::format("tl.dot({}, {}{})", isLeft ? given : made, isLeft ? made : given, kind.keywords));
  return true;
}

void writeMatrixProduct(KernelWriter &py) {
  Random &random = py.random;
  Product kind(py);
  py.favoursWindows = random.chance(py.draft.hasTma() ? 50 : 15);
  kind.isScaled = py.draft.has(Ability::ScaledDots) && kind.type == BF16 &&
                  kind.longestDim(py) >= 32 &&
                  random.chance(py.draft.target().hasScaledProducts ? 85 : 50);
  // A warp group takes 64 rows.
  Shape shape{random.chance(py.draft.hasTma() ? 70 : 35) ? kind.longestDim(py)
                                                         : pickOuterDim(py, kind),
              pickOuterDim(py, kind)};
  int64_t depth = kind.pickDepth(py);
  if (!kind.isScaled && elementCount(shape) <= 512 && random.chance(15))
    shape = withAxis(shape, 0, random.powerOfTwo(1, 4));
  std::vector<Tile> sums;
  for (int left = random.chance(15) ? 2 : 1; left > 0; --left)
    sums.push_back(random.chance(75) ? constant(py, kind.resultType, shape)
                                     : load(py, kind.resultType, shape, Values()));
  for (const Tile &sum : sums)
    py.use(sum);
  auto multiply = [&] {
    mayTouch(py, sums.front());
    for (size_t left = sums.size() + random.chance(10); left > 0; --left)
      accumulate(py, kind, sums[left % sums.size()], depth);
    mayTouch(py, sums.front());
    if (random.chance(15))
      writeStatement(py);
  };
  Tile subject{"", kind.type, shape};
  py.cover("pipelined dot", subject, {fmt::format("rows {}", shape[shape.size() - 2])});
  if (random.chance(75))
    loopAround(py, subject, multiply);
  else
    loopAround(py, subject, [&] {
      if (random.chance(50))
        py.line(fmt::format("{0} = tl.zeros_like({0}) + {1}", sums[0].name, random.below(2)));
      loopAround(py, subject, multiply);
      if (random.chance(70) && hasRoomFor(py, sums[0]))
        store(py, sums[0]);
    });
  for (const Tile &sum : sums)
    copyOf(py, sum);
}

} // namespace trisect::fuzz
