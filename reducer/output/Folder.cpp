#include "reducer/output/Folder.h"

#include "support/Error.h"

namespace trisect::reducer {

Folder::Folder(const fs::path &path, const fs::path &input,
               std::function<void(const std::string &)> announce)
    : output{path, "reduce", std::move(announce)}, state(path / ".reduce") {
  bool isCase = input.filename() == "case.json";
  if (fs::exists(input) &&
      (isWithin(input, path) || (isCase && isWithin(path, fs::absolute(input).parent_path()))))
    throw BadInput({path},
                   "the input is never changed, so the result needs a folder apart from it");
  if (fs::exists(path) && !fs::exists(state) && !(fs::is_directory(path) && fs::is_empty(path)))
    throw BadInput({path}, "this is neither an empty folder nor a reduction to resume");
}

void Folder::claim(const std::string &identity, const std::string &formerIdentity,
                   const CommandInputs &inputs, const CommandInputs::State &atFirst) {
  lock = FileLock::tryToTake(state / "lock");
  if (!lock)
    throw BadInput({output.path}, "another reduction is using this folder");
  fs::path identityFile = state / "identity", inputsFile = state / "inputs";
  std::string stored = fs::exists(identityFile) ? readFile(identityFile) : identity;
  if (stored != identity && stored != formerIdentity)
    throw BadInput({output.path},
                   "this holds the reduction of another case, or with other tools or "
                   "another test: name another folder");
  if (!fs::exists(inputsFile))
    writeFile(inputsFile, inputs.record(atFirst));
  else if (auto change = inputs.changeSince(inputsFile, atFirst))
    throw BadInput({output.path}, fmt::format("{} has changed since this reduction began, so its "
                                              "answers may no longer hold: name another folder",
                                              *change));
  if (stored != identity && fs::exists(state / "answers"))
    fs::rename(state / "answers", state / "former-answers");
  writeFile(identityFile, identity);
}

void Folder::save(const Case &kase, FileSet besides) const {
  // A reproducer is no launch of the user's program, and doesn't name that program's files.
  Case posted = kase;
  posted.launch.reset();
  posted.autotune.reset();
  FileSet files = caseFiles(posted);
  files.merge(besides);
  saveCase(output, files);
}

} // namespace trisect::reducer
