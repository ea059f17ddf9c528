#pragma once

#include "exec/simt/core/Registers.h"

namespace trisect::simt {

template <unsigned N> class Block;

enum class SplitState : uint8_t {
  Ready,
  /// Has let the others go first, until the warp's next turn.
  Yielded,
  /// Waits at a warp-wide instruction for the rest of its lanes.
  Gathering,
  AtBarrier,
};

/// Lanes of a warp that are at one instruction. A branch may divide a warp into several splits.
template <unsigned N> struct WarpSplit {
  uint32_t pc;
  LaneMask<N> lanes;
  SplitState state = SplitState::Ready;
};

/// Runs the split that is furthest back in the code, so that lanes meet again after a branch. One
/// that loops for long, or waits in vain, yields: every lane makes progress.
template <unsigned N> class Warp {
public:
  Warp(Block<N> &block, unsigned indexInBlock);
  void start();
  /// Runs until every split has ended, waits or has yielded. Returns whether any could run.
  bool takeTurn();

  /// Its number in the cluster.
  unsigned thread(unsigned lane) const { return index * N + lane; }
  /// For an operand that is the same in every lane.
  uint64_t uniform(Reg reg, LaneMask<N> lanes) const {
    return registers.get(reg, std::countr_zero(lanes));
  }

  /// For an Effect: its lanes give way after it, or stay at it until `leaveBarrier`.
  void suspend(SplitState state) { requested = state; }
  void leaveBarrier(LaneMask<N> lanes, uint64_t result);

  [[noreturn]] void fault(FaultKind kind, const Instruction &instruction, unsigned lane,
                          std::string message, std::optional<uint64_t> address = {}) const;
  /// Faults if the register has undefined bits in these lanes. `role` is like "its address".
  void requireDefined(const Instruction &instruction, Reg reg, LaneMask<N> lanes,
                      std::string_view role) const {
    if (registers.hasUndefined(reg))
      faultIfUndefined(instruction, reg, lanes, role);
  }
  /// Faults if a product that has not been waited for may still be writing the register.
  void requireSettled(const Instruction &instruction, Reg reg, LaneMask<N> lanes);
  /// Calls `run` with the undefined bits of `sources` flipped, then as they are. The result bits
  /// that differ are undefined.
  void probe(const Instruction &instruction, LaneMask<N> lanes, std::span<const Reg> sources,
             llvm::function_ref<void()> run);

  Block<N> &block;
  /// Its number in the cluster, by which clocks and journals know it, and that in its block.
  const unsigned index, indexInBlock;
  Registers<N> registers;
  /// Each lane's local memory in turn, and in a checked run its undefined bits.
  std::vector<std::byte> local, localUndefined;
  std::vector<WarpSplit<N>> splits;
  /// The lanes that have not ended.
  LaneMask<N> live = 0;

private:
  void preset(const Preset &preset);
  template <bool Checked> void run(WarpSplit<N> split, uint32_t meetingPoint);
  void park(WarpSplit<N> split);
  void retire(const Instruction &instruction, LaneMask<N> lanes);
  bool gather(const Instruction &instruction, WarpSplit<N> split, LaneMask<N> active);
  void jumpBack(const Instruction &instruction, WarpSplit<N> &split);

  void execute(const Instruction &instruction, LaneMask<N> lanes) {
    if (instruction.kind == Instruction::Kind::Compute)
      registers.compute(instruction, lanes);
    else
      reinterpret_cast<Effect<N>>(instruction.effect)(*this, instruction, lanes);
  }
  void executeRecorded(const Instruction &instruction, LaneMask<N> lanes);
  void executeMarked(const Instruction &instruction, LaneMask<N> lanes);
  void followUndefined(const Instruction &instruction, LaneMask<N> lanes);
  void followUndefinedGuard(const Instruction &instruction, LaneMask<N> lanes);
  void faultIfUndefined(const Instruction &instruction, Reg reg, LaneMask<N> lanes,
                        std::string_view role) const;

  SplitState requested = SplitState::Ready;
  unsigned loopsThisTurn = 0;
  Traffic traffic = Traffic::Reads;
};

} // namespace trisect::simt
