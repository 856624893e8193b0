#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/retention.h"
#include "storage/sql.h"

namespace weft::storage {

/// All sizes are on disk, with indexes.
std::uint64_t database_bytes(Connection& sql);

/// The tables that are in no tier, the largest first.
std::vector<std::pair<std::string, std::uint64_t>> other_tables(Connection& sql);

/// The latest finds first.
std::vector<CorruptBlock> corrupt_blocks(Connection& sql, std::size_t most);

/// What one port's sample, minute or hour has lately taken on disk. Empty if there is too little to
/// tell by, and for reports.
std::optional<double> bytes_for_each(Connection& sql, const std::string& fabric, StorageTier tier);

/// What the agents' reports have added in a second, on average. Empty if it is too soon to tell.
std::optional<double> report_bytes_per_second(Connection& sql);

}  // namespace weft::storage
