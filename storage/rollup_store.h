#pragma once

#include <optional>
#include <string>

#include "storage/database.h"
#include "storage/pending_windows.h"

// Minutes are rolled up from samples, and hours from minutes. A window is always made whole from
// what is stored, so it does not matter in what order, or how late, its data arrived.

namespace weft::storage {

/// Compacts and rolls up one pending window. False if none is due. One that the database refuses is
/// postponed before the error is thrown. For one thread at a time.
bool roll_up_next(Database& database, Haste haste = Haste::kWhenDue);

/// From the first to the last of the windows that have rollups and touch the range.
std::optional<TimeRange> rolled_part(Connection& sql, const std::string& fabric,
                                     Resolution resolution, TimeRange range);

/// The table that lists such windows.
std::string rolled_table(Resolution resolution);

}  // namespace weft::storage
