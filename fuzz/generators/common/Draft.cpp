#include "fuzz/generators/common/Draft.h"

namespace trisect::fuzz {
namespace {

uint64_t extremeOf(ScalarType type, Random &random) {
  if (!isFloat(type)) {
    uint64_t all = lowBits(bitWidth(type));
    return random.pick<uint64_t>({0, all, all / 2, all / 2 + 1});
  }
  const FloatFormat &format = formatOf(type);
  uint64_t magnitude =
      random.pick<uint64_t>({0, 1, format.largestBits(), format.nanBits(), format.encode(infinity),
                             format.encode(0.5), format.encode(format.smallestNormal())});
  return random.chance(50) ? magnitude | format.signBit() : magnitude;
}

uint64_t pickBits(ScalarType type, Values values, Random &random) {
  if (values.kind == Values::Kind::Special && random.chance(12))
    return extremeOf(type, random);
  if (values.kind != Values::Kind::Wide)
    return encodeWhole(type, random.between(values.low, values.high));
  if (!isFloat(type))
    return random.bits() & lowBits(bitWidth(type));
  return formatOf(type).encode(std::ldexp(random.between(-(1 << 16), 1 << 16), -13));
}

} // namespace

uint64_t encodeWhole(ScalarType type, int64_t number) {
  return isFloat(type) ? formatOf(type).encode(static_cast<double>(number))
                       : number & lowBits(bitWidth(type));
}

Draft::Draft(ProgramId id, const Setting &setting)
    : setting(setting), random(id.seed), program{id} {
  program.kase.target = random.pick(setting.targets);
  program.kase.kernel = "kernel";
  maxDim = random.chance(25) ? setting.maxDim : std::min<int64_t>(setting.maxDim, 32);
}

bool Draft::retarget(llvm::function_ref<bool(const Target &)> passes) {
  std::vector<std::string> targets = setting.targets;
  std::erase_if(targets, [&](const std::string &name) { return !passes(targetNamed(name)); });
  if (!targets.empty())
    program.kase.target = random.pick(targets);
  return !targets.empty();
}

void Draft::mayUseCluster(unsigned percent) {
  // Triton refuses clusters for the smaller Blackwell GPUs.
  if (!has(Ability::ClusterLayouts) || !hasTma() || capability() >= 120 || !random.chance(percent))
    return;
  ctas = random.pick({2, 2, 4});
  program.kase.options["num_ctas"] = std::to_string(ctas);
  cover("cluster", std::to_string(ctas));
}

std::string Draft::addBuffer(std::string_view stem, ScalarType type, int64_t size, Values values) {
  Array data = Array::zeros(type, {size});
  Random filler(random.bits());
  for (int64_t i = 0; i < size; ++i)
    data.setBits(i, pickBits(type, values, filler));
  std::vector<Argument> &arguments = program.kase.arguments;
  arguments.push_back({.name = fmt::format("{}{}", stem, arguments.size()),
                       .kind = Argument::Kind::Pointer,
                       .type = type,
                       .divisibility = 16,
                       .data = std::make_shared<Array>(std::move(data))});
  return arguments.back().name;
}

std::string Draft::addScalar(std::string_view stem, int64_t value) {
  std::vector<Argument> &arguments = program.kase.arguments;
  arguments.push_back({.name = fmt::format("{}{}", stem, arguments.size()),
                       .divisibility = value % 16 == 0 ? 16U : 1U,
                       .bits = encodeWhole(ScalarType::I32, value)});
  return arguments.back().name;
}

Shape Draft::pickShape(size_t rank, int64_t most) {
  Shape shape(rank);
  for (int64_t &dim : shape)
    dim = random.powerOfTwo(random.chance(50) ? maxDim / 4 : 1, maxDim);
  while (elementCount(shape) > most) {
    int64_t &dim = shape[random.below(rank)];
    dim = std::max<int64_t>(dim / 2, 1);
  }
  return shape;
}

void Draft::cover(std::string_view operation, std::string_view subject,
                  const std::vector<std::string> &traits) {
  program.outline +=
      fmt::format("{}{}({})", program.outline.empty() ? "" : " ", operation, subject);
  std::string alone = fmt::format("{} {}: {}", nameOf(program.id.generator), operation, subject);
  for (const std::string &trait : traits)
    program.combinations.insert(fmt::format("{}, {}", alone, trait));
  program.combinations.insert(
      fmt::format("{}, {}{}", alone, program.kase.target, ctas > 1 ? " cluster" : ""));
  program.combinations.insert(std::move(alone));
}

Shape withDim(Shape shape, size_t axis, int64_t dim) {
  shape[axis] = dim;
  return shape;
}

Shape withoutAxis(Shape shape, size_t axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

Shape withAxis(Shape shape, size_t axis, int64_t dim) {
  shape.insert(shape.begin() + axis, dim);
  return shape;
}

Shape permuted(const Shape &shape, const Shape &order) {
  Shape result;
  for (int64_t axis : order)
    result.push_back(shape[axis]);
  return result;
}

Shape rowMajorOrder(size_t rank) {
  Shape order(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

} // namespace trisect::fuzz
