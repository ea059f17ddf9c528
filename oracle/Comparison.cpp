#include "oracle/Comparison.h"

#include "corpus/Values.h"
#include "oracle/Judged.h"
#include "oracle/Sets.h"

#include <llvm/ADT/STLExtras.h>

#include <cstring>
#include <numeric>

namespace trisect {
namespace {

using tile::Chunk;
using tile::Element;

constexpr size_t elementsKept = 8;

/// The elements of the stretches for which `isWrong` holds. It is not asked of a chunk for which
/// `isAllRight(first, count)` holds.
WrongBuffer findWrong(const LegalBuffer &legal, const Stretches &stretches, unsigned jobs,
                      const auto &isAllRight, const auto &isWrong, const auto &describeGot,
                      const auto &describeExpected) {
  struct Part {
    size_t wrong;
    std::vector<size_t> firstFew;
  };
  auto search = [&](Part &part, size_t first, size_t count) {
    if (!isAllRight(first, count))
      for (size_t index = first; index < first + count; ++index)
        if (isWrong(index) && ++part.wrong <= elementsKept)
          part.firstFew.push_back(index);
  };
  WrongBuffer buffer{legal.name, 0, legal.values.size()};
  for (const Part &part : mapChunks<Part>(stretches, jobs, search)) {
    buffer.wrong += part.wrong;
    for (size_t index : part.firstFew)
      if (buffer.elements.size() < elementsKept)
        buffer.elements.push_back({index, legal.values.coordinatesOf(index), describeGot(index),
                                   describeExpected(index)});
  }
  return buffer;
}

/// Makes the outcome diverge, if anything in the buffer is wrong.
void addWrong(StageOutcome &outcome, WrongBuffer buffer) {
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

bool hasSameBits(const Array &a, const Array &b, size_t first, size_t count) {
  size_t size = byteSize(a.type);
  return a.type == b.type &&
         std::memcmp(&a.bytes[first * size], &b.bytes[first * size], count * size) == 0;
}

TRISECT_INLINE bool areBetween(const double *low, const double *numbers, const double *high,
                               size_t count) {
  int64_t outside = 0;
  for (size_t i = 0; i < count; ++i) {
    outside |= std::isunordered(numbers[i], low[i]);
    outside |= tile::orderOf(numbers[i]) < tile::orderOf(low[i]);
    outside |= tile::orderOf(numbers[i]) > tile::orderOf(high[i]);
  }
  return !outside;
}

/// A quick test of a chunk, which may fail though all is legal.
bool isSurelyLegal(const LegalBuffer &legal, const Array &got, size_t first, size_t count) {
  if (hasSameBits(legal.values, got, first, count))
    return true;
  if (!legal.bounds || !isFloat(got.type))
    return false;
  Chunk low, high, numbers;
  legal.bounds->readEnds(legal.values, first, count, low, high);
  tile::decodeNumbers(got.type, &got.bytes[first * byteSize(got.type)], numbers.data(), count);
  return vectorised<areBetween>()(low.data(), numbers.data(), high.data(), count);
}

/// The errors of some elements, added up.
struct Errors {
  size_t count = 0;
  double ulps = 0, bits = 0, maxUlps = -1;
  size_t worstIndex = 0;

  void add(const Errors &more) {
    count += more.count;
    ulps += more.ulps;
    bits += more.bits;
    if (more.maxUlps > maxUlps) {
      maxUlps = more.maxUlps;
      worstIndex = more.worstIndex;
    }
  }

  Accuracy accuracyIn(const std::string &buffer) const {
    return {maxUlps, ulps / count, bits / count, buffer, worstIndex, count};
  }
};

TRISECT_INLINE void addErrors(Errors &errors, const double *got, const double *ideals,
                              const uint8_t *measurable, FloatFormat format, double typical,
                              size_t first, size_t count) {
  // -1 for an element that doesn't count.
  Chunk ulps;
  size_t counted = 0;
  for (size_t i = 0; i < count; ++i) {
    // Any error at all would be a vast number of zero's own ulps.
    double error = std::abs(got[i] - ideals[i]) / format.ulp(ideals[i] == 0 ? typical : ideals[i]);
    bool counts = (measurable[i] != 0) & (error < infinity);
    ulps[i] = counts ? error : -1;
    counted += counts;
  }
  std::fill(ulps.begin() + count, ulps.end(), -1);

  constexpr size_t lanes = 8;
  std::array<double, lanes> sums{}, products, largest;
  products.fill(1);
  largest.fill(-1);
  for (size_t i = 0; i < ulps.size(); i += lanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < lanes; ++lane) {
      double error = std::max(ulps[i + lane], 0.0);
      sums[lane] += error;
      products[lane] *= 1 + error;
      largest[lane] = std::max(largest[lane], ulps[i + lane]);
    }
  }
  errors.count += counted;
  errors.ulps += std::accumulate(sums.begin(), sums.end(), 0.0);
  if (double most = std::ranges::max(largest); most > errors.maxUlps) {
    errors.maxUlps = most;
    errors.worstIndex = first + (std::ranges::find(ulps, most) - ulps.begin());
  }
  // One logarithm serves them all, unless their product overflows.
  double product = std::accumulate(products.begin(), products.end(), 1.0, std::multiplies());
  if (product < infinity)
    errors.bits += std::log2(product);
  else
    for (double error : ulps)
      errors.bits += std::log2(1 + std::max(error, 0.0));
}

Errors errorsOf(const LegalBuffer &legal, const Array &got, unsigned jobs) {
  Errors all;
  if (!legal.bounds || !isFloat(got.type))
    return all;
  auto measure = [&](Errors &errors, size_t first, size_t count) {
    if (!legal.bounds->anyWritten(first, count))
      return;
    Chunk numbers, ideals;
    tile::decodeNumbers(got.type, &got.bytes[first * byteSize(got.type)], numbers.data(), count);
    legal.bounds->readIdeals(legal.values, first, count, ideals);
    std::array<uint8_t, tile::chunkSize> measurable;
    readMeasurable(legal, first, count, measurable.data());
    vectorised<addErrors>()(errors, numbers.data(), ideals.data(), measurable.data(),
                            formatOf(got.type), legal.typical, first, count);
  };
  for (const Errors &part : mapChunks<Errors>(stretchesOf(legal), jobs, measure))
    all.add(part);
  return all;
}

class ErrorTally {
public:
  void add(const LegalBuffer &legal, const Errors &own) {
    if (own.count > 0)
      buffers.push_back(own.accuracyIn(legal.name));
    all.add(own);
  }

  std::optional<Accuracy> accuracy() const {
    if (buffers.empty())
      return std::nullopt;
    Accuracy whole =
        all.accuracyIn(std::ranges::max_element(buffers, {}, &Accuracy::maxUlps)->worstBuffer);
    whole.buffers = buffers;
    return whole;
  }

private:
  Errors all;
  std::vector<Accuracy> buffers;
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

/// Where a stage may have left other bytes than the reference, and the reference speaks for it.
Stretches stretchesToCompare(const LegalBuffer &buffer, Stage stage, const DeviceMemory *memory) {
  const ByteSet *written = memory ? &memory->find(buffer.name)->written : nullptr;
  size_t size = byteSize(buffer.values.type);
  return stretchesOf(buffer, [&](Stretch stretch) {
    return written ? written->isNear(stretch.first * size, stretch.count * size)
                   : !buffer.isPartial || stage != Stage::Gpu;
  });
}

Stretches stretchesToExpect(const LegalBuffer &buffer) {
  return stretchesOf(buffer, [&](Stretch) { return !buffer.isPartial; });
}

WrongBuffer findIllegal(const LegalBuffer &buffer, const Stretches &stretches, Stage stage,
                        const Array &got, unsigned jobs) {
  std::vector<size_t> strays = findStrays(buffer, got);
  auto isStray = [&](size_t index) { return std::ranges::binary_search(strays, index); };
  return findWrong(
      buffer, stretches, jobs,
      [&](size_t first, size_t count) {
        return strays.empty() && isSurelyLegal(buffer, got, first, count);
      },
      [&](size_t index) {
        return isStray(index) ||
               (buffer.speaksFor(stage, index) && !buffer.admits(index, got.bitsAt(index)));
      },
      [&](size_t index) { return formatScalar(got.type, got.bitsAt(index)); },
      [&](size_t index) {
        if (isStray(index))
          return std::string(strayExpectation);
        return describeRange(buffer.at(index), got.type) +
               (buffer.isWritten(index) ? "" : ", unwritten");
      });
}

/// Notes in the outcome where a stage's own values miss `expect`.
void findMissed(StageOutcome &outcome, const LegalBuffer &buffer, const SharedArray &got,
                const std::optional<Expectation> &expect, unsigned jobs) {
  if (!expect || !expect->buffers.contains(buffer.name))
    return;
  const Array &expected = *expect->buffers.at(buffer.name);
  WrongBuffer missed = findWrong(
      buffer, stretchesToExpect(buffer), jobs,
      [&](size_t first, size_t count) { return hasSameBits(*got, expected, first, count); },
      [&](size_t index) { return misses(buffer, *expect, index, got.get()); },
      [&](size_t index) { return formatScalar(got->type, got->bitsAt(index)); },
      [&](size_t index) { return formatScalar(expected.type, expected.bitsAt(index)); });
  missed.contents = got;
  missed.missesExpect = true;
  if (missed.wrong > 0)
    outcome.missedBuffers.push_back(std::move(missed));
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

bool misses(const LegalBuffer &buffer, const Expectation &expect, size_t index, const Array *got) {
  if (!buffer.isWritten(index) && (buffer.mayChangeAnywhere || buffer.isPartial))
    return false;
  long double value = valueAt(*expect.buffers.at(buffer.name), index);
  long double tolerance = std::isfinite(value) ? expect.atol + expect.rtol * std::abs(value) : 0;
  Element element = buffer.at(index);
  if (got)
    element = {element.type, got->bitsAt(index)};
  return !reaches(element, buffer.values.type, value, tolerance);
}

/// Stages mostly leave the same bits as an earlier one. For a large buffer, this keeps the errors
/// of the reference's own values, and of the latest other ones that were all legal.
class OutputComparer::Memo {
public:
  /// Returns the errors of `got`, which `judge` finds unless they are known. It says too whether
  /// all its values are legal.
  Errors recall(const LegalBuffer &buffer, const Stretches &stretches, const SharedArray &got,
                unsigned jobs, const std::function<std::pair<Errors, bool>()> &judge) {
    if (stretches.size() < 2)
      return judge().first;
    // A stage that waits here will mostly find its answer.
    std::lock_guard lock(mutex);
    for (const Entry &entry : entries)
      if (entry.array && areSame(*entry.array, *got, stretches, jobs))
        return entry.errors;
    auto [errors, isLegal] = judge();
    if (isLegal)
      entries[got != buffer.computed] = {got, errors};
    return errors;
  }

private:
  struct Entry {
    SharedArray array;
    Errors errors;
  };

  static bool areSame(const Array &a, const Array &b, const Stretches &stretches, unsigned jobs) {
    std::atomic<bool> differs = false;
    parallelFor(&a == &b ? 0 : stretches.size(), jobs, [&](size_t index, unsigned) {
      if (!differs && !hasSameBits(a, b, stretches[index].first, stretches[index].count))
        differs = true;
    });
    return !differs;
  }

  std::mutex mutex;
  std::array<Entry, 2> entries;
};

OutputComparer::OutputComparer(const LegalOutputs &legal, const std::optional<Expectation> &expect)
    : legal(legal), expect(expect), memos(std::make_unique<Memo[]>(legal.buffers.size())) {}

OutputComparer::~OutputComparer() = default;

StageOutcome OutputComparer::compare(Stage stage, const NamedArrays &buffers,
                                     const DeviceMemory *memory) {
  StageOutcome outcome{stage};
  ErrorTally errors;
  for (auto [index, buffer] : llvm::enumerate(legal.buffers)) {
    auto given = buffers.find(buffer.name);
    const SharedArray &got = given == buffers.end() ? buffer.initial : given->second;
    outcome.outputs[buffer.name] = got;
    findMissed(outcome, buffer, got, expect, legal.jobs);
    Stretches stretches = stretchesToCompare(buffer, stage, memory);
    auto judge = [&] {
      WrongBuffer wrong;
      if (got != buffer.computed)
        wrong = findIllegal(buffer, stretches, stage, *got, legal.jobs);
      wrong.contents = got;
      // Where only some blocks ran, the GPU is held to less than the other stages.
      bool isLegal = wrong.wrong == 0 && stage != Stage::Gpu;
      addWrong(outcome, std::move(wrong));
      return std::pair(legal.hasIdeals ? errorsOf(buffer, *got, legal.jobs) : Errors(), isLegal);
    };
    errors.add(buffer, memos[index].recall(buffer, stretches, got, legal.jobs, judge));
  }
  outcome.accuracy = errors.accuracy();
  return outcome;
}

StageOutcome OutputComparer::compareWithExpected(Stage stage) {
  StageOutcome outcome{stage};
  ErrorTally errors;
  for (auto [index, buffer] : llvm::enumerate(legal.buffers)) {
    auto measure = [&] {
      return std::pair(legal.hasIdeals ? errorsOf(buffer, buffer.values, legal.jobs) : Errors(),
                       true);
    };
    errors.add(buffer, memos[index].recall(buffer, stretchesOf(buffer), buffer.computed, legal.jobs,
                                           measure));
    if (!expect || !expect->buffers.contains(buffer.name))
      continue;
    findMissed(outcome, buffer, buffer.computed, expect, legal.jobs);
    const Array &expected = *expect->buffers.at(buffer.name);
    WrongBuffer wrong = findWrong(
        buffer, stretchesToExpect(buffer), legal.jobs,
        [&](size_t first, size_t count) {
          return hasSameBits(buffer.values, expected, first, count);
        },
        [&](size_t index) { return misses(buffer, *expect, index); },
        [&](size_t index) { return describeRange(buffer.at(index), buffer.values.type); },
        [&](size_t index) { return formatScalar(expected.type, expected.bitsAt(index)); });
    addWrong(outcome, std::move(wrong));
  }
  outcome.accuracy = errors.accuracy();
  return outcome;
}

StageOutcome heldToExpect(StageOutcome outcome) {
  if (outcome.agrees())
    for (const WrongBuffer &missed : outcome.missedBuffers)
      addWrong(outcome, missed);
  return outcome;
}

} // namespace trisect
