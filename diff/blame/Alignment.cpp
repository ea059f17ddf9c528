#include "diff/blame/Alignment.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace trisect {
namespace {

/// Enough to have one of each kind, in a slice where every lane goes wrong alike.
constexpr size_t longestFrontier = 256;

/// Each lowering has constants of its own.
bool isConstant(const SliceValue &value) { return !value.address && value.data.empty(); }

/// Arithmetic that gives back one of its inputs, as a sum does when the other is lost.
bool absorbs(const Slice &slice, const SliceValue &value) {
  return isOneFloat(value) && value.data.size() > 1 &&
         llvm::any_of(value.data,
                      [&](uint32_t input) { return slice.values[input].bits == value.bits; });
}

/// Its parts of that width, if it may be several elements packed into a register. Zeros are left
/// out, since every small integer has some.
llvm::SmallVector<uint64_t, 8> partsOf(const SliceValue &value, unsigned width) {
  llvm::SmallVector<uint64_t, 8> parts;
  for (unsigned shift = 0; width < value.width && !isOneFloat(value) && shift < value.width;
       shift += width)
    if (uint64_t part = value.bits >> shift & lowBits(width))
      parts.push_back(part);
  return parts;
}

} // namespace

bool isCopy(const Slice &slice, const SliceValue &value) {
  if (value.data.size() != 1)
    return false;
  const SliceValue &input = slice.values[value.data[0]];
  return input.bits == value.bits ||
         (value.width >= 8 && llvm::is_contained(partsOf(input, value.width), value.bits));
}

namespace {

/// A set that is filled once and then only searched.
template <typename T> class Sorted {
public:
  void add(T item) { items.push_back(item); }
  void finish() { std::ranges::sort(items); }
  bool empty() const { return items.empty(); }
  bool hasBetween(T low, T high) const {
    auto next = std::ranges::lower_bound(items, low);
    return next != items.end() && *next <= high;
  }
  bool contains(T item) const { return hasBetween(item, item); }

private:
  std::vector<T> items;
};

/// Everything that one slice holds, for the other to look its own values up in.
class Holdings {
public:
  explicit Holdings(const Slice &slice) {
    // The store only repeats what it is given.
    for (const SliceValue &value : llvm::drop_end(slice.values)) {
      if (llvm::is_contained(packedWidths, value.width))
        whole.add(keyOf(value.width, value.bits));
      anyWidth.add(value.bits);
      if (value.data.size() > 1)
        combined.add(value.bits);
      for (unsigned width : packedWidths)
        for (uint64_t part : partsOf(value, width))
          parts.add(keyOf(width, part));
      if (isOneFloat(value))
        if (double number = formatOf(*value.floatType).decode(value.bits); !std::isnan(number))
          numbers[*value.floatType].add(number);
      for (unsigned byte = 0; isLaunchInput(value) && byte * 8 < value.width; ++byte)
        inputBytes.add(*value.address + byte);
    }
    for (Sorted<uint64_t> *set : {&whole, &parts, &anyWidth, &combined, &inputBytes})
      set->finish();
    for (auto &[type, set] : numbers)
      set.finish();
  }

  /// `value` is one of `theirs`.
  bool has(const Slice &theirs, const SliceValue &value) const {
    // That its input is here says nothing of the operation.
    if (absorbs(theirs, value))
      return combined.contains(value.bits);
    // Inputs often repeat, so loads go by address; and by any byte, as one may be a wider vector.
    if (isLaunchInput(value) && !inputBytes.empty())
      return inputBytes.hasBetween(*value.address, *value.address + (value.width - 1) / 8);
    // Lowering widens small values to a register, packs them into one, and takes them out again.
    if (anyWidth.contains(value.bits) ||
        (value.width <= 32 && parts.contains(keyOf(value.width, value.bits))))
      return true;
    for (unsigned width : packedWidths)
      for (uint64_t part : partsOf(value, width))
        if (whole.contains(keyOf(width, part)))
          return true;
    return isOneFloat(value) && hasNear(*value.floatType, value.bits);
  }

private:
  static constexpr std::array packedWidths{8U, 16U, 32U};

  static uint64_t keyOf(unsigned width, uint64_t bits) { return uint64_t{width} << 32 | bits; }

  /// Fusion and approximate instructions move the last few bits. A format narrower than fp32 has so
  /// few values that some would be near by chance.
  bool hasNear(ScalarType type, uint64_t bits) const {
    const FloatFormat &format = formatOf(type);
    double number = format.decode(bits);
    auto ofType = numbers.find(type);
    if (ofType == numbers.end() || !std::isfinite(number) || format.fractionBits < 23)
      return false;
    double tolerance = 8 * format.ulp(number);
    return ofType->second.hasBetween(number - tolerance, number + tolerance);
  }

  Sorted<uint64_t> whole, parts, anyWidth, combined, inputBytes;
  std::map<ScalarType, Sorted<double>> numbers;
};

/// Whether what is wrong with `value` may have been wrong in this input already.
bool leadsFurther(const Slice &slice, const SliceValue &value, const SliceValue &input,
                  const Holdings &other) {
  // A constant is suspect only if it is itself the value. In an engine that has threads not even
  // then: it may be a thread's number, which is never what is wrong.
  if (isConstant(input))
    return isCopy(slice, value) && !value.thread;
  // A copy makes nothing, so it is never where a value goes wrong.
  return isCopy(slice, value) || !other.has(slice, input);
}

/// Walks back from the store, breadth first, so the result has the nearest to the store first.
std::vector<const SliceValue *> frontierOf(const Slice &slice, const Holdings &other) {
  const std::vector<SliceValue> &values = slice.values;
  std::vector<const SliceValue *> queue{&values.back()}, frontier;
  std::vector<bool> isQueued(values.size());
  for (size_t next = 0; next < queue.size() && frontier.size() < longestFrontier; ++next) {
    const SliceValue &value = *queue[next];
    bool inputsAreShared = true;
    for (uint32_t input : value.data) {
      if (!leadsFurther(slice, value, values[input], other))
        continue;
      inputsAreShared = false;
      if (!isQueued[input])
        queue.push_back(&values[input]);
      isQueued[input] = true;
    }
    if (inputsAreShared)
      frontier.push_back(&value);
  }
  return frontier;
}

/// Partial results of such operations differ between right kernels, which group them differently.
bool mayRegroup(const SliceValue &value) {
  return value.traits.isAssociative || value.traits.isReassociable;
}

/// The input of `wrong` that has the bits of one of `right`'s.
const SliceValue *sharedInput(const Slice &good, const SliceValue &right, const Slice &bad,
                              const SliceValue &wrong) {
  // A dot has hundreds of inputs, and this is asked of every pair from two frontiers.
  constexpr size_t inputsCompared = 4;
  for (uint32_t ours : llvm::ArrayRef(wrong.data).take_front(inputsCompared))
    for (uint32_t theirs : llvm::ArrayRef(right.data).take_front(inputsCompared))
      if (bad.values[ours].bits == good.values[theirs].bits)
        return &bad.values[ours];
  return nullptr;
}

bool isSameLine(const SliceValue &a, const SliceValue &b) {
  return a.site->source.line != 0 && a.site->source.line == b.site->source.line;
}

/// What made the value, before any copies of it.
const SliceValue &producerOf(const Slice &slice, const SliceValue &copy) {
  const SliceValue *value = &copy;
  while (isCopy(slice, *value))
    value = &slice.values[value->data[0]];
  return *value;
}

/// The inputs of `value`, less constants, whose bits no input of `other` has.
std::vector<const SliceValue *> ownInputs(const Slice &slice, const SliceValue &value,
                                          const Slice &otherSlice, const SliceValue &other) {
  std::set<uint64_t> others;
  for (uint32_t input : other.data)
    others.insert(otherSlice.values[input].bits);
  std::vector<const SliceValue *> own;
  for (uint32_t input : value.data)
    if (!isConstant(slice.values[input]) && !others.contains(slice.values[input].bits))
      own.push_back(&slice.values[input]);
  return own;
}

/// Walks back through both slices in step, for as long as their operations differ in one input.
std::optional<Parting> partInStep(const Slice &good, const Slice &bad) {
  // In the bad slice, `user` takes `given` where it should have `wanted`.
  const SliceValue *wanted = &good.values.back(), *user = &bad.values.back();
  const SliceValue *given = isCopy(bad, *user) ? &bad.values[user->data[0]] : user;
  for (;;) {
    const SliceValue &right = producerOf(good, *wanted), &wrong = producerOf(bad, *given);
    // It is given what the good slice has one step earlier, so that step is missing.
    if (user != given && right.data.size() == 1 && good.values[right.data[0]].bits == given->bits)
      return Parting{.wrong = user, .right = &right, .unconverted = given};
    // The arithmetic is the same all the way, and the element that is loaded is not.
    if (isLaunchInput(right) && isLaunchInput(wrong))
      return Parting{&wrong, &right};
    std::vector<const SliceValue *> rights = ownInputs(good, right, bad, wrong);
    std::vector<const SliceValue *> wrongs = ownInputs(bad, wrong, good, right);
    // With no input or several to blame, there is no one way to go on.
    if (rights.size() != 1 || wrongs.size() != 1)
      return std::nullopt;
    wanted = rights[0];
    given = wrongs[0];
    user = &wrong;
  }
}

bool isConversion(const SliceValue &value) {
  return value.traits.isConversion && value.data.size() == 1;
}

/// Finds arithmetic on bits that the good slice does nothing with but convert them to its type. The
/// converted value need not be on a frontier, as the bad slice may have it on another path.
std::optional<Parting> findLostConversion(const Slice &good, const Slice &bad,
                                          llvm::ArrayRef<const SliceValue *> wrongs) {
  // Both are by the bits of the input.
  std::multimap<uint64_t, const SliceValue *> conversions;
  std::set<uint64_t> usedOtherwise;
  for (const SliceValue &value : good.values) {
    if (isCopy(good, value))
      continue;
    if (isOneFloat(value) && isConversion(value))
      conversions.emplace(good.values[value.data[0]].bits, &value);
    else
      for (uint32_t input : value.data)
        usedOtherwise.insert(good.values[input].bits);
  }
  for (const SliceValue *wrong : wrongs) {
    if (!isOneFloat(*wrong) || isConversion(*wrong))
      continue;
    for (uint32_t input : wrong->data) {
      const SliceValue &given = bad.values[input], *lost = nullptr;
      // Equal elements are converted in many places; the likeliest is on the value's own line.
      for (auto [bits, conversion] : llvm::make_range(conversions.equal_range(given.bits)))
        if (conversion->floatType == wrong->floatType && (!lost || isSameLine(*conversion, given)))
          lost = conversion;
      // If the good slice also computes with these bits as they are, so may the bad one.
      if (lost && !usedOtherwise.contains(given.bits))
        return Parting{.wrong = wrong, .right = lost, .unconverted = &given};
    }
  }
  return std::nullopt;
}

/// A wrong value that regrouping can't excuse is surely wrong, so this outweighs all the rest
/// together: the others only choose among equally suspect values, and find each a counterpart.
constexpr int wrongIsFirm = 16;
/// The same input, or two loads, is the best sign that two operations are the same one: bits are
/// seldom equal by chance.
constexpr int sameInput = 4;
/// A counterpart that regrouping can't excuse either was really lost. That tells less than an
/// input, and more than a line; with a line it beats an input, which many partial sums may share.
constexpr int rightIsFirm = 3;
/// The weakest sign, since one line of Python holds many operations.
constexpr int sameLine = 2;

/// The likeliest of the wrong values, with its counterpart if it has one. A tie goes to the first,
/// which is the nearest to the store.
Parting bestPair(const Slice &good, llvm::ArrayRef<const SliceValue *> rights, const Slice &bad,
                 llvm::ArrayRef<const SliceValue *> wrongs) {
  Parting best;
  int bestScore = -1;
  for (const SliceValue *wrong : wrongs) {
    // It may have no counterpart, so it first stands alone.
    int ownScore = mayRegroup(*wrong) ? 0 : wrongIsFirm;
    if (ownScore > bestScore) {
      best = {wrong};
      bestScore = ownScore;
    }
    for (const SliceValue *right : rights) {
      const SliceValue *shared = sharedInput(good, *right, bad, *wrong);
      bool bothLoad = isLaunchInput(*wrong) && isLaunchInput(*right);
      int likeness =
          (shared || bothLoad ? sameInput : 0) + (isSameLine(*wrong, *right) ? sameLine : 0);
      int score = ownScore + likeness + (mayRegroup(*right) ? 0 : rightIsFirm);
      // Two values with nothing in common are no pair, however suspect both are.
      if (likeness == 0 || score <= bestScore)
        continue;
      // The good slice puts the shared value through a step of its own, and the bad one takes it
      // straight into arithmetic: that step is missing.
      bool wasLeftOut = shared && right->data.size() == 1 && !mayRegroup(*right) &&
                        mayRegroup(*wrong) && wrong->data.size() > 1;
      best = {.wrong = wrong, .right = right, .unconverted = wasLeftOut ? shared : nullptr};
      bestScore = score;
    }
  }
  return best;
}

Parting partAtFrontiers(const Slice &good, const Slice &bad) {
  std::vector<const SliceValue *> wrongs = frontierOf(bad, Holdings(good));
  // That is direct evidence, so it comes before any scores.
  if (std::optional<Parting> lostConversion = findLostConversion(good, bad, wrongs))
    return *lostConversion;
  std::vector<const SliceValue *> rights = frontierOf(good, Holdings(bad));
  Parting best = bestPair(good, rights, bad, wrongs);
  // What the two slices store corresponds, even if it is made in unlike ways.
  if (!best.right && best.wrong == &producerOf(bad, bad.values.back()))
    best.right = &producerOf(good, good.values.back());
  // With no counterpart, the next best is to say what went missing. A stray load explains itself.
  auto lost = llvm::find_if(rights, [](const SliceValue *value) { return !mayRegroup(*value); });
  if (!best.right && lost != rights.end() && !isLaunchInput(*best.wrong))
    best.lost = *lost;
  return best;
}

/// A step that seems to be left out may have been folded into a neighbour, as an extension is into
/// `mul.wide`, or a negation into a subtraction. Then it is that neighbour that is wrong.
Parting allowingForFolds(const Slice &good, const Slice &bad, const Parting &parting) {
  const SliceValue &step = *parting.right, &given = *parting.unconverted, &user = *parting.wrong;
  // What has the width of the step's result was made by something that does the step too.
  if (given.width != good.values[step.data[0]].width)
    return {&producerOf(bad, given), &step};
  bool takesOtherFloat = isOneFloat(step) && isConversion(step) && user.floatType == step.floatType;
  if (takesOtherFloat || &user == &bad.values.back())
    return parting;
  const SliceValue *counterpart = &step;
  for (const SliceValue &value : good.values) {
    if (!llvm::is_contained(value.data, &step - good.values.data()))
      continue;
    if (value.site->op == user.site->op)
      return parting;
    counterpart = &value;
  }
  return {&user, counterpart};
}

/// The bits of its inputs but for constants, in order. Empty if they are not all known.
std::vector<uint64_t> inputsOf(const Slice &slice, const SliceValue &value) {
  std::vector<uint64_t> inputs;
  for (uint32_t index : value.data)
    if (const SliceValue &input = slice.values[index]; !isConstant(input) || input.isCut)
      inputs.push_back(input.bits);
  std::ranges::sort(inputs);
  return value.isCut ? std::vector<uint64_t>() : inputs;
}

/// Finds two operations that make values which the other slice lacks, from the very same inputs.
std::optional<Parting> partAtTwins(const Slice &good, const Slice &bad) {
  std::map<std::vector<uint64_t>, const SliceValue *> rights;
  for (const SliceValue *right : frontierOf(good, Holdings(bad)))
    rights.emplace(inputsOf(good, *right), right);
  rights.erase(std::vector<uint64_t>());
  for (const SliceValue *wrong : frontierOf(bad, Holdings(good))) {
    auto twin = rights.find(inputsOf(bad, *wrong));
    // Two right kernels may go on from one value by different steps, as for an exponential.
    if (twin != rights.end() && twin->first.size() > 1 && isSameLine(*wrong, *twin->second))
      return Parting{wrong, twin->second};
  }
  return std::nullopt;
}

} // namespace

std::optional<Parting> findSureParting(const Slice &good, const Slice &bad) {
  std::optional<Parting> inStep = partInStep(good, bad);
  if (!inStep || inStep->wrong->isCut || inStep->right->isCut)
    return partAtTwins(good, bad);
  return inStep->unconverted ? allowingForFolds(good, bad, *inStep) : *inStep;
}

Parting findParting(const Slice &good, const Slice &bad) {
  std::optional<Parting> inStep = partInStep(good, bad);
  Parting parting = inStep ? *inStep : partAtFrontiers(good, bad);
  return parting.unconverted ? allowingForFolds(good, bad, parting) : parting;
}

} // namespace trisect
