// The other end of worker/trisect_worker/protocol.py and report.py.
#include "compiler/drivers/Triton.h"

#include "compiler/drivers/Backtrace.h"
#include "compiler/drivers/Diagnostics.h"
#include "compiler/drivers/Llc.h"
#include "corpus/Variables.h"
#include "support/Pattern.h"

#include <nlohmann/json.hpp>

#include <csignal>

namespace trisect {
namespace {

using Json = nlohmann::json;
using Kind = CompileFailure::Kind;

Json valueOf(const Argument &argument) {
  if (argument.kind != Argument::Kind::Scalar)
    return argument.constant.empty() ? Json() : Json::parse(argument.constant);
  if (isFloat(argument.type))
    return formatOf(argument.type).decode(argument.bits);
  return isSignedInteger(argument.type) ? Json(signExtend(argument.bits, bitWidth(argument.type)))
                                        : Json(argument.bits);
}

Json describe(const std::vector<Argument> &arguments) {
  Json list = Json::array();
  for (const Argument &argument : arguments) {
    Json &entry = list.emplace_back();
    entry["name"] = argument.name;
    entry["type"] = argument.typeName();
    entry["divisibility"] = argument.divisibility;
    entry["is_small"] = argument.kind == Argument::Kind::Pointer && !argument.mayBeLarge;
    entry["value"] = valueOf(argument);
    entry["items"] = describe(argument.items);
  }
  return list;
}

const NamedText &inputOf(const Triton::Job &job) {
  return job.from ? job.kase.compiled.stages.at(*job.from) : *job.kase.python;
}

Json makeRequest(const Triton::Job &job, double seconds) {
  Json request;
  request["start"] = job.from ? nameOf(*job.from) : "python";
  request["text"] = inputOf(job).text;
  request["until"] = nameOf(job.until);
  const Target &target = targetNamed(job.target);
  request["target"] = {target.vendor.backend,
                       target.isAmd() ? Json(target.name) : Json(target.architecture),
                       target.warpSize};
  request["kernel"] = job.kase.kernel;
  request["arguments"] = describe(job.kase.arguments);
  request["seconds"] = seconds;
  request["environment"] = job.kase.environment;
  request["options"] = Json::object();
  for (const auto &[name, value] : job.kase.options)
    request["options"][name] = Json::parse(value);
  return request;
}

ProcessResult endingOf(const Json &report) {
  using Ending = ProcessResult::Ending;
  int signal = report["signal"];
  ProcessResult result{Ending::Exited, report["status"], "", report.value("errors", "")};
  if (signal)
    result = {signal == SIGALRM ? Ending::TimedOut : Ending::Signalled, signal, "", result.errors};
  return result;
}

Json ask(WorkerPool &workers, const Triton::Job &job, const Json &request) {
  Json report =
      Json::parse(workers.ask(request.dump(-1, ' ', false, Json::error_handler_t::replace)));
  requireHealthyMachine(endingOf(report), "Triton");
  if (report.contains("bad input"))
    throw BadInput({job.kase.origin}, report["bad input"]["message"]);
  if (report.contains("unsupported"))
    throw Unsupported({job.kase.origin}, report["unsupported"]["message"]);
  return report;
}

std::string fileName(Stage stage) { return fmt::format("kernel.{}", nameOf(stage)); }

/// The stages that the job kept and those that it made, with what a launch must know of them.
Compiled readCompiled(const Triton::Job &job, const Json &report) {
  bool lowers = job.from < Stage::Llir;
  Compiled compiled = lowers ? Compiled() : job.kase.compiled;
  compiled.tools = {{"triton", report["version"]}};
  compiled.stages.clear();
  for (const auto &[stage, ir] : job.kase.compiled.stages)
    if (stage <= job.from)
      compiled.stages[stage] = ir;
  for (const auto &[name, text] : report["stages"].items()) {
    Stage stage = parseStage(name).value();
    compiled.stages[stage] = {fileName(stage), text};
  }
  if (!lowers || !report.contains("launch"))
    return compiled;
  const Json &facts = report["launch"]["facts"];
  compiled.numWarps = facts["num_warps"];
  compiled.numCtas = facts["num_ctas"];
  compiled.globalScratchBytes = facts["scratch"];
  if (!facts["shared"].is_null())
    compiled.sharedBytes = facts["shared"].get<uint64_t>();
  for (const Json &map : facts["tensor_maps"])
    compiled.tensorMaps.push_back({map["swizzle"], map["box"], map.value("fp4_padded", false)});
  return compiled;
}

/// A kernel that calls libdevice, or that has PTX of its own, is no compiler's fault on AMD's GPUs.
bool isForAnotherVendor(const Triton::Job &job, const CompileFailure &failure) {
  static const Pattern ofAssembly("constraint|inline asm|invalid instruction");
  llvm::StringRef input = inputOf(job).text, said = failure.message;
  return targetNamed(job.target).isAmd() && failure.kind == Kind::Crash &&
         (said.contains("__nv_") || (failure.stage == Stage::Amdgcn &&
                                     input.contains("inline_asm") && ofAssembly.find(said)));
}

/// Triton lowers such a kernel to a trap, which never runs, since its launcher refuses it.
std::optional<CompileFailure> checkTensorMemory(const Triton::Job &job, const Json &report) {
  unsigned columns = report.value("/launch/facts/tensor_memory"_json_pointer, 0U);
  unsigned most = targetNamed(job.target).tensorMemoryColumns;
  if (most == 0 || columns <= most)
    return std::nullopt;
  return CompileFailure{
      Kind::Rejected, Stage::Gpu, frontEndPass,
      fmt::format("the kernel needs {} columns of tensor memory, and may have no more than {}",
                  columns, most),
      "out of tensor memory"};
}

std::optional<CompileFailure> readFailure(const Triton::Job &job, const Json &report) {
  if (report.contains("done"))
    return checkTensorMemory(job, report);
  bool raised = report.contains("exception"), parsing = report["making"] == "parse";
  Stage stage = parsing ? *job.from : parseStage(report["making"].get<std::string>()).value();
  ProcessResult ending = endingOf(report);
  CompileFailure failure = diagnoseCrash(ending, stage, "");
  bool printedCause = failure.message != ending.describeEnding();
  if (raised && (!printedCause || stage == Stage::Source) && !parsing) {
    std::string said = report["exception"]["message"];
    // A front end that fails its verifier raises an error that says nothing.
    if (!printedCause || report["exception"]["line"] != 0) {
      failure.message = said;
      failure.gist = gistOf(said);
      if (int line = report["exception"]["line"]; line && !job.from)
        failure.where = {"kernel.py", line};
    }
  }
  // A parser of old says only that it failed.
  if (raised && parsing && !printedCause) {
    failure.message =
        "Triton can't parse this: " + report["exception"]["message"].get<std::string>();
    failure.gist = gistOf(failure.message);
  }
  if (job.kase.python && failure.where.file == "kernel.py")
    failure.where.file = job.kase.python->name;

  std::string codegenPass(targetNamed(job.target).vendor.codegenPass);
  if (parsing && !raised) {
    // Whatever the text, a parser or verifier must refuse it and not abort.
    failure.pass = frontEndPass;
    failure.lastGoodIr = inputOf(job);
  } else if (parsing ||
             (job.from == Stage::Llir && failure.message.starts_with("failed to parse"))) {
    static const Pattern line("kernel\\.(source|ttir|ttgir)\"?:([0-9]+)");
    auto found = line.find(ending.errors);
    failure.kind = Kind::Unreadable;
    failure.where = {inputOf(job).name, found ? std::stoi((*found)[2].str()) : 0};
    failure.pass = parsing ? frontEndPass : codegenPass;
  } else if (stage == Stage::Source) {
    failure.kind = raised ? Kind::Rejected : Kind::Crash;
    failure.pass = frontEndPass;
  } else {
    failure.pass = stage > Stage::Llir ? codegenPass : fmt::format("make_{}", nameOf(stage));
  }
  if (isForAnotherVendor(job, failure))
    failure.kind = Kind::Rejected;
  return failure;
}

void readSettings(CompileResult &result, const Triton::Job &job, const Json &settings) {
  result.unusedOptions = settings["unused_options"];
  result.unusedVariables = settings["unused_variables"];
  for (const auto &[name, value] : settings["variables"].items())
    if (changesCompiledCode(name, targetNamed(job.target)) && !job.kase.environment.contains(name))
      result.inheritedVariables[name] = value;
}

IrForm formOf(llvm::StringRef text) {
  if (text.starts_with("; ModuleID"))
    return IrForm::Llvm;
  return text.contains(" llvm.func ") ? IrForm::HalfLowered : IrForm::Tile;
}

/// Gives a crash the pass that a run of single passes never got to the end of, and its input.
void blamePass(CompileFailure &failure, const Json &report) {
  const Json &passes = report["passes"];
  if (passes.empty() || passes.back().contains("text") ||
      passes.back()["stage"] != nameOf(failure.stage))
    return;
  failure.pass = passes.back()["name"];
  if (passes.size() > 1 && passes[passes.size() - 2].contains("text")) {
    std::string text = passes[passes.size() - 2]["text"];
    const char *ending = formOf(text) == IrForm::Llvm ? "ll" : "mlir";
    failure.lastGoodIr = {fmt::format("before-{}.{}", failure.pass, ending), std::move(text)};
  }
}

} // namespace

Triton::Triton(const Command &python) : workers(python), seconds(python.limits.seconds) {}

Triton::Output Triton::compile(const Job &job, bool findsPtxas) {
  Json request = makeRequest(job, seconds);
  request["finds_ptxas"] = findsPtxas;
  request["may_share"] = job.mayShare;
  Json report = ask(workers, job, request);
  request["may_share"] = false;
  Output output{{readCompiled(job, report), job.target, "", readFailure(job, report)}};
  std::map<Stage, NamedText> &stages = output.result.compiled.stages;
  std::optional<CompileFailure> &failure = output.result.failure;

  if (report.contains("settings"))
    readSettings(output.result, job, report["settings"]);
  if (!failure) {
    output.ptxas = report["done"]["ptxas"];
    if (job.from == Stage::Llir && stages.contains(Stage::Ptx))
      failure = checkIntrinsics(inputOf(job), stages[Stage::Ptx].text);
    if (failure)
      stages.erase(Stage::Ptx);
  } else if (failure->kind == Kind::Crash && failure->pass != frontEndPass) {
    failure->lastGoodIr = stages.rbegin()->second;
    if (failure->stage > Stage::Llir)
      return output;
    // Single passes are slower, so they are run only to learn which one fails.
    request["steps"] = true;
    request["until"] = nameOf(failure->stage);
    blamePass(*failure, ask(workers, job, request));
    request["dumps_llvm"] = true;
    if (failure->pass == optimisationPass)
      blamePass(*failure, ask(workers, job, request));
  }
  return output;
}

PassTrace Triton::trace(const Job &job, bool withLlvmPasses) {
  Json request = makeRequest(job, seconds);
  request["steps"] = true;
  request["dumps_llvm"] = withLlvmPasses;
  Json report = ask(workers, job, request);
  PassTrace trace{{}, readCompiled(job, report), readFailure(job, report)};
  if (trace.failure)
    blamePass(*trace.failure, report);
  for (const Json &pass : report["passes"]) {
    if (!pass.contains("text") || pass["stage"] != nameOf(job.until))
      continue;
    const auto &text = pass["text"].get_ref<const std::string &>();
    trace.snapshots.push_back({pass["name"], formOf(text), text});
  }
  // Before 3.0, the lowering is one call into C++.
  if (trace.snapshots.empty() && !trace.failure && job.until == Stage::Llir)
    trace.snapshots.push_back({"make_llir", IrForm::Llvm, report["stages"]["llir"]});
  return trace;
}

FinishedLowering Triton::finishLowering(const Job &job, size_t passesToRun) {
  // The passes that only tidy, by the functions that add them. Translation can need the last ones,
  // to be rid of dead casts and declarations, so they are taken back until it works.
  std::vector<std::string> skipped{"add_canonicalize_llvm_ir", "add_cse", "add_sccp",
                                   "add_canonicalizer", "add_symbol_dce"};
  Json request = makeRequest(job, seconds), report;
  request["steps"] = true;
  request["finish_after"] = passesToRun;
  for (;; skipped.pop_back()) {
    request["skipped"] = skipped;
    report = ask(workers, job, request);
    if (report.contains("done") || skipped.empty())
      break;
  }
  FinishedLowering finished{readCompiled(job, report), {}, readFailure(job, report)};
  for (size_t i = passesToRun; i < report["passes"].size(); ++i)
    finished.laterPasses.push_back(report["passes"][i]["name"]);
  return finished;
}

PassRun Triton::runPasses(const Job &job, const std::vector<size_t> &leftOut) {
  Json request = makeRequest(job, seconds);
  request["steps"] = true;
  request["left_out"] = leftOut;
  Json report = ask(workers, job, request);
  PassRun run{{readCompiled(job, report), job.target, "", readFailure(job, report)}};
  if (run.result.failure)
    blamePass(*run.result.failure, report);
  for (const Json &pass : report["passes"])
    if (pass["name"] != translationPass && pass["name"] != optimisationPass)
      run.passes.push_back({pass["name"], pass["pipeline"]});
  return run;
}

Series Triton::runNamedPasses(const Job &job, const NamedPasses &named) {
  constexpr std::array kinds{"before", "after", "only", "from"};
  Json request = makeRequest(job, seconds);
  request["steps"] = true;
  request["named"] = Json::array({kinds[static_cast<size_t>(named.kind)], named.passes});
  Json report = ask(workers, job, request);
  Series series{.compiled = readCompiled(job, report)};
  std::optional<CompileFailure> &failure = series.compiled.failure = readFailure(job, report);
  if (failure)
    blamePass(*failure, report);
  for (const Json &pass : report["passes"]) {
    if (!pass.contains("text"))
      continue;
    std::string name = pass["name"], text = pass["text"];
    IrForm form = formOf(text);
    Stage stage = parseStage(pass["stage"].get<std::string>()).value();
    series.snapshots.push_back(
        {form == IrForm::Tile ? std::min(stage, Stage::Ttgir) : Stage::Llir,
         {fmt::format("after-{}.{}", name, form == IrForm::Llvm ? "ll" : "mlir"), std::move(text)},
         name});
  }
  if (auto ptx = series.compiled.stages.find(Stage::Ptx); ptx != series.compiled.stages.end())
    series.snapshots.push_back({Stage::Ptx, ptx->second, nvidiaVendor.codegenPass});
  return series;
}

std::vector<std::string> Triton::pipeline(const Job &job) {
  Json request = makeRequest(job, seconds);
  request["steps"] = request["lists_passes"] = true;
  Json report = ask(workers, job, request);
  return report.contains("listed") ? report["listed"]["names"].get<std::vector<std::string>>()
                                   : std::vector<std::string>();
}

std::optional<std::string> Triton::reprint(const Job &job, MlirSyntax syntax) {
  Json request = makeRequest(job, seconds);
  request["prints"] = syntax == MlirSyntax::Generic ? "generic" : "custom";
  Json report = ask(workers, job, request);
  if (!report.contains("printed"))
    return std::nullopt;
  return report["printed"]["text"].get<std::string>();
}

std::map<uint32_t, AxisClaim> Triton::axisClaims(const Job &job) {
  Json request = makeRequest(job, seconds);
  request["reads_claims"] = true;
  Json report = ask(workers, job, request);
  std::map<uint32_t, AxisClaim> claims;
  for (const auto &[probe, lists] : report["claims"].items())
    claims[std::stoul(probe)] = {lists[0], lists[1], lists[2]};
  return claims;
}

bool Triton::hasOnlyKernels(const Job &job) {
  Json request = makeRequest(job, seconds);
  request["only_vets"] = true;
  return ask(workers, job, request).contains("only kernels");
}

std::string Triton::backtrace(const Job &job) {
  Json request = makeRequest(job, seconds);
  request["unwinds"] = true;
  Json report = ask(workers, job, request);
  std::vector<StackFrame> frames;
  for (const Json &frame : report["frames"])
    frames.push_back({frame[0], frame[1]});
  return describeStack(frames);
}

} // namespace trisect
