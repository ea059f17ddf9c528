// The statements that work on each element alone.
#include "fuzz/generators/kernel/Statements.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

/// {0} is the tile, {1} another operand, {2} their type, and {3} its width less one.
struct Formula {
  const char *name, *text;
};

const std::vector<Formula> floatFormulas{
    {"add", "{0} + {1}"},
    {"subtract", "{0} - {1}"},
    {"multiply", "{0} * {1}"},
    {"scale", "{0} * 0.5 + {1}"},
    {"negate", "-{0}"},
    {"abs", "tl.abs({0})"},
    {"maximum", "tl.maximum({0}, {1})"},
    {"minimum", "tl.minimum({0}, {1})"},
    {"maximum with NaN", "tl.maximum({0}, {1}, propagate_nan=tl.PropagateNan.ALL)"},
    {"clamp", "tl.clamp({0}.to(tl.float32), -2.0, 2.0)"},
    {"floor", "tl.floor({0}.to(tl.float32) * 0.25)"},
    {"fma", "tl.fma({0}, {1}, {0})"},
};

// No divisor is 0 or -1, and no shift is as long as the type.
const std::vector<Formula> integerFormulas{
    {"add", "{0} + {1}"},
    {"subtract", "{0} - {1}"},
    {"multiply", "{0} * {1}"},
    {"divide", "{0} // (({1} & 15) + 1).to({2})"},
    {"divide by negatives", "{0} // (0 - ({1} & 15) - 2).to({2})"},
    {"divide by a constant", "{0} // tl.full((), 8, {2})"},
    {"remainder", "{0} % (({1} & 15) + 1).to({2})"},
    {"remainder by a constant", "{0} % tl.full((), 12, {2})"},
    {"shift left", "{0} << ({1} & {3}).to({2})"},
    {"shift right", "{0} >> ({1} & {3}).to({2})"},
    {"and", "{0} & {1}"},
    {"or", "{0} | ~{1}"},
    {"xor", "{0} ^ {1}"},
    {"abs", "tl.abs({0})"},
    {"maximum", "tl.maximum({0}, {1})"},
    {"minimum", "tl.minimum({0}, {1})"},
    {"high product", "tl.umulhi({0}.to(tl.uint32), {1}.to(tl.uint32))"},
};

const std::vector<Formula> logicFormulas{
    {"and", "{0} & {1}"}, {"or", "{0} | {1}"}, {"xor", "{0} ^ {1}"}, {"not", "~{0}"}};

const std::vector<Formula> approximateFormulas{
    {"exp", "tl.exp({0} * 0.125)"},
    {"exp2", "tl.exp2({0} * 0.125)"},
    {"log", "tl.log(tl.abs({0}) + 2)"},
    {"sqrt", "tl.sqrt(tl.abs({0}))"},
    {"rsqrt", "tl.rsqrt(tl.abs({0}) + 1)"},
    {"divide", "1 / (tl.abs({0}) + 3)"},
    {"sin", "tl.sin({0})"},
    {"erf", "tl.erf({0})"},
    {"sigmoid", "tl.sigmoid({0})"},
};

} // namespace

bool writeArithmetic(KernelWriter &py, const Tile &given) {
  // As in most kernels, narrow floats are usually widened first.
  bool widens = isFloat(given.type) && bitWidth(given.type) < 32 && py.random.chance(60);
  Tile tile = widens ? py.define(F32, given.shape, py.converted(given, F32)) : given;
  const Formula &formula = py.random.pick(isFloat(tile.type) ? floatFormulas
                                          : tile.type == I1  ? logicFormulas
                                                             : integerFormulas);
  py.cover(formula.name, tile);
  bool isBinary = std::string_view(formula.text).find("{1}") != std::string_view::npos;
  py.use(tile);
  std::string other = isBinary ? operand(py, tile.type, tile.shape) : "";
  std::string text = fmt::format(fmt::runtime(formula.text), tile.name, other,
                                 pythonName(tile.type), bitWidth(tile.type) - 1);
  if (tile.type == I32 && !text.starts_with("tl.umulhi"))
    py.define(I32, tile.shape, text);
  else if (tile.type == F32)
    py.define(F32, tile.shape, text);
  else
    py.defineAs(tile.type, tile.shape, text);
  return true;
}

bool writeConversion(KernelWriter &py, const Tile &tile) {
  Random &random = py.random;
  if (isFloat(tile.type) && tile.type != F64 && random.chance(20)) {
    ScalarType narrow =
        py.draft.hasFp8() || py.draft.target().isAmd() ? random.pick({E4M3, E5M2}) : E5M2;
    ScalarType back = random.pick({F16, BF16, F32});
    py.cover("convert", tile, {fmt::format("through {}", nameOf(narrow))});
    py.define(back, tile.shape,
              fmt::format("{}.to({}).to({})", py.use(tile), pythonName(narrow), pythonName(back)));
    return true;
  }
  if (tile.type == F32 && random.chance(15)) {
    ScalarType narrow = random.pick({F16, BF16});
    py.cover("convert", tile, {"toward zero"});
    py.define(
        narrow, tile.shape,
        fmt::format("{}.to({}, fp_downcast_rounding=\"rtz\")", py.use(tile), pythonName(narrow)));
    return true;
  }
  if (tile.type != I1 && !isFloat(tile.type) && bitWidth(tile.type) > 8 && random.chance(15)) {
    // With the top bit of the exponent clear, the float is no NaN, whose bits are free.
    unsigned width = bitWidth(tile.type);
    ScalarType type = width == 16 ? random.pick({F16, BF16}) : width == 32 ? F32 : F64;
    py.cover("bitcast", tile, {fmt::format("to {}", nameOf(type))});
    py.define(type, tile.shape,
              fmt::format("({0} & ~tl.full((), 1 << {1}, {2})).to({2}).to({3}, bitcast=True)",
                          py.use(tile), width - 2, pythonName(tile.type), pythonName(type)));
    return true;
  }
  // Kernels most often widen to fp32, to compute in it.
  ScalarType type = random.chance(35) ? F32 : py.pickType();
  if (type == tile.type)
    return false;
  py.cover("convert", tile, {fmt::format("to {}", nameOf(type))});
  py.define(type, tile.shape, py.converted(tile, type));
  return true;
}

bool writeSelection(KernelWriter &py, const Tile &tile) {
  bool byPosition = tile.rank() > 0 && py.random.chance(50);
  py.cover("where", tile, {byPosition ? "by position" : "by value"});
  std::string condition = py.use(tile);
  if (byPosition) {
    condition = pickMask(py, {pickIndex(py, tile.shape, py.random.below(tile.rank())),
                              pickIndex(py, tile.shape, py.random.below(tile.rank()))});
  } else if (tile.type != I1) {
    const char *symbol = py.random.pick({"<", "<=", ">", ">=", "==", "!="});
    condition = fmt::format("{} {} {}", tile.name, symbol, operand(py, tile.type, tile.shape));
  }
  if (!byPosition && py.random.chance(25))
    py.define(I1, tile.shape, condition);
  else
    py.define(tile.type, tile.shape,
              fmt::format("tl.where({}, {}, {})", condition, tile.name,
                          operand(py, tile.type, tile.shape)));
  return true;
}

/// The result is stored at once: a range that is not a point would blur all that came after it.
bool writeApproximation(KernelWriter &py, const Tile &tile) {
  if (!isFloat(tile.type) || !hasRoomFor(py, tile))
    return false;
  const Formula &formula = py.random.pick(approximateFormulas);
  py.cover(formula.name, tile);
  ScalarType type = tile.type == F64 ? F64 : F32;
  std::string argument = py.converted(tile, type);
  store(py, {py.bind("y", fmt::format(fmt::runtime(formula.text), argument)), type, tile.shape});
  return true;
}

} // namespace trisect::fuzz
