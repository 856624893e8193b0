#pragma once

#include <thread>

#include "model/retention.h"
#include "runtime/latest.h"
#include "storage/database.h"

namespace weft::daemon {

/// Drops what has outlived its tier's limits. What is in use, or has yet to be rolled up, is left
/// for the next time.
void enforce(storage::Database& database, const Retention& retention, Time now);

/// A thread that compacts, rolls up and drops the history, until the result is destroyed.
[[nodiscard]] std::jthread start_archivist(storage::Database& database,
                                           const Latest<Retention>& retention);

}  // namespace weft::daemon
