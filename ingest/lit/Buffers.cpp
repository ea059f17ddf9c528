#include "ingest/lit/Buffers.h"

#include "compiler/text/Outline.h"
#include "support/Limits.h"

namespace trisect::lit {
namespace {

using namespace text;

using Bases = std::vector<std::vector<int64_t>>;

/// Steps of `first`, twice that, and so on below `end`, along one axis.
void addSteps(Bases &bases, size_t axis, int64_t first, int64_t end) {
  for (int64_t step = first; step > 0 && step < end; step *= 2)
    bases.emplace_back(2, 0)[axis] = step;
}

/// A warp reaches only its own 32 lanes of tensor memory, and warps past the fourth share those.
std::optional<std::string> layoutForTensorMemory(const TileType &buffer, unsigned warps) {
  if (buffer.shape.size() != 2 || warps < 4)
    return std::nullopt;
  int64_t rows = buffer.shape[0], columns = buffer.shape[1];
  LinearAttribute layout{"#ttg.linear"};
  auto &[registers, lanes, warpBases, blocks] = layout.bases;
  unsigned blockRows = findIntegerAttribute(buffer.layout, "blockM").value_or(0);
  if (blockRows == 0) {
    // Scales, of which each warp holds a copy.
    addSteps(registers, 1, 1, std::min<int64_t>(columns, 4));
    addSteps(registers, 0, 32, rows);
    addSteps(registers, 1, 4, columns);
    addSteps(lanes, 0, 1, 32);
    warpBases.assign(llvm::Log2_32(warps), {0, 0});
    return rows < 32 ? std::nullopt : std::optional(layout.text());
  }
  int64_t blockColumns =
      std::min<int64_t>(columns, findIntegerAttribute(buffer.layout, "blockN").value_or(columns));
  int64_t perWarp = blockColumns * 4 / warps, perLane = blockRows == 64 ? perWarp / 2 : perWarp;
  if (rows < blockRows || perLane < 1 || (blockRows == 64 && buffer.size() > 64U * blockColumns))
    return std::nullopt;
  addSteps(registers, 1, 1, perLane);
  addSteps(registers, 1, blockColumns, columns);
  addSteps(registers, 0, blockRows, rows);
  addSteps(lanes, 0, 1, blockRows / 4);
  addSteps(lanes, 1, perLane, perWarp);
  addSteps(warpBases, 0, blockRows / 4, blockRows);
  addSteps(warpBases, 1, perWarp, blockColumns);
  return layout.text();
}

} // namespace

std::optional<BufferType> BufferType::parse(StringRef type) {
  if (!type.starts_with("!") || !type.split('<').first.ends_with(".memdesc"))
    return std::nullopt;
  type = type.substr(type.find('<'));
  std::vector<StringRef> fields = splitList(takeGroup(type));
  fields.resize(std::max<size_t>(fields.size(), 2));
  TileType tile = TileType::parse("tensor<" + fields[0].str() + ">");
  tile.layout = fields[1];
  return BufferType{tile, fields.size() < 3 || fields[2].contains("shared_memory"),
                    llvm::is_contained(fields, "mutable")};
}

std::optional<TileType> BufferType::contents(const OpBuilder &at, unsigned ctas) const {
  if (!scalarTypeOf(tile.element) || tile.element == "i64" || !llvm::isPowerOf2_64(tile.size()) ||
      (!tile.shape.empty() && !parseBlockShape(listOf(tile.shape), ',')))
    return std::nullopt;
  if (isShared)
    return plainTile(at, tile.shape, tile.element);
  std::optional<std::string> layout =
      ctas == 1 ? layoutForTensorMemory(tile, at.warps) : std::nullopt;
  return layout ? std::optional(TileType{tile.shape, tile.element, *layout}) : std::nullopt;
}

std::string withMutableBuffers(StringRef text) {
  return editTokens(text, [](StringRef &rest) -> std::optional<std::string> {
    if (takeToken(rest) != "!ttg.memdesc")
      return std::nullopt;
    std::vector<StringRef> fields = splitList(takeGroup(rest));
    if (fields.size() >= 3 && !llvm::is_contained(fields, "mutable"))
      fields.insert(fields.begin() + 3, "mutable");
    return "!ttg.memdesc<" + llvm::join(fields, ", ") + ">";
  });
}

} // namespace trisect::lit
