#include "ingest/import/TraceEvent.h"

#include "compiler/text/Outline.h"
#include "corpus/Values.h"
#include "ingest/LoadCase.h"
#include "ingest/bare/Metadata.h"
#include "ingest/import/PythonReader.h"
#include "ingest/logs/LineReader.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace trisect {
namespace {

using Json = JsonField::Json;

/// Triton's name for a type that PyTorch or MLIR names.
std::string tritonType(llvm::StringRef name) {
  name.consume_front("torch.");
  const std::pair<const char *, const char *> prefixes[] = {{"float8_e4m3fnuz", "fp8e4b8"},
                                                            {"float8_e5m2fnuz", "fp8e5b16"},
                                                            {"float8_e4m3fn", "fp8e4nv"},
                                                            {"float8_e5m2", "fp8e5"},
                                                            {"bfloat", "bf"},
                                                            {"float", "fp"},
                                                            {"f", "fp"},
                                                            {"uint", "u"},
                                                            {"int", "i"},
                                                            {"bool", "i1"}};
  for (const auto &[theirs, ours] : prefixes)
    if (name.consume_front(theirs))
      return ours + name.str();
  return name.str();
}

/// The one storage in what `torch.save` wrote, which is a zip file that compresses nothing.
std::optional<llvm::StringRef> savedStorage(llvm::StringRef zip) {
  using namespace llvm::support::endian;
  constexpr size_t entrySize = 46, headerSize = 30;
  size_t name = zip.rfind("archive/data/0");
  if (name == llvm::StringRef::npos || name < entrySize)
    return std::nullopt;
  const char *entry = zip.data() + name - entrySize;
  size_t size = read32le(entry + 24);
  llvm::StringRef header = zip.substr(read32le(entry + 42));
  if (header.size() < headerSize)
    return std::nullopt;
  llvm::StringRef data =
      header.substr(headerSize + read16le(header.data() + 26) + read16le(header.data() + 28), size);
  return data.size() == size ? std::optional(data) : std::nullopt;
}

/// Adds its storage, and returns its view of that.
TensorView addTensor(LaunchMemory &memory, ScalarType type, const JsonField &field) {
  uint64_t size = byteSize(type), address = 0;
  field["data_ptr"].require(llvm::to_integer(field["data_ptr"].text(), address), "an address");
  TensorView view{memory.storages.size(), field["storage_offset"].integer(0, 1L << 48) * size,
                  field["shape"].integers(), field["stride"].integers()};
  field.require(view.shape.size() == view.strides.size(), "as many strides as dims");
  field["data_ptr"].require(address >= view.offset && address <= INT64_MAX,
                            "an address that fits its storage_offset");
  memory.storages.push_back(
      {address - view.offset, llvm::SaturatingMultiplyAdd(view.span(), size, view.offset)});
  return view;
}

Json onlyKeys(const Json &object, std::initializer_list<const char *> keys) {
  Json kept = Json::object();
  for (const char *key : keys)
    if (auto member = object.find(key); member != object.end())
      kept[key] = *member;
  return kept;
}

/// Makes a launch out of its own event and that of its kernel's compilation.
class EventReader {
public:
  EventReader(const TraceEvent &compilation, const TraceEvent &event)
      : payload(compilation.field()["payload"]), metadata(payload["metadata"]), event(event) {}

  ImportedLaunch read() {
    Case &kase = launch.kase;
    kase.origin = kase.kernel = metadata["name"].text();
    for (const auto &[file, text] : payload["file_content"].members())
      if (auto stage = parseStoredStage(file.substr(file.rfind('.') + 1)))
        kase.compiled.stages[*stage] = {fmt::format("kernel.{}", nameOf(*stage)), text.text()};
    if (kase.compiled.stages.empty())
      throw Unsupported({}, "the trace has none of its stages");
    applyMetadata(kase, metadata);
    isForAmd = kase.targetModel().isAmd();
    readPython();

    std::vector<JsonField> dims = event.field()["grid"].items();
    for (size_t axis = 0; axis < std::min<size_t>(dims.size(), 3); ++axis)
      kase.grid[axis] = dims[axis].integer(0, axis == 0 ? INT32_MAX : UINT16_MAX);
    readIrTypes();
    for (const auto &[name, field] : event.field()["extracted_args"].members())
      kase.arguments.push_back(readArgument(name, field));
    if (launch.contents.size() < launch.memory.views.size())
      launch.assumptions.emplace_back("The trace doesn't have every tensor's values.");
    return std::move(launch);
  }

private:
  /// The trace quotes only the one function. Without it, --triton starts from the first stage.
  void readPython() {
    auto source = payload.find("python_source");
    if (!source || !source->find("code"))
      return;
    if (std::optional<StandaloneKernel> kernel = standaloneKernel((*source)["code"].text())) {
      launch.kase.python = {"kernel.py", kernel->python};
      launch.kase.kernel = kernel->name;
      unsignedParameters = kernel->unsignedParameters;
    }
  }

  /// A trace gives Python's types, and only the IR says how wide an `int` is.
  void readIrTypes() {
    auto kernels = text::findMlirKernels(launch.kase.compiled.stages.begin()->second.text);
    for (llvm::StringRef parameter : text::splitList(kernels.empty() ? "" : kernels[0].parameters))
      irTypes.emplace_back(text::parameterType(parameter));
  }

  Argument readArgument(const std::string &name, const JsonField &field) {
    if (name == "_note")
      throw Unsupported({}, "the trace has no arguments for a launch in a CUDA graph");
    field.require(!name.empty() && name.find_first_of({'/', '\0'}) == std::string::npos,
                  "a parameter's name");
    std::string type = field["type"].text();
    std::string path = fmt::format("({},)", launch.kase.arguments.size());
    if (metadata["src_constants"].find(path) || type == "NoneType")
      return {.name = name, .kind = Argument::Kind::Constexpr, .constant = readConstant(field)};

    std::string irType = passed < irTypes.size() ? irTypes[passed] : "";
    ++passed;
    Argument argument;
    if (type == "tensor")
      argument = readTensor(name, "*" + tritonType(field["dtype"].text()), field);
    else if (type == "TensorDescriptor")
      argument = readDescriptor(name, field);
    else if (type == "int" || type == "float" || type == "bool")
      argument = readScalar(name, tritonType(irType), field["value"]);
    else
      throw Unsupported({}, fmt::format("the trace has too little of '{}', a {}", name, type));
    argument.mayBeLarge = type == "tensor" && isForAmd;
    if (auto hints = metadata["src_attrs"].find(path))
      for (const JsonField &hint : hints->items()) {
        if (hint.items().at(0).text() == "tt.pointer_range")
          argument.mayBeLarge = false;
        else
          argument.divisibility = hint.items().at(1).integer(1, 16);
      }
    return argument;
  }

  std::string readConstant(const JsonField &field) {
    std::string type = field["type"].text();
    if (type == "NoneType")
      return "null";
    if (auto value = field.find("value")) {
      // Compiled again, the kernel would get a string or None in place of the float.
      if (type == "float" && !value->value.is_number())
        launch.kase.python.reset();
      return value->value.dump();
    }
    if (type == "dtype")
      return Json{{"dtype", field["repr"].text()}}.dump();
    launch.kase.python.reset();
    return field["repr"].value.dump();
  }

  /// JSON has no number for an infinity or a NaN, so a trace has its name.
  static std::optional<double> findNotFinite(const JsonField &value) {
    if (!value.value.is_string())
      return std::nullopt;
    double number = strtod(value.text().c_str(), nullptr);
    return std::isfinite(number) ? std::nullopt : std::optional(number);
  }

  Argument readScalar(const std::string &name, std::string type, const JsonField &value) const {
    // IR has no signs. Triton takes an integer for unsigned if it fits no signed one.
    bool isLarge = value.value.is_number_unsigned() &&
                   value.value.get<uint64_t>() >> (bitWidth(argumentOfType(name, type).type) - 1);
    if (type.starts_with('i') && type != "i1" && (isLarge || unsignedParameters.contains(name)))
      type[0] = 'u';
    Argument argument = argumentOfType(name, type);
    if (value.value.is_null())
      throw Unsupported({}, fmt::format("the trace has null for '{}', which may have been an "
                                        "infinity or a NaN",
                                        name));
    if (std::optional<double> special = findNotFinite(value); special && isFloat(argument.type))
      argument.bits = bitsOfFloatArgument(argument.type, *special);
    else if (isFloat(argument.type))
      argument.bits = bitsOfFloatArgument(argument.type, value.value.is_boolean() ? value.boolean()
                                                                                  : value.number());
    else if (value.value.is_boolean())
      argument.bits = value.boolean();
    else
      argument.bits = (value.value.is_number_unsigned() ? value.value.get<uint64_t>()
                                                        : value.integer(INT64_MIN)) &
                      lowBits(bitWidth(argument.type));
    return argument;
  }

  Argument readDescriptor(const std::string &name, const JsonField &field) {
    std::string type = fmt::format("tensordesc<{}{}>", tritonType(field["base"]["dtype"].text()),
                                   field["block_shape"].value.dump());
    Argument argument = readTensor(name, type, field["base"]);
    HostDescriptor &descriptor = argument.descriptor;
    descriptor.shape = field["shape"].integers(1, INT32_MAX);
    descriptor.strides = field["strides"].integers(0, 1L << 40);
    descriptor.padsWithNan = field["padding"].value == "nan";
    if (auto rounding = field.find("round_f32_to_tf32"))
      descriptor.roundsToTf32 = rounding->value == true && argument.type == ScalarType::F32;
    size_t rank = descriptor.block.size();
    field.require(descriptor.shape.size() == rank && descriptor.strides.size() == rank,
                  "a shape and strides of the block's rank");
    // Its shape and strides follow it as parameters; with no TMA unit, twice, and with flags.
    if (passed <= irTypes.size() && irTypes[passed - 1].starts_with("!tt.ptr"))
      for (passed += 2 * rank; passed < irTypes.size() && irTypes[passed] == "i1";)
        ++passed;
    passed += 2 * rank;
    return argument;
  }

  Argument readTensor(const std::string &name, const std::string &type, const JsonField &field) {
    Argument argument = argumentOfType(name, type);
    TensorView view = launch.memory.views[name] = addTensor(launch.memory, argument.type, field);
    if (auto blob = field.find("blob_path"))
      readBlob(name, blob->text(), launch.memory.storages.back().size - view.offset);
    return argument;
  }

  /// Only from beside the trace, so that a trace can't name other files of the user's.
  void readBlob(const std::string &name, const fs::path &stated, uint64_t bytes) {
    std::string file = stated.filename();
    fs::path path = fs::path(event.place.file).parent_path() / "saved_tensors" /
                    fs::path(file.substr(0, 2) == ".." ? "" : file.substr(0, 2)) / file;
    if (!fs::is_regular_file(path))
      return;
    std::string zip = readMaybeGzipped(path, maxImportedBytes);
    // A tensor with gaps was saved without them.
    if (std::optional<llvm::StringRef> data = savedStorage(zip); data && data->size() == bytes)
      launch.contents[name] = *data;
  }

  JsonField payload, metadata;
  bool isForAmd = false;
  const TraceEvent &event;
  ImportedLaunch launch;
  std::vector<std::string> irTypes;
  /// How many of the IR's parameters the arguments so far stand for.
  size_t passed = 0;
  std::set<std::string> unsignedParameters;
};

} // namespace

Json essenceOfLaunch(const TraceEvent &launch) {
  Json essence = onlyKeys(launch.json, {"grid", "extracted_args"});
  if (!essence.contains("extracted_args"))
    return essence;
  std::vector<Json *> tensors;
  for (Json &argument : essence["extracted_args"]) {
    Json &tensor = argument.contains("base") ? argument["base"] : argument;
    if (!tensor.contains("data_ptr"))
      continue;
    // A trace may also have each tensor's mean and the like.
    tensor = onlyKeys(tensor, {"type", "dtype", "shape", "stride", "storage_offset", "data_ptr",
                               "blob_path", "repr"});
    tensors.push_back(&tensor);
  }
  LaunchMemory memory;
  std::vector<uint64_t> offsets;
  try {
    for (const Json *tensor : tensors) {
      JsonField field(*tensor, "");
      ScalarType type = argumentOfType("", tritonType(field["dtype"].text())).type;
      offsets.push_back(addTensor(memory, type, field).offset);
    }
  } catch (const PlacedError &) {
    // `readLaunch` says what is wrong with it.
    return essence;
  }
  std::vector<uint64_t> addresses = packedAddresses(memory.storages);
  for (size_t index = 0; index < tensors.size(); ++index)
    (*tensors[index])["data_ptr"] = std::to_string(addresses[index] + offsets[index]);
  return essence;
}

ImportedLaunch readLaunch(const TraceEvent &compilation, const TraceEvent &launch) {
  return EventReader(compilation, launch).read();
}

ImportedLaunch makeUpLaunch(const TraceEvent &compilation) {
  // Its files are what Triton's cache would hold.
  TemporaryFolder folder;
  for (const auto &[file, text] : compilation.field()["payload"]["file_content"].members())
    writeFile(folder.path() / ("kernel" + fs::path(file).extension().string()), text.text());
  LoadedCase loaded = loadCase(folder.path());
  loaded.assumptions.insert(loaded.assumptions.begin(),
                            "The trace has no launch of it; TRITON_TRACE_LAUNCH=1 records them.");
  return {.kase = std::move(loaded.kase), .assumptions = std::move(loaded.assumptions)};
}

} // namespace trisect
