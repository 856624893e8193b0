#include "cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "cli/terminal.h"
#include "runtime/pause.h"

namespace weft::cli {
namespace {

/// The outermost Progress has the line.
std::atomic_flag line_is_taken;

}  // namespace

Progress::Progress(std::string activity) : activity_(std::move(activity)) {
  if (::isatty(STDERR_FILENO) == 0 || line_is_taken.test_and_set()) return;
  shower_ = std::jthread{[this](const std::stop_token& stop) { show(stop); }};
}

void Progress::set(std::string activity) {
  const std::lock_guard lock{mutex_};
  activity_ = std::move(activity);
}

void Progress::show(const std::stop_token& stop) {
  constexpr const char* kWipe = "\r\x1b[K";
  int seconds = 0;
  while (pause_for(std::chrono::seconds{1}, stop)) {
    const std::lock_guard lock{mutex_};
    fmt::print(stderr, "{}{:.68} ({} s)", kWipe, printable(activity_), ++seconds);
  }
  if (seconds > 0) std::fputs(kWipe, stderr);
  line_is_taken.clear();
}

}  // namespace weft::cli
