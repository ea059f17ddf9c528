#include "exec/simt/core/Warp.h"

#include "exec/simt/core/Cluster.h"
#include "exec/simt/core/Poison.h"

#include <llvm/ADT/STLExtras.h>

#include <cstring>
#include <utility>

namespace trisect::simt {
namespace {

using Kind = Instruction::Kind;
using State = SplitState;

constexpr unsigned loopsPerTurn = 64;

} // namespace

template <unsigned N>
Warp<N>::Warp(Block<N> &block, unsigned indexInBlock)
    : block(block), index(block.rank * block.binding.warpCount(N) + indexInBlock),
      indexInBlock(indexInBlock), registers(block.program.slotCount, block.checked),
      local(size_t{block.program.localBytes} * N),
      localUndefined(block.checked ? local.size() : 0) {
  for (const Preset &value : block.program.presets)
    preset(value);
}

template <unsigned N> void Warp<N>::preset(const Preset &preset) {
  const Binding &binding = block.binding;
  Reg reg = preset.reg;
  switch (preset.kind) {
  case Preset::Kind::Constant: return registers.fill(reg, preset.value);
  case Preset::Kind::Undefined:
    if (block.checked)
      registers.setUndefined(reg, preset.value);
    return registers.fill(reg, 0);
  case Preset::Kind::GlobalAddress: return registers.fill(reg, binding.globals[preset.value]);
  case Preset::Kind::DynamicShared:
    return registers.fill(reg, block.sharedStart + block.program.dynamicSharedOffset());
  case Preset::Kind::SharedAddress:
    return registers.fill(reg, preset.value + block.sharedAddress(0));
  case Preset::Kind::SharedBytes: return registers.fill(reg, binding.sharedBytes);
  case Preset::Kind::BlockSize: return registers.fill(reg, binding.threads[preset.value]);
  case Preset::Kind::BlockIndex:
    return registers.fill(reg, block.cluster.index[preset.value] * binding.cluster[preset.value] +
                                   block.placeInCluster()[preset.value]);
  case Preset::Kind::GridSize:
    return registers.fill(reg, uint64_t{binding.kase->grid[preset.value]} *
                                   binding.cluster[preset.value]);
  case Preset::Kind::ClusterIndex: return registers.fill(reg, block.cluster.index[preset.value]);
  case Preset::Kind::ClusterCount: return registers.fill(reg, binding.kase->grid[preset.value]);
  case Preset::Kind::BlockInCluster:
    return registers.fill(reg, block.placeInCluster()[preset.value]);
  case Preset::Kind::ClusterSize: return registers.fill(reg, binding.cluster[preset.value]);
  case Preset::Kind::Rank: return registers.fill(reg, block.rank);
  case Preset::Kind::RankCount: return registers.fill(reg, binding.blocksInCluster());
  case Preset::Kind::IsExplicitCluster:
    return registers.fill(reg, block.program.requiredCluster || binding.blocksInCluster() > 1);
  case Preset::Kind::WarpIndex: return registers.fill(reg, indexInBlock);
  case Preset::Kind::Parameter: {
    uint64_t bits = 0;
    std::memcpy(&bits, &binding.parameters[preset.value / 16], preset.value % 16);
    return registers.fill(reg, bits);
  }
  case Preset::Kind::LaneMask:
    for (unsigned lane = 0; lane < N; ++lane)
      registers.set(reg, lane,
                    (preset.value & 1 ? laneBits<N>[lane] : 0) |
                        (preset.value & 2 ? ~lowBits(lane + 1) : 0) |
                        (preset.value & 4 ? lowBits(lane) : 0));
    return;
  case Preset::Kind::Lane:
    for (unsigned lane = 0; lane < N; ++lane)
      registers.set(reg, lane, lane);
    return;
  case Preset::Kind::ThreadIndex:
    for (unsigned lane = 0; lane < N; ++lane) {
      unsigned rest = indexInBlock * N + lane;
      for (unsigned axis = 0; axis < preset.value; ++axis)
        rest /= binding.threads[axis];
      registers.set(reg, lane, rest % binding.threads[preset.value]);
    }
    return;
  }
}

template <unsigned N> void Warp<N>::start() {
  if (block.checked)
    std::ranges::fill(registers.marks, 0);
  for (const Preset &value : block.program.presets)
    if (value.kind == Preset::Kind::BlockIndex || value.kind == Preset::Kind::ClusterIndex ||
        value.kind == Preset::Kind::Undefined)
      preset(value);
  std::ranges::fill(local, std::byte{0});
  std::ranges::fill(localUndefined, std::byte{0xff});
  live = lowBits(std::min(N, block.binding.threadCount() - indexInBlock * N));
  splits.assign(1, {0, live});
  traffic = Traffic::Reads;
  requested = State::Ready;
}

template <unsigned N>
void Warp<N>::fault(FaultKind kind, const Instruction &instruction, unsigned lane,
                    std::string message, std::optional<uint64_t> address) const {
  if (kind == FaultKind::Uninitialised)
    message += describePoison(block.program, registers, instruction, lane);
  throw Fault{.kind = kind,
              .message = std::move(message),
              .culprit = block.cluster.culprit(block.program.sites[instruction.site], thread(lane)),
              .address = address};
}

template <unsigned N> void Warp<N>::park(WarpSplit<N> split) {
  assert(!(split.lanes & ~live) && "lanes that have ended never run again");
  if (!split.lanes)
    return;
  for (WarpSplit<N> &other : splits) {
    if (other.pc != split.pc || other.state == State::AtBarrier || split.state == State::AtBarrier)
      continue;
    other.lanes |= split.lanes;
    other.state =
        other.state == split.state && split.state == State::Yielded ? State::Yielded : State::Ready;
    return;
  }
  splits.push_back(split);
}

template <unsigned N> void Warp<N>::leaveBarrier(LaneMask<N> lanes, uint64_t result) {
  for (size_t i = 0; i < splits.size();) {
    WarpSplit<N> split = splits[i];
    if (split.state != State::AtBarrier || !(split.lanes & lanes)) {
      ++i;
      continue;
    }
    splits.erase(splits.begin() + i);
    for (Reg reg : block.program.code[split.pc].results()) {
      registers.fill(reg, result, split.lanes);
      registers.setDefined(reg, split.lanes);
    }
    park({split.pc + 1, split.lanes});
  }
}

template <unsigned N> void Warp<N>::retire(const Instruction &instruction, LaneMask<N> lanes) {
  live &= ~lanes;
  block.cluster.noteExit(*this, instruction, lanes);
  for (WarpSplit<N> &split : splits)
    if (split.state == State::Gathering)
      split.state = State::Ready;
  block.openBarriers();
}

/// Returns whether the split may run the instruction now. If not, it has been parked.
template <unsigned N>
bool Warp<N>::gather(const Instruction &instruction, WarpSplit<N> split, LaneMask<N> active) {
  LaneMask<N> needed = instruction.gathers == Gathers::Warp ? allLanes<N> : 0;
  if (instruction.gathers == Gathers::LanesInLastSource)
    for (unsigned lane : LanesOf{active})
      needed |= registers.get(instruction.sources().back(), lane);
  LaneMask<N> missing = needed & live & ~split.lanes;
  if (!missing)
    return true;

  // Lanes may meet at different copies of an instruction that only synchronises.
  auto isPartner = [&](const WarpSplit<N> &other) {
    const Instruction &at = block.program.code[other.pc];
    return other.state == State::Gathering && (other.lanes & missing) &&
           at.gathers == Gathers::LanesInLastSource && at.effect == instruction.effect &&
           !at.resultCount;
  };
  LaneMask<N> partners = 0;
  for (const WarpSplit<N> &other : splits)
    partners |= isPartner(other) ? other.lanes : 0;
  if (missing & ~partners) {
    park({split.pc, split.lanes, State::Gathering});
    return false;
  }
  execute(instruction, active | partners);
  for (const WarpSplit<N> &other : std::exchange(splits, {}))
    park(isPartner(other) ? WarpSplit<N>{other.pc + 1, other.lanes} : other);
  park({split.pc + 1, split.lanes});
  return false;
}

template <unsigned N> void Warp<N>::jumpBack(const Instruction &instruction, WarpSplit<N> &split) {
  if (block.steps > block.binding.options.stepLimit)
    fault(FaultKind::StepLimit, instruction, std::countr_zero(split.lanes),
          fmt::format("is still looping after the block's {} steps",
                      block.binding.options.stepLimit));
  if (++loopsThisTurn % loopsPerTurn == 0)
    split.state = State::Yielded;
}

template <unsigned N>
void Warp<N>::executeRecorded(const Instruction &instruction, LaneMask<N> lanes) {
  block.journal->begin(instruction, index, lanes, registers.data());
  execute(instruction, lanes);
  block.journal->end(registers.data());
}

template <unsigned N>
template <bool Checked>
void Warp<N>::run(WarpSplit<N> split, uint32_t meetingPoint) {
  const Instruction *code = block.program.code.data();
  const uint8_t *marksOf = registers.marks.data();
  Slot *file = registers.data();
  for (; split.pc != meetingPoint; ++split.pc) {
    const Instruction &instruction = code[split.pc];
    // Most instructions are plain arithmetic in a whole warp, and need none of what follows.
    if (N == Slot::lanes && instruction.kind == Kind::Compute && !instruction.guarded &&
        split.lanes == allLanes<N> && (Checked || !block.journal)) {
      const Reg *operands = instruction.operands;
      unsigned last = instruction.sourceCount;
      // With a fixed number of tests, there is no loop to mispredict.
      if (!Checked || (last <= 3 && !(marksOf[operands[0].index] | marksOf[operands[last].index] |
                                      marksOf[operands[last / 2].index] |
                                      marksOf[operands[(last + 1) / 2].index]))) {
        ++block.steps;
        instruction.compute(operands, file);
        continue;
      }
    }
    if (!Checked && instruction.kind == Kind::Check)
      continue;
    // Triton has every warp load a scalar and one store over it, with no barrier. That works on a
    // GPU, whose warps keep roughly in step, so here they do whenever the traffic turns. This only
    // chooses the values; docs/races.md says which such pairs are reported.
    if (instruction.traffic != Traffic::None && instruction.traffic != traffic) {
      traffic = instruction.traffic;
      if (splits.empty() || block.program.target.isAmd())
        return park({split.pc, split.lanes, State::Yielded});
    }
    block.steps += instruction.kind != Kind::Check;
    LaneMask<N> active = split.lanes, unsure = 0;
    if (instruction.guarded) {
      if (!Checked && block.journal)
        block.journal->guard(instruction, index, split.lanes, registers.data());
      LaneMask<N> holds = registers.nonZero(instruction.guard);
      active &= instruction.guardNegated ? ~holds : holds;
      unsure = Checked ? registers.undefinedLanes(instruction.guard) & split.lanes : 0;
      if (unsure)
        followUndefinedGuard(instruction, unsure);
      if (!active)
        continue;
    }

    if (instruction.kind == Kind::Branch) {
      WarpSplit<N> taken{static_cast<uint32_t>(instruction.offset), active};
      if (taken.pc <= split.pc)
        jumpBack(instruction, taken);
      if (active != split.lanes || !splits.empty() || taken.state != State::Ready) {
        park(taken);
        return park({split.pc + 1, split.lanes & ~active});
      }
      split.pc = taken.pc - 1;
      continue;
    }
    if (instruction.kind == Kind::Exit) {
      park({split.pc + 1, split.lanes & ~active});
      return retire(instruction, active);
    }
    if (instruction.gathers != Gathers::Nobody && split.lanes != live &&
        !gather(instruction, split, active))
      return;

    uint8_t marks = 0;
    if (Checked && instruction.flow != Flow::Asynchronous)
      for (unsigned i = 0; i < instruction.resultCount + instruction.sourceCount; ++i)
        marks |= registers.marks[instruction.operands[i].index];
    if (marks)
      executeMarked(instruction, active);
    else if (!Checked && block.journal)
      executeRecorded(instruction, active);
    else
      execute(instruction, active);
    if (Checked && unsure)
      followUndefinedGuard(instruction, unsure);

    if (requested != State::Ready) {
      State state = std::exchange(requested, State::Ready);
      park({split.pc + (state != State::AtBarrier), active, state});
      park({split.pc + 1, split.lanes & ~active});
      if (state == State::AtBarrier)
        block.openBarriers();
      return;
    }
  }
  park(split);
}

template <unsigned N> bool Warp<N>::takeTurn() {
  loopsThisTurn = 0;
  for (WarpSplit<N> &split : splits)
    if (split.state == State::Yielded)
      split.state = State::Ready;
  for (bool ran = false;; ran = true) {
    auto next = std::ranges::min_element(splits, {}, [](const WarpSplit<N> &split) {
      return std::pair(split.state != State::Ready, split.pc);
    });
    if (next == splits.end() || next->state != State::Ready)
      return ran;
    // The lanes of a wave have one program counter, so none may get ahead of those that yield.
    if (block.program.target.isAmd() &&
        std::ranges::count(splits, State::Yielded, &WarpSplit<N>::state))
      return true;
    WarpSplit<N> split = *next;
    splits.erase(next);
    // It stops where it reaches the next split ahead of it, and the two go on as one.
    uint32_t meetingPoint = ~0u;
    for (const WarpSplit<N> &other : splits)
      if (other.pc > split.pc)
        meetingPoint = std::min(meetingPoint, other.pc);
    if (block.checked)
      run<true>(split, meetingPoint);
    else
      run<false>(split, meetingPoint);
  }
}

// The slow path of a checked run: instructions that touch an undefined or in-flight register.

template <unsigned N>
void Warp<N>::faultIfUndefined(const Instruction &instruction, Reg reg, LaneMask<N> lanes,
                               std::string_view role) const {
  if (LaneMask<N> bad = registers.undefinedLanes(reg) & lanes)
    fault(FaultKind::Uninitialised, instruction, std::countr_zero(bad),
          fmt::format("has an undefined value as {}", role));
}

template <unsigned N>
void Warp<N>::followUndefinedGuard(const Instruction &instruction, LaneMask<N> lanes) {
  if (instruction.kind != Instruction::Kind::Compute)
    return faultIfUndefined(instruction, instruction.guard, lanes, "its condition");
  Lanes<uint64_t, N> bits;
  bits.fill(lowBits(instruction.resultBits));
  registers.setUndefined(instruction.operands[0], lanes, bits);
}

template <unsigned N>
void Warp<N>::requireSettled(const Instruction &instruction, Reg reg, LaneMask<N> lanes) {
  if (!(registers.marks[reg.index] & Registers<N>::AwaitsProduct))
    return;
  // Where a result is read before its group is even committed, the assembler adds a wait.
  auto product = registers.inFlight[reg.index];
  if (product.time <= block.ordering->finished(Channel::Product, thread(0)) ||
      product.time > block.ordering->lastProductCommit(index)) {
    registers.marks[reg.index] &= Registers<N>::HasUndefined;
    return;
  }
  const Site &other = block.program.sites[product.site];
  unsigned culprit = thread(std::countr_zero(lanes));
  throw Fault{FaultKind::Race,
              fmt::format("reads a register that the {0} at line {1} may still be writing; no "
                          "{0} wait orders the two",
                          block.program.nameOf(Channel::Product), other.line),
              block.cluster.culprit(block.program.sites[instruction.site], culprit),
              block.cluster.culprit(other, culprit)};
}

template <unsigned N>
void Warp<N>::probe(const Instruction &instruction, LaneMask<N> lanes, std::span<const Reg> sources,
                    llvm::function_ref<void()> run) {
  llvm::SmallVector<Reg, 16> flipped;
  for (Reg reg : sources)
    if (registers.hasUndefined(reg) && !llvm::is_contained(flipped, reg))
      flipped.push_back(reg);
  llvm::SmallVector<Lanes<uint64_t, N>, 4> other;
  other.resize_for_overwrite(instruction.resultCount);
  auto swapResults = [&](bool save) {
    for (auto [reg, values] : llvm::zip(instruction.results(), other))
      for (unsigned lane = 0; lane < N; ++lane) {
        uint64_t value = registers.get(reg, lane);
        if (!save)
          registers.set(reg, lane, values[lane]);
        values[lane] = value;
      }
  };

  for (Reg reg : flipped)
    registers.flipUndefined(reg);
  swapResults(true);
  run();
  swapResults(false);
  for (Reg reg : flipped)
    registers.flipUndefined(reg);
  run();
  for (auto [reg, values] : llvm::zip(instruction.results(), other)) {
    for (unsigned lane = 0; lane < N; ++lane)
      values[lane] ^= registers.get(reg, lane);
    registers.setUndefined(reg, lanes, values);
  }
}

template <unsigned N>
void Warp<N>::followUndefined(const Instruction &instruction, LaneMask<N> lanes) {
  if (instruction.flow == Flow::Probed || instruction.flow == Flow::Moved)
    return probe(instruction, lanes, instruction.sources(), [&] { execute(instruction, lanes); });
  LaneMask<N> spoilt = 0;
  for (Reg reg : instruction.sources()) {
    if (instruction.flow == Flow::Forbidden)
      requireDefined(instruction, reg, lanes, "an operand");
    if (instruction.flow == Flow::Strict)
      spoilt |= registers.undefinedLanes(reg);
  }
  Lanes<uint64_t, N> bits;
  for (unsigned lane = 0; lane < N; ++lane)
    bits[lane] = spoilt & laneBits<N>[lane] ? lowBits(instruction.resultBits) : 0;
  execute(instruction, lanes);
  for (Reg reg : instruction.results())
    registers.setUndefined(reg, lanes, bits);
}

template <unsigned N>
void Warp<N>::executeMarked(const Instruction &instruction, LaneMask<N> lanes) {
  // Compilers copy accumulators between a product and its wait, and assemblers make that safe. So a
  // copy takes on the mark, and only a real use is a race.
  bool undefined = false;
  std::optional<typename Registers<N>::InFlight> copied;
  for (Reg reg : instruction.sources()) {
    undefined |= registers.hasUndefined(reg);
    if (instruction.flow != Flow::Moved && instruction.flow != Flow::Frozen)
      requireSettled(instruction, reg, lanes);
    else if (registers.marks[reg.index] & Registers<N>::AwaitsProduct &&
             registers.inFlight[reg.index].time >
                 (copied ? copied->time : block.ordering->finished(Channel::Product, thread(0))))
      copied = registers.inFlight[reg.index];
  }

  bool handlerFollows = instruction.flow == Flow::Own;
  if (undefined && !handlerFollows) {
    followUndefined(instruction, lanes);
    registers.passOnPoison(instruction);
  } else {
    execute(instruction, lanes);
  }
  for (Reg reg : instruction.results()) {
    if (!undefined && !handlerFollows)
      registers.setDefined(reg, lanes);
    registers.marks[reg.index] &= Registers<N>::HasUndefined;
    if (copied) {
      registers.marks[reg.index] |= Registers<N>::AwaitsProduct;
      registers.inFlight[reg.index] = *copied;
    }
  }
}

template class Warp<32>;
template class Warp<64>;

} // namespace trisect::simt
