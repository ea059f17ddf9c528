#include "compiler/text/Vocabulary.h"

#include "compiler/text/Text.h"

namespace trisect::text {

Vocabulary vocabularyOf(std::string_view ir) {
  Vocabulary used;
  for (StringRef line : llvm::split(ir, '\n')) {
    StringRef statement = line.ltrim();
    if (statement.starts_with("%"))
      statement = statement.split(" = ").second;
    if (StringRef op = takeToken(statement).trim('"');
        op.contains('.') && llvm::isLower(op.front()))
      used.ops.emplace(op);
    while (line.contains('#')) {
      line = line.drop_until([](char c) { return c == '#'; });
      StringRef kind = takeToken(line).split('.').second;
      if (!kind.empty() && line.starts_with("<"))
        used.layouts.emplace(kind);
    }
  }
  return used;
}

} // namespace trisect::text
