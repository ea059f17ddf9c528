#include "diff/Comparison.h"
#include "diff/Engine.h"
#include "diff/Reference.h"
#include "diff/html/Sections.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Trace.h"

#include <llvm/Support/JSON.h>

namespace trisect::html {
namespace {

namespace json = llvm::json;

constexpr size_t mostRows = 256, mostColumns = 512, mostDetails = 20'000;

/// The part of a buffer that is drawn: its rows, around the first wrong element.
struct Viewport {
  size_t pitch, top, left, columns;
  std::vector<size_t> elements;

  Viewport(const Array &array, size_t firstWrong) {
    bool hasRows = array.shape.size() > 1 && array.shape.back() > 1;
    pitch = hasRows ? array.shape.back()
                    : std::min<size_t>(array.size(), array.size() > 2048 ? 128 : 32);
    top = firstWrong / pitch / mostRows * mostRows;
    left = firstWrong % pitch / mostColumns * mostColumns;
    columns = std::min(mostColumns, pitch - left);
    for (size_t row = top; row < top + mostRows; ++row)
      for (size_t column = left; column < left + columns && row * pitch + column < array.size();
           ++column)
        elements.push_back(row * pitch + column);
  }
};

using Owners = std::map<int, std::vector<LinearLayout::Owner>>;

/// By line, the owners of what each op writes to memory.
void findOwners(const tile::Region &region, Owners &owners) {
  for (const tile::Block &block : region) {
    for (const tile::Operation &op : block.operations) {
      bool writes = op.name() == "tt.store" || op.name().starts_with("tt.atomic");
      if (writes && op.operandType(1).layout)
        owners[op.site.line] = op.operandType(1).layout->owners();
      for (const tile::Region &inner : op.regions)
        findOwners(inner, owners);
    }
  }
}

void addOwners(json::Object &map, const Reference &reference, const std::string &buffer,
               const Viewport &viewport) {
  const Case &kase = reference.kase();
  std::shared_ptr<const tile::Module> module = tile::importModule(textOf(kase, Stage::Ttgir));
  Owners owners;
  for (const auto &[name, function] : module->functions)
    findOwners(function.body, owners);
  Launch launch(kase);
  std::vector<tile::Writer> writers =
      tile::writersOf(*module, launch, {.checked = false, .blocks = reference.blocks()},
                      launch.memory.find(buffer) - launch.memory.buffers.data());

  json::Array registers, lanes, warps, blockOfCell, blocks;
  std::map<Dim3, size_t> blockNumbers;
  for (size_t element : viewport.elements) {
    const tile::Writer &writer = writers[element];
    auto found = owners.find(writer.line);
    bool isOwned = found != owners.end() && writer.element < found->second.size();
    LinearLayout::Owner owner = isOwned ? found->second[writer.element] : LinearLayout::Owner{};
    registers.push_back(isOwned ? int64_t{owner.reg} : -1);
    lanes.push_back(isOwned ? int64_t{owner.lane} : -1);
    warps.push_back(isOwned ? int64_t{owner.warp} : -1);
    auto [number, isNew] = blockNumbers.try_emplace(writer.block, blocks.size());
    if (isNew)
      blocks.push_back(
          fmt::format("({}, {}, {})", writer.block[0], writer.block[1], writer.block[2]));
    blockOfCell.push_back(number->second);
    if (isOwned)
      map["owned"] = true;
  }
  map["register"] = std::move(registers);
  map["lane"] = std::move(lanes);
  map["warp"] = std::move(warps);
  map["block"] = std::move(blockOfCell);
  map["blocks"] = std::move(blocks);
}

NamedArrays outputsOf(const Reference &reference, Stage stage) {
  if (stage == Stage::Gpu)
    return reference.kase().observed.value_or(Observed()).buffers;
  Launch launch(reference.kase());
  runStage(stage, launch, reference.optionsFor(stage));
  return takeBuffers(launch);
}

} // namespace

Html heatMaps(const DiffResult &result, unsigned jobs) {
  const StageOutcome *outcome = result.stage ? result.outcomeOf(*result.stage) : nullptr;
  if (!outcome || outcome->wrongBuffers.empty())
    return {};
  Reference reference(result.kase, *result.reference, jobs, result.blocks);
  bool missesExpected = result.stage == result.reference;
  NamedArrays outputs =
      missesExpected ? result.kase.expect->buffers : outputsOf(reference, *result.stage);
  const StageOutcome *layouts = result.outcomeOf(Stage::Ttgir);

  Html html;
  for (const WrongBuffer &wrong : outcome->wrongBuffers) {
    const LegalBuffer &legal =
        *std::ranges::find(reference.legalOutputs().buffers, wrong.name, &LegalBuffer::name);
    const Array &other = outputs.contains(wrong.name) ? *outputs.at(wrong.name) : *legal.initial;
    Viewport viewport(legal.values, wrong.elements.front().index);
    std::string states;
    json::Object details;
    for (size_t element : viewport.elements) {
      uint64_t bits = other.bitsAt(element);
      bool isWrong = missesExpected
                         ? misses(legal, *result.kase.expect, other, element)
                         : legal.speaksFor(*result.stage, element) && !legal.admits(element, bits);
      if (isWrong && details.size() < mostDetails) {
        std::string one = formatScalar(other.type, bits),
                    range = describeRange(legal.at(element), legal.values.type);
        details[std::to_string(states.size())] = fmt::format(
            "{}, expected {}", missesExpected ? range : one, missesExpected ? one : range);
      }
      states += isWrong ? 'w' : !legal.isWritten(element) ? 'n' : legal.judged[element] ? 'r' : 'u';
    }
    json::Object map{{"name", wrong.name},      {"shape", json::Array(legal.values.shape)},
                     {"pitch", viewport.pitch}, {"top", viewport.top},
                     {"left", viewport.left},   {"columns", viewport.columns},
                     {"states", states},        {"details", std::move(details)}};
    if (layouts && !layouts->fault && (layouts->agrees() || layouts->diverges()))
      addOwners(map, reference, wrong.name, viewport);

    std::string data;
    llvm::raw_string_ostream(data) << json::Value(std::move(map));
    std::string shown = states.size() < wrong.size
                            ? fmt::format("; {} around the first are drawn", states.size())
                            : "";
    html += Html::of(
        "<p><code>{}</code>: {} of {} elements{}</p><div class=\"heat\" data-map=\"{}\"></div>\n",
        wrong.name, wrong.wrong, wrong.size, shown, data);
  }
  return html;
}

} // namespace trisect::html
