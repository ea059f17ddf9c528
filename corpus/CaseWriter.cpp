#include "corpus/Case.h"

#include <fmt/ranges.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Regex.h>
#include <nlohmann/json.hpp>

namespace trisect {
namespace {

using Json = nlohmann::ordered_json;

Json scalarValue(const Argument &argument) {
  if (isSignedInteger(argument.type))
    return signExtend(argument.bits, bitWidth(argument.type));
  if (!isFloat(argument.type))
    return argument.bits;
  double value = formatOf(argument.type).decode(argument.bits);
  return std::isfinite(value) ? Json(value) : Json(formatScalar(argument.type, argument.bits));
}

Json jsonOf(const CompileFailure &failure) {
  Json json{{"kind", CompileFailure::kindNames[static_cast<size_t>(failure.kind)]},
            {"stage", nameOf(failure.stage)},
            {"pass", failure.pass},
            {"message", failure.message},
            {"gist", failure.gist}};
  if (!failure.where.file.empty())
    json["where"] = {{"file", failure.where.file}, {"line", failure.where.line}};
  return json;
}

/// Writes the files that case.json names, while making their part of it.
class CaseWriter {
public:
  explicit CaseWriter(const fs::path &folder) : folder(folder) {}

  Json write(const Case &kase) const {
    Json json{{"format", caseFormatVersion}, {"kernel", kase.kernel}};
    if (kase.python)
      json["python"] = writeText("kernel.py", kase.python->text);
    json["target"] = kase.target;
    json["grid"] = kase.grid;
    json["options"] = Json::object();
    for (const auto &[name, value] : kase.options)
      json["options"][name] = Json::parse(value);
    json["args"] = writeArguments(kase.arguments);
    if (!kase.compiled.stages.empty() || kase.compiled.failure)
      json["compiled"] = writeCompiled(kase.compiled);
    if (kase.observed)
      json["observed"] = {{"device", kase.observed->device},
                          {"buffers", writeArrays("gpu", kase.observed->buffers)}};
    if (kase.expect)
      json["expect"] = {{"rtol", kase.expect->rtol},
                        {"atol", kase.expect->atol},
                        {"buffers", writeArrays("expect", kase.expect->buffers)}};
    return json;
  }

private:
  std::string writeText(std::string file, std::string_view text) const {
    writeFile(folder / file, text);
    return file;
  }

  std::string writeArray(std::string_view subfolder, std::string_view name,
                         const Array &array) const {
    std::string file = fmt::format("{}/{}.npy", subfolder, name);
    writeNpy(folder / file, array);
    return file;
  }

  Json writeArrays(std::string_view subfolder, const NamedArrays &arrays) const {
    Json json = Json::object();
    for (const auto &[name, array] : arrays)
      json[name] = writeArray(subfolder, name, *array);
    return json;
  }

  Json writeArguments(const std::vector<Argument> &arguments) const {
    Json list = Json::array();
    for (const Argument &argument : arguments)
      list.push_back(writeArgument(argument));
    return list;
  }

  Json writeArgument(const Argument &argument) const {
    Json json{{"name", argument.name}, {"type", argument.typeName()}};
    if (argument.kind == Argument::Kind::Scalar)
      json["value"] = scalarValue(argument);
    if (argument.kind == Argument::Kind::Constexpr)
      json["value"] = Json::parse(argument.constant);
    if (argument.kind == Argument::Kind::Tuple)
      json["items"] = writeArguments(argument.items);
    if (argument.divisibility > 1)
      json["divisibility"] = argument.divisibility;
    if (argument.data)
      json["data"] = writeArray("inputs", argument.name, *argument.data);
    else if (argument.addressesBuffer())
      json["view_of"] = argument.viewOf;
    if (argument.offset)
      json["offset"] = argument.offset;
    if (argument.kind == Argument::Kind::Descriptor) {
      json["shape"] = argument.descriptor.shape;
      json["strides"] = argument.descriptor.strides;
      json["padding"] = argument.descriptor.padsWithNan ? "nan" : "zero";
    }
    return json;
  }

  Json writeCompiled(const Compiled &compiled) const {
    Json json = Json::object();
    for (const auto &[tool, version] : compiled.tools)
      json[tool] = version;
    if (compiled.numWarps)
      json["num_warps"] = compiled.numWarps;
    if (compiled.numCtas > 1)
      json["num_ctas"] = compiled.numCtas;
    if (compiled.sharedBytes)
      json["shared"] = *compiled.sharedBytes;
    json["global_scratch_size"] = compiled.globalScratchBytes;
    for (const TensorMapLayout &map : compiled.tensorMaps)
      json["tensor_maps"].push_back({{"swizzle", map.swizzleBytes}, {"box", map.box}});
    json["stages"] = Json::object();
    for (const auto &[stage, ir] : compiled.stages) {
      std::string name(nameOf(stage));
      json["stages"][name] = writeText("kernel." + name, ir.text);
    }
    if (compiled.failure)
      json["failure"] = jsonOf(*compiled.failure);
    return json;
  }

  fs::path folder;
};

} // namespace

void writeCase(const fs::path &folder, const Case &kase) {
  if (!llvm::json::isUTF8(kase.kernel))
    throw BadInput({kase.origin}, "the kernel's name is not UTF-8, so no case.json can hold it");
  // What a tool said as it failed may be any bytes.
  writeFile(folder / "case.json",
            CaseWriter(folder).write(kase).dump(1, ' ', false, Json::error_handler_t::replace) +
                "\n");
}

std::vector<fs::path> entriesOfCase(const fs::path &folder) {
  static const llvm::Regex ours(
      fmt::format(R"(^(case\.json|inputs|gpu|expect|report\.md|repro\.py|kernel\.(py|{})|)"
                  R"((repro|after|before(-.*)?)\.(mlir|ll))$)",
                  fmt::join(stageNames, "|")));
  std::vector<fs::path> entries;
  std::error_code missing;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, missing))
    if (std::string name = entry.path().filename(); ours.match(name))
      entries.insert(name == "case.json" ? entries.begin() : entries.end(), entry);
  return entries;
}

} // namespace trisect
