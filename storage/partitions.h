#pragma once

#include <vector>

#include "model/read_plan.h"
#include "model/retention.h"
#include "storage/sql.h"

// The tables that grow with time, by tier: see partitioned_tables in the migrations.

namespace weft::storage {

constexpr StorageTier tier_of(Resolution resolution) {
  return static_cast<StorageTier>(resolution);
}

/// As the tables spell it.
inline std::string name_of(StorageTier tier) { return std::string{to_string(tier)}; }

/// Makes room in the tier's tables for rows of that time, if there is none. Without it, an insert
/// throws CheckViolation. Commit soon, because others who need a partition wait.
void add_partitions(Connection& sql, StorageTier tier, Time at);

/// In order of their ends. The sizes include indexes.
std::vector<StoredPeriod> stored_periods(Connection& sql, StorageTier tier);

/// Drops the tier's partitions that end by `until`. False, with nothing dropped, if they hold data
/// that has yet to be rolled up. Throws LockTimeout rather than keep others waiting.
bool drop_partitions(Connection& sql, StorageTier tier, Time until);

/// The time before which the tier has been dropped.
Time horizon(Connection& sql, StorageTier tier);
Horizons horizons(Connection& sql);

}  // namespace weft::storage
