#pragma once

#include <span>
#include <vector>

#include "model/topology.h"

namespace weft::sim {

struct Flow {
  std::vector<PortIndex> hops;  ///< The ports that it leaves by, the sender's first.
  double weight = 1;            ///< Its claim on a full link, relative to other flows.
  double demand = 0;            ///< In bytes per second.
};

/// All in bytes per second.
struct Shares {
  std::vector<double> flow_rates;
  std::vector<double> port_rates;
  std::vector<double> port_waits;  ///< What each port would have sent but for back-pressure.
};

/// Weighted max-min fairness in a lossless network. All flows speed up together until they have
/// their demand or a link fills. The flows on a full link back up into every link before it, and
/// since a link has one queue, whatever else crosses those links is held to the same pace.
/// `capacities` is by PortIndex, and so is `line_rates`: what a port could send if its far end took
/// it all. A port waits for the difference, even when it is the root.
Shares share_links(std::span<const Flow> flows, std::span<const double> capacities,
                   std::span<const double> line_rates);

inline Shares share_links(std::span<const Flow> flows, std::span<const double> capacities) {
  return share_links(flows, capacities, capacities);
}

}  // namespace weft::sim
