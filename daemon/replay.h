#pragma once

#include <optional>
#include <string>

#include "daemon/live_state.h"
#include "daemon/past_structures.h"
#include "storage/database.h"
#include "web/sources.h"

// The past, rebuilt from the database into the same views that the present has.

namespace weft::daemon {

/// Empty if the fabric had not been discovered by then.
std::optional<FabricView> view_at(storage::Connection& sql, PastStructures& structures,
                                  const std::string& fabric, Time at, web::Detail detail,
                                  const std::shared_ptr<const Naming>& naming);

/// Gives a new LiveState what the last one knew.
void restore(storage::Database& database, LiveState& live, Time now);

}  // namespace weft::daemon
