#include "fuzz/campaign/Conduct.h"

#include "compiler/text/DebugInfo.h"
#include "compiler/text/Vocabulary.h"

namespace trisect::fuzz {
namespace {

using llvm::StringRef;

/// Without its predicate. Empty for a line that has no instruction.
StringRef opcodeOn(StringRef line) {
  line = line.ltrim(" \t{");
  if (line.starts_with("@"))
    line = line.split(' ').second.ltrim();
  StringRef opcode = line.take_until([](char c) { return llvm::isSpace(c) || c == ';'; });
  return opcode.contains('.') && llvm::isLower(opcode.front()) ? opcode : "";
}

/// The case's stage before this one, if it has both.
const NamedText *inputOf(const Case &kase, Stage stage) {
  auto made = kase.compiled.stages.find(stage);
  return made == kase.compiled.stages.end() || made == kase.compiled.stages.begin()
             ? nullptr
             : &std::prev(made)->second;
}

/// Two builds may number their locations apart, and Triton's library has moved its lines.
std::string codeOf(StringRef ir, Stage stage) {
  if (isTileStage(stage))
    return text::withoutLocations(ir);
  std::string code;
  for (StringRef line : llvm::split(ir, '\n'))
    if (stage == Stage::Llir ? line.starts_with("  ") : !opcodeOn(line).empty())
      code += stage == Stage::Llir ? line.split(", !dbg").first : line;
  return code;
}

/// Each pass of the stage that changes the code, with the code that it leaves.
std::vector<std::pair<std::string, std::string>> changesIn(const Case &kase, Stage stage,
                                                           Toolchain &toolchain) {
  std::vector<std::pair<std::string, std::string>> changed;
  std::string last = codeOf(inputOf(kase, stage)->text, Stage::Ttgir);
  for (const PassSnapshot &snapshot : toolchain.passes(kase, stage).snapshots)
    if (std::string code =
            codeOf(snapshot.text, snapshot.form == IrForm::Llvm ? Stage::Llir : Stage::Ttgir);
        code != last)
      changed.emplace_back(snapshot.pass, last = code);
  return changed;
}

std::string firstDifferentPass(const Case &kase, Stage stage, Toolchain &toolchain,
                               Toolchain &baseline) {
  // Each gets the same input, and a pass that changes nothing counts for nothing.
  auto ours = changesIn(kase, stage, toolchain), theirs = changesIn(kase, stage, baseline);
  auto [our, their] = std::ranges::mismatch(ours, theirs);
  auto isOnlyTheirs = [&] {
    return std::ranges::find(our, ours.end(), their->first,
                             [](auto &each) { return each.first; }) == ours.end();
  };
  if (their != theirs.end() && isOnlyTheirs())
    return their->first;
  return our == ours.end() ? std::string(nameOf(stage)) : our->first;
}

} // namespace

std::set<std::string> behavioursIn(const Compiled &compiled) {
  std::set<std::string> behaviours;
  if (auto layouts = compiled.stages.find(Stage::Ttgir); layouts != compiled.stages.end()) {
    text::Vocabulary used = text::vocabularyOf(layouts->second.text);
    for (const std::string &op : used.ops)
      behaviours.insert("compiler op: " + op);
    for (const std::string &layout : used.layouts)
      behaviours.insert("compiler layout: " + layout);
  }
  std::set<StringRef> instructions;
  if (auto ptx = compiled.stages.find(Stage::Ptx); ptx != compiled.stages.end()) {
    for (StringRef line : llvm::split(ptx->second.text, '\n'))
      instructions.insert(opcodeOn(line));
  } else if (auto llvmIr = compiled.stages.find(Stage::Llir); llvmIr != compiled.stages.end()) {
    for (StringRef line : llvm::split(llvmIr->second.text, '\n'))
      if (line.starts_with("declare"))
        instructions.insert(line.split('@').second.split('(').first);
  }
  instructions.erase("");
  for (StringRef instruction : instructions)
    behaviours.insert("compiler instruction: " + instruction.str());
  return behaviours;
}

std::set<std::string> passesThatChange(const Case &kase, Toolchain &toolchain) {
  std::set<std::string> passes;
  for (Stage stage : {Stage::Ttir, Stage::Ttgir})
    if (inputOf(kase, stage))
      for (const auto &[pass, code] : changesIn(kase, stage, toolchain))
        passes.insert("compiler pass: " + pass);
  return passes;
}

std::string firstDifference(const Case &kase, Toolchain &toolchain, const CompileResult &theirs,
                            Toolchain &baseline) {
  for (const auto &[stage, ir] : kase.compiled.stages) {
    auto other = theirs.compiled.stages.find(stage);
    if (other == theirs.compiled.stages.end())
      return theirs.failure ? theirs.failure->pass : "";
    if (codeOf(ir.text, stage) == codeOf(other->second.text, stage))
      continue;
    if (stage == Stage::Source || stage == Stage::Ptx)
      return stage == Stage::Source ? frontEndPass : nvidiaVendor.codegenPass;
    return firstDifferentPass(kase, stage, toolchain, baseline);
  }
  const std::optional<CompileFailure> &failure = kase.compiled.failure;
  return failure && !theirs.failure ? failure->pass : "";
}

} // namespace trisect::fuzz
