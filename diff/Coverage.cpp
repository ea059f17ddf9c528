#include "diff/Coverage.h"

#include "diff/blame/Origin.h"
#include "exec/engine/Engine.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Widening.h"
#include "oracle/LegalOutputs.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect {
namespace {

/// A launch of fewer steps than this takes some milliseconds to run again.
constexpr uint64_t cheapSteps = 1 << 18;

const LegalBuffer &bufferNamed(const Reference &reference, const std::string &name) {
  return *std::ranges::find(reference.legalOutputs().buffers, name, &LegalBuffer::name);
}

/// The written elements that are neither zero nor infinite.
size_t countOrdinary(const LegalBuffer &buffer) {
  size_t count = 0;
  buffer.bounds->forEachWritten([&](size_t index) {
    tile::Element element{buffer.bounds->type(), buffer.values.bitsAt(index)};
    double value = element.numbers().low;
    count += value != 0 && std::isfinite(value);
  });
  return count;
}

/// The first may be unlike the rest, as the edge of a tile often is.
size_t middleUnjudged(const LegalBuffer &buffer) {
  size_t left = (buffer.tightness.written - buffer.tightness.judged) / 2, middle = 0;
  buffer.bounds->forEachWritten([&](size_t index) {
    if (!buffer.bounds->isJudged(index) && left-- == 0)
      middle = index;
  });
  return middle;
}

} // namespace

std::string OutputCoverage::because() const {
  if (why.empty())
    return "";
  return fmt::format(", because of {}{}", why, where.file.empty() ? "" : " (" + where.text() + ")");
}

Coverage::Coverage(const Reference &reference) : reference(reference) {
  for (const LegalBuffer &buffer : reference.legalOutputs().buffers)
    if (buffer.tightness.written > 0)
      list.push_back({buffer.name, buffer.tightness, buffer.tightness.judged});
}

double Coverage::share() const {
  size_t written = 0, judged = 0;
  for (const OutputCoverage &output : list) {
    written += output.given.written;
    judged += output.judged;
  }
  return written ? static_cast<double>(judged) / written : 0;
}

std::vector<size_t> Coverage::newsIn(const Reference &narrow, const OutputCoverage &output) const {
  const LegalBuffer &given = bufferNamed(reference, output.name);
  const LegalBuffer &other = bufferNamed(narrow, output.name);
  // An output that has become nearly all zeros, or has overflowed, would hide most faults.
  if (output.isEnough() || !other.bounds || countOrdinary(other) * 16 < countOrdinary(given))
    return {};
  auto earlier = judgedElsewhere.find(output.name);
  std::vector<size_t> news;
  given.bounds->forEachWritten([&](size_t index) {
    bool isKnown = given.bounds->isJudged(index) ||
                   (earlier != judgedElsewhere.end() && earlier->second[index]);
    if (!isKnown && other.bounds->isJudged(index))
      news.push_back(index);
  });
  return news;
}

std::optional<Coverage::News> Coverage::gainsFrom(const Reference &narrow) const {
  News all;
  bool gains = false;
  for (const OutputCoverage &output : list) {
    size_t count = all.emplace_back(newsIn(narrow, output)).size();
    gains |= !output.isEnough() && count * 4 >= output.given.written - output.judged;
  }
  return gains ? std::optional(std::move(all)) : std::nullopt;
}

void Coverage::add(const News &all) {
  for (auto [output, news] : llvm::zip(list, all)) {
    if (news.empty())
      continue;
    std::vector<bool> &judged = judgedElsewhere[output.name];
    judged.resize(bufferNamed(reference, output.name).values.size());
    for (size_t index : news)
      judged[index] = true;
    output.judged += news.size();
  }
}

void Coverage::explain() {
  const Case &kase = reference.kase();
  const NamedText &ir = textOf(kase, reference.stage());
  bool isCheap = reference.steps() * BlockSet(kase.grid).size() < cheapSteps;
  std::shared_ptr<const tile::Module> module;
  for (OutputCoverage &output : list) {
    const LegalBuffer &buffer = bufferNamed(reference, output.name);
    size_t wide = output.given.written - output.given.judged;
    // In a large launch, a stray few are not worth the time.
    if (wide == 0 || (!isCheap && wide * 100 < output.given.written))
      continue;
    std::optional<tile::Widening> found;
    if (isTileStage(reference.stage())) {
      if (!module)
        module = tile::importModule(ir, kase);
      found =
          tile::findWidening(*module, kase, reference.optionsFor(reference.stage()), buffer.name,
                             middleUnjudged(buffer), reference.legalOutputs().blocksMeet);
    }
    if (buffer.dependsOnOrder)
      found = {"block-order", "the order of blocks", found ? found->site : Site()};
    if (!found)
      continue;
    output.cause = found->cause;
    output.why = found->why;
    if (std::optional<Excerpt> python = pythonExcerpt(kase, found->site.source))
      output.where = python->place;
    else if (found->site.line != 0)
      output.where = {ir.name, found->site.line};
  }
}

} // namespace trisect
