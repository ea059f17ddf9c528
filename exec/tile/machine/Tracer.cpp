#include "exec/tile/machine/Tracer.h"

#include <numeric>
#include <queue>

namespace trisect::tile {
namespace {

/// Of those that are remembered, for each value that a slice may have.
constexpr size_t elementsPerValue = 32;

// A node is its record's number, counting from 1, above the element's index.
constexpr unsigned indexBits = 32;

double spreadOf(const Element &element) {
  if (!element.bound.isSet)
    return 0;
  FloatRange range = element.numbers();
  if (range.mayBeNan && range.hasNumbers())
    return infinity;
  return range.low < range.high ? range.high - range.low : 0;
}

} // namespace

bool Tracer::isKept(Node node) const { return node >> indexBits > dropped; }

const Tracer::Record &Tracer::recordOf(Node node) const {
  return records[(node >> indexBits) - dropped - 1];
}

void Tracer::add(Record record, Tile &result, bool isStore) {
  if (watch.followsRanges && result.bounds.empty() && !isStore)
    return result.nodes.clear();
  for (elements += result.size(); !records.empty() && elements > watch.maxValues * elementsPerValue;
       ++dropped) {
    elements -= records.front().bits.size();
    records.pop_front();
  }
  record.bits = result.bits;
  if (!result.bounds.empty()) {
    float *spreads = record.spreads.overwrite(result.size());
    for (size_t i = 0; i < result.size(); ++i)
      spreads[i] = static_cast<float>(spreadOf(result.element(i, record.type)));
  }
  records.push_back(std::move(record));
  Node *nodes = result.nodes.overwrite(result.size());
  std::iota(nodes, nodes + result.size(), (dropped + records.size()) << indexBits);
}

void Tracer::computed(const Instruction &maker, ScalarType type, std::vector<Plane<Node>> sources,
                      Tile &result) {
  add({&maker, type, {}, std::move(sources)}, result);
}

void Tracer::multiplied(const Instruction &maker, ScalarType type, ProductShape shape,
                        const Tile &a, const Tile &b, const Tile &c, Tile &result) {
  add({&maker, type, {}, {a.nodes, b.nodes, c.nodes}, {}, shape}, result);
}

Plane<Node> Tracer::writersOf(const Access &access, const Tile &otherwise) const {
  Plane<Node> nodes = otherwise.nodes;
  for (size_t i = 0; !writers.empty() && i < access.addresses.size(); ++i)
    if (auto writer = writers.find(access.addresses.bits[i]);
        access.isActive(i) && writer != writers.end())
      nodes.edit(access.addresses.size())[i] = writer->second;
  return nodes;
}

void Tracer::loaded(const Instruction &maker, const Access &access, Tile &result) {
  add({&maker, access.type, {}, {writersOf(access, result)}, access.addresses.bits}, result);
}

void Tracer::stored(const Instruction &maker, const Access &access, const Tile &values,
                    bool accumulates) {
  Tile written = values;
  add({&maker,
       access.type,
       {},
       {values.nodes, accumulates ? writersOf(access, {}) : Plane<Node>()},
       access.addresses.bits},
      written, true);
  for (size_t i = 0; i < written.nodes.size(); ++i) {
    uint64_t address = access.addresses.bits[i];
    if (!access.isActive(i))
      continue;
    writers[address] = written.nodes[i];
    if (address < watch.address + watch.bytes && watch.address < address + byteSize(access.type))
      lastWrite = written.nodes[i];
  }
}

std::vector<Node> Tracer::sourcesOf(Node node) const {
  const Record &record = recordOf(node);
  size_t index = node & lowBits(indexBits);
  std::vector<Node> nodes;
  auto take = [&](const Plane<Node> &source, size_t at) {
    if (!source.empty() && source[source.size() == 1 ? 0 : at])
      nodes.push_back(source[source.size() == 1 ? 0 : at]);
  };
  if (record.shape) {
    auto [rows, columns, depth] = *record.shape;
    for (size_t k = 0, row = index / columns; k < depth; ++k) {
      take(record.sources[0], row * depth + k);
      take(record.sources[1], (row / rows * depth + k) * columns + index % columns);
    }
  }
  for (const Plane<Node> &source : std::span(record.sources).subspan(record.shape ? 2 : 0))
    take(source, index);
  return nodes;
}

std::vector<SliceValue> Tracer::slice() const {
  if (!isKept(lastWrite))
    return {};
  // The newest first, so that a slice that is too large loses its oldest values.
  std::vector<Node> kept;
  std::priority_queue<Node> open;
  for (open.push(lastWrite);
       !open.empty() && isKept(open.top()) && kept.size() < watch.maxValues;) {
    Node node = open.top();
    open.pop();
    if (!kept.empty() && kept.back() == node)
      continue;
    kept.push_back(node);
    for (Node source : sourcesOf(node))
      if (source)
        open.push(source);
  }
  std::ranges::reverse(kept);

  std::vector<SliceValue> values;
  values.reserve(kept.size());
  std::map<const Instruction *, std::shared_ptr<const Site>> sites;
  for (Node node : kept) {
    const Record &record = recordOf(node);
    size_t index = node & lowBits(indexBits);
    std::shared_ptr<const Site> &site = sites[record.maker];
    if (!site)
      site = std::make_shared<Site>(record.maker->site);
    SliceValue &value =
        values.emplace_back(SliceValue{site, {}, record.bits[index], bitWidth(record.type)});
    value.traits = record.maker->traits;
    if (isFloat(record.type))
      value.floatType = record.type;
    if (!record.spreads.empty())
      value.spread = record.spreads[index];
    if (!record.addresses.empty())
      value.address = record.addresses[index];
    for (Node source : sourcesOf(node)) {
      if (source >= kept.front())
        value.data.push_back(std::ranges::lower_bound(kept, source) - kept.begin());
      else
        value.isCut |= source != 0;
    }
  }
  return values;
}

} // namespace trisect::tile
