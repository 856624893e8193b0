#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/routes.h"
#include "model/topology.h"
#include "tools/sim/chip.h"

namespace weft::sim {

/// A node, and the port by which a packet comes in.
struct Arrival {
  NodeIndex node = 0;
  PortNumber port = 0;
};

/// A subnet as its manager leaves it: addressed and routed. Immutable, so threads may share it.
class Fabric {
 public:
  /// Fills in the LIDs, rates and device ids that `topology` lacks. Clients and the subnet manager
  /// sit at the adapter port with the GUID `origin`, or else at the first adapter. Throws Failure.
  explicit Fabric(const Topology& topology, std::optional<Guid> origin = {});

  const Topology& topology() const { return topology_; }
  const Routes& routes() const { return routes_; }
  const Node& node(NodeIndex index) const { return topology_.nodes()[index]; }
  const Chip& chip(NodeIndex index) const { return chips_[index]; }

  /// The clients' port. It is down if the fabric is a lone adapter.
  Arrival local() const { return local_; }
  /// The port that holds the LID and GUID under which `at` answers. Null if it is down.
  const Port* addressed_port(Arrival at) const;
  /// 0 if the local port is down.
  Lid manager_lid() const;

  /// Where a packet from the local port to this LID comes out, if anywhere.
  std::optional<Arrival> reach(Lid lid) const;
  /// Where one comes out that leaves each node by the next of `exits`, which `entries` receives
  /// the far ends of.
  std::optional<Arrival> follow(Arrival from, std::span<const PortNumber> exits,
                                std::span<PortNumber> entries) const;

 private:
  Topology topology_;
  Routes routes_;
  std::vector<Chip> chips_;
  Arrival local_;
  std::vector<std::optional<Arrival>> by_lid_;
};

}  // namespace weft::sim
