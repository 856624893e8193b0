#pragma once

#include "web/routes.h"

namespace weft::web {

/// The topology in columns, which the dashboard draws from. `sources` must outlive the route.
Route compact_topology_route(const Sources& sources);

}  // namespace weft::web
