#pragma once

#include "model/topology_change.h"
#include "web/routes.h"
#include "web/sources.h"

namespace weft::web {

/// Called as the sources in sources.h are. Gives the latest first.
using ChangeLog = std::function<std::vector<TopologyChange>(const std::string& fabric,
                                                            TimeRange during, std::size_t most)>;

/// How a fabric's topology and routes have changed.
RouteList change_routes(FabricSource& fabrics, ChangeLog log);

}  // namespace weft::web
