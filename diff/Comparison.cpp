#include "diff/Comparison.h"

#include "corpus/Values.h"

#include <utility>

namespace trisect {
namespace {

using tile::Element;

constexpr size_t elementsKept = 8;

/// Adds the buffer to the outcome if `isWrong` holds anywhere.
void findWrong(StageOutcome &outcome, const LegalBuffer &legal, const auto &isWrong,
               const auto &describeGot, const auto &describeExpected) {
  WrongBuffer buffer{legal.name, 0, legal.values.size()};
  for (size_t index = 0; index < buffer.size; ++index)
    if (isWrong(index) && ++buffer.wrong <= elementsKept)
      buffer.elements.push_back(
          {index, legal.values.coordinatesOf(index), describeGot(index), describeExpected(index)});
  if (buffer.wrong == 0)
    return;
  if (outcome.wrongBuffers.empty()) {
    const WrongElement &first = buffer.elements.front();
    outcome.verdict = Verdict::Diverges;
    outcome.kind = Symptom::Value;
    outcome.message =
        fmt::format("{0}: {1} of {2} elements; {0}{3} is {4}, expected {5}", buffer.name,
                    buffer.wrong, buffer.size, first.coordinates, first.got, first.expected);
  }
  outcome.wrongBuffers.push_back(std::move(buffer));
}

class ErrorTally {
public:
  void add(const LegalBuffer &legal, const Array &got) {
    if (!legal.bounds || !isFloat(got.type))
      return;
    const FloatFormat &format = formatOf(got.type);
    for (size_t index = 0; index < got.size(); ++index) {
      if (!legal.judged[index])
        continue;
      std::optional<double> known = legal.bounds->idealAt(index);
      double ideal = known ? *known : format.decode(legal.values.bitsAt(index));
      double ulps = std::abs(format.decode(got.bitsAt(index)) - ideal) / format.ulp(ideal);
      if (!std::isfinite(ulps))
        continue;
      if (++count == 1 || ulps > sums.maxUlps) {
        sums.maxUlps = ulps;
        sums.worstBuffer = legal.name;
        sums.worstIndex = index;
      }
      sums.meanUlps += ulps;
      // One logarithm serves many elements.
      if (std::max(product, ulps) > 0x1p500)
        sums.meanBits += std::log2(std::exchange(product, 1));
      product *= 1 + ulps;
    }
  }

  std::optional<Accuracy> accuracy() const {
    if (count == 0)
      return std::nullopt;
    Accuracy means = sums;
    means.meanUlps /= count;
    means.meanBits = (sums.meanBits + std::log2(product)) / count;
    return means;
  }

private:
  Accuracy sums;
  size_t count = 0;
  double product = 1;
};

/// Whether some legal value is within `tolerance` of `expected`.
bool reaches(const Element &element, ScalarType type, long double expected, long double tolerance) {
  auto isNear = [&](long double low, long double high) {
    return low - tolerance <= expected && expected <= high + tolerance;
  };
  if (isFloat(type)) {
    tile::FloatRange range = element.floats();
    // An answer in a wider type is as good as what it rounds to.
    double rounded = formatOf(type).round(static_cast<double>(expected));
    if (std::isnan(rounded) && range.mayBeNan)
      return true;
    return isNear(range.low, range.high) || (range.low <= rounded && rounded <= range.high);
  }
  auto [low, high] = element.integers();
  if (isSignedInteger(type))
    return isNear(low, high);
  long double wrap = std::ldexp(1.0L, bitWidth(element.type));
  return (high >= 0 && isNear(std::max<int64_t>(low, 0), high)) ||
         (low < 0 && isNear(wrap + low, wrap + std::min<int64_t>(high, -1)));
}

} // namespace

std::string describeRange(const Element &element, ScalarType type) {
  if (element.isExact() && !element.bound.isSet)
    return formatScalar(type, element.bits);
  if (!isFloat(type)) {
    auto end = [&](int64_t value) { return formatScalar(type, value & lowBits(bitWidth(type))); };
    return fmt::format("{} to {}", end(element.integers().low), end(element.integers().high));
  }
  tile::FloatRange range = element.floats();
  if (!range.hasNumbers())
    return "nan";
  auto number = [&](double value) { return formatScalar(type, formatOf(type).encode(value)); };
  std::string text = number(range.low);
  if (range.hasInfinity() && range.low != range.high)
    text = fmt::format("{} to {}", range.low, range.high);
  else if (range.low != range.high)
    text = fmt::format("{} ± {:.2g}", number(range.low / 2 + range.high / 2),
                       range.high / 2 - range.low / 2);
  return range.mayBeNan ? text + " or nan" : text;
}

bool misses(const LegalBuffer &buffer, const Expectation &expect, const Array &expected,
            size_t index) {
  if (!buffer.isWritten(index) && (buffer.mayChangeAnywhere || buffer.isPartial))
    return false;
  long double value = valueAt(expected, index);
  long double tolerance = std::isfinite(value) ? expect.atol + expect.rtol * std::abs(value) : 0;
  return !reaches(buffer.at(index), buffer.values.type, value, tolerance);
}

StageOutcome compareOutputs(const LegalOutputs &legal, Stage stage, const NamedArrays &buffers) {
  StageOutcome outcome{stage};
  ErrorTally errors;
  for (const LegalBuffer &buffer : legal.buffers) {
    auto given = buffers.find(buffer.name);
    const Array &got = given == buffers.end() ? *buffer.initial : *given->second;
    if (legal.hasIdeals)
      errors.add(buffer, got);
    if (&got == &buffer.values || got.bytes == buffer.values.bytes)
      continue;
    findWrong(
        outcome, buffer,
        [&](size_t index) {
          return buffer.speaksFor(stage, index) && !buffer.admits(index, got.bitsAt(index));
        },
        [&](size_t index) { return formatScalar(got.type, got.bitsAt(index)); },
        [&](size_t index) {
          return describeRange(buffer.at(index), got.type) +
                 (buffer.isWritten(index) ? "" : ", unwritten");
        });
    if (outcome.diverges() && outcome.wrongBuffers.back().name == buffer.name)
      outcome.wrongBuffers.back().contents =
          given == buffers.end() ? buffer.initial : given->second;
  }
  outcome.accuracy = errors.accuracy();
  return outcome;
}

StageOutcome compareWithExpected(const LegalOutputs &legal, Stage stage,
                                 const std::optional<Expectation> &expect) {
  StageOutcome outcome{stage};
  ErrorTally errors;
  for (const LegalBuffer &buffer : legal.buffers) {
    if (legal.hasIdeals)
      errors.add(buffer, buffer.values);
    if (!expect || !expect->buffers.contains(buffer.name))
      continue;
    const Array &expected = *expect->buffers.at(buffer.name);
    findWrong(
        outcome, buffer, [&](size_t index) { return misses(buffer, *expect, expected, index); },
        [&](size_t index) { return describeRange(buffer.at(index), buffer.values.type); },
        [&](size_t index) { return formatScalar(expected.type, expected.bitsAt(index)); });
  }
  outcome.accuracy = errors.accuracy();
  return outcome;
}

} // namespace trisect
