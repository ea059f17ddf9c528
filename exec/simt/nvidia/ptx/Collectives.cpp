// What the lanes of a warp, or the warps of a block, do together.
#include "exec/simt/nvidia/ptx/Families.h"

namespace trisect::simt::nvidia {
namespace {

/// The running lanes that the instruction's member mask names, as this lane sees it.
LaneMask membersFor(const Warp &warp, const Instruction &instruction, unsigned lane,
                    LaneMask lanes) {
  return warp.registers.narrow(instruction.sources().back())[lane] & lanes;
}

/// Calls `visit(members)` for each group of lanes that share a member mask.
template <typename Visit>
void forEachGroup(const Warp &warp, const Instruction &instruction, LaneMask lanes, Visit visit) {
  while (lanes) {
    unsigned first = std::countr_zero(lanes);
    LaneMask members = membersFor(warp, instruction, first, lanes) | 1u << first;
    visit(members);
    lanes &= ~members;
  }
}

/// The source is the member mask.
void requireMembership(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  for (unsigned lane : LanesOf{lanes})
    if (!membersFor(warp, instruction, lane, laneBits[lane]))
      warp.fault(FaultKind::Assertion, instruction, lane,
                 fmt::format("is run by a lane that its member mask {:#x} leaves out",
                             warp.registers.get(instruction.source(0), lane)));
}

bool namesEveryLane(const Builder &b, Reg mask) { return b.constantValue(mask) == allLanes; }

/// The member mask is the last operand.
Instruction &emitCollective(Decoding &d, Effect handler, const Regs &results, Regs sources,
                            Flow flow = Flow::Probed) {
  d.expectOperands(!results.empty() + sources.size() + 1);
  sources.push_back(d.read(d.operandCount() - 1, b32));
  if (!namesEveryLane(d.b, sources.back()))
    d.b.effect(requireMembership, {}, sources.back()).kind = Instruction::Kind::Check;
  Instruction &instruction = d.b.effect(handler, results, sources, flow);
  instruction.gathers = Gathers::LanesInLastSource;
  return instruction;
}

enum class ShuffleMode : uint8_t { Up, Down, Butterfly, Index };

/// Finds the lane that each lane reads, and returns the lanes for which that was in range.
template <ShuffleMode Mode>
TRISECT_INLINE LaneMask findSources(const uint32_t *operands, const uint32_t *limits,
                                    uint32_t *__restrict sources) {
  LaneMask inRange = 0;
  for (int lane = 0; lane < static_cast<int>(warpSize); ++lane) {
    int operand = operands[lane] & 31, segment = limits[lane] >> 8 & 31;
    int bound = (lane & segment) | (limits[lane] & 31 & ~segment);
    int source = Mode == ShuffleMode::Up          ? lane - operand
                 : Mode == ShuffleMode::Down      ? lane + operand
                 : Mode == ShuffleMode::Butterfly ? lane ^ operand
                                                  : (lane & segment) | (operand & ~segment);
    bool valid = Mode == ShuffleMode::Up ? source >= bound : source <= bound;
    sources[lane] = valid ? source : lane;
    inRange |= valid ? laneBits[lane] : 0;
  }
  return inRange;
}

template <ShuffleMode Mode>
TRISECT_INLINE void shuffle(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  Registers &registers = warp.registers;
  Lanes<uint32_t> sources;
  LaneMask inRange = findSources<Mode>(registers.narrow(instruction.source(1)),
                                       registers.narrow(instruction.source(2)), sources.data());
  // What a lane reads from one that its member mask leaves out is undefined.
  LaneMask strangers = 0;
  if (bool isPartial = instruction.mode<bool>(); isPartial && warp.block.checked)
    for (unsigned lane : LanesOf{lanes})
      strangers |=
          membersFor(warp, instruction, lane, laneBits[sources[lane]]) ? 0 : laneBits[lane];
  permuteLanes<warpSize>(warp, instruction, lanes, sources);
  if (strangers) {
    Lanes<uint64_t> everyBit;
    everyBit.fill(lowBits(32));
    registers.setUndefined(instruction.operands[0], strangers, everyBit);
  }
  for (Reg predicate : instruction.results().subspan(1)) {
    registers.fill(predicate, 1, lanes & inRange);
    registers.fill(predicate, 0, lanes & ~inRange);
    registers.setDefined(predicate, lanes);
  }
}

/// A reduction's shuffle: each lane of a whole warp reads the one whose number differs by
/// `Distance`.
template <unsigned Distance>
TRISECT_INLINE void exchange(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  Registers &registers = warp.registers;
  if (lanes != allLanes || warp.block.journal) [[unlikely]] {
    static const Effect general = vectorised<shuffle<ShuffleMode::Butterfly>>();
    return general(warp, instruction, lanes);
  }
  Reg result = instruction.operands[0], value = instruction.source(0);
  auto move = [&](Slot *file) __attribute__((always_inline)) {
    Slot moved;
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < warpSize; ++lane)
      moved.words[lane] = file[value.index].words[lane ^ Distance];
    file[result.index] = moved;
  };
  move(registers.data());
  if (registers.hasUndefined(value))
    registers.writeShadow({&result, 1}, move);
  else
    registers.setDefined(result, lanes);
}

void explainShuffle(const Step &step, const Output &output, Origins &origins) {
  if (output.result == 0)
    origins.source(0, step.touchOf(output.lane, false).address, output.bits);
}

void decodeShuffle(Decoding &d) {
  using enum ShuffleMode;
  const Effect handlers[] = {vectorised<shuffle<Up>>(), vectorised<shuffle<Down>>(),
                             vectorised<shuffle<Butterfly>>(), vectorised<shuffle<Index>>()};
  d.takeType({"b32"});
  Effect handler = handlers[d.requireOneOf({"up", "down", "bfly", "idx"})];
  Regs sources{d.read(1, b32), d.read(2, b32), d.read(3, b32)};
  Regs results = d.targetPair(0, b32);
  d.b.noteShuffled(results[0], sources[0]);
  bool isPartial = !namesEveryLane(d.b, d.read(4, b32));
  std::optional<uint64_t> distance = d.b.constantValue(sources[1]);
  if (handler == handlers[2] && !isPartial && results.size() == 1 && distance &&
      std::has_single_bit(*distance) && *distance < warpSize &&
      d.b.constantValue(sources[2]) == warpSize - 1) {
    const Effect exchanges[] = {vectorised<exchange<1>>(), vectorised<exchange<2>>(),
                                vectorised<exchange<4>>(), vectorised<exchange<8>>(),
                                vectorised<exchange<16>>()};
    handler = exchanges[std::countr_zero(*distance)];
  }
  Instruction &instruction = emitCollective(d, handler, results, sources, Flow::Own);
  instruction.explain = explainShuffle;
  instruction.setMode(isPartial);
}

enum class VoteMode : uint8_t { All, Any, Uniform, Ballot };

void vote(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  LaneMask votes = warp.registers.nonZero(instruction.source(0));
  forEachGroup(warp, instruction, lanes, [&](LaneMask members) {
    LaneMask ayes = votes & members;
    const uint32_t results[] = {ayes == members, ayes != 0, ayes == members || !ayes, ayes};
    warp.registers.fill(instruction.operands[0], results[instruction.mode<uint8_t>()], members);
  });
}

void decodeVote(Decoding &d) {
  auto mode = static_cast<VoteMode>(d.requireOneOf({"all", "any", "uni", "ballot"}));
  Type type = d.takeType({mode == VoteMode::Ballot ? "b32" : "pred"});
  Reg predicate = d.read(1, predicateType);
  emitCollective(d, vote, {d.target(0, type)}, {predicate}).setMode(mode);
}

void match(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  Registers &registers = warp.registers;
  Lanes<LaneMask> equals{};
  for (unsigned lane : LanesOf{lanes})
    for (unsigned other : LanesOf{membersFor(warp, instruction, lane, lanes)})
      if (registers.get(instruction.source(0), lane) == registers.get(instruction.source(0), other))
        equals[lane] |= 1u << other;
  bool needsAll = instruction.mode<bool>();
  for (unsigned lane : LanesOf{lanes}) {
    bool all = equals[lane] == membersFor(warp, instruction, lane, lanes);
    registers.set(instruction.operands[0], lane, needsAll && !all ? 0 : equals[lane]);
    for (Reg predicate : instruction.results().subspan(1))
      registers.set(predicate, lane, all);
  }
}

void decodeMatch(Decoding &d) {
  bool needsAll = d.requireOneOf({"any", "all"});
  d.require("sync");
  Reg value = d.read(1, d.takeType({"b32", "b64"}));
  emitCollective(d, match, d.targetPair(0, b32), {value}).setMode(needsAll);
}

struct Reduction {
  AtomicOp op;
  ScalarType type;
};

void reduce(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  auto [op, type] = instruction.mode<Reduction>();
  const uint32_t *values = warp.registers.narrow(instruction.source(0));
  forEachGroup(warp, instruction, lanes, [&](LaneMask members) {
    uint64_t total = values[std::countr_zero(members)];
    for (unsigned lane : LanesOf{members & (members - 1)})
      total = applyAtomic(op, type, total, values[lane]);
    warp.registers.fill(instruction.operands[0], total, members);
  });
}

struct FloatReduction {
  bool isMax, nanWins;
};

void reduceFloats(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  auto [isMax, nanWins] = instruction.mode<FloatReduction>();
  const uint32_t *values = warp.registers.narrow(instruction.source(0));
  // As integers, these keys are in the order of the floats, with -0 below +0.
  auto keyOf = [](uint32_t bits) { return bits >> 31 ? ~bits : bits | 1u << 31; };
  forEachGroup(warp, instruction, lanes, [&](LaneMask members) {
    std::optional<uint32_t> best;
    bool hasNan = false;
    for (unsigned lane : LanesOf{members}) {
      if (fp32.isNan(values[lane]))
        hasNan = true;
      else if (!best || (keyOf(values[lane]) > keyOf(*best)) == isMax)
        best = values[lane];
    }
    warp.registers.fill(instruction.operands[0],
                        !best || (hasNan && nanWins) ? fp32.nanBits() : *best, members);
  });
}

void decodeFloatRedux(Decoding &d) {
  d.takeType({"f32"});
  FloatReduction reduction{d.requireOneOf({"min", "max"}) == 1, d.take("NaN")};
  Reg value = d.read(1, f32);
  value = d.take("abs") ? withoutSign(d.b, f32, value) : value;
  emitCollective(d, reduceFloats, {d.target(0, f32)}, {value}).setMode(reduction);
}

void decodeRedux(Decoding &d) {
  if (d.hasFloatType())
    return decodeFloatRedux(d);
  Reduction reduction{takeAtomicOp(d), scalarTypeOf(d.takeType({"b32", "u32", "s32"}))};
  Reg value = d.read(1, b32);
  emitCollective(d, reduce, {d.target(0, b32)}, {value}).setMode(reduction);
}

void elect(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  forEachGroup(warp, instruction, lanes, [&](LaneMask members) {
    warp.registers.fill(instruction.operands[0], std::countr_zero(members), members);
    warp.registers.fill(instruction.operands[1], 0, members);
    warp.registers.set(instruction.operands[1], std::countr_zero(members), 1);
  });
}

void decodeElect(Decoding &d) {
  Regs results = d.targetPair(0, b32);
  if (results.size() != 2)
    d.b.invalid("elect.sync has two results, written d|p");
  emitCollective(d, elect, results, {}, Flow::Forbidden);
}

void decodeActiveMask(Decoding &d) {
  d.takeType({"b32"});
  Effect handler = [](Warp &warp, const Instruction &instruction, LaneMask lanes) {
    warp.registers.fill(instruction.operands[0], lanes, lanes);
  };
  d.b.effect(handler, d.target(0, b32), {});
}

void synchroniseWarp(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  if (Ordering *ordering = warp.block.ordering)
    forEachGroup(warp, instruction, lanes,
                 [&](LaneMask members) { ordering->synchronise(warp.index, members); });
}

void decodeWarpBarrier(Decoding &d) { emitCollective(d, synchroniseWarp, {}, {}, Flow::Forbidden); }

void decodeBarrier(Decoding &d) {
  d.ignore({"cta", "aligned"});
  enum { Sync, Arrive, Reduce };
  unsigned action = d.requireOneOf({"sync", "arrive", "red"});
  BarrierMode mode{action != Arrive, BarrierReduction::None};
  Regs results;
  size_t reduces = action == Reduce;
  bool hasCount = d.operandCount() > 1 + 2 * reduces;
  Regs sources{d.read(reduces, b32), hasCount ? d.read(reduces + 1, b32) : d.b.constant(0)};
  if (reduces) {
    mode.reduction = static_cast<BarrierReduction>(d.requireOneOf({"popc", "and", "or"}) + 1);
    sources.push_back(d.read(2 + hasCount, predicateType));
    results.push_back(d.target(0, d.takeType({"u32", "pred"})));
  }
  d.expectOperands(1 + hasCount + 2 * reduces);
  emitBarrier(d.b, mode, results, sources);
}

void fenceProxy(Warp &warp, const Instruction &instruction, LaneMask lanes) {
  Ordering *ordering = warp.block.ordering;
  if (!ordering)
    return;
  ordering->fenceProxy(warp.index, lanes);
  // Triton shows a block's stores to its peer's product with a fence of the cluster's shared
  // memory, and then only a relaxed barrier.
  if (instruction.mode<Space>() == Space::Cluster)
    ordering->release(warp.index, lanes, ordering->fenced(warp.index));
}

/// `fence.sc` also puts all such fences in one order. But no thread can count on its place in that
/// order unless it reads a flag, and then `fence.acq_rel` orders as much.
void decodeFence(Decoding &d) {
  if (d.take("proxy")) {
    if ((d.take("async") && !d.take("global")) || d.take("async::generic")) {
      Instruction &instruction = d.b.effect(fenceProxy, {}, {});
      instruction.kind = Instruction::Kind::Check;
      instruction.setMode(d.take("shared::cluster") ? Space::Cluster : Space::Shared);
    }
    d.ignore({"acquire", "release", "cta", "cluster", "gpu", "sys", "alias", "shared::cta",
              "shared::cluster", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
    return;
  }
  d.ignore({"sc", "gl"});
  // These leave out global memory, and here they don't: docs/clusters.md has the reason.
  d.ignore({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  bool isForMbarriers = d.take("mbarrier_init");
  MemoryOrder order = takeMemoryOrder(d, {ordering::Scope::Gpu, true, true});
  if (isForMbarriers)
    emitInitFence(d.b);
  else
    emitFence(d.b, order);
}

} // namespace

Family collectiveFamily() {
  return {"Warp collectives, barriers and fences",
          {{"shfl.sync", decodeShuffle},
           {"vote.sync", decodeVote},
           {"match", decodeMatch},
           {"redux.sync", decodeRedux},
           {"elect.sync", decodeElect},
           {"activemask", decodeActiveMask},
           {"bar.warp.sync", decodeWarpBarrier},
           {"bar", decodeBarrier},
           {"barrier", decodeBarrier},
           {"fence", decodeFence},
           {"membar", decodeFence}}};
}

} // namespace trisect::simt::nvidia
