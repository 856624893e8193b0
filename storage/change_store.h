#pragma once

#include <vector>

#include "model/topology_change.h"
#include "storage/sql.h"

namespace weft::storage {

/// The latest first.
std::vector<TopologyChange> topology_changes(Connection& sql, const std::string& fabric,
                                             TimeRange during, std::size_t most);

}  // namespace weft::storage
