#pragma once

#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "storage/batch_writer.h"

namespace weft::daemon {

/// Commits batches without waiting long. A sender posts one batch at a time, so a database that
/// hangs would otherwise hold back the next, and with it the live view. Any thread may use it.
class Committer {
 public:
  explicit Committer(storage::Database& database);
  ~Committer();

  /// Calls `meanwhile` while the commit is under way, and also if it cannot begin. Throws
  /// Unavailable if the commit takes too long, and at once while such a one is still going. It may
  /// yet succeed, which makes the sender's next try a repeat.
  void commit(const std::shared_ptr<const std::vector<Batch>>& batches,
              const std::function<void()>& meanwhile);

  /// Why batches cannot be committed just now; empty if they can.
  std::optional<std::string> outage();

 private:
  struct Threads;

  bool any_overdue();

  storage::Database& database_;
  storage::BatchWriter writer_;
  std::mutex mutex_;
  std::list<std::future<void>> overdue_;  ///< No more than there are threads that call commit().
  std::unique_ptr<Threads> threads_;
};

}  // namespace weft::daemon
