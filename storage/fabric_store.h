#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/records.h"
#include "model/scale_history.h"
#include "storage/sql.h"

// Topologies and routes, of which only the changes are stored. Records may arrive out of order.

namespace weft::storage {

void store_topology(Connection& sql, const TopologyRecord& record);
void store_routes(Connection& sql, const RoutesRecord& record);

std::vector<std::string> fabric_names(Connection& sql);

/// The latest discovery up to `at`, if there was one.
std::optional<TopologyRecord> topology_at(Connection& sql, const std::string& fabric, Time at);

/// The same without its topology.
std::optional<TopologyRecord> discovery_at(Connection& sql, const std::string& fabric, Time at);

/// Where two of these are equal, so are the topologies, however late their records arrived.
std::string topology_stamp(Connection& sql, const std::string& fabric, Time at);

struct TableVersion {
  Guid switch_guid;
  Time since;
  Time last_read;  ///< No later than the moment asked about.
};

/// What routes_at() gives, in its order, without the tables themselves.
std::vector<TableVersion> table_versions_at(Connection& sql, const std::string& fabric, Time at);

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

/// The links of some or all nodes during the range. With the `present` topology, only the nodes
/// that have changed since need be read.
ScaleHistory scale_history(Connection& sql, const std::string& fabric, TimeRange range,
                           const std::optional<std::set<Guid>>& nodes = std::nullopt,
                           const Topology* present = nullptr);

/// Deletes the versions of nodes and tables that had been replaced by then.
void forget_structure_before(Connection& sql, Time until);

}  // namespace weft::storage
