#pragma once

#include <optional>
#include <string>

#include "daemon/live_state.h"
#include "storage/database.h"
#include "web/sources.h"

// The past, rebuilt from the database into the same views that the present has.

namespace weft::daemon {

/// Empty if the fabric had not been discovered by then.
std::optional<FabricView> view_at(storage::Connection& sql, const std::string& fabric, Time at,
                                  web::Detail detail, std::shared_ptr<const Naming> naming);

/// Gives a new LiveState what the last one knew.
void restore(storage::Database& database, LiveState& live, Time now);

}  // namespace weft::daemon
