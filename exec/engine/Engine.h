// Runs any stage on the engine that suits it.
#pragma once

#include "exec/Grid.h"
#include "exec/Launch.h"
#include "exec/Slice.h"
#include "exec/simt/core/Scrutiny.h"

namespace trisect {

namespace simt {
struct Program;
}

/// The chip that the case's GPU had, if it recorded one, else that of its target.
Chip chipFor(const Case &kase);

/// Throws BadInput if the case lacks the stage.
const NamedText &textOf(const Case &kase, Stage stage);

/// For `llir` or `ptx`.
std::shared_ptr<const simt::Program>
decodeForSimt(const Case &kase, Stage stage, simt::Scrutiny scrutiny = simt::Scrutiny::Promises);

/// Runs the stage that the launch's case stores, leaving the results in `launch.memory`. Throws
/// BadInput if the case lacks it, if it is not valid, or if the arguments don't fit; and
/// Unsupported, by name.
std::optional<Fault> runStage(Stage stage, Launch &launch, const RunOptions &options);

/// Runs it likewise, and traces the last write to those bytes.
Slice sliceStage(Stage stage, Launch &launch, const RunOptions &options,
                 const SliceRequest &request);

/// The arguments' buffers, of a launch that will not run again.
NamedArrays takeBuffers(Launch &launch);

/// A fault in a line: "tt.load: reads 4 bytes past the end of x (block 3)".
std::string describe(const Fault &fault);

} // namespace trisect
