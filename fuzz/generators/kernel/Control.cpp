// Loops and branches.
#include "fuzz/generators/kernel/Statements.h"

namespace trisect::fuzz {
namespace {

using enum ScalarType;

/// The keywords of `tl.range`, each with a comma before it.
std::string pickLoopOptions(KernelWriter &py, std::vector<std::string> &traits) {
  std::string keywords;
  auto mayAdd = [&](Ability ability, unsigned percent, const std::string &keyword) {
    if (py.draft.has(ability) && py.random.chance(percent)) {
      keywords += ", " + keyword;
      traits.push_back(keyword);
    }
  };
  mayAdd(Ability::LoopStages, 50, fmt::format("num_stages={}", py.random.between(2, 4)));
  mayAdd(Ability::LoopUnrolling, 10, fmt::format("loop_unroll_factor={}", py.random.between(2, 3)));
  mayAdd(Ability::LoopFlattening, py.isInLoop() ? 0 : 35, "flatten=True");
  mayAdd(Ability::WarpSpecialisation,
         py.favoursWindows && py.draft.hasTma() ? (py.isInLoop() ? 15 : 50) : 0,
         "warp_specialize=True");
  return keywords;
}

/// Its value on the way in, on every trip and on the way out may each be what goes wrong.
void mayStore(KernelWriter &py, const Tile &carried) {
  if (py.random.chance(12) && hasRoomFor(py, carried))
    store(py, carried);
}

} // namespace

void loopAround(KernelWriter &py, const Tile &subject, const std::function<void()> &body) {
  Random &random = py.random;
  // Bounds the wrong way round give no trips either.
  int64_t trips = random.pick({-2, 0, 1, 1, 2, 2, 3, 3, 4, 5});
  int64_t step = random.pick({1, 1, 1, 1, 1, 2, 3, -1}), start = random.pick({0, 0, 0, 0, 1, -2});
  start += step < 0 ? trips : 0;
  Index first =
      random.chance(75) ? Index{std::to_string(start), start, start} : pickScalar(py, start);
  // The end need not be a whole number of steps away.
  int64_t stop = start + trips * step - random.between(0, std::abs(step) - 1);
  Index end =
      random.chance(50) ? Index{py.draft.addScalar("end", stop), stop, stop} : pickScalar(py, stop);
  int64_t span = std::max<int64_t>(step > 0 ? end.high - first.low : first.high - end.low, 1);
  int64_t low = step > 0 ? first.low : first.high - span + 1;

  bool isWhile = random.chance(10), isWide = !isWhile && random.chance(6);
  std::string name = py.bind("k", isWhile ? fmt::format("tl.cast({}, tl.int32)", first.text) : "");
  std::vector<std::string> traits{fmt::format("trips {}", trips), fmt::format("step {}", step),
                                  end.low == end.high ? "one end" : "many ends"};
  std::string head = fmt::format("while {} {} {}:", name, step > 0 ? '<' : '>', end.text);
  if (!isWhile) {
    std::string keywords = pickLoopOptions(py, traits);
    head =
        fmt::format("for {} in {}range({}, {}, {}{}):", name, keywords.empty() ? "" : "tl.",
                    first.text, isWide ? fmt::format("tl.cast({}, tl.int64)", end.text) : end.text,
                    step > 1 ? spelled(py, step) : std::to_string(step), keywords);
  }
  py.cover(isWhile ? "while" : "for", subject, traits);
  Index counter{isWide ? name + ".to(tl.int32)" : name, low, low + span - 1};
  py.loop(head, counter, (span - 1) / std::abs(step) + 1, [&] {
    body();
    if (isWhile)
      py.endTripWith(fmt::format("{} += {}", name, step));
  });
}

void perhapsUnderCondition(KernelWriter &py, const std::function<void()> &body) {
  if (py.random.chance(12))
    py.block(fmt::format("if {}:", pickCondition(py, py.random.pick(py.counters))), body);
  else
    body();
}

Tile copyOf(KernelWriter &py, const Tile &tile) {
  return py.define(tile.type, tile.shape, py.use(tile));
}

void update(KernelWriter &py, const Tile &carried) {
  std::string other = operand(py, carried.type, carried.shape, 30);
  std::string condition = pickCondition(py, py.counters.back());
  const char *formula =
      carried.type == I1
          ? "{0} ^ {1}"
          : py.random.pick({"{0} + {1}", "{0} + {1}", "{1} + {0}", "{1} - {0}", "{0} * {1}",
                            "tl.maximum({0}, {1})", "tl.minimum({0}, {1})", "{0} * 2 + {1}",
                            "tl.where({2}, {1}, {0})", "tl.where({1} > 0, {0}, {1})"});
  py.line(fmt::format("{} = ({}).to({})", carried.name,
                      fmt::format(fmt::runtime(formula), carried.name, other, condition),
                      pythonName(carried.type)));
}

bool writeLoop(KernelWriter &py, const Tile &tile) {
  if (py.depth >= 2)
    return false;
  Random &random = py.random;
  Tile carried = copyOf(py, tile);
  // A second value trails the first by a trip, or goes its own way.
  std::optional<Tile> second = random.chance(35) ? std::optional(copyOf(py, tile)) : std::nullopt;
  bool trails = second && random.chance(60);
  loopAround(py, tile, [&] {
    if (random.chance(35))
      load(py, random.chance(70) && tile.type != I1 ? tile.type : py.pickType(), tile.shape);
    for (int left = random.pick({0, 0, 1, 1, 2}); left > 0; --left)
      writeStatement(py);
    std::string before = trails ? py.bind("old", carried.name) : "";
    mayStore(py, carried);
    if (py.depth == 1 && random.chance(25))
      loopAround(py, tile, [&] { update(py, carried); });
    else
      perhapsUnderCondition(py, [&] { update(py, carried); });
    mayStore(py, carried);
    if (trails)
      py.line(fmt::format("{} = {}", second->name, before));
    else if (second)
      update(py, *second);
  });
  // Whatever the body made of them, their last values matter.
  copyOf(py, carried);
  if (second)
    copyOf(py, *second);
  return true;
}

bool writeBranch(KernelWriter &py, const Tile &tile) {
  if (py.depth >= 2)
    return false;
  if (const Index &pid = py.counters.front();
      py.depth == 0 && pid.high > 0 && py.random.chance(25)) {
    py.cover("return", tile);
    py.block(fmt::format("if {} == {}:", pid.text, spelled(py, pid.high)),
             [&] { py.line("return"); });
    return true;
  }
  py.cover("if", tile);
  Tile result = copyOf(py, tile);
  auto arm = [&] {
    if (py.random.chance(60))
      writeStatement(py);
    update(py, result);
  };
  py.block(fmt::format("if {}:", pickCondition(py, py.counters.back())), arm);
  if (py.random.chance(50))
    py.block("else:", arm);
  copyOf(py, result);
  return true;
}

} // namespace trisect::fuzz
