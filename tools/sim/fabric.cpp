#include "tools/sim/fabric.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/routing.h"

namespace weft::sim {
namespace {

/// Calls `visit` with each set of ports that share a LID: all of a switch's, or one of another's.
void for_each_address(std::vector<Node>& nodes, const auto& visit) {
  for (Node& node : nodes) {
    const std::size_t size = node.kind == NodeKind::kSwitch ? node.ports.size() : 1;
    for (std::size_t first = 0; first < node.ports.size(); first += size) {
      visit(std::span{node.ports}.subspan(first, size));
    }
  }
}

/// Keeps the LIDs that are valid and unique, and gives the other ports the lowest free ones.
void assign_lids(std::vector<Node>& nodes) {
  std::vector<bool> taken(kLastUnicastLid + 1);
  const auto claim = [&](unsigned lid, unsigned lmc) {
    const unsigned end = lid + (1U << lmc);
    if (lid == 0 || end > taken.size()) return false;
    const auto first = taken.begin() + lid;
    const auto last = taken.begin() + end;
    if (std::find(first, last, true) != last) return false;
    std::fill(first, last, true);
    return true;
  };
  std::vector<std::span<Port>> unaddressed;
  for_each_address(nodes, [&](std::span<Port> ports) {
    const Port first = ports.front();
    for (Port& port : ports) {
      port.lid = first.lid;
      port.lmc = first.lmc;
    }
    if (!claim(first.lid, first.lmc)) unaddressed.push_back(ports);
  });
  Lid next = 1;
  for (const std::span<Port> ports : unaddressed) {
    while (next <= kLastUnicastLid && !claim(next, 0)) ++next;
    if (next > kLastUnicastLid) {
      throw Failure(fmt::format("the fabric needs more than a subnet's {} LIDs", kLastUnicastLid),
                    "simulate fewer hosts");
    }
    for (Port& port : ports) {
      port.lid = next;
      port.lmc = 0;
    }
  }
}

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
      routes_(route_shortest_paths(topology_)),
      local_(choose_local_port(topology_, origin)),
      by_lid_(kLastUnicastLid + 1) {
  for (const Node& each : topology_.nodes()) chips_.push_back(chip_of(each));
  const auto from = topology_.index_of(local_.node, local_.port);
  if (!from) return;
  const RouteTracer tracer{topology_, routes_};
  std::vector<PortIndex> hops;
  for (PortIndex to = 0; to < topology_.port_count(); ++to) {
    const Port& port = topology_.port(to);
    if (by_lid_[port.lid] || tracer.trace(*from, to, hops) != TraceOutcome::kDelivered) continue;
    const PortIndex entry = hops.empty() ? *from : topology_.peer(hops.back());
    std::fill_n(&by_lid_[port.lid], 1U << port.lmc,
                Arrival{topology_.owner(entry), topology_.port(entry).number});
  }
}

const Port* Fabric::addressed_port(Arrival at) const { return node(at.node).find_port(at.port); }

Lid Fabric::manager_lid() const {
  const Port* const port = addressed_port(local_);
  return port ? port->lid : 0;
}

std::optional<Arrival> Fabric::reach(Lid lid) const {
  return lid < by_lid_.size() ? by_lid_[lid] : std::nullopt;
}

std::optional<Arrival> Fabric::follow(Arrival from, std::span<const PortNumber> exits,
                                      std::span<PortNumber> entries) const {
  Arrival at = from;
  for (std::size_t hop = 0; hop < exits.size(); ++hop) {
    // Only switches forward, and an adapter sends by the port that was opened.
    const bool is_sender = hop == 0 && at.node == local_.node && exits[0] == local_.port;
    if (!is_sender && node(at.node).kind != NodeKind::kSwitch) return std::nullopt;
    const auto exit = topology_.index_of(at.node, exits[hop]);
    if (!exit) return std::nullopt;
    const PortIndex entry = topology_.peer(*exit);
    at = {topology_.owner(entry), topology_.port(entry).number};
    entries[hop] = at.port;
  }
  return at;
}

}  // namespace weft::sim
