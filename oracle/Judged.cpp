#include "oracle/Judged.h"

#include <cstring>
#include <numeric>

namespace trisect {
namespace {

using tile::Chunk;

/// A judged range is no wider than this share of the element's size, or of the buffer's. So no two
/// legal values are much over 3% apart.
constexpr double widestJudged = 1.0 / 32;
/// In a range wider than this, a value may be far from fp64's for other reasons than rounding.
constexpr double widestMeasured = 1.0 / 2;

/// The magnitudes of a buffer's written elements, less those that are zero or not finite. A float's
/// magnitude is its bits without the sign, which rise as it does.
class Magnitudes {
public:
  explicit Magnitudes(const LegalBuffer &buffer)
      : buffer(buffer), storage(tile::storageOf(buffer.bounds->type())) {
    ScalarType type = buffer.values.type;
    unsigned width = storage.size * 8;
    sign = isSignedInteger(type) ? uint64_t{1} << (width - 1) : 0;
    mask = lowBits(width - isFloat(type));
    largest = isFloat(type) ? formatOf(type).largestBits() : UINT64_MAX;
  }

  /// Calls `visit(magnitude)` for those of a stretch that are from `least` to `most`.
  void forEach(Stretch stretch, uint64_t least, uint64_t most, auto visit) const {
    static const auto keep = vectorised<keepBetween>();
    for (size_t done = 0; done < stretch.count; done += tile::chunkSize) {
      size_t first = stretch.first + done, count = std::min(tile::chunkSize, stretch.count - done);
      std::array<uint64_t, tile::chunkSize> bits{};
      std::array<uint8_t, tile::chunkSize> marks{};
      storage.read(&buffer.values.bytes[first * storage.size], bits.data(), count);
      buffer.bounds->readWritten(first, count, marks.data());
      keep(bits.data(), marks.data(), count, sign, mask, std::max<uint64_t>(least, 1),
           std::min(most, largest));
      // With no branch for each element, which zeros here and there would make hard to predict.
      size_t kept = 0;
      for (size_t group = 0; group < count; group += 8) {
        uint64_t any;
        std::memcpy(&any, &marks[group], sizeof any);
        for (size_t i = group; any && i < group + 8; ++i) {
          bits[kept] = bits[i];
          kept += marks[i];
        }
      }
      std::for_each_n(bits.begin(), kept, visit);
    }
  }

private:
  TRISECT_INLINE static void keepBetween(uint64_t *__restrict bits, uint8_t *__restrict marks,
                                         size_t count, uint64_t sign, uint64_t mask, uint64_t least,
                                         uint64_t most) {
    for (size_t i = 0; i < count; ++i) {
      bits[i] = (bits[i] & sign ? -bits[i] : bits[i]) & mask;
      marks[i] &= bits[i] - least <= most - least;
    }
  }

  const LegalBuffer &buffer;
  tile::Storage storage;
  uint64_t sign, mask, largest;
};

/// It finds the median digit by digit, which takes no copy of the buffer. 0 if there is none.
uint64_t medianMagnitude(const LegalBuffer &buffer, unsigned jobs) {
  Magnitudes magnitudes(buffer);
  Stretches stretches = stretchesOf(buffer);
  // Long digits take fewer passes, but their counts take longer to add up.
  unsigned digitBits = stretches.size() > 4 ? 16 : 8;
  unsigned width = byteSize(buffer.values.type) * 8;
  uint64_t median = 0;
  std::optional<size_t> rank;
  for (int shift = (width - 1) / digitBits * digitBits; shift >= 0; shift -= digitBits) {
    std::vector<std::vector<size_t>> ofWorker(jobs);
    parallelFor(stretches.size(), jobs, [&](size_t index, unsigned worker) {
      ofWorker[worker].resize(1 << digitBits);
      magnitudes.forEach(stretches[index], median, median | lowBits(shift + digitBits),
                         [shift, median, counts = ofWorker[worker].data()](uint64_t magnitude) {
                           ++counts[(magnitude - median) >> shift];
                         });
    });
    std::vector<size_t> counts(1 << digitBits);
    for (const std::vector<size_t> &part : ofWorker)
      std::ranges::transform(counts, part, counts.begin(), std::plus());
    size_t total = std::reduce(counts.begin(), counts.end()), digit = 0;
    if (total == 0)
      return 0;
    for (rank = rank.value_or(total / 2); *rank >= counts[digit]; ++digit)
      *rank -= counts[digit];
    median |= digit << shift;
  }
  return median;
}

bool isNarrow(tile::IntegerRange range, ScalarType type, double typical) {
  double size =
      std::min(std::abs(static_cast<double>(range.low)), std::abs(static_cast<double>(range.high)));
  bool isAnything = range.span() == lowBits(byteSize(type) * 8);
  return range.span() <= (type == ScalarType::I1 ? 0 : 1) ||
         (!isAnything && range.span() <= std::max(size, typical) * widestJudged);
}

/// Clears `marks` where the range is wider than that share.
TRISECT_INLINE void keepNarrow(const double *lows, const double *highs, size_t count,
                               FloatFormat format, double typical, double share,
                               uint8_t *__restrict marks) {
  for (size_t i = 0; i < count; ++i) {
    double low = lows[i], high = highs[i], size = std::max(0.0, std::max(low, -high));
    double widest = std::max(format.ulp(size), std::max(size, typical) * share);
    marks[i] &= !(low < high) | ((high - low <= widest) & (high - low < infinity));
  }
}

TRISECT_INLINE void addWidths(const double *lows, const double *highs, const uint8_t *written,
                              size_t count, FloatFormat format, double typical,
                              Tightness &tightness) {
  Chunk widths{};
  size_t unbounded = 0;
  for (size_t i = 0; i < count; ++i) {
    double low = lows[i], high = highs[i], size = std::max(typical, std::max(low, -high));
    double width = ((written[i] != 0) & (low < high)) ? (high - low) / format.ulp(size) : 0;
    unbounded += !(width < infinity);
    widths[i] = width < infinity ? width : 0;
  }
  // Separate totals let the additions go in vectors.
  constexpr size_t lanes = 8;
  std::array<double, lanes> sums{}, largest{};
  for (size_t i = 0; i < widths.size(); i += lanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < lanes; ++lane) {
      sums[lane] += widths[i + lane];
      largest[lane] = std::max(largest[lane], widths[i + lane]);
    }
  }
  tightness.bounded -= unbounded;
  tightness.totalWidth += std::accumulate(sums.begin(), sums.end(), 0.0);
  tightness.maxWidth = std::max(tightness.maxWidth, std::ranges::max(largest));
}

void judgeIntegers(const LegalBuffer &buffer, size_t first, size_t count, uint8_t *judged,
                   Tightness &tightness) {
  for (size_t i = 0; i < count; ++i) {
    tile::IntegerRange range = buffer.at(first + i).integers();
    judged[i] &= isNarrow(range, buffer.values.type, buffer.typical);
    if (range.span() == lowBits(byteSize(buffer.values.type) * 8)) {
      --tightness.bounded;
      continue;
    }
    tightness.totalWidth += static_cast<double>(range.span());
    tightness.maxWidth = std::max(tightness.maxWidth, static_cast<double>(range.span()));
  }
}

void judgeChunk(LegalBuffer &buffer, size_t first, size_t count, Tightness &tightness) {
  tile::BufferBounds &bounds = *buffer.bounds;
  ScalarType type = buffer.values.type;
  std::array<uint8_t, tile::chunkSize> marks;
  uint8_t *judged = marks.data();
  bounds.readWritten(first, count, judged);
  size_t written = std::reduce(judged, judged + count, uint16_t{0});
  tightness.written += written;
  tightness.bounded += written;
  bool anyLoose = bounds.anyLoose(first, count);
  if (anyLoose && isFloat(type)) {
    Chunk low, high;
    bounds.readEnds(buffer.values, first, count, low, high);
    vectorised<addWidths>()(low.data(), high.data(), judged, count, formatOf(type), buffer.typical,
                            tightness);
    vectorised<keepNarrow>()(low.data(), high.data(), count, formatOf(type), buffer.typical,
                             widestJudged, judged);
  } else if (anyLoose) {
    judgeIntegers(buffer, first, count, judged, tightness);
  }
  tightness.judged += std::reduce(judged, judged + count, uint16_t{0});
  bounds.markJudged(first, count, judged);
}

/// An element of a set counts as judged if the member that the reference put there is narrow.
void judgeSet(LegalBuffer &buffer, const tile::ValueSet &set) {
  ScalarType type = buffer.values.type;
  for (size_t i = 0; i < set.elements.size(); ++i) {
    const tile::ValueSet::Member &member = set.members[i];
    uint8_t isNews = !buffer.bounds->isJudged(set.elements[i]);
    if (isFloat(type)) {
      double low = tile::atOrder(member.low), high = tile::atOrder(member.high);
      keepNarrow(&low, &high, 1, formatOf(type), buffer.typical, widestJudged, &isNews);
    } else {
      isNews &= isNarrow({member.low, member.high}, type, buffer.typical);
    }
    buffer.bounds->markJudged(set.elements[i], 1, &isNews);
    buffer.tightness.judged += isNews;
  }
}

void findJudged(LegalBuffer &buffer, unsigned jobs) {
  size_t size = buffer.values.size();
  buffer.typical = buffer.bounds->anyLoose(0, size) ? typicalMagnitude(buffer, jobs) : 0;
  auto judge = [&](Tightness &part, size_t first, size_t count) {
    judgeChunk(buffer, first, count, part);
  };
  Tightness &whole = buffer.tightness;
  for (const Tightness &part : mapChunks<Tightness>(stretchesOf(buffer), jobs, judge)) {
    whole.written += part.written;
    whole.judged += part.judged;
    whole.bounded += part.bounded;
    whole.totalWidth += part.totalWidth;
    whole.maxWidth = std::max(whole.maxWidth, part.maxWidth);
  }
  for (const tile::ValueSet &set : buffer.sets)
    judgeSet(buffer, set);
  for (size_t index : buffer.copies)
    whole.written -= !buffer.bounds->isJudged(index);
}

} // namespace

double typicalMagnitude(const LegalBuffer &buffer, unsigned jobs) {
  ScalarType type = buffer.values.type;
  uint64_t median = medianMagnitude(buffer, std::max(jobs, 1U));
  return isFloat(type) ? formatOf(type).decode(median) : static_cast<double>(median);
}

void findJudged(LegalOutputs &legal) {
  for (LegalBuffer &buffer : legal.buffers) {
    if (!buffer.bounds)
      continue;
    findJudged(buffer, legal.jobs);
    legal.written += buffer.tightness.written;
    legal.judged += buffer.tightness.judged;
  }
}

void readMeasurable(const LegalBuffer &buffer, size_t first, size_t count, uint8_t *measurable) {
  buffer.bounds->readWritten(first, count, measurable);
  if (buffer.tightness.judged < buffer.tightness.written || !buffer.copies.empty()) {
    Chunk low, high;
    buffer.bounds->readEnds(buffer.values, first, count, low, high);
    vectorised<keepNarrow>()(low.data(), high.data(), count, formatOf(buffer.values.type),
                             buffer.typical, widestMeasured, measurable);
  }
  // No element of a set has a value of its own to be near.
  if (!buffer.sets.empty())
    std::fill_n(measurable, count, 0);
}

} // namespace trisect
