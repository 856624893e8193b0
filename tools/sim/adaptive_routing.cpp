#include "tools/sim/adaptive_routing.h"

#include <algorithm>
#include <limits>

#include "tools/sim/scatter.h"

namespace weft::sim {
namespace {

/// The best of a few random paths balances nearly as well as the best of all.
constexpr unsigned kPathsTried = 4;

}  // namespace

AdaptiveRouting::AdaptiveRouting(const Fabric& fabric, std::span<const PortIndex> destinations) {
  const Topology& topology = fabric.topology();
  std::vector<SwitchIndex> positions;
  SwitchIndex switches = 0;
  for (const Node& node : topology.nodes()) {
    positions.push_back(node.kind == NodeKind::kSwitch ? switches++ : kNoSwitch);
  }
  std::vector<std::vector<PortIndex>> trunks(switches);
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    near_.push_back(positions[topology.owner(port)]);
    far_.push_back(positions[topology.owner(topology.peer(port))]);
    if (near_[port] == kNoSwitch || far_[port] == kNoSwitch) continue;
    if (fabric.link(port).state == PortState::kActive) trunks[near_[port]].push_back(port);
  }
  ways_.resize(switches);
  std::vector<std::vector<Ways>> known(switches);
  for (const PortIndex destination : destinations) {
    const SwitchIndex target = far_[destination];
    if (target == kNoSwitch || !ways_[target].empty()) continue;
    ways_[target] = find_ways(target, trunks, known);
  }
}

std::vector<AdaptiveRouting::Ways> AdaptiveRouting::find_ways(
    SwitchIndex target, const std::vector<std::vector<PortIndex>>& trunks,
    std::vector<std::vector<Ways>>& known) {
  constexpr std::uint32_t kUnreached = ~0U;
  std::vector<Ways> ways(trunks.size());
  std::vector<std::uint32_t> distances(trunks.size(), kUnreached);
  distances[target] = 0;
  std::vector<SwitchIndex> queue{target};
  std::vector<PortIndex> nearer;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const SwitchIndex at = queue[next];
    nearer.clear();
    for (const PortIndex exit : trunks[at]) {
      if (distances[far_[exit]] < distances[at]) {
        nearer.push_back(exit);
      } else if (distances[far_[exit]] == kUnreached) {
        distances[far_[exit]] = distances[at] + 1;
        queue.push_back(far_[exit]);
      }
    }
    // A leaf has the same ways to nearly everywhere, so each set is kept once.
    auto same = std::ranges::find_if(known[at], [&](Ways each) {
      return std::ranges::equal(std::span{exits_}.subspan(each.first, each.count), nearer);
    });
    if (same == known[at].end()) {
      same = known[at].insert(same, {static_cast<std::uint32_t>(exits_.size()),
                                     static_cast<std::uint32_t>(nearer.size())});
      exits_.insert(exits_.end(), nearer.begin(), nearer.end());
    }
    ways[at] = *same;
  }
  return ways;
}

void AdaptiveRouting::spread(std::span<Flow> flows, std::span<const double> capacities) const {
  std::vector<double> offered(capacities.size());
  std::vector<PortIndex> path;
  std::uint64_t turn = 0;
  for (Flow& flow : flows) {
    if (flow.demand <= 0 || flow.hops.size() < 3) continue;
    const PortIndex first = flow.hops.front();
    const PortIndex last = flow.hops.back();
    const std::vector<Ways>& ways = ways_[near_[last]];
    double least = std::numeric_limits<double>::infinity();
    for (unsigned attempt = 0; attempt < kPathsTried; ++attempt) {
      path.assign(1, first);
      double cost = 0;
      auto dice = static_cast<std::uint32_t>(scatter(++turn));
      for (SwitchIndex at = far_[first]; ways[at].count > 0; at = far_[path.back()]) {
        // The upper half of the product chooses, and the lower half serves the next hop.
        const std::uint64_t roll = std::uint64_t{dice} * ways[at].count;
        dice = static_cast<std::uint32_t>(roll);
        const PortIndex exit = path.emplace_back(exits_[ways[at].first + (roll >> 32)]);
        const double fill = (offered[exit] + flow.demand) / capacities[exit];
        cost += fill * fill * fill;
      }
      path.push_back(last);
      if (cost >= least) continue;
      least = cost;
      flow.hops.swap(path);
    }
    for (const PortIndex port : flow.hops) offered[port] += flow.demand;
  }
}

}  // namespace weft::sim
