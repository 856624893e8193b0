#include "tools/sim/fabric.h"

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/addressing.h"

namespace weft::sim {
namespace {

Topology completed(const Topology& topology) {
  std::vector<Node> nodes{topology.nodes().begin(), topology.nodes().end()};
  for (Node& node : nodes) {
    for (Port& port : node.ports) {
      if (port.rate.lanes == 0) port.rate.lanes = 4;
      if (port.rate.speed == LinkSpeed::kUnknown) port.rate.speed = LinkSpeed::kHdr;
    }
    if (node.system_guid == Guid{}) node.system_guid = node.guid;
    if (node.device_id == 0) node.device_id = typical_device_id(node);
    if (node.vendor_id == 0) node.vendor_id = kMellanox;
  }
  assign_lids(nodes);
  return Topology{std::move(nodes)};
}

Arrival choose_local_port(const Topology& topology, std::optional<Guid> origin) {
  std::optional<Arrival> cabled;
  std::optional<Arrival> uncabled;
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const Node& node = topology.nodes()[index];
    if (node.kind != NodeKind::kAdapter) continue;
    if (!uncabled) uncabled = {index, 1};
    for (const Port& port : node.ports) {
      if (port.guid == origin) return {index, port.number};
      if (!cabled) cabled = {index, port.number};
    }
  }
  if (!uncabled) throw Failure("the fabric has no adapter to send from", "add a host to it");
  return cabled.value_or(*uncabled);
}

}  // namespace

Fabric::Fabric(const Topology& topology, std::optional<Guid> origin)
    : topology_(completed(topology)),
      hosts_(std::make_shared<const HostDirectory>(topology_)),
      forwarding_(topology_),
      local_(choose_local_port(topology_, origin)) {
  for (const Node& each : topology_.nodes()) {
    chips_.push_back(chip_of(each));
    for (const Port& port : each.ports) links_.push_back({.rate = port.rate});
  }
  conditions_.devices.resize(chips_.size());
}

bool Fabric::hosts_manager(Arrival at) const {
  const Port* const port = addressed_port(at);
  return port != nullptr && port == addressed_port(manager());
}

Lid Fabric::manager_lid() const {
  const Port* const port = addressed_port(manager());
  return port ? port->lid : 0;
}

Arrival Fabric::arrival_at(PortIndex port) const {
  return {topology_.owner(port), topology_.port(port).number};
}

const Port* Fabric::addressed_port(Arrival at) const {
  const Node& owner = node(at.node);
  if (owner.kind != NodeKind::kSwitch) return owner.find_port(at.port);
  return owner.ports.empty() ? nullptr : owner.ports.data();
}

Lid Fabric::lid_of(Arrival at) const {
  const Port* const port = addressed_port(at);
  return port && !unaddressed_.contains(at.node) ? port->lid : 0;
}

std::uint64_t Fabric::management_key(Arrival at) const {
  const ManagementKey& key = device(at.node).key;
  return key.value == 0 || lid_of(at) == 0 ? 0 : key.of(addressed_port(at)->guid);
}

PortNumber Fabric::exit_for(NodeIndex index, Lid lid) const {
  if (unaddressed_.contains(index)) return kNoRoute;
  const auto pinned = conditions_.entries.find({index, lid});
  return pinned == conditions_.entries.end() ? forwarding_.table(index).port_for(lid)
                                             : pinned->second;
}

bool Fabric::holds(Arrival at, Lid lid) const {
  return lid_of(at) != 0 && answers_to(*addressed_port(at), lid);
}

std::optional<PortIndex> Fabric::exit_in_state(NodeIndex node, PortNumber number,
                                               PortState least) const {
  const auto exit = topology_.index_of(node, number);
  return exit && links_[*exit].state >= least ? exit : std::nullopt;
}

std::optional<Arrival> Fabric::trace(Arrival from, Lid lid, std::vector<PortIndex>* hops) const {
  constexpr unsigned kLongestPath = 64;
  Arrival at = from;
  for (unsigned hop = 0; hop < kLongestPath; ++hop) {
    if (holds(at, lid)) return at;
    const bool is_switch = node(at.node).kind == NodeKind::kSwitch;
    if (!is_switch && hop > 0) break;
    const auto exit =
        exit_in_state(at.node, is_switch ? exit_for(at.node, lid) : at.port, PortState::kActive);
    if (!exit) break;
    if (hops) hops->push_back(*exit);
    at = arrival_at(topology_.peer(*exit));
  }
  return std::nullopt;
}

std::optional<Arrival> Fabric::reach(Arrival from, Lid lid) const {
  if (lid >= reached_.size()) reached_.resize(lid + 1U);
  Reached& known = reached_[lid];
  if (known.from != from) {
    const auto at = trace(from, lid);
    known = {from, at && trace(*at, lid_of(from)) ? at : std::nullopt};
  }
  return known.at;
}

std::optional<Arrival> Fabric::follow(Arrival from, std::span<const PortNumber> exits,
                                      std::span<PortNumber> entries) const {
  Arrival at = from;
  for (std::size_t hop = 0; hop < exits.size(); ++hop) {
    // Only switches forward, and an adapter sends by the port that was opened.
    const bool is_sender = hop == 0 && exits[0] == from.port;
    if (!is_sender && node(at.node).kind != NodeKind::kSwitch) return std::nullopt;
    const auto exit = exit_in_state(at.node, exits[hop], PortState::kInitialize);
    if (!exit) return std::nullopt;
    at = arrival_at(topology_.peer(*exit));
    entries[hop] = at.port;
  }
  return at;
}

std::vector<Fabric::Change> Fabric::impose(Conditions conditions) {
  reached_.clear();
  conditions_ = std::move(conditions);
  unaddressed_.insert(conditions_.powered_off.begin(), conditions_.powered_off.end());
  const auto is_out = [&](PortIndex end) {
    return conditions_.down.contains(end) || conditions_.powered_off.contains(topology_.owner(end));
  };
  std::vector<Change> changes;
  for (PortIndex port = 0; port < links_.size(); ++port) {
    Link& link = links_[port];
    const auto lowered = conditions_.rates.find(port);
    const LinkRate rate =
        lowered == conditions_.rates.end() ? topology_.port(port).rate : lowered->second;
    const bool was_up = link.state != PortState::kDown;
    const bool is_up = !is_out(port) && !is_out(topology_.peer(port));
    if (was_up == is_up && (!is_up || rate == link.rate)) continue;
    link = {rate, is_up ? PortState::kInitialize : PortState::kDown};
    changes.push_back({port, was_up});
    changed_.insert(topology_.owner(port));
  }
  return changes;
}

void Fabric::sweep() {
  std::vector<bool> working;
  for (Link& link : links_) {
    if (link.state == PortState::kInitialize) link.state = PortState::kActive;
    working.push_back(link.state == PortState::kActive);
  }
  forwarding_.repair(topology_, working, conditions_.favourites);
  reached_.clear();
  changed_.clear();
  unaddressed_ = conditions_.powered_off;
}

void Fabric::move_lids(Lid a, Lid b, std::uint8_t lmc) {
  std::vector<Node> nodes{topology_.nodes().begin(), topology_.nodes().end()};
  trade_lids(nodes, a, b, lmc);
  topology_ = Topology{std::move(nodes)};
  forwarding_.trade(topology_, a, b, 1U << lmc);
  reached_.clear();
}

void Fabric::set_lmc(std::uint8_t lmc) {
  std::vector<Node> nodes{topology_.nodes().begin(), topology_.nodes().end()};
  assign_lid_blocks(nodes, lmc);
  topology_ = Topology{std::move(nodes)};
  forwarding_ = Forwarding{topology_};
  sweep();
}

}  // namespace weft::sim
