// What a cluster tells of each step that it takes, to a trace or to a run that follows ranges.
#pragma once

#include "exec/simt/core/Program.h"

#include <deque>

namespace trisect::simt {

/// One access to memory. A shuffle has one for each lane, whose address is the lane that it reads.
struct Touch {
  uint64_t address;
  uint32_t size;
  uint8_t lane;
  Space space;
  bool writes;
  /// The first of the bytes read or written.
  std::array<std::byte, 32> data{};

  /// A number for its first byte, which no other byte of any space or thread has.
  uint64_t key(unsigned thread) const {
    // A thread has less than a megabyte of local memory, and no generic address is this high.
    return address + (space == Space::Local ? (uint64_t{1} << 60) + (uint64_t{thread} << 20)
                                            : windowOf(space));
  }
};

/// One run of an instruction by a warp.
struct Step {
  const Instruction *instruction;
  unsigned warp;
  uint64_t lanes;
  /// The slots of its sources before it, if it only moves bits; and those of its results after it.
  std::vector<Slot> sources, results;
  std::vector<Touch> touches;

  const Touch &touchOf(unsigned lane, bool writes) const;
};

/// Part of what a step made: some bits of a result in one lane, or some bytes of a write.
struct Output {
  unsigned lane;
  unsigned result = 0;
  uint64_t bits = 0;
  const Touch *write = nullptr;
  unsigned offset = 0, size = 0;
};

/// Where an Explain says what an output was made from.
class Origins {
public:
  virtual ~Origins() = default;
  virtual void source(size_t index, unsigned lane, uint64_t bits = ~uint64_t{0}) = 0;
  virtual void memory(const Touch &read, unsigned offset, unsigned size) = 0;
};

/// The Explain of an instruction that copies memory: a write comes from the read before it.
void explainCopy(const Step &step, const Output &output, Origins &origins);

/// An external function whose name starts so is a probe: it does nothing but show its argument.
inline constexpr std::string_view probePrefix = "__trisect_probe_";

/// What one thread showed to a probe.
struct Reading {
  /// Of the call, as an index into the program's `sites`.
  uint32_t site;
  unsigned thread;
  /// Nothing if any is undefined.
  std::optional<uint64_t> bits;
  /// The rank of the block in which `thread` counts.
  unsigned cta = 0;
};

/// `file` is the warp's registers.
class Journal {
public:
  virtual ~Journal() = default;

  /// These lanes are about to test an instruction's guard. A branch or an exit shows only so.
  virtual void guard(const Instruction &, unsigned /*warp*/, uint64_t /*lanes*/, const Slot *) {}
  virtual void begin(const Instruction &instruction, unsigned warp, uint64_t lanes,
                     const Slot *file) = 0;
  virtual void note(const Touch &touch) = 0;
  virtual void end(const Slot *file) = 0;
};

/// A record of what one block did, from which a value can be traced back.
class StepLog final : public Journal {
public:
  StepLog(unsigned warpSize, size_t maxBytes) : warpSize(warpSize), maxBytes(maxBytes) {}

  void begin(const Instruction &instruction, unsigned warp, uint64_t lanes,
             const Slot *file) override;
  void note(const Touch &touch) override;
  void end(const Slot *file) override;

  /// The latest steps that fit in the memory allowed.
  std::deque<Step> steps;
  /// Whether there were earlier ones.
  bool isCut = false;

private:
  unsigned warpSize;
  size_t maxBytes, bytes = 0;
  /// Steps that were dropped, whose storage the next ones take over.
  std::vector<Step> spareSteps;
  /// Kept apart, or every step would come to hold the room that a load once needed.
  std::vector<std::vector<Touch>> spareTouches;
};

} // namespace trisect::simt
