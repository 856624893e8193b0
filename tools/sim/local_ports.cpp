#include "tools/sim/local_ports.h"

#include <algorithm>

#include "model/hosts.h"
#include "tools/sim/delivery.h"
#include "tools/sim/subnet_agent.h"

namespace weft::sim {
namespace {

LocalPort describe(const Fabric& fabric, Arrival at) {
  const Node& node = fabric.node(at.node);
  LocalPort local{.node_guid = node.guid.value,
                  .system_guid = node.system_guid.value,
                  .port_guid = node.guid.value,
                  .capability_mask = capability_mask(fabric, at),
                  .device_id = node.device_id,
                  .number = at.port};
  const auto index = fabric.topology().index_of(at.node, at.port);
  if (!index) return local;
  const Port& port = fabric.topology().port(*index);
  const Link& link = fabric.link(*index);
  local.port_guid = port.guid.value;
  local.lid = fabric.lid_of(at);
  local.lmc = port.lmc;
  local.manager_lid = fabric.manager_lid();
  local.state = static_cast<std::uint8_t>(link.state);
  if (link.state == PortState::kDown) return local;
  // The kernel gives the signalling rate up to FDR, and the data rate after it.
  constexpr std::array kLaneGigabits{0.0, 2.5, 5.0, 10.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0};
  local.gigabits = static_cast<std::uint32_t>(
      kLaneGigabits.at(static_cast<std::size_t>(link.rate.speed)) * link.rate.lanes);
  return local;
}

}  // namespace

LocalPorts::LocalPorts(const Fabric& fabric) : fabric_(fabric) {
  const NodeIndex first = fabric.local().node;
  add_adapter(first);
  const auto host = host_of(fabric.node(first));
  if (!host) return;
  const HostDirectory directory{fabric.topology()};
  std::set<NodeIndex> seen{first};
  for (const PortIndex rail : directory.rails(*host)) {
    const NodeIndex node = fabric.topology().owner(rail);
    if (seen.insert(node).second) add_adapter(node);
  }
}

void LocalPorts::add_adapter(NodeIndex index) {
  const Node& node = fabric_.node(index);
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::find(entries_, name, &Entry::adapter) != entries_.end();
  };
  const std::string description = display_name(node);
  std::string name = description.substr(description.rfind(' ') + 1);
  if (!name.starts_with("mlx") || name.size() >= UMAD_CA_NAME_LEN) name = "mlx5_0";
  for (unsigned n = 0; is_taken(name); ++n) name = "mlx5_" + std::to_string(n);
  const unsigned count = std::clamp<unsigned>(node.port_count, 1, UMAD_CA_MAX_PORTS - 1);
  for (unsigned number = 1; number <= count && entries_.size() < kMostLocalPorts; ++number) {
    entries_.push_back({name, {index, static_cast<PortNumber>(number)}});
  }
}

Greeting LocalPorts::greeting() const {
  Greeting greeting{.subnet_prefix = kSubnetPrefix};
  for (const std::uint16_t key : partition_table(fabric_)) {
    greeting.partitions.at(greeting.partition_count++) = key;
  }
  for (const Entry& entry : entries_) {
    if (entry.at == fabric_.local()) greeting.default_port = greeting.port_count;
    LocalPort& port = greeting.ports[greeting.port_count++] = describe(fabric_, entry.at);
    entry.adapter.copy(port.adapter.data(), port.adapter.size() - 1);
  }
  return greeting;
}

Arrival LocalPorts::at(std::size_t position) const {
  return position < entries_.size() ? entries_[position].at : fabric_.local();
}

}  // namespace weft::sim
