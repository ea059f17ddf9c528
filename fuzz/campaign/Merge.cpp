#include "fuzz/campaign/Merge.h"

#include "support/Error.h"

#include <algorithm>
#include <set>

namespace trisect::fuzz {
namespace {

void absorbOpen(Records &records, const Finding &theirs, const Run &run, bool wasMergedInPart) {
  auto [entry, isFirst] =
      records.findings.try_emplace(theirs.signature, Finding{.signature = theirs.signature});
  Finding &ours = entry->second;
  if (isFirst || !ours.isOpen() || (ours.reduced.empty() && !theirs.reduced.empty()) ||
      // The shard found our case fixed, and then met the signature with another.
      (ours.hits.latest == 0 && theirs.hits.latest > 0 && ours.original != theirs.original))
    ours.takeCaseOf(theirs);
  if (!ours.isOpen() || (!run.baseline.empty() && theirs.status == Status::New))
    ours.setStatus(Status::New);
  // The shard has run our case, and knows what it gives now.
  if (ours.original == theirs.original && theirs.scheme >= ours.scheme) {
    ours.takeSignature(theirs.currentSignature());
    ours.scheme = theirs.scheme;
    ours.quickSignature = theirs.quickSignature;
  }
  ours.firstSeen = isFirst ? theirs.firstSeen : std::min(ours.firstSeen, theirs.firstSeen);
  ours.lastSeen = std::max(ours.lastSeen, theirs.lastSeen);
  if (isFirst || !wasMergedInPart)
    ours.addHits(run.round, theirs.hits.latest);
  for (const Example &example : theirs.examples)
    ours.addExample(example);
}

Records loadShard(const fs::path &folder) {
  if (!fs::exists(Archive::databaseIn(folder)))
    throw BadInput({folder}, "this is not a campaign's folder: it has no findings.db");
  return Database(Archive::databaseIn(folder), false).load();
}

} // namespace

CampaignResult merge(Archive &archive, const std::vector<fs::path> &shards, const Triage &triage) {
  Records &records = archive.records;
  uint64_t round = records.beginRun();
  std::vector<Run> runs;
  std::vector<std::string> notes, problems;
  std::set<std::string> open, fixed;
  for (const fs::path &folder : shards) {
    Records shard;
    try {
      shard = loadShard(folder);
    } catch (const BadInput &error) {
      problems.emplace_back(error.what());
      if (runs.empty() && problems.size() == shards.size())
        throw;
      continue;
    }
    std::string id = shard.runs.empty() ? "" : shard.runs.back().id;
    auto earlier = std::ranges::find(records.runs, id, &Run::id);
    bool wasMerged = earlier != records.runs.end();
    // A run that was incomplete may have gone on since, and is a problem until it has.
    if (shard.runs.empty() || (wasMerged && earlier->problem.empty())) {
      notes.push_back(fmt::format("{} has no run that wasn't merged before.", folder.string()));
      continue;
    }
    shard.runs.back().round = wasMerged ? earlier->round : round;
    (wasMerged ? *earlier : records.runs.emplace_back()) = runs.emplace_back(shard.runs.back());
    if (!runs.back().problem.empty())
      problems.push_back(fmt::format("{}: {}", folder.string(), runs.back().problem));
    for (const auto &[combination, count] : shard.coverage)
      if (count.latest && !wasMerged)
        records.coverage[combination].add(count.latest);
    for (const auto &[signature, finding] : shard.findings) {
      (finding.isOpen() ? open : fixed).insert(signature);
      if (finding.isOpen())
        absorbOpen(records, finding, runs.back(), wasMerged);
    }
  }
  for (auto &[signature, finding] : records.findings)
    if (fixed.contains(signature) && !open.contains(signature))
      finding.setStatus(Status::Fixed);

  if (std::optional<std::string> failure = archive.save())
    problems.push_back("not all could be stored: " + *failure);
  CampaignResult result = summarise(archive, runs, triage);
  result.notes = std::move(notes);
  result.problems = std::move(problems);
  return result;
}

} // namespace trisect::fuzz
