#pragma once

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
  Database& database_;
};

}  // namespace weft::storage
