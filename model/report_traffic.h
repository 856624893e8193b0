#pragma once

#include "model/node_report.h"

namespace weft {

/// A copy without the ranks' calls and variables, which take two thirds of a report's memory and
/// nearly all of the time to copy it.
NodeReport traffic_only(const NodeReport& report);

}  // namespace weft
