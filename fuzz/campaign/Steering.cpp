#include "fuzz/campaign/Steering.h"

#include "fuzz/generators/common/Random.h"

namespace trisect::fuzz {
namespace {

struct Share {
  Generator generator;
  /// Layout programs are several times quicker than the others, so this about evens out the time.
  size_t weight;
  /// A mutant may take a compile to make.
  size_t candidates;
};

constexpr Share shares[] = {{Generator::Layout, 12, 3},
                            {Generator::Kernel, 4, 3},
                            {Generator::Gluon, 2, 3},
                            {Generator::Mutation, 1, 2}};

/// What a kind that earns nothing still gets, so that none is given up for good.
constexpr double leastYield = 0.05;

struct Kind {
  const Share &share;
  uint64_t lastDigit;
  size_t weight;
};

template <typename Map> auto valueIn(const Map &map, const typename Map::key_type &key) {
  auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

} // namespace

std::vector<ProgramId> Steering::candidatesFor(uint64_t seed, uint64_t trial,
                                               const std::vector<Generator> &generators) const {
  Random random(Random(seed).bits() ^ Random(~trial).bits());
  std::vector<Kind> kinds;
  for (const Share &share : shares) {
    if (!std::ranges::count(generators, share.generator))
      continue;
    for (uint64_t digit = 0; digit < 10; ++digit) {
      double yield = leastYield + valueIn(yieldOfKind, {share.generator, digit}).mean;
      kinds.push_back({share, digit, share.weight * static_cast<size_t>(100 * yield)});
    }
  }
  const Kind &kind = random.pickWeighted(kinds);
  std::vector<ProgramId> candidates(kind.share.candidates * (hasBaseline ? 2 : 1));
  // Candidates share their kind, or the one with the most combinations would always win. The rest
  // of the seed is short enough to type, and seldom comes twice.
  for (ProgramId &id : candidates)
    id = {kind.share.generator, (random.bits() >> 19) * 10 + kind.lastDigit};
  return candidates;
}

double Steering::promiseOf(const TestProgram &program) const {
  double novelty = 0, yield = 0, best = 0, risk = 0;
  for (const std::string &combination : program.combinations) {
    Count count = valueIn(coverage, combination);
    novelty += 1 / (1.0 + static_cast<double>(count.total));
    yield += valueIn(yieldOfCombination, combination).mean;
    best = std::max(best, valueIn(yieldOfCombination, combination).mean);
    risk = std::max(risk, static_cast<double>(valueIn(repeats, combination)) /
                              static_cast<double>(count.latest + 2));
  }
  // A mean, since a sum would always favour the longest program. But one feature is enough to reach
  // a pass that differs.
  auto count = static_cast<double>(std::max<size_t>(program.combinations.size(), 1));
  return std::pow(1 - risk, 4) * ((novelty + yield) / count + (hasBaseline ? 2 * best : 0));
}

TestProgram Steering::choose(std::vector<TestProgram> candidates) {
  TestProgram &best = *std::ranges::max_element(
      candidates, {}, [&](const TestProgram &program) { return promiseOf(program); });
  for (const std::string &combination : best.combinations)
    coverage[combination].add(1);
  return std::move(best);
}

void Steering::learn(const TestProgram &program, const Conduct &conduct, bool isRepeat) {
  auto rarity = [](uint64_t times) { return 1 / std::sqrt(static_cast<double>(times)); };
  double reward = 0;
  for (const std::string &behaviour : conduct.behaviours) {
    Count &count = coverage[behaviour];
    count.add(1);
    reward = std::max(reward, rarity(count.total));
  }
  // Among the passes that differ, those that few programs reach count for more.
  if (hasBaseline)
    reward = conduct.difference.empty() ? 0 : (4 + rarity(++differences[conduct.difference])) / 5;
  if (isRepeat)
    reward = 0;
  yieldOfKind[{program.id.generator, program.id.seed % 10}].add(reward);
  for (const std::string &combination : program.combinations) {
    yieldOfCombination[combination].add(reward);
    repeats[combination] += isRepeat;
  }
}

} // namespace trisect::fuzz
