#include "exec/simt/core/Registers.h"

#include <llvm/ADT/SmallVector.h>

#include <cstring>

namespace trisect::simt {
namespace {

template <unsigned N, typename Word> TRISECT_INLINE LaneMask<N> nonZeroLanes(const Word *words) {
#ifdef __clang__
  // A vector of bools is a mask already, where the loop would have to fold a vector.
  using Words [[clang::ext_vector_type(N)]] = Word;
  using Bools [[clang::ext_vector_type(N)]] = bool;
  Words all;
  std::memcpy(&all, words, sizeof all);
  return __builtin_bit_cast(LaneMask<N>, __builtin_convertvector(all != 0, Bools));
#else
  LaneMask<N> mask = 0;
  for (unsigned lane = 0; lane < N; ++lane)
    mask |= words[lane] ? laneBits<N>[lane] : 0;
  return mask;
#endif
}

template <unsigned N, typename Word>
TRISECT_INLINE void computeMasked(const Instruction &instruction, Slot *file, LaneMask<N> lanes) {
  auto *result = reinterpret_cast<Word *>(file + instruction.operands[0].index);
  Lanes<Word, N> old;
  std::memcpy(old.data(), result, sizeof old);
  if constexpr (N == Slot::lanes) {
    instruction.compute(instruction.operands, file);
  } else {
    llvm::SmallVector<Reg, 8> operands(instruction.operands,
                                       instruction.operands + 1 + instruction.sourceCount);
    for (unsigned first = 0; first < N; first += Slot::lanes) {
      instruction.compute(operands.data(), file);
      for (Reg &reg : operands)
        reg.index += reg.slotCount(Slot::lanes);
    }
  }
  for (unsigned lane = 0; lane < N; ++lane) {
    Word keep = -static_cast<Word>((lanes & laneBits<N>[lane]) == 0);
    result[lane] = (old[lane] & keep) | (result[lane] & ~keep);
  }
}

} // namespace

template <unsigned N> LaneMask<N> RegisterFile<N>::nonZero(Reg reg) const {
  static const auto ofNarrow = vectorised<nonZeroLanes<N, uint32_t>>();
  return reg.wide ? nonZeroLanes<N>(wide(reg)) : ofNarrow(narrow(reg));
}

template <unsigned N>
void Registers<N>::setUndefined(Reg reg, LaneMask<N> lanes, const Lanes<uint64_t, N> &bits) {
  clearStaleShadows({&reg, 1});
  if (lanes == allLanes<N> && !reg.wide)
    std::ranges::copy(bits, shadow.narrow(reg));
  else
    for (unsigned lane : LanesOf{lanes})
      shadow.set(reg, lane, bits[lane]);
  updateMark(reg);
  if (lanes == allLanes<N>)
    poisonOrigins[reg.index] = nullptr;
}

template <unsigned N>
void Registers<N>::setPoison(Reg reg, LaneMask<N> lanes, unsigned bits, const Instruction &origin) {
  Lanes<uint64_t, N> everyBit;
  everyBit.fill(lowBits(bits));
  setUndefined(reg, lanes, everyBit);
  poisonOrigins[reg.index] = &origin;
}

template <unsigned N> void Registers<N>::passOnPoison(const Instruction &instruction) {
  for (Reg source : instruction.sources())
    if (const Instruction *origin = poisonOrigin(source))
      for (Reg result : instruction.results())
        poisonOrigins[result.index] = origin;
}

template <unsigned N> const Slot *Registers<N>::readShadow(std::span<const Reg> regs) {
  if (!anyUndefined(regs))
    return nullptr;
  clearStaleShadows(regs);
  return shadow.data();
}

template <unsigned N>
void Registers<N>::writeShadow(std::span<const Reg> regs, llvm::function_ref<void(Slot *)> write) {
  clearStaleShadows(regs);
  write(shadow.data());
  for (Reg reg : regs) {
    updateMark(reg);
    poisonOrigins[reg.index] = nullptr;
  }
}

template <unsigned N> void Registers<N>::clearStaleShadows(std::span<const Reg> regs) {
  for (Reg reg : regs) {
    if (hasUndefined(reg))
      continue;
    shadow.fill(reg, 0);
    poisonOrigins[reg.index] = nullptr;
  }
}

template <unsigned N> void Registers<N>::updateMark(Reg reg) {
  marks[reg.index] = (marks[reg.index] & ~HasUndefined) | (shadow.nonZero(reg) ? HasUndefined : 0);
}

template <unsigned N> void Registers<N>::flipUndefined(Reg reg) {
  if (!hasUndefined(reg))
    return;
  for (unsigned slot = reg.index; slot < reg.index + reg.slotCount(N); ++slot)
    for (unsigned word = 0; word < Slot::lanes; ++word)
      this->data()[slot].words[word] ^= shadow.data()[slot].words[word];
}

template <unsigned N>
void Registers<N>::computeInLanes(const Instruction &instruction, LaneMask<N> lanes) {
  static const auto narrow = vectorised<computeMasked<N, uint32_t>>();
  static const auto wide = vectorised<computeMasked<N, uint64_t>>();
  (instruction.operands[0].wide ? wide : narrow)(instruction, this->data(), lanes);
}

template class RegisterFile<32>;
template class RegisterFile<64>;
template class Registers<32>;
template class Registers<64>;

} // namespace trisect::simt
