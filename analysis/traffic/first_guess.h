#pragma once

#include <span>
#include <vector>

#include "analysis/traffic/readings.h"
#include "analysis/traffic/switch_graph.h"
#include "analysis/traffic/tenants.h"

namespace weft::analysis {

/// Who sends to whom, judged by the host links alone: what the agents last reported, and for what
/// that leaves over, a gravity model. In it a job's hosts send to one another in proportion to what
/// each received. They also send to, and receive from, the hosts that are in no job, such as
/// storage servers, and that counts as the job's traffic. Jobs never send to other jobs.
std::vector<Traffic> first_guess(const SwitchGraph& graph, const HostDirectory& hosts,
                                 const Readings& readings, std::span<const Tenant> tenants);

}  // namespace weft::analysis
