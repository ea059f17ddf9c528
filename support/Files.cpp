#include "support/Files.h"

#include "support/Error.h"
#include "support/LargeFiles.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

namespace trisect {

void viewFile(const fs::path &path, const std::function<void(std::string_view)> &use) {
  auto buffer = llvm::MemoryBuffer::getFile(path.string(), false, false);
  if (!buffer)
    throw BadInput({path}, "can't read it: " + buffer.getError().message());
  use((*buffer)->getBuffer());
}

std::string readFile(const fs::path &path) {
  std::string text;
  viewFile(path, [&](std::string_view contents) { text = contents; });
  return text;
}

void writeFile(const fs::path &path, std::string_view contents) {
  writeFileInParts(path, {contents});
}

void writeFileInParts(const fs::path &path, std::initializer_list<std::string_view> parts) {
  if (auto error = llvm::sys::fs::create_directories(fs::absolute(path).parent_path().string()))
    throw BadInput({path}, "can't make its folder: " + error.message());
  // LLVM's temporary files won't do: they take any `%` in the path for a place to put a digit.
  std::error_code error, ignored;
  // A link such as /dev/stdout must stay a link, so it too is written through.
  bool isInPlace = fs::is_other(path, ignored) || fs::is_symlink(path, ignored);
  fs::path draft = path;
  if (!isInPlace)
    draft.replace_filename(fmt::format(".trisect-{:x}-{:x}", llvm::get_threadid(),
                                       llvm::sys::Process::GetRandomNumber()));
  llvm::raw_fd_ostream out(draft.string(), error);
  if (!error) {
    for (std::string_view part : parts)
      out << part;
    out.close();
    error = out.error();
    out.clear_error();
  }
  if (!error && !isInPlace)
    fs::rename(draft, path, error);
  if (error && !isInPlace)
    fs::remove(draft, ignored);
  if (error)
    throw BadInput({path}, "can't write it: " + error.message());
}

bool isWithin(const fs::path &inner, const fs::path &outer) {
  fs::path relative = fs::weakly_canonical(fs::absolute(inner))
                          .lexically_relative(fs::weakly_canonical(fs::absolute(outer)));
  return !relative.empty() && *relative.begin() != "..";
}

std::string_view lineOf(std::string_view text, int number) {
  llvm::StringRef line, rest = text;
  for (int i = 0; i < number; ++i)
    std::tie(line, rest) = rest.split('\n');
  return line.trim();
}

TemporaryFolder::TemporaryFolder() {
  llvm::SmallString<128> made;
  if (auto error = llvm::sys::fs::createUniqueDirectory("trisect", made))
    throw BadInput({}, "can't make a temporary folder: " + error.message());
  folder = made.str().str();
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

} // namespace trisect
