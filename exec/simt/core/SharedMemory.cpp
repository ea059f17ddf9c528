#include "exec/simt/core/SharedMemory.h"

#include <llvm/ADT/STLExtras.h>

#include <cstring>

namespace trisect::simt {
namespace {

std::string whatIsLacking(const Program &program, Channel earlier, bool inOneBlock) {
  switch (earlier) {
  case Channel::Direct:
    return inOneBlock ? "no barrier orders the two" : "no cluster barrier orders the two";
  case Channel::Fenced: return fmt::format("no {} is between them", program.nameOf(earlier));
  case Channel::Landing:
    return fmt::format("no wait on its {} orders the two", program.nameOf(earlier));
  default: return fmt::format("no {} wait and barrier orders the two", program.nameOf(earlier));
  }
}

} // namespace

template <unsigned N>
SharedMemory<N>::SharedMemory(uint32_t size, const Program &program, const Ordering<N> *ordering,
                              std::optional<unsigned> rank)
    : program(program), ordering(ordering), rank(rank), bytes(size),
      undefinedBits(ordering ? size : 0, std::byte{0xff}),
      cells(ordering ? (size + cellBytes - 1) / cellBytes : 0), listOf(cells.size()) {}

template <unsigned N> std::string SharedMemory<N>::name() const {
  return rank ? fmt::format("the shared memory of CTA {}", *rank) : "shared memory";
}

template <unsigned N> void SharedMemory<N>::reset() {
  std::fill_n(bytes.begin(), touched, std::byte{0});
  if (ordering) {
    std::fill_n(undefinedBits.begin(), touched, std::byte{0xff});
    for (size_t cell = 0; cell * cellBytes < touched; ++cell) {
      cells[cell].writes.clear();
      cells[cell].reads.clear();
      listOf[cell] = 0;
    }
    factorReads.resize(1);
    spareFactorReads.clear();
  }
  touched = 0;
}

template <unsigned N>
TRISECT_INLINE auto SharedMemory<N>::recordOf(const Accessor &who, uint32_t offset,
                                              uint32_t size) const -> Record {
  bool landing = who.channel == Channel::Landing;
  unsigned agent = landing ? who.barrier : who.thread;
  return {landing ? who.phase : ordering->now(agent / N),
          who.site,
          LaneMask<N>{1} << agent % N,
          static_cast<uint16_t>(lowBits(size) << offset % cellBytes),
          static_cast<uint16_t>(who.thread),
          static_cast<uint16_t>(agent / N),
          who.channel,
          who.atomic,
          who.isMbarrier,
          who.spansCluster};
}

template <unsigned N>
TRISECT_INLINE void SharedMemory<N>::remember(llvm::SmallVectorImpl<Record> &records,
                                              const Record &access) {
  bool merged = false, emptied = false;
  for (Record &old : records) {
    if (old.warp != access.warp || old.channel != access.channel || old.atomic != access.atomic)
      continue;
    if (old.time == access.time && old.site == access.site && old.bytes == access.bytes) {
      old.lanes |= access.lanes;
      merged = true;
    } else if (!(old.bytes & ~access.bytes)) {
      // Whatever is ordered after the new access is ordered after the old one.
      old.lanes &= ~access.lanes;
      emptied |= !old.lanes;
    }
  }
  if (emptied)
    llvm::erase_if(records, [](const Record &record) { return !record.lanes; });
  if (!merged)
    records.emplace_back() = access;
}

template <unsigned N>
void SharedMemory<N>::race(const Accessor &who, std::string_view does, uint32_t address,
                           const Record &earlier, LaneMask<N> lanes, std::string_view did,
                           Channel lacking) const {
  unsigned other = earlier.channel == Channel::Landing ? earlier.thread
                                                       : earlier.warp * N + std::countr_zero(lanes);
  const Site &site = program.sites[earlier.site];
  const ordering::Numbering &numbering = ordering->numbering;
  std::string cause =
      who.atomic && earlier.atomic && lacking == Channel::Direct
          ? "the scope of one leaves out the other"
          : whatIsLacking(program, lacking, numbering.ctaOf(other) == numbering.ctaOf(who.thread));
  throw Fault{FaultKind::Race,
              fmt::format("{} byte {} of {}, which {} {} with {} at line {}; {}", does, address,
                          name(), numbering.nameOf(other), did, site.op, site.line, cause),
              numbering.culprit(program.sites[who.site], who.thread),
              numbering.culprit(site, other)};
}

template <unsigned N>
TRISECT_INLINE void SharedMemory<N>::requireReadable(const Accessor &who, uint32_t offset,
                                                     uint16_t wanted) const {
  bool needsFence = who.needsProxyFence();
  for (const Record &write : cells[offset / cellBytes].writes) {
    unsigned common = write.bytes & wanted;
    if (!common || areMorallyStrong(who, write))
      continue;
    uint32_t address = (offset & -cellBytes) + std::countr_zero(common);
    if (LaneMask<N> lanes = unordered(who, write, write.channel))
      race(who, "reads", address, write, lanes, "writes", write.channel);
    if (needsFence && write.channel == Channel::Direct && !write.isMbarrier)
      if (LaneMask<N> lanes = unordered(who, write, Channel::Fenced))
        race(who, "reads", address, write, lanes, "writes", Channel::Fenced);
  }
}

/// For a write by the async proxy. A plain access that not even a barrier orders is left to the
/// caller, which has the better message for it.
template <unsigned N>
void SharedMemory<N>::requireFenced(const Accessor &who, uint32_t offset, uint16_t wanted) const {
  const Cell &cell = cells[offset / cellBytes];
  for (const Records *records : {&cell.writes, &cell.reads})
    for (const Record &old : *records) {
      // If a write needs no fence, nor do the loads of what it has left.
      if (old.isMbarrier && records == &cell.writes)
        wanted &= ~old.bytes;
      unsigned common = old.bytes & wanted;
      if (!common || old.channel != Channel::Direct || old.isMbarrier ||
          unordered(who, old, Channel::Direct))
        continue;
      if (LaneMask<N> lanes = unordered(who, old, Channel::Fenced))
        race(who, "writes", (offset & -cellBytes) + std::countr_zero(common), old, lanes,
             records == &cell.writes ? "writes" : "reads", Channel::Fenced);
    }
}

template <unsigned N>
bool SharedMemory<N>::isOverFor(const Accessor &who, FactorReads &reads) const {
  if (reads.overFor.size() <= who.thread / N)
    reads.overFor.resize(who.thread / N + 1);
  LaneMask<N> &known = reads.overFor[who.thread / N];
  if (known >> who.thread % N & 1)
    return true;
  for (const Record &read : reads.records)
    if (unordered(who, read, read.channel))
      return false;
  known |= ordering->peersOf(who.thread);
  return true;
}

template <unsigned N>
TRISECT_INLINE bool SharedMemory<N>::isOver(const Clock &clock, const Record &old, Memo &known) {
  uint64_t key = uint64_t{old.time} << 32 | old.warp << 8 | static_cast<uint8_t>(old.channel);
  if (key == known.key)
    return true;
  if (!std::has_single_bit(old.lanes) && clock.hasReached(old.channel, old.warp * N, N, old.time))
    known.key = key;
  return key == known.key || !clock.behind(old.channel, old.warp * N, old.lanes, old.time);
}

template <unsigned N>
TRISECT_INLINE bool SharedMemory<N>::isSurelyReadable(const Clock *clock, bool needsFence,
                                                      std::span<const Record> writes,
                                                      Memo &known) const {
  if (!clock)
    return false;
  for (const Record &write : writes)
    if (!isOver(*clock, write, known) ||
        (needsFence && write.channel == Channel::Direct &&
         clock->behind(Channel::Fenced, write.warp * N, write.lanes, write.time)))
      return false;
  return true;
}

template <unsigned N>
uint32_t SharedMemory<N>::newFactorReads(uint32_t before, const Record &access) {
  if (spareFactorReads.empty()) {
    spareFactorReads.push_back(factorReads.size());
    factorReads.emplace_back();
  }
  uint32_t index = spareFactorReads.back();
  spareFactorReads.pop_back();
  FactorReads &list = factorReads[index];
  list.records = factorReads[before].records;
  list.writes = factorReads[before].writes;
  list.hasUndefined = factorReads[before].hasUndefined;
  list.overFor.clear();
  remember(list.records, access);
  return index;
}

template <unsigned N>
TRISECT_INLINE void SharedMemory<N>::releaseFactorReads(uint32_t list, uint32_t count) {
  if (list && count && (factorReads[list].cells -= count) == 0)
    spareFactorReads.push_back(list);
}

template <unsigned N>
uint16_t SharedMemory<N>::changedBytes(uint32_t offset, uint32_t size, const std::byte *data,
                                       const std::byte *undefined) const {
  unsigned changed = 0;
  for (uint32_t i = 0; i < size; ++i) {
    // An undefined bit may as well be the other write's.
    std::byte free = undefinedBits[offset + i] | (undefined ? undefined[i] : std::byte{0});
    changed |= unsigned{((bytes[offset + i] ^ data[i]) & ~free) != std::byte{0}} << i;
  }
  return changed << offset % cellBytes;
}

template <unsigned N>
TRISECT_INLINE void SharedMemory<N>::writeCell(const Accessor &who, uint32_t offset, uint32_t size,
                                               const std::byte *data, const std::byte *undefined) {
  Cell &cell = cells[offset / cellBytes];
  Record access = recordOf(who, offset, size);
  if (who.needsProxyFence())
    requireFenced(who, offset, access.bytes);
  if (listOf[offset / cellBytes]) {
    FactorReads &list = factorReads[listOf[offset / cellBytes]];
    if (size != cellBytes || who.atomic || !isOverFor(who, list))
      for (const Record &read : list.records)
        remember(cell.reads, read);
    releaseFactorReads(std::exchange(listOf[offset / cellBytes], 0), 1);
  }
  for (Records *records : {&cell.reads, &cell.writes}) {
    Record *kept = records->begin();
    for (Record &old : *records) {
      if (unsigned common = old.bytes & access.bytes) {
        LaneMask<N> lanes = unordered(who, old, old.channel);
        bool wrote = records == &cell.writes;
        bool exempt = areMorallyStrong(who, old) || (who.writesReduced && old.site == who.site);
        // Two writes race only where their values differ.
        if (lanes && !exempt && wrote)
          common &= changedBytes(offset, size, data, undefined);
        // What is ordered after this write is ordered after the old access, which is forgotten.
        if (!lanes && (old.atomic || !who.atomic))
          old.bytes &= ~access.bytes;
        else if (lanes && !exempt && common)
          race(who, "writes", (offset & -cellBytes) + std::countr_zero(common), old, lanes,
               wrote ? "gives another value" : "reads", old.channel);
      }
      if (kept != &old)
        *kept = old;
      kept += old.bytes != 0;
    }
    records->truncate(kept - records->begin());
  }
  remember(cell.writes, access);
}

template <unsigned N>
void SharedMemory<N>::noteRead(const Accessor &who, uint32_t offset, uint32_t size) {
  if (!ordering)
    return;
  touched = std::max(touched, offset + size);
  for (uint32_t step = 0; size > 0; offset += step, size -= step) {
    step = std::min(size, cellBytes - offset % cellBytes);
    Record access = recordOf(who, offset, step);
    requireReadable(who, offset, access.bytes);
    remember(cells[offset / cellBytes].reads, access);
  }
}

template <unsigned N>
void SharedMemory<N>::checkRead(const Accessor &who, uint32_t offset, uint32_t size) const {
  requireReadable(who, offset, lowBits(size) << offset % cellBytes);
}

template <unsigned N>
void SharedMemory<N>::rememberRead(const Accessor &who, uint32_t offset, uint32_t size) {
  touched = std::max(touched, offset + size);
  remember(cells[offset / cellBytes].reads, recordOf(who, offset, size));
}

template <unsigned N>
void SharedMemory<N>::noteWrite(const Accessor &who, uint32_t offset, uint32_t size,
                                const std::byte *data, const std::byte *undefined) {
  for (uint32_t done = 0, step = 0; done < size; done += step) {
    step = std::min(size - done, cellBytes - (offset + done) % cellBytes);
    writeCell(who, offset + done, step, data + done, undefined ? undefined + done : nullptr);
  }
}

template <unsigned N>
void SharedMemory<N>::noteReads(Accessor who, const Lanes<uint32_t, N> &offsets, LaneMask<N> lanes,
                                uint32_t size) {
  unsigned warp = who.thread / N;
  const Clock *clock = ordering->commonClock(warp);
  bool needsFence = who.needsProxyFence();
  Record access = recordOf(who, 0, size);
  Memo overWrite;
  // Lanes that read one place make one record. If the first lane is alone, mostly all are.
  for (bool areShared = true; lanes; lanes &= ~access.lanes) {
    unsigned first = std::countr_zero(lanes);
    uint32_t offset = offsets[first];
    access.lanes = LaneMask<N>{1} << first;
    if (areShared) {
      LaneMask<N> alike = 0;
      for (unsigned lane = 0; lane < N; ++lane)
        alike |= offsets[lane] == offset ? laneBits<N>[lane] : 0;
      areShared = (alike & lanes) != access.lanes;
      access.lanes = alike & lanes;
    }
    access.thread = warp * N + first;
    access.bytes = lowBits(size) << offset % cellBytes;
    touched = std::max(touched, offset + size);
    Cell &cell = cells[offset / cellBytes];
    if (!isSurelyReadable(clock, needsFence, cell.writes, overWrite)) {
      for (unsigned lane : LanesOf{access.lanes}) {
        who.thread = warp * N + lane;
        requireReadable(who, offset, access.bytes);
      }
    }
    remember(cell.reads, access);
  }
}

template <unsigned N>
TRISECT_INLINE bool SharedMemory<N>::replacePart(Cell &cell, const Record &access,
                                                 const Clock &clock, Memo &overWrite,
                                                 Memo &overRead) {
  // No two of a cell's writes share a byte unless they were unordered, which is rare.
  Record *replaced = nullptr;
  for (Record &old : cell.writes) {
    if (!(old.bytes & access.bytes))
      continue;
    if (replaced || !isOver(clock, old, overWrite))
      return false;
    replaced = &old;
  }
  bool isEmptied = false;
  for (Record &old : cell.reads) {
    if (!isOver(clock, old, overRead))
      return false;
    isEmptied |= !(old.bytes & ~access.bytes);
  }
  for (Record &old : cell.reads)
    old.bytes &= ~access.bytes;
  if (isEmptied)
    llvm::erase_if(cell.reads, [](const Record &read) { return !read.bytes; });
  if (!replaced || (replaced->bytes &= ~access.bytes))
    replaced = &cell.writes.emplace_back();
  *replaced = access;
  return true;
}

template <unsigned N>
void SharedMemory<N>::noteWrites(Accessor who, const Lanes<uint32_t, N> &offsets, LaneMask<N> lanes,
                                 uint32_t size, const std::byte *data) {
  unsigned warp = who.thread / N;
  const Clock *clock = ordering->commonClock(warp);
  bool isPlain = clock && !who.atomic && !who.needsProxyFence() && who.channel != Channel::Landing;
  bool replaces = isPlain && size == cellBytes;
  auto areOver = [&](const auto &records, Memo &known) __attribute__((always_inline)) {
    for (const Record &old : records)
      if (!isOver(*clock, old, known))
        return false;
    return true;
  };
  const Record access = recordOf(who, 0, cellBytes);
  Memo overWrite, overRead;
  auto isListOver = [&](FactorReads &list) __attribute__((always_inline)) {
    if (list.overFor.size() <= warp)
      list.overFor.resize(warp + 1);
    if (list.overFor[warp] != allLanes<N> && areOver(list.records, overRead))
      list.overFor[warp] = allLanes<N>;
    return list.overFor[warp] == allLanes<N>;
  };
  // A store of bytes may change any member, for all that the compiler knows.
  Cell *allCells = cells.data();
  uint32_t *lists = listOf.data(), furthest = 0, overList = 0, released = 0;
  std::byte *contents = bytes.data(), *shadow = undefinedBits.data();
  for (uint32_t lane = 0; lane < N; ++lane)
    furthest = std::max(furthest, lanes >> lane & 1 ? offsets[lane] + size : 0);
  touched = std::max(touched, furthest);
  for (unsigned lane : LanesOf{lanes}) {
    uint32_t offset = offsets[lane], list = lists[offset / cellBytes];
    Cell &cell = allCells[offset / cellBytes];
    const std::byte *own = data + lane * size;
    if (replaces && list != overList && (list == 0 || isListOver(factorReads[list])))
      releaseFactorReads(std::exchange(overList, list), std::exchange(released, 0));
    // Mostly a barrier has come after all that has touched the cell, which is then forgotten.
    if (replaces && list == overList && areOver(cell.writes, overWrite) &&
        areOver(cell.reads, overRead)) {
      lists[offset / cellBytes] = 0;
      ++released;
      cell.reads.clear();
      cell.writes.resize_for_overwrite(1);
      Record &write = cell.writes[0] = access;
      write.lanes = LaneMask<N>{1} << lane;
      write.thread = warp * N + lane;
      std::memset(shadow + offset, 0, cellBytes);
      std::memcpy(contents + offset, own, cellBytes);
      continue;
    }
    who.thread = warp * N + lane;
    Record part = access;
    part.lanes = LaneMask<N>{1} << lane;
    part.thread = who.thread;
    part.bytes = lowBits(size) << offset % cellBytes;
    if (!isPlain || list != 0 || !replacePart(cell, part, *clock, overWrite, overRead))
      writeCell(who, offset, size, own, nullptr);
    for (uint32_t i = 0; i < size; ++i) {
      shadow[offset + i] = std::byte{0};
      contents[offset + i] = own[i];
    }
  }
  releaseFactorReads(overList, released);
}

template <unsigned N>
void SharedMemory<N>::summarise(std::span<const uint32_t> addresses, FactorReads &list) const {
  uint64_t anyUndefined = 0;
  Record *known = nullptr;
  for (uint32_t address : addresses) {
    uint32_t offset = address - sharedBase;
    for (const Record &write : cells[offset / cellBytes].writes) {
      auto isAlike = [&](const Record &other) {
        return other.warp == write.warp && other.channel == write.channel;
      };
      if (!known || !isAlike(*known))
        known = llvm::find_if(list.writes, isAlike);
      if (known == list.writes.end())
        known = &list.writes.emplace_back(write);
      known->lanes |= write.lanes;
      known->time = std::max(known->time, write.time);
    }
    std::array<uint64_t, 2> bits;
    std::memcpy(&bits, undefined(offset), sizeof bits);
    anyUndefined |= bits[0] | bits[1];
  }
  list.hasUndefined = anyUndefined;
}

template <unsigned N>
bool SharedMemory<N>::noteCellReads(const Accessor &who, std::span<const uint32_t> addresses) {
  Record access = recordOf(who, 0, cellBytes);
  const Clock *clock = ordering->commonClock(who.thread / N);
  bool anyUndefined = false;
  uint32_t *lists = listOf.data();
  auto cellOf = [](uint32_t address) { return (address - sharedBase) / cellBytes; };
  // A cell keeps its list until it is written, so the first warp to read it sums up for the others.
  for (std::span<const uint32_t> alike; !addresses.empty();
       addresses = addresses.subspan(alike.size())) {
    uint32_t before = lists[cellOf(addresses[0])], after = newFactorReads(before, access);
    size_t count = 0;
    for (; count < addresses.size() && lists[cellOf(addresses[count])] == before; ++count)
      lists[cellOf(addresses[count])] = after;
    alike = addresses.first(count);
    FactorReads &list = factorReads[after];
    list.cells = count;
    releaseFactorReads(before, count);
    if (!before) {
      touched = std::max(touched, std::ranges::max(alike) - sharedBase + cellBytes);
      summarise(alike, list);
    }
    if (Memo known; !isSurelyReadable(clock, who.needsProxyFence(), list.writes, known))
      for (uint32_t address : alike)
        requireReadable(who, cellOf(address) * cellBytes, access.bytes);
    anyUndefined |= list.hasUndefined;
  }
  return anyUndefined;
}

template class SharedMemory<32>;
template class SharedMemory<64>;

} // namespace trisect::simt
