#include "analysis/health/outages.h"

#include <algorithm>
#include <map>

namespace weft::analysis {

std::vector<Outage> find_outages(const Topology& before, const Topology& after) {
  const auto survives = [&](NodeIndex node) {
    return after.find(before.nodes()[node].guid) != nullptr;
  };
  std::vector<bool> seen(before.nodes().size());
  const auto claim = [&](NodeIndex node) {
    const bool is_new =
        !seen[node] && before.nodes()[node].kind == NodeKind::kSwitch && !survives(node);
    seen[node] = true;
    return is_new;
  };

  std::vector<Outage> outages;
  for (NodeIndex first = 0; first < seen.size(); ++first) {
    if (!claim(first)) continue;
    Outage& outage = outages.emplace_back(Outage{.switches = {first}});
    std::map<NodeIndex, int> links_out;
    for (std::size_t next = 0; next < outage.switches.size(); ++next) {
      const NodeIndex node = outage.switches[next];
      for (PortIndex i = 0; i < before.nodes()[node].ports.size(); ++i) {
        const PortIndex far = before.peer(outage.ports.emplace_back(before.first_port(node) + i));
        if (claim(before.owner(far))) outage.switches.push_back(before.owner(far));
        if (!survives(before.owner(far))) continue;
        outage.boundary.push_back(far);
        ++links_out[node];
      }
    }
    const auto root = std::ranges::max_element(outage.switches, {},
                                               [&](NodeIndex node) { return links_out[node]; });
    std::iter_swap(outage.switches.begin(), root);
  }
  return outages;
}

std::optional<PortIndex> same_link_in(const Topology& other, const Topology& topology,
                                      PortIndex port) {
  const auto index = other.index_of(topology.id(port));
  return index && other.port(*index).peer == topology.port(port).peer ? index : std::nullopt;
}

}  // namespace weft::analysis
