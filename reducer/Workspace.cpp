#include "reducer/Workspace.h"

#include "compiler/drivers/ToolInputs.h"
#include "support/Words.h"

namespace trisect::reducer {

Workspace::Workspace(const Case &kase, const Toolchain &toolchain, const ReduceOptions &options)
    : options(options), inputs(options.out) {
  if (options.out.empty())
    return;
  folder.emplace(options.out, kase.origin, options.announce);
  inputs.addCommand(options.test.value_or(""), fs::current_path());
  addTools(inputs, toolchain.options());
  if (options.against)
    addTools(inputs, options.against->options());
  inputsAtFirst = inputs.stateNow();
}

double Workspace::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

bool Workspace::isOutOfTime() const {
  return options.seconds > 0 && seconds() > options.seconds && !wasFinishedBefore;
}

void Workspace::report(std::string_view step, size_t operations, size_t tests) const {
  if (options.progress)
    options.progress({step, result.before, operations, tests});
}

void Workspace::claim(const Case &start, const std::string &question,
                      const std::string &formerQuestion) {
  inputs.settle(inputsAtFirst);
  if (folder)
    folder->claim(digestOf(start, question), digestOf(start, formerQuestion), inputs,
                  inputsAtFirst);
}

Answers Workspace::answersFor(std::string_view search) const {
  Answers answers(folder ? folder->stateFile(search) : fs::path());
  if (answers.storedCount())
    options.announce(fmt::format("Resuming: reusing {} from {}",
                                 counted(answers.storedCount(), "answer"), options.out.string()));
  return answers;
}

std::optional<Case> Workspace::minimise(const Draft &start, const Search &search) {
  std::string lastConfirmed = digestOf(start.toCase());
  auto confirm = [&](const Case &candidate) {
    bool isConfirmed = search.confirm(candidate);
    if (isConfirmed)
      lastConfirmed = digestOf(candidate);
    return isConfirmed;
  };
  Answers answers = answersFor("answers");
  Minimiser<Draft> minimiser(start,
                             {search.seemsToFail, confirm, [&] { return isOutOfTime(); },
                              [&](auto... facts) { report(facts...); }, std::max(options.jobs, 1U)},
                             answers, reductions);
  minimiser.guiltyLine = search.guiltyLine;
  if (search.guiltyBlock)
    minimiser.guiltyBlock = *search.guiltyBlock;
  if (!minimiser.run())
    result.status = ReduceResult::Status::OutOfTime;
  result.tests = minimiser.tests();
  wasFinishedBefore = minimiser.isCatchingUp();

  // After a resume, the last confirmation may be from the run before.
  result.after = result.before;
  for (const Draft &draft : llvm::reverse(minimiser.confirmed())) {
    if (Case candidate = draft.toCase();
        digestOf(candidate) == lastConfirmed || confirm(candidate)) {
      result.after = draft.countOperations();
      return candidate;
    }
  }
  return std::nullopt;
}

void Workspace::write(const std::optional<NamedText> &file) {
  if (!file)
    return;
  besides[file->name] = file->text;
  result.files.push_back(file->name);
}

ReduceResult Workspace::finish() && {
  if (folder)
    folder->save(result.finding.kase, besides);
  result.seconds = seconds();
  return std::move(result);
}

ToolchainOptions byNamesAlone(ToolchainOptions tools) {
  for (std::optional<std::string> *tool : {&tools.triton, &tools.llc, &tools.ptxas})
    if (*tool)
      *tool = fs::path(**tool).filename();
  return tools;
}

} // namespace trisect::reducer
