#pragma once

#include "target/Target.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>

namespace trisect {

/// A bar on standard error, if that is a terminal. It is wiped when this object dies. Many threads
/// may use it at once.
class Progress {
public:
  /// Where there is no terminal, as in CI, it may print the caption every ten seconds.
  enum class WithoutTerminal { Nothing, Lines };

  explicit Progress(WithoutTerminal otherwise = WithoutTerminal::Nothing);
  ~Progress();

  /// `share` is from 0 to 1. The caption should fit in 45 columns.
  void show(double share, const std::string &caption);

private:
  std::mutex mutex;
  bool isVisible, printsLines, isShown = false;
  std::chrono::steady_clock::time_point lastLine = std::chrono::steady_clock::now();
};

/// Shows how far the stages of one launch have got, once that has taken long. Many threads may use
/// it at once.
class StageBar {
public:
  void show(Stage stage, uint64_t started, uint64_t blocks);
  /// Wipes the bar for good.
  void end();

private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex;
  /// Both begin with the first block, so that the time to install and compile doesn't count.
  std::optional<Progress> bar;
  Clock::time_point start;
  std::atomic<Clock::time_point> next;
};

} // namespace trisect
