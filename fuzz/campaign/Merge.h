#pragma once

#include "fuzz/campaign/Result.h"

namespace trisect::fuzz {

/// Makes one run of the latest run in each shard's folder. A finding is new if the archive
/// didn't know it, and fixed if a shard says so and none still has it. A shard that can't be read
/// is a problem in the result; if none can be, BadInput is thrown.
CampaignResult merge(Archive &archive, const std::vector<fs::path> &shards, const Triage &triage);

} // namespace trisect::fuzz
