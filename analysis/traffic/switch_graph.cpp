#include "analysis/traffic/switch_graph.h"

#include <algorithm>

namespace weft::analysis {

SwitchGraph::SwitchGraph(std::shared_ptr<const Topology> topology)
    : topology_(std::move(topology)), beyond_(topology_->port_count(), kNoSwitch) {
  for (NodeIndex index = 0; index < topology_->nodes().size(); ++index) {
    const Node& found = topology_->nodes()[index];
    if (found.kind != NodeKind::kSwitch) continue;
    nodes_.push_back(index);
    for (const Port& port : found.ports) stride_ = std::max<std::size_t>(stride_, port.number + 1);
  }
  numbered_.assign(size() * stride_, kNoPort);
  distances_.resize(size());
  for (SwitchIndex at = 0; at < size(); ++at) {
    for (const PortIndex port : ports(at)) {
      beyond_[topology_->peer(port)] = at;
      numbered_[at * stride_ + topology_->port(port).number] = port;
    }
  }
}

std::span<const std::uint8_t> SwitchGraph::distances_to(SwitchIndex target) {
  constexpr std::uint8_t kNoWay = 255;
  std::vector<std::uint8_t>& hops = distances_[target];
  if (!hops.empty()) return hops;
  hops.assign(size(), kNoWay);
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

}  // namespace weft::analysis
