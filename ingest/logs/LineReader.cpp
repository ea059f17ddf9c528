#include "ingest/logs/LineReader.h"

#include "support/Limits.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>

#include <zlib.h>

namespace trisect {
namespace {

constexpr unsigned blockBytes = 1 << 16;

bool isArchive(llvm::StringRef start) {
  constexpr size_t tarMagicOffset = 257;
  // zip, gzip twice over, xz, zstd, bzip2 and 7z.
  std::array magics{"PK\3\4",
                    "\x1f\x8b",
                    "\xfd"
                    "7zXZ",
                    "\x28\xb5\x2f\xfd",
                    "BZh9",
                    "7z\xbc\xaf"};
  return start.substr(tarMagicOffset).starts_with("ustar") ||
         llvm::any_of(magics, [&](const char *magic) { return start.starts_with(magic); });
}

} // namespace

LineReader::LineReader(const fs::path &path, uint64_t maxLineBytes)
    : path(path), file(gzopen(path.c_str(), "rbe"), gzclose), maxLineBytes(maxLineBytes) {
  if (!file)
    throw BadInput({path}, "can't read it: " + llvm::sys::StrError());
  readBlock();
}

void LineReader::requireNoArchive() const {
  if (isArchive(buffer))
    throw BadInput({path}, "this is an archive: unpack it, and give what it holds");
}

bool LineReader::readBlock() {
  size_t size = buffer.size();
  buffer.resize(size + blockBytes);
  int count = gzread(file.get(), &buffer[size], blockBytes), error = Z_OK;
  if (count < 0)
    throw BadInput({}, fmt::format("can't read {}", gzerror(file.get(), &error)));
  buffer.resize(size + count);
  return count > 0;
}

llvm::StringRef LineReader::peek() {
  size_t end = buffer.find('\n', start);
  while (end == std::string::npos) {
    buffer.erase(0, std::exchange(start, 0));
    size_t searched = buffer.size();
    if (searched > maxLineBytes)
      throw Unsupported({path}, pastByteLimit("a file with a line this long", maxLineBytes));
    if (!readBlock())
      return buffer;
    end = buffer.find('\n', searched);
  }
  return llvm::StringRef(buffer).slice(start, end + 1);
}

llvm::StringRef LineReader::next() {
  llvm::StringRef line = peek();
  start += line.size();
  return line;
}

std::string readMaybeGzipped(const fs::path &path, uint64_t maxBytes) {
  LineReader lines(path, maxBytes);
  std::string contents;
  for (llvm::StringRef line = lines.next(); !line.empty(); line = lines.next())
    if (contents.append(line).size() > maxBytes)
      throw Unsupported({path}, pastByteLimit("a file this large, unpacked", maxBytes));
  return contents;
}

} // namespace trisect
