#include "tools/Progress.h"

#include <fmt/core.h>
#include <llvm/Support/Process.h>

#include <algorithm>

namespace trisect {
namespace {

constexpr int barWidth = 30;
constexpr std::chrono::seconds timeBetweenLines(10);
constexpr std::chrono::seconds timeBeforeBar(2);
constexpr std::chrono::milliseconds timeBetweenBars(250);
constexpr const char *wipeLine = "\r\x1b[K";

} // namespace

Progress::Progress(WithoutTerminal otherwise)
    : isVisible(llvm::sys::Process::StandardErrIsDisplayed()),
      printsLines(otherwise == WithoutTerminal::Lines) {}

Progress::~Progress() {
  if (isShown)
    fmt::print(stderr, wipeLine);
}

void Progress::show(double share, const std::string &caption) {
  std::lock_guard lock(mutex);
  if (!isVisible) {
    auto now = std::chrono::steady_clock::now();
    if (printsLines && now - lastLine >= timeBetweenLines) {
      lastLine = now;
      fmt::print(stderr, "{}\n", caption);
    }
    return;
  }
  isShown = true;
  std::string filled(static_cast<size_t>(std::clamp(share, 0.0, 1.0) * barWidth), '#');
  fmt::print(stderr, "{}[{:.<{}}] {}", wipeLine, filled, barWidth, caption);
}

void StageBar::show(Stage stage, uint64_t started, uint64_t blocks) {
  Clock::time_point now = Clock::now();
  if (now < next.load(std::memory_order_relaxed))
    return;
  std::lock_guard lock(mutex);
  if (now < next.load())
    return;
  if (!bar) {
    start = now;
    next = now + timeBeforeBar;
    bar.emplace(Progress::WithoutTerminal::Lines);
    return;
  }
  next = now + timeBetweenBars;
  bar->show(static_cast<double>(started) / static_cast<double>(blocks),
            fmt::format("{}: block {} of {}, after {} s", nameOf(stage), started + 1, blocks,
                        std::chrono::floor<std::chrono::seconds>(now - start).count()));
}

void StageBar::end() {
  std::lock_guard lock(mutex);
  next = Clock::time_point::max();
  bar.reset();
}

} // namespace trisect
