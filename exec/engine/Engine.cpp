#include "exec/engine/Engine.h"

#include "exec/simt/Simt.h"
#include "exec/simt/Trace.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"
#include "exec/tile/Trace.h"

namespace trisect {

Chip chipFor(const Case &kase) {
  std::optional<Chip> observed = kase.observed ? chipOfDevice(kase.observed->device) : std::nullopt;
  return observed.value_or(kase.targetModel().tensorCores);
}

const NamedText &textOf(const Case &kase, Stage stage) {
  auto text = kase.compiled.stages.find(stage);
  if (text == kase.compiled.stages.end())
    throw BadInput({kase.origin},
                   fmt::format("the case has no {} stage; --triton makes it", nameOf(stage)));
  return text->second;
}

std::shared_ptr<const simt::Program> decodeForSimt(const Case &kase, Stage stage,
                                                   simt::Scrutiny scrutiny) {
  return simt::decode(stage, textOf(kase, stage), kase.kernel, kase.targetModel(), scrutiny);
}

std::optional<Fault> runStage(Stage stage, Launch &launch, const RunOptions &options) {
  if (isTileStage(stage))
    return tile::run(*tile::importModule(textOf(launch.kase, stage), launch.kase), launch, options);
  simt::Scrutiny scrutiny = options.checked ? simt::Scrutiny::Promises : simt::Scrutiny::None;
  return simt::run(*decodeForSimt(launch.kase, stage, scrutiny), launch, options);
}

Slice sliceStage(Stage stage, Launch &launch, const RunOptions &options,
                 const SliceRequest &request) {
  if (isTileStage(stage))
    return tile::slice(*tile::importModule(textOf(launch.kase, stage), launch.kase), launch,
                       options, request);
  return simt::slice(*decodeForSimt(launch.kase, stage, simt::Scrutiny::None), launch, options,
                     request);
}

NamedArrays takeBuffers(Launch &launch) {
  NamedArrays buffers;
  for (DeviceMemory::Buffer &buffer : launch.memory.buffers)
    if (!buffer.isScratch)
      buffers[buffer.name] = buffer.sharedContents();
  return buffers;
}

std::string describe(const Fault &fault) {
  const std::string &op = fault.culprit.site.op;
  return fmt::format("{}{}{} ({})", op, op.empty() ? "" : ": ", fault.message,
                     describe(fault.block, fault.culprit.thread, fault.culprit.cta));
}

} // namespace trisect
