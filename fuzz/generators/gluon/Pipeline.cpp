// Tiles go from global memory through a ring of buffers to a consumer. Trip k uses buffer k %
// stages, for the (k / stages)th time, and that count's parity is the phase of the buffer's
// mbarriers.
#include "fuzz/generators/gluon/Consumers.h"
#include "fuzz/generators/gluon/Themes.h"

namespace trisect::fuzz {
namespace {

/// How tiles reach shared memory.
enum class Feed { Tma, AsyncCopy, Stores };

constexpr const char *feedNames[] = {"TMA", "async copy", "stores"};

class Ring {
public:
  Ring(GluonWriter &gl, bool isSpecialised)
      : gl(gl), draft(gl.draft), random(gl.random), trips(random.between(1, 5)),
        stages(random.between(1, 3)), consumer(pickConsumer(gl, trips)), feed(pickFeed()),
        end(draft.addScalar("trips", trips)) {
    multicasts = feed == Feed::Tma && draft.ctas > 1 && !isSpecialised && !consumer->isForPairs &&
                 random.chance(60);
    consumer->lags =
        consumer->canLag && stages > 1 && !isSpecialised && !multicasts && random.chance(50);
    draft.cover(isSpecialised ? "specialised ring" : "ring", consumer->name,
                {fmt::format("stages {}", stages), feedNames[static_cast<size_t>(feed)],
                 consumer->lags ? "lagging" : "in step", multicasts ? "multicast" : "unicast",
                 fmt::format("of {}", nameOf(consumer->inputs[0].type))});
    draft.cover("feed", feedNames[static_cast<size_t>(feed)]);
    for (const Input &input : consumer->inputs)
      addLane(input);
    consumer->allocate();
    if (feed == Feed::Tma || isSpecialised)
      full = allocateBarriers("full", consumer->isForPairs);
    if (consumer->signals || isSpecialised)
      empty = allocateBarriers("empty");
  }

  /// The same warps fetch a few trips ahead of what they consume.
  void writeInOnePartition() {
    int64_t ahead = random.between(0, stages - 1 - consumer->lags);
    consumer->begin();
    for (int64_t trip = 0; trip < ahead; ++trip)
      fetchIfAny(std::to_string(trip));
    forEachTrip([&] {
      fetchIfAny(ahead ? fmt::format("(k + {})", ahead) : "k");
      if (feed == Feed::Tma)
        await(full, "k");
      else
        finishWrites(ahead);
      consume();
      if (consumer->signals)
        awaitIf(empty, consumer->lags ? "(k - 1)" : "k", consumer->lags ? "k > 0" : "");
      // Any CTA's next copy lands in all of them.
      if (multicasts)
        gl.awaitCluster();
    });
    if (consumer->signals && consumer->lags)
      await(empty, lastTrip());
    gl.store(consumer->end());
    invalidateBarriers();
  }

  void writeInTwoPartitions() {
    auto work = [&] {
      consumer->begin();
      forEachTrip([&] {
        await(full, "k");
        consume();
        if (!consumer->signals)
          gl.line("hopper.mbarrier.arrive({})", slot(empty, "k"));
        else if (!consumer->canLag)
          await(empty, "k");
      });
      if (consumer->signals)
        await(empty, lastTrip());
      gl.store(consumer->end());
    };
    auto bring = [&] {
      forEachTrip([&] {
        awaitIf(empty, fmt::format("(k - {})", stages), fmt::format("k >= {}", stages));
        fetch("k");
        if (feed == Feed::Tma)
          return;
        finishWrites(0);
        gl.line("hopper.mbarrier.arrive({})", slot(full, "k"));
      });
    };
    gl.specialise(work, feed == Feed::Tma ? random.pick({1, 1, 2}) : random.pick({2, 4}), bring);
    invalidateBarriers();
  }

private:
  /// The way of one input.
  struct Lane {
    Input input;
    Matrix matrix;
    std::string buffers, descriptor;
  };

  Feed pickFeed() {
    if (consumer->isForPairs || (draft.hasTma() && random.chance(65)))
      return Feed::Tma;
    // AMD's copy can't leave a lane idle, so a tile must give each of them 16 bytes.
    bool fillsLanes = std::ranges::all_of(consumer->inputs, [&](const Input &input) {
      return elementCount(input.shape) * byteSize(input.type) >= 16 * 64 * gl.warps;
    });
    bool canCopy = !draft.target().isAmd() || (draft.target().name == "gfx950" && fillsLanes);
    return canCopy && random.chance(60) ? Feed::AsyncCopy : Feed::Stores;
  }

  void addLane(const Input &input) {
    Lane lane{input, gl.addMatrix("in", input.type, input.shape, input.axis, trips, input.values)};
    std::string layout;
    if (feed == Feed::Tma || consumer->isAsync)
      layout = gl.pickCoreMatrices(input.type, input.shape, input.cluster);
    else if (feed == Feed::AsyncCopy)
      layout = gl.bindLayout(fmt::format(
          "gl.SwizzledSharedLayout({}, {}, {}, [1, 0]{})", 16 / byteSize(input.type),
          random.powerOfTwo(1, 4), random.powerOfTwo(1, 8), gl.clusterArgument(input.cluster)));
    else
      layout = gl.pickSharedLayout(input.shape, input.cluster);
    lane.buffers =
        gl.share("ring", fmt::format("gl.allocate_shared_memory({}, {}, {})", gluonName(input.type),
                                     listOf(withAxis(input.shape, 0, stages)), layout));
    if (feed == Feed::Tma) {
      // What lies beyond the end is filled with zeros.
      for (size_t axis = 0; axis < 2; ++axis)
        lane.matrix.shape[axis] -= random.chance(25) ? random.between(1, input.shape[axis] / 2) : 0;
      lane.descriptor = gl.describe(lane.matrix, layout);
    }
    lanes.push_back(std::move(lane));
  }

  std::string allocateBarriers(std::string_view stem, bool isForPairs = false) {
    return gl.allocateBarriers(stem, stages, "1", isForPairs);
  }

  void invalidateBarriers() {
    for (const std::string &barriers : {full, empty})
      for (int64_t index = 0; index < stages && !barriers.empty(); ++index)
        gl.line("hopper.mbarrier.invalidate({}.index({}))", barriers, index);
  }

  std::string lastTrip() const { return fmt::format("({} - 1)", end); }

  std::string slot(const std::string &ring, std::string_view trip) const {
    return fmt::format("{}.index({} % {})", ring, trip, stages);
  }

  void forEachTrip(const std::function<void()> &body) {
    gl.block(fmt::format("for k in range({}):", end), body);
  }

  void await(const std::string &barriers, std::string_view trip) {
    gl.line("hopper.mbarrier.wait({}, {} // {} % 2)", slot(barriers, trip), trip, stages);
  }

  void awaitIf(const std::string &barriers, std::string_view trip, std::string_view condition) {
    if (condition.empty())
      return await(barriers, trip);
    gl.block(fmt::format("if {}:", condition), [&] { await(barriers, trip); });
  }

  const char *copies() const {
    return draft.target().isAmd() ? "gl.amd.cdna4.async_copy" : "ampere.async_copy";
  }

  void fetchByTma(const std::string &trip, const std::string &predicate) {
    int64_t bytes = 0;
    for (const Lane &lane : lanes)
      bytes +=
          elementCount(lane.input.cluster.partOf(lane.input.shape)) * byteSize(lane.input.type);
    gl.line("hopper.mbarrier.expect({}, {}{})", slot(full, trip), bytes, predicate);
    for (const Lane &lane : lanes) {
      bool hasCopies = std::ranges::count(lane.input.cluster.bases, Shape{0, 0}) > 0;
      gl.line("hopper.tma.{}({}, {}, {}, {}{}{})", loadName(), lane.descriptor,
              lane.matrix.coordinates(trip), slot(full, trip), slot(lane.buffers, trip), predicate,
              multicasts && hasCopies ? ", multicast=True" : "");
    }
  }

  const char *loadName() const {
    return draft.has(Ability::ShortCopyNames) ? "async_load" : "async_copy_global_to_shared";
  }

  void fetchByThreads(const Lane &lane, const std::string &trip) {
    const Input &input = lane.input;
    int64_t bytes = draft.target().isAmd() ? 16 : random.pick({4, 8, 16, 16});
    std::string layout =
        gl.rowMajorLayout(input.shape, bytes / byteSize(input.type), input.cluster);
    std::string buffer = slot(lane.buffers, trip);
    if (feed == Feed::Stores)
      return gl.line("{}.store({})", buffer, gl.load(lane.matrix, trip, layout).name);
    std::string offsets = gl.offsets(lane.matrix, trip, layout);
    if (draft.target().isAmd() && random.chance(50))
      return gl.line("{}.buffer_load_to_shared({}, {}, {})", copies(), buffer, lane.matrix.buffer,
                     offsets);
    gl.line("{}.{}({}, {} + {})", copies(),
            draft.target().isAmd() ? "global_load_to_shared" : loadName(), buffer,
            lane.matrix.buffer, offsets);
  }

  void fetch(const std::string &trip) {
    if (feed == Feed::Tma)
      return fetchByTma(trip, "");
    for (const Lane &lane : lanes)
      fetchByThreads(lane, trip);
    commit();
  }

  void commit() {
    if (feed == Feed::AsyncCopy)
      gl.line("{}.commit_group()", copies());
  }

  void fetchIfAny(const std::string &trip) {
    std::string condition = fmt::format("{} < {}", trip, end);
    if (feed == Feed::Tma)
      return fetchByTma(trip, ", pred=" + condition);
    gl.block(fmt::format("if {}:", condition), [&] {
      for (const Lane &lane : lanes)
        fetchByThreads(lane, trip);
    });
    // Even if it is empty, so that a wait can count groups.
    commit();
  }

  /// Makes what threads have fetched fit to consume, but for the latest few trips'.
  void finishWrites(int64_t pending) {
    if (feed == Feed::AsyncCopy)
      gl.line("{}.wait_group({})", copies(), pending);
    if (consumer->isAsync)
      gl.line("hopper.fence_async_shared()");
  }

  void consume() {
    std::vector<std::string> tiles;
    for (const Lane &lane : lanes)
      tiles.push_back(gl.bind("tile", slot(lane.buffers, "k")));
    consumer->consume(tiles, consumer->signals ? slot(empty, "k") : "");
    // Threads may have read what TMA will overwrite.
    if (feed == Feed::Tma && !consumer->signals)
      gl.line("hopper.fence_async_shared()");
  }

  GluonWriter &gl;
  Draft &draft;
  Random &random;
  const int64_t trips, stages;
  const std::unique_ptr<Consumer> consumer;
  const Feed feed;
  /// The argument that holds `trips`.
  const std::string end;
  bool multicasts = false;
  std::vector<Lane> lanes;
  /// The mbarriers that say that a buffer has been filled, and that it has been read.
  std::string full, empty;
};

} // namespace

void writeRing(GluonWriter &gl) { Ring(gl, false).writeInOnePartition(); }

void writeSpecialisedRing(GluonWriter &gl) { Ring(gl, true).writeInTwoPartitions(); }

} // namespace trisect::fuzz
