// How much of each output has been judged, and why the rest has not.
#pragma once

#include "oracle/Outcome.h"

namespace trisect {

class Reference;

struct OutputCoverage {
  std::string name;
  /// On the given data.
  Tightness given;
  /// The elements that are judged on the given data or on made-up data.
  size_t judged = 0;
  /// Why the given data leaves ranges wide, for programs and for people. Empty if not known.
  std::string cause, why;
  /// Where they became wide.
  Place where;

  /// Whether enough is judged for the verdict `agree`.
  bool isEnough() const { return judged * 10 >= given.written * 9; }
  /// Whether, if this is of a sample of blocks, the whole grid is unlikely to have enough.
  bool isFarFromEnough() const { return judged * 100 < given.written * 85; }
  bool restsOnMadeUpData() const { return judged > given.judged; }
  /// Such as ", because of a sum whose terms cancel (kernel.py:7)". Empty if not known.
  std::string because() const;
};

class Coverage {
public:
  /// The reference must be able to judge, and must outlive this.
  explicit Coverage(const Reference &reference);

  /// One for each buffer that is written.
  const std::vector<OutputCoverage> &outputs() const { return list; }
  bool isEnough() const { return std::ranges::all_of(list, &OutputCoverage::isEnough); }
  /// The share of all written elements that are judged.
  double share() const;

  /// For each output, the elements that only a run on made-up data judges.
  using News = std::vector<std::vector<size_t>>;
  /// Nothing unless that run judges much more of an output that needs it.
  std::optional<News> gainsFrom(const Reference &narrow) const;
  void add(const News &news);
  /// Finds out why ranges are wide, which takes more runs of the reference.
  void explain();

private:
  std::vector<size_t> newsIn(const Reference &narrow, const OutputCoverage &output) const;

  const Reference &reference;
  std::vector<OutputCoverage> list;
  /// By output, which elements made-up data has judged.
  std::map<std::string, std::vector<bool>> judgedElsewhere;
};

} // namespace trisect
