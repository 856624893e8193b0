#include "analysis/traffic/switch_graph.h"

#include <algorithm>

namespace weft::analysis {

SwitchGraph::SwitchGraph(std::shared_ptr<const Topology> topology)
    : topology_(std::move(topology)), beyond_(topology_->port_count(), kNoSwitch) {
  for (NodeIndex index = 0; index < topology_->nodes().size(); ++index) {
    const Node& found = topology_->nodes()[index];
    for (const Port& port : found.ports) lids_.push_back(port.lid);
    if (found.kind != NodeKind::kSwitch) continue;
    nodes_.push_back(index);
    for (const Port& port : found.ports) stride_ = std::max<std::size_t>(stride_, port.number + 1);
  }
  numbered_.assign(size() * stride_, kNoPort);
  targets_.resize(size());
  ways_by_switch_.resize(size());
  for (SwitchIndex at = 0; at < size(); ++at) {
    for (const PortIndex port : ports(at)) {
      beyond_[topology_->peer(port)] = at;
      numbered_[at * stride_ + topology_->port(port).number] = port;
    }
  }
}

std::vector<std::uint8_t> SwitchGraph::distances_to(SwitchIndex target) const {
  constexpr std::uint8_t kNoWay = 255;
  std::vector<std::uint8_t> hops(size(), kNoWay);
  hops[target] = 0;
  std::vector<SwitchIndex> queue{target};
  for (std::size_t next = 0; next < queue.size() && queue.size() < size(); ++next) {
    const auto further = static_cast<std::uint8_t>(hops[queue[next]] + 1);
    if (further == kNoWay) break;
    for (const PortIndex port : ports(queue[next])) {
      const SwitchIndex neighbour = beyond_[port];
      if (neighbour == kNoSwitch || hops[neighbour] != kNoWay) continue;
      hops[neighbour] = further;
      queue.push_back(neighbour);
    }
  }
  return hops;
}

std::uint32_t SwitchGraph::find_ways(SwitchIndex at, SwitchIndex target) {
  Target& known = targets_[target];
  if (known.ways.empty()) known = {distances_to(target), std::vector(size(), kUnknownWays)};
  const auto all = ports(at);
  PortSet nearer;
  for (const PortIndex port : all) {
    const SwitchIndex next = beyond_[port];
    if (next != kNoSwitch && known.distances[next] < known.distances[at])
      nearer.set(port - all.front());
  }
  for (const auto& [set, ways] : ways_by_switch_[at]) {
    if (set == nearer) return known.ways[at] = ways;
  }
  known.ways[at] = static_cast<std::uint32_t>(ways_.size());
  ways_by_switch_[at].emplace_back(nearer, known.ways[at]);
  std::ranges::copy_if(all, std::back_inserter(ways_.emplace_back()),
                       [&](PortIndex port) { return nearer[port - all.front()]; });
  return known.ways[at];
}

}  // namespace weft::analysis
