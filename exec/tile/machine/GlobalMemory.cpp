#include "exec/tile/machine/GlobalMemory.h"

#include "exec/bounds/IntegerArithmetic.h"
#include "exec/tile/machine/Frame.h"

namespace trisect::tile {
namespace {

using Kind = ordering::GlobalAccess::Kind;

/// A load whose address could be any of more elements than this is unbounded.
constexpr uint64_t maxCandidateAddresses = 64;

constexpr size_t cacheLine = 64, linesFetchedAhead = 4;

/// Whether those elements are all active, and each follows the one before in memory.
TRISECT_INLINE bool continuesSpan(const uint64_t *addresses, const uint64_t *mask, uint64_t size,
                                  size_t first, size_t count) {
  uint64_t gaps = 0;
  for (size_t i = first; i < first + count; ++i)
    gaps |= addresses[i] - addresses[i - 1] - size;
  for (size_t i = first; mask && i < first + count; ++i)
    gaps |= mask[i] ^ 1;
  return gaps == 0;
}

TRISECT_INLINE void findSpans(const uint64_t *addresses, const uint64_t *mask, uint32_t count,
                              uint64_t size, std::vector<GlobalMemory::Span> &spans) {
  constexpr uint32_t stride = 16;
  for (uint32_t first = 0, end = 0; first < count; first = end) {
    end = first + 1;
    if (mask && !mask[first])
      continue;
    auto goesOn = [&] {
      return end < count && addresses[end] == addresses[end - 1] + size && (!mask || mask[end]);
    };
    // The first stride is one short, so that they end where a tile's rows do.
    if (goesOn() && first + stride <= count &&
        continuesSpan(addresses, mask, size, end, stride - 1)) {
      end = first + stride;
      while (goesOn() && end + stride <= count && continuesSpan(addresses, mask, size, end, stride))
        end += stride;
    }
    while (goesOn())
      ++end;
    spans.push_back({first, end - first});
  }
}

bool overlap(auto spans, const Tile &addresses, size_t size) {
  auto start = [&](auto span) { return addresses.bits[span.first]; };
  std::ranges::sort(spans, {}, start);
  return std::ranges::adjacent_find(spans, [&](auto lower, auto upper) {
           return start(lower) + lower.count * size > start(upper);
         }) != spans.end();
}

const IntegerOp &integerOpOf(AtomicOp op, bool isSigned) {
  switch (op) {
  case AtomicOp::And: return integerOp("arith.andi");
  case AtomicOp::Or: return integerOp("arith.ori");
  case AtomicOp::Xor: return integerOp("arith.xori");
  case AtomicOp::Min: return integerOp(isSigned ? "arith.minsi" : "arith.minui");
  case AtomicOp::Max: return integerOp(isSigned ? "arith.maxsi" : "arith.maxui");
  default: return integerOp("arith.addi");
  }
}

} // namespace

template <typename Byte>
Byte *GlobalMemory::checked(Byte *bytes, const char *verb, uint64_t address, size_t size,
                            size_t alignment) const {
  if (address & (alignment - 1))
    frame.fail(FaultKind::Memory,
               fmt::format("misaligned: {} {}", verb, port.memory.describe(address, alignment)));
  if (bytes)
    return bytes;
  // Names the first element that is outside, not the whole span.
  while (size > alignment && port.memory.holds(DeviceMemory::locate(address), alignment)) {
    address += alignment;
    size -= alignment;
  }
  throw Fault{.kind = FaultKind::Memory,
              .message = fmt::format("out of bounds: {} {}", verb,
                                     port.memory.describe(address, std::min(size, alignment))),
              .culprit = frame.culpritAt(frame.here()),
              .address = address};
}

const std::byte *GlobalMemory::read(uint64_t address, size_t size, size_t alignment) {
  return checked(port.read(address, size), "reads", address, size, alignment);
}

std::byte *GlobalMemory::write(uint64_t address, size_t size, size_t alignment) {
  return checked(port.write(address, size), "writes", address, size, alignment);
}

const std::vector<GlobalMemory::Span> &GlobalMemory::spansOf(const Access &access) {
  spans.clear();
  static const auto find = vectorised<findSpans>();
  find(access.addresses.bits.data(), access.mask ? access.mask->bits.data() : nullptr,
       access.addresses.size(), byteSize(access.type), spans);
  // The order of an op's elements is as open as the order of blocks.
  if (frame.run.options.order != BlockOrder::Forward)
    std::ranges::reverse(spans);
  if (frame.run.options.order == BlockOrder::Scrambled)
    std::ranges::rotate(spans, spans.begin() + spans.size() / 2);
  return spans;
}

bool GlobalMemory::overlaps(const Access &access) {
  return overlap(spansOf(access), access.addresses, byteSize(access.type));
}

void GlobalMemory::requireDefined(const Access &access, const Tile *values) const {
  for (size_t i = 0; access.mask && i < access.mask->undefined.size(); ++i)
    frame.requireDefined(access.mask->undefined[i], "used as a mask");
  for (size_t i = 0; i < access.addresses.undefined.size(); ++i)
    if (access.isActive(i))
      frame.requireDefined(access.addresses.undefined[i], "used as an address");
  // A store that lacks its load's mask has both faults. Being out of bounds is the one to report.
  auto isInside = [&](size_t i) {
    return port.memory.holds(DeviceMemory::locate(access.addresses.bits[i]), byteSize(access.type));
  };
  for (size_t i = 0; values && i < values->undefined.size(); ++i)
    if (values->undefined[i] && access.isActive(i) && isInside(i))
      frame.requireDefined(values->undefined[i], "stored to global memory");
}

void GlobalMemory::beginWrite(const Access &access, const Tile &values) const {
  requireDefined(access, &values);
  if (frame.run.onWrite)
    frame.run.onWrite(frame, access);
}

void GlobalMemory::load(const Access &access, const Tile *other, Tile &result) {
  requireDefined(access, nullptr);
  if (loadColumns(access, other, result))
    return;
  Storage storage = storageOf(access.type);
  size_t count = access.addresses.size(), loaded = 0;
  sources.clear();
  beginWatch(Kind::Read, access);
  // The rows of a tile are far apart, so all are asked for before any is waited for.
  for (Span span : spansOf(access)) {
    size_t size = span.count * storage.size;
    sources.push_back(read(access.addresses.bits[span.first], size, storage.size));
    for (size_t at = 0; at < std::min(size, linesFetchedAhead * cacheLine); at += cacheLine)
      __builtin_prefetch(sources.back() + at);
    watch(access, span);
    loaded += span.count;
  }
  endWatch(access);
  Tile fromMemory;
  std::swap(fromMemory, result);
  uint64_t *bits = fromMemory.reset(count);
  if (loaded < count && other)
    std::copy_n(other->bits.data(), count, bits);
  else if (loaded < count)
    std::fill_n(bits, count, 0);
  for (size_t i = 0; i < spans.size(); ++i)
    storage.read(sources[i], bits + spans[i].first, spans[i].count);
  if (loaded < count && other && !other->isPlain())
    result.blend(access.mask->bits.data(), fromMemory, *other);
  else
    result = std::move(fromMemory);
  if (loaded < count && !other) {
    Origin *origins = result.undefined.overwrite(count);
    for (size_t i = 0; i < count; ++i)
      origins[i] = access.isActive(i) ? 0 : frame.here();
  }
  frame.unwritten.afterLoad(access, spans, result);
  if (frame.isReference())
    boundLoad(access, other, result);
  if (frame.tracer)
    frame.tracer->loaded(frame.instruction(), access, result);
}

void GlobalMemory::store(const Access &access, const Tile &given) {
  if (storeColumns(access, given))
    return;
  const Tile &values = frame.unwritten.excuseCopies(access, given);
  beginWrite(access, values);
  Storage storage = storageOf(access.type);
  size_t size = storage.size;
  beginWatch(Kind::Write, access);
  for (Span span : spansOf(access)) {
    std::byte *bytes = write(access.addresses.bits[span.first], span.count * size, size);
    watch(access, span, bytes, values.bits.data() + span.first);
    if (frame.isReference())
      boundStores(access, span, values);
    storage.write(values.bits.data() + span.first, bytes, span.count);
  }
  endWatch(access);
  frame.unwritten.afterStore(access, spans, given);
  // Of the elements that go to one address, any may land last.
  if (frame.isReference() && overlap(spans, access.addresses, size)) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (!access.isActive(i) || access.addresses.isLoose(i))
        continue;
      Element landed = peek(access.addresses.bits[i], access.type).value();
      Element other = values.element(i, access.type);
      if (landed.bits != other.bits || other.bound.isSet) {
        landed.bound = landed.joinedWith(other);
        frame.run.bounds->store(access.addresses.bits[i], landed);
      }
    }
  }
  // So may one whose address is not fixed, wherever in its range.
  for (size_t i = 0; i < access.addresses.bounds.size(); ++i)
    if (access.isActive(i) && access.addresses.isLoose(i))
      boundStore(access, i, values.element(i, access.type), true);
  for (size_t i = 0; access.mask && i < access.mask->bounds.size(); ++i)
    if (access.isOpen(i) && !access.isActive(i))
      boundStore(access, i, values.element(i, access.type), false);
  if (lastSettled.first == &values)
    boundSet(access, *lastSettled.second);
  if (frame.tracer)
    frame.tracer->stored(frame.instruction(), access, values, false);
}

template <typename Update>
void GlobalMemory::forEachAtomic(const Access &access, const Tile &values, Tile &old,
                                 Update update) {
  beginWrite(access, values);
  Storage storage = storageOf(access.type);
  size_t count = access.addresses.size(), size = storage.size;
  uint64_t *oldBits = old.reset(count);
  std::fill_n(oldBits, count, 0);
  bool changed = false;
  beginWatch(Kind::Update, access);
  for (Span span : spansOf(access)) {
    for (size_t i = span.first; i < span.first + span.count; ++i) {
      uint64_t address = access.addresses.bits[i];
      std::byte *bytes = write(address, size, size);
      storage.read(read(address, size, size), oldBits + i, 1);
      if (frame.isReference())
        old.setBound(i, frame.run.bounds->load(address, access.type, oldBits[i]));
      uint64_t result = update(i, address);
      changed |= result != oldBits[i];
      watch(access, {static_cast<uint32_t>(i), 1}, bytes, &result);
      storage.write(&result, bytes, 1);
    }
  }
  endWatch(access, !changed);
  frame.polled |= !changed;
  if (frame.tracer) {
    frame.tracer->loaded(frame.instruction(), access, old);
    frame.tracer->stored(frame.instruction(), access, values, true);
  }
  for (size_t i = 0; i < count; ++i) {
    if (!access.isActive(i))
      old.setOrigin(i, frame.here());
    bool isUnsure = access.isOpen(i) ||
                    (access.isActive(i) && (access.addresses.isLoose(i) || frame.lostTrack));
    if (isUnsure) {
      Element unknown = old.element(i, access.type);
      old.setBound(i, unknown.bound = unknown.anything());
      boundStore(access, i, unknown, access.isActive(i));
    }
  }
}

void GlobalMemory::atomic(const Access &access, AtomicOp op, const Tile &values, Tile &old) {
  forEachAtomic(access, values, old, [&](size_t i, uint64_t address) {
    Element result{access.type, applyAtomic(op, access.type, old.bits[i], values.bits[i])};
    if (frame.isReference()) {
      result.bound = boundAtomic(address, op, old.element(i, access.type),
                                 values.element(i, access.type), result);
      frame.run.bounds->store(address, result);
    }
    return result.bits;
  });
  frame.unwritten.afterAtomic(access, op, values, old);
}

void GlobalMemory::compareAndSwap(const Access &access, const Tile &expected, const Tile &values,
                                  Tile &old) {
  requireDefined(access, &expected);
  forEachAtomic(access, values, old, [&](size_t i, uint64_t address) {
    bool swaps = old.bits[i] == expected.bits[i];
    Element result = (swaps ? values : old).element(i, access.type);
    if (frame.isReference()) {
      if (!old.element(i, access.type).isExact() || !expected.element(i, access.type).isExact())
        result.bound = result.joinedWith((swaps ? old : values).element(i, access.type));
      frame.run.bounds->chains.erase(address);
      frame.run.bounds->store(address, result);
    }
    return result.bits;
  });
  frame.unwritten.afterAtomic(access, std::nullopt, values, old);
}

std::optional<Element> GlobalMemory::peek(uint64_t address, ScalarType type) {
  const std::byte *bytes = port.read(address, byteSize(type));
  if (!bytes)
    return std::nullopt;
  Element element{type};
  storageOf(type).read(bytes, &element.bits, 1);
  element.bound = frame.run.bounds->load(address, type, element.bits);
  return element;
}

void GlobalMemory::boundLoad(const Access &access, const Tile *other, Tile &result) {
  MemoryBounds &bounds = *frame.run.bounds;
  // Under a lock, blocks add to what they load in an order that nobody chose.
  bool startsChains = frame.run.code.takesLocks && isFloat(access.type);
  for (Span span : spans) {
    if (!startsChains && !bounds.anyLoose(access.addresses.bits[span.first],
                                          size_t{span.count} * byteSize(access.type)))
      continue;
    for (size_t i = span.first; i < span.first + span.count; ++i) {
      uint64_t address = access.addresses.bits[i];
      result.setBound(i, bounds.load(address, access.type, result.bits[i]));
      if (auto chain = bounds.chains.find(address); startsChains)
        result.setSum(i,
                      chain != bounds.chains.end() ? chain->second : result.chain(i, access.type));
    }
  }

  if (access.addresses.bounds.empty() && (!access.mask || access.mask->bounds.empty()))
    return;
  result.sums.clear();
  for (size_t i = 0; i < result.size(); ++i) {
    if (!access.isOpen(i) && !(access.isActive(i) && access.addresses.isLoose(i)))
      continue;
    Element loaded = result.element(i, access.type);
    IntegerRange addresses = access.addresses.element(i, ScalarType::I64).integers();
    uint64_t size = byteSize(access.type);
    if (addresses.span() / size > maxCandidateAddresses || (access.isOpen(i) && !other)) {
      loaded.bound = loaded.anything();
    } else {
      for (uint64_t offset = 0; offset <= addresses.span(); offset += size)
        if (std::optional<Element> candidate = peek(addresses.low + offset, access.type))
          loaded.bound = loaded.joinedWith(*candidate);
      if (access.isOpen(i))
        loaded.bound = loaded.joinedWith(other->element(i, access.type));
    }
    result.setBound(i, loaded.bound);
  }
}

void GlobalMemory::boundStores(const Access &access, Span span, const Tile &values) {
  MemoryBounds &bounds = *frame.run.bounds;
  bool isSure = !frame.lostTrack && access.addresses.bounds.empty() &&
                (!access.mask || access.mask->bounds.empty());
  // Only what has been written has a chain.
  if (isSure && !frame.run.code.takesLocks &&
      bounds.storeFresh(access.addresses.bits[span.first], access.type, span.count,
                        values.bounds.view().from(span.first), claims))
    return;
  for (size_t i = span.first; i < span.first + span.count; ++i) {
    boundStore(access, i, values.element(i, access.type), true);
    if (frame.run.code.takesLocks && values.isChain(i))
      bounds.chains[access.addresses.bits[i]] = values.sums[i];
  }
}

void GlobalMemory::boundSet(const Access &access, const Tile &unordered) {
  bool isSure = !frame.lostTrack && access.addresses.bounds.empty() &&
                (!access.mask || access.mask->bounds.empty());
  // A member that is undefined may be any value.
  bool isDefined = std::ranges::none_of(unordered.undefined, std::identity());
  if (!isSure || !isDefined || overlap(spans, access.addresses, byteSize(access.type)))
    return;
  std::vector<uint64_t> addresses;
  std::vector<ValueSet::Member> members, maskedOff;
  for (size_t i = 0; i < unordered.size(); ++i) {
    auto &list = access.isActive(i) ? members : maskedOff;
    list.push_back(ValueSet::Member::of(unordered.element(i, access.type)));
    if (access.isActive(i))
      addresses.push_back(access.addresses.bits[i]);
  }
  members.insert(members.end(), maskedOff.begin(), maskedOff.end());
  frame.run.bounds->storeSet(addresses, access.type, std::move(members));
}

void GlobalMemory::endBlock() {
  for (const MemoryBounds::Claim &claim : claims)
    claim.buffer->closeClaims(claim.first, claim.count);
  claims.clear();
}

/// `isDone` says whether the reference itself makes the store, which it has yet to.
void GlobalMemory::boundStore(const Access &access, size_t index, Element stored, bool isDone) {
  MemoryBounds &bounds = *frame.run.bounds;
  uint64_t address = access.addresses.bits[index];
  if (!bounds.chains.empty())
    bounds.chains.erase(address);
  if (access.addresses.isLoose(index)) {
    IntegerRange addresses = access.addresses.element(index, ScalarType::I64).integers();
    return bounds.forget(address, addresses.low, addresses.high);
  }
  // Blocks may all store one value to an address, each with its own range. Any may be last, unless
  // atomics put them in order.
  bool isContested =
      isDone && !frame.run.code.communicates && bounds.isContested(address, access.type, claims);
  if (access.isOpen(index) || isContested) {
    std::optional<Element> old = peek(address, access.type);
    if (!old)
      return;
    stored = isDone ? Element{stored.type, stored.bits, stored.joinedWith(*old)}
                    : Element{old->type, old->bits, old->joinedWith(stored)};
  }
  if (frame.lostTrack)
    stored.bound = stored.anything();
  bounds.store(address, stored);
}

Bound GlobalMemory::boundAtomic(uint64_t address, AtomicOp op, const Element &old,
                                const Element &operand, const Element &result) {
  std::unordered_map<uint64_t, Sum> &chains = frame.run.bounds->chains;
  if (isFloat(old.type) && op == AtomicOp::Add) {
    const FloatFormat &format = formatOf(old.type);
    auto flushed = [&](const FloatRange &range) {
      return old.type == ScalarType::F32 ? withFlushed(range, format) : range;
    };
    auto [entry, isFirst] = chains.try_emplace(address, Sum::ofTerm(flushed(old.floats())));
    Sum &chain = entry->second;
    chain.add(Sum::ofTerm(flushed(operand.floats())), format);
    // One addition has no other order.
    FloatRange range = isFirst ? rounded(chain.exact, format) : chain.range(format);
    range.include(result.value());
    return Bound::of(flushed(range), old.ideal() + operand.ideal());
  }
  chains.erase(address);
  if (op == AtomicOp::Exchange)
    return operand.bound;
  if (old.isExact() && operand.isExact())
    return {};
  if (isFloat(old.type))
    return old.joinedWith(operand);
  if (op == AtomicOp::Increment || op == AtomicOp::Decrement)
    return result.anything();
  return Bound::of(integerOpOf(op, isSignedInteger(old.type))
                       .range(old.integers(), operand.integers(), bitWidth(old.type)));
}

} // namespace trisect::tile
