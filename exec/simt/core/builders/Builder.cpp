#include "exec/simt/core/builders/Builder.h"

#include "exec/simt/core/builders/Lanewise.h"
#include "support/Limits.h"

#include <utility>

namespace trisect::simt {
namespace {

using Kind = Instruction::Kind;

/// Calls are inlined, so a short text can ask for any amount of code.
constexpr size_t maxInstructions = 2'000'000;
constexpr uint32_t maxSlots = 200'000;
constexpr uint64_t maxLocalBytes = 512 * 1024, maxParameterBytes = 32 * 1024;
constexpr uint32_t livesThroughout = ~0u, neverUsed = ~0u - 1;

void checkLength(const Builder &builder) {
  if (std::max(builder.program->code.size(), builder.program->sites.size()) > maxInstructions)
    builder.unsupported(
        pastLimit("a kernel this long, with its calls inlined", maxInstructions, "instructions"));
}

} // namespace

Builder::Builder(std::string file, const Target &target)
    : program(std::make_shared<Program>(target)), file(std::move(file)) {
  setSite({});
}

void Builder::unsupported(const std::string &what) const { throw Unsupported(place(), what); }
void Builder::invalid(const std::string &cause) const { throw BadInput(place(), cause); }

Reg Builder::newRegister(unsigned bits) {
  if (registers.size() > 4 * maxInstructions)
    unsupported(pastLimit("a kernel with this many values", 4 * maxInstructions, "registers"));
  registers.push_back({static_cast<uint8_t>(bits)});
  return {static_cast<uint32_t>(registers.size() - 1), bits > 32};
}

Reg Builder::preset(Preset::Kind kind, uint64_t value, unsigned bits) {
  auto [entry, isNew] = presets.try_emplace({value, static_cast<unsigned>(kind) * 2 + (bits > 32)});
  if (isNew) {
    entry->second = newRegister(bits > 32 ? 64 : 32);
    registers.back().preset = static_cast<int32_t>(program->presets.size());
    program->presets.push_back({kind, value, entry->second});
  }
  return entry->second;
}

Reg Builder::constant(uint64_t value, unsigned bits) {
  return preset(Preset::Kind::Constant, value & lowBits(bits), bits);
}

Reg Builder::undefined(unsigned bits) {
  return preset(Preset::Kind::Undefined, lowBits(bits), bits);
}

std::optional<Reg> Builder::parameter(uint64_t offset, unsigned size) {
  if (offset % size || offset > program->parameterBytes || offset + size > program->parameterBytes)
    return std::nullopt;
  return preset(Preset::Kind::Parameter, offset * 16 + size, size * 8);
}

std::optional<uint64_t> Builder::constantValue(Reg reg) const {
  int32_t index = registers[reg.index].preset;
  if (index < 0 || program->presets[index].kind != Preset::Kind::Constant)
    return std::nullopt;
  return program->presets[index].value;
}

Instruction &Builder::append(Kind kind, llvm::ArrayRef<Reg> results, llvm::ArrayRef<Reg> sources) {
  checkLength(*this);
  if (results.size() + sources.size() > 4096)
    unsupported("an instruction with so many operands");
  for (Reg reg : results)
    if (registers[reg.index].preset >= 0)
      invalid("a constant can't be written");
  program->operands.insert(program->operands.end(), results.begin(), results.end());
  program->operands.insert(program->operands.end(), sources.begin(), sources.end());
  return program->code.emplace_back(Instruction{
      .site = static_cast<uint32_t>(program->sites.size() - 1),
      .resultCount = static_cast<uint16_t>(results.size()),
      .sourceCount = static_cast<uint16_t>(sources.size()),
      .kind = kind,
  });
}

Builder::Lineage Builder::lineageOf(llvm::ArrayRef<Reg> sources) const {
  Lineage lineage = Lineage::OwnLane;
  for (Reg reg : sources)
    lineage = std::max(lineage, registers[reg.index].lineage);
  return lineage;
}

void Builder::applyGuard(Instruction &instruction) const {
  if (!guard || constantValue(guard->predicate) == uint64_t{!guard->negated})
    return;
  instruction.guarded = true;
  instruction.guard = guard->predicate;
  instruction.guardNegated = guard->negated;
}

Reg Builder::compute(Compute handler, unsigned bits, llvm::ArrayRef<Reg> sources, Flow flow,
                     Meaning meaning) {
  Reg result = newRegister(bits);
  registers.back().temporary = true;
  Lineage lineage = lineageOf(sources);
  bool rounds = flow == Flow::Strict && lineage == Lineage::Shuffled;
  registers.back().lineage = rounds ? Lineage::Reduced : lineage;
  Instruction &instruction = append(Kind::Compute, result, sources);
  instruction.compute = handler;
  instruction.flow = flow;
  instruction.resultBits = bits;
  instruction.role = meaning.role;
  meaning.relaxation = relaxation;
  instruction.setMode(meaning);
  return result;
}

void Builder::copy(Reg to, Reg from) {
  registers[to.index].lineage = lineageOf({to, from});
  Instruction &instruction = append(Kind::Compute, to, from);
  instruction.compute = to.wide ? lanewise([](uint64_t value) { return value; })
                                : lanewise([](uint32_t value) { return value; });
  instruction.flow = Flow::Moved;
  instruction.role = Role::Copy;
  instruction.resultBits = bitsOf(to);
  applyGuard(instruction);
}

void Builder::assign(Reg to, Reg from) {
  if (program->code.size() > blockStart && registers[from.index].temporary &&
      registers[to.index].preset < 0) {
    Instruction &last = program->code.back();
    Reg *result = program->operands.data() + program->operands.size() - last.sourceCount - 1;
    if (last.kind == Kind::Compute && last.site == program->sites.size() - 1 && *result == from) {
      *result = to;
      registers[to.index].lineage = lineageOf({to, from});
      return applyGuard(last);
    }
  }
  copy(to, from);
}

Instruction &Builder::effect(AnyEffect handler, llvm::ArrayRef<Reg> results,
                             llvm::ArrayRef<Reg> sources, Flow flow) {
  Instruction &instruction = append(Kind::Effect, results, sources);
  assert(handler.warpSize == program->target.warpSize);
  instruction.effect = handler.erased;
  instruction.takesReduced = lineageOf(sources) == Lineage::Reduced;
  instruction.resultBits = results.empty() ? 0 : bitsOf(results[0]);
  instruction.flow = flow;
  applyGuard(instruction);
  return instruction;
}

void Builder::branch(Label target) {
  Instruction &instruction = append(Kind::Branch, {}, {});
  instruction.offset = target.id;
  applyGuard(instruction);
}

void Builder::branchIf(Guard condition, Label target) {
  std::optional<Guard> outer = std::exchange(guard, condition);
  branch(target);
  guard = outer;
}

void Builder::exit() { applyGuard(append(Kind::Exit, {}, {})); }

Label Builder::newLabel() {
  // A call makes a label, even if the function makes no code.
  checkLength(*this);
  labels.push_back(0);
  return {static_cast<uint32_t>(labels.size() - 1)};
}

void Builder::bind(Label label) { labels[label.id] = blockStart = program->code.size(); }

uint32_t Builder::allocate(uint32_t &used, uint64_t size, uint64_t alignment, uint64_t limit,
                           std::string_view space) const {
  uint64_t start = (used + alignment - 1) / alignment * alignment;
  if (size > limit || start + size > limit)
    unsupported(pastLimit(fmt::format("this much {}", space), limit, "bytes"));
  used = start + size;
  return start;
}

uint32_t Builder::allocateLocal(uint64_t size, uint64_t alignment) {
  return allocate(program->localBytes, size, alignment, maxLocalBytes, "local memory");
}

uint32_t Builder::allocateShared(uint64_t size, uint64_t alignment) {
  program->usesShared = true;
  return sharedBase + allocate(program->staticSharedBytes, size, alignment,
                               program->target.sharedBytesOnAnyGpu(), "shared memory");
}

uint32_t Builder::addParameter(ParameterType type, uint64_t size, uint64_t alignment) {
  program->parameters.push_back(type);
  return program->parameterOffsets.emplace_back(
      allocate(program->parameterBytes, size, alignment, maxParameterBytes, "room for parameters"));
}

Reg Builder::sharedAddress(uint64_t address, unsigned bits) {
  return preset(Preset::Kind::SharedAddress, address & lowBits(bits), bits);
}

std::optional<uint64_t> Builder::sharedAddressIn(Reg reg) const {
  int32_t index = registers[reg.index].preset;
  if (index < 0 || program->presets[index].kind != Preset::Kind::SharedAddress)
    return std::nullopt;
  return program->presets[index].value;
}

Reg Builder::dynamicShared(uint64_t alignment) {
  program->usesShared = true;
  program->dynamicSharedAlignment =
      std::clamp<uint64_t>(alignment, program->dynamicSharedAlignment, sharedBase);
  return preset(Preset::Kind::DynamicShared, 0, 64);
}

Reg Builder::addGlobal(std::string name, std::vector<std::byte> contents) {
  auto size = static_cast<int64_t>(contents.size());
  program->globals.push_back(
      {std::move(name), std::make_shared<Array>(Array{
                            ScalarType::U8, {size}, {contents.data(), contents.data() + size}})});
  return preset(Preset::Kind::GlobalAddress, program->globals.size() - 1, 64);
}

void Builder::removeDeadCode() {
  std::vector<Instruction> &code = program->code;
  std::vector<uint32_t> reads(registers.size());
  for (const Instruction &instruction : code) {
    if (instruction.guarded)
      ++reads[instruction.guard.index];
    for (Reg reg : instruction.sources())
      ++reads[reg.index];
  }
  std::vector<bool> isDead(code.size());
  for (size_t pc = code.size(); pc-- > 0;) {
    if (code[pc].kind != Kind::Compute)
      continue;
    uint32_t result = code[pc].operands[0].index;
    isDead[pc] = !reads[result] && !registers[result].pinned;
    for (Reg reg : code[pc].sources())
      reads[reg.index] -= isDead[pc];
  }

  std::vector<uint32_t> newPlaces(code.size());
  uint32_t kept = 0;
  for (size_t pc = 0; pc < code.size(); ++pc) {
    newPlaces[pc] = kept;
    code[kept] = code[pc];
    kept += !isDead[pc];
  }
  code.resize(kept);
  for (uint32_t &label : labels)
    label = newPlaces[label];
}

std::vector<uint32_t> Builder::findLastUses() const {
  const std::vector<Instruction> &code = program->code;
  std::vector<bool> isTarget(code.size());
  for (const Instruction &instruction : code)
    if (instruction.kind == Kind::Branch)
      isTarget[instruction.offset] = true;

  // A lane enters these stretches only at the top, so what is first written in one, in every lane,
  // and is not used beyond it, needs its slot only until its last use.
  std::vector<uint32_t> lastUse(registers.size(), neverUsed);
  uint32_t stretch = 0;
  for (uint32_t pc = 0; pc < code.size(); ++pc) {
    const Instruction &instruction = code[pc];
    stretch = isTarget[pc] ? pc : stretch;
    auto touch = [&](Reg reg, bool defines) {
      uint32_t &last = lastUse[reg.index];
      bool local = last == neverUsed ? defines : last != livesThroughout && last >= stretch;
      last = local && !registers[reg.index].pinned ? pc : livesThroughout;
    };
    if (instruction.guarded)
      touch(instruction.guard, false);
    for (Reg reg : instruction.sources())
      touch(reg, false);
    for (Reg reg : instruction.results())
      touch(reg, !instruction.guarded);
  }
  return lastUse;
}

void Builder::allocateRegisters(std::span<Reg> kept) {
  std::vector<uint32_t> lastUse = findLastUses(), slots(registers.size());
  for (Reg reg : kept)
    lastUse[reg.index] = livesThroughout;
  auto newSlot = [&](Reg reg) {
    if (program->slotCount > maxSlots)
      unsupported(pastLimit("a kernel with this many live values", maxSlots, "registers"));
    return std::exchange(program->slotCount,
                         program->slotCount + reg.slotCount(program->target.warpSize));
  };

  std::vector<Preset> used;
  for (uint32_t index = 0; index < registers.size(); ++index) {
    if (lastUse[index] != livesThroughout)
      continue;
    const Register &info = registers[index];
    used.push_back(info.preset >= 0 ? program->presets[info.preset]
                                    : Preset{Preset::Kind::Undefined, lowBits(info.bits)});
    slots[index] = newSlot({index, info.bits > 32});
    used.back().reg = {slots[index], info.bits > 32};
  }
  program->presets = std::move(used);

  std::array<std::vector<uint32_t>, 2> freeSlots;
  std::vector<bool> holdsSlot(registers.size());
  for (uint32_t pc = 0; pc < program->code.size(); ++pc) {
    Instruction &instruction = program->code[pc];
    Reg *operands = program->operands.data() + (instruction.operands - program->operands.data());
    for (Reg reg : instruction.results()) {
      if (lastUse[reg.index] == livesThroughout || holdsSlot[reg.index])
        continue;
      std::vector<uint32_t> &free = freeSlots[reg.wide];
      if (free.empty())
        free.push_back(newSlot(reg));
      slots[reg.index] = free.back();
      free.pop_back();
      holdsSlot[reg.index] = true;
    }
    auto place = [&](Reg &reg) {
      if (lastUse[reg.index] == pc && holdsSlot[reg.index]) {
        holdsSlot[reg.index] = false;
        freeSlots[reg.wide].push_back(slots[reg.index]);
      }
      assert(lastUse[reg.index] >= pc && "a register is used after its slot was freed");
      reg.index = slots[reg.index];
    };
    if (instruction.guarded)
      place(instruction.guard);
    for (unsigned i = 0; i < instruction.resultCount + instruction.sourceCount; ++i)
      place(*operands++);
  }
  for (Reg &reg : kept)
    reg.index = slots[reg.index];
}

std::shared_ptr<Program> Builder::finish(std::span<Reg> kept) {
  guard.reset();
  exit();
  const Reg *operands = program->operands.data();
  for (Instruction &instruction : program->code) {
    instruction.operands = operands;
    operands += instruction.resultCount + instruction.sourceCount;
  }
  removeDeadCode();
  for (Instruction &instruction : program->code)
    if (instruction.kind == Kind::Branch)
      instruction.offset = labels[instruction.offset];
  allocateRegisters(kept);
  return program;
}

} // namespace trisect::simt
