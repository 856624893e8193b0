#pragma once

#include <vector>

#include "model/fabric_view.h"

namespace weft::analysis {

/// Switches that vanished together, cabled to one another. Indices are of the earlier topology.
struct Outage {
  /// The first has the most links to what is left, and so is the likeliest to have died.
  std::vector<NodeIndex> switches;
  std::vector<PortIndex> ports;     ///< All of theirs.
  std::vector<PortIndex> boundary;  ///< The ports of surviving nodes that led to them.
};

std::vector<Outage> find_outages(const Topology& before, const Topology& after);

/// The port's index in `other`, if it is cabled there to the same port as in `topology`.
std::optional<PortIndex> same_link_in(const Topology& other, const Topology& topology,
                                      PortIndex port);

}  // namespace weft::analysis
