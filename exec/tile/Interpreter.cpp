#include "exec/tile/Interpreter.h"

#include "corpus/Unwritten.h"
#include "exec/tile/Copies.h"
#include "exec/tile/HintReach.h"
#include "exec/tile/Overflow.h"
#include "exec/tile/Trace.h"
#include "exec/tile/machine/Frame.h"
#include "exec/tile/machine/Window.h"
#include "exec/tile/ops/Decoder.h"

namespace trisect::tile {
namespace {

ParameterType parameterTypeOf(const ValueType &type, const Place &kernel) {
  auto holding = [](ParameterType::Kind kind, ScalarType scalar) {
    return ParameterType{kind, byteSize(scalar),
                         isFloat(scalar) ? std::optional(scalar) : std::nullopt};
  };
  if (type.kind == ValueType::Kind::Descriptor)
    return {ParameterType::Kind::Descriptor};
  if (type.kind == ValueType::Kind::Pointer && type.shape.empty())
    return holding(ParameterType::Kind::Pointer, type.pointee);
  if (type.kind != ValueType::Kind::Number || !type.shape.empty())
    throw Unsupported(kernel, "a kernel parameter that is not a scalar, pointer or descriptor");
  return holding(isFloat(type.scalar) ? ParameterType::Kind::Float : ParameterType::Kind::Integer,
                 type.scalar);
}

std::vector<Tile> bindArguments(const Module &module, const Function &kernel,
                                const Launch &launch) {
  Place place{module.file, kernel.site.line};
  const std::vector<Value> &parameters = kernel.body.front().arguments;
  std::vector<ParameterType> types;
  for (Value parameter : parameters)
    types.push_back(parameterTypeOf(*parameter.type, place));

  std::vector<Tile> arguments;
  for (const ParameterValue &value : launch.bind(types, place)) {
    unsigned width = parameters[arguments.size()].type->width();
    if (value.tensorMap)
      storeTensorMap(*value.tensorMap, arguments.emplace_back());
    else
      arguments.emplace_back().setScalar(value.bits & lowBits(width));
  }
  return arguments;
}

bool flushesInLibrary(const Case &kase) {
  auto option = kase.options.find("enable_reflect_ftz");
  return option == kase.options.end() || option->second != "false";
}

/// A pass adds the wait that makes a product synchronous. From 3.5 on it comes before `ttgir`, so
/// it never sees Gluon, nor layout IR that is lowered as it is.
bool waitsForProducts(const Compiled &compiled) {
  auto has = [&](Stage stage) { return compiled.stages.contains(stage); };
  auto release = compiled.tools.find("triton");
  bool isOld = release != compiled.tools.end() &&
               (release->second.starts_with("3.3.") || release->second.starts_with("3.4."));
  return isOld || has(Stage::Ttir) || !(has(Stage::Source) || has(Stage::Llir));
}

class TileGrid final : public GridProgram {
public:
  TileGrid(const Module &module, Launch &launch, const RunOptions &options, bool isReference,
           std::optional<Watch> watch = {}, bool reportsResults = false,
           Instruments instruments = {})
      : launch(launch), kernel(findKernel(module, launch.kase.kernel)),
        code(Decoder::decode(module, kernel,
                             {isReference, launch.kase.targetModel(), options.chip,
                              watch.has_value(), reportsResults, launch.kase.fusesMultiplyAdd(),
                              std::move(instruments), launch.kase.maskedLoadsGiveZero,
                              flushesInLibrary(launch.kase),
                              waitsForProducts(launch.kase.compiled)})),
        run{code, options, bindArguments(module, kernel, launch)} {
    if (code.scratchBytes > 0) {
      auto bytes = static_cast<int64_t>(code.scratchBytes * launch.blockCount());
      run.scratchAddress =
          launch.memory.add("scratch for descriptors",
                            std::make_shared<Array>(Array::zeros(ScalarType::U8, {bytes})), true);
    }
    run.grid = launch.kase.grid;
    run.watch = watch;
    if (isReference)
      run.bounds = &bounds.emplace(launch.memory);
  }

  bool communicates() const override { return code.communicates; }
  std::unique_ptr<BlockRunner> makeRunner(MemoryPort &port) override {
    return std::make_unique<Frame>(run, port);
  }
  void restart() override {
    if (bounds)
      bounds.emplace(launch.memory);
    if (unwritten)
      unwritten.emplace(launch);
    run.mostSteps = 0;
    run.falseHint.reset();
    run.blockOfFalseHint = UINT64_MAX;
    run.sawOpenBranch = false;
  }

  std::optional<Fault> runAll() { return runGrid(*this, run.grid, launch.memory, run.options); }
  /// The same, and a checked run also looks for races in global memory. It may run a block twice.
  std::optional<Fault> runAndFindRaces() {
    if (!run.options.checked)
      return runAll();
    ordering::RaceFinder races(
        ordering::Positions::Elements,
        [&](uint32_t site) -> const Site & { return code.instructions[site].site; }, launch.memory,
        run.options);
    run.races = &races;
    std::optional<Fault> fault = races.run(*this, run.grid);
    run.races = nullptr;
    return fault;
  }

  Launch &launch;
  const Function &kernel;
  Code code;
  Run run;
  std::optional<MemoryBounds> bounds;
  std::optional<UnwrittenBytes> unwritten;
};

void explainOverflow(const Module &module, const Case &kase, RunOptions options, Fault &fault) {
  Launch launch(kase);
  OverflowSearch search(fault, launch.memory);
  options.checked = false;
  std::optional<Fault> again =
      TileGrid(module, launch, options, false, std::nullopt, false, search.instruments()).runAll();
  if (again && again->block == fault.block && again->message == fault.message)
    search.explain();
}

} // namespace

const Function &findKernel(const Module &module, std::string_view name) {
  if (auto named = module.functions.find(name);
      named != module.functions.end() && !named->second.body.empty())
    return named->second;
  std::vector<const Function *> kernels;
  for (const auto &[symbol, function] : module.functions)
    if (function.isPublic && !function.body.empty())
      kernels.push_back(&function);
  if (kernels.size() != 1)
    throw BadInput({module.file}, fmt::format("there is no kernel named '{}', and there are {} "
                                              "others to choose from",
                                              name, kernels.size()));
  return *kernels.front();
}

std::optional<Fault> run(const Module &module, Launch &launch, const RunOptions &options) {
  return TileGrid(module, launch, options, false).runAndFindRaces();
}

std::optional<Fingerprint> fingerprintOf(const Module &module, Launch &launch,
                                         const RunOptions &options) {
  return fingerprintOf(module, TileGrid(module, launch, options, false).kernel);
}

Slice slice(const Module &module, Launch &launch, const RunOptions &options,
            const SliceRequest &request) {
  auto run = [&](const RunOptions &how) { TileGrid(module, launch, how, false).runAll(); };
  return sliceGrid(launch, options, request, run, [&](const RunOptions &how, Dim3 writer) {
    TileGrid grid(module, launch, how, false, Watch{request, writer});
    grid.runAll();
    return std::move(grid.run.slice);
  });
}

BoundedSlice boundedSlice(const Module &module, Launch &launch, RunOptions options,
                          uint64_t address, unsigned bytes) {
  options.jobs = 1;
  // Ranges are followed even when nothing is wrong, so that must fit in less memory.
  TileGrid grid(module, launch, options, true,
                Watch{{address, bytes, maxSliceValues / 8}, std::nullopt, true});
  BoundedSlice traced;
  grid.run.onOpenBranch = [&](const Frame &frame) {
    if (!traced.openBranch)
      traced.openBranch = frame.instruction().site;
  };
  size_t buffer = DeviceMemory::locate(address).buffer;
  grid.run.onWrite = [&](const Frame &frame, const Access &access) {
    for (size_t i = 0; !traced.openAccess && i < access.addresses.size(); ++i)
      if ((access.isOpen(i) || access.addresses.isLoose(i)) &&
          DeviceMemory::locate(access.addresses.bits[i]).buffer == buffer)
        traced.openAccess = frame.instruction().site;
  };
  grid.runAll();
  traced.values = std::move(grid.run.slice.values);
  return traced;
}

std::vector<Writer> writersOf(const Module &module, Launch &launch, RunOptions options,
                              size_t buffer) {
  options.jobs = 1;
  TileGrid grid(module, launch, options, false);
  const Array &contents = launch.memory.buffers[buffer].contents();
  std::vector<Writer> writers(contents.size());
  grid.run.onWrite = [&](const Frame &frame, const Access &access) {
    for (uint32_t i = 0; i < access.addresses.size(); ++i) {
      DeviceMemory::Location at = DeviceMemory::locate(access.addresses.bits[i]);
      if (at.buffer != buffer || at.offset >= contents.bytes.size())
        continue;
      Writer &writer = writers[at.offset / byteSize(contents.type)];
      if (access.isActive(i) || writer.line == 0)
        writer = {frame.instruction().site.line, i, frame.blockIndex};
    }
  };
  grid.runAll();
  return writers;
}

Results resultsOf(const Module &module, Launch &launch, RunOptions options, Dim3 block) {
  constexpr size_t maxElements = 4'000'000;
  options.jobs = 1;
  TileGrid grid(module, launch, options, true, std::nullopt, true);
  Results results;
  size_t elements = 0;
  grid.run.onResult = [&](const Frame &frame, const Operation &op, size_t index, const Tile &tile) {
    if (frame.blockIndex != block)
      return;
    elements += tile.size();
    results.isWhole &= frame.isOnOnlyPath() && elements <= maxElements;
    if (!results.isWhole)
      return;
    Tile &kept = results.made.emplace_back(&op, index, tile).tile;
    kept.sums = {};
  };
  results.isWhole &= !grid.runAll();
  return results;
}

bool falseHintMatters(const Module &module, const Case &kase, const RunOptions &options) {
  Launch launch(kase);
  TileGrid grid(module, launch, options, false, std::nullopt, false, followFalseHints());
  return grid.runAll().has_value();
}

BoundedRun runBounded(const Module &module, Launch &launch, const RunOptions &options,
                      bool contrary) {
  bool followsUnwritten = options.checked && hasUnwritten(launch.kase);
  TileGrid grid(module, launch, options, true, std::nullopt, false,
                followsUnwritten ? tellCopiesApart() : Instruments());
  if (followsUnwritten)
    grid.run.unwritten = &grid.unwritten.emplace(launch);
  grid.run.contrary = contrary;
  BoundedRun result{grid.runAndFindRaces()};
  result.falseHint = grid.run.falseHint;
  if (result.fault && result.fault->kind == FaultKind::Memory && !result.fault->other)
    explainOverflow(module, launch.kase, options, *result.fault);
  result.steps = grid.run.mostSteps;
  // Where blocks meet, the reference lets pass some races that a later stage must account for.
  if (!launch.memory.blocksMayMeet)
    result.fingerprint = fingerprintOf(module, grid.kernel);
  result.communicates = grid.communicates();
  result.hasOpenBranch = grid.run.sawOpenBranch;
  result.missesWrites = grid.bounds->missesWrites;
  for (size_t buffer = 0; buffer < launch.memory.buffers.size(); ++buffer) {
    result.bounds.push_back(grid.bounds->release(buffer));
    result.sets.push_back(grid.bounds->sets.release(buffer));
  }
  if (followsUnwritten && grid.unwritten->wereCopied)
    for (const std::unique_ptr<BufferBounds> &bounds : result.bounds)
      result.copies.push_back(findCopies(*grid.unwritten, result.copies.size(), bounds.get()));
  return result;
}

} // namespace trisect::tile
