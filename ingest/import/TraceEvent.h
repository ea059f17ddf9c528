// Makes a launch out of the events that tritonparse writes.
#pragma once

#include "corpus/JsonField.h"
#include "ingest/import/Import.h"

namespace trisect {

struct TraceEvent {
  JsonField::Json json;
  Place place;

  JsonField field() const { return {json, place.text()}; }
};

/// Only what `readLaunch` needs of a launch's event. Its tensors are moved to low addresses that
/// overlap as theirs did, so two launches that differ only in where the allocator put things are
/// equal.
JsonField::Json essenceOfLaunch(const TraceEvent &launch);

ImportedLaunch readLaunch(const TraceEvent &compilation, const TraceEvent &launch);
/// For a compilation that the trace has no launch of.
ImportedLaunch makeUpLaunch(const TraceEvent &compilation);

} // namespace trisect
