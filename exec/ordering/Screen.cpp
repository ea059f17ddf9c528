#include "exec/ordering/Screen.h"

#include "exec/DeviceMemory.h"

namespace trisect::ordering {
namespace {

/// Buffers share a bit only in a launch that has more than 64, and then just take the slower path.
uint64_t bufferBit(const Footprint &footprint) {
  return uint64_t{1} << DeviceMemory::locate(footprint.address).buffer % 64;
}

} // namespace

void Screen::add(const Footprint &footprint) {
  if (footprint.isAtomic)
    return (footprint.writes ? atomicWrites : atomicReads)
        .insert(footprint.address, footprint.size);
  if (!footprint.writes)
    return reads.insert(footprint.address, footprint.size);
  AddressSet::forEachLine(footprint.address, footprint.size, [&](uint64_t line, uint64_t bits) {
    found.betweenBlocks.insertInLine(line, writes.insertInLine(line, bits));
  });
}

/// A chain of footprints that overlap counts as one write of all their bytes. That keeps a block
/// that works in place from seeming to read what another writes.
void Screen::addOverlapping(std::span<const Footprint> footprints, uint64_t end) {
  if (footprints.size() == 1 || std::ranges::none_of(footprints, &Footprint::writes) ||
      std::ranges::all_of(footprints, &Footprint::isAtomic)) {
    for (const Footprint &footprint : footprints)
      add(footprint);
    return;
  }
  uint64_t address = footprints.front().address, owner = footprints.front().owner;
  AddressSet::forEachLine(address, end - address, [&](uint64_t line, uint64_t bits) {
    found.betweenBlocks.insertInLine(line, writes.insertInLine(line, bits));
  });
  auto isAnothers = [&](const Footprint &footprint) { return footprint.owner != owner; };
  if (owner == Footprint::nobody || std::ranges::any_of(footprints, isAnothers))
    found.withinBlocks.insert(address, end - address);
}

void Screen::addBlock(std::vector<Footprint> &footprints, bool isWhole) {
  uint64_t written = 0, weaklyTouched = 0;
  for (const Footprint &footprint : footprints) {
    written |= footprint.writes ? bufferBit(footprint) : 0;
    weaklyTouched |= footprint.isAtomic ? 0 : bufferBit(footprint);
    isAnyOwnerless |= footprint.owner == Footprint::nobody;
  }
  everWritten |= written;
  // The block's own threads can meet only in a buffer that is both.
  size_t kept = 0;
  for (const Footprint &footprint : footprints) {
    if (written & weaklyTouched & bufferBit(footprint))
      footprints[kept++] = footprint;
    else if (guesses && isWhole && !(written & bufferBit(footprint)))
      passedOver |= bufferBit(footprint);
    else
      add(footprint);
  }
  footprints.resize(kept);

  std::ranges::sort(footprints, {}, &Footprint::address);
  for (size_t first = 0, next = 0; first < footprints.size(); first = next) {
    uint64_t end = footprints[first].address + footprints[first].size;
    for (next = first + 1; next < footprints.size() && footprints[next].address < end; ++next)
      end = std::max(end, footprints[next].address + footprints[next].size);
    addOverlapping(std::span(footprints).subspan(first, next - first), end);
  }
  footprints.clear();
}

void Screen::merge(Screen &other) {
  found.withinBlocks.insert(other.found.withinBlocks);
  found.betweenBlocks.insert(other.found.betweenBlocks);
  found.betweenBlocks.insertIntersection(writes, other.writes);
  isAnyOwnerless |= other.isAnyOwnerless;
  passedOver |= other.passedOver;
  everWritten |= other.everWritten;
  reads.take(other.reads);
  writes.take(other.writes);
  atomicReads.take(other.atomicReads);
  atomicWrites.take(other.atomicWrites);
}

bool Screen::conclude(Contested &contested) {
  for (const AddressSet *others : {&reads, &atomicReads, &atomicWrites})
    found.betweenBlocks.insertIntersection(writes, *others);
  found.betweenBlocks.insertIntersection(atomicWrites, reads);
  bool grew = contested.withinBlocks.insert(found.withinBlocks);
  return contested.betweenBlocks.insert(found.betweenBlocks) || grew;
}

} // namespace trisect::ordering
