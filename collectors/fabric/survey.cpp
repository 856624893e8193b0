#include "collectors/fabric/survey.h"

namespace weft::fabric {

const Port* Survey::find(PortId id) const {
  const auto index = topology ? topology->index_of(id) : std::nullopt;
  return index ? &topology->port(*index) : nullptr;
}

void Survey::add_link(PortId id, PortSet& ports) const {
  ports.insert(id);
  if (const Port* port = find(id)) ports.insert(port->peer);
}

void Survey::add_trunks(Guid node, PortSet& ports) const {
  for (const Port& port : topology->find(node)->ports) {
    if (topology->find(port.peer.guid)->kind == NodeKind::kSwitch) {
      ports.insert({{node, port.number}, port.peer});
    }
  }
}

void Survey::add_route(const DirectedRoute& route, PortSet& ports) const {
  Guid node = local.guid;
  for (const PortNumber exit : route.exits()) {
    add_link({node, exit}, ports);
    const Port* port = find({node, exit});
    if (port == nullptr) return;
    node = port->peer.guid;
  }
}

PortSet changed_ports(const Topology& before, const Topology& after) {
  PortSet changed;
  const auto compare = [&](const Topology& one, const Topology& other) {
    for (const Node& node : one.nodes()) {
      const Node* twin = other.find(node.guid);
      if (twin != nullptr && twin->ports == node.ports) continue;
      for (const Port& port : node.ports) {
        const Port* same = twin == nullptr ? nullptr : twin->find_port(port.number);
        if (same == nullptr || *same != port) changed.insert({{node.guid, port.number}, port.peer});
      }
    }
  };
  compare(before, after);
  compare(after, before);
  return changed;
}

}  // namespace weft::fabric
