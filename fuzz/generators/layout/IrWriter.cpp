#include "fuzz/generators/layout/IrWriter.h"

namespace trisect::fuzz {

using enum ScalarType;

std::string_view irName(ScalarType type) {
  switch (type) {
  case E5M2: return "f8E5M2";
  case F16: return "f16";
  case F32: return "f32";
  case F64: return "f64";
  default: return nameOf(type);
  }
}

IrWriter::IrWriter(Draft &draft)
    : draft(draft), random(draft.random), dialect(draft.setting.abilities.layoutDialect()),
      warps(random.pick({1, 1, 2, 2, 4, 4, 4, 4, 8, 8, 16})) {
  draft.mayUseCluster(25);
}

void IrWriter::finish() {
  Case &kase = draft.program.kase;
  std::vector<std::string> parameters;
  for (const Argument &argument : kase.arguments) {
    std::string type(irName(argument.type));
    parameters.push_back(
        fmt::format("%{}: {}{}", argument.name, argument.data ? "!tt.ptr<" + type + ">" : type,
                    argument.divisibility > 1 ? " {tt.divisibility = 16 : i32}" : ""));
  }
  kase.options["num_warps"] = std::to_string(warps);
  kase.compiled.stages[Stage::Ttgir] = {
      "kernel.ttgir",
      fmt::format("{}{}\n  tt.func public @{}({}) {{\n{}    tt.return\n  }}\n}}\n", aliases,
                  draft.setting.abilities.moduleHead(warps, draft.target(), draft.ctas),
                  kase.kernel, fmt::join(parameters, ", "), body)};
}

void IrWriter::line(std::string_view text) {
  body.append(4 + 2 * depth, ' ').append(text).push_back('\n');
}

std::string IrWriter::define(std::string_view operation) {
  std::string name = freshName();
  line(fmt::format("{} = {}", name, operation));
  return name;
}

Tensor IrWriter::define(Tensor result, std::string_view operation) {
  result.name = define(fmt::format("{} {}", operation, typeOf(result)));
  return result;
}

Tensor IrWriter::derive(Tensor result, std::string_view name, const Tensor &source,
                        std::string_view attributes) {
  return define(std::move(result),
                fmt::format("{} {}{} : {} ->", name, source.name, attributes, typeOf(source)));
}

std::string IrWriter::alias(std::string_view stem, const std::string &attribute) {
  auto [entry, isNew] = aliasOf.try_emplace(attribute, fmt::format("#{}{}", stem, aliasOf.size()));
  if (isNew)
    aliases += fmt::format("{} = {}\n", entry->second, attribute);
  return entry->second;
}

std::string IrWriter::nameOf(const Layout &layout) {
  if (layout.parent)
    return layout.spelling(dialect, nameOf(*layout.parent), draft.ctas);
  return alias(layout.kind == Layout::Kind::Mma ? "mma" : layout.family(),
               layout.spelling(dialect, "", draft.ctas));
}

std::string IrWriter::typeOf(const Tensor &tensor) {
  std::string element(irName(tensor.type));
  return fmt::format("tensor<{}x{}, {}>", fmt::join(tensor.shape, "x"),
                     tensor.holdsPointers ? "!tt.ptr<" + element + ">" : element,
                     nameOf(tensor.layout));
}

Tensor IrWriter::constant(const Tensor &like, int64_t value) {
  return define(like,
                fmt::format("arith.constant dense<{}{}> :", value, isFloat(like.type) ? ".0" : ""));
}

Tensor IrWriter::splat(const Tensor &like, std::string_view scalar) {
  std::string type(irName(like.type));
  return define(like, fmt::format("tt.splat {} : {} ->", scalar,
                                  like.holdsPointers ? "!tt.ptr<" + type + ">" : type));
}

Tensor IrWriter::binary(std::string_view operation, const Tensor &left, const Tensor &right) {
  return define(left, fmt::format("{} {}, {} :", operation, left.name, right.name));
}

Tensor IrWriter::compare(std::string_view predicate, const Tensor &left, const Tensor &right) {
  Tensor result = left.as(I1);
  result.name = define(fmt::format("arith.cmp{} {}, {}, {} : {}", isFloat(left.type) ? 'f' : 'i',
                                   predicate, left.name, right.name, typeOf(left)));
  return result;
}

Tensor IrWriter::convert(const Tensor &source, const Layout &layout) {
  if (nameOf(source.layout) == nameOf(layout))
    return source;
  return derive(source.in(layout), dialect + ".convert_layout", source);
}

Tensor IrWriter::cast(const Tensor &source, ScalarType type) {
  ScalarType from = source.type;
  if (from == type)
    return source;
  if (from == E5M2)
    return cast(derive(source.as(F16), "tt.fp_to_fp", source), type);
  if (type == E5M2)
    return derive(source.as(type), "tt.fp_to_fp", cast(source, F16), ", rounding = rtne");
  if (type == I1)
    return compare(isFloat(from) ? "ogt" : "sgt", source, constant(source, 0));
  // As the front end does, bf16 goes to and from anything else by way of fp32.
  if ((from == BF16 || type == BF16) && from != F32 && type != F32)
    return cast(cast(source, F32), type);
  bool widens = bitWidth(type) > bitWidth(from);
  const char *operation = isFloat(from)   ? (widens ? "extf" : "truncf")
                          : isFloat(type) ? (from == I1 ? "uitofp" : "sitofp")
                          : !widens       ? "trunci"
                          : from == I1    ? "extui"
                                          : "extsi";
  return define(source.as(type),
                fmt::format("arith.{} {} : {} to", operation, source.name, typeOf(source)));
}

Tensor IrWriter::coordinates(const Tensor &like, size_t axis) {
  std::pair key(typeOf(like.as(I32)), axis);
  if (auto known = knownCoordinates.find(key); known != knownCoordinates.end())
    return known->second;
  // From the whole tensor down to the one axis, the last axes first.
  Shape thin = withDim(Shape(like.rank(), 1), axis, like.shape[axis]);
  std::vector<Tensor> slices{{"", I32, thin, like.layout}};
  for (size_t other = like.rank(); other-- > 0;)
    if (other != axis)
      slices.push_back(
          {"", I32, withoutAxis(slices.back().shape, other), slices.back().layout.sliced(other)});
  Tensor range = define(slices.back(), fmt::format("tt.make_range {{start = 0 : i32, end = {} : "
                                                   "i32}} :",
                                                   like.shape[axis]));
  for (slices.pop_back(); !slices.empty(); slices.pop_back())
    range = derive(slices.back(), "tt.expand_dims", range,
                   fmt::format(" {{axis = {} : i32}}", range.layout.axis));
  if (thin != like.shape)
    range = derive(like.as(I32), "tt.broadcast", range);
  if (depth == 0)
    knownCoordinates.emplace(std::move(key), range);
  return range;
}

Tensor IrWriter::pointersInto(const std::string &buffer, ScalarType type, const Tensor &offsets) {
  Tensor pointers = splat({"", type, offsets.shape, offsets.layout, true}, "%" + buffer);
  pointers.name = define(fmt::format("tt.addptr {}, {} : {}, {}", pointers.name, offsets.name,
                                     typeOf(pointers), typeOf(offsets)));
  return pointers;
}

Tensor IrWriter::pickMask(const Tensor &like) {
  size_t axis = random.below(like.rank());
  int64_t bound = random.between(1, like.shape[axis]);
  if (bound > 16 && random.chance(60))
    bound -= bound % 16;
  Tensor position = coordinates(like, axis);
  Tensor limit = random.chance(50) ? constant(position, bound)
                                   : splat(position, "%" + draft.addScalar("n", bound));
  // Some element is always left in.
  const char *beyond = bound < like.shape[axis] ? "sge" : "slt";
  return compare(random.pick({"slt", "slt", "slt", "sle", beyond, "ne"}), position, limit);
}

Access IrWriter::access(std::string_view stem, const Tensor &like, Values values, bool mayMask) {
  Shape order = random.chance(60) ? rowMajorOrder(like.rank()) : random.permutation(like.rank());
  int64_t start = random.chance(10) ? random.between(1, 8) : 0, stride = 1;
  // Now and then the pointers themselves are what changes layout.
  Tensor grid = random.chance(4) ? like.in(pickLayout(like.shape)) : like;
  std::optional<Tensor> offsets;
  if (start)
    offsets = constant(grid.as(I32), start);
  for (int64_t axis : order) {
    if (offsets && like.shape[axis] == 1)
      continue;
    Tensor term = coordinates(grid, axis);
    if (stride > 1)
      term = binary("arith.muli", term, constant(term, stride));
    offsets = offsets ? binary("arith.addi", *offsets, term) : term;
    stride = stride * like.shape[axis] + (random.chance(12) ? random.pick({1, 2, 4, 16}) : 0);
  }
  std::string buffer = draft.addBuffer(stem, like.type, start + stride, values);
  Access result{convert(pointersInto(buffer, like.type, *offsets), like.layout)};
  if (mayMask && random.chance(20))
    result.mask = pickMask(like);
  return result;
}

Tensor IrWriter::load(const Tensor &like, Values values) {
  if (like.type == I1)
    return cast(load(like.as(I8), {}), I1);
  Access from = access("in", like, values, true);
  std::string operands = from.pointers.name + from.maskOperand();
  if (from.mask)
    operands += ", " + (random.chance(25) ? load(like, values)
                                          : constant(like, random.between(0, values.high)))
                           .name;
  Tensor result = like;
  result.name = define(fmt::format("tt.load {} : {}", operands, typeOf(from.pointers)));
  return result;
}

void IrWriter::store(const Tensor &value) {
  if (value.type == I1)
    return store(cast(value, I8));
  Access to = access("out", value, Values::stale(), elementCount(value.shape) >= 64);
  line(fmt::format("tt.store {}, {}{} : {}", to.pointers.name, value.name, to.maskOperand(),
                   typeOf(to.pointers)));
}

Values IrWriter::pickValues(ScalarType type) {
  if (isFloat(type))
    return type == BF16 ? Values::between(-2, 2) : Values();
  return random.chance(50) ? Values{Values::Kind::Wide} : Values::between(-50, 50);
}

void IrWriter::cover(std::string_view operation, const Tensor &subject,
                     std::vector<std::string> traits) {
  traits.insert(traits.end(), {fmt::format("{}-bit", bitWidth(subject.type)),
                               fmt::format("rank {}", subject.rank()),
                               fmt::format("warps {}", warps), subject.layout.fit(subject.shape)});
  draft.cover(operation, subject.layout.family(), traits);
}

} // namespace trisect::fuzz
