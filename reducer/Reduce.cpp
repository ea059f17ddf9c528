#include "reducer/Reduce.h"

#include "corpus/Unwritten.h"
#include "diff/Signature.h"
#include "reducer/FindExample.h"
#include "reducer/HandOver.h"
#include "reducer/ReduceChange.h"
#include "reducer/output/Redaction.h"
#include "reducer/search/FrontEnd.h"
#include "reducer/search/Start.h"
#include "report/Report.h"

#include <fmt/ranges.h>

namespace trisect {
namespace {

using namespace reducer;

/// Raise it whenever answers on disk would mislead the search.
constexpr int answersVersion = 2;

class Reducer {
public:
  Reducer(const Case &kase, Toolchain &toolchain, const ReduceOptions &options)
      : kase(kase), toolchain(toolchain), options(options), workspace(kase, toolchain, options) {}

  ReduceResult run() && {
    workspace.report("judge the case", 0, 0);
    DiffResult judged = diff(kase, toolchain, {.jobs = options.jobs, .gpu = options.gpu});
    if (options.against && !options.test && !isFinding(judged.verdict)) {
      reduceChange(kase, toolchain, options, workspace);
      return std::move(workspace).finish();
    }
    requireFinding(judged, options);
    // With those bytes taken as data, any other finding stands, and a store to them may be dropped.
    if (judged.kind != Symptom::Uninitialised)
      forgetUnwritten(judged.kase.arguments);
    if (judged.isOnMadeUpData)
      options.announce("It diverges only on made-up data, so that data is what is reduced.");
    // What `expect` says holds only for the kernel as it is.
    if (!options.test && (judged.stage == Stage::Source || judged.stage == judged.reference ||
                          judged.outcomeOf(*judged.stage)->onlyMissesExpect()))
      slice(judged);
    else
      search(judged);
    dropFoldersFromMessages(result.finding);
    if (isFinding(result.finding.verdict))
      findExample(judged, toolchain, options, workspace);
    if (isFinding(result.finding.verdict) || (isInductorsFault(judged) && !options.test))
      handOver(kase, rightWith, toolchain, options, workspace);
    return std::move(workspace).finish();
  }

private:
  void claim(const DiffResult &finding) {
    std::string test = options.test.value_or("");
    auto questionOf = [&](const std::string &signature) {
      return fmt::format("{} {} {} {} {} {} {}", answersVersion, finding.kase.compiled.tools,
                         signature, options.letsOpChange, rightWith, test,
                         scriptRunBy(test, fs::current_path()));
    };
    // The first release's folders name ptxas for all PTX that it refuses, whoever wrote that.
    DiffResult former = finding;
    former.pass = ptxasPass;
    bool isRefusal = finding.stage == Stage::Gpu && finding.compileFailure;
    workspace.claim(finding.kase, questionOf(finding.symptomSignature),
                    questionOf(isRefusal ? signatureOf(former) : finding.symptomSignature));
  }

  /// What an interrupt leaves may be posted too. Running its stages again is check enough, and
  /// quick.
  void save(const DiffResult &finding) const {
    if (!folder)
      return;
    auto keepsFault = [&](const Case &candidate) {
      DiffOptions quickly{.stopsAtFirstFinding = true,
                          .findsPass = false,
                          .findsValue = false,
                          .makesUpData = false};
      return digestOf(candidate) == digestOf(finding.kase) ||
             diffCompiled(candidate, toolchain, quickly).quickSignature == finding.quickSignature;
    };
    DiffResult redacted = finding;
    redacted.kase =
        redact(finding.kase, finding, keepsFault).value_or(withoutFolders(finding.kase));
    dropFoldersFromMessages(redacted);
    folder->save(redacted.kase);
  }

  void slice(const DiffResult &judged) {
    claim(judged);
    result.stage = *judged.stage;
    if (std::optional<Sliced> sliced = sliceToWrongBuffer(judged, toolchain)) {
      result.status = ReduceResult::Status::Sliced;
      result.before = sliced->before;
      result.after = sliced->after;
      result.tests = sliced->tests;
      result.finding = std::move(sliced->finding);
    } else {
      result.status = ReduceResult::Status::Unchanged;
      result.before = result.after = countOperations(judged.kase, toolchain);
      result.finding = judged;
    }
    // The script launches the whole kernel, which reads more than its slice does.
    redactResult(result.finding.kase, judged, [&](const Case &candidate) {
      DiffResult finding = diffCompiled(candidate, toolchain, {.makesUpData = false});
      bool isAlike = finding.signature == result.finding.signature;
      if (isAlike)
        result.finding = std::move(finding);
      return isAlike;
    });
  }

  /// `adopt` makes a candidate the result, if it still fails in the same way.
  void redactResult(const Case kept, const DiffResult &launch,
                    const std::function<bool(const Case &)> &adopt) {
    if (redact(kept, launch,
               [&](const Case &each) { return digestOf(each) == digestOf(kept) || adopt(each); }))
      return;
    adopt(withoutFolders(kept));
    options.announce(
        "The fault needs data that the kernel isn't meant to read, so the result holds some.");
  }

  void search(const DiffResult &judged) {
    Start start = findStart(judged, toolchain, options);
    result.stage = start.draft.stage;
    result.before = start.language->countOperations(start.draft.module);
    if (options.against)
      rightWith = describeToolchain(start.tester->judgeAgainst(start.draft.toCase()).kase);
    claim(start.finding);
    if (folder && !folder->hasCase())
      save(start.finding);

    result.finding = start.finding;
    auto confirm = [&](const Case &candidate) {
      std::optional<DiffResult> finding = start.tester->confirm(candidate);
      if (finding) {
        save(*finding);
        result.finding = std::move(*finding);
      }
      return finding.has_value();
    };
    std::optional<Case> least = workspace.minimise(
        start.draft,
        {[&](const Case &candidate) { return start.tester->seemsToFail(candidate); }, confirm,
         start.guiltyLine, judged.origin ? std::optional(judged.origin->block) : std::nullopt});
    if (least)
      redactResult(*least, result.finding, confirm);
  }

  const Case &kase;
  Toolchain &toolchain;
  const ReduceOptions &options;
  Workspace workspace;
  const std::optional<Folder> &folder = workspace.folder;
  ReduceResult &result = workspace.result;
  std::string rightWith;
};

} // namespace

ReduceResult reduce(const Case &kase, Toolchain &toolchain, const ReduceOptions &options) {
  return Reducer(kase, toolchain, options).run();
}

} // namespace trisect
