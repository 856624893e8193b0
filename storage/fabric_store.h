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

/// A stretch of time in which a port's link was up, and its node did not change.
struct PortSpell {
  Time since;
  std::optional<Time> until;
  Node node;
};

/// Those that overlap `range`, oldest first, and the last one before it.
std::vector<PortSpell> port_spells(Connection& sql, const std::string& fabric, PortId port,
                                   TimeRange range);

}  // namespace weft::storage
