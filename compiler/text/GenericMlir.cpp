#include "compiler/text/GenericMlir.h"

#include "compiler/text/Outline.h"
#include "support/Nesting.h"

namespace trisect::text {
namespace {

constexpr const char *segmentSizes = "operandSegmentSizes";

struct Alias {
  StringRef definition;
  bool isBeingExpanded = false;
};
using Aliases = std::map<StringRef, Alias>;

std::string expand(StringRef text, Aliases &aliases, const std::string &file) {
  return editTokens(text, [&](StringRef &rest) -> std::optional<std::string> {
    auto found = aliases.find(takeToken(rest));
    if (found == aliases.end())
      return std::nullopt;
    auto &[name, alias] = *found;
    if (std::exchange(alias.isBeingExpanded, true))
      throw BadInput({file}, "the alias " + name.str() + " is defined by itself");
    std::string expanded = expand(alias.definition, aliases, file);
    alias.isBeingExpanded = false;
    return expanded;
  });
}

std::string withoutAliases(const NamedText &ir) {
  Aliases aliases;
  std::string module;
  for (StringRef line : llvm::split(ir.text, '\n')) {
    auto [name, definition] = line.split(" = ");
    if (definition.consume_front("loc("))
      definition.consume_back(")");
    if (line.starts_with("#"))
      aliases[name] = {definition};
    else
      module += line.str() + "\n";
  }
  return expand(module, aliases, ir.name);
}

class Reader {
public:
  Reader(StringRef text, std::string file) : rest(text), file(std::move(file)) {}

  Module read(const std::string &kernel) && {
    Op outermost = operation();
    if (outermost.regions.size() != 1 || outermost.regions[0].size() != 1)
      refuse("this is not one module");
    module.epilogue = outermost.attributes;
    for (Op &op : outermost.regions[0][0].operations) {
      if (op.name != "tt.func" || op.regions.empty() || op.regions[0].empty())
        refuse("only functions with bodies can be reduced, and this has " + op.name);
      addFunction(op);
      const std::string &name = module.functions.back().name;
      bool isPublic = entryOf(op.text, "sym_visibility") != "\"private\"";
      if (name == kernel || (isPublic && module.kernelName.empty()))
        module.kernelName = name;
    }
    if (module.kernelName.empty())
      refuse("there is no kernel");
    return std::move(module);
  }

private:
  [[noreturn]] void refuse(const std::string &cause) const { throw Unsupported({file}, cause); }

  bool at(StringRef token) {
    StringRef ahead = rest;
    rest = rest.substr(takeToken(ahead).begin() - rest.begin());
    return rest.starts_with(token);
  }
  bool take(StringRef token) { return at(token) && rest.consume_front(token); }
  void expect(StringRef token) {
    if (!take(token))
      refuse(fmt::format("the generic form lacks '{}' before '{}'", token.str(),
                         rest.take_front(40).str()));
  }
  StringRef groupIfAt(StringRef opening) { return at(opening) ? takeGroup(rest) : StringRef(); }

  /// A name may be used before it is defined, but only within its own region.
  Id local(const std::string &name) {
    auto [entry, isNew] = scopes.back().try_emplace(name);
    return isNew ? entry->second = module.newId() : entry->second;
  }
  Value use(StringRef text) {
    std::string name = text.contains('#') ? text.str() : text.str() + "#0";
    for (const auto &scope : llvm::reverse(scopes))
      if (auto found = scope.find(name); found != scope.end())
        return found->second;
    return local(name);
  }
  Value define(StringRef name, size_t index, StringRef type) {
    Value value = local(fmt::format("{}#{}", name.str(), index));
    module.values[value].type = type;
    return value;
  }

  Region region() {
    Region blocks;
    scopes.emplace_back();
    for (expect("{"); !take("}");) {
      if (at("^")) {
        blocks.push_back({local(takeToken(rest).str())});
        for (StringRef argument : splitList(groupIfAt("(")))
          blocks.back().arguments.push_back(
              define(upTo(argument, ':'), 0, parameterType(argument)));
        expect(":");
        continue;
      }
      if (blocks.empty())
        blocks.push_back({module.newId()});
      blocks.back().operations.push_back(operation());
    }
    scopes.pop_back();
    return blocks;
  }

  Op operation() {
    Op op{.id = module.newId(), .line = 1};
    StringRef names;
    if (at("%"))
      std::tie(names, rest) = rest.split(" = ");
    if (!at("\""))
      expect("\"");
    op.name = takeGroup(rest);
    for (StringRef operand : splitList(groupIfAt("(")))
      op.operands.push_back(use(operand));
    for (StringRef label : splitList(groupIfAt("[")))
      op.successors.push_back({local(label.str())});
    StringRef properties = groupIfAt("<");
    op.text = takeGroup(properties);
    if (take("(")) {
      do
        op.regions.push_back(region());
      while (take(","));
      expect(")");
    }
    op.attributes = groupIfAt("{");
    expect(":");
    groupIfAt("(");
    expect("->");
    StringRef line = rest.split('\n').first, results = line.split(" loc(").first;
    rest = rest.split('\n').second;
    op.location = line.substr(results.size());
    defineResults(op, names, resultTypes(results));
    passArguments(op);
    if (op.name == "tt.call")
      op.callee = entryOf(op.text, "callee").ltrim('@').trim('"');
    return op;
  }

  void defineResults(Op &op, StringRef names, const std::vector<StringRef> &types) {
    for (StringRef group : splitList(names)) {
      size_t count = 1;
      group.split(':').second.getAsInteger(10, count);
      if (count > types.size() - op.results.size())
        refuse("the op " + op.name + " has more results than types");
      for (size_t index = 0; index < count; ++index)
        op.results.push_back(define(group.split(':').first, index, types[op.results.size()]));
    }
  }

  void passArguments(Op &op) const {
    if (op.name == "cf.br") {
      if (op.successors.size() != 1)
        refuse("a cf.br must have one successor");
      op.successors[0].arguments = std::exchange(op.operands, {});
    } else if (op.name == "cf.cond_br") {
      std::vector<int64_t> sizes = numbersIn(entryOf(op.text, segmentSizes).split(':').second);
      if (op.successors.size() != 2 || sizes.size() != 3 || sizes[1] < 0 ||
          sizes[1] >= std::ssize(op.operands))
        refuse("a cf.cond_br must have two successors, and say which operands are for each");
      auto first = op.operands.begin() + 1, second = first + sizes[1];
      op.successors[0].arguments = {first, second};
      op.successors[1].arguments = {second, op.operands.end()};
      op.operands.resize(1);
    } else if (!op.successors.empty()) {
      refuse("the op " + op.name + " can't be reduced");
    }
  }

  void addFunction(Op &op) {
    StringRef type = entryOf(op.text, "function_type");
    takeGroup(type);
    Function &function = module.functions.emplace_back();
    function.name = entryOf(op.text, "sym_name").trim('"');
    function.head = withEntry(withEntry(op.text, "arg_attrs", ""), "function_type", "");
    function.tail = fmt::format("{}\n{{{}}} : () -> (){}", type.str(), op.attributes, op.location);
    function.body = std::move(op.regions[0]);
    StringRef list = entryOf(op.text, "arg_attrs");
    for (auto [parameter, attributes] :
         llvm::zip(function.parameters(), splitList(takeGroup(list))))
      module.values[parameter].attributes = takeGroup(attributes);
  }

  StringRef rest;
  std::string file;
  Module module;
  std::vector<std::map<std::string, Id>> scopes{1};
};

class Printer {
public:
  explicit Printer(const Module &module) : module(module), numbers(module.values.size()) {}

  std::string print() && {
    text = "\"builtin.module\"() ({\n";
    for (const Function &function : module.functions) {
      auto [results, attributes] = StringRef(function.tail).split('\n');
      std::string ofParameters = list(function.parameters(), [&](Value parameter) {
        return "{" + module.values[parameter].attributes + "}";
      });
      text += fmt::format("\"tt.func\"() <{{arg_attrs = [{}], function_type = ({}){}, {}}}> (",
                          ofParameters, types(function.parameters()), results.str(), function.head);
      region(function.body);
      text += fmt::format(") {}\n", attributes.str());
    }
    return text + fmt::format("}}) {{{}}} : () -> ()\n", module.epilogue);
  }

private:
  static std::string list(const std::vector<Id> &ids, llvm::function_ref<std::string(Id)> spell) {
    std::string joined;
    for (Id id : ids)
      joined += (joined.empty() ? "" : ", ") + spell(id);
    return joined;
  }
  std::string name(const char *prefix, Id id) {
    return prefix + std::to_string(numbers[id] ? numbers[id] : numbers[id] = ++count);
  }
  std::string names(const std::vector<Value> &values) {
    return list(values, [&](Value value) { return name("%", value); });
  }
  std::string types(const std::vector<Value> &values) const {
    return list(values, [&](Value value) { return module.typeOf(value); });
  }

  void region(const Region &blocks) {
    text += "{\n";
    for (const Block &block : blocks) {
      text += name("^bb", block.id);
      text += "(" +
              list(block.arguments,
                   [&](Value argument) {
                     return name("%", argument) + ": " + module.typeOf(argument);
                   }) +
              "):\n";
      for (const Op &op : block.operations)
        operation(op);
    }
    text += "}";
  }

  void operation(const Op &op) {
    std::vector<Id> operands, targets;
    forEachUse(op, [&](Value value) { operands.push_back(value); });
    for (const Successor &successor : op.successors)
      targets.push_back(successor.block);
    std::string properties = op.text;
    if (op.name == "cf.cond_br")
      properties = withEntry(properties, segmentSizes,
                             fmt::format("array<i32: 1, {}, {}>", op.successors[0].arguments.size(),
                                         op.successors[1].arguments.size()));

    if (!op.results.empty())
      text += names(op.results) + " = ";
    text += fmt::format("\"{}\"({})", op.name, names(operands));
    if (!targets.empty())
      text += "[" + list(targets, [&](Id block) { return name("^bb", block); }) + "]";
    if (!properties.empty())
      text += " <{" + properties + "}>";
    for (const Region &inner : op.regions) {
      text += &inner == op.regions.data() ? " (" : ", ";
      region(inner);
    }
    text += op.regions.empty() ? "" : ")";
    if (!op.attributes.empty())
      text += " {" + op.attributes + "}";
    text += fmt::format(" : ({}) -> ({}){}\n", types(operands), types(op.results), op.location);
  }

  const Module &module;
  std::vector<unsigned> numbers;
  unsigned count = 0;
  std::string text;
};

} // namespace

Module readGenericMlir(const NamedText &ir, const std::string &kernel) {
  checkNesting(ir.text, ir.name, Grammar::Mlir);
  std::string text = withoutAliases(ir);
  return Reader(text, ir.name).read(kernel);
}

std::string printGenericMlir(const Module &module) { return Printer(module).print(); }

} // namespace trisect::text
