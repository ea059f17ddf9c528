#include "fuzz/generators/common/TestProgram.h"

#include "fuzz/generators/Mutation.h"
#include "fuzz/generators/gluon/Themes.h"
#include "fuzz/generators/kernel/Statements.h"
#include "fuzz/generators/layout/Steps.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace trisect::fuzz {

Generator parseGenerator(std::string_view name) {
  auto found = std::ranges::find(generatorNames, name);
  if (found == generatorNames.end())
    throw BadInput({}, fmt::format("there is no generator called '{}': there are {}", name,
                                   fmt::join(generatorNames, ", ")));
  return static_cast<Generator>(found - generatorNames.begin());
}

ProgramId ProgramId::parse(std::string_view text) {
  auto [name, digits] = llvm::StringRef(text).split(':');
  uint64_t seed = 0;
  if (digits.getAsInteger(10, seed))
    throw BadInput({}, fmt::format("'{}' is not a program's name, like layout:42", text));
  return {parseGenerator(name), seed};
}

TestProgram generate(ProgramId id, const Setting &setting) {
  Draft draft(id, setting);
  switch (id.generator) {
  case Generator::Layout: writeLayoutProgram(draft); break;
  case Generator::Kernel: writeKernel(draft); break;
  case Generator::Gluon: writeGluonKernel(draft); break;
  case Generator::Mutation: writeMutant(draft); break;
  }
  draft.program.outline.insert(0, draft.program.kase.target + " ");
  draft.program.kase.origin = id.text();
  return std::move(draft.program);
}

} // namespace trisect::fuzz
