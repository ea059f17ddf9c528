#include "ingest/bare/MadeLaunch.h"

#include "corpus/Values.h"
#include "exec/engine/Engine.h"
#include "oracle/Reference.h"
#include "support/Limits.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/xxhash.h>

#include <random>
#include <set>

namespace trisect {
namespace {

using Kind = Argument::Kind;

/// Elements on offer after each pointer, in the runs that find what is touched.
constexpr std::array<int64_t, 3> roomsToTry{1 << 16, 1 << 20, 1 << 24};
/// The share of that room that is also left before the pointer.
constexpr int64_t leadFraction = 16;
constexpr uint64_t sizingSteps = 2'000'000;
constexpr int64_t alignment = 16;

/// Small and exactly representable, so that sums and products are exact, and integers serve as
/// indices. An element depends only on its distance from the pointer, so a buffer can be cut to
/// size.
SharedArray seededArray(ScalarType type, int64_t first, int64_t count, uint64_t stream) {
  std::array<uint64_t, 16> palette;
  for (int i = 0; i < 16; ++i) {
    double quarters = (i < 8 ? i - 8 : i - 7) / 4.0;
    palette[i] = bitsOfValue(type, isFloat(type) ? quarters : type == ScalarType::I1 ? i % 2 : i);
  }
  Array array = Array::zeros(type, {count});
  uint64_t random = 0;
  for (int64_t index = 0; index < count; ++index) {
    int64_t distance = first + index;
    if (index == 0 || distance % 16 == 0) {
      std::array<uint64_t, 2> key{stream, static_cast<uint64_t>(distance >> 4)};
      random = llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(key.data()), sizeof(key)});
    }
    array.setBits(index, palette[random >> (distance & 15) * 4 & 15]);
  }
  return std::make_shared<Array>(std::move(array));
}

/// Values of every size and sign, for buffers whose elements are only computed with. If `isMild`,
/// they are from 1 to 7, which any division or shift can take.
SharedArray variedArray(const Array &like, uint64_t stream, bool isMild) {
  Array array = like;
  std::mt19937_64 random(stream);
  for (size_t index = 0; index < array.size(); ++index) {
    uint64_t bits = random();
    double number = isMild ? 1 + bits % 7 : std::ldexp(static_cast<int16_t>(bits), -8 - bits % 9);
    bool isRaw = !isMild && !isFloat(array.type);
    array.setBits(index, isRaw ? static_cast<int64_t>(random()) >> bits % 64
                               : bitsOfValue(array.type, number));
  }
  return std::make_shared<Array>(std::move(array));
}

/// The parameters with what the user chose for them.
class ChosenParameters {
public:
  ChosenParameters(std::vector<Argument> declared, const LaunchChoices &choices,
                   bool typesAreGuesses)
      : arguments(std::move(declared)), isChosen(arguments.size()) {
    for (const auto &[name, text] : choices.scalars)
      chooseScalar(indexOf("--arg", name), text, typesAreGuesses);
    for (const auto &[name, file] : choices.data) {
      size_t index = indexOf("--data", name);
      Argument &argument = arguments[index];
      if (!argument.addressesBuffer())
        throw BadInput({"--data"},
                       fmt::format("'{}' is {}, not a pointer", name, argument.typeName()));
      argument.data = std::make_shared<Array>(typesAreGuesses ? readNumericNpy(file, argument.type)
                                                              : readSignless(file, argument.type));
      argument.type = argument.data->type;
      isChosen[index] = true;
    }
  }

  std::vector<Argument> arguments;
  std::vector<bool> isChosen;

private:
  static Array readSignless(const fs::path &file, ScalarType type) {
    Array array = readNumericNpy(file, type);
    return asSigned(array.type) == type ? array : readNpy(file, type);
  }

  size_t indexOf(const char *flag, llvm::StringRef name) const {
    size_t index = std::ranges::find(arguments, name, &Argument::name) - arguments.begin();
    if (index < arguments.size() || (!name.getAsInteger(10, index) && index < arguments.size()))
      return index;
    auto names = llvm::map_range(arguments, [](const Argument &each) { return each.name; });
    throw BadInput({flag}, fmt::format("the kernel has no parameter '{}'; it has {}", name.str(),
                                       fmt::join(names.begin(), names.end(), ", ")));
  }

  void chooseScalar(size_t index, llvm::StringRef text, bool typesAreGuesses) {
    Argument &argument = arguments[index];
    auto fail = [&](const std::string &cause) {
      throw BadInput({"--arg"}, fmt::format("{}={}: {}", argument.name, text.str(), cause));
    };
    if (text.starts_with("*") && argument.kind == Kind::Pointer) {
      std::optional<ScalarType> type = parseScalarType(text.drop_front());
      if (!type)
        fail("this is not one of Triton's types, such as *fp16");
      argument.type = *type;
      return;
    }
    if (argument.addressesBuffer() && !typesAreGuesses)
      fail("this is a pointer, whose buffer --data gives");
    if (argument.addressesBuffer())
      argument = {argument.name, Kind::Scalar, ScalarType::I64};
    std::optional<uint64_t> bits = parseScalar(argument.type, text);
    if (!bits)
      fail(fmt::format("this is not a value of {}", argument.typeName()));
    if (typesAreGuesses)
      argument.divisibility = 1;
    if (!isFloat(argument.type) && *bits % argument.divisibility)
      fail(fmt::format("the IR promises a multiple of {}", argument.divisibility));
    argument.bits = *bits;
    isChosen[index] = true;
  }
};

/// What the sizes and strides of a launch are taken to be.
struct Guess {
  int64_t integer;
  uint32_t blocksPerAxis;
};

struct MadeLaunch {
  Case kase;
  /// The buffer that it runs off the end of, though that was as long as any that is made up.
  std::optional<std::string> outgrown;
};

class LaunchMaker {
public:
  LaunchMaker(const Case &base, const Declaration &declaration, const LaunchChoices &choices)
      : chosen(declaration.parameters, choices, declaration.guessesElementTypes), base(base),
        declaration(declaration), choices(choices) {
    if (choices.grid && choices.blocks)
      blocks.emplace(*choices.grid, *choices.blocks);
  }

  MadeLaunch best() const {
    int64_t dim = declaration.longestDim;
    std::optional<MadeLaunch> best;
    double bestScore = -2;
    std::set<std::vector<int64_t>> tried;
    for (Guess guess : {Guess{2 * dim, 2}, {dim, 1}, {8 * dim, 1}, {16, 1}, {1, 1}}) {
      Case kase = withScalars(guess);
      if (!tried.insert(sizesOf(kase)).second)
        continue;
      double score = -1;
      std::optional<Fault> fault;
      try {
        if (!(fault = sizeBuffers(kase)))
          if (Reference reference(kase, kase.compiled.stages.begin()->first, 1, blocks);
              reference.canJudge())
            score = reference.falseHint() ? reference.judged() / 2 : reference.judged();
      } catch (const Unsupported &) {
        // No other size would help, and the diff will say what it is.
        return {kase};
      }
      if (score > 0.9)
        return {withVariedNumbers(kase, false).value_or(kase)};
      if (std::optional<Case> mild = withVariedNumbers(kase, true))
        return {*mild};
      if (score > bestScore) {
        best = {kase, fault ? outgrownBuffer(kase, *fault) : std::nullopt};
        bestScore = score;
      }
    }
    return std::move(*best);
  }

  ChosenParameters chosen;

private:
  /// Nothing if the reference can't be judged on them.
  std::optional<Case> withVariedNumbers(Case kase, bool isMild) const {
    if (choices.numbers.empty())
      return std::nullopt;
    for (size_t index : madeBuffers())
      if (Argument &argument = kase.arguments[index]; choices.numbers.contains(argument.name))
        argument.data = variedArray(*argument.data, choices.seed << 16 ^ index, isMild);
    Reference reference(kase, kase.compiled.stages.begin()->first, 1, blocks);
    return reference.canJudge() && reference.judged() > 0.9 ? std::optional(kase) : std::nullopt;
  }

  /// All that a guess can change. The user's choices may leave it nothing.
  static std::vector<int64_t> sizesOf(const Case &kase) {
    std::vector<int64_t> sizes(kase.grid.begin(), kase.grid.end());
    for (const Argument &argument : kase.arguments) {
      sizes.push_back(static_cast<int64_t>(argument.bits));
      llvm::append_range(sizes, argument.descriptor.shape);
    }
    return sizes;
  }

  Case withScalars(Guess guess) const {
    Case kase = base;
    kase.arguments = chosen.arguments;
    for (size_t axis = 0; axis < 3; ++axis)
      kase.grid[axis] = declaration.usesAxis[axis] ? guess.blocksPerAxis : 1;
    kase.grid = choices.grid.value_or(kase.grid);
    for (auto [argument, isChosen] : llvm::zip(kase.arguments, chosen.isChosen)) {
      if (argument.kind == Kind::Descriptor)
        describeTensor(argument, std::max(guess.integer, declaration.longestDim));
      if (argument.kind != Kind::Scalar || isChosen)
        continue;
      argument.bits = bitsOfValue(
          argument.type,
          isFloat(argument.type) ? 0.5 : llvm::alignTo(guess.integer, argument.divisibility));
      if (!isFloat(argument.type))
        argument.bits -= argument.bits % argument.divisibility;
      // No two bytes are alike, and any float that they make is an ordinary one.
      if (declaration.rawParameters.contains(argument.name))
        argument.bits = 0x3b413c433d443e45 & lowBits(bitWidth(argument.type));
    }
    return kase;
  }

  static void describeTensor(Argument &argument, int64_t dim) {
    HostDescriptor &descriptor = argument.descriptor;
    size_t rank = descriptor.block.size();
    bool hasShape = argument.data && argument.data->shape.size() == rank;
    descriptor.shape = hasShape ? argument.data->shape : descriptor.block;
    for (size_t axis = rank; !hasShape && axis-- > 0 && axis + 2 >= rank;)
      descriptor.shape[axis] = dim;
    descriptor.strides = rowMajorStrides(descriptor.shape);
  }

  /// `first` and `end` count elements from the pointer.
  void fill(Case &kase, size_t index, int64_t first, int64_t end) const {
    Argument &argument = kase.arguments[index];
    if (argument.kind == Kind::Descriptor) {
      first = 0;
      end = argument.descriptor.shape.at(0) * argument.descriptor.strides.at(0);
    }
    argument.data = seededArray(argument.type, first, end - first, choices.seed << 16 ^ index);
    argument.offset = -first * byteSize(argument.type);
  }

  std::vector<size_t> madeBuffers() const {
    std::vector<size_t> made;
    for (size_t index = 0; index < chosen.arguments.size(); ++index)
      if (chosen.arguments[index].addressesBuffer() && !chosen.isChosen[index])
        made.push_back(index);
    return made;
  }

  /// Returns the fault that the kernel meets even with the most room.
  std::optional<Fault> sizeBuffers(Case &kase) const {
    // A guess may make a loop endless, but the user's own bound is meant.
    uint64_t stepLimit = choices.scalars.empty() ? sizingSteps : RunOptions().stepLimit;
    std::optional<Fault> fault;
    for (int64_t room : roomsToTry) {
      for (size_t index : madeBuffers())
        fill(kase, index, -room / leadFraction, room);
      Launch launch(kase);
      fault = runStage(
          kase.compiled.stages.begin()->first, launch,
          {.stepLimit = stepLimit, .checked = false, .blocks = blocks ? &*blocks : nullptr});
      if (fault && fault->kind == FaultKind::Memory && room != roomsToTry.back())
        continue;
      for (size_t index : madeBuffers())
        cutToTouched(kase, index, *launch.memory.find(kase.arguments[index].name));
      break;
    }
    return fault;
  }

  /// An access far before a pointer is left out: that is how an offset that overflows shows.
  std::optional<std::string> outgrownBuffer(const Case &kase, const Fault &fault) const {
    if (fault.kind != FaultKind::Memory || !fault.address)
      return std::nullopt;
    DeviceMemory::Location at = DeviceMemory::locate(*fault.address);
    Launch launch(kase);
    if (at.buffer < launch.memory.buffers.size() && static_cast<int64_t>(at.offset) > 0)
      for (size_t index : madeBuffers())
        if (const Argument &argument = kase.arguments[index];
            argument.kind == Kind::Pointer &&
            argument.name == launch.memory.buffers[at.buffer].name)
          return argument.name;
    return std::nullopt;
  }

  void cutToTouched(Case &kase, size_t index, const DeviceMemory::Buffer &buffer) const {
    auto pointer = static_cast<int64_t>(kase.arguments[index].offset);
    auto isTouched = [&](int64_t at) {
      return buffer.read.contains(at) || buffer.written.contains(at);
    };
    int64_t first = 0, end = buffer.contents().bytes.size();
    while (first < pointer && !isTouched(first))
      ++first;
    while (end > pointer + 1 && !isTouched(end - 1))
      --end;
    int64_t size = byteSize(buffer.contents().type);
    int64_t unit = std::max<int64_t>(alignment, kase.arguments[index].divisibility);
    fill(kase, index, -static_cast<int64_t>(llvm::alignTo(pointer - first, unit)) / size,
         llvm::alignTo(end - pointer, alignment) / size);
  }

  const Case &base;
  const Declaration &declaration;
  const LaunchChoices &choices;
  std::optional<BlockSet> blocks;
};

} // namespace

std::vector<int64_t> rowMajorStrides(const std::vector<int64_t> &shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

void makeLaunch(LoadedCase &loaded, const Declaration &declaration, const LaunchChoices &choices) {
  LaunchMaker maker(loaded.kase, declaration, choices);
  MadeLaunch made = maker.best();
  loaded.kase = std::move(made.kase);
  if (made.outgrown)
    loaded.pastBufferLimit = pastLimit(
        fmt::format("a buffer as long as '{}' needs, with no --data for it", *made.outgrown),
        roomsToTry.back(), "elements");

  std::vector<std::string> scalars, buffers;
  for (auto [argument, isChosen] : llvm::zip(loaded.kase.arguments, maker.chosen.isChosen)) {
    if (isChosen)
      continue;
    if (argument.data)
      buffers.push_back(
          fmt::format("{}: {} × {}", argument.name, argument.data->size(), nameOf(argument.type)));
    else
      scalars.push_back(
          fmt::format("{}={}", argument.name, formatScalar(argument.type, argument.bits)));
  }
  std::vector<std::string> &said = loaded.assumptions;
  if (!choices.grid)
    said.push_back(fmt::format("Assumed the grid {} (--grid).", fmt::join(loaded.kase.grid, ",")));
  if (!scalars.empty())
    said.push_back(fmt::format("Assumed {} (--arg).", fmt::join(scalars, ", ")));
  if (!buffers.empty())
    said.push_back(fmt::format("Assumed seeded buffers {} (--data).", fmt::join(buffers, ", ")));
  if (!buffers.empty() && declaration.guessesElementTypes)
    said.emplace_back("The buffers' types are guesses (--arg 'NAME=*fp16').");
  if (!choices.kernel && !declaration.otherKernels.empty())
    loaded.unused.push_back(fmt::format("Checked {}, and not {}; --kernel chooses one.",
                                        declaration.kernel,
                                        fmt::join(declaration.otherKernels, ", ")));
}

} // namespace trisect
