#include "fuzz/generators/Mutation.h"

#include "compiler/text/Outline.h"
#include "compiler/text/TileTypes.h"
#include "corpus/Unwritten.h"
#include "corpus/Values.h"
#include "fuzz/generators/layout/SharedMemory.h"
#include "ingest/Walk.h"

#include <utility>

namespace trisect::fuzz {
namespace {

using enum ScalarType;
using llvm::StringRef;

/// Each change returns whether it applied.
class Mutator {
public:
  explicit Mutator(Draft &draft) : draft(draft), random(draft.random), kase(draft.program.kase) {}

  void run() {
    std::string drawnTarget = kase.target;
    const fs::path &folder = random.pick(draft.setting.parents);
    parentName = folder.filename();
    kase = readCase(folder);
    // The answers were for the parent, and the later stages are made again.
    kase.observed.reset();
    kase.expect.reset();
    kase.compiled.failure.reset();
    auto &stages = kase.compiled.stages;
    stages.erase(kase.python || stages.empty() ? stages.begin() : std::next(stages.begin()),
                 stages.end());
    if (draft.setting.targets.size() == 1 || (!isLaidOut() && random.chance(30)))
      kase.target = drawnTarget;

    int64_t wanted = random.between(1, 3);
    if (random.chance(35) && changeLayouts())
      --wanted;
    using Change = bool (Mutator::*)();
    for (int tries = 0; wanted > 0 && tries < 20; ++tries)
      wanted -= (this->*random.pick<Change>({&Mutator::changeWarps, &Mutator::changeStages,
                                             &Mutator::changeType, &Mutator::changeShape,
                                             &Mutator::shortenSize, &Mutator::forgetAlignment}))();
  }

private:
  bool isLaidOut() const { return kase.compiled.stages.contains(Stage::Ttgir); }

  bool note(std::string_view change, const std::string &trait) {
    draft.cover(change, parentName, {trait});
    return true;
  }

  Argument *pickArgument(const std::function<bool(const Argument &)> &passes) {
    std::vector<Argument *> passing;
    for (Argument &argument : kase.arguments)
      if (passes(argument))
        passing.push_back(&argument);
    return passing.empty() ? nullptr : random.pick(passing);
  }

  bool changeOption(const char *option, int64_t value) {
    std::string text = std::to_string(value);
    if (isLaidOut() || std::exchange(kase.options[option], text) == text)
      return false;
    return note(option, text);
  }

  bool changeWarps() { return changeOption("num_warps", random.powerOfTwo(1, 16)); }
  bool changeStages() { return changeOption("num_stages", random.between(1, 5)); }

  /// Every buffer of one type gets another, since kernels expect their operands to match.
  bool changeType() {
    const Argument *chosen =
        pickArgument([](const Argument &each) { return each.data != nullptr; });
    if (!chosen)
      return false;
    ScalarType from = chosen->type;
    ScalarType to =
        isFloat(from) ? random.pick({F16, BF16, F32, F64}) : random.pick({I16, I32, I64});
    bool isViewed = pickArgument([](const Argument &each) {
      return !each.viewOf.empty() || each.offset || each.kind == Argument::Kind::Descriptor ||
             each.kind == Argument::Kind::Tuple;
    });
    if (from == to || isViewed || (!kase.python && !respellType(from, to)))
      return false;
    for (Argument &argument : kase.arguments)
      if (argument.data && argument.type == from) {
        argument.type = to;
        convertData(argument, to);
      }
    return note("type", fmt::format("{} to {}", nameOf(from), nameOf(to)));
  }

  /// In IR, only a type of the same width keeps every cast and layout valid.
  bool respellType(ScalarType from, ScalarType to) {
    if (!isFloat(from) || bitWidth(from) != 16 || bitWidth(to) != 16 ||
        kase.compiled.stages.empty())
      return false;
    std::string &ir = kase.compiled.stages.begin()->second.text;
    ir = text::withElement(ir, irName(from), irName(to));
    return true;
  }

  /// A constant that is a power of two is most often the dim of a tile.
  bool changeShape() {
    auto dimOf = [](const Argument &each) {
      uint64_t dim = 0;
      bool isNumber = !StringRef(each.constant).getAsInteger(10, dim);
      return isNumber && dim > 1 && std::has_single_bit(dim) ? dim : 0;
    };
    Argument *dim = kase.python ? pickArgument(dimOf) : nullptr;
    if (!dim)
      return false;
    bool halves = random.chance(70);
    dim->constant = std::to_string(halves ? dimOf(*dim) / 2 : dimOf(*dim) * 2);
    return note("shape", (halves ? "half of " : "twice ") + dim->name);
  }

  bool shortenSize() {
    Argument *size = pickArgument([&](const Argument &each) {
      return each.kind == Argument::Kind::Scalar && !isFloat(each.type) &&
             signExtend(each.bits, bitWidth(each.type)) > 3 &&
             (kase.python || each.divisibility == 1);
    });
    if (!size)
      return false;
    size->bits -= random.between(1, 3);
    size->divisibility = 1;
    return note("size", "ragged " + size->name);
  }

  bool forgetAlignment() {
    Argument *aligned = pickArgument([](const Argument &each) { return each.divisibility > 1; });
    if (!aligned || !kase.python)
      return false;
    aligned->divisibility = 1;
    return note("alignment", "unaligned " + aligned->name);
  }

  std::string anotherSwizzle(StringRef line) {
    SwizzledEncoding other = pickSwizzled(random, {1, 1});
    std::map<StringRef, int64_t> entries{
        {"vec", other.vec}, {"perPhase", other.perPhase}, {"maxPhase", other.maxPhase}};
    note("layout", "swizzled");
    return text::editTokens(line, [&](StringRef &rest) -> std::optional<std::string> {
      StringRef key = text::takeToken(rest);
      if (!entries.contains(key) || !text::takePhrase(rest, "="))
        return std::nullopt;
      text::takeToken(rest);
      return fmt::format("{} = {}", key.str(), entries.at(key));
    });
  }

  /// A layout with the same rank and warps, in place of the one that `line` declares.
  std::optional<std::string> anotherLayout(StringRef line) {
    auto has = [&](StringRef phrase) { return !text::afterEach(line, phrase).empty(); };
    if (has("maxPhase") && !has("hasLeadingOffset = true") && has("order = [1, 0"))
      return anotherSwizzle(line);
    if (!has("warpsPerCTA = [") || has("versionMajor = 3") || has("parent"))
      return std::nullopt;
    Shape counts = text::numbersIn(text::upTo(text::afterEach(line, "warpsPerCTA = [")[0], ']'));
    int64_t warps = elementCount(counts);
    if (!line.contains(".blocked<")) {
      note("layout", "mma2");
      return text::editLists(line, "warpsPerCTA", [&](StringRef) {
        return text::listOf(splitAmongAxes(random, warps, counts.size()));
      });
    }
    note("layout", "blocked");
    return fmt::format("{} = {}", line.split(" = ").first.str(),
                       Layout::of(pickBlocked(draft, counts.size(), warps))
                           .spelling(draft.setting.abilities.layoutDialect(), ""));
  }

  /// What these ops give depends on the layouts that Triton chose for them.
  static bool isBoundToLayouts(StringRef ir) {
    auto isOn = [](StringRef rest) { return !text::startsWithPhrase(rest, "= false"); };
    return llvm::any_of(text::afterEach(ir, "allow_reorder"), isOn) ||
           !text::afterEach(ir, "tt.cat").empty();
  }

  bool changeLayouts() {
    std::optional<std::string> ir = draft.setting.layOut(kase);
    if (!ir || isBoundToLayouts(*ir))
      return false;
    bool hasChanged = false;
    std::vector<std::string> lines;
    for (StringRef line : llvm::split(*ir, '\n')) {
      StringRef alias = line.split(" = ").first.rtrim("0123456789");
      bool isLayout = alias == "#blocked" || alias == "#mma" || alias == "#shared";
      std::optional<std::string> other =
          isLayout && random.chance(hasChanged ? 25 : 60) ? anotherLayout(line) : std::nullopt;
      hasChanged |= other.has_value();
      lines.push_back(other.value_or(line.str()));
    }
    if (hasChanged) {
      kase.python.reset();
      kase.compiled = {.stages = {{Stage::Ttgir, {"kernel.ttgir", llvm::join(lines, "\n")}}}};
    }
    return hasChanged;
  }

  Draft &draft;
  Random &random;
  Case &kase;
  std::string parentName;
};

} // namespace

std::vector<fs::path> findParents(const std::vector<std::string> &folders) {
  std::vector<fs::path> parents;
  for (const std::string &folder : folders) {
    size_t before = parents.size();
    if (!fs::is_directory(folder))
      throw BadInput({folder}, "can't list it: there is no such folder");
    walk(folder, [&](const fs::path &inner) {
      if (!fs::exists(inner / "case.json"))
        return true;
      Case kase = readCase(inner);
      const auto &stages = kase.compiled.stages;
      if (kase.python || (!stages.empty() && isTileStage(stages.begin()->first)))
        parents.push_back(inner);
      return true;
    });
    if (parents.size() == before)
      throw BadInput({folder}, "it holds no case with Python or tile IR to mutate");
  }
  std::ranges::sort(parents);
  return parents;
}

void writeMutant(Draft &draft) {
  if (draft.setting.parents.empty())
    throw BadInput({}, "the mutation generator needs cases to mutate: give --corpus");
  Mutator(draft).run();
}

} // namespace trisect::fuzz
