#include "exec/simt/core/Access.h"

#include <cstring>
#include <utility>

namespace trisect::simt {
namespace {

TRISECT_INLINE bool anySet(const std::byte *bits, size_t size) {
  uint64_t any = 0;
  size_t i = 0;
  for (uint64_t word = 0; i + 8 <= size; i += 8, any |= word)
    std::memcpy(&word, bits + i, 8);
  for (; i < size; ++i)
    any |= static_cast<uint8_t>(bits[i]);
  return any;
}

/// Copies the usual sizes without a call.
void copyBytes(std::byte *to, const std::byte *from, size_t size) {
  switch (size) {
  case 2: std::memcpy(to, from, 2); break;
  case 4: std::memcpy(to, from, 4); break;
  case 8: std::memcpy(to, from, 8); break;
  case 16: std::memcpy(to, from, 16); break;
  default: std::memcpy(to, from, size);
  }
}

/// Calls `body` with the size, a power of two up to 32, as a constant.
template <typename Body> TRISECT_INLINE void withConstantSize(unsigned size, Body body) {
  switch (size) {
  case 1: return body(std::integral_constant<unsigned, 1>{});
  case 2: return body(std::integral_constant<unsigned, 2>{});
  case 4: return body(std::integral_constant<unsigned, 4>{});
  case 8: return body(std::integral_constant<unsigned, 8>{});
  case 16: return body(std::integral_constant<unsigned, 16>{});
  default: return body(std::integral_constant<unsigned, 32>{});
  }
}

template <unsigned N> TRISECT_INLINE bool areNeighbours(const uint64_t *addresses, uint64_t size) {
  uint64_t gaps = 0;
#pragma clang loop unroll(disable)
  for (unsigned lane = 0; lane < N; ++lane)
    gaps |= addresses[lane] ^ (addresses[0] + lane * size);
  return !gaps;
}

/// Calls `visit(first, count)` for each run of neighbouring lanes that touch neighbouring bytes.
template <unsigned N, typename Visit>
void forEachRun(const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes, unsigned size,
                Visit visit) {
  static const auto areInARow = vectorised<areNeighbours<N>>();
  if (lanes == allLanes<N> && addresses[N - 1] == addresses[0] + (N - 1) * size &&
      areInARow(addresses.data(), size))
    return visit(0, N);
  while (lanes) {
    unsigned first = std::countr_zero(lanes), end = first + 1;
    unsigned limit = first + std::countr_one(lanes >> first);
    while (end < limit && addresses[end] == addresses[end - 1] + size)
      ++end;
    visit(first, end - first);
    lanes &= ~lowBits(end);
  }
}

template <unsigned N, typename Word>
TRISECT_INLINE void addOffset(const Word *bases, uint64_t offset, uint64_t *__restrict addresses) {
  for (unsigned lane = 0; lane < N; ++lane)
    addresses[lane] = bases[lane] + offset;
}

/// Returns the lanes whose address is misaligned, or whose offset from `start` is past `last`.
template <unsigned N>
TRISECT_INLINE LaneMask<N> findAstray(const Lanes<uint64_t, N> &addresses, uint32_t start,
                                      uint32_t last, uint32_t size, Lanes<uint32_t, N> &offsets) {
  LaneMask<N> astray = 0;
#pragma clang loop unroll(disable)
  for (unsigned lane = 0; lane < N; ++lane) {
    auto address = static_cast<uint32_t>(addresses[lane]);
    offsets[lane] = address - start;
    uint32_t flaws = (address - start > last) | (address & (size - 1));
    astray |= flaws ? laneBits<N>[lane] : 0;
  }
  return astray;
}

/// Whether several lanes take part, and all have one address, as they do for a scalar.
template <unsigned N> bool isBroadcast(const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes) {
  if (std::popcount(lanes) < 2)
    return false;
  for (unsigned lane : LanesOf{lanes})
    if (addresses[lane] != addresses[std::countr_zero(lanes)])
      return false;
  return true;
}

} // namespace

template <unsigned N> Lanes<uint64_t, N> Access<N>::addresses(Reg base, LaneMask<N> lanes) const {
  warp.requireDefined(instruction, base, lanes, "its address");
  static const auto addWide = vectorised<addOffset<N, uint64_t>>();
  static const auto addNarrow = vectorised<addOffset<N, uint32_t>>();
  Lanes<uint64_t, N> result;
  if (base.wide)
    addWide(warp.registers.wide(base), instruction.offset, result.data());
  else
    addNarrow(warp.registers.narrow(base), instruction.offset, result.data());
  return result;
}

template <unsigned N>
void Access<N>::misaligned(unsigned lane, uint64_t address, uint64_t alignment) const {
  warp.fault(FaultKind::Memory, instruction, lane,
             fmt::format("is misaligned: its address is {} past a multiple of {}",
                         address % alignment, alignment));
}

template <unsigned N>
void Access<N>::outOfBounds(unsigned lane, Address address, uint64_t size,
                            std::string_view verb) const {
  auto within = [&](std::string_view name, int64_t offset, size_t capacity) {
    return fmt::format("{} bytes at offset {} of {}, which has {}", size, offset, name, capacity);
  };
  auto offset = static_cast<int64_t>(address.value);
  auto withinShared = [&] {
    // A small negative offset borrows from the rank.
    int64_t whole = signExtend(address.value, 32), count = block.cluster.blocks.size();
    int64_t rank = (whole + (1 << (rankShift - 1))) >> rankShift;
    if (count == 1 && (address.space == Space::Shared || rank <= 0))
      return within("shared memory", whole - sharedBase, block.shared.size());
    if (rank < 0 || rank >= count)
      return fmt::format("the shared memory of CTA {}, but the cluster has only {}", rank, count);
    if (address.space == Space::Shared && rank != block.rank)
      return fmt::format("the shared memory of CTA {}, but can reach only its own CTA's", rank);
    return within(fmt::format("the shared memory of CTA {}", rank),
                  whole - (rank << rankShift) - sharedBase, block.shared.size());
  };
  std::string where = isShared(address.space) ? withinShared()
                      : address.space == Space::Local
                          ? within("local memory", offset, block.program.localBytes)
                      : address.space == Space::Parameter
                          ? within("parameter space", offset, block.binding.parameters.size())
                          : block.port.memory.describe(address.value, size);
  warp.fault(FaultKind::Memory, instruction, lane, fmt::format("{} {}", verb, where),
             address.space == Space::Global ? std::optional(address.value) : std::nullopt);
}

template <unsigned N>
size_t Access<N>::privateOffset(unsigned lane, Address address, uint64_t size,
                                std::string_view verb) const {
  bool isLocal = address.space == Space::Local;
  size_t capacity = isLocal ? block.program.localBytes : block.binding.parameters.size();
  if (address.value > capacity || size > capacity - address.value)
    outOfBounds(lane, address, size, verb);
  return address.value + (isLocal ? lane * capacity : 0);
}

template <unsigned N>
auto Access<N>::locateInCluster(unsigned lane, Address address, uint64_t size,
                                std::string_view verb) const -> SharedPlace {
  uint64_t rank = address.value >> rankShift, capacity = block.shared.size();
  uint32_t offset = inBlock(address.value, 0) - sharedBase;
  if (rank >= block.cluster.blocks.size() || offset > capacity || size > capacity - offset)
    outOfBounds(lane, address, size, verb);
  return {block.cluster.blocks[rank], offset};
}

template <unsigned N> void Access<N>::visitOther(Block<N> &owner, unsigned lane) {
  bool lands = who.channel == Channel::Landing;
  unsigned thread = warp.thread(lane);
  owner.admit({thread, who.site, who.channel, lands ? who.barrier : thread,
               lands ? who.phase : block.ordering->now(warp.index)});
}

template <unsigned N> void Access<N>::tellWatch(const ordering::Stretch &stretch) {
  using Kind = ordering::GlobalAccess::Kind;
  block.watch->note({.kind = updates         ? Kind::Update
                             : stretch.after ? Kind::Write
                                             : Kind::Read,
                     .site = who.site,
                     .warp = warp.index,
                     .order = order,
                     .channel = who.channel == Channel::Bulk ? Channel::BulkWrite : who.channel,
                     .barrier = who.barrier,
                     .phase = who.phase,
                     .writesReduced = who.writesReduced},
                    stretch);
}

template <unsigned N>
void Access<N>::record(unsigned lane, Address address, uint64_t size, const std::byte *data,
                       bool writes) {
  Touch touch{address.value, static_cast<uint32_t>(size), static_cast<uint8_t>(lane),
              isShared(address.space) ? Space::Shared : address.space, writes};
  std::memcpy(touch.data.data(), data, std::min<size_t>(size, touch.data.size()));
  block.journal->note(touch);
}

template <unsigned N>
bool Access<N>::read(unsigned lane, Address address, uint64_t size, std::byte *data,
                     std::byte *undefined) {
  const std::byte *from = nullptr, *shadow = nullptr;
  if (address.space == Space::Global) {
    from = block.port.read(address.value, size);
    if (!from)
      outOfBounds(lane, address, size, "reads");
    watch(lane, 1, address.value, size);
  } else if (isShared(address.space)) {
    auto [owner, offset] = locateShared(lane, address, size, "reads");
    from = owner.shared.data(offset);
    if (block.ordering) {
      owner.shared.noteRead(as(lane), offset, size);
      visit(owner, lane);
      shadow = owner.shared.undefined(offset);
    }
  } else {
    size_t offset = privateOffset(lane, address, size, "reads");
    bool isLocal = address.space == Space::Local;
    from = (isLocal ? warp.local : block.binding.parameters).data() + offset;
    shadow = isLocal && block.checked ? warp.localUndefined.data() + offset : nullptr;
  }
  copyBytes(data, from, size);
  if (block.journal)
    record(lane, address, size, data, false);
  if (!shadow || !anySet(shadow, size))
    return false;
  if (undefined)
    copyBytes(undefined, shadow, size);
  return true;
}

template <unsigned N>
void Access<N>::write(unsigned lane, Address address, uint64_t size, const std::byte *data,
                      const std::byte *undefined) {
  if (block.journal)
    record(lane, address, size, data, true);
  if (isShared(address.space)) {
    auto [owner, offset] = locateShared(lane, address, size, "writes");
    owner.shared.write(as(lane), offset, size, data, undefined);
    visit(owner, lane);
  } else if (address.space == Space::Global) {
    std::byte *to = block.port.write(address.value, size);
    if (!to)
      outOfBounds(lane, address, size, "writes");
    if (undefined && anySet(undefined, size))
      warp.fault(FaultKind::Uninitialised, instruction, lane,
                 "stores an undefined value in " + block.port.memory.describe(address.value, size));
    watch(lane, 1, address.value, size, to, data);
    copyBytes(to, data, size);
  } else if (address.space == Space::Local) {
    size_t offset = privateOffset(lane, address, size, "writes");
    copyBytes(&warp.local[offset], data, size);
    if (undefined)
      copyBytes(&warp.localUndefined[offset], undefined, size);
    else if (block.checked)
      std::memset(&warp.localUndefined[offset], 0, size);
  } else {
    warp.fault(FaultKind::Memory, instruction, lane, "writes to a kernel parameter");
  }
}

template <unsigned N>
bool Access<N>::findOffsets(const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes, unsigned size,
                            Lanes<uint32_t, N> &offsets) const {
  if (block.journal || size > 16 || size > block.shared.size())
    return false;
  uint32_t start = block.sharedStart, last = block.shared.size() - size;
  static const auto find = vectorised<findAstray<N>>();
  return !(find(addresses, start, last, size, offsets) & lanes);
}

template <unsigned N>
bool Access<N>::readLanes(Space space, const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes,
                          unsigned size, std::byte *data, std::byte *undefined) {
  bool anyUndefined = false;
  auto readOne = [&](unsigned lane) {
    requireAligned(lane, addresses[lane], size);
    std::array<std::byte, 32> bits;
    if (!read(lane, resolve(space, addresses[lane]), size, data + lane * size, bits.data()))
      return;
    if (!std::exchange(anyUndefined, true))
      std::memset(undefined, 0, size_t{size} * N);
    copyBytes(undefined + lane * size, bits.data(), size);
  };
  if (Lanes<uint32_t, N> offsets;
      space == Space::Shared && findOffsets(addresses, lanes, size, offsets)) {
    SharedMemory<N> &shared = block.shared;
    bool isDefined = true;
    withConstantSize(size, [&](auto bytes) {
      const std::byte *contents = shared.data(0), *shadow = shared.undefined(0);
      for (unsigned lane : LanesOf{lanes}) {
        std::memcpy(data + lane * bytes, contents + offsets[lane], bytes);
        isDefined &= !shadow || !anySet(shadow + offsets[lane], bytes);
      }
    });
    if (isDefined && block.ordering)
      shared.noteReads(as(0), offsets, lanes, size);
    if (isDefined)
      return false;
  }
  if (space != Space::Global || block.journal) {
    for (unsigned lane : LanesOf{lanes})
      readOne(lane);
    return anyUndefined;
  }
  if (isBroadcast<N>(addresses, lanes)) {
    // Two lanes are enough to tell the search for races that several threads read here.
    unsigned first = std::countr_zero(lanes), last = std::bit_width(lanes) - 1;
    readOne(first);
    watch(last, 1, addresses[last], size);
    for (unsigned lane : LanesOf{lanes & (lanes - 1)})
      copyBytes(data + lane * size, data + first * size, size);
    return false;
  }
  // The rows of a tile are far apart, and each would wait for its own miss in the cache.
  if (addresses[N - 1] - addresses[0] > uint64_t{N} * size)
    for (unsigned lane = 0; lane < N; lane += 4)
      block.port.prefetch(addresses[lane]);
  forEachRun<N>(addresses, lanes, size, [&](unsigned first, unsigned count) {
    requireAligned(first, addresses[first], size);
    if (const std::byte *from = block.port.read(addresses[first], size_t{count} * size)) {
      watch(first, count, addresses[first], size);
      return copyBytes(data + first * size, from, size_t{count} * size);
    }
    for (unsigned lane = first; lane < first + count; ++lane)
      readOne(lane);
  });
  return false;
}

template <unsigned N>
void Access<N>::writeLanes(Space space, const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes,
                           unsigned size, const std::byte *data, const std::byte *undefined) {
  auto writeOne = [&](unsigned lane) {
    requireAligned(lane, addresses[lane], size);
    write(lane, resolve(space, addresses[lane]), size, data + lane * size,
          undefined ? undefined + lane * size : nullptr);
  };
  if (Lanes<uint32_t, N> offsets;
      space == Space::Shared && !undefined && findOffsets(addresses, lanes, size, offsets)) {
    if (block.ordering)
      return block.shared.noteWrites(as(0), offsets, lanes, size, data);
    return withConstantSize(size, [&](auto bytes) {
      for (unsigned lane : LanesOf{lanes})
        block.shared.write(who, offsets[lane], bytes, data + lane * bytes, nullptr);
    });
  }
  // The order of threads that store to one address is as open as the order of blocks.
  if (space == Space::Global && block.binding.options.order == BlockOrder::Backward) {
    for (unsigned lane = N; lane-- > 0;)
      if (lanes >> lane & 1)
        writeOne(lane);
    return;
  }
  if (space != Space::Global || undefined || block.journal) {
    for (unsigned lane : LanesOf{lanes})
      writeOne(lane);
    return;
  }
  forEachRun<N>(addresses, lanes, size, [&](unsigned first, unsigned count) {
    requireAligned(first, addresses[first], size);
    if (std::byte *to = block.port.write(addresses[first], size_t{count} * size)) {
      watch(first, count, addresses[first], size, to, data + first * size);
      return copyBytes(to, data + first * size, size_t{count} * size);
    }
    for (unsigned lane = first; lane < first + count; ++lane)
      writeOne(lane);
  });
}

template <unsigned N>
bool Access<N>::readChunks(std::span<const uint32_t> addresses, std::byte *data,
                           std::byte *undefined, unsigned lane) {
  constexpr size_t size = 16;
  SharedMemory<N> &shared = chunksOwner->shared;
  auto gather = [&](const std::byte *from, std::byte *to) {
    for (uint32_t address : addresses)
      std::memcpy(std::exchange(to, to + size), from + (address - sharedBase), size);
  };
  uint32_t furthest = 0;
  for (uint32_t address : addresses)
    furthest = std::max(furthest, address - sharedBase);
  sharedOffset(lane, {Space::Shared, block.sharedAddress(furthest + sharedBase)}, size, "reads");
  visit(*chunksOwner, lane);
  gather(shared.data(0), data);
  if (block.journal)
    for (uint32_t address : addresses)
      record(0, {Space::Shared, chunksOwner->sharedAddress(address)}, size,
             shared.data(address - sharedBase), false);
  if (!block.ordering || !shared.noteCellReads(as(lane), addresses))
    return false;
  gather(shared.undefined(0), undefined);
  return anySet(undefined, addresses.size() * size);
}

template class Access<32>;
template class Access<64>;

} // namespace trisect::simt
