#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "runtime/failure.h"

namespace weft::daemon {

/// A mutex for writing what has been gathered to the database. A commit can wait for ever, as for
/// a synchronous standby that is down, and threads must not pile up behind it.
class FlushLock {
 public:
  /// Throws Unavailable once the holder has had it for some seconds.
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
  std::condition_variable released_;
  std::optional<std::chrono::steady_clock::time_point> held_since_;
};

/// Before a query, which is better answered without the last seconds than not at all.
void flush_if_possible(auto& gatherer) try {
  gatherer.flush();
} catch (const Unavailable&) {  // NOLINT(bugprone-empty-catch): the query finds out for itself.
}

}  // namespace weft::daemon
