#include "analysis/health/uplink_audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "analysis/health/describe.h"

namespace weft::analysis {
namespace {

using Uplinks = std::vector<PortNumber>;

std::map<NodeIndex, Uplinks> uplinks_by_leaf(const FabricLayout& layout) {
  const Topology& topology = *layout.topology;
  std::map<NodeIndex, Uplinks> leaves;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (layout.tiers[topology.owner(port)] == 1 &&
        layout.tiers[topology.owner(topology.peer(port))] > 1) {
      leaves[topology.owner(port)].push_back(topology.port(port).number);
    }
  }
  return leaves;
}

/// How many uplinks three leaves in four have; 0 if they do not agree so well.
std::size_t usual_count(const std::map<NodeIndex, Uplinks>& leaves) {
  std::map<std::size_t, std::size_t> leaves_with;
  for (const auto& [leaf, uplinks] : leaves) ++leaves_with[uplinks.size()];
  for (const auto& [count, how_many] : leaves_with) {
    if (4 * how_many >= 3 * leaves.size()) return count;
  }
  return 0;
}

std::optional<Event> judge_spread(const FabricView& view, NodeIndex leaf, const Uplinks& uplinks,
                                  const std::vector<Lid>& destinations, Event event) {
  const auto table = view.routes->find(view.topology().nodes()[leaf].guid);
  if (table == view.routes->end()) return std::nullopt;
  std::array<double, 256> routed{};
  for (const Lid lid : destinations) ++routed[table->second->port_for(lid)];
  double mean = 0;
  for (const PortNumber uplink : uplinks)
    mean += routed[uplink] / static_cast<double>(uplinks.size());
  const auto [least, most] =
      std::ranges::minmax(uplinks, {}, [&](PortNumber port) { return routed[port]; });
  // A few destinations cannot be dealt out evenly.
  if (routed[most] < 1.75 * mean || routed[most] - routed[least] < 4) return std::nullopt;

  event.message = fmt::format(
      "{} routes {} destinations over uplink port {} and {} over port {}; check the subnet "
      "manager's routing engine",
      view.layout->names[leaf], routed[most], most, routed[least], least);
  event.value = routed[most];
  event.limit = mean;
  event.port->port = most;
  return event;
}

}  // namespace

std::vector<Event> audit_uplinks(const FabricView& view, Time at) {
  const Topology& topology = view.topology();
  std::vector<Lid> destinations;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (topology.node_of(port).kind == NodeKind::kAdapter)
      destinations.push_back(topology.port(port).lid);
  }
  const auto leaves = uplinks_by_leaf(*view.layout);
  const std::size_t usual = usual_count(leaves);
  std::vector<Event> events;
  for (const auto& [leaf, uplinks] : leaves) {
    Event event = about_node(*view.layout, leaf, {.kind = EventKind::kUplinksUneven, .at = at});
    if (auto lopsided = judge_spread(view, leaf, uplinks, destinations, event)) {
      events.push_back(std::move(*lopsided));
    } else if (uplinks.size() < usual) {
      event.message = fmt::format("{} has {}, where most leaves have {}", view.layout->names[leaf],
                                  counted(uplinks.size(), "uplink"), usual);
      event.value = static_cast<double>(uplinks.size());
      event.limit = static_cast<double>(usual);
      events.push_back(std::move(event));
    }
  }
  return events;
}

}  // namespace weft::analysis
