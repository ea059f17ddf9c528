#include "reducer/search/Survey.h"

#include "compiler/drivers/Inventory.h"
#include "compiler/drivers/Releases.h"
#include "support/Parallel.h"

#include <llvm/ADT/STLExtras.h>

namespace trisect::reducer {
namespace {

using llvm::StringRef;
using Fate = SurveyRow::Fate;

/// The last patch of each of the latest few that are installed.
std::vector<std::string> usualReleases() {
  constexpr size_t most = 8;
  std::vector<std::string> releases;
  for (const std::string &release : installedReleases()) {
    if (!releases.empty() &&
        StringRef(releases.back()).rsplit('.').first == StringRef(release).rsplit('.').first)
      releases.pop_back();
    releases.push_back(release);
  }
  return llvm::ArrayRef(releases).take_back(most).vec();
}

SurveyRow judgeWith(const ToolchainOptions &tools, const Case &kase, const DiffResult &finding,
                    bool onGpu) {
  SurveyRow row;
  DiffResult other;
  try {
    row.toolchain = std::make_shared<Toolchain>(tools);
    other = resultOf([&] {
      return diff(kase, *row.toolchain,
                  {.gpu = onGpu,
                   .stopsAtFirstFinding = true,
                   .findsPass = false,
                   .findsValue = false,
                   .makesUpData = false});
    });
  } catch (const BadInput &error) {
    return {.detail = fmt::format("was not tried: {}", lineOf(error.cause, 1))};
  }
  // The words of a crash, and the form of a fault, change from release to release.
  if (other.verdict == finding.verdict && other.stage == finding.stage &&
      (other.verdict == Verdict::Diverges || other.pass == finding.pass))
    row.fate = Fate::Fails;
  else if (other.passes())
    row.fate = Fate::Passes;
  else if (isFinding(other.verdict))
    row.detail = "fails in another way: " + summaryOf(other);
  else if (other.compileFailure)
    row.fate = Fate::Refuses;
  else
    row.detail = "can't be judged";
  return row;
}

} // namespace

Survey surveyReleases(const ReduceResult &result, Toolchain &toolchain,
                      const ReduceOptions &options) {
  const DiffResult &finding = result.finding;
  bool isLlcs = toolchain.options().llc && vendorOfCodegen(finding.pass);
  Case kase = result.example && !isLlcs ? result.example->finding.kase : finding.kase;
  bool hasTriton = kase.compiled.tools.contains("triton");
  // Python that gave no example is not to be run.
  if ((options.releases && options.releases->empty()) || (kase.python && !result.example) ||
      (!isLlcs && !hasTriton))
    return {};

  Survey survey;
  // By version, with what names each.
  std::map<std::string, std::string> tools;
  std::optional<std::string> newest;
  if (isLlcs) {
    for (const FoundTool &llc : findLlcs().found)
      tools[llc.version] = llc.argument;
  } else {
    for (const std::string &release : options.releases ? *options.releases : usualReleases())
      tools[release] = release;
    if (!options.releases && (newest = newestRelease()))
      tools[*newest] = *newest;
    else if (!options.releases)
      survey.gap = "pip could not say which release is the newest, so it may be missing here.";
  }
  const char *tool = isLlcs ? "llc" : "triton";
  std::string own = finding.kase.compiled.tools.at(tool);
  tools.erase(own);

  std::vector<std::pair<std::string, std::string>> others(tools.begin(), tools.end());
  survey.rows.resize(others.size());
  bool onGpu = options.gpu && finding.verdict == Verdict::Diverges && finding.stage == Stage::Gpu;
  parallelFor(others.size(), onGpu ? 1 : options.jobs, [&](size_t index, unsigned) {
    ToolchainOptions named{.limits = toolchain.options().limits, .announce = options.announce};
    (isLlcs ? named.llc : named.triton) = others[index].second;
    SurveyRow row = judgeWith(named, kase, finding, onGpu);
    // An example may lean on what only a later front end allows.
    if (row.fate == Fate::Refuses && kase.python && !finding.kase.python) {
      if (SurveyRow ofIr = judgeWith(named, finding.kase, finding, onGpu);
          ofIr.isFailingOrRight()) {
        row = std::move(ofIr);
        row.isOfIr = true;
      }
    }
    row.name = others[index].first;
    survey.rows[index] = std::move(row);
  });
  survey.rows.push_back({.name = own, .fate = Fate::Fails});
  std::ranges::sort(survey.rows, [](const SurveyRow &a, const SurveyRow &b) {
    return StringRef(a.name).compare_numeric(b.name) < 0;
  });
  for (SurveyRow &row : survey.rows) {
    row.isNewest = row.name == newest;
    row.name = (isLlcs ? "llc " : "Triton ") + row.name;
  }
  return survey;
}

} // namespace trisect::reducer
