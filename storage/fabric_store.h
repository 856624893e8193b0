#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/records.h"
#include "storage/sql.h"

// Topologies and routes, of which only the changes are stored. Records may arrive out of order.

namespace weft::storage {

void store_topology(Connection& sql, const TopologyRecord& record);
void store_routes(Connection& sql, const RoutesRecord& record);

std::vector<std::string> fabric_names(Connection& sql);

/// The latest discovery up to `at`, if there was one.
std::optional<TopologyRecord> topology_at(Connection& sql, const std::string& fabric, Time at);

/// The latest table of each switch up to `at`, as a record each, stamped with when it was last
/// read.
std::vector<RoutesRecord> routes_at(Connection& sql, const std::string& fabric, Time at);

/// The node as it was when the port's link was last up by `at` or, failing that, at any time.
std::optional<Node> node_with_port(Connection& sql, const std::string& fabric, PortId port,
                                   Time at);

}  // namespace weft::storage
