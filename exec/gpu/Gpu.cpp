#include "exec/gpu/Gpu.h"

#include "compiler/ptx/Parser.h"
#include "exec/ClusterShape.h"
#include "exec/gpu/DriverProcess.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace trisect {
namespace {

const ptx::Function &findKernel(const ptx::Module &module, const Case &kase,
                                const std::string &file) {
  std::vector<const ptx::Function *> kernels;
  for (const ptx::Function &function : module.functions) {
    if (function.isKernel && function.name == kase.kernel)
      return function;
    if (function.isKernel)
      kernels.push_back(&function);
  }
  // Triton 2 adds a suffix to the name.
  if (kernels.size() != 1)
    throw BadInput({file}, fmt::format("there is no kernel named '{}'", kase.kernel));
  return *kernels.front();
}

std::vector<ParameterType> parameterTypes(const ptx::Function &kernel) {
  constexpr unsigned descriptorBytes = 128;
  std::vector<ParameterType> types;
  for (const ptx::Variable &parameter : kernel.parameters) {
    unsigned bits = 0;
    llvm::StringRef(parameter.type).drop_front().getAsInteger(10, bits);
    auto bytes = static_cast<unsigned>(bits / 8 * parameter.elements);
    types.push_back(
        {bytes == descriptorBytes ? ParameterType::Kind::Descriptor : ParameterType::Kind::Untyped,
         bytes});
  }
  return types;
}

std::optional<Dim3> requiredCluster(const ptx::Function &kernel) {
  for (const auto &[name, numbers] : kernel.directives)
    if (name == "reqnctapercluster")
      return dimsOf(numbers);
  return std::nullopt;
}

unsigned sharedBytesOf(const Case &kase, const ptx::Module &module) {
  auto isDynamic = [](const ptx::Variable &each) {
    return each.space == "shared" && !each.elements;
  };
  if (!kase.compiled.sharedBytes && std::ranges::any_of(module.variables, isDynamic))
    throw BadInput({kase.origin}, "a GPU launch needs compiled.shared, the bytes of shared memory");
  return kase.compiled.sharedBytes.value_or(0);
}

} // namespace

GpuRun runOnGpu(const Case &kase, const std::string &cubin, const GpuOptions &options) {
  auto stage = kase.compiled.stages.find(Stage::Ptx);
  if (stage == kase.compiled.stages.end())
    throw BadInput({kase.origin}, "a GPU launch needs the ptx stage, which this case lacks");
  const NamedText &text = stage->second;
  ptx::Module module = ptx::parseModule(text.text, text.name);
  const ptx::Function &kernel = findKernel(module, kase, text.name);
  unsigned sharedBytes = sharedBytesOf(kase, module);
  Launch launch(kase);
  KernelCall call{cubin.empty() ? text.text : cubin,
                  std::string(kernel.name),
                  kase.grid,
                  kase.targetModel().warpSize * kase.numWarps(),
                  sharedBytes,
                  launch.bind(parameterTypes(kernel), {text.name, kernel.line})};
  call.cluster = clusterShape(kase, requiredCluster(kernel), {text.name, kernel.line});
  for (const DeviceMemory::Buffer &buffer : launch.memory.buffers)
    call.buffers.emplace_back(buffer.initial->bytes.begin(), buffer.initial->bytes.end());

  GpuRun run = callDriver(options, &call);
  if (run.outcome != GpuRun::Outcome::Finished)
    return run;
  for (auto [buffer, bytes] : llvm::zip(launch.memory.buffers, call.buffers)) {
    std::ranges::copy(std::exchange(bytes, {}), buffer.edit().bytes.begin());
    if (!buffer.isScratch)
      run.buffers[buffer.name] = buffer.sharedContents();
  }
  return run;
}

GpuRun findGpu(const GpuOptions &options) { return callDriver(options, nullptr); }

} // namespace trisect
