#pragma once

#include "model/routes.h"
#include "model/topology.h"

namespace weft::sim {

/// Forwarding tables along shortest paths, with the destinations dealt out in turn over equally
/// short ways. Every port needs a LID of its own. The same topology always gets the same tables.
Routes route_shortest_paths(const Topology& topology);

}  // namespace weft::sim
