#include "diff/blame/AxisAnalysis.h"

#include "compiler/text/DebugInfo.h"
#include "compiler/text/GenericMlir.h"
#include "compiler/text/Outline.h"
#include "compiler/text/TileTypes.h"
#include "exec/engine/Engine.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"
#include "support/Pattern.h"

#include <fmt/ranges.h>

namespace trisect {
namespace {

using llvm::StringRef;
using text::Block;
using text::Module;
using text::Op;
using text::TileType;
using text::Value;

/// The file in the location of an op that is about a value. Its line is the value's number.
constexpr std::string_view aboutFile = "trisect-value";
/// Each takes two compiles. A kernel seldom has more than one.
constexpr int mostFalseClaims = 4;

/// Of the text's location, if that is in the file.
std::optional<int> lineIn(StringRef text, std::string_view file) {
  StringRef rest = text.split(fmt::format("{}\":", file)).second;
  int line = 0;
  return rest.consumeInteger(10, line) ? std::nullopt : std::optional(line);
}

bool isPointer(const TileType &type) {
  return StringRef(type.element).starts_with("!tt.ptr<") &&
         !StringRef(type.element).contains("tensor<");
}

bool isInteger(const TileType &type) {
  return llvm::is_contained({"i1", "i8", "i16", "i32", "i64"}, type.element);
}

/// Adds operations that are about a value.
using Addition = std::function<void(const text::OpBuilder &, Value)>;

/// Calls `add` just after each integer and pointer is made, with the op that made it.
void afterEachValue(Module &module, text::Region &region, const Op *owner,
                    const std::function<void(const text::OpBuilder &, Value, const Op &)> &add) {
  for (Block &block : region) {
    std::vector<Op> operations;
    auto addFor = [&](std::vector<Value> values, const Op &maker) {
      for (Value value : values) {
        size_t first = operations.size();
        if (TileType type = TileType::parse(module.typeOf(value));
            isInteger(type) || isPointer(type))
          add({module, operations}, value, maker);
        for (Op &added : llvm::drop_begin(operations, first))
          added.location = fmt::format(" loc(\"{}\":{}:0)", aboutFile, value);
      }
    };
    if (owner)
      addFor(block.arguments, *owner);
    for (Op &op : block.operations) {
      // These regions run on single elements, where no tensor may be made.
      if (!llvm::is_contained({"tt.reduce", "tt.scan", "tt.map_elementwise"}, op.name))
        for (text::Region &inner : op.regions)
          afterEachValue(module, inner, &op, add);
      operations.push_back(op);
      addFor(op.results, op);
    }
    block.operations = std::move(operations);
  }
}

Module withAdditions(Module module, const Addition &add) {
  for (text::Function &function : module.functions)
    afterEachValue(module, function.body, nullptr,
                   [&](const text::OpBuilder &at, Value value, const Op &) { add(at, value); });
  return module;
}

/// Coalescing prints what the analysis knows of each load's pointers. So each value becomes the
/// offsets of a load, from a base that takes nothing from what is known of them.
void addLoadOf(const text::OpBuilder &at, Value value, const std::string &scalarsLayout) {
  TileType type = TileType::parse(at.module.typeOf(value));
  if (type.shape.empty()) {
    type = {{1}, type.element, scalarsLayout};
    value = at.add("tt.splat", type.text(), {value});
  }
  if (isInteger(type)) {
    Value zero = at.add("arith.constant", "i64", {}, "value = 0 : i64");
    Value base = at.add("tt.int_to_ptr", "!tt.ptr<i8>", {zero});
    at.operations.back().attributes = "tt.divisibility = dense<1073741824> : tensor<1xi32>";
    type.element = "!tt.ptr<i8>";
    value = at.add("tt.addptr", type.text(), {at.add("tt.splat", type.text(), {base}), value});
  }
  // For any pointer but a block's argument, the pass also prints every related load, which would
  // take minutes.
  Value one = at.add("arith.constant", "i32", {}, "value = 1 : i32");
  Value many = at.add("arith.constant", "i32", {}, "value = 9 : i32");
  Block body{at.module.newId(), {at.module.newValue("i32"), at.module.newValue(type.text())}};
  text::OpBuilder inside{at.module, body.operations};
  StringRef pointee = StringRef(type.element).drop_front(strlen("!tt.ptr<")).drop_back();
  inside.add("tt.load", type.of(text::upTo(pointee, ',').str()).text(), {body.arguments[1]},
             "operandSegmentSizes = array<i32: 1, 0, 0>");
  inside.add("scf.yield", "", {value});
  at.add("scf.for", type.text(), {one, many, one, value});
  at.operations.back().regions = {{std::move(body)}};
}

std::string asHints(const AxisClaim &claim) {
  auto hint = [](std::string_view name, std::vector<int64_t> numbers) {
    for (int64_t &number : numbers)
      number = std::min<int64_t>(number, 1 << 30);
    return fmt::format("tt.{} = dense<[{}]> : tensor<{}xi32>", name, fmt::join(numbers, ", "),
                       numbers.size());
  };
  return fmt::format("{}, {}, {}", hint("constancy", claim.constancy),
                     hint("contiguity", claim.contiguity),
                     hint("divisibility", claim.divisibility));
}

/// Each of the values goes to its users by way of an op that changes nothing, and has the hints.
Module withHints(Module module, const std::map<Value, AxisClaim> &claims) {
  std::map<Value, Value> hinted;
  module = withAdditions(std::move(module), [&](const text::OpBuilder &at, Value value) {
    if (auto claim = claims.find(value); claim != claims.end()) {
      hinted[value] = at.add("tt.bitcast", at.module.typeOf(value), {value});
      at.operations.back().attributes = asHints(claim->second);
    }
  });
  text::forEachOp(module, [&](Op &op) {
    text::forEachUse(op, [&](Value &used) {
      if (auto same = hinted.find(used);
          same != hinted.end() && op.results != std::vector{same->second})
        used = same->second;
    });
  });
  return module;
}

/// A hint overrules the analysis.
void claimNothingOf(Module &module, Value value) {
  std::vector<int64_t> ones(std::max<size_t>(TileType::parse(module.typeOf(value)).shape.size(), 1),
                            1);
  AxisClaim nothing{ones, ones, ones};
  bool isPinned = false;
  text::forEachOp(module, [&](Op &op) {
    if (op.results != std::vector{value} || !op.regions.empty())
      return;
    for (const char *name : {"tt.constancy", "tt.contiguity", "tt.divisibility"})
      op.attributes = text::withEntry(op.attributes, name, "");
    op.attributes += (op.attributes.empty() ? "" : ", ") + asHints(nothing);
    isPinned = true;
  });
  if (!isPinned)
    module = withHints(std::move(module), {{value, nothing}});
}

/// The reference words it as a hint of the language's.
std::string asClaim(const std::string &falseHint) {
  static const Pattern hint("^.* promises (.*)$");
  return hint.replaceAll(falseHint, "\\1");
}

class ClaimSearch {
public:
  ClaimSearch(const Reference &reference, Toolchain &toolchain)
      : reference(reference), kase(reference.kase()), toolchain(toolchain) {}

  std::optional<FalseClaim> run() {
    // Read again, each op is then located at its own line.
    std::optional<std::string> generic =
        toolchain.reprint(withIr(text::blankLocations(textOf(kase, Stage::Ttgir).text)),
                          Stage::Ttgir, MlirSyntax::Generic);
    if (!generic)
      return std::nullopt;
    module = text::readGenericMlir({"kernel.ttgir", *generic}, kase.kernel);
    for (int round = 0; round < mostFalseClaims; ++round) {
      std::optional<std::pair<Value, Fault>> found = firstFalseClaim();
      if (!found)
        return std::nullopt;
      const auto &[value, fault] = *found;
      std::optional<Site> site = siteOf(value);
      claimNothingOf(module, value);
      if (site && isCured())
        return FalseClaim{*site, fault.block,
                          fmt::format("Triton's axis analysis claims that {} gives {}. The "
                                      "lowering is right without that claim.",
                                      site->op, asClaim(fault.message))};
    }
    return std::nullopt;
  }

private:
  Case withIr(std::string ir) const {
    Case other = kase;
    other.compiled.stages.at(Stage::Ttgir).text = std::move(ir);
    return other;
  }

  std::string layoutForScalars() const {
    StringRef ir = module.epilogue;
    bool isOld = ir.contains("triton_gpu.");
    return fmt::format("#{}.blocked<{{sizePerThread = [1], threadsPerWarp = [{}], warpsPerCTA = "
                       "[{}], order = [0]}}>",
                       isOld ? "triton_gpu" : "ttg", kase.targetModel().warpSize,
                       text::findIntegerAttribute(ir, "num-warps").value_or(4));
  }

  std::map<Value, AxisClaim> askTriton() const {
    // One layout can't suit the scalars of every CTA and of every partition of warps.
    bool asksOfScalars = kase.compiled.numCtas == 1;
    text::forEachOp(module,
                    [&](const Op &op) { asksOfScalars &= op.name != "ttg.warp_specialize"; });
    Module probed = withAdditions(module, [&](const text::OpBuilder &at, Value value) {
      if (!asksOfScalars && TileType::parse(at.module.typeOf(value)).shape.empty())
        return;
      addLoadOf(at, value, layoutForScalars());
      at.operations.back().regions[0][0].operations[0].attributes =
          fmt::format("{} = {} : i32", axisProbeAttribute, value);
    });
    return toolchain.axisClaims(withIr(text::printGenericMlir(probed)));
  }

  std::optional<std::pair<Value, Fault>> firstFalseClaim() const {
    std::map<Value, AxisClaim> claims = askTriton();
    if (claims.empty())
      return std::nullopt;
    Case checked = withIr(text::printGenericMlir(withHints(module, claims)));
    Launch launch(checked);
    const NamedText &ir = textOf(checked, Stage::Ttgir);
    std::optional<Fault> fault = tile::runBounded(*tile::importModule(ir, checked), launch,
                                                  reference.optionsFor(Stage::Ttgir))
                                     .falseHint;
    // Any other is a hint of the kernel's or of a pass, from which the analysis starts.
    std::optional<int> value =
        fault ? lineIn(lineOf(ir.text, fault->culprit.site.line), aboutFile) : std::nullopt;
    return value ? std::optional(std::pair<Value, Fault>(*value, *fault)) : std::nullopt;
  }

  std::optional<Site> siteOf(Value value) const {
    std::optional<int> line;
    Module copy = module;
    for (text::Function &function : copy.functions)
      afterEachValue(copy, function.body, nullptr,
                     [&](const text::OpBuilder &, Value each, const Op &maker) {
                       if (each == value)
                         line = lineIn(maker.location, "kernel.ttgir");
                     });
    auto original = tile::importModule(textOf(kase, Stage::Ttgir), kase);
    for (const tile::Operation *op : original->operations())
      if (op->site.line == line)
        return op->site;
    return std::nullopt;
  }

  bool isCured() const {
    CompileResult again =
        toolchain.compileFrom(withIr(text::printGenericMlir(module)), Stage::Ttgir, Stage::Llir);
    return !again.failure && reference.judge(again.compiled, Stage::Llir).agrees();
  }

  const Reference &reference;
  const Case &kase;
  Toolchain &toolchain;
  Module module;
};

} // namespace

std::optional<FalseClaim> findFalseClaim(const Reference &reference, Toolchain &toolchain) {
  try {
    return ClaimSearch(reference, toolchain).run();
  } catch (const PlacedError &) {
    return std::nullopt;
  }
}

} // namespace trisect
