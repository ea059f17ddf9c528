#include "exec/ordering/RaceFinder.h"

#include "exec/ordering/Inspector.h"

namespace trisect::ordering {
namespace {

/// A block hands its footprints over early when it has this many, which take 6 MiB.
constexpr size_t maxFootprints = 1 << 18;
constexpr uint32_t maxFootprintBytes = 1 << 30;

/// Beside a run of so many, it costs nothing to run one of them twice.
constexpr uint64_t manyBlocks = 1 << 15;

} // namespace

BlockWatch::BlockWatch(RaceFinder &finder, Screen &screen, std::unique_ptr<Inspector> inspector)
    : finder(finder), screen(screen), inspector(std::move(inspector)) {}

BlockWatch::~BlockWatch() = default;

void BlockWatch::start(Dim3 block, WarpClocks *clocks) {
  if (inspector)
    inspector->start(block, *clocks);
}

void BlockWatch::end() { screen.addBlock(footprints, std::exchange(isWhole, true)); }

/// Two stretches give each byte to the same position if their units are as large, and position 0
/// would be at the same address in both. Addresses leave the top bits free for the rest.
uint64_t BlockWatch::ownerOf(const GlobalAccess &access, const Stretch &stretch) const {
  const RaceOptions &options = finder.options.races;
  bool areElements = finder.positions == Positions::Elements;
  if (access.channel != Channel::Direct || (areElements && options.survey))
    return Footprint::nobody;
  if (areElements && !options.guessesThreads)
    return access.warp + 1;
  uint64_t origin = stretch.address - uint64_t{stretch.position} * stretch.size;
  return origin ^ uint64_t{areElements ? access.warp : 0} << 52 ^ uint64_t { stretch.size } << 58;
}

void BlockWatch::note(const GlobalAccess &access, const Stretch &stretch) {
  Footprint footprint{stretch.address, ownerOf(access, stretch), stretch.size * stretch.count,
                      access.kind != GlobalAccess::Kind::Read, spansBlocks(access.order.scope)};
  Footprint *last = footprints.empty() ? nullptr : &footprints.back();
  if (last && last->address + last->size == footprint.address && last->owner == footprint.owner &&
      last->writes == footprint.writes && last->isAtomic == footprint.isAtomic &&
      last->size < maxFootprintBytes) {
    last->size += footprint.size;
  } else {
    if (footprints.size() == maxFootprints) {
      isWhole = false;
      screen.addBlock(footprints, isWhole);
    }
    footprints.push_back(footprint);
  }
  if (inspector)
    inspector->inspect(access, stretch);
}

void BlockWatch::finish(unsigned warp) {
  if (inspector)
    inspector->finish(warp);
}

void BlockWatch::fence(unsigned warp, MemoryOrder order) {
  if (inspector)
    inspector->fence(warp, order);
}

void BlockWatch::exchange(unsigned partition) {
  if (inspector)
    inspector->exchange(partition);
}

/// Hears of it when `runGrid` starts again by itself.
class RaceFinder::WatchedGrid final : public GridProgram {
public:
  WatchedGrid(RaceFinder &finder, GridProgram &inner) : finder(finder), inner(inner) {}

  bool communicates() const override {
    return inner.communicates() || !finder.known.betweenBlocks.empty();
  }
  std::unique_ptr<BlockRunner> makeRunner(MemoryPort &port) override {
    return inner.makeRunner(port);
  }
  void restart() override {
    finder.endRun();
    inner.restart();
  }

private:
  RaceFinder &finder;
  GridProgram &inner;
};

RaceFinder::RaceFinder(Positions positions, std::function<const Site &(uint32_t)> siteOf,
                       DeviceMemory &memory, const RunOptions &options)
    : positions(positions), siteOf(std::move(siteOf)), memory(memory), options(options) {}

RaceFinder::~RaceFinder() = default;

BlockWatch &RaceFinder::watch(const MemoryPort &port) {
  std::lock_guard lock(mutex);
  Worker &worker = workers.try_emplace(&port, Worker{Screen(guesses)}).first->second;
  if (known.withinBlocks.empty() && known.betweenBlocks.empty())
    return watches.emplace_back(*this, worker.screen, nullptr);
  if (!worker.ledger)
    worker.ledger = std::make_unique<Ledger>();
  return watches.emplace_back(*this, worker.screen,
                              std::make_unique<Inspector>(*this, *worker.ledger));
}

/// If so, and no access is asynchronous, a history could find no race to report.
bool RaceFinder::isAllExcused() const {
  const Excuses *excuses = options.races.excuses;
  if (!excuses || !known.betweenBlocks.empty())
    return false;
  AddressSet open, rest;
  open.insertDifference(known.withinBlocks, excuses->withinBlocks);
  rest.insertDifference(open, excuses->anywhere);
  return rest.empty();
}

/// Returns whether the run may have touched contested bytes of which it kept no history.
bool RaceFinder::endRun() {
  // A fault leaves blocks that have not ended.
  for (BlockWatch &watch : watches)
    watch.end();
  watches.clear();
  if (workers.empty())
    return false;
  Screen all = std::move(workers.begin()->second.screen);
  workers.erase(workers.begin());
  for (auto &[port, worker] : workers)
    all.merge(worker.screen);
  workers.clear();
  if (all.guessedWrong()) {
    guesses = false;
    return true;
  }
  if (options.races.survey)
    options.races.survey->atomicallyWritten.insert(all.atomicallyWritten());
  return all.conclude(known) && (all.hasOwnerless() || !isAllExcused());
}

std::optional<Fault> RaceFinder::run(GridProgram &program, Dim3 grid) {
  RunOptions how = options;
  if (options.races.survey)
    how.jobs = 1;
  guesses = !program.communicates() && !options.races.survey;
  BlockSet whole(grid);
  const BlockSet &blocks = options.blocks ? *options.blocks : whole;
  if (guesses && options.order == BlockOrder::Forward && blocks.size() >= manyBlocks) {
    // If blocks race within themselves, then mostly the first does.
    BlockSet first(grid, blocks[0]);
    RunOptions probe = how;
    probe.blocks = &first;
    std::optional<Fault> fault = runUntilSettled(program, grid, probe);
    if (fault && fault->kind == FaultKind::Race)
      return fault;
    known = {};
    memory.reset();
    program.restart();
  }
  return runUntilSettled(program, grid, how);
}

std::optional<Fault> RaceFinder::runUntilSettled(GridProgram &program, Dim3 grid,
                                                 const RunOptions &how) {
  WatchedGrid watched(*this, program);
  for (;;) {
    std::optional<Fault> fault = runGrid(watched, grid, memory, how);
    // Running out of steps takes long enough once.
    if (!endRun() || (fault && fault->kind == FaultKind::StepLimit))
      return fault;
    memory.reset();
    program.restart();
  }
}

} // namespace trisect::ordering
