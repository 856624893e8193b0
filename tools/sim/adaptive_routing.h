#pragma once

#include <span>
#include <vector>

#include "tools/sim/fabric.h"
#include "tools/sim/fair_share.h"

namespace weft::sim {

/// The shortest ways through a fabric's active links, as they were when it was made. Immutable.
class AdaptiveRouting {
 public:
  /// `destinations` are the adapters' ports that flows will go to.
  AdaptiveRouting(const Fabric& fabric, std::span<const PortIndex> destinations);

  /// Moves each flow that has a demand to the least loaded of a few shortest paths between the same
  /// two ends, given the flows before it. The same flows always get the same paths.
  void spread(std::span<Flow> flows, std::span<const double> capacities) const;

 private:
  /// A position among the switches alone.
  using SwitchIndex = std::uint32_t;
  static constexpr SwitchIndex kNoSwitch = ~0U;

  /// Some of a switch's exits, as a part of `exits_`.
  struct Ways {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };

  /// `trunks` has each switch's links to others, and `known` the sets of them that exist so far.
  std::vector<Ways> find_ways(SwitchIndex target, const std::vector<std::vector<PortIndex>>& trunks,
                              std::vector<std::vector<Ways>>& known);

  std::vector<SwitchIndex> near_;  ///< By PortIndex: the switch that has the port.
  std::vector<SwitchIndex> far_;   ///< And the one that it leads to.
  std::vector<PortIndex> exits_;
  std::vector<std::vector<Ways>> ways_;  ///< By the last switch, then by the present one.
};

}  // namespace weft::sim
