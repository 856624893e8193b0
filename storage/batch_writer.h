#pragma once

#include <span>

#include "model/records.h"
#include "storage/database.h"

namespace weft::storage {

/// Commits batches, from any thread.
class BatchWriter {
 public:
  explicit BatchWriter(Database& database) : database_(database) {}

  /// Stores all of them or none. False if each had been committed before.
  bool commit(std::span<const Batch> batches);
  bool commit(const Batch& batch) { return commit({&batch, 1}); }

 private:
  Database& database_;
};

}  // namespace weft::storage
