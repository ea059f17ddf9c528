#include "support/CrashGuard.h"

#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

namespace trisect {
namespace {

/// What the shell adds to a signal's number, as LLVM does.
constexpr int signalBase = 128;

thread_local std::string fatalError;

/// LLVM would exit with 1, which is the status of a finding.
void onFatalError(void *, const char *reason, bool) {
  fatalError = reason;
  if (llvm::CrashRecoveryContext *context = llvm::CrashRecoveryContext::GetCurrent())
    context->HandleExit(1);
  std::fprintf(stderr, "trisect: LLVM: %s\n", reason);
  std::abort();
}

} // namespace

std::optional<std::string> crashOf(const std::function<void()> &body) {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::CrashRecoveryContext::Enable();
    llvm::install_fatal_error_handler(onFatalError);
  });
  std::exception_ptr thrown;
  llvm::CrashRecoveryContext context;
  bool survived = context.RunSafely([&] {
    try {
      body();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  if (thrown)
    std::rethrow_exception(thrown);
  if (survived)
    return std::nullopt;
  return context.RetCode > signalBase ? strsignal(context.RetCode - signalBase)
                                      : std::exchange(fatalError, {});
}

} // namespace trisect
