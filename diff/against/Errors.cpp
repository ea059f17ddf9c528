#include "diff/against/Errors.h"

#include "oracle/Judged.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect {
namespace {

/// Another order of a long sum, such as one term after another for a tree, can double its error.
constexpr double lossFactor = 3;
/// The root mean square of one rounding's error, 1/√12 ulp. No baseline is taken to be better.
constexpr double oneRounding = 0.2887;
/// The shares of its size by which a number that is right, and one that is ruined, are off.
constexpr double mostRight = 1.0 / 16, leastRuined = 1.0 / 2;

struct ErrorSums {
  size_t count = 0, notFinite = 0;
  double maxUlps = 0, ulps = 0, bits = 0, squares = 0;

  void add(const ErrorSums &more) {
    count += more.count;
    notFinite += more.notFinite;
    maxUlps = std::max(maxUlps, more.maxUlps);
    ulps += more.ulps;
    bits += more.bits;
    squares += more.squares;
  }

  Errors means() const {
    double divisor = std::max<size_t>(count, 1);
    return {count,    maxUlps, ulps / divisor, bits / divisor, std::sqrt(squares / divisor),
            notFinite};
  }
};

/// What one stretch of a buffer adds to a BufferChange.
struct Part {
  size_t changed = 0, newNotFinite = 0, strayIntegers = 0;
  double ulpsApart = 0;
  ErrorSums subject, baseline;
  std::vector<size_t> ruined;
  /// How bad the worst change is: first by its kind, and then by its size.
  std::pair<int, double> badness{-1, 0};
  size_t worst = 0;

  void offer(size_t index, std::pair<int, double> other) {
    if (other > badness)
      std::tie(badness, worst) = std::pair(other, index);
  }

  void add(const Part &more) {
    changed += more.changed;
    newNotFinite += more.newNotFinite;
    strayIntegers += more.strayIntegers;
    ulpsApart = std::max(ulpsApart, more.ulpsApart);
    subject.add(more.subject);
    baseline.add(more.baseline);
    llvm::append_range(ruined, more.ruined);
    offer(more.worst, more.badness);
  }
};

class FloatMeter {
public:
  FloatMeter(const LegalBuffer &legal, bool hasIdeals, unsigned jobs)
      : legal(legal), format(formatOf(legal.values.type)), hasIdeals(hasIdeals),
        typical(legal.typical > 0 ? legal.typical : typicalMagnitude(legal, jobs)) {}

  void measure(Part &part, size_t index, uint64_t subjectBits, uint64_t baselineBits) const {
    tile::Element element = legal.at(index);
    double ideal = hasIdeals ? element.ideal() : element.value();
    double ours = format.decode(subjectBits), theirs = format.decode(baselineBits);
    // With no ends to its range, an element may be far from fp64's for other reasons than rounding.
    tile::FloatRange range = element.floats();
    bool isMeasured = hasIdeals && std::isfinite(ideal) && std::isfinite(range.high - range.low);
    addError(part.subject, ours, ideal, isMeasured);
    addError(part.baseline, theirs, ideal, isMeasured);
    if (subjectBits == baselineBits)
      return;

    double ulp = format.ulp(std::max(std::abs(theirs), typical));
    double apart = std::abs(ours - theirs) / ulp;
    if (std::isfinite(apart)) {
      part.ulpsApart = std::max(part.ulpsApart, apart);
      part.offer(index, {1, isMeasured ? (std::abs(ours - ideal) - std::abs(theirs - ideal)) / ulp
                                       : apart});
    }
    if (isNewlyNotFinite(ours, theirs, ideal)) {
      ++part.newNotFinite;
      part.offer(index, {3, 0});
    } else if (isMeasured && isRuined(ours, theirs, ideal)) {
      part.ruined.push_back(index);
      part.offer(index, {2, std::abs(ideal)});
    }
  }

private:
  void addError(ErrorSums &sums, double got, double ideal, bool isMeasured) const {
    if (!std::isfinite(got)) {
      sums.notFinite += !std::isnan(ideal) && got != format.round(ideal);
      return;
    }
    if (!isMeasured)
      return;
    double error = std::abs(got - ideal);
    // Any error at all would be a vast number of zero's own ulps.
    double ulps = error / format.ulp(ideal == 0 ? typical : ideal);
    double coarse = error / format.ulp(std::max(std::abs(ideal), typical));
    constexpr double vast = 1e100;
    ulps = std::min(ulps, vast);
    coarse = std::min(coarse, vast);
    sums.add({1, 0, ulps, ulps, std::log2(1 + ulps), coarse * coarse});
  }

  bool isNewlyNotFinite(double ours, double theirs, double ideal) const {
    if (std::isfinite(ours) || std::isnan(theirs))
      return false;
    if (std::isinf(theirs))
      return theirs == format.round(ideal);
    // On the very edge of the type's range, one rounding decides.
    if (std::isinf(ours) && std::abs(ideal) >= format.largest() - format.ulp(format.largest()))
      return false;
    double size = std::max(std::abs(ideal), typical);
    return std::isfinite(ideal) &&
           std::abs(theirs - ideal) <= std::max(size * mostRight, format.ulp(size));
  }

  bool isRuined(double ours, double theirs, double ideal) const {
    double size = std::abs(ideal);
    // Of the least subnormals, one rounding leaves no right digit.
    return std::isfinite(ours) && size >= 8 * format.ulp(0) &&
           std::abs(theirs - ideal) <= size * mostRight &&
           std::abs(ours - ideal) >= size * leastRuined;
  }

  const LegalBuffer &legal;
  const FloatFormat &format;
  bool hasIdeals;
  double typical;
};

} // namespace

BufferChange compareBuffer(const LegalBuffer &legal, bool hasIdeals, const Array &subject,
                           const Array &baseline, unsigned jobs) {
  // What depends on the order of blocks or of elements has no one value to be near.
  bool hasOwnValues = legal.bounds && legal.sets.empty() && !legal.dependsOnOrder;
  std::optional<FloatMeter> meter;
  if (hasOwnValues && isFloat(subject.type))
    meter.emplace(legal, hasIdeals, jobs);
  auto measure = [&](Part &part, size_t first, size_t count) {
    for (size_t index = first; index < first + count; ++index) {
      uint64_t ours = subject.bitsAt(index), theirs = baseline.bitsAt(index);
      if (ours != theirs) {
        ++part.changed;
        part.offer(index, {0, 0});
        part.strayIntegers += !isFloat(subject.type) && !legal.admits(index, ours);
      }
      if (meter && legal.isWritten(index) && !std::ranges::binary_search(legal.copies, index))
        meter->measure(part, index, ours, theirs);
    }
  };
  Part whole;
  for (const Part &part :
       mapChunks<Part>(stretchesOf(legal, [](Stretch) { return true; }), jobs, measure))
    whole.add(part);

  BufferChange change{legal.name,         whole.changed,           subject.size(),
                      whole.ulpsApart,    whole.subject.means(),   whole.baseline.means(),
                      whole.newNotFinite, std::move(whole.ruined), whole.strayIntegers};
  if (size_t index = whole.worst; whole.changed > 0)
    change.worst = {index, legal.name + subject.coordinatesOf(index),
                    formatScalar(subject.type, subject.bitsAt(index)),
                    formatScalar(subject.type, baseline.bitsAt(index)),
                    meter && hasIdeals ? fmt::format("{:.10g}", legal.at(index).ideal()) : ""};
  return change;
}

bool hasTripled(const Errors &subject, const Errors &baseline) {
  if (subject.count == 0 || baseline.count == 0)
    return false;
  return subject.rms >= lossFactor * std::max(baseline.rms, oneRounding) ||
         subject.meanBits >= baseline.meanBits + std::log2(lossFactor);
}

std::optional<Loss> lossOf(const BufferChange &change) {
  if (change.newNotFinite > 0)
    return Loss::NotFinite;
  if (hasTripled(change.subject, change.baseline))
    return Loss::Error;
  return change.ruined.empty() ? std::nullopt : std::optional(Loss::Ruined);
}

} // namespace trisect
