// Tells the search for races of each access that GlobalMemory makes.
#include "exec/tile/machine/Frame.h"

namespace trisect::tile {
namespace {

using Kind = ordering::GlobalAccess::Kind;

bool hasOneAddress(const Access &access) {
  std::optional<uint64_t> address;
  for (size_t i = 0; i < access.addresses.size(); ++i) {
    if (!access.isActive(i))
      continue;
    if (address && *address != access.addresses.bits[i])
      return false;
    address = access.addresses.bits[i];
  }
  return true;
}

} // namespace

void GlobalMemory::beginWatch(Kind kind, const Access &access) {
  if (!frame.watch)
    return;
  const Manner &manner = frame.instruction().manner;
  watched = {.kind = kind,
             .site = frame.here() - 1,
             .warp = frame.partition(),
             .order = manner.order,
             .channel = manner.channel,
             .barrier = landing.first,
             .phase = landing.second,
             .polls = manner.polls,
             .isBroadcast = access.addresses.size() == 1,
             .isScalar = frame.watch->isPrecise() && hasOneAddress(access)};
  // A reduction through a descriptor names no order, and is relaxed.
  if (kind == Kind::Update && !watched.order.isStrong())
    watched.order.scope = ordering::Scope::Gpu;
  if (watched.order.scope == ordering::Scope::Block)
    ClusterSurvey::noteAtomicInCta(frame);
}

void GlobalMemory::watch(const Access &access, Span span, const std::byte *memory,
                         const uint64_t *written) {
  if (!frame.watch)
    return;
  // A tile's size is a power of two, so this tells apart the elements of tiles of different sizes.
  auto position = static_cast<uint32_t>(access.addresses.size() + span.first);
  // The same goes for the elements of a tile that has been transposed.
  position += std::bit_width(access.transposedWidth) << 26;
  ordering::Stretch stretch{access.addresses.bits[span.first], position, byteSize(access.type),
                            span.count, memory};
  if (written && frame.watch->isPrecise()) {
    staged.resize(size_t{stretch.size} * span.count);
    storageOf(access.type).write(written, staged.data(), span.count);
    stretch.after = staged.data();
  }
  frame.watch->note(watched, stretch);
}

void GlobalMemory::endWatch(const Access &access, bool isSilent) {
  if (!frame.watch || !watched.order.isStrong())
    return;
  frame.watch->finish(watched.warp);
  // Blocks that run backward mostly wait for one that starts later. They then go on from its first
  // release that will do, rather than from its last.
  if (watched.order.releases && watched.isBroadcast && frame.watch->isPrecise() &&
      frame.run.options.order == BlockOrder::Backward)
    frame.giveWay();
  // A scalar flag may also hand shared memory from one partition to another.
  if (frame.runningPartitions() == 1 || !watched.isBroadcast || !access.isActive(0))
    return;
  uint64_t flag = access.addresses.bits[0];
  if (watched.kind != Kind::Write)
    frame.ordering->readFlag(watched.warp, 1, watched.order, flag);
  if (watched.kind != Kind::Read && !isSilent)
    frame.ordering->writeFlag(watched.warp, 1, watched.order, flag, watched.kind == Kind::Update);
}

} // namespace trisect::tile
