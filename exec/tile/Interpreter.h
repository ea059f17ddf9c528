// The tile interpreter as the rest of trisect sees it.
#pragma once

#include "exec/Grid.h"
#include "exec/Launch.h"
#include "exec/bounds/BufferBounds.h"
#include "exec/bounds/ValueSet.h"
#include "exec/tile/ir/Fingerprint.h"

namespace trisect::tile {

/// The function of that name, or else the only public one. Throws BadInput if there is neither.
const Function &findKernel(const Module &module, std::string_view name);

/// Runs the case's kernel on plain values, leaving the results in `launch.memory`. Throws BadInput
/// if the arguments don't fit, and Unsupported for an op that the interpreter can't run.
std::optional<Fault> run(const Module &module, Launch &launch, const RunOptions &options);

/// Whether an element for which a hint is false may reach an output, a store's address, a mask or a
/// branch. If none does, trusting the hints can't give a wrong value.
bool falseHintMatters(const Module &module, const Case &kase, const RunOptions &options);

/// One run that bounds each element.
struct BoundedRun {
  std::optional<Fault> fault;
  /// For each buffer of the launch; null if the run didn't write it.
  std::vector<std::unique_ptr<BufferBounds>> bounds;
  /// The most that any block took.
  uint64_t steps = 0;
  /// Blocks may meet through atomics.
  bool communicates = false;
  /// Blocks may meet through strong accesses, though none learns from an atomic who came first.
  bool mayDependOnOrder = false;
  /// Some branch could have gone either way.
  bool hasOpenBranch = false;
  /// A correct compiler may write elements that this run didn't.
  bool missesWrites = false;
  /// For each buffer, what was stored in no set order. Empty in an engine that has no such thing.
  std::vector<std::vector<ValueSet>> sets;
  /// For each buffer, the elements that it left as copies of unwritten memory. Empty if none.
  std::vector<std::vector<size_t>> copies;
  /// The first hint that was false. It doesn't stop the run: see ops/Hints.cpp.
  std::optional<Fault> falseHint;
  /// If set, a plain run of any kernel that has it would leave the same bytes, and meet no fault.
  std::optional<Fingerprint> fingerprint;
};

/// Like `run`. If `contrary`, each block takes the other way at its first branch that could go
/// either.
BoundedRun runBounded(const Module &module, Launch &launch, const RunOptions &options,
                      bool contrary = false);

/// Checks the kernel and its arguments as `run` does, and throws likewise, but runs nothing.
std::optional<Fingerprint> fingerprintOf(const Module &module, Launch &launch,
                                         const RunOptions &options);

} // namespace trisect::tile
