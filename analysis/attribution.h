#pragma once

#include <set>
#include <span>

#include "analysis/job_flows.h"
#include "model/fabric_view.h"

namespace weft::analysis {

/// Lays each job's flows along the routes, and compares them with `counted`: the bytes that each
/// port (by PortIndex) sent during the compared window. Hosts on other fabrics are passed over.
Attribution attribute(const FabricLayout& layout, const Routes& routes,
                      std::span<const JobFlows> jobs, std::span<const double> counted);

/// The jobs on the port's link, in either direction.
std::set<JobKey> jobs_on_link(const Attribution& attribution, const Topology& topology,
                              PortIndex port);

}  // namespace weft::analysis
