#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "model/topology.h"

namespace weft::analysis {

/// A dense number for each switch.
using SwitchIndex = std::uint32_t;
inline constexpr SwitchIndex kNoSwitch = std::numeric_limits<SwitchIndex>::max();
inline constexpr PortIndex kNoPort = std::numeric_limits<PortIndex>::max();

/// Directed routes reach 63 hops, so a longer path is a loop.
inline constexpr std::size_t kLongestPath = 64;

/// A topology's switches in flat arrays, for walks of millions of hops. It remembers the ways
/// that it has worked out, so it is for one thread at a time.
class SwitchGraph {
 public:
  explicit SwitchGraph(std::shared_ptr<const Topology> topology);

  const Topology& topology() const { return *topology_; }
  SwitchIndex size() const { return static_cast<SwitchIndex>(nodes_.size()); }
  const Node& node(SwitchIndex at) const { return topology_->nodes()[nodes_[at]]; }

  /// The switch that the port leads to, if any.
  SwitchIndex beyond(PortIndex port) const { return beyond_[port]; }
  /// The switch that the port belongs to, if any.
  SwitchIndex owner(PortIndex port) const { return beyond_[topology_->peer(port)]; }
  Lid lid(PortIndex port) const { return lids_[port]; }
  bool joins_switches(PortIndex port) const {
    return beyond(port) != kNoSwitch && owner(port) != kNoSwitch;
  }

  std::ranges::iota_view<PortIndex, PortIndex> ports(SwitchIndex at) const {
    const PortIndex first = topology_->first_port(nodes_[at]);
    return {first, first + static_cast<PortIndex>(node(at).ports.size())};
  }

  /// kNoPort if its link is not up.
  PortIndex numbered(SwitchIndex at, PortNumber number) const {
    return number < stride_ ? numbered_[at * stride_ + number] : kNoPort;
  }

  /// Numbers the set of a switch's ports that lead nearer to `target`. Few sets differ: in a fat
  /// tree, every far target has the same ports up.
  std::uint32_t ways(SwitchIndex at, SwitchIndex target) {
    const auto& known = targets_[target].ways;
    return known.empty() || known[at] == kUnknownWays ? find_ways(at, target) : known[at];
  }
  std::span<const PortIndex> ports_of_ways(std::uint32_t ways) const { return ways_[ways]; }

 private:
  static constexpr std::uint32_t kUnknownWays = std::numeric_limits<std::uint32_t>::max();
  using PortSet = std::bitset<256>;

  /// Both are by SwitchIndex, and empty until they are needed.
  struct Target {
    std::vector<std::uint8_t> distances;
    std::vector<std::uint32_t> ways;
  };

  std::vector<std::uint8_t> distances_to(SwitchIndex target) const;
  std::uint32_t find_ways(SwitchIndex at, SwitchIndex target);
  std::shared_ptr<const Topology> topology_;
  std::vector<NodeIndex> nodes_;
  std::vector<SwitchIndex> beyond_;
  std::vector<Lid> lids_;
  std::size_t stride_ = 0;
  std::vector<PortIndex> numbered_;
  std::vector<Target> targets_;
  std::vector<std::vector<PortIndex>> ways_;
  std::vector<std::vector<std::pair<PortSet, std::uint32_t>>> ways_by_switch_;
};

}  // namespace weft::analysis
