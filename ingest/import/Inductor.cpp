// Makes cases out of what reader/launches.py finds in Inductor's text.
#include "corpus/FxNodes.h"
#include "corpus/Values.h"
#include "ingest/bare/Metadata.h"
#include "ingest/import/Import.h"
#include "ingest/import/PythonReader.h"
#include "ingest/logs/LogExcerpt.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace trisect {
namespace {

using Json = JsonField::Json;

/// A first guess at a storage's size, from which `measureStorages` starts.
constexpr uint64_t unsizedBytes = 1 << 16;

void throwIfFailed(const Json &answer) {
  if (answer.contains("failure"))
    throw Unsupported({}, answer["failure"]);
}

void addOptions(Case &kase, const Json &answer) {
  for (const auto &option : answer.at("options").items())
    kase.options[option.key()] = option.value();
}

/// Makes the launches of one call of a kernel: one for each config.
class CallReader {
public:
  CallReader(const Json &kernel, const Json &call) {
    Case &kase = base.kase;
    kase.origin = kase.kernel = kernel.at("name");
    kase.python = {"kernel.py", kernel.at("python")};
    addFxNodes(kase, call.at("fx_nodes").get<std::string>());
    if (const Json &capability = kernel.at("capability"); !capability.is_null())
      kase.target =
          capability.is_string() ? capability.get<std::string>() : "sm_" + capability.dump();
    if (!isTargetName(kase.target))
      throw Unsupported({}, "its target is " + kase.target);
    addOptions(kase, kernel);
    for (const Json &argument : call.at("arguments"))
      kase.arguments.push_back(readArgument(argument));
    throwIfFailed(call);

    for (const Json *answer : {&kernel, &call})
      for (const Json &assumption : answer->at("assumptions"))
        base.assumptions.push_back(assumption);
    if (!base.unsized.empty())
      base.assumptions.emplace_back(
          "The text doesn't give every buffer's size; each is as large as the kernel needs.");
  }

  ImportedLaunch configured(const Json &config) const {
    ImportedLaunch launch = base;
    launch.kase.grid = config.at("grid");
    addOptions(launch.kase, config);
    const Json &constants = config.at("constants");
    for (Argument &argument : launch.kase.arguments) {
      if (!constants.contains(argument.name))
        continue;
      argument.constant = constants[argument.name];
      launch.label += (launch.label.empty() ? "" : " ") + argument.name + "=" + argument.constant;
    }
    return launch;
  }

private:
  Argument readArgument(const Json &json) {
    if (json.contains("constant"))
      return {
          .name = json["name"], .kind = Argument::Kind::Constexpr, .constant = json["constant"]};
    Argument argument = argumentOfType(json.at("name"), json.at("type").get<std::string>());
    if (argument.kind == Argument::Kind::Descriptor)
      throw Unsupported({}, fmt::format("'{}' is a tensor descriptor", argument.name));
    argument.divisibility = json.at("divisibility");
    if (argument.kind == Argument::Kind::Pointer)
      readTensor(argument, json.value("tensor", Json()));
    else
      argument.bits =
          bitsOf(argument, strtod(json.at("value").get<std::string>().c_str(), nullptr));
    return argument;
  }

  static uint64_t bitsOf(const Argument &scalar, double value) {
    if (isFloat(scalar.type))
      return bitsOfFloatArgument(scalar.type, value);
    if (!(std::abs(value) < 0x1p53))
      throw Unsupported({}, fmt::format("'{}' is {}", scalar.name, value));
    return static_cast<int64_t>(value) & lowBits(bitWidth(scalar.type));
  }

  /// `tensor` is null if the text doesn't say what is passed.
  void readTensor(const Argument &argument, const Json &tensor) {
    std::vector<Storage> &storages = base.memory.storages;
    TensorView &view = base.memory.views[argument.name];
    view.storage = storages.size();
    if (!tensor.is_null())
      view.storage =
          allocations.try_emplace(tensor.at("allocation").get<std::string>(), view.storage)
              .first->second;
    // Far enough apart that no two overlap.
    if (view.storage == storages.size())
      storages.push_back({storages.size() << 48});
    // Inductor's own names for scratch memory that must start as zeros.
    if (argument.name.starts_with("ws_ptr") || argument.name.starts_with("sem"))
      base.contents[argument.name] = "";

    uint64_t &size = storages[view.storage].size;
    if (tensor.is_null()) {
      base.unsized.insert(view.storage);
      size = unsizedBytes;
      return;
    }
    if (tensor.at("fresh") == true && !base.contents.contains(argument.name))
      base.unwritten.insert(argument.name);
    tensor.at("shape").get_to(view.shape);
    tensor.at("strides").get_to(view.strides);
    uint64_t offset = tensor.at("offset");
    uint64_t elements = tensor.at("storage_size");
    elements = std::max(elements, llvm::SaturatingAdd(offset, view.span()));
    size = std::max(size, llvm::SaturatingMultiply<uint64_t>(elements, byteSize(argument.type)));
    view.offset = offset * byteSize(argument.type);
  }

  ImportedLaunch base;
  /// For each allocation in the text, its storage.
  std::map<std::string, size_t> allocations;
};

/// Inductor's code is mostly indented statements, such as `    buf0 = ` and `    tl.store(`.
bool showsPython(llvm::StringRef line) {
  if (line.contains("riton") || line.contains("output_code"))
    return true;
  for (size_t at; (at = line.find("    ")) != llvm::StringRef::npos;) {
    line = line.substr(at).drop_while([](char c) { return c == ' '; });
    line = line.drop_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
    if (line.starts_with('(') || line.starts_with(" = ") || line.starts_with("# "))
      return true;
  }
  return false;
}

} // namespace

Import importInductor(LineReader &text, const BlockChoices &choices) {
  LogExcerpt excerpt = readExcerpt(text, showsPython, maxImportedBytes);
  const NamedText &file = excerpt.kept;
  Import import;
  Json arguments{{"choices", choices}};
  for (const Json &kernel : askPythonReader("launches", arguments, file.text, file.name)) {
    try {
      throwIfFailed(kernel);
      for (const Json &call : kernel.at("calls")) {
        CallReader reader(kernel, call);
        for (const Json &config : call.at("launches"))
          import.launches.push_back(
              {kernel.at("name"), [launch = reader.configured(config)] { return launch; }});
      }
    } catch (const Unsupported &error) {
      size_t above = excerpt.linesBefore(kernel.at("line").get<size_t>() - 1);
      Place place{file.name, static_cast<int>(above + 1)};
      import.failures.emplace_back(kernel.at("name"), place.text() + ": " + error.cause);
    }
  }
  return import;
}

} // namespace trisect
