#include "ingest/compare/Compare.h"

#include "corpus/Values.h"
#include "ingest/LoadCase.h"
#include "ingest/compare/Replay.h"

#include <cmath>

namespace trisect::comparing {
namespace {

using Digest = std::string LoggedBuffer::*;

/// The positions of the buffers whose digests differ.
std::vector<size_t> differing(LaunchPair pair, Digest digest) {
  std::vector<size_t> positions;
  for (size_t index = 0; index < pair.a->buffers.size(); ++index)
    if (pair.a->buffers[index].*digest != pair.b->buffers[index].*digest)
      positions.push_back(index);
  return positions;
}

std::optional<std::string> findOtherArgument(LaunchPair pair) {
  const auto &ofA = pair.a->arguments, &ofB = pair.b->arguments;
  // Triton makes a constant of an integer that is 1.
  if (ofA.size() != ofB.size() || pair.a->buffers.size() != pair.b->buffers.size())
    return "it is passed other arguments";
  for (size_t index = 0; index < ofA.size(); ++index)
    if (ofA[index].second != ofB[index].second)
      return fmt::format("{} is {}, against {}", ofA[index].first, ofA[index].second,
                         ofB[index].second);
  return std::nullopt;
}

/// Of the elements that have a byte for which `counts` holds.
BufferChange measure(const std::string &name, const Array &a, const Array &b,
                     const std::function<bool(size_t)> &counts) {
  if (a.bytes.size() != b.bytes.size() || a.type != b.type)
    throw Unsupported({}, fmt::format("the two cases hold {} in other forms", name));
  BufferChange change{.name = name, .of = a.size()};
  unsigned width = byteSize(a.type);
  long double largest = -1;
  for (size_t index = 0; index < a.size(); ++index) {
    bool differs = false;
    for (size_t at = index * width; at < (index + 1) * width; ++at)
      differs |= a.bytes[at] != b.bytes[at] && counts(at);
    if (!differs)
      continue;
    ++change.elements;
    long double distance = std::abs(valueAt(a, index) - valueAt(b, index));
    if (std::isnan(distance))
      distance = std::isnan(valueAt(a, index)) && std::isnan(valueAt(b, index)) ? 0 : INFINITY;
    if (distance <= largest)
      continue;
    largest = distance;
    change.worst = name + a.coordinatesOf(index);
    change.values = {formatScalar(a.type, a.bitsAt(index)), formatScalar(b.type, b.bitsAt(index))};
  }
  return change;
}

class Comparer {
public:
  Comparer(const std::array<CapturedRun, 2> &runs, unsigned jobs) : runs(runs), jobs(jobs) {}

  RunComparison run() && {
    result.pairing = pairLaunches(runs[0].log.launches, runs[1].log.launches);
    for (size_t run = 0; run < runs.size(); ++run)
      for (const LoggedLaunch &launch : runs[run].log.launches)
        if (!launch.leftOut.empty())
          result.unknown.push_back({run, &launch, "it was left out: " + launch.leftOut});
    for (LaunchPair pair : result.pairing.pairs) {
      try {
        examine(pair);
      } catch (const PlacedError &error) {
        result.unknown.push_back(
            {0, pair.a,
             fmt::format("its buffers differ, and whether it read the difference can't be told: {}",
                         error.what())});
      }
    }
    result.isSame = result.alike > 0 && std::ranges::all_of(runs, [&](const CapturedRun &run) {
                      return run.log.gaps.empty() && run.log.launches.size() == result.alike;
                    });
    return std::move(result);
  }

private:
  void examine(LaunchPair pair) {
    if (std::optional<std::string> cause = findOtherArgument(pair))
      return addOtherInputs({pair, *cause});
    if (!pair.a->hasEnded || !pair.b->hasEnded) {
      size_t run = pair.a->hasEnded;
      return result.unknown.push_back({run, run ? pair.b : pair.a, "it never ended"});
    }
    std::vector<size_t> before = differing(pair, &LoggedBuffer::before);
    if (!pair.a->fault.empty() || !pair.b->fault.empty())
      return examineFault(pair, before);
    std::vector<size_t> after = differing(pair, &LoggedBuffer::after);
    if (after.empty())
      ++result.alike;
    else if (before.empty())
      addOtherOutputs({pair, "", changesOf(pair, after, true, !result.firstOutputs)});
    // Once the runs have parted, nearly every launch differs, and running them all would take long.
    else if (hasParted() &&
             !std::ranges::all_of(before, [&](size_t at) { return writes(pair, at); }))
      addOtherInputs({pair, "", changesOf(pair, before, false, !result.firstInputs)});
    else if (result.firstOutputs)
      result.unknown.push_back({0, pair.a, "the runs had parted before it"});
    else
      examineFootprints(pair, before, after);
  }

  bool hasParted() const { return result.firstInputs || result.firstOutputs; }

  static bool writes(LaunchPair pair, size_t buffer) {
    auto changes = [&](const LoggedLaunch *launch) {
      return launch->buffers[buffer].before != launch->buffers[buffer].after;
    };
    return changes(pair.a) || changes(pair.b);
  }

  void examineFault(LaunchPair pair, const std::vector<size_t> &before) {
    size_t run = pair.a->fault.empty();
    const LoggedLaunch *faulty = run ? pair.b : pair.a;
    if (before.empty() && (pair.a->fault.empty() || pair.b->fault.empty()))
      addOtherOutputs(
          {pair, fmt::format("only in {}, {}", runs[run].folder.string(), faulty->fault)});
    else
      result.unknown.push_back({run, faulty, faulty->fault});
  }

  /// A buffer for outputs starts with whatever its memory last held, and is no input for that.
  void examineFootprints(LaunchPair pair, const std::vector<size_t> &before,
                         const std::vector<size_t> &after) {
    Replay a(runs[0].folder, *pair.a, jobs), b(runs[1].folder, *pair.b, jobs);
    auto changesIn = [&](const std::vector<size_t> &positions, bool isAfter) {
      std::vector<BufferChange> changes;
      for (size_t index : positions) {
        const DeviceMemory::Buffer &inA = a.footprint(index), &inB = b.footprint(index);
        const Array &ofA = isAfter ? a.after(index) : a.before(index);
        const Array &ofB = isAfter ? b.after(index) : b.before(index);
        auto counts = [&](size_t at) {
          if (!isAfter)
            return inA.read.contains(at) || inB.read.contains(at);
          // A GPU may have written where the PTX doesn't.
          return inA.written.contains(at) || inB.written.contains(at) ||
                 ofA.bytes[at] != a.before(index).bytes[at] ||
                 ofB.bytes[at] != b.before(index).bytes[at];
        };
        BufferChange change = measure(pair.a->buffers[index].name, ofA, ofB, counts);
        if (change.elements)
          changes.push_back(std::move(change));
      }
      return changes;
    };
    if (std::vector<BufferChange> inputs = changesIn(before, false); !inputs.empty())
      addOtherInputs({pair, "", std::move(inputs)});
    else if (std::vector<BufferChange> outputs = changesIn(after, true); !outputs.empty())
      addOtherOutputs({pair, "", std::move(outputs)});
    else
      ++result.alike;
  }

  /// The digests have shown that these differ. If asked, the cases add by how much.
  std::vector<BufferChange> changesOf(LaunchPair pair, const std::vector<size_t> &positions,
                                      bool isAfter, bool measures) const {
    std::vector<BufferChange> changes;
    for (size_t index : positions)
      changes.push_back({pair.a->buffers[index].name});
    if (!measures)
      return changes;
    try {
      Replay a(runs[0].folder, *pair.a, jobs), b(runs[1].folder, *pair.b, jobs);
      std::vector<BufferChange> measured;
      for (size_t index : positions)
        measured.push_back(
            measure(pair.a->buffers[index].name, isAfter ? a.after(index) : a.before(index),
                    isAfter ? b.after(index) : b.before(index), [](size_t) { return true; }));
      return measured;
    } catch (const PlacedError &) {
      return changes;
    }
  }

  void addOtherInputs(Parting parting) {
    ++result.otherInputs;
    if (!result.firstInputs)
      result.firstInputs = std::move(parting);
  }

  void addOtherOutputs(Parting parting) {
    ++result.otherOutputs;
    if (!result.firstOutputs)
      result.firstOutputs = std::move(parting);
  }

  const std::array<CapturedRun, 2> &runs;
  unsigned jobs;
  RunComparison result;
};

std::optional<LoggedLaunch> launchOfCase(const fs::path &run, const fs::path &path, unsigned jobs) {
  if (!fs::exists(path / "case.json"))
    return std::nullopt;
  Case kase = readCase(path);
  if (!kase.launch || (kase.autotune && !kase.autotune->used))
    return std::nullopt;
  LoggedLaunch launch = LoggedLaunch::of(kase, path.lexically_relative(run));
  if (kase.launch->madeUpData) {
    launch.leftOut = "--no-run kept it from running";
    return launch;
  }
  try {
    NamedArrays outputs = Replay(run, launch, jobs).outputs();
    launch.end(outputs);
  } catch (const PlacedError &error) {
    launch.leftOut = error.cause;
  }
  return launch;
}

} // namespace

CapturedRun readRun(const fs::path &folder, unsigned jobs) {
  if (!fs::is_directory(folder))
    throw BadInput({folder}, "there is no such folder");
  CapturedRun run{folder, readRunLog(folder)};
  if (run.log.runs)
    return run;
  for (const fs::path &path : findCases(folder).paths)
    if (std::optional<LoggedLaunch> launch = launchOfCase(folder, path, jobs))
      run.log.launches.push_back(std::move(*launch));
  if (run.log.launches.empty())
    throw BadInput({folder}, "this holds no run: `trisect capture --every-launch --out` makes one");
  std::ranges::sort(run.log.launches, {}, [](const LoggedLaunch &launch) {
    return std::tie(launch.place.process, launch.place.number, launch.folder);
  });
  run.log.gaps.push_back(fmt::format(
      "{} has no log, so it may lack launches: capture it with --every-launch.", folder.string()));
  return run;
}

RunComparison compareRuns(const std::array<CapturedRun, 2> &runs, unsigned jobs) {
  return Comparer(runs, jobs).run();
}

} // namespace trisect::comparing
