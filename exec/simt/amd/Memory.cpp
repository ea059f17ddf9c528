// Buffer accesses, direct loads to LDS, and loads from LDS that transpose.
#include "exec/simt/amd/Call.h"
#include "exec/simt/core/Access.h"

namespace trisect::simt::amd {
namespace {

using enum IntegerOp;

/// Here a buffer resource is its base and its size in bytes. Only a raw one has no stride.
Regs makeResource(const Call &c) {
  c.supportOnly(c.immediate(1) == 0);
  return {c.scalar(0, 64), resize(c.b, c.all(2)[0], c.t.typeOf(c.typeOf(2)), 64)};
}

/// The offsets are unsigned. A lane whose own offset is past the size reads zeros and writes
/// nothing.
struct BufferPlace {
  /// The two offsets follow one another among the operands. The wave's one is not checked.
  BufferPlace(const Call &c, unsigned resource, unsigned offsets, uint64_t added = 0) {
    Regs buffer = c.all(resource);
    c.supportOnly(buffer.size() == 2 && c.typeOf(resource)->isPointerTy());
    auto widened = [&](Reg word) { return resize(c.b, word, b32, 64); };
    Reg offset = widened(added ? c.op(Add, c.scalar(offsets), added) : c.scalar(offsets));
    isInRange = compare(c.b, Less, b64, offset, buffer[1]);
    address = integer(c.b, Add, b64, buffer[0], offset);
    if (c.b.constantValue(c.scalar(offsets + 1)) != 0)
      address = integer(c.b, Add, b64, address, widened(c.scalar(offsets + 1)));
    isLarge = c.b.constantValue(buffer[1]) >= 1U << 30;
  }

  Reg address, isInRange;
  /// Whether no access can be partly in range.
  bool isLarge;
};

/// Moves a value in pieces. The hardware checks each word of it, and needs no alignment.
void transfer(const Call &c, decltype(emitLoad) emit, unsigned resource, const Regs &units,
              unsigned unitBytes) {
  uint64_t flags = c.immediate(resource + 3);
  Transfer how{.space = Space::Global, .elementBytes = unitBytes, .mayBeMisaligned = true};
  // LLVM's own bit. The others choose among caches.
  if (flags >> 31)
    how.order = ordering::volatileOrder;
  for (size_t first = 0, count = 0; first < units.size(); first += count) {
    BufferPlace place(c, resource, resource + 1, first * unitBytes);
    count = place.isLarge ? std::bit_floor(std::min<size_t>(units.size() - first, 4)) : 1;
    c.b.guard = {place.isInRange};
    emit(c.b, how, {place.address}, llvm::ArrayRef(units).slice(first, count));
    c.b.guard.reset();
  }
}

unsigned unitBitsOf(const Call &c, llvm::Type *type) {
  c.supportOnly(type->isSized() && !type->isAggregateType());
  uint64_t bits = c.t.layout.getTypeSizeInBits(type);
  c.supportOnly(bits == 8 || bits == 16 || bits % 32 == 0);
  return std::min<uint64_t>(bits, 32);
}

Regs zeroed(Builder &b, size_t count, unsigned bits) {
  Regs results;
  while (results.size() < count)
    b.copy(results.emplace_back(b.newRegister(bits)), b.constant(0, bits));
  return results;
}

Regs loadBuffer(const Call &c) {
  llvm::Type *type = c.call.getType();
  unsigned bits = unitBitsOf(c, type);
  Regs units = zeroed(c.b, c.t.layout.getTypeSizeInBits(type) / bits, bits);
  transfer(c, emitLoad, 0, units, bits / 8);
  return c.t.repack(units, bits, c.t.typeOf(type).bits);
}

Regs storeBuffer(const Call &c) {
  unsigned bits = unitBitsOf(c, c.typeOf(0));
  transfer(c, emitStore, 1, c.t.repack(c.all(0), c.t.typeOf(c.typeOf(0)).bits, bits), bits / 8);
  return {};
}

/// It is relaxed: Triton puts fences around it.
Regs updateBuffer(const Call &c) {
  static const std::map<llvm::StringRef, AtomicOp> ops{
      {"add", AtomicOp::Add},         {"fadd", AtomicOp::Add}, {"and", AtomicOp::And},
      {"or", AtomicOp::Or},           {"xor", AtomicOp::Xor},  {"smin", AtomicOp::Min},
      {"umin", AtomicOp::Min},        {"fmin", AtomicOp::Min}, {"smax", AtomicOp::Max},
      {"umax", AtomicOp::Max},        {"fmax", AtomicOp::Max}, {"swap", AtomicOp::Exchange},
      {"cmpswap", AtomicOp::Exchange}};
  llvm::StringRef name = c.rest.split('.').first;
  bool compares = name == "cmpswap";
  Type type = c.t.typeOf(c.typeOf(0), name == "smin" || name == "smax");
  unsigned bits = type.bits * c.all(0).size();
  c.supportOnly(ops.contains(name) && (bits == 32 || bits == 64) &&
                c.typeOf(0) == c.typeOf(compares));
  // One that compares has the new value first.
  Regs values = c.t.repack(c.all(compares), type.bits, bits);
  if (compares)
    values.append(c.t.repack(c.all(0), type.bits, bits));
  BufferPlace place(c, 1 + compares, 2 + compares);
  Regs old = zeroed(c.b, 1, bits);
  c.b.guard = {place.isInRange};
  emitAtomic(
      c.b,
      {Space::Global, bits / 8, {ordering::Scope::Gpu}, ops.at(name), compares, scalarTypeOf(type)},
      {place.address}, c.call.use_empty() ? Regs{} : old, values);
  c.b.guard.reset();
  return c.t.repack(old, bits, type.bits);
}

/// The sources are the address in LDS, that in global memory, and whether to read it or write
/// zeros.
template <unsigned N>
void copyToLds(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes) {
  auto size = instruction.mode<uint32_t>();
  Access<N> access(warp, instruction, Channel::Copy);
  access.allowMisalignment();
  warp.requireDefined(instruction, instruction.source(2), lanes, "its offset");
  LaneMask<N> reading = warp.registers.nonZero(instruction.source(2)) & lanes;
  alignas(Slot) std::array<std::byte, 16 * N> data{};
  if (reading)
    access.readLanes(Space::Global, access.addresses(instruction.source(1), reading), reading, size,
                     data.data(), nullptr);
  access.writeLanes(Space::Shared, access.addresses(instruction.source(0), lanes), lanes, size,
                    data.data(), nullptr);
}

/// The wave has one address in LDS, from which its lanes' bytes lie one after another. Each load is
/// counted by itself, unless it is left to marks.
Regs loadToLds(const Call &c, Reg address, Reg isInRange, uint64_t offset, bool isMarked) {
  auto size = static_cast<uint32_t>(c.immediate(2));
  c.supportOnly(size == 4 || size == 16);
  Reg start = c.op(Add, fromFirstLane(c, c.scalar(1)), offset);
  Reg destination = c.op(Add, start, c.op(Mul, c.lane(), size));
  // The hardware drops a write past the end of LDS. Triton counts on that to leave a wave out, and
  // gives it this address. Any other stray address is a fault.
  c.b.guard = {
      compare(c.b, Less | Greater, b32, start, c.b.constant(uint32_t{INT32_MAX} + offset, 32))};
  Instruction &instruction = c.b.effect(c.b.forTarget(copyToLds<32>, copyToLds<64>), {},
                                        {destination, address, isInRange}, Flow::Own);
  instruction.setMode(size);
  instruction.explain = explainCopy;
  c.b.guard.reset();
  if (!isMarked)
    emitCommit(c.b);
  return {};
}

template <bool IsMarked> Regs loadBufferToLds(const Call &c) {
  BufferPlace place(c, 0, 3, c.immediate(5));
  return loadToLds(c, place.address, place.isInRange, c.immediate(5), IsMarked);
}

template <bool IsMarked> Regs loadGlobalToLds(const Call &c) {
  uint64_t offset = signExtend(c.immediate(3), 32);
  return loadToLds(c, integer(c.b, Add, b64, c.scalar(0, 64), offset), c.b.constant(1, 1), offset,
                   IsMarked);
}

/// Each 16 lanes load rows of 16 elements, 64 bits to a lane, and lane i ends up with column i.
struct Transposition {
  unsigned bits;

  /// The lane that loaded an element of a lane's result, and its first bit there.
  std::pair<unsigned, unsigned> sourceOf(unsigned lane, unsigned element) const {
    unsigned count = 64 / bits, column = lane % 16;
    return {lane - column + element * (16 / count) + column / count, column % count * bits};
  }
};

template <unsigned N>
void transpose(Warp<N> &warp, const Instruction &instruction, LaneMask<N> lanes) {
  auto how = instruction.mode<Transposition>();
  const uint64_t *loaded = warp.registers.wide(instruction.source(0));
  Lanes<uint64_t, N> results{};
  for (unsigned lane = 0; lane < N; ++lane)
    for (unsigned element = 0; element < 64 / how.bits; ++element) {
      auto [from, bit] = how.sourceOf(lane, element);
      results[lane] |= (loaded[from] >> bit & lowBits(how.bits)) << element * how.bits;
    }
  for (unsigned lane : LanesOf{lanes})
    warp.registers.set(instruction.operands[0], lane, results[lane]);
}

template <unsigned Bits> Regs loadTransposed(const Call &c) {
  Reg loaded = c.b.newRegister(64), result = c.b.newRegister(64);
  emitLoad(c.b, {Space::Shared, 8}, {c.scalar(0)}, loaded);
  Instruction &instruction =
      c.b.effect(c.b.forTarget(transpose<32>, transpose<64>), result, loaded, Flow::Probed);
  instruction.setMode(Transposition{Bits});
  instruction.resultBits = 64;
  instruction.gathers = Gathers::Warp;
  instruction.explain = [](const Step &, const Output &output, Origins &origins) {
    for (unsigned element = 0; element < 64 / Bits; ++element)
      if (uint64_t wanted = output.bits >> element * Bits & lowBits(Bits)) {
        auto [from, bit] = Transposition{Bits}.sourceOf(output.lane, element);
        origins.source(0, from, wanted << bit);
      }
  };
  return c.fromWords(c.t.repack(result, 64, 32));
}

constexpr Intrinsic intrinsics[] = {
    {"make.buffer.rsrc", makeResource},
    {"raw.ptr.buffer.load", loadBuffer},
    {"raw.ptr.buffer.store", storeBuffer},
    {"raw.ptr.buffer.atomic", updateBuffer},
    {"raw.ptr.buffer.load.lds", loadBufferToLds<false>},
    {"raw.ptr.buffer.load.async.lds", loadBufferToLds<true>},
    {"global.load.lds", loadGlobalToLds<false>},
    {"global.load.async.lds", loadGlobalToLds<true>},
    {"ds.read.tr16.b64", loadTransposed<16>},
    {"ds.read.tr8.b64", loadTransposed<8>},
    {"ds.read.tr4.b64", loadTransposed<4>},
};

} // namespace

std::span<const Intrinsic> memoryIntrinsics() { return intrinsics; }

} // namespace trisect::simt::amd
