#include "exec/tile/ir/Fingerprint.h"

#include "exec/tile/ir/Attributes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <set>

namespace trisect::tile {
namespace {

class Hasher {
public:
  explicit Hasher(std::string_view what) { add(what); }

  Hasher &add(uint64_t number) {
    state.update({reinterpret_cast<const uint8_t *>(&number), sizeof number});
    return *this;
  }
  Hasher &add(std::string_view text) {
    add(text.size());
    state.update(text);
    return *this;
  }
  Hasher &add(const Fingerprint &other) {
    state.update(other);
    return *this;
  }
  Hasher &add(const std::vector<int64_t> &numbers) {
    add(numbers.size());
    for (int64_t number : numbers)
      add(number);
    return *this;
  }
  Hasher &addElements(const ValueType &type) {
    add(static_cast<uint64_t>(type.kind)).add(static_cast<uint64_t>(type.scalar));
    return add(static_cast<uint64_t>(type.pointee));
  }
  Hasher &add(const ValueType &type) { return addElements(type).add(type.shape); }
  Hasher &add(std::string_view owner, const Attributes &attributes) {
    for (const auto &[name, value] : attributes) {
      const AttributeRule *rule = findAttributeRule(owner, name);
      if (rule && rule->treatment != AttributeRule::Treatment::Inert)
        add(name).add(value.numbers).add(value.text);
    }
    return add("");
  }

  Fingerprint finish() { return state.final<sizeof(Fingerprint)>(); }

private:
  llvm::BLAKE3 state;
};

/// What is known of one value. It says nothing of the shape that a splat or a broadcast has given
/// it, which is in the number of whatever depends on that.
struct Number {
  Fingerprint print{};
  /// Whether all its elements are the same.
  bool isUniform = false;
  /// For an integer that is a sum: the factor of each term, and the constant. A factor may be zero,
  /// since an undefined term still makes the sum so.
  struct Sum {
    std::map<Fingerprint, uint64_t> terms;
    uint64_t constant = 0;
  };
  std::optional<Sum> sum;
};
using Numbers = std::vector<Number>;

bool isElementwise(const Operation &op) {
  static const std::set<std::string_view> others{
      "tt.addptr",     "tt.bitcast", "tt.clampf",       "tt.extern_elementwise", "tt.fp_to_fp",
      "tt.int_to_ptr", "tt.mulhiui", "tt.precise_divf", "tt.precise_sqrt",       "tt.ptr_to_int"};
  return op.name().starts_with("arith.") || op.name().starts_with("math.") ||
         others.contains(op.name());
}

/// Its results depend only on its operands, and it can't stop a run.
bool isPure(const Operation &op) {
  static const std::set<std::string_view> names{"tt.dot",
                                                "tt.expand_dims",
                                                "tt.gather",
                                                "tt.get_num_programs",
                                                "tt.get_program_id",
                                                "tt.join",
                                                "tt.make_range",
                                                "tt.reshape",
                                                "tt.split",
                                                "tt.trans",
                                                "ub.poison"};
  return names.contains(op.name()) && !op.has("allow_reorder");
}

/// It stays in order with the others of its kind.
bool isOrdered(const Operation &op) {
  static const std::set<std::string_view> names{
      "gpu.barrier", "llvm.intr.assume",   "scf.for",       "scf.if",  "scf.while", "tt.advance",
      "tt.assert",   "tt.atomic_cas",      "tt.atomic_rmw", "tt.load", "tt.reduce", "tt.scan",
      "tt.store",    "tt.make_tensor_ptr", "ttg.barrier"};
  return names.contains(op.name());
}

bool hasHints(const Operation &op) {
  return op.has("tt.divisibility") || op.has("tt.contiguity") || op.has("tt.constancy");
}

class Numberer {
public:
  explicit Numberer(const Module &module) : module(module), numbers(module.valueCount) {}

  std::optional<Fingerprint> number(const Function &kernel) {
    Hasher effects("kernel");
    for (auto [value, attributes] :
         llvm::zip(kernel.body.front().arguments, kernel.parameterAttributes))
      effects.add(*value.type).add("parameter", attributes);
    addRegion(kernel.body, effects);
    return isKnown ? std::optional(effects.finish()) : std::nullopt;
  }

private:
  /// One that no other value of this kernel has. An equal kernel asks for them in the same order.
  Number fresh(Value value) {
    return {Hasher("fresh").add(++made).finish(), value.type->shape.empty()};
  }

  void addRegion(const Region &region, Hasher &effects) {
    effects.add(region.empty());
    if (region.empty())
      return;
    Numbers arguments;
    for (Value argument : region.front().arguments)
      arguments.push_back(fresh(argument));
    for (const Number &result : addBlock(region.front(), arguments, effects))
      effects.add(result.print);
    effects.add("end");
  }

  /// Returns what its terminator gives.
  Numbers addBlock(const Block &block, const Numbers &arguments, Hasher &effects) {
    for (auto [value, argument] : llvm::zip(block.arguments, arguments))
      numbers[value.id] = argument;
    for (const Operation &op : llvm::drop_end(block.operations)) {
      if (!isKnown)
        return {};
      Numbers results = resultsOf(op, effects);
      for (auto [value, result] : llvm::zip(op.results, results))
        numbers[value.id] = std::move(result);
    }
    isKnown &= block.operations.back().successors.empty();
    return operandsOf(block.operations.back());
  }

  Numbers operandsOf(const Operation &op) const {
    Numbers operands;
    for (Value operand : op.operands)
      operands.push_back(numbers[operand.id]);
    return operands;
  }

  // Hints are left out: only the reference checks them, and only the lowering acts on them.
  static Attributes withoutHints(Attributes attributes) {
    for (const char *hint : {"tt.divisibility", "tt.contiguity", "tt.constancy"})
      attributes.erase(hint);
    return attributes;
  }

  Numbers resultsOf(const Operation &op, Hasher &effects) {
    Numbers operands = operandsOf(op);
    const std::string &name = op.name();
    for (Value result : op.results)
      isKnown &= result.type->mmaVersion == 0 && !result.type->isInTensorMemory;
    if (name == "tt.call")
      return addBlock(module.functions.find(op.text("callee"))->second.body.front(), operands,
                      effects);
    if (name == "tt.splat" || name == "tt.broadcast" || name == "ttg.convert_layout" ||
        (name == "tt.expand_dims" && operands[0].isUniform) ||
        (name == "arith.bitcast" && op.operandType(0).scalar == op.resultType().scalar))
      return operands;
    if (std::optional<Number> sum = asSum(op, operands))
      return {std::move(*sum)};

    bool isListed = name == "arith.constant" && op.numbers("value").size() != 1;
    bool isPointwise = isElementwise(op) && !isListed;
    isKnown &= isElementwise(op) || isPure(op) || isOrdered(op);
    Hasher hasher(name);
    hasher.add(name, hasHints(op) ? withoutHints(op.attributes) : op.attributes);
    hasher.add(op.operands.size()).add(op.results.size());
    for (const std::vector<Value> *values : {&op.operands, &op.results})
      for (Value value : *values)
        isPointwise ? hasher.addElements(*value.type) : hasher.add(*value.type);
    for (const Number &operand : operands)
      hasher.add(operand.print);
    Fingerprint print = hasher.finish();

    Numbers results;
    if (isOrdered(op)) {
      effects.add(print);
      for (const Region &region : op.regions)
        addRegion(region, effects);
      for (Value result : op.results)
        results.push_back(fresh(result));
      return results;
    }
    isKnown &= op.regions.empty();
    bool isUniform = isPointwise && std::ranges::all_of(operands, &Number::isUniform);
    for (Value result : op.results)
      results.push_back({Hasher("result").add(print).add(results.size()).finish(),
                         isUniform || result.type->shape.empty()});
    return results;
  }

  static Number::Sum sumOf(const Number &number) {
    return number.sum.value_or(Number::Sum{{{number.print, 1}}});
  }

  static void addTo(Number::Sum &total, const Number::Sum &sum, uint64_t factor) {
    for (const auto &[term, own] : sum.terms)
      total.terms[term] += own * factor;
    total.constant += sum.constant * factor;
  }

  /// For a constant, a sum, a difference or a multiple, of integers that wrap.
  static std::optional<Number> asSum(const Operation &op, const Numbers &operands) {
    constexpr size_t maxTerms = 32;
    const std::string &name = op.name();
    Number::Sum total;
    if (op.results.size() != 1 || isFloat(op.resultType().scalar) || op.number("overflowFlags"))
      return std::nullopt;
    if (name == "arith.constant" && op.numbers("value").size() == 1) {
      total.constant = op.number("value");
    } else if (name == "arith.addi" || name == "arith.subi") {
      addTo(total, sumOf(operands[0]), 1);
      addTo(total, sumOf(operands[1]), name == "arith.addi" ? 1 : -1);
    } else if (name == "arith.muli") {
      Number::Sum a = sumOf(operands[0]), b = sumOf(operands[1]);
      if (!b.terms.empty())
        std::swap(a, b);
      // A factor of zero hides an undefined value.
      if (!b.terms.empty() || (b.constant & lowBits(op.resultType().width())) == 0)
        return std::nullopt;
      addTo(total, a, b.constant);
    } else {
      return std::nullopt;
    }
    if (total.terms.size() > maxTerms)
      return std::nullopt;

    unsigned width = op.resultType().width();
    bool isUniform = std::ranges::all_of(operands, &Number::isUniform);
    total.constant &= lowBits(width);
    Hasher hasher("sum");
    hasher.add(width).add(total.constant);
    for (auto &[term, factor] : total.terms)
      hasher.add(term).add(factor &= lowBits(width));
    bool isOneTerm =
        total.constant == 0 && total.terms.size() == 1 && total.terms.begin()->second == 1;
    return Number{isOneTerm ? total.terms.begin()->first : hasher.finish(), isUniform, total};
  }

  const Module &module;
  Numbers numbers;
  uint64_t made = 0;
  bool isKnown = true;
};

} // namespace

std::optional<Fingerprint> fingerprintOf(const Module &module, const Function &kernel) {
  return module.ctas == 1 ? Numberer(module).number(kernel) : std::nullopt;
}

} // namespace trisect::tile
