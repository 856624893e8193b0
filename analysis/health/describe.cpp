#include "analysis/health/describe.h"

#include <fmt/core.h>

#include <array>
#include <set>

namespace weft::analysis {

PortIndex link_end(const Topology& topology, PortIndex either_end) {
  const auto rank = [&](PortIndex end) {
    return std::pair{topology.node_of(end).kind != NodeKind::kSwitch, end};
  };
  return std::min(rank(either_end), rank(topology.peer(either_end))).second;
}

std::string port_name(const FabricLayout& layout, PortIndex port) {
  return fmt::format("{} port {}", layout.name_of(port), layout.topology->port(port).number);
}

std::string link_name(const FabricLayout& layout, PortIndex port) {
  return port_name(layout, port) + " - " + port_name(layout, layout.topology->peer(port));
}

std::string counted(std::size_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

std::vector<std::string> hosts_at(const FabricLayout& layout, std::span<const PortIndex> ports) {
  std::set<std::string> hosts;
  for (const PortIndex port : ports) {
    for (const PortIndex end : {port, layout.topology->peer(port)}) {
      hosts.insert(layout.hosts.host_of(layout.topology->owner(end)));
    }
  }
  hosts.erase("");
  return {hosts.begin(), hosts.end()};
}

Event about_link(const FabricLayout& layout, PortIndex port, Event event) {
  event.port = event.subject = layout.topology->id(port);
  event.peer = layout.topology->port(port).peer;
  event.hosts = hosts_at(layout, std::array{port});
  return event;
}

Event about_node(const FabricLayout& layout, NodeIndex node, Event event) {
  const Node& device = layout.topology->nodes()[node];
  event.subject = {device.guid, 0};
  event.port = PortId{device.guid, device.ports.empty() ? PortNumber{0} : device.ports[0].number};
  if (const std::string& host = layout.hosts.host_of(node); !host.empty()) event.hosts = {host};
  return event;
}

}  // namespace weft::analysis
