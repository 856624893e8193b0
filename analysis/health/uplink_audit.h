#pragma once

#include <vector>

#include "model/event.h"
#include "model/fabric_view.h"

namespace weft::analysis {

/// An event for each leaf switch that routes far more destinations over one uplink than over
/// another, or that has fewer uplinks than nearly all the other leaves.
std::vector<Event> audit_uplinks(const FabricView& view, Time at);

}  // namespace weft::analysis
