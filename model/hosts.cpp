#include "model/hosts.h"

#include <algorithm>
#include <utility>

namespace weft {

HostDirectory::HostDirectory(const Topology& topology, const Naming& naming)
    : by_node_(topology.nodes().size()) {
  for (NodeIndex index = 0; index < by_node_.size(); ++index) {
    const Node& node = topology.nodes()[index];
    const auto name = weft::host_of(node, naming);
    if (!name) continue;
    Host& host = hosts_.try_emplace(host_key(*name), Host{*name, {}}).first->second;
    by_node_[index] = host.name;
    for (PortIndex i = 0; i < node.ports.size(); ++i)
      host.rails.push_back(topology.first_port(index) + i);
  }
  for (auto& [key, host] : hosts_) {
    std::ranges::sort(host.rails, {}, [&](PortIndex port) {
      const Node& node = topology.node_of(port);
      const auto home = naming.homes.find(node.guid);
      return std::pair{home == naming.homes.end() ? display_name(node) : home->second.device, port};
    });
  }
}

std::span<const PortIndex> HostDirectory::rails(std::string_view host) const {
  const auto found = hosts_.find(host_key(host));
  if (found == hosts_.end()) return {};
  return found->second.rails;
}

}  // namespace weft
