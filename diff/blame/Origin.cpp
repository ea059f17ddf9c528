#include "diff/blame/Origin.h"

#include "compiler/text/DebugInfo.h"
#include "diff/blame/Alignment.h"
#include "exec/engine/Engine.h"

#include <llvm/ADT/StringExtras.h>

namespace trisect {
namespace {

constexpr size_t firstSliceValues = maxSliceValues / 64;

/// A captured kernel.py marks each function with where its `def` was: `# from model.py:12`.
std::optional<int> capturedLine(llvm::StringRef python, const std::string &file, int line) {
  std::string marker = fmt::format("  # from {}:", file);
  std::optional<int> found;
  int nearest = 0;
  for (llvm::StringRef rest = python; !(rest = rest.split(marker).second).empty();) {
    int start = 0;
    llvm::StringRef function = rest.substr(0, rest.find("\n@"));
    if (!function.consumeInteger(10, start) && start > nearest && start <= line) {
      nearest = start;
      int definition = python.drop_back(rest.size()).count('\n') + 2;
      bool isInside = static_cast<size_t>(line - start) < function.count('\n');
      found = isInside ? std::optional(definition + line - start) : std::nullopt;
    }
  }
  return found;
}

bool namesStoredPython(const Case &kase, const Place &place) {
  fs::path file = fs::path(place.file).filename();
  return file == "kernel.py" || file == fs::path(kase.python->name).filename();
}

/// Traces one output element through any IR of the reference's launch.
class Tracer {
public:
  Tracer(const Reference &reference, const std::string &buffer, size_t index)
      : reference(reference), layout(reference.kase()) {
    const DeviceMemory::Buffer *found = layout.memory.find(buffer);
    bytes = byteSize(found->contents().type);
    address = DeviceMemory::addressOf(found - layout.memory.buffers.data()) + index * bytes;
  }

  std::optional<Slice> trace(const Compiled &compiled, Stage stage, size_t maxValues) const {
    Case variant = reference.kase();
    variant.compiled = compiled;
    Launch launch(variant);
    RunOptions options = reference.optionsFor(stage);
    options.checked = false;
    try {
      Slice slice = sliceStage(stage, launch, options, {address, bytes, maxValues});
      DeviceMemory::Location at = DeviceMemory::locate(address);
      // The block has gone on for so long after the write that the engine has forgotten it.
      if (slice.values.empty() && launch.memory.buffers[at.buffer].written.contains(at.offset))
        return std::nullopt;
      return slice;
    } catch (const PlacedError &) {
      return std::nullopt;
    }
  }

  std::string element() const { return elementAt(address); }

  std::string explain(const Parting &parting, const Slice &bad, const NamedText &badIr) const {
    const SliceValue &wrong = *parting.wrong;
    if (parting.unconverted)
      return fmt::format("The {} is missing: the bits from {} go as they are into {} ({}:{}).",
                         parting.right->site->op, parting.unconverted->site->op, wrong.site->op,
                         badIr.name, wrong.site->line);
    if (isLaunchInput(wrong) && parting.right && isLaunchInput(*parting.right))
      return fmt::format("{} is made from {}, and should be from {}.", element(),
                         elementAt(*wrong.address), elementAt(*parting.right->address));
    if (isLaunchInput(wrong) && &wrong != &bad.values.back())
      return fmt::format("{} is made from {}, which it should not depend on.", element(),
                         elementAt(*wrong.address));
    std::string text =
        fmt::format("On the way to {}, {} gives {}", element(), wrong.site->op, show(wrong));
    if (parting.lost)
      return fmt::format("{}, and nothing gives the {} that {} gave.", text, show(*parting.lost),
                         parting.lost->site->op);
    if (!parting.right)
      return text + ", which has no part in the right result.";
    return fmt::format("{}, where {} gave {}.", text, parting.right->site->op,
                       show(*parting.right));
  }

private:
  static std::string show(const SliceValue &value) {
    if (isOneFloat(value))
      return formatScalar(*value.floatType, value.bits);
    int64_t number =
        value.width > 1 ? signExtend(value.bits, std::min(value.width, 64U)) : value.bits;
    return -0x10000 < number && number < 0x10000 ? std::to_string(number)
                                                 : fmt::format("{:#x}", value.bits);
  }

  std::string elementAt(uint64_t where) const { return layout.memory.elementAt(where); }

  const Reference &reference;
  Launch layout;
  uint64_t address;
  unsigned bytes;
};

Origin originAt(const Case &kase, const Slice &slice, const SliceValue &value) {
  return {.block = slice.block,
          .thread = value.thread,
          .op = value.site->op,
          .python = pythonExcerpt(kase, value.site->source),
          .cta = value.cta};
}

/// Of what the op's line computes, the first value with the wrong bits, or else the last.
const SliceValue *loweredFrom(const Slice &slice, const LoweredOp &lowered) {
  const SliceValue *found = nullptr;
  // IR that has no locations is its own source.
  int line = lowered.site.source.file.empty() ? lowered.site.line : lowered.site.source.line;
  for (const SliceValue &value : slice.values) {
    if (value.site->source.line != line || isCopy(slice, value))
      continue;
    found = &value;
    if (value.bits == lowered.bits)
      break;
  }
  return found;
}

std::optional<Excerpt> excerptWithoutPython(const Case &kase, const Place &place) {
  // IR that has no locations is its own source, under the name that Triton read it by.
  std::string file = fs::path(place.file).filename();
  if (auto given = kase.compiled.stages.begin();
      given != kase.compiled.stages.end() &&
      file == fmt::format("kernel.{}", nameOf(given->first)) &&
      given->second.text.find(file) == std::string::npos)
    return irExcerpt(given->second, place.line);
  return Excerpt{{fs::path(place.file).lexically_normal(), place.line}};
}

} // namespace

std::optional<Excerpt> irExcerpt(const NamedText &ir, int line) {
  if (line == 0)
    return std::nullopt;
  std::string code =
      text::withoutAttachments(text::withoutLocations(lineOf(ir.text, line)), "!dbg");
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(code, words);
  return Excerpt{{ir.name, line}, llvm::join(words, " ")};
}

std::optional<Slice> traceElement(const Reference &reference, Stage stage,
                                  const std::string &buffer, size_t index) {
  return Tracer(reference, buffer, index).trace(reference.kase().compiled, stage, maxSliceValues);
}

std::optional<int> storedPythonLine(const Case &kase, const Place &place) {
  if (!kase.python || place.line == 0)
    return std::nullopt;
  if (fs::path file = place.file; file.is_absolute())
    if (std::optional<int> line = capturedLine(kase.python->text, file.filename(), place.line))
      return line;
  return namesStoredPython(kase, place) ? std::optional(place.line) : std::nullopt;
}

std::optional<Excerpt> pythonExcerpt(const Case &kase, const Place &place) {
  if (place.file.empty() || place.line == 0)
    return std::nullopt;
  std::optional<int> line = storedPythonLine(kase, place);
  if (!line)
    return excerptWithoutPython(kase, place);
  bool isStored = line == place.line && namesStoredPython(kase, place);
  return Excerpt{isStored ? Place{kase.python->name, *line} : place,
                 std::string(lineOf(kase.python->text, *line))};
}

Origin originOfFault(const Case &kase, const Fault &fault, const NamedText &ir) {
  const Site &site = fault.culprit.site;
  bool hasElement = fault.address && fault.kind != FaultKind::Memory;
  Origin origin{.block = fault.block,
                .thread = fault.culprit.thread,
                .element = hasElement ? Launch(kase).memory.elementAt(*fault.address) : "",
                .isFault = true,
                .op = site.op,
                .python = pythonExcerpt(kase, site.source),
                .after = irExcerpt(ir, site.line)};
  origin.cta = fault.culprit.cta;
  origin.isCertain = true;
  if (fault.other) {
    origin.otherCta = fault.other->cta;
    origin.other = irExcerpt(ir, fault.other->site.line);
    origin.otherPython = pythonExcerpt(kase, fault.other->site.source);
    origin.otherThread = fault.other->thread;
    origin.otherBlock = fault.other->block.value_or(fault.block);
  }
  return origin;
}

std::optional<Origin> originOfValue(const Reference &reference, const Blame &blame,
                                    const std::string &buffer, size_t index,
                                    const std::optional<LoweredOp> &lowered) {
  const Case &kase = reference.kase();
  Tracer tracer(reference, buffer, index);
  std::optional<Slice> good, bad;
  std::optional<Parting> nearby;
  // A fault in a loop mostly shows in its last turns, so the slices grow only until it does.
  for (size_t values = firstSliceValues; !nearby && values <= maxSliceValues; values *= 8) {
    good = tracer.trace(blame.before.compiled, blame.before.stage, values);
    bad = tracer.trace(blame.after.compiled, blame.after.stage, values);
    if (!good || !bad)
      continue;
    if (good->values.empty() || bad->values.empty() || (!good->isCut() && !bad->isCut()))
      break;
    nearby = findSureParting(*good, *bad);
  }
  if (!good || !bad || (good->values.empty() && bad->values.empty()))
    return std::nullopt;

  Origin origin;
  const SliceValue *before = nullptr, *after = nullptr;
  if (bad->values.empty()) {
    before = &good->values.back();
    origin = originAt(kase, *good, *before);
    origin.explanation = fmt::format("Nothing writes {} any more.", tracer.element());
  } else if (good->values.empty()) {
    after = &bad->values.back();
    origin = originAt(kase, *bad, *after);
    origin.explanation = fmt::format("This writes {}, which nothing should.", tracer.element());
  } else {
    Parting parting = nearby ? *nearby : findParting(*good, *bad);
    before = parting.right ? parting.right : parting.lost;
    after = parting.unconverted ? parting.unconverted : parting.wrong;
    origin = originAt(kase, *bad, *after);
    origin.explanation = tracer.explain(parting, *bad, blame.after.ir());
    origin.isCertain = parting.unconverted != nullptr;
    if (lowered) {
      // Of all that a trace can say, only the element that was loaded adds to what probes show.
      if (!isLaunchInput(*after) || lowered->site.op != "tt.load") {
        origin.explanation.clear();
        after = lowered->thread ? loweredFrom(*bad, *lowered) : &bad->values.back();
      }
    }
  }
  origin.element = tracer.element();
  if (after)
    origin.after = irExcerpt(blame.after.ir(), after->site->line);
  if (before) {
    origin.before = irExcerpt(blame.before.ir(), before->site->line);
    origin.op = isTileStage(blame.before.stage) ? outerOpAt(blame.before.ir(), kase, *before->site)
                                                : before->site->op;
    // A line of the kernel's own says more than one of Triton's library.
    if (std::optional<Excerpt> python = pythonExcerpt(kase, before->site->source);
        python && (!python->text.empty() || !origin.python || origin.python->text.empty()))
      origin.python = python;
  }
  return origin;
}

void blameLowering(Origin &origin, const Case &kase, const LoweredOp &lowered) {
  origin.op = lowered.site.op;
  origin.isCertain = true;
  origin.before = irExcerpt(textOf(kase, Stage::Ttgir), lowered.site.line);
  origin.python = pythonExcerpt(kase, lowered.site.source);
  // A race has its own two threads.
  if (lowered.thread && !origin.other) {
    origin.block = lowered.block;
    origin.thread = lowered.thread;
    if (kase.compiled.numCtas > 1)
      origin.cta = lowered.cta;
  }
  std::string &text = origin.explanation;
  text.insert(0, lowered.explanation + (text.empty() || lowered.explanation.empty() ? "" : " "));
}

std::optional<Origin> originOfStore(const Reference &reference, const std::string &buffer,
                                    size_t index) {
  const Case &kase = reference.kase();
  Tracer tracer(reference, buffer, index);
  std::optional<Slice> slice;
  for (size_t values = firstSliceValues; !slice && values <= maxSliceValues; values *= 8)
    slice = tracer.trace(kase.compiled, reference.stage(), values);
  if (!slice || slice->values.empty())
    return std::nullopt;
  const SliceValue &store = slice->values.back();
  Origin origin = originAt(kase, *slice, store);
  origin.element = tracer.element();
  origin.after = irExcerpt(textOf(kase, reference.stage()), store.site->line);
  origin.explanation =
      fmt::format("This stores {}. There are not two runs to trace it further.", origin.element);
  return origin;
}

} // namespace trisect
