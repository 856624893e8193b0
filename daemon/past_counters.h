#pragma once

#include <span>
#include <vector>

#include "model/fabric_view.h"
#include "model/read_plan.h"
#include "storage/sql.h"

// These fill in the ports of a view that has a past moment's topology.

namespace weft::daemon {

/// From the samples of `sweeps`: see storage::sweeps_leading_to(). Returns the bytes that each port
/// sent during `compared`, which begins no earlier than they do.
std::vector<double> replay_samples(storage::Connection& sql, FabricView& view,
                                   std::span<const SweepSummary> sweeps, TimeRange compared);

/// With the means of the minute or hour that holds `at`. Returns the bytes that each port sends at
/// that rate in the time of `compared`.
std::vector<double> replay_rollups(storage::Connection& sql, FabricView& view,
                                   Resolution resolution, Time at, TimeRange compared);

/// From the finest data that is left of that moment.
FabricView with_counters(storage::Connection& sql, FabricView view, Time at);

}  // namespace weft::daemon
