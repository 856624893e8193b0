#include "formats/topology_draft.h"

#include <fmt/core.h>

#include "formats/format_error.h"

namespace weft::formats {

std::pair<Node&, bool> TopologyDraft::add_node(Node node) {
  const Guid guid = node.guid;
  const auto [entry, added] = nodes_.try_emplace(guid);
  if (added) entry->second = std::move(node);
  return {entry->second, added};
}

void TopologyDraft::add_cable(const Cable& cable) {
  const PortId near = cable.far.peer;
  const auto [entry, added] = peers_.try_emplace(near, cable.near.peer);
  if (added) {
    cables_.push_back(cable);
  } else if (entry->second != cable.near.peer) {
    throw FormatError(cable.line, fmt::format("port {} has a second cable", to_string(near)),
                      "keep the output of one run in each file");
  }
}

void TopologyDraft::attach(PortId id, Port port, std::size_t line) {
  const auto found = nodes_.find(id.guid);
  if (found == nodes_.end()) {
    throw FormatError(line, fmt::format("the file never describes node {}", to_string(id.guid)),
                      "check that it was not cut short");
  }
  Node& node = found->second;
  if (id.port == 0 || id.port > node.port_count) {
    throw FormatError(line,
                      fmt::format("node {} has ports 1 to {}, and no port {}", to_string(id.guid),
                                  node.port_count, id.port),
                      "save ibnetdiscover's output again");
  }
  if (port.guid == Guid{}) port.guid = node.guid;
  node.ports.push_back(port);
}

Topology TopologyDraft::finish(std::vector<std::string>& warnings) && {
  for (const Cable& cable : cables_) {
    const PortId near = cable.far.peer;
    const PortId far = cable.near.peer;
    const auto [back, one_sided] = peers_.try_emplace(far, near);
    if (back->second != near || near == far) {
      warnings.push_back(fmt::format("line {}: left out the cable from {} to {}, which leads to {}",
                                     cable.line, to_string(near), to_string(far),
                                     to_string(back->second)));
      continue;
    }
    attach(near, cable.near, cable.line);
    if (one_sided) attach(far, cable.far, cable.line);
  }
  std::vector<Node> nodes;
  nodes.reserve(nodes_.size());
  for (auto& [guid, node] : nodes_) nodes.push_back(std::move(node));
  return Topology{std::move(nodes)};
}

}  // namespace weft::formats
