// A test's function takes tiles, and returns or drops its results:
//
//     tt.func @f(%x: tensor<64xf32, #a>) {
//       %y = ttg.convert_layout %x : tensor<64xf32, #a> -> tensor<64xf32, #b>
//
// The kernel takes two pointers instead. It loads %x through the first, and stores %y through the
// second. Each address is computed in the tile's own layout, so the passes meet no conversion that
// the test didn't have.
#include "ingest/lit/Harness.h"

#include "compiler/text/GenericMlir.h"
#include "compiler/text/Outline.h"
#include "ingest/lit/Buffers.h"
#include "support/Error.h"

namespace trisect::lit {
namespace {

using namespace text;

constexpr StringRef standIn = "builtin.unrealized_conversion_cast";
constexpr size_t mostOutputs = 64;

bool isOfKnownDialect(StringRef op) {
  constexpr StringRef dialects[] = {"amdg",  "amdgpu",
                                    "arith", "builtin",
                                    "cf",    "gluon",
                                    "gpu",   "llvm",
                                    "math",  "nvg",
                                    "nvgpu", "nvvm",
                                    "nvws",  "rocdl",
                                    "scf",   "tt",
                                    "ttg",   "tti",
                                    "ttng",  "triton_gpu",
                                    "ub",    "triton_nvidia_gpu"};
  return llvm::is_contained(dialects, op.split('.').first);
}

class Harness {
public:
  Harness(Module given, unsigned warps, bool fillsBuffers)
      : module(std::move(given)), function(module.kernel()), warps(warps),
        fillsBuffers(fillsBuffers), uses(countUses(module)),
        ctas(findIntegerAttribute(module.epilogue, "num-ctas").value_or(1)) {
    if (entryOf(module.epilogue, "triton_gpu.num-warps").empty())
      dialect = "ttg";
  }

  Harnessed make() && {
    std::map<Value, std::string> bounds = chooseLoopBounds();
    for (Value parameter : std::exchange(function.parameters(), {})) {
      if (bounds.contains(parameter))
        result.scalars[std::to_string(positions)] = bounds.at(parameter);
      takeParameter(parameter);
    }
    for (Block &block : function.body)
      addOutputs(block);
    fenceFilledBuffers();
    std::vector<Op> &first = function.body.front().operations;
    first.insert(first.begin(), prologue.begin(), prologue.end());
    function.head =
        withEntry(withEntry(function.head, "res_attrs", ""), "sym_visibility", "\"public\"");
    function.tail = " -> ()\n" + StringRef(function.tail).split('\n').second.str();
    // What it calls are no kernels.
    for (Function &other : module.functions)
      if (&other != &function)
        other.head = withEntry(other.head, "sym_visibility", "\"private\"");
    result.ir = printGenericMlir(module);
    if (hasEmptyConstant)
      result.ir = withMutableBuffers(result.ir);
    return std::move(result);
  }

private:
  OpBuilder at(std::vector<Op> &operations) { return {module, operations, warps, 32}; }

  /// With one value for every scalar, a loop from one parameter to another would never run.
  std::map<Value, std::string> chooseLoopBounds() {
    std::map<Value, std::string> bounds;
    std::vector<const Op *> definitions = findDefinitions(module);
    forEachOp(module, [&](const Op &op) {
      if (op.name != "scf.for" || op.operands.size() < 3)
        return;
      // As an offset, a multiple of 16 suits any descriptor.
      const Op *given = definitions[op.operands[2]];
      unsigned step = given ? findIntegerAttribute(given->text, "value").value_or(1) : 16;
      for (auto [operand, value] : llvm::zip(op.operands, std::array{0U, 5 * step, step}))
        if (module.values[operand].attributes.empty())
          bounds.try_emplace(operand, std::to_string(value));
    });
    return bounds;
  }

  Value addParameter(Value parameter) {
    ++positions;
    function.parameters().push_back(parameter);
    return parameter;
  }

  Value addBuffer(const std::string &element) {
    Value pointer = module.newValue("!tt.ptr<" + (element == "i1" ? "i8" : element) + ">");
    module.values[pointer].attributes = "tt.divisibility = 16 : i32";
    return addParameter(pointer);
  }

  void takeParameter(Value parameter) {
    std::string spelling = module.typeOf(parameter);
    StringRef type = spelling;
    bool isPassed = (type.starts_with("!tt.ptr<") && !type.contains("tensor<")) ||
                    (scalarTypeOf(type) && !type.starts_with("f8"));
    if (isPassed) {
      addParameter(parameter);
    } else if (type == "index") {
      at(prologue).add("arith.index_cast", "index", {addParameter(module.newValue("i32"))});
      prologue.back().results = {parameter};
    } else if (type.consume_front("!tt.tensordesc<")) {
      // A launch passes the shape and the strides after a descriptor.
      addParameter(parameter);
      size_t rank = type.take_until([](char c) { return c == ',' || c == '>'; }).count('x');
      for (const char *integer : {"i32", "i64"})
        for (size_t dim = 0; dim < rank; ++dim)
          function.parameters().push_back(module.newValue(integer));
    } else {
      makeInput(parameter);
    }
  }

  /// Each element's place in row-major order.
  Value offsetsOf(const OpBuilder &to, const TileType &tile) const {
    TileType whole = tile.of("i32");
    std::optional<Value> sum;
    uint64_t stride = 1;
    for (size_t axis = tile.shape.size(); axis-- > 0; stride *= tile.shape[axis]) {
      // The types on the way from the whole down to this axis, and the dim that each step drops.
      std::vector<std::pair<TileType, size_t>> steps;
      TileType type = whole;
      for (size_t dim = 0; dim < tile.shape.size(); ++dim)
        type.shape[dim] = dim == axis ? type.shape[dim] : 1;
      for (size_t dim = tile.shape.size(); dim-- > 0;) {
        if (dim == axis)
          continue;
        steps.emplace_back(type, dim);
        type.shape.erase(type.shape.begin() + dim);
        if (!type.layout.empty())
          type.layout =
              fmt::format("#{}.slice<{{dim = {}, parent = {}}}>", dialect, dim, type.layout);
      }
      Value part = to.add("tt.make_range", type.text(), {},
                          fmt::format("end = {} : i32, start = 0 : i32", tile.shape[axis]));
      if (stride > 1)
        part = to.add("arith.muli", type.text(),
                      {part, to.add("arith.constant", type.text(), {},
                                    fmt::format("value = dense<{}> : {}", stride, type.text()))});
      for (const auto &[wider, dim] : llvm::reverse(steps))
        part = to.add("tt.expand_dims", wider.text(), {part}, fmt::format("axis = {} : i32", dim));
      if (module.typeOf(part) != whole.text())
        part = to.add("tt.broadcast", whole.text(), {part});
      sum = sum ? to.add("arith.addi", whole.text(), {*sum, part}) : part;
    }
    return sum.value();
  }

  Value addressesIn(const OpBuilder &to, const TileType &tile, Value base) const {
    if (tile.shape.empty())
      return base;
    std::string type = tile.of(module.typeOf(base)).text();
    Value offsets = offsetsOf(to, tile);
    return to.add("tt.addptr", type, {to.add("tt.splat", type, {base}), offsets});
  }

  Value load(const TileType &tile) {
    OpBuilder to = at(prologue);
    bool isBit = tile.element == "i1";
    Value value = to.add("tt.load", (isBit ? tile.of("i8") : tile).text(),
                         {addressesIn(to, tile, addBuffer(tile.element))},
                         "operandSegmentSizes = array<i32: 1, 0, 0>");
    return isBit ? to.add("arith.trunci", tile.text(), {value}) : value;
  }

  void makeBuffer(Value value, const BufferType &buffer) {
    OpBuilder to = at(prologue);
    std::optional<TileType> tile = buffer.contents(to, ctas);
    result.hasBuffers |= tile.has_value();
    result.isGivenBuffers = true;
    std::vector<Value> contents;
    if (tile && (fillsBuffers || (buffer.isShared && !buffer.isMutable)))
      contents.push_back(load(*tile));
    to.add(buffer.isShared ? dialect + ".local_alloc" : "ttng.tmem_alloc", "none", contents);
    prologue.back().results = {value};
    hasEmptyConstant |= contents.empty() && !buffer.isMutable;
    hasFilledShared |= !contents.empty() && buffer.isShared;
    if (!contents.empty() && buffer.isMutable)
      buffers.push_back(value);
    if (buffer.isMbarrier() && fillsBuffers && dialect == "ttg") {
      to.add("ttng.init_barrier", "", {value}, "count = 1 : i32");
      result.hasBuffers = true;
    }
  }

  /// A caller would have fenced its writes for the ops that read through the async proxy. Older
  /// targets have neither those ops nor the fence.
  void fenceFilledBuffers() {
    std::string fence;
    forEachOp(module, [&](const Op &op) {
      auto [prefix, name] = StringRef(op.name).split('.');
      for (StringRef reader : {"warp_group_dot", "tc_gen5_mma", "tmem_copy", "async_tma"})
        if (name.starts_with(reader))
          fence = prefix.str() + ".fence_async_shared";
    });
    if (hasFilledShared && !fence.empty())
      at(prologue).add(fence, "", {}, "bCluster = false");
  }

  /// Defines the value at the start of the function.
  void makeInput(Value value) {
    OpBuilder to = at(prologue);
    std::string type = module.typeOf(value);
    TileType tile = TileType::parse(type);
    StringRef pointee = tile.element;
    if (std::optional<BufferType> buffer = BufferType::parse(type))
      return makeBuffer(value, *buffer);
    if (type == "index") {
      to.add("arith.index_cast", type, {load(TileType::parse("i32"))});
    } else if (type == "i32") {
      // It may well be an offset for a descriptor.
      to.add("arith.muli", type,
             {load(tile), to.add("arith.constant", type, {}, "value = 16 : i32")});
    } else if (scalarTypeOf(tile.element)) {
      load(tile);
    } else if (pointee.consume_front("!tt.ptr<") && pointee.consume_back(">") &&
               scalarTypeOf(pointee)) {
      Value base = addBuffer(pointee.str());
      if (tile.shape.empty())
        to.add("tt.addptr", type, {base, to.add("arith.constant", "i32", {}, "value = 0 : i32")});
      else
        addressesIn(to, tile, base);
    } else {
      to.add("ub.poison", type, {}, "value = #ub.poison");
    }
    prologue.back().results = {value};
  }

  void store(const OpBuilder &to, Value value) {
    TileType tile = TileType::parse(module.typeOf(value));
    if (std::optional<BufferType> buffer = BufferType::parse(module.typeOf(value))) {
      std::optional<TileType> contents = buffer->contents(to, ctas);
      result.hasBuffers |= contents.has_value();
      if (!contents || !fillsBuffers)
        return;
      tile = *contents;
      value = to.add(buffer->isShared ? dialect + ".local_load" : "ttng.tmem_load", tile.text(),
                     {value});
      // Releases that have this property take it from here too, and the others pass it over.
      if (!buffer->isShared)
        to.operations.back().attributes = "resultSegmentSizes = array<i32: 1, 0, 0>";
    } else if (tile.element == "index") {
      tile = tile.of("i32");
      value = to.add("arith.index_cast", tile.text(), {value});
    } else if (StringRef(tile.element).starts_with("!tt.ptr<") &&
               !StringRef(tile.element).contains("tensor<")) {
      tile = tile.of("i64");
      value = to.add("tt.ptr_to_int", tile.text(), {value});
    }
    if (!scalarTypeOf(tile.element) || ++outputs > mostOutputs)
      return;
    if (tile.element == "i1")
      value = to.add("arith.extui", tile.of("i8").text(), {value});
    to.add("tt.store", "", {addressesIn(to, tile, addBuffer(tile.element)), value});
  }

  /// The values that leave the function at this op, or that nothing takes from it.
  std::vector<Value> outputsAt(Op &op) const {
    std::vector<Value> values;
    if (op.name == standIn || op.name == "tt.return")
      values = std::exchange(op.operands, {});
    if (op.name == "tt.return")
      llvm::append_range(values, buffers);
    // A buffer that is allocated with no contents has none to show.
    else if (op.name != standIn &&
             (!op.operands.empty() || !StringRef(op.name).ends_with("_alloc")))
      llvm::copy_if(op.results, std::back_inserter(values),
                    [&](Value value) { return uses[value] == 0; });
    return values;
  }

  /// The stores get the op's stage and partition, which a pass may ask of every op in a loop.
  static std::string withScheduleOf(const Op &op, std::string schedule) {
    for (StringRef key : {"loop.stage", "loop.cluster", "ttg.partition"})
      schedule = withEntry(schedule, key, entryOf(op.attributes, key));
    return schedule;
  }

  void addOutputs(Block &block) {
    for (Op &op : std::exchange(block.operations, {})) {
      // The other regions run on single elements, or can't see the pointers.
      if (StringRef(op.name).starts_with("scf.") || op.name == "ttg.warp_specialize")
        for (Region &region :
             llvm::MutableArrayRef(op.regions).take_front(op.name[0] == 's' ? 2 : 1))
          for (Block &inner : region)
            addOutputs(inner);
      // The registers are dealt out anew, along with the memory.
      op.text = withEntry(op.text, "actualRegisters", "");
      std::vector<Op> stores;
      for (Value value : outputsAt(op))
        store(at(stores), value);
      for (Op &each : stores)
        each.attributes = withScheduleOf(op, each.attributes);
      if (op.name == standIn) {
        for (Value value : op.results)
          if (uses[value] > 0)
            makeInput(value);
      } else {
        stores.insert(op.name == "tt.return" ? stores.end() : stores.begin(), std::move(op));
      }
      llvm::append_range(block.operations, stores);
    }
  }

  Module module;
  Function &function;
  unsigned warps;
  bool fillsBuffers;
  std::vector<unsigned> uses;
  unsigned ctas;
  std::string dialect = "triton_gpu";
  std::vector<Op> prologue;
  /// The buffers that the function is given, and may change.
  std::vector<Value> buffers;
  /// Whether a buffer that may not be written has been allocated with no contents.
  bool hasEmptyConstant = false;
  bool hasFilledShared = false;
  size_t positions = 0, outputs = 0;
  Harnessed result;
};

} // namespace

std::string withKnownOps(std::string_view ir) {
  return editTokens(ir, [](StringRef &rest) -> std::optional<std::string> {
    StringRef name = takeToken(rest);
    if (!name.starts_with("\"") || !rest.starts_with("(") || isOfKnownDialect(name.trim('"')))
      return std::nullopt;
    StringRef ahead = rest;
    size_t arrow = 0;
    while (arrow < ahead.size() && !ahead.substr(arrow).starts_with("->"))
      arrow += groupLength(ahead.substr(arrow));
    std::string respelt = fmt::format("\"{}\"", standIn.str());
    // The op that stands in must have a result.
    if (ahead = ahead.substr(arrow + 2); !takePhrase(ahead, "()"))
      return respelt;
    respelt += rest.take_front(arrow).str() + "-> none";
    rest = ahead;
    return respelt;
  });
}

Harnessed harness(const NamedText &generic, const std::string &function, unsigned warps,
                  bool fillsBuffers) {
  return Harness(readGenericMlir(generic, function), warps, fillsBuffers).make();
}

} // namespace trisect::lit
