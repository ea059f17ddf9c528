// Each warp of a warpgroup computes its own 16 rows, when it issues the instruction. A checked run
// marks the results and remembers the reads, which may go on until the warp waits. Overwriting a
// factor's register too early is not checked: whether that is a hazard depends on which registers
// ptxas picks.
#include "exec/simt/nvidia/ptx/Families.h"
#include "exec/simt/nvidia/ptx/Fragments.h"
#include "exec/simt/nvidia/ptx/MatrixDescriptor.h"

#include <cstring>

namespace trisect::simt::nvidia {
namespace {

constexpr unsigned chunkBytes = MatrixDescriptor::chunkBytes, warpsInGroup = 4;

struct WgmmaMode {
  /// It comes first, as in the mode of every product.
  MatrixProduct product;
  bool aTransposed : 1, bTransposed : 1, aNegated : 1, bNegated : 1;
};

/// A `wgmma.fence` must come between a thread's use of a register and a product that uses it too.
/// LLVM moves arithmetic past the fence, and ptxas puts that right, so the machine asks for less: a
/// fence before a warp's first product, and another after each wait, unless the product only goes
/// on adding to results that nothing else has touched.
enum class Fencing : uint8_t { NeverFenced, Fenced, HasWaited };
struct BlockFencing {
  std::array<Fencing, maxWarps> ofWarp{};
};

Fencing &fencingOf(Warp &warp) {
  return warp.block.vendorStates.get<BlockFencing>().ofWarp[warp.indexInBlock];
}

void noteFence(Warp &warp, const Instruction &, LaneMask) { fencingOf(warp) = Fencing::Fenced; }

void noteWait(Warp &warp, const Instruction &, LaneMask) {
  if (fencingOf(warp) == Fencing::Fenced)
    fencingOf(warp) = Fencing::HasWaited;
}

TRISECT_INLINE void findChunks(MatrixDescriptor descriptor, bool transposed, unsigned first,
                               unsigned lines, uint32_t *__restrict addresses) {
  constexpr unsigned chunksInLine = maxDepthBytes / chunkBytes;
  if (!transposed) {
    for (unsigned i = 0; i < lines * chunksInLine; ++i)
      addresses[i] = descriptor.alongDepth(first + i / chunksInLine, i % chunksInLine);
    return;
  }
  for (unsigned depth = 0; depth < maxDepthBytes / 2; ++depth, addresses += lines / 8) {
#pragma clang loop vectorize_width(8) interleave_count(1)
    for (unsigned chunk = 0; chunk < lines / 8; ++chunk)
      addresses[chunk] = descriptor.acrossDepth(depth, first / 8 + chunk);
  }
}

/// A factor's bytes, and a one for each undefined bit if it has any.
template <unsigned MaxLines> struct FactorBytes {
  alignas(Slot) std::array<std::byte, MaxLines * maxDepthBytes> data, undefined;
  bool anyUndefined = false;

  /// Reads `lines` rows or columns, from number `first` on.
  void read(Access &access, MatrixDescriptor descriptor, bool transposed, unsigned first,
            unsigned lines) {
    std::array<uint32_t, MaxLines * maxDepthBytes / chunkBytes> addresses;
    size_t count = lines * maxDepthBytes / chunkBytes;
    static const auto find = vectorised<findChunks>();
    find(descriptor, transposed, first, lines, addresses.data());
    anyUndefined = access.readChunks({addresses.data(), count}, data.data(), undefined.data());
  }

  void flipUndefined(unsigned lines) {
    for (unsigned i = 0; anyUndefined && i < lines * maxDepthBytes; ++i)
      data[i] ^= undefined[i];
  }
};

/// One warp's part. The sources are the addends; whether to add them; b's descriptor; and a's
/// descriptor or registers.
class Wgmma {
public:
  Wgmma(Warp &warp, const Instruction &instruction)
      : warp(warp), registers(warp.registers), instruction(instruction),
        mode(instruction.mode<WgmmaMode>()), count(instruction.resultCount),
        aSources(instruction.sources().subspan(count + 2)) {}

  void run() {
    for (Reg reg : instruction.sources().subspan(count, aInRegisters() ? 2 : 3)) {
      warp.requireDefined(instruction, reg, allLanes, "an operand");
      if (warp.block.checked)
        requireUniform(reg);
    }
    if (warp.block.checked)
      requireFence();
    if (scalar(instruction.source(count)))
      addends = instruction.sources().first(count);
    readFactors();
    if (warp.block.journal && addends.empty())
      warp.block.journal->note({});
    if (a.anyUndefined || b.anyUndefined || registers.anyUndefined(addends)) {
      probe();
    } else {
      multiply();
      registers.setDefined(instruction.results(), allLanes);
    }
    if (warp.block.ordering)
      markRegisters();
  }

private:
  bool aInRegisters() const { return aSources.size() > 1; }
  uint64_t scalar(Reg reg) const { return registers.get(reg, 0); }

  void requireUniform(Reg reg) const {
    // It is if it equals itself one lane on.
    size_t size = reg.wide ? 8 : 4;
    const auto *lanes = reinterpret_cast<const std::byte *>(registers.data() + reg.index);
    if (std::memcmp(lanes, lanes + size, (warpSize - 1) * size) == 0)
      return;
    for (unsigned lane = 1; lane < warpSize; ++lane)
      if (registers.get(reg, lane) != scalar(reg))
        warp.fault(FaultKind::Assertion, instruction, lane,
                   "has a descriptor or a scale that differs between the lanes of a warp");
  }

  void requireFence() {
    auto isUntouched = [&](Reg reg) {
      return registers.marks[reg.index] & Registers::AwaitsProduct;
    };
    Fencing fencing = fencingOf(warp);
    if (fencing == Fencing::NeverFenced ||
        (fencing == Fencing::HasWaited &&
         !std::ranges::all_of(instruction.sources().first(count), isUntouched)))
      warp.fault(
          FaultKind::Race, instruction, 0,
          "may overtake the thread's own use of its registers; no wgmma.fence orders the two");
  }

  void readFactors() {
    Access access(warp, instruction, Channel::Product);
    b.read(access, MatrixDescriptor(scalar(instruction.source(count + 1))), mode.bTransposed, 0,
           mode.product.columns);
    if (!aInRegisters())
      return a.read(access, MatrixDescriptor(scalar(aSources[0])), mode.aTransposed,
                    warp.indexInBlock % warpsInGroup * maxRows, maxRows);
    for (Reg reg : aSources)
      warp.requireSettled(instruction, reg, allLanes);
    gatherFactor(registers.data(), aSources, maxRows, a.data.data());
    if (const Slot *shadow = registers.readShadow(aSources)) {
      a.anyUndefined = true;
      gatherFactor(shadow, aSources, maxRows, a.undefined.data());
    }
  }

  void multiply() {
    multiplyFragments(mode.product, warp.block.binding.options.chip,
                      {a.data.data(), mode.aTransposed, mode.aNegated},
                      {b.data.data(), mode.bTransposed, mode.bNegated}, registers.data(), addends,
                      instruction.results());
  }

  void probe() {
    warp.probe(instruction, allLanes, addends, [&] {
      a.flipUndefined(maxRows);
      b.flipUndefined(mode.product.columns);
      multiply();
    });
  }

  void markRegisters() {
    Registers::InFlight inFlight{warp.block.ordering->now(warp.index), instruction.site};
    for (Reg reg : instruction.results()) {
      registers.marks[reg.index] |= Registers::AwaitsProduct;
      registers.inFlight[reg.index] = inFlight;
    }
  }

  Warp &warp;
  Registers &registers;
  const Instruction &instruction;
  WgmmaMode mode;
  size_t count;
  std::span<const Reg> aSources, addends;
  FactorBytes<maxRows> a;
  FactorBytes<maxColumns> b;
};

void multiplyGroup(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  requireWholeWarp(warp, instruction, lanes);
  Wgmma(warp, instruction).run();
}

/// Names the bytes of one row or column, among a factor's reads of `lines` of them.
void explainChunks(Origins &origins, const Touch *reads, bool transposed, unsigned lines,
                   unsigned line) {
  if (transposed)
    for (unsigned depth = 0; depth < maxDepthBytes / 2; ++depth)
      origins.memory(reads[(depth * lines + line) / 8], line % 8 * 2, 2);
  else
    for (unsigned chunk = 0; chunk < 2; ++chunk)
      origins.memory(reads[line * 2 + chunk], 0, chunkBytes);
}

/// The step's touches are b's reads, then a's, then one with no size if it added nothing.
void explainGroup(const Step &step, const Output &output, Origins &origins) {
  const Instruction &instruction = *step.instruction;
  auto mode = instruction.mode<WgmmaMode>();
  size_t aFirst = instruction.resultCount + 2, aCount = instruction.sourceCount - aFirst;
  unsigned columns = mode.product.columns;
  forEachPosition(mode.product, output, [&](unsigned row, unsigned column) {
    if (aCount > 1)
      explainLine(origins, aFirst, aCount, maxRows, row);
    else
      explainChunks(origins, &step.touches[size_t{2} * columns], mode.aTransposed, maxRows, row);
    explainChunks(origins, step.touches.data(), mode.bTransposed, columns, column);
  });
  if (step.touches.back().size)
    origins.source(output.result, output.lane, output.bits);
}

void takeSync(Decoding &d) {
  d.require("sync");
  d.take("aligned");
}

/// A factor's scale.
bool readsMinusOne(Decoding &d, size_t index) {
  auto scale = static_cast<int32_t>(d.readConstant(index));
  if (scale != 1 && scale != -1)
    d.b.invalid(fmt::format("wgmma scales a factor by 1 or -1, not {}", scale));
  return scale < 0;
}

void decodeFence(Decoding &d) {
  takeSync(d);
  d.b.effect(noteFence, {}, {}).kind = Instruction::Kind::Check;
}

void decodeMultiply(Decoding &d) {
  takeSync(d);
  auto [rows, columns, depth] = d.takeShape();
  WgmmaMode mode{takeProduct(d, maxRows, columns, depth)};
  mode.product.ofWarpgroup = true;
  const MatrixProduct &product = mode.product;
  d.supportOnly(rows == maxRows * warpsInGroup && columns && columns % 8 == 0 &&
                product.hasKnownTypes() && product.depthBytes() == maxDepthBytes);

  bool aInRegisters = d.operand(1).kind == ptx::Operand::Kind::Vector;
  size_t next = 4;
  if (product.accumulator != ScalarType::I32) {
    mode.aNegated = readsMinusOne(d, next++);
    mode.bNegated = readsMinusOne(d, next++);
  }
  if (byteSize(product.a) == 2) {
    mode.aTransposed = !aInRegisters && d.readConstant(next++);
    mode.bTransposed = d.readConstant(next++);
  }
  d.expectOperands(next);

  unsigned count = product.accumulatorRegisters();
  Regs sources = d.readVector(0, count, b32);
  sources.append({d.read(3, predicateType), d.read(2, b64)});
  sources.append(aInRegisters ? d.readVector(1, 4, b32) : Regs{d.read(1, b64)});
  Instruction &instruction =
      d.b.effect(multiplyGroup, d.targetVector(0, count, accumulatorType(product)), sources,
                 Flow::Asynchronous);
  instruction.gathers = Gathers::Warp;
  instruction.setMode(mode);
  instruction.explain = explainGroup;
  instruction.role =
      mode.aNegated != mode.bNegated ? Role::NegatedMatrixProduct : Role::MatrixProduct;
}

void decodeCommit(Decoding &d) {
  takeSync(d);
  emitCommit(d.b, Channel::Product);
}

void decodeWait(Decoding &d) {
  takeSync(d);
  emitWait(d.b, Channel::Product, d.readConstant(0));
  d.b.effect(noteWait, {}, {}).kind = Instruction::Kind::Check;
}

} // namespace

Family wgmmaFamily() {
  return {"Warpgroup matrices",
          {{"wgmma.mma_async", decodeMultiply},
           {"wgmma.fence", decodeFence},
           {"wgmma.commit_group", decodeCommit},
           {"wgmma.wait_group", decodeWait}}};
}

} // namespace trisect::simt::nvidia
