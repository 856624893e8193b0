#include "runtime/clock.h"

#include <atomic>
#include <ctime>

namespace weft {
namespace {

using std::chrono::nanoseconds;

nanoseconds read(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return std::chrono::seconds{time.tv_sec} + nanoseconds{time.tv_nsec};
}

/// NTP trims the rate of CLOCK_BOOTTIME too, so only a step changes this.
nanoseconds system_boot_time() {
  // Were the thread preempted between the readings, the result would be off by as long.
  constexpr std::chrono::microseconds kPrompt{500};
  constexpr int kMostTries = 5;
  for (int tries = 1;; ++tries) {
    const nanoseconds before = read(CLOCK_BOOTTIME);
    const nanoseconds wall = read(CLOCK_REALTIME);
    if (read(CLOCK_BOOTTIME) - before < kPrompt || tries == kMostTries) return wall - before;
  }
}

std::atomic<nanoseconds>& boot_time() {
  static std::atomic<nanoseconds> time{system_boot_time()};
  return time;
}

}  // namespace

Time now() {
  const nanoseconds booted = boot_time();
  return Time{std::chrono::floor<Milliseconds>(booted + read(CLOCK_BOOTTIME))};
}

Milliseconds clock_step() {
  return std::chrono::round<Milliseconds>(system_boot_time() - boot_time().load());
}

void follow_clock_step() { boot_time() = std::max(boot_time().load(), system_boot_time()); }

}  // namespace weft
