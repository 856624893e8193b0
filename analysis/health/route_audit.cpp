#include "analysis/health/route_audit.h"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "analysis/health/describe.h"

namespace weft::analysis {
namespace {

constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

/// A switch in the form that a walk needs, since a large fabric takes tens of millions of steps.
struct Hop {
  struct Exit {
    PortIndex arrival = kNone;
    std::uint32_t next = kNone;  ///< If the port leads to a switch.
  };

  NodeIndex node;
  const ForwardingTable* table;
  bool has_adapters = false;
  std::array<Exit, 256> exits{};
};

std::vector<Hop> hops_of(const FabricView& view) {
  const Topology& topology = view.topology();
  std::vector<Hop> hops;
  std::vector<std::uint32_t> by_node(topology.nodes().size(), kNone);
  for (NodeIndex node = 0; node < by_node.size(); ++node) {
    if (topology.nodes()[node].kind != NodeKind::kSwitch) continue;
    const auto table = view.routes->find(topology.nodes()[node].guid);
    by_node[node] = static_cast<std::uint32_t>(hops.size());
    hops.push_back({node, table == view.routes->end() ? nullptr : table->second.get()});
  }
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (by_node[topology.owner(port)] == kNone) continue;
    Hop& hop = hops[by_node[topology.owner(port)]];
    const PortIndex far = topology.peer(port);
    hop.exits[topology.port(port).number] = {far, by_node[topology.owner(far)]};
    hop.has_adapters |= topology.node_of(far).kind == NodeKind::kAdapter;
  }
  return hops;
}

struct Fault {
  std::vector<PortIndex> destinations;
  NodeIndex first_switch = 0;  ///< Where the first destination's packets go wrong.

  void add(PortIndex destination, NodeIndex at) {
    if (destinations.empty()) first_switch = at;
    if (destinations.empty() || destinations.back() != destination)
      destinations.push_back(destination);
  }
};

class Walker {
 public:
  explicit Walker(std::vector<Hop> hops) : hops_(std::move(hops)), visits_(hops_.size()) {}

  /// A walk that meets an earlier one for the same LID ends as that did, so it can stop there.
  void check(PortIndex destination, Lid lid) {
    const std::uint64_t first_walk = walks_ + 1;
    for (std::uint32_t source = 0; source < hops_.size(); ++source) {
      if (!hops_[source].has_adapters) continue;
      const std::uint64_t walk = ++walks_;
      for (std::uint32_t here = source; hops_[here].table != nullptr;) {
        if (visits_[here] == walk) loops.add(destination, hops_[here].node);
        if (visits_[here] >= first_walk) break;
        visits_[here] = walk;
        const Hop::Exit exit = hops_[here].exits[hops_[here].table->port_for(lid)];
        if (exit.next == kNone && exit.arrival != destination)
          dead_ends.add(destination, hops_[here].node);
        if (exit.next == kNone) break;
        here = exit.next;
      }
    }
  }

  Fault loops;
  Fault dead_ends;

 private:
  std::vector<Hop> hops_;
  std::vector<std::uint64_t> visits_;  ///< The last walk through each switch.
  std::uint64_t walks_ = 0;
};

Event describe(const FabricView& view, EventKind kind, const Fault& fault, Time at) {
  const Topology& topology = view.topology();
  const Guid guid = topology.nodes()[fault.first_switch].guid;
  const PortIndex example = fault.destinations[0];
  const Lid lid = topology.port(example).lid;
  const PortNumber exit = view.routes->at(guid)->port_for(lid);
  const std::string entry =
      exit == kNoRoute ? "has no entry for" : fmt::format("uses port {} for", exit);
  Event event = about_node(
      *view.layout, fault.first_switch,
      {.kind = kind,
       .at = at,
       .severity = Severity::kCritical,
       .message = fmt::format(
           "routes to {} {}: for one, {} {} {} (LID {}); have the subnet manager reroute",
           counted(fault.destinations.size(), "adapter port"),
           kind == EventKind::kRouteLoop ? "loop" : "lead nowhere",
           view.layout->names[fault.first_switch], entry, view.layout->name_of(example), lid),
       .value = static_cast<double>(fault.destinations.size())});
  event.subject = {};
  if (topology.index_of({guid, exit})) event.port = PortId{guid, exit};
  return event;
}

}  // namespace

std::vector<Event> audit_routes(const FabricView& view, Time at) {
  const Topology& topology = view.topology();
  Walker walker{hops_of(view)};
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    const bool behind_switch = topology.node_of(port).kind == NodeKind::kAdapter &&
                               topology.node_of(topology.peer(port)).kind == NodeKind::kSwitch;
    if (behind_switch && is_unicast(topology.port(port).lid))
      walker.check(port, topology.port(port).lid);
  }
  std::vector<Event> events;
  if (!walker.loops.destinations.empty())
    events.push_back(describe(view, EventKind::kRouteLoop, walker.loops, at));
  if (!walker.dead_ends.destinations.empty()) {
    events.push_back(describe(view, EventKind::kRouteDeadEnd, walker.dead_ends, at));
  }
  return events;
}

}  // namespace weft::analysis
