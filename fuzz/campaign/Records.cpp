#include "fuzz/campaign/Records.h"

#include "report/Triage.h"
#include "support/Error.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace trisect::fuzz {

StoredFiles filesOf(const Case &kase) {
  StoredFiles files;
  for (const auto &[path, contents] : caseFiles(kase))
    files[path] = contents.text + std::string(contents.bulk);
  return files;
}

FileSet toWrite(const StoredFiles &files) {
  FileSet borrowed;
  for (const auto &[path, bytes] : files)
    borrowed[path] = {"", bytes};
  return borrowed;
}

Case caseFrom(const StoredFiles &files) {
  TemporaryFolder folder;
  createFiles(folder.path(), toWrite(files));
  return readCase(folder.path());
}

void Finding::setStatus(Status other) {
  if (status != other)
    isReported = false;
  status = other;
}

void Finding::addExample(Example example) {
  constexpr size_t most = 12;
  if (std::ranges::count(examples, example.outline, &Example::outline))
    return;
  auto length = [](const Example &each) { return std::ranges::count(each.outline, '('); };
  auto place = std::ranges::upper_bound(examples, length(example), {}, length);
  examples.insert(place, std::move(example));
  examples.resize(std::min(examples.size(), most));
}

void Finding::addHits(uint64_t round, uint64_t count) {
  hits.add(count);
  if (count)
    hitsInRound[round] += count;
}

std::vector<std::string> Finding::signatures() const {
  std::vector all{signature};
  llvm::append_range(all, laterSignatures);
  return all;
}

void Finding::takeSignature(const std::string &current) {
  scheme = signatureScheme;
  if (current == currentSignature())
    return;
  std::erase(laterSignatures, current);
  laterSignatures.push_back(current);
}

void Finding::takeCaseOf(const Finding &other) {
  takeSignature(other.currentSignature());
  scheme = other.scheme;
  quickSignature = other.quickSignature;
  verdict = other.verdict;
  stage = other.stage;
  message = other.message;
  toolchain = other.toolchain;
  original = other.original;
  wasReduced = other.wasReduced;
  reduced = other.reduced;
  fixedIn = other.fixedIn;
  hasUnsavedFiles = true;
}

std::string Finding::folderName() const { return findingId(verdict, stage, signature); }

uint64_t Records::lastRound() const {
  uint64_t last = 0;
  for (const Run &run : runs)
    last = std::max(last, run.round);
  return last;
}

uint64_t Records::beginRun() {
  for (auto &[signature, finding] : findings) {
    if (finding.isReported && finding.status == Status::New)
      finding.status = Status::Known;
    finding.hits.latest = 0;
  }
  for (auto &[combination, count] : coverage)
    count.latest = 0;
  return lastRound() + 1;
}

Finding *Records::find(const std::string &signature) {
  if (auto found = findings.find(signature); found != findings.end())
    return &found->second;
  for (auto &[first, finding] : findings)
    if (llvm::is_contained(finding.laterSignatures, signature))
      return &finding;
  return nullptr;
}

} // namespace trisect::fuzz
