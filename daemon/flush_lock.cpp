#include "daemon/flush_lock.h"

namespace weft::daemon {

using Clock = std::chrono::steady_clock;

void FlushLock::lock() {
  constexpr std::chrono::seconds kPatience{5};
  std::unique_lock guard{mutex_};
  while (held_since_) {
    const Clock::time_point deadline = *held_since_ + kPatience;
    if (Clock::now() >= deadline) throw Unavailable("the database is slow to commit");
    released_.wait_until(guard, deadline);
  }
  held_since_ = Clock::now();
}

void FlushLock::unlock() {
  const std::lock_guard guard{mutex_};
  held_since_.reset();
  released_.notify_all();
}

}  // namespace weft::daemon
