#pragma once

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
  explicit Committer(storage::Database& database) : database_(database), writer_(database) {}

  /// Throws Unavailable if the commit takes too long, and at once while such a one is still going.
  /// It may yet succeed, which makes the sender's next try a repeat.
  void commit(const std::shared_ptr<const Batch>& batch);

  /// Why batches cannot be committed just now; empty if they can.
  std::optional<std::string> outage();

 private:
  bool any_overdue();

  storage::Database& database_;
  storage::BatchWriter writer_;
  std::mutex mutex_;
  std::list<std::future<void>> overdue_;  ///< No more than there are threads that call commit().
};

}  // namespace weft::daemon
