// Memory as instructions see it: any space, with bounds, alignment and races checked.
#pragma once

#include "exec/simt/core/Cluster.h"

namespace trisect::simt {

struct Address {
  Space space;
  uint64_t value;
};

/// Finds the space of a generic address.
inline Address resolve(Space space, uint64_t address) {
  // In these spaces a base and an offset add up in 32 bits, and the base may lie below zero.
  if (isShared(space) || space == Space::Local || space == Space::Parameter)
    return {space, static_cast<uint32_t>(address)};
  if (space != Space::Generic)
    return {space, address};
  for (Space window : {Space::Cluster, Space::Local, Space::Parameter})
    if (address >> 32 == windowOf(window) >> 32)
      return {window, static_cast<uint32_t>(address)};
  return {Space::Global, address};
}

template <typename T> std::byte *bytesOf(T &value) { return reinterpret_cast<std::byte *>(&value); }

/// The memory accesses of one instruction. Each function throws the Fault of the given lane.
template <unsigned N> class Access {
public:
  Access(Warp<N> &warp, const Instruction &instruction, Channel channel = Channel::Direct,
         MemoryOrder order = {})
      : warp(warp), block(warp.block), instruction(instruction), order(order),
        who{0, instruction.site, channel, order.isStrong(), instruction.takesReduced} {
    who.spansCluster = order.scope >= ordering::Scope::Cluster;
  }

  /// Each lane's value of the register, which must be defined, plus the instruction's offset.
  Lanes<uint64_t, N> addresses(Reg base, LaneMask<N> lanes) const;
  void requireAligned(unsigned lane, uint64_t address, uint64_t alignment) const {
    if (address & (alignment - 1) && needsAlignment)
      misaligned(lane, address, alignment);
  }
  /// The offset of these bytes in the block's own shared memory. `verb` is for the fault.
  uint32_t sharedOffset(unsigned lane, Address address, uint64_t size,
                        std::string_view verb) const {
    uint64_t offset = address.value - block.sharedStart, capacity = block.shared.size();
    if (!isShared(address.space) || offset > capacity || size > capacity - offset)
      outOfBounds(lane, {Space::Shared, address.value}, size, verb);
    return offset;
  }
  struct SharedPlace {
    Block<N> &owner;
    uint32_t offset;
  };
  /// The same, in whichever block the address's space lets it reach.
  SharedPlace locateShared(unsigned lane, Address address, uint64_t size,
                           std::string_view verb) const {
    if (address.space == Space::Cluster)
      return locateInCluster(lane, address, size, verb);
    return {block, sharedOffset(lane, address, size, verb)};
  }

  /// `undefined` has a one for each undefined bit, and may be null. Reading returns whether any
  /// bit is undefined, and fills `undefined` only then.
  bool read(unsigned lane, Address address, uint64_t size, std::byte *data, std::byte *undefined);
  void write(unsigned lane, Address address, uint64_t size, const std::byte *data,
             const std::byte *undefined);

  /// The same for `size` aligned bytes in each lane, which lie lane after lane in the buffers.
  bool readLanes(Space space, const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes, unsigned size,
                 std::byte *data, std::byte *undefined);
  void writeLanes(Space space, const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes,
                  unsigned size, const std::byte *data, const std::byte *undefined);

  /// Reads 16 aligned bytes of shared memory at each address, for the warp or for one lane. The
  /// addresses leave out the rank.
  bool readChunks(std::span<const uint32_t> addresses, std::byte *data, std::byte *undefined,
                  unsigned lane = 0);

  /// Makes `readChunks` read that block's memory.
  void useSharedOf(Block<N> &other) { chunksOwner = &other; }

  /// Makes later writes part of the phase that has this stamp, of the barrier that has this number.
  void landOn(unsigned barrier, uint32_t phase) {
    who.channel = Channel::Landing;
    who.barrier = barrier;
    who.phase = phase;
  }

  /// From here on, each write to global memory is an atomic update, and includes the read before
  /// it.
  void updateAtomically(MemoryOrder of) {
    order = of;
    updates = true;
  }
  /// Says whether the accesses to shared memory that follow are atomic, across the cluster.
  void setAtomicInShared(bool isAtomic) { who.atomic = who.spansCluster = isAtomic; }
  void allowMisalignment() { needsAlignment = false; }
  void useGenericProxy() { who.isGenericProxy = true; }
  void touchMbarriers() { who.isMbarrier = true; }
  /// For tensor maps, which have a proxy and fences of their own.
  void hideFromWatch() { isWatched = false; }

private:
  const Accessor &as(unsigned lane) {
    who.thread = warp.thread(lane);
    return who;
  }
  /// Whether the lanes' addresses are all aligned and in the block's own shared memory.
  bool findOffsets(const Lanes<uint64_t, N> &addresses, LaneMask<N> lanes, unsigned size,
                   Lanes<uint32_t, N> &offsets) const;
  SharedPlace locateInCluster(unsigned lane, Address address, uint64_t size,
                              std::string_view verb) const;
  void visit(Block<N> &owner, unsigned lane) {
    if (&owner != &block && block.ordering)
      visitOther(owner, lane);
  }
  void visitOther(Block<N> &owner, unsigned lane);
  void record(unsigned lane, Address address, uint64_t size, const std::byte *data, bool writes);
  /// Tells the block's watch of `count` lanes' bytes in global memory. For a write, that comes
  /// first.
  void watch(unsigned lane, unsigned count, uint64_t address, uint64_t size,
             const std::byte *before = nullptr, const std::byte *after = nullptr) {
    if (block.watch && isWatched && (after || !updates))
      tellWatch({address, warp.thread(lane), static_cast<uint32_t>(size), count, before, after});
  }
  void tellWatch(const ordering::Stretch &stretch);
  size_t privateOffset(unsigned lane, Address address, uint64_t size, std::string_view verb) const;
  [[noreturn]] void misaligned(unsigned lane, uint64_t address, uint64_t alignment) const;
  [[noreturn]] void outOfBounds(unsigned lane, Address address, uint64_t size,
                                std::string_view verb) const;

  Warp<N> &warp;
  Block<N> &block;
  Block<N> *chunksOwner = &block;
  const Instruction &instruction;
  MemoryOrder order;
  Accessor who;
  bool updates = false, isWatched = true, needsAlignment = true;
};

} // namespace trisect::simt
