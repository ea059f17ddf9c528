#pragma once

#include "support/Files.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace trisect::simt {

/// What `llvm.nvvm.` becomes in the names of functions.
inline constexpr std::string_view nvvmPrefix = "llvm_nvvm.";

/// LLVM IR as it was written. LLVM's parser rewrites calls of old NVVM intrinsics and refuses ones
/// that it doesn't know, so they are renamed to plain functions first.
class ParsedModule {
public:
  /// Throws BadInput if the text doesn't parse or verify, and Unsupported past a limit.
  explicit ParsedModule(const NamedText &text);

  /// 0 if not known.
  int lineOf(const llvm::Instruction &instruction) const;
  int lineOf(const llvm::Function &function) const;

  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;

private:
  void read(const NamedText &text);

  std::unique_ptr<llvm::AsmParserContext> locations;
};

} // namespace trisect::simt
