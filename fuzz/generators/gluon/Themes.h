// A Gluon kernel synchronises for itself, so each is written whole, around one theme.
#pragma once

#include "fuzz/generators/gluon/GluonWriter.h"

namespace trisect::fuzz {

void writeGluonKernel(Draft &draft);

// Pipeline.cpp
/// A loop that takes tiles through a ring of buffers in shared memory, and consumes them.
void writeRing(GluonWriter &gl);
/// The same with the tiles brought by warps of their own.
void writeSpecialisedRing(GluonWriter &gl);

// Views.cpp
/// Writes and reads of overlapping parts of shared memory, perhaps another CTA's.
void writeSharedViews(GluonWriter &gl);
/// The same for tensor memory.
void writeTensorMemoryViews(GluonWriter &gl);

} // namespace trisect::fuzz
