#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_set>

#include "collectors/fabric/packet.h"
#include "model/topology.h"

namespace weft::fabric {

using PortSet = std::unordered_set<PortId>;

/// A subnet, and the ways into it.
struct Survey {
  std::shared_ptr<const Topology> topology;  ///< Its nodes have no Tick. Null before the first.
  PortId local;                              ///< Where the routes start.
  std::map<Guid, DirectedRoute> switches;    ///< Those that can be asked.
  std::unordered_set<Guid> silent;           ///< Nodes that did not answer from behind their link.
  PortSet dead_ends;                         ///< Ports that are up and led to no usable answer.
  PortSet looped;                            ///< Ports with a loopback plug.

  /// Null if the port has no known link.
  const Port* find(PortId id) const;

  /// Adds the port, and its peer if it has one.
  void add_link(PortId id, PortSet& ports) const;
  /// Adds both ends of every link between this node and a switch.
  void add_trunks(Guid node, PortSet& ports) const;
  /// Adds both ends of every link that the route crosses.
  void add_route(const DirectedRoute& route, PortSet& ports) const;
};

/// The ports that only one of the two has, or that differ between them.
PortSet changed_ports(const Topology& before, const Topology& after);

}  // namespace weft::fabric
