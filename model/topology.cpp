#include "model/topology.h"

#include <algorithm>
#include <stdexcept>

namespace weft {

std::string_view to_string(NodeKind kind) {
  switch (kind) {
    case NodeKind::kSwitch:
      return "switch";
    case NodeKind::kRouter:
      return "router";
    case NodeKind::kAggregation:
      return "aggregation";
    case NodeKind::kAdapter:
      break;
  }
  return "adapter";
}

NodeKind kind_of_channel_adapter(std::uint16_t device_id, std::string_view description) {
  constexpr std::uint16_t kSharpDevice = 0xcf09;
  const bool sharp =
      device_id == kSharpDevice || description.find("Aggregation Node") != std::string_view::npos;
  return sharp ? NodeKind::kAggregation : NodeKind::kAdapter;
}

const Port* Node::find_port(PortNumber number) const {
  const auto found = std::ranges::find(ports, number, &Port::number);
  return found == ports.end() ? nullptr : &*found;
}

Topology::Topology(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
  std::ranges::sort(nodes_, {}, &Node::guid);
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    if (!by_guid_.emplace(node.guid, index).second) {
      throw std::invalid_argument("two nodes have the GUID " + to_string(node.guid));
    }
    std::ranges::sort(node.ports, {}, &Port::number);
    if (std::ranges::adjacent_find(node.ports, {}, &Port::number) != node.ports.end()) {
      throw std::invalid_argument("node " + to_string(node.guid) + " lists a port twice");
    }
    first_ports_.push_back(port_count());
    ends_.resize(ends_.size() + node.ports.size(), {.node = index, .peer = 0});
  }
  connect_ends();
}

void Topology::connect_ends() {
  for (PortIndex index = 0; index < port_count(); ++index) {
    const PortId far_id = port(index).peer;
    const auto far = index_of(far_id);
    if (!far || *far == index || port(*far).peer != id(index)) {
      throw std::invalid_argument("port " + to_string(id(index)) + " is cabled to " +
                                  to_string(far_id) + ", which is not cabled back");
    }
    ends_[index].peer = *far;
  }
}

std::optional<NodeIndex> Topology::index_of(Guid guid) const {
  const auto found = by_guid_.find(guid);
  if (found == by_guid_.end()) return std::nullopt;
  return found->second;
}

const Node* Topology::find(Guid guid) const {
  const auto index = index_of(guid);
  return index ? &nodes_[*index] : nullptr;
}

std::optional<PortIndex> Topology::index_of(PortId id) const {
  const auto node = index_of(id.guid);
  return node ? index_of(*node, id.port) : std::nullopt;
}

std::optional<PortIndex> Topology::index_of(NodeIndex node, PortNumber number) const {
  const auto& ports = nodes_[node].ports;
  const auto found = std::ranges::lower_bound(ports, number, {}, &Port::number);
  if (found == ports.end() || found->number != number) return std::nullopt;
  return first_ports_[node] + static_cast<PortIndex>(found - ports.begin());
}

const Port& Topology::port(PortIndex index) const {
  return node_of(index).ports[index - first_ports_[owner(index)]];
}

}  // namespace weft
