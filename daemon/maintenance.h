#pragma once

#include <thread>

#include "daemon/health_watch.h"
#include "storage/database.h"

namespace weft::daemon {

/// A thread that tends the fabrics' health and closes abandoned jobs,
/// until the result is destroyed. Its steady use of the database also keeps Database::outage()
/// current.
[[nodiscard]] std::jthread start_maintenance(storage::Database& database, HealthWatch& health);

}  // namespace weft::daemon
