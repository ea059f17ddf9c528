#include "oracle/Garbage.h"

namespace trisect {
namespace {

void flipUnwritten(Argument &argument) {
  if (argument.unwritten.empty())
    return;
  auto flipped = std::make_shared<Array>(*argument.data);
  for (ByteRange range : argument.unwritten)
    for (uint64_t at = range.begin; at < range.end; ++at)
      flipped->bytes[at] = ~flipped->bytes[at];
  argument.data = std::move(flipped);
}

} // namespace

bool readsUnwritten(const Launch &launch) {
  return std::ranges::any_of(launch.kase.passedArguments(), [&](const Argument *argument) {
    if (argument->unwritten.empty())
      return false;
    const ByteSet &read = launch.memory.find(argument->name)->read;
    if (read.empty())
      return false;
    ByteSet unwritten(argument->data->bytes.size());
    for (ByteRange range : argument->unwritten)
      unwritten.insert(range.begin, range.end - range.begin);
    return unwritten.overlaps(read);
  });
}

Case withOtherGarbage(Case kase) {
  forEachLeaf(kase.arguments, flipUnwritten);
  return kase;
}

NamedArrays withOwnGarbage(NamedArrays second, const NamedArrays &first, const Case &kase) {
  for (const Argument *argument : kase.passedArguments()) {
    if (argument->unwritten.empty())
      continue;
    const Bytes &garbage = argument->data->bytes;
    const Bytes &afterFirst = first.at(argument->name)->bytes;
    auto restored = std::make_shared<Array>(*second.at(argument->name));
    for (ByteRange range : argument->unwritten)
      for (uint64_t at = range.begin; at < range.end; ++at)
        if (afterFirst[at] == garbage[at] && restored->bytes[at] == ~garbage[at])
          restored->bytes[at] = garbage[at];
    second[argument->name] = std::move(restored);
  }
  return second;
}

} // namespace trisect
