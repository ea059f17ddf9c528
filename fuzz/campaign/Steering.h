// Picks what to try next. Each trial takes a kind of program, and then the best of a few candidates
// of that kind. So steering chooses among programs, and never changes what a seed means.
//
// A program is rewarded for making the compiler do what it has seldom done or, if there is a
// baseline, what the baseline doesn't. Kinds and combinations that have earned more come up more
// often, and so do combinations that have been tried least. Those that keep running into one
// finding come up less, since that hides any other.
#pragma once

#include "fuzz/campaign/Conduct.h"
#include "fuzz/campaign/Records.h"
#include "fuzz/generators/common/TestProgram.h"

namespace trisect::fuzz {

class Steering {
public:
  Steering(std::map<std::string, Count> &coverage, bool hasBaseline)
      : coverage(coverage), hasBaseline(hasBaseline) {}

  /// For the trial with this number in a campaign with this seed.
  std::vector<ProgramId> candidatesFor(uint64_t seed, uint64_t trial,
                                       const std::vector<Generator> &generators) const;
  /// Takes the most promising candidate, and counts its combinations.
  TestProgram choose(std::vector<TestProgram> candidates);
  /// Counts what the compiler did, and rewards the program, unless it ran into a failure that is no
  /// news.
  void learn(const TestProgram &program, const Conduct &conduct, bool isRepeat = false);

private:
  /// A mean of the latest rewards, from 0 to 1. What has not been tried is hoped to be good.
  struct Yield {
    double mean = 0.5;

    void add(double reward) { mean += (reward - mean) / 6; }
  };

  double promiseOf(const TestProgram &program) const;

  std::map<std::string, Count> &coverage;
  const bool hasBaseline;
  /// These are of this run. A kind is a generator and the last digit of a seed.
  std::map<std::pair<Generator, uint64_t>, Yield> yieldOfKind;
  std::map<std::string, Yield> yieldOfCombination;
  std::map<std::string, uint64_t> repeats, differences;
};

} // namespace trisect::fuzz
