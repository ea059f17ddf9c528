#include "compiler/text/TileTypes.h"

#include <fmt/ranges.h>

#include <bit>

namespace trisect::text {

constexpr std::array<StringRef, 4> inputDims{"register", "lane", "warp", "block"};

TileType TileType::parse(StringRef text) {
  if (!text.consume_front("tensor"))
    return {{}, text.str()};
  TileType type;
  std::vector<StringRef> parts = splitList(takeGroup(text));
  parts.resize(2);
  StringRef element = parts[0];
  for (uint64_t dim = 0; !element.consumeInteger(10, dim); element.consume_front("x"))
    type.shape.push_back(dim);
  type.element = element;
  type.layout = parts[1];
  return type;
}

std::string TileType::text() const {
  if (shape.empty())
    return element;
  return fmt::format("tensor<{}x{}{}{}>", fmt::join(shape, "x"), element,
                     layout.empty() ? "" : ", ", layout);
}

std::optional<ScalarType> scalarTypeOf(StringRef element) {
  using enum ScalarType;
  // Early releases give e4m3 the name of another format.
  static const std::map<StringRef, ScalarType> types{{"i1", I1},
                                                     {"i8", I8},
                                                     {"i16", I16},
                                                     {"i32", I32},
                                                     {"i64", I64},
                                                     {"f16", F16},
                                                     {"bf16", BF16},
                                                     {"f32", F32},
                                                     {"f64", F64},
                                                     {"f8E5M2", E5M2},
                                                     {"f8E4M3FN", E4M3},
                                                     {"f8E4M3FNUZ", E4M3},
                                                     {"f8E5M2FNUZ", E5M2Fnuz}};
  auto found = types.find(element);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

std::string withElement(StringRef text, StringRef from, StringRef to) {
  std::string result;
  for (size_t at; (at = text.find(from)) != StringRef::npos; text = text.substr(at + from.size())) {
    StringRef after = text.substr(at + from.size());
    bool isWhole = (at == 0 || StringRef("x<( ").contains(text[at - 1])) &&
                   (after.empty() || !isNameCharacter(after.front()));
    result.append(text.take_front(at)).append(isWhole ? to : from);
  }
  return result.append(text);
}

size_t largestTile(const Module &module) {
  size_t largest = 1;
  for (const std::string &type : findResultTypes(module))
    largest = std::max(largest, TileType::parse(type).size());
  return largest;
}

void editTypes(Module &module, const std::function<std::string(StringRef)> &edit) {
  for (ValueInfo &value : module.values)
    if (!value.type.empty())
      value.type = edit(value.type);
  for (Function &function : module.functions)
    function.tail = edit(function.tail);
  forEachOp(module, [&](Op &op) {
    if (op.name == "arith.constant")
      op.text = edit(op.text);
  });
}

std::optional<LinearAttribute> LinearAttribute::parse(StringRef text) {
  LinearAttribute layout{text.split('<').first.str()};
  if (!layout.name.ends_with(".linear"))
    return std::nullopt;
  StringRef entries = text.substr(text.find('{'));
  entries = takeGroup(entries);
  for (auto [input, bases] : llvm::zip(inputDims, layout.bases)) {
    StringRef list = entryOf(entries, input);
    for (StringRef basis : splitList(takeGroup(list)))
      bases.push_back(numbersIn(takeGroup(basis)));
  }
  return layout.bases[1].empty() ? std::nullopt : std::optional(layout);
}

std::string LinearAttribute::text() const {
  std::vector<std::string> entries;
  for (auto [input, all] : llvm::zip(inputDims, bases)) {
    std::vector<std::string> kept;
    for (const std::vector<int64_t> &basis : all)
      if (input != "register" || llvm::any_of(basis, std::identity()))
        kept.push_back("[" + listOf(basis) + "]");
    entries.push_back(input.str() + " = [" + llvm::join(kept, ", ") + "]");
  }
  return name + "<{" + llvm::join(entries, ", ") + "}>";
}

int64_t LinearAttribute::extent(size_t axis) const {
  uint64_t steps = 0;
  for (const auto &all : bases)
    for (const std::vector<int64_t> &basis : all)
      steps |= basis[axis];
  return static_cast<int64_t>(std::bit_ceil(steps + 1));
}

void LinearAttribute::shorten(size_t axis, int64_t dim) {
  for (auto &all : bases)
    for (std::vector<int64_t> &basis : all)
      basis[axis] %= dim;
}

void LinearAttribute::dropAxis(size_t axis) {
  for (auto &all : bases)
    for (std::vector<int64_t> &basis : all)
      basis.erase(basis.begin() + axis);
}

std::string editLayouts(StringRef text, StringRef kind,
                        const std::function<std::string(StringRef)> &edit) {
  std::string result, mark = "." + kind.str() + "<";
  for (size_t at; (at = text.find(mark)) != StringRef::npos;) {
    size_t begin = text.rfind('#', at), open = at + mark.size() - 1;
    result += text.take_front(begin);
    std::string head = text.slice(begin, open).str();
    text = text.substr(open);
    result += edit(head + "<" + editLayouts(takeGroup(text), kind, edit) + ">");
  }
  return result.append(text);
}

} // namespace trisect::text
