#include "oracle/NarrowData.h"

#include "corpus/Values.h"
#include "exec/engine/Engine.h"
#include "oracle/LegalOutputs.h"

#include <llvm/ADT/STLExtras.h>

#include <random>

namespace trisect {
namespace {

struct Recipe {
  std::string_view description;
  /// The largest magnitude, in units.
  unsigned largest;
  /// One element in this many is not zero, which keeps a deep sum small.
  unsigned sparsity = 1;
  /// Whether it rounds the given values, to a unit that suits them. That keeps what a kernel counts
  /// on, such as an exponent that doesn't overflow.
  bool roundsGiven = false;
  /// Whether a buffer that has both signs becomes positive, so that no sum cancels.
  bool dropsSigns = false;
};

constexpr std::array<Recipe, NarrowData::recipeCount> recipes{
    {{.description = "small integers", .largest = 3},
     {.description = "the given values, rounded to a few steps", .largest = 4, .roundsGiven = true},
     {.description = "small positive integers", .largest = 3, .dropsSigns = true},
     {.description = "small integers and zeros", .largest = 2, .sparsity = 4},
     {.description = "ones among many zeros", .largest = 1, .sparsity = 16}}};

/// A buffer this many times smaller than the largest, such as a bias or a weight, is never made
/// sparse: each of its zeros would hide many elements of the output.
constexpr size_t smallBuffer = 16;

/// Calls `visit(index, value)` for the elements in those ranges of bytes.
void forEachValue(const Array &array, const std::vector<ByteRange> &ranges, auto visit) {
  size_t size = byteSize(array.type);
  tile::Chunk values;
  for (ByteRange range : ranges) {
    size_t end = std::min(range.end / size, array.size());
    for (size_t first = range.begin / size; first < end; first += values.size()) {
      size_t count = std::min(values.size(), end - first);
      tile::decodeNumbers(array.type, &array.bytes[first * size], values.data(), count);
      for (size_t i = 0; i < count; ++i)
        visit(first + i, values[i]);
    }
  }
}

bool hasPositive(const Array &array, const std::vector<ByteRange> &ranges) {
  bool found = false;
  forEachValue(array, ranges, [&](size_t, double value) { found |= value > 0; });
  return found;
}

/// A power of two near the geometric mean of the finite values that are not zero.
double unitOf(const Array &array, const std::vector<ByteRange> &ranges) {
  double exponents = 0;
  size_t count = 0;
  forEachValue(array, ranges, [&](size_t, double value) {
    if (value == 0 || !std::isfinite(value))
      return;
    exponents += std::logb(value);
    ++count;
  });
  return count ? std::exp2(std::ceil(exponents / count)) : 1;
}

/// Signs, zeros and infinities stay, since they often mean something: a variance, padding, a mask.
/// Of a very large buffer, only the parts near `read` change, unless that is null.
SharedArray madeUp(const Array &given, const ByteSet *read, const Recipe &recipe, unsigned seed) {
  auto made = std::make_shared<Array>(given.type, given.shape,
                                      read ? given.bytes.sparseCopy() : given.bytes);
  std::vector<ByteRange> ranges =
      made->bytes.isSparse() ? read->cover() : std::vector<ByteRange>{{0, given.bytes.size()}};
  double unit = recipe.roundsGiven ? unitOf(given, ranges) : 1;
  bool dropsSigns = recipe.dropsSigns && hasPositive(given, ranges);
  std::vector<std::array<uint64_t, 2>> bitsOfUnits{{0, 0}};
  for (unsigned units = 1; units <= recipe.largest; ++units)
    bitsOfUnits.push_back(
        {bitsOfValue(given.type, units * unit), bitsOfValue(given.type, units * -unit)});
  std::mt19937 random(seed);
  size_t size = byteSize(given.type);
  forEachValue(given, ranges, [&](size_t index, double value) {
    if (value == 0 || std::isinf(value))
      return;
    if (dropsSigns || std::isnan(value))
      value = unit;
    unsigned units = 0;
    if (recipe.roundsGiven)
      units = std::clamp<double>(std::round(std::abs(value) / unit), 1, recipe.largest);
    else if (static_cast<uint32_t>(random()) % recipe.sparsity == 0)
      units = 1 + static_cast<uint32_t>(random()) % recipe.largest;
    made->bytes.reach(index * size, size);
    made->setBits(index, bitsOfUnits[units][value < 0]);
  });
  return made;
}

void collectFloatBuffers(std::vector<Argument> &arguments, std::vector<Argument *> &found) {
  forEachLeaf(arguments, [&](Argument &argument) {
    if (argument.data && isFloat(argument.data->type))
      found.push_back(&argument);
  });
}

/// `buffer` is what a launch on other data has made of the same buffer.
bool hasNewNan(const DeviceMemory::Buffer &buffer, const LegalBuffer &given) {
  ScalarType type = given.values.type;
  if (!given.bounds || !isFloat(type))
    return false;
  const FloatFormat &format = formatOf(type);
  size_t size = byteSize(type);
  bool found = false;
  given.bounds->forEachWritten([&](size_t index) {
    uint64_t bits = 0;
    if (buffer.written.contains(index * size))
      std::memcpy(&bits, &buffer.contents().bytes[index * size], size);
    found |= format.isNan(bits) && !format.isNan(given.values.bitsAt(index));
  });
  return found;
}

} // namespace

NarrowData::NarrowData(const Reference &given)
    : given(given), footprint(footprintOf(given.kase())) {}

std::optional<NarrowData::Footprint> NarrowData::footprintOf(const Case &kase,
                                                             bool *givesNewNan) const {
  RunOptions options = given.optionsFor(given.stage());
  options.checked = false;
  if (given.steps())
    options.stepLimit = given.steps();
  Launch launch(kase);
  if (runStage(given.stage(), launch, options))
    return std::nullopt;
  if (givesNewNan)
    *givesNewNan = llvm::any_of(llvm::zip(launch.memory.buffers, given.legalOutputs().buffers),
                                [](auto pair) { return std::apply(hasNewNan, pair); });
  Footprint touched;
  for (DeviceMemory::Buffer &buffer : launch.memory.buffers)
    touched[buffer.name] = {std::move(buffer.read), std::move(buffer.written)};
  return touched;
}

std::optional<Case> NarrowData::make(unsigned recipe) const {
  if (!footprint)
    return std::nullopt;
  Case kase = given.kase();
  kase.observed.reset();
  kase.expect.reset();
  std::vector<Argument *> inputs;
  collectFloatBuffers(kase.arguments, inputs);
  std::erase_if(inputs,
                [&](const Argument *argument) { return footprint->at(argument->name)[0].empty(); });
  std::vector<SharedArray> others;
  size_t largest = 0;
  for (const Argument *input : inputs)
    largest = std::max(largest, input->data->size());
  for (const Argument *input : inputs) {
    Recipe own = recipes[recipe];
    if (input->data->size() * smallBuffer <= largest)
      own.sparsity = 1;
    const ByteSet *read = given.blocks() ? &footprint->at(input->name)[0] : nullptr;
    others.push_back(madeUp(*input->data, read, own, others.size()));
  }

  auto swapAll = [&] {
    for (auto [input, other] : llvm::zip(inputs, others))
      std::swap(input->data, other);
  };
  swapAll();
  bool givesNewNan = false;
  if (!inputs.empty() && footprintOf(kase, &givesNewNan) == footprint)
    return givesNewNan ? std::nullopt : std::optional(std::move(kase));
  // Some buffer steers the kernel, so each must be tried alone.
  swapAll();
  bool hasChanged = false;
  for (size_t i = 0; inputs.size() > 1 && i < inputs.size(); ++i) {
    std::swap(inputs[i]->data, others[i]);
    if (bool isNan = false; footprintOf(kase, &isNan) == footprint) {
      hasChanged = true;
      givesNewNan = isNan;
    } else {
      std::swap(inputs[i]->data, others[i]);
    }
  }
  return hasChanged && !givesNewNan ? std::optional(std::move(kase)) : std::nullopt;
}

bool NarrowData::isFit(const Reference &narrow) const {
  return narrow.canJudge() && narrow.steps() >= given.steps() / 2;
}

std::string_view NarrowData::describe(unsigned recipe) { return recipes[recipe].description; }

} // namespace trisect
