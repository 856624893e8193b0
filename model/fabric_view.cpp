#include "model/fabric_view.h"

#include <fmt/core.h>

#include <algorithm>

namespace weft {
namespace {

std::string digest(const FabricLayout& layout) {
  const std::hash<std::string> text;
  std::uint64_t hash = 0;
  const auto mix = [&hash](auto... values) {
    constexpr std::uint64_t kOddConstant = 0x9e3779b97f4a7c15;
    ((hash = (hash ^ hash >> 29 ^ static_cast<std::uint64_t>(values)) * kOddConstant), ...);
  };
  for (NodeIndex index = 0; index < layout.names.size(); ++index) {
    const Node& node = layout.topology->nodes()[index];
    mix(node.guid.value, node.kind, node.port_count, text(layout.names[index]),
        text(layout.hosts.host_of(index)));
    for (const Port& port : node.ports) {
      mix(port.number, port.lid, port.rate.lanes, port.rate.speed, port.peer.guid.value,
          port.peer.port);
    }
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

FabricLayout::FabricLayout(std::shared_ptr<const Topology> discovered, const Naming& naming)
    : topology(std::move(discovered)), tiers(infer_tiers(*topology)), hosts(*topology, naming) {
  for (const Node& node : topology->nodes()) names.push_back(display_name(node, naming));
  chassis = find_chassis(*topology, names);
  for (PortIndex port = 0; port < topology->port_count(); ++port) {
    scales.push_back(port_scale(*topology, port));
    if (port < topology->peer(port)) links.push_back(port);
  }
  version = digest(*this);
}

std::optional<PortIndex> port_of(const SubnetManager& manager, const Topology& topology) {
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (topology.port(port).guid == manager.port_guid) return port;
  }
  return std::nullopt;
}

SweepSummary summarize(const Sweep& sweep) {
  return {sweep.started, sweep.duration, static_cast<std::uint32_t>(sweep.samples.size()),
          sweep.failed,  sweep.interval, sweep.requests};
}

bool FabricView::is_stale(Time now) const {
  constexpr Milliseconds kPatience = std::chrono::seconds{10};
  if (!last_sweep) return !imported;
  const auto period = std::max(last_sweep->interval, last_sweep->ended() - last_sweep->started);
  return !imported && now > last_sweep->ended() + std::max(kPatience, 3 * period);
}

std::optional<Time> FabricView::oldest_table() const {
  std::optional<Time> oldest;
  for (const auto& [guid, read] : *tables_read) {
    if (topology().find(guid) != nullptr) oldest = std::min(read, oldest.value_or(read));
  }
  return oldest;
}

}  // namespace weft
