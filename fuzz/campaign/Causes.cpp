#include "fuzz/campaign/Causes.h"

#include "compiler/text/Outline.h"
#include "compiler/text/Vocabulary.h"
#include "diff/Signature.h"

#include <fmt/ranges.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>

namespace trisect::fuzz {
namespace {

/// What the reduced IR has beyond what it takes to load and store a tile.
std::optional<text::Vocabulary> coreOf(const Finding &finding) {
  for (const char *name : {"kernel.source", "kernel.ttir", "kernel.ttgir"}) {
    auto ir = finding.reduced.find(name);
    if (ir == finding.reduced.end())
      continue;
    text::Vocabulary core = text::vocabularyOf(ir->second);
    for (const char *op : {"tt.func", "tt.return", "tt.make_range", "tt.splat", "tt.expand_dims",
                           "tt.broadcast", "tt.addptr", "tt.load", "tt.store", "arith.constant",
                           "arith.addi", "arith.muli", "scf.yield"})
      core.ops.erase(op);
    // A pass on tiles spoils whatever arithmetic passes through the construct that it gets wrong,
    // and its name already says much.
    if (finding.verdict == Verdict::Diverges && isTileStage(finding.stage)) {
      std::erase_if(core.ops, [](llvm::StringRef op) {
        return op.starts_with("arith.") || op.starts_with("math.") || op == "tt.reshape";
      });
      return text::Vocabulary{core.ops};
    }
    core.layouts.erase("blocked");
    core.layouts.erase("slice");
    // Where the guilty op is known, the others only feed it.
    std::string guilty = llvm::StringRef(finding.currentSignature()).rsplit(' ').second.str();
    if (finding.verdict == Verdict::Diverges && core.ops.contains(guilty))
      core.ops = {guilty};
    // Any kind of layout can split a tile between CTAs, and the split is what a lowering misses.
    if (text::findIntegerAttribute(ir->second, "num-ctas") > 1U)
      core.layouts = {"cluster"};
    // Each back end has a lowering of its own.
    if (ir->second.find("\"hip:") != std::string::npos)
      core.layouts.insert("AMD");
    return core.ops.empty() ? std::nullopt : std::optional(core);
  }
  return std::nullopt;
}

/// Findings that share a mark are folded, for the reason that comes with it.
using Mark = std::pair<std::string_view, std::string>;

std::vector<Mark> marksOf(const Finding &finding, const Triage &triage) {
  std::vector<Mark> marks;
  for (const std::string &signature : finding.signatures()) {
    marks.emplace_back("they now have one signature", signature);
    marks.emplace_back("the triage file merges them", std::to_string(triage.causeOf(signature)));
  }
  // That names the very rule that is wrong, which is surer than a core. Both vendors share it.
  const std::string &current = finding.currentSignature();
  if (size_t rule = current.find(axisAnalysisCause); rule != std::string::npos) {
    marks.emplace_back("one rule of the axis analysis is wrong", current.substr(rule));
    return marks;
  }
  std::optional<text::Vocabulary> core = coreOf(finding);
  if (!core)
    return marks;
  std::string ops = fmt::format("{} {}", passIn(current), core->ops);
  marks.emplace_back("they reduce to the same core", fmt::format("{} {}", ops, core->layouts));
  // A release fixes many bugs, so that alone would fold too much.
  if (!finding.fixedIn.empty())
    marks.emplace_back("the same releases fix them", ops + finding.fixedIn);
  return marks;
}

} // namespace

std::vector<Cause> foldIntoCauses(const Records &records, const Triage &triage) {
  std::vector<const Finding *> findings;
  for (const auto &[signature, finding] : records.findings)
    findings.push_back(&finding);
  std::ranges::sort(findings, {}, [](const Finding *finding) {
    return std::tie(finding->firstSeen, finding->signature);
  });

  llvm::IntEqClasses classes(findings.size());
  std::map<Mark, unsigned> firstWith;
  std::vector<std::set<std::string>> reasons(findings.size());
  for (unsigned index = 0; index < findings.size(); ++index)
    for (const Mark &mark : marksOf(*findings[index], triage))
      if (unsigned other = firstWith.try_emplace(mark, index).first->second;
          classes.findLeader(other) != classes.findLeader(index)) {
        classes.join(other, index);
        reasons[index].emplace(mark.first);
      }
  classes.compress();

  std::vector<Cause> causes(classes.getNumClasses());
  for (unsigned index = 0; index < findings.size(); ++index) {
    Cause &cause = causes[classes[index]];
    cause.findings.push_back(findings[index]);
    cause.reasons.merge(reasons[index]);
    for (const std::string &signature : findings[index]->signatures())
      cause.remarks.add(triage.remarksOn(signature));
  }
  return causes;
}

std::string_view languageThatReaches(const Finding &finding) {
  for (auto [files, name] :
       {std::pair(&finding.original, "kernel.py"), {&finding.reduced, "example.py"}})
    if (auto python = files->find(name); python != files->end())
      return python->second.find("@gluon.jit") == std::string::npos ? "triton" : "gluon";
  return "";
}

} // namespace trisect::fuzz
