#include "corpus/Case.h"
#include "corpus/Descriptor.h"
#include "corpus/JsonField.h"
#include "corpus/Unwritten.h"
#include "corpus/Values.h"
#include "corpus/Variables.h"
#include "support/Limits.h"
#include "support/Nesting.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <set>

namespace trisect {
namespace {

ScalarType readScalarType(const JsonField &field, std::string_view name) {
  if (std::optional<ScalarType> type = parseScalarType(name))
    return *type;
  field.fail(fmt::format("'{}' is not one of Triton's types", name));
}

std::string readVariable(llvm::StringRef name, const JsonField &value) {
  if (!isVariableName(name))
    value.fail("this is not the name of one of Triton's variables");
  value.require(value.text().find('\0') == std::string::npos, "text with no null character");
  return value.text();
}

uint64_t readFloatValue(const JsonField &field, ScalarType type) {
  if (!field.value.is_string())
    return bitsOfFloatArgument(type, field.number());
  std::string name = field.text();
  field.require(name == "nan" || name == "inf" || name == "-inf",
                R"(a number, "nan", "inf" or "-inf")");
  return bitsOfFloatArgument(type, std::stod(name));
}

uint64_t readScalarValue(const JsonField &field, ScalarType type) {
  if (isFloat(type))
    return readFloatValue(field, type);
  if (type == ScalarType::I1 && field.value.is_boolean())
    return field.value.get<bool>();
  if (type == ScalarType::U64 && field.value.is_number_unsigned())
    return field.value.get<uint64_t>();
  auto most = static_cast<int64_t>(lowBits(std::min(63U, bitWidth(type) - isSignedInteger(type))));
  return field.integer(isSignedInteger(type) ? -most - 1 : 0, most) & lowBits(bitWidth(type));
}

void readDescriptor(const JsonField &field, Argument &argument) {
  JsonField type = field["type"];
  std::string spelling = type.text();
  llvm::SmallVector<llvm::StringRef, 6> groups;
  type.require(llvm::Regex(R"(^tensordesc(_im2col)?<([a-z0-9]+)\[([0-9, ]+)\](, *(.*))?>$)")
                   .match(spelling, &groups),
               "a type like tensordesc<fp16[64,32]>");
  argument.type = readScalarType(type, groups[2]);

  HostDescriptor &descriptor = argument.descriptor;
  std::optional<std::vector<int64_t>> block = parseBlockShape(groups[3], ',');
  type.require(block.has_value(), fmt::format("a block of 1 to {} elements", maxTileElements));
  descriptor.block = std::move(*block);
  descriptor.layout = groups[5];
  if (!groups[1].empty())
    descriptor.im2col.emplace();
  readDescribedTensor(field, argument);
}

class CaseReader {
public:
  CaseReader(const fs::path &folder, std::vector<fs::path> &filesRead)
      : folder(folder), filesRead(filesRead) {}

  Case read(const JsonField &root) {
    if (int64_t format = root["format"].integer(1); format > caseFormatVersion)
      root["format"].fail(fmt::format("this trisect reads format {}, and {} needs a newer one",
                                      caseFormatVersion, format));
    Case kase;
    kase.kernel = root["kernel"].text();
    if (auto python = root.find("python"))
      kase.python = readText(*python);
    kase.target = root["target"].text();
    root["target"].require(isTargetName(kase.target), "a target like sm_80");
    kase.grid = readGrid(root["grid"]);
    if (auto options = root.find("options")) {
      for (const auto &[name, value] : options->members())
        kase.options[name] = value.value.dump();
      if (auto warps = options->find("num_warps"))
        warps->integer(1, 1024);
    }
    if (auto environment = root.find("environment"))
      for (const auto &[name, value] : environment->members())
        kase.environment[name] = readVariable(name, value);
    if (auto undefined = root.find("undefined")) {
      undefined->require(undefined->text() == "zero", R"("zero")");
      kase.maskedLoadsGiveZero = true;
    }
    if (auto ops = root.find("own_ops"))
      for (const auto &[name, meaning] : ops->members()) {
        meaning.require(meaning.text() == "no-op" || meaning.text() == "identity",
                        R"("no-op" or "identity")");
        kase.ownOps[name] = meaning.text() == "no-op" ? OwnOp::NoOp : OwnOp::Identity;
      }
    kase.arguments = readArguments(root["args"]);
    readInputs();
    for (const auto &[field, offset] : views)
      checkOffset(field, offset, *ownerNamed(field["view_of"], field["view_of"].text()));

    if (auto compiled = root.find("compiled"))
      kase.compiled = readCompiled(*compiled);
    if (auto observed = root.find("observed")) {
      auto device = observed->find("device");
      kase.observed = {device ? device->text() : "", readResults((*observed)["buffers"], mapNpy)};
    }
    if (auto expect = root.find("expect"))
      kase.expect = {readTolerance(*expect, "rtol"), readTolerance(*expect, "atol"),
                     readResults((*expect)["buffers"], readNumericNpy)};
    if (auto launch = root.find("launch"))
      kase.launch = readPlace(*launch);
    if (auto autotune = root.find("autotune"))
      kase.autotune = {(*autotune)["config"].text(), (*autotune)["used"].boolean()};
    return kase;
  }

private:
  static LaunchPlace readPlace(const JsonField &field) {
    LaunchPlace place;
    place.number = field["number"].integer(1);
    if (auto process = field.find("process"))
      place.process = process->integer(1, INT32_MAX);
    if (auto call = field.find("call"))
      place.call = call->text();
    if (auto madeUp = field.find("made_up_data"))
      place.madeUpData = madeUp->boolean();
    return place;
  }

  fs::path resolve(const JsonField &field) const {
    fs::path relative = field.text();
    std::error_code error;
    // Canonical paths, since a symbolic link can lead out as well as `..` can.
    fs::path inside = fs::weakly_canonical(fs::absolute(folder / relative), error)
                          .lexically_relative(fs::canonical(folder));
    if (error)
      field.fail(fmt::format("can't follow the path '{}': {}", field.text(), error.message()));
    if (relative.is_absolute() || inside.empty() || *inside.begin() == "..")
      field.fail(fmt::format("the path '{}' leaves the case's folder", field.text()));
    if (!fs::is_regular_file(folder / relative, error))
      field.fail(fmt::format("there is no file '{}' in the case's folder", field.text()));
    return filesRead.emplace_back(folder / relative);
  }

  NamedText readText(const JsonField &field) const {
    return {field.text(), readFileUpTo(resolve(field), maxTextBytes)};
  }

  static Dim3 readGrid(const JsonField &field) {
    std::vector<JsonField> dims = field.items();
    if (dims.empty() || dims.size() > 3)
      field.fail("a grid has one to three dims");
    Dim3 grid{1, 1, 1};
    for (size_t axis = 0; axis < dims.size(); ++axis)
      grid[axis] = dims[axis].integer(0, largestGrid[axis]);
    return grid;
  }

  static double readTolerance(const JsonField &expect, const std::string &key) {
    auto field = expect.find(key);
    if (field)
      field->require(field->number() >= 0, "a number of at least 0");
    return field ? field->number() : 0;
  }

  std::vector<Argument> readArguments(const JsonField &list) {
    return list.readItems([&](const JsonField &field) { return readArgument(field); });
  }

  Argument readArgument(const JsonField &field) {
    Argument argument;
    argument.name = field["name"].text();
    // The name also names the argument's file in an output folder.
    field["name"].require(!argument.name.empty() &&
                              argument.name.find_first_of({'/', '\0'}) == std::string::npos,
                          "a parameter's name");
    if (!names.insert(argument.name).second)
      field["name"].fail(fmt::format("two arguments are named '{}'", argument.name));
    if (auto divisibility = field.find("divisibility"))
      argument.divisibility = divisibility->integer(1, 1 << 30);
    argument.mayBeLarge = field.find("may_be_large") && field["may_be_large"].boolean();

    std::string type = field["type"].text();
    if (type == "constexpr") {
      argument.kind = Argument::Kind::Constexpr;
      argument.constant = field["value"].value.dump();
    } else if (type == "tuple") {
      argument.kind = Argument::Kind::Tuple;
      argument.items = readArguments(field["items"]);
    } else if (type.starts_with("tensordesc")) {
      argument.kind = Argument::Kind::Descriptor;
      readDescriptor(field, argument);
      readBuffer(field, argument);
    } else if (type.starts_with('*')) {
      argument.kind = Argument::Kind::Pointer;
      // `*k` marks a pointer to constant data.
      argument.type = readScalarType(field["type"], type.substr(type.starts_with("*k") ? 2 : 1));
      readBuffer(field, argument);
    } else {
      argument.type = readScalarType(field["type"], type);
      argument.bits = readScalarValue(field["value"], argument.type);
      if (!isFloat(argument.type))
        checkDivisible(field["value"], argument.bits, argument.divisibility);
    }
    return argument;
  }

  /// A broken promise to the compiler would show as a miscompile.
  static void checkDivisible(const JsonField &field, uint64_t value, unsigned divisibility) {
    field.require(value % divisibility == 0,
                  fmt::format("a multiple of the argument's divisibility, {}", divisibility));
  }

  void readBuffer(const JsonField &field, Argument &argument) {
    if (auto offset = field.find("offset")) {
      argument.offset = offset->integer();
      checkDivisible(*offset, argument.offset, argument.divisibility);
    }
    if (auto owner = field.find("view_of")) {
      if (field.find("data"))
        field.fail(R"(an argument has "data" or "view_of", not both)");
      if (field.find("unwritten"))
        field.fail(R"(only the argument that has "data" may have "unwritten")");
      argument.viewOf = owner->text();
      views.emplace_back(field, argument.offset);
      return;
    }
    if (auto unwritten = field.find("unwritten"))
      argument.unwritten = readRanges(*unwritten);
    inputs.push_back({field, resolve(field["data"]), argument.offset,
                      argument.unwritten.empty() ? 0 : argument.unwritten.back().end,
                      std::make_shared<Array>(Array{argument.type})});
    owners[argument.name] = argument.data = inputs.back().array;
  }

  /// A list of pairs, or the name of a file that holds them.
  std::vector<ByteRange> readRanges(const JsonField &field) const {
    std::vector<int64_t> ends;
    if (field.value.is_string()) {
      Array pairs = readNpy(resolve(field), ScalarType::I64);
      if (pairs.shape.size() != 2 || pairs.shape[1] != 2)
        field.fail(fmt::format("'{}' must have two columns", field.text()));
      for (size_t index = 0; index < pairs.size(); ++index)
        ends.push_back(static_cast<int64_t>(pairs.bitsAt(index)));
    } else {
      for (const JsonField &pair : field.items()) {
        pair.require(pair.items().size() == 2, "a start and an end");
        std::ranges::copy(pair.integers(), std::back_inserter(ends));
      }
    }
    if (!std::ranges::is_sorted(ends) || (!ends.empty() && ends[0] < 0))
      field.fail("the ranges must be in order, and must not overlap");
    std::vector<ByteRange> ranges;
    for (size_t index = 0; index < ends.size(); index += 2)
      appendRange(ranges,
                  {static_cast<uint64_t>(ends[index]), static_cast<uint64_t>(ends[index + 1])});
    return ranges;
  }

  void readInputs() {
    for (const Input &input : inputs) {
      *input.array = mapNpy(input.file, input.array->type);
      checkOffset(input.field, input.offset, *input.array);
      if (size_t size = input.array->bytes.size(); input.endOfUnwritten > size)
        input.field["unwritten"].fail(fmt::format("the buffer has only {} bytes", size));
    }
  }

  static void checkOffset(const JsonField &field, uint64_t offset, const Array &buffer) {
    if (offset > buffer.bytes.size())
      field["offset"].fail(fmt::format("the buffer has only {} bytes", buffer.bytes.size()));
  }

  const SharedArray &ownerNamed(const JsonField &field, const std::string &name) const {
    auto owner = owners.find(name);
    if (owner == owners.end())
      field.fail(fmt::format(R"(no argument named '{}' has "data")", name));
    return owner->second;
  }

  NamedArrays readResults(const JsonField &buffers, const auto &readArray) const {
    NamedArrays results;
    for (const auto &[name, field] : buffers.members()) {
      const Array &before = *ownerNamed(field, name);
      auto after = std::make_shared<Array>(readArray(resolve(field), before.type));
      if (after->size() != before.size())
        field.fail(fmt::format("'{}' has {} elements, but the argument's buffer has {}",
                               field.text(), after->size(), before.size()));
      results[name] = std::move(after);
    }
    return results;
  }

  Compiled readCompiled(const JsonField &field) const {
    Compiled compiled;
    for (const char *tool : {"triton", "llc", "ptxas"})
      if (auto version = field.find(tool))
        compiled.tools[tool] = version->text();
    if (auto warps = field.find("num_warps"))
      compiled.numWarps = warps->integer(1, 1024);
    if (auto ctas = field.find("num_ctas"))
      compiled.numCtas = ctas->integer(1, 1024);
    if (auto shared = field.find("shared"))
      compiled.sharedBytes = shared->integer(0, INT32_MAX);
    if (auto scratch = field.find("global_scratch_size"))
      compiled.globalScratchBytes = scratch->integer(0, INT32_MAX);
    if (auto scratch = field.find("profile_scratch_size"))
      compiled.profileScratchBytes = scratch->integer(0, INT32_MAX);
    if (auto maps = field.find("tensor_maps"))
      for (const JsonField &map : maps->items())
        compiled.tensorMaps.push_back({static_cast<unsigned>(map["swizzle"].integer(0, 128)),
                                       map["box"].integers(1, 1024),
                                       map.find("fp4_padded") && map["fp4_padded"].boolean()});
    for (const auto &[name, file] : field["stages"].members()) {
      std::optional<Stage> stage = parseStoredStage(name);
      if (!stage)
        file.fail("the stages are source, ttir, ttgir, llir and ptx");
      compiled.stages[*stage] = readText(file);
    }
    if (auto failure = field.find("failure"))
      compiled.failure = readFailure(*failure);
    return compiled;
  }

  static CompileFailure readFailure(const JsonField &field) {
    const auto &kinds = CompileFailure::kindNames;
    const auto *kind = std::ranges::find(kinds, field["kind"].text());
    field["kind"].require(kind != kinds.end(), R"("crash", "rejected" or "unreadable")");
    std::optional<Stage> stage = parseStage(field["stage"].text());
    field["stage"].require(stage.has_value(), "the name of a stage");
    CompileFailure failure{static_cast<CompileFailure::Kind>(kind - kinds.begin()), *stage,
                           field["pass"].text(), field["message"].text(), field["gist"].text()};
    if (auto where = field.find("where"))
      failure.where = {(*where)["file"].text(),
                       static_cast<int>((*where)["line"].integer(0, INT32_MAX))};
    return failure;
  }

  struct Input {
    JsonField field;
    fs::path file;
    uint64_t offset, endOfUnwritten;
    /// It has only its type until the file is read.
    std::shared_ptr<Array> array;
  };

  fs::path folder;
  std::vector<fs::path> &filesRead;
  std::vector<Input> inputs;
  std::set<std::string> names;
  NamedArrays owners;
  /// Checked last, since a view may come before its owner.
  std::vector<std::pair<JsonField, uint64_t>> views;
};

void findUnknownKeys(const JsonField::Json &json, const std::string &path,
                     const std::set<const JsonField::Json *> &known,
                     std::vector<std::string> &unknown) {
  if (!json.is_structured())
    return;
  for (const auto &[key, item] : json.items()) {
    std::string inner = json.is_array() ? fmt::format("{}[{}]", path, key)
                        : path.empty()  ? key
                                        : path + "." + key;
    // An option's or a constexpr's value is any JSON, and is taken whole.
    if (json.is_object() && !known.contains(&item))
      unknown.push_back(inner);
    else if (key != "options" && key != "environment" && key != "value")
      findUnknownKeys(item, inner, known, unknown);
  }
}

} // namespace

JsonField::Json readJsonFile(const std::string &file) {
  try {
    std::string text = readFileUpTo(file, maxJsonBytes);
    checkNesting(text, file, Grammar::Json);
    return JsonField::Json::parse(text);
  } catch (const Unsupported &error) {
    throw BadInput(error.place, error.cause);
  } catch (const JsonField::Json::exception &error) {
    // Drops the library's own error code.
    throw BadInput({file}, llvm::StringRef(error.what()).split("] ").second.str());
  }
}

Case readCase(const fs::path &folder, CaseSources *sources) {
  std::string file = folder / "case.json";
  JsonField::Json json = readJsonFile(file);
  std::vector<fs::path> files{file};
  std::set<const JsonField::Json *> known;
  Case kase = CaseReader(folder, files).read({json, file, &known});
  if (sources) {
    sources->files = std::move(files);
    findUnknownKeys(json, "", known, sources->unknownKeys);
  }
  kase.origin = file;
  return kase;
}

} // namespace trisect
