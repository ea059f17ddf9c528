#pragma once

#include "exec/Grid.h"
#include "exec/tile/machine/Code.h"

#include <set>

namespace trisect::tile {

class Backlog;
class Decoder;

/// How one op becomes instructions.
struct OpDefinition {
  enum class Kind {
    /// Each element of the results depends only on the same element of the operands.
    Elementwise,
    /// It hands its operands on without looking at them.
    Forwarding,
    Other,
  };
  std::function<void(Decoder &, const Operation &)> decode;
  Kind kind = Kind::Other;
  /// It tells the tracer of its results, as products and accesses to global memory do.
  bool tracesItself = false;
  /// Those that it has whatever its types and attributes.
  Traits traits;
};

using OpTable = std::map<std::string, OpDefinition, std::less<>>;

/// They may emit instructions on either side of each op, to follow something through a run.
struct Instruments {
  std::function<void(Decoder &, const Operation &)> before, after;
  /// Makes undefined each element for which a hint is false.
  bool poisonsFalseHints = false;
};

struct DecodeOptions {
  bool isReference = false;
  const Target &target;
  Chip chip = Chip::Hopper;
  bool isTraced = false;
  /// Whether `Run::onResult` is set.
  bool reportsResults = false;
  bool fusesMultiplyAdd = true;
  Instruments instruments;
  bool maskedLoadsGiveZero = false;
  /// Whether libdevice is linked so that it flushes fp32's subnormals to zero.
  bool flushesInLibrary = true;
  /// Whether a `tc_gen5_mma` that isn't marked asynchronous is waited for.
  bool waitsForProducts = true;

  /// Whether something may look at each op's result, so that no ops can be run as one.
  bool followsEachOp() const {
    return isTraced || reportsResults || instruments.before || instruments.after;
  }
};

/// Turns a kernel into a Code. Each op's definition calls back into it.
class Decoder {
public:
  static Code decode(const Module &module, const Function &kernel, const DecodeOptions &options);

  /// The slot of a value that has been defined.
  Slot operator[](Value value) const { return slotOf[value.id]; }
  Slots operator[](const std::vector<Value> &values) const;
  Slot define(Value value) { return slotOf[value.id] = newSlot(); }
  Slots define(const std::vector<Value> &values);
  /// Makes the value another name for the slot.
  void alias(Value value, Slot slot) { slotOf[value.id] = slot; }
  Slot newSlot() { return code.slotCount++; }

  /// Adds an instruction for the op being decoded.
  void emit(Step step);
  /// The same for one that is no part of the kernel's work, and so takes no steps.
  void emitInstrument(Step step);
  /// Copies all at once, so a slot may be on both sides.
  void emitCopy(const Slots &from, const Slots &to);
  void emitJump(Label label);
  Label newLabel();
  void place(Label label) { code.labels[label] = code.instructions.size(); }

  /// Returns the slots of what the region's terminator gives.
  Slots decodeRegion(const Region &region, const Slots &arguments);
  Slots decodeCall(const Operation &call);
  /// Decodes the op by this definition, which for a call to a library is the function's.
  void decodeAs(const OpDefinition &definition, const Operation &op);

  /// The op that last defined the slot, and its operands' slots. The op is null for an argument.
  struct Definition {
    const Operation *op = nullptr;
    Slots operands;
  };
  Definition definitionOf(Slot slot) const;
  /// Notes that the slot's elements are in no set order. See ops/Shape.cpp.
  void markUnordered(Slot slot) { unordered.insert(slot); }

  /// Where the op being decoded is in the text.
  Place here() const { return {module.file, path.back()->site.line}; }
  [[noreturn]] void unsupported(const std::string &what) const;

  const DecodeOptions options;
  Code code;
  /// Of the op being decoded. They start as its definition's, and go into what is emitted for it.
  Traits traits;
  /// How many warps run the op being decoded.
  int64_t warps;
  /// In the cluster.
  const int64_t ctas;
  /// Whether each pair of CTAs shares its products.
  bool pairsCtas = false;
  /// Above 0 inside a region that combines elements, in an order that the compiler chooses.
  unsigned combinerDepth = 0;
  /// The number of ops so far that can't run on many scalars at once.
  size_t serialOps = 0;
  /// Whether an asynchronous dot's result may be about.
  bool hasAsyncDots = false;
  /// The dots that may wait until their loop has ended.
  std::map<const Operation *, std::shared_ptr<const Backlog>> backlogs;

private:
  Decoder(const Module &module, const DecodeOptions &options);

  void decodeOperation(const Operation &op);
  void decodeBlock(const Block &block);
  void decodeBranch(const Operation &branch, const Region &region,
                    const std::vector<Label> &labels);
  bool keepsDisorder(const Operation &op, OpDefinition::Kind kind) const;
  void emitTrace(const Operation &op, Value result, bool isElementwise);
  void settle(const std::vector<Value> &values);

  const Module &module;
  Slots slotOf;
  std::map<Slot, Definition> definitions;
  std::set<Slot> unordered;
  /// By a value's id. Empty if every op must run.
  std::vector<bool> isUnused;
  /// The op being decoded, after the calls and regions that led to it.
  std::vector<const Operation *> path;
  std::string kernelFile;
};

/// Every op that the interpreter runs, but for terminators, which the decoder itself handles.
const OpTable &opTable();

} // namespace trisect::tile
