#include "fuzz/generators/kernel/KernelWriter.h"

#include "fuzz/generators/kernel/Memory.h"

#include <utility>

namespace trisect::fuzz {
namespace {

using enum ScalarType;

void pickAmdOptions(Draft &draft) {
  Random &random = draft.random;
  Case &kase = draft.program.kase;
  auto maySet = [&](auto &settings, const char *name, std::initializer_list<const char *> values) {
    if (random.chance(25))
      draft.program.combinations.insert(
          fmt::format("kernel option: {}={}", name, settings[name] = random.pick(values)));
  };
  maySet(kase.options, "matrix_instr_nonkdim", {"16", "32"});
  maySet(kase.options, "kpack", {"2"});
  maySet(kase.options, "waves_per_eu", {"1", "2"});
  for (const char *variable : {"AMDGCN_USE_BUFFER_OPS", "TRITON_HIP_USE_BLOCK_PINGPONG",
                               "TRITON_HIP_USE_IN_THREAD_TRANSPOSE"})
    maySet(kase.environment, variable, {"0", "1"});
  if (draft.warpSize() == 64)
    maySet(kase.environment, "TRITON_HIP_USE_ASYNC_COPY", {"0", "1"});
}

} // namespace

std::string pythonName(ScalarType type) {
  if (type == BF16)
    return "tl.bfloat16";
  if (type == E4M3 || type == E5M2)
    return type == E4M3 ? "tl.float8e4nv" : "tl.float8e5";
  return fmt::format("tl.{}{}",
                     isFloat(type)                         ? "float"
                     : isSignedInteger(type) || type == I1 ? "int"
                                                           : "uint",
                     bitWidth(type));
}

std::string pythonTuple(const Shape &shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

KernelWriter::KernelWriter(Draft &draft)
    : draft(draft), random(draft.random), hasSpecialValues(random.chance(15)),
      warps(random.pick({1, 2, 4, 4, 4, 4, 8})) {
  Case &kase = draft.program.kase;
  kase.options["num_warps"] = std::to_string(warps);
  kase.options["num_stages"] = std::to_string(random.between(1, 4));
  if (draft.target().isAmd())
    pickAmdOptions(draft);
  draft.mayUseCluster(15);
  kase.grid[0] = random.pick({1, 1, 2, 3});
  counters.push_back({bind("pid", "tl.program_id(0)"), 0, kase.grid[0] - 1});
}

void KernelWriter::storeUnused(size_t first) {
  for (const Tile &tile : std::vector(scope.begin() + first, scope.end()))
    if (!used.contains(tile.name) && hasRoomFor(*this, tile))
      store(*this, tile);
}

void KernelWriter::finish() {
  storeUnused(0);
  Case &kase = draft.program.kase;
  std::vector<std::string> parameters;
  for (const Argument &argument : kase.arguments)
    parameters.push_back(argument.name);
  std::string text = "import triton\nimport triton.language as tl\n";
  for (const std::string &helper : helpers)
    text += "\n\n@triton.jit\n" + helper;
  text += fmt::format("\n\n@triton.jit\ndef {}({}):\n{}", kase.kernel, fmt::join(parameters, ", "),
                      body);
  kase.python = {"kernel.py", std::move(text)};
}

void KernelWriter::line(std::string_view text) {
  body.append(4 + 4 * depth, ' ').append(text).push_back('\n');
}

void KernelWriter::block(std::string_view head, const std::function<void()> &writeBody) {
  line(head);
  size_t outer = scope.size();
  ++depth;
  writeBody();
  storeUnused(outer);
  --depth;
  scope.resize(outer);
}

void KernelWriter::loop(std::string_view head, const Index &counter, int64_t trips,
                        const std::function<void()> &writeBody) {
  loops.push_back({body.size(), scope.size(), depth, trips});
  counters.push_back(counter);
  block(head, writeBody);
  ++depth;
  for (const std::string &text : loops.back().lastLines)
    line(text);
  --depth;
  counters.pop_back();
  loops.pop_back();
}

void KernelWriter::beforeLoop(const std::function<void()> &write) {
  Loop inner = std::move(loops.back());
  Index counter = std::move(counters.back());
  std::string inside = body.substr(inner.offset);
  std::vector<Tile> innerScope = scope;
  unsigned innerDepth = std::exchange(depth, inner.depth);
  loops.pop_back();
  counters.pop_back();
  body.resize(inner.offset);
  scope.resize(inner.tilesInScope);

  write();

  inner.offset = body.size();
  body += inside;
  scope = std::move(innerScope);
  depth = innerDepth;
  counters.push_back(std::move(counter));
  loops.push_back(std::move(inner));
}

std::string KernelWriter::bind(std::string_view stem, std::string_view expression) {
  std::string name = fmt::format("{}{}", stem, nextVariable++);
  if (!expression.empty())
    line(fmt::format("{} = {}", name, expression));
  return name;
}

Tile KernelWriter::define(ScalarType type, Shape shape, std::string_view expression) {
  return scope.emplace_back(bind("x", expression), type, std::move(shape));
}

Tile KernelWriter::defineAs(ScalarType type, Shape shape, std::string_view expression) {
  return define(type, std::move(shape), fmt::format("({}).to({})", expression, pythonName(type)));
}

std::optional<Tile> KernelWriter::find(const std::function<bool(const Tile &)> &passes) {
  std::optional<Tile> found;
  for (auto tile = scope.rbegin(); tile != scope.rend(); ++tile) {
    if (!passes(*tile))
      continue;
    found = *tile;
    if (random.chance(used.contains(tile->name) ? 30 : 80))
      break;
  }
  return found;
}

const std::string &KernelWriter::use(const Tile &tile) { return *used.insert(tile.name).first; }

std::string KernelWriter::converted(const Tile &tile, ScalarType type) {
  std::string text = use(tile);
  if (tile.type == type)
    return text;
  if (type == I1)
    return fmt::format("({} > 0)", text);
  // A float that the integer can't hold has no defined conversion.
  if (isFloat(tile.type) && !isFloat(type))
    text = fmt::format("tl.where(tl.abs({0}) < 100, {1}, 0)", text,
                       isSignedInteger(type) ? text : "tl.abs(" + text + ")");
  // A wide integer would leave later sums inexact.
  else if (isFloat(type) && !isFloat(tile.type) && bitWidth(tile.type) > 8 && random.chance(70))
    text += ".to(tl.int8)";
  return fmt::format("{}.to({})", text, pythonName(type));
}

ScalarType KernelWriter::pickType() {
  return random.chance(55) ? random.pick({F16, F16, F16, BF16, BF16, F32, F32, F32, F64})
                           : random.pick({I8, I16, I32, I32, I32, I64, U8, U16, U32, U64});
}

Shape KernelWriter::pickShape() {
  // Only a tile with several elements for each thread is vectorised.
  if (random.chance(favoursIndices ? 85 : 45))
    return pickShapeOf(std::min<int64_t>(draft.warpSize() * warps * random.powerOfTwo(2, 8), 1024));
  return draft.pickShape(random.pick({1, 1, 2, 2, 2, 2, 3}), 1024);
}

Shape KernelWriter::pickShapeOf(int64_t elements) {
  Shape shape(random.pick({1, 1, 2, 2, 2, 3}), 1);
  for (int64_t &dim : shape) {
    dim = &dim == &shape.back() ? elements : random.powerOfTwo(1, std::min(elements, draft.maxDim));
    elements /= dim;
  }
  random.shuffle(shape);
  return shape;
}

Values KernelWriter::pickValues(ScalarType type) {
  Values values = isFloat(type) ? Values() : Values::between(-50, 50);
  if (hasSpecialValues)
    values.kind = Values::Kind::Special;
  else if (random.chance(isFloat(type) ? 10 : 35))
    values.kind = Values::Kind::Wide;
  return values;
}

void KernelWriter::cover(std::string_view operation, const Tile &subject,
                         std::vector<std::string> traits) {
  traits.push_back(fmt::format("rank {}", subject.rank()));
  traits.emplace_back(isInLoop() ? "in a loop" : "outside loops");
  if (hasSpecialValues)
    traits.emplace_back("special values");
  draft.cover(operation, nameOf(subject.type), traits);
}

} // namespace trisect::fuzz
