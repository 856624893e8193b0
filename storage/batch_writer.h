#pragma once

#include <chrono>
#include <mutex>
#include <set>

#include "model/records.h"
#include "storage/database.h"

namespace weft::storage {

/// Commits batches, from any thread.
class BatchWriter {
 public:
  explicit BatchWriter(Database& database) : database_(database) {}

  /// Stores all of the batch or none. False if it had been committed before.
  bool commit(const Batch& batch);

 private:
  void add_partitions(const Batch& batch);

  Database& database_;
  std::mutex mutex_;
  std::set<std::chrono::sys_days> partitioned_;
};

}  // namespace weft::storage
