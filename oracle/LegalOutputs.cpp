#include "oracle/LegalOutputs.h"

#include "exec/engine/Engine.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"
#include "oracle/Judged.h"
#include "oracle/Sets.h"
#include "oracle/SimtReference.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect {
namespace {

using tile::Bound;
using tile::Element;

tile::BufferBounds &boundsOf(LegalBuffer &buffer) {
  if (!buffer.bounds)
    buffer.bounds = std::make_unique<tile::BufferBounds>(buffer.values.type, buffer.values.size(),
                                                         buffer.isPartial);
  return *buffer.bounds;
}

void unboundWritten(LegalBuffer &buffer) {
  buffer.bounds->forEachWritten(
      [&](size_t index) { buffer.bounds->set(index, buffer.at(index).anything()); });
}

/// What it means for two legal runs to have no value in common for an element.
enum class Disagreement {
  /// The two are the extremes.
  Hull,
  /// They are two of many outcomes for that element.
  FreesElement,
  /// They are two of many outcomes for the whole buffer, where others may agree by chance.
  FreesBuffer,
};

void merge(LegalBuffer &buffer, const LegalBuffer &other, Disagreement disagreement) {
  buffer.mayChangeAnywhere |= other.mayChangeAnywhere;
  if (!buffer.bounds && !other.bounds)
    return;
  keepSetsMetBy(buffer, other);
  bool disagrees = false, writesElsewhere = false;
  auto isInOther = [&](Stretch stretch) {
    return other.bounds && other.bounds->isTouched(stretch.first);
  };
  for (auto [first, count] : stretchesOf(buffer, isInOther)) {
    for (size_t index = first; index < first + count; ++index) {
      if (!buffer.isWritten(index) && !other.isWritten(index))
        continue;
      writesElsewhere |= buffer.isWritten(index) != other.isWritten(index);
      Element ours = buffer.at(index), theirs = other.at(index);
      bool isFree = disagreement != Disagreement::Hull && !ours.overlaps(theirs);
      disagrees |= isFree;
      boundsOf(buffer).set(index, isFree ? ours.anything() : ours.joinedWith(theirs));
    }
  }
  buffer.mayChangeAnywhere |= writesElsewhere && disagreement != Disagreement::Hull;
  buffer.dependsOnOrder |= disagrees;
  if (disagrees && disagreement == Disagreement::FreesBuffer)
    unboundWritten(buffer);
}

/// One run of the reference.
struct Trial {
  std::vector<LegalBuffer> buffers;
  tile::BoundedRun facts;
};

Trial collect(Launch &launch, tile::BoundedRun facts) {
  Trial trial;
  facts.sets.resize(facts.bounds.size());
  facts.copies.resize(facts.bounds.size());
  for (auto [buffer, bounds, sets, copies] :
       llvm::zip(launch.memory.buffers, facts.bounds, facts.sets, facts.copies))
    if (!buffer.isScratch)
      trial.buffers.push_back({buffer.name, buffer.initial, buffer.sharedContents(),
                               std::move(bounds), facts.missesWrites, false, std::move(sets),
                               std::move(copies)});
  trial.facts = std::move(facts);
  return trial;
}

using RunTrial = std::function<Trial(const RunOptions &, bool contrary)>;

std::optional<Fault> runEveryWay(const RunTrial &run, RunOptions options, LegalOutputs &legal) {
  Trial first = run(options, false);
  legal.communicates = first.facts.communicates;
  legal.blocksMeet = first.facts.communicates || first.facts.mayDependOnOrder;
  if (first.facts.fault)
    return first.facts.fault;
  legal.buffers = std::move(first.buffers);
  for (LegalBuffer &buffer : legal.buffers)
    buffer.isPartial = options.blocks != nullptr;
  legal.steps = first.facts.steps;
  legal.falseHint = first.facts.falseHint;
  legal.fingerprint = first.facts.fingerprint;
  auto include = [&](const Trial &trial, Disagreement disagreement) {
    legal.steps = std::max(legal.steps, trial.facts.steps);
    for (auto [buffer, other] : llvm::zip(legal.buffers, trial.buffers))
      merge(buffer, other, disagreement);
  };
  if (legal.steps)
    options.stepLimit = legal.steps * 100 + 1'000'000;

  if (first.facts.hasOpenBranch) {
    Trial contrary = run(options, true);
    legal.possibleFault = contrary.facts.fault;
    if (!contrary.facts.fault)
      include(contrary, Disagreement::Hull);
  }
  bool communicates = legal.communicates;
  for (BlockOrder order : {BlockOrder::Backward, BlockOrder::Scrambled}) {
    if (!communicates && (order == BlockOrder::Scrambled || !first.facts.mayDependOnOrder))
      break;
    options.order = order;
    // Kernels may count on blocks starting in order, as in practice they do.
    Trial trial = run(options, false);
    // A release and an acquire that happened to come in the right order were only luck.
    if (trial.facts.fault && trial.facts.fault->kind == FaultKind::Race)
      return trial.facts.fault;
    if (!trial.facts.fault)
      include(trial, communicates ? Disagreement::FreesBuffer : Disagreement::FreesElement);
  }
  return std::nullopt;
}

} // namespace

Element LegalBuffer::at(size_t index) const {
  return {values.type == ScalarType::I1 ? ScalarType::I8 : asSigned(values.type),
          values.bitsAt(index), bounds ? bounds->at(index) : Bound{}};
}

bool LegalBuffer::admits(size_t index, uint64_t bits) const {
  if (bits == values.bitsAt(index))
    return true;
  return isWritten(index) ? at(index).admits(bits) : mayChangeAnywhere;
}

Stretches stretchesOf(const LegalBuffer &buffer, const std::function<bool(Stretch)> &alsoWanted) {
  constexpr size_t length = tile::BufferBounds::stretchSize;
  Stretches stretches;
  for (size_t first = 0, size = buffer.values.size(); first < size; first += length) {
    Stretch stretch{first, std::min(length, size - first)};
    if ((buffer.bounds && buffer.bounds->isTouched(first)) || (alsoWanted && alsoWanted(stretch)))
      stretches.push_back(stretch);
  }
  return stretches;
}

std::optional<Fault> findLegalOutputs(const Case &kase, Stage stage, const RunOptions &options,
                                      LegalOutputs &legal) {
  RunTrial run;
  std::shared_ptr<const simt::Program> program;
  if (isTileStage(stage)) {
    run = [&, module = tile::importModule(textOf(kase, stage), kase)](const RunOptions &how,
                                                                      bool contrary) {
      Launch launch(kase);
      Trial trial = collect(launch, tile::runBounded(*module, launch, how, contrary));
      bool isFirst = how.order == BlockOrder::Forward && !contrary;
      if (isFirst && trial.facts.communicates && !trial.facts.fault)
        addTicketSets(*module, kase, how, trial.buffers);
      return trial;
    };
  } else {
    program = decodeForSimt(kase, stage, simt::Scrutiny::Reference);
    run = [&](const RunOptions &how, bool) {
      Launch launch(kase);
      return collect(launch, runSimtReference(*program, launch, how, legal.possibleFault));
    };
  }
  if (std::optional<Fault> fault = runEveryWay(run, options, legal))
    return fault;
  legal.hasIdeals = isTileStage(stage);
  legal.jobs = options.jobs;
  findJudged(legal);
  return std::nullopt;
}

} // namespace trisect
