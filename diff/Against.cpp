#include "diff/Against.h"

#include "diff/PassSearch.h"
#include "diff/Report.h"

#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

namespace trisect {
namespace {

/// Of all buffers together, if none is named.
const Accuracy *accuracyIn(const StageOutcome *outcome, const std::string &buffer) {
  if (!outcome || !outcome->agrees() || !outcome->accuracy)
    return nullptr;
  const std::vector<Accuracy> &buffers = outcome->accuracy->buffers;
  auto named = std::ranges::find(buffers, buffer, &Accuracy::worstBuffer);
  return buffer.empty() ? &*outcome->accuracy : named == buffers.end() ? nullptr : &*named;
}

/// Where the loss that is left in the last stage begins. One that a later stage makes good is none.
std::optional<Regression> findRegression(const DiffResult &subject, const DiffResult &baseline,
                                         const std::string &buffer) {
  std::optional<Regression> regression;
  for (const StageOutcome &outcome : llvm::reverse(subject.stages)) {
    const Accuracy *ours = accuracyIn(&outcome, buffer);
    const Accuracy *theirs = accuracyIn(baseline.outcomeOf(outcome.stage), buffer);
    if (!ours || !theirs)
      continue;
    if (!isLessAccurate(*ours, *theirs))
      break;
    regression = {outcome.stage, "", buffer, *theirs, *ours};
  }
  return regression;
}

std::optional<Regression> findRegression(const DiffResult &subject, const DiffResult &baseline) {
  for (const Argument *argument : subject.kase.passedArguments())
    if (std::optional<Regression> found = findRegression(subject, baseline, argument->name))
      return found;
  return findRegression(subject, baseline, "");
}

void blamePass(Regression &regression, const DiffResult &subject, Toolchain &toolchain,
               const DiffOptions &options) {
  if (regression.stage == Stage::Source || regression.stage == Stage::Gpu) {
    regression.pass = regression.stage == Stage::Source ? frontEndPass : ptxasPass;
    return;
  }
  if (regression.stage == subject.reference)
    return;
  Reference reference(subject.kase, *subject.reference, options.jobs, subject.blocks);
  auto healthOf = [&](const StageOutcome &outcome) {
    const Accuracy *accuracy = accuracyIn(&outcome, regression.buffer);
    if (!accuracy)
      return Health::Unknown;
    return isLessAccurate(*accuracy, regression.baseline) ? Health::Bad : Health::Good;
  };
  Stage previous = std::prev(subject.kase.compiled.stages.lower_bound(regression.stage))->first;
  if (healthOf(*subject.outcomeOf(previous)) == Health::Bad) {
    regression.note = fmt::format("No pass loses accuracy: the baseline's {} gains it, and this "
                                  "one doesn't.",
                                  nameOf(regression.stage));
    return;
  }
  Blame blame =
      findPass(reference, regression.stage, options.findsPass ? &toolchain : nullptr, healthOf);
  regression.pass = blame.pass;
  regression.note = blame.note;
}

std::string cellOf(const DiffResult &result, Stage stage) {
  const StageOutcome *outcome = result.outcomeOf(stage);
  if (!outcome)
    return "-";
  std::string status = statusOf(result, *outcome);
  if (!outcome->accuracy)
    return status;
  return fmt::format("{:<10} {:.3g} / {:.3g}", status, outcome->accuracy->maxUlps,
                     outcome->accuracy->meanUlps);
}

} // namespace

std::string SideBySide::doubt() const {
  if (regression || subject.verdict != Verdict::Agree ||
      exitStatusOf(baseline.verdict) != exitNotJudged)
    return "";
  return fmt::format("Accuracy can't be compared, since the baseline is {}: {}",
                     summaryOf(baseline), lineOf(baseline.message, 1));
}

bool isLessAccurate(const Accuracy &subject, const Accuracy &baseline) {
  double bitsLost = subject.meanBits - baseline.meanBits;
  // One element's error varies by about a bit with how its roundings happen to fall.
  if (bitsLost * std::sqrt(subject.count) < 4)
    return false;
  return bitsLost >= 0.5 || (bitsLost >= 0.1 && subject.maxUlps >= 2 * baseline.maxUlps);
}

ToolchainOptions overridden(ToolchainOptions options, std::string_view spelling) {
  if (spelling == "stored")
    return {.limits = options.limits, .announce = options.announce};
  const std::map<std::string, std::optional<std::string> *, std::less<>> fields{
      {"triton", &options.triton},
      {"llc", &options.llc},
      {"ptxas", &options.ptxas},
      {"target", &options.target}};
  for (llvm::StringRef item : llvm::split(spelling, ',')) {
    auto [key, value] = item.split('=');
    if (!item.contains('=')) {
      std::string file = fs::path(item.str()).filename();
      key = file.starts_with("llc")     ? "llc"
            : file.starts_with("ptxas") ? "ptxas"
            : parseTarget(item)         ? "target"
                                        : "triton";
      value = item;
    }
    auto field = fields.find(std::string_view(key));
    if (field == fields.end() || value.empty())
      throw BadInput({"--against"},
                     fmt::format("'{}' is not like 3.1.0, llc-19 or ptxas=PATH", item.str()));
    *field->second = value.str();
  }
  return options;
}

SideBySide diffAgainst(const Case &kase, Toolchain &subject, Toolchain &baseline,
                       const DiffOptions &options) {
  SideBySide comparison{diff(kase, subject, options), diff(kase, baseline, options)};
  if (!isFinding(comparison.subject.verdict))
    comparison.regression = findRegression(comparison.subject, comparison.baseline);
  if (comparison.regression)
    blamePass(*comparison.regression, comparison.subject, subject, options);
  return comparison;
}

std::string textReport(const SideBySide &comparison) {
  const auto &[subject, baseline, regression] = comparison;
  std::string heading = describeToolchain(subject.kase);
  size_t width = std::max<size_t>(heading.size(), 32);
  auto row = [&](std::string_view name, const std::string &ours, const std::string &theirs) {
    return fmt::format("  {:<7} {:<{}}   {}\n", name, ours, width, theirs);
  };
  std::string text = textReport(subject) + "\nSide by side, with the error against fp64 in ulps "
                                           "(greatest / mean):\n\n";
  text += row("", heading, describeToolchain(baseline.kase));
  for (std::string_view name : stageNames)
    if (Stage stage = *parseStage(name); subject.outcomeOf(stage) || baseline.outcomeOf(stage))
      text += row(name, cellOf(subject, stage), cellOf(baseline, stage));
  text += fmt::format("\nThe baseline's verdict: {}\n", summaryOf(baseline));
  if (std::string doubt = comparison.doubt(); !doubt.empty())
    return text + doubt + "\n";
  if (!regression && subject.verdict != Verdict::Agree)
    return text;
  if (!regression)
    return text + (isFinding(baseline.verdict)
                       ? "No accuracy is lost in the stages that it gets right.\n"
                       : "No accuracy is lost against it.\n");
  text += fmt::format("LESS ACCURATE from {} on{}: {} is off by {}; it was {}\n",
                      nameOf(regression->stage),
                      regression->pass.empty() ? "" : ", in " + regression->pass,
                      regression->buffer.empty() ? "the output" : regression->buffer,
                      describe(regression->subject), describe(regression->baseline));
  return regression->note.empty() ? text : text + regression->note + "\n";
}

nlohmann::ordered_json jsonReport(const SideBySide &comparison) {
  nlohmann::ordered_json json = jsonReport(comparison.subject);
  json["against"] = jsonReport(comparison.baseline);
  json["regression"] = nullptr;
  if (const std::optional<Regression> &regression = comparison.regression) {
    json["regression"] = {
        {"stage", nameOf(regression->stage)}, {"pass", nullptr}, {"buffer", nullptr}};
    if (!regression->buffer.empty())
      json["regression"]["buffer"] = regression->buffer;
    if (!regression->pass.empty())
      json["regression"]["pass"] = regression->pass;
  }
  return json;
}

} // namespace trisect
