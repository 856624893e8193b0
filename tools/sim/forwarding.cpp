#include "tools/sim/forwarding.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <numbers>

#include "tools/sim/routing.h"

namespace weft::sim {
namespace {

bool is_switch(const Node& node) { return node.kind == NodeKind::kSwitch; }

/// Multiples of the golden ratio spread any run of LIDs evenly between 0 and 1.
bool is_among(unsigned lid, double part) { return std::fmod(lid * std::numbers::phi, 1) < part; }

}  // namespace

/// Mends the routes toward one switch, and all that is cabled to it, at a time.
class Forwarding::Repair {
 public:
  Repair(Forwarding& forwarding, const Topology& topology)
      : forwarding_(forwarding), topology_(topology), exits_(topology.nodes().size()) {
    for (PortIndex port = 0; port < topology.port_count(); ++port) {
      const PortIndex far = topology.peer(port);
      if (!is_switch(topology.node_of(port))) continue;
      const NodeIndex node = topology.owner(port);
      if (port == topology.first_port(node)) switches_.push_back(node);
      if (forwarding.working_[port] && is_switch(topology.node_of(far))) {
        exits_[node].push_back({topology.owner(far), topology.port(port).number});
      }
    }
    turns_.resize(exits_.size());
  }

  const std::vector<NodeIndex>& switches() const { return switches_; }

  void toward(NodeIndex target) {
    measure_from(target);
    const auto destinations = destinations_at(target);
    for (const NodeIndex node : switches_) {
      if (node != target) {
        mend(node, destinations);
        continue;
      }
      for (const auto [lid, exit] : destinations) forwarding_.tables_[node].ports[lid] = exit;
    }
  }

 private:
  struct Exit {
    NodeIndex to;
    PortNumber port;
  };

  struct Destination {
    unsigned lid;
    PortNumber last_exit;  ///< kNoRoute if its link is down.
  };

  static constexpr std::uint32_t kUnreached = ~0U;

  std::vector<Destination> destinations_at(NodeIndex target) const {
    std::vector<Destination> found;
    const auto add = [&](const Port& port, PortNumber exit) {
      for (unsigned i = 0; i < 1U << port.lmc; ++i) found.push_back({port.lid + i, exit});
    };
    const auto& ports = topology_.nodes()[target].ports;
    add(ports.front(), 0);
    for (PortIndex index = topology_.first_port(target); const Port& port : ports) {
      const PortIndex far = topology_.peer(index++);
      if (is_switch(topology_.node_of(far))) continue;
      add(topology_.port(far), forwarding_.working_[far] ? port.number : kNoRoute);
    }
    return found;
  }

  void measure_from(NodeIndex target) {
    distances_.assign(exits_.size(), kUnreached);
    distances_[target] = 0;
    std::vector<NodeIndex> queue{target};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const NodeIndex at = queue[next];
      for (const Exit exit : exits_[at]) {
        if (distances_[exit.to] != kUnreached) continue;
        distances_[exit.to] = distances_[at] + 1;
        queue.push_back(exit.to);
      }
    }
  }

  void mend(NodeIndex node, const std::vector<Destination>& destinations) {
    std::bitset<256> nearer;
    ways_.clear();
    for (const Exit exit : exits_[node]) {
      if (distances_[exit.to] >= distances_[node]) continue;
      nearer[exit.port] = true;
      ways_.push_back(exit.port);
    }
    ForwardingTable& table = forwarding_.tables_[node];
    const ForwardingTable& plan = *forwarding_.planned_.at(table.switch_guid);
    const auto found = forwarding_.favourites_.find(node);
    const auto favourite = found == forwarding_.favourites_.end() ? Favourite{} : found->second;
    for (const auto [lid, last_exit] : destinations) {
      PortNumber& entry = table.ports[lid];
      if (ways_.empty() || last_exit == kNoRoute) {
        entry = kNoRoute;
      } else if (nearer[favourite.port] && is_among(lid, favourite.part)) {
        entry = favourite.port;
      } else if (nearer[plan.ports[lid]]) {
        entry = plan.ports[lid];
      } else if (!nearer[entry]) {
        entry = ways_[turns_[node]++ % ways_.size()];
      }
    }
  }

  Forwarding& forwarding_;
  const Topology& topology_;
  std::vector<NodeIndex> switches_;
  std::vector<PortNumber> ways_;
  // By NodeIndex.
  std::vector<std::vector<Exit>> exits_;
  std::vector<std::uint32_t> distances_;
  std::vector<std::uint32_t> turns_;
};

Forwarding::Forwarding(const Topology& topology)
    : planned_(route_shortest_paths(topology)),
      tables_(topology.nodes().size()),
      working_(topology.port_count(), true) {
  for (const auto& [guid, table] : planned_) tables_[*topology.index_of(guid)] = *table;
}

void Forwarding::repair(const Topology& topology, const std::vector<bool>& working,
                        const Favourites& favourites) {
  // A host's link matters only to the routes toward its own switch.
  bool everywhere = favourites != favourites_;
  std::set<NodeIndex> targets;
  for (PortIndex port = 0; port < working.size(); ++port) {
    if (working[port] == working_[port] || !is_switch(topology.node_of(port))) continue;
    targets.insert(topology.owner(port));
    everywhere |= is_switch(topology.node_of(topology.peer(port)));
  }
  working_ = working;
  favourites_ = favourites;
  if (!everywhere && targets.empty()) return;
  Repair repair{*this, topology};
  for (const NodeIndex target : repair.switches()) {
    if (everywhere || targets.contains(target)) repair.toward(target);
  }
}

void Forwarding::trade(const Topology& topology, Lid a, Lid b, unsigned count) {
  const auto trade_in = [&](std::vector<PortNumber>& ports) {
    ports.resize(std::max<std::size_t>(ports.size(), std::max(a, b) + count), kNoRoute);
    for (unsigned i = 0; i < count; ++i) std::swap(ports[a + i], ports[b + i]);
  };
  for (auto& [guid, plan] : planned_) {
    auto changed = std::make_shared<ForwardingTable>(*plan);
    trade_in(changed->ports);
    plan = std::move(changed);
    trade_in(tables_[*topology.index_of(guid)].ports);
  }
}

}  // namespace weft::sim
