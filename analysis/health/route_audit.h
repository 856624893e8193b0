#pragma once

#include <vector>

#include "model/event.h"
#include "model/fabric_view.h"

namespace weft::analysis {

/// Follows the forwarding tables from every switch that has an adapter to every adapter. Gives at
/// most one event for loops and one for dead ends, each with a count and an example, because one
/// fault breaks many routes. A table that has not been read is no fault.
std::vector<Event> audit_routes(const FabricView& view, Time at);

}  // namespace weft::analysis
