#include "tools/sim/routing.h"

#include <algorithm>
#include <bitset>

namespace weft::sim {
namespace {

/// A position among the switches alone.
using SwitchIndex = std::uint32_t;

struct Exit {
  SwitchIndex to;
  PortNumber port;
};

struct Switch {
  const Node* node = nullptr;
  std::uint32_t first_exit = 0;
  std::uint32_t end_exit = 0;
  std::vector<const Port*> endpoints;  ///< The ports of the adapters and routers cabled to it.
  bool has_hosts = false;
  std::vector<PortNumber> table;
};

/// Routes toward one switch, and all that is cabled to it, at a time.
class Router {
 public:
  explicit Router(const Topology& topology) {
    std::vector<SwitchIndex> positions(topology.nodes().size());
    std::size_t lid_end = 1;
    for (NodeIndex index = 0; const Node& node : topology.nodes()) {
      positions[index++] = static_cast<SwitchIndex>(switches_.size());
      if (is_cabled_switch(node)) switches_.push_back({.node = &node});
      for (const Port& port : node.ports) {
        lid_end = std::max<std::size_t>(lid_end, port.lid + (1U << port.lmc));
      }
    }
    for (Switch& from : switches_) {
      from.table.assign(lid_end, kNoRoute);
      from.first_exit = static_cast<std::uint32_t>(exits_.size());
      for (const Port& port : from.node->ports) {
        const PortIndex far = *topology.index_of(port.peer);
        if (is_cabled_switch(topology.node_of(far))) {
          exits_.push_back({positions[topology.owner(far)], port.number});
        } else {
          from.endpoints.push_back(&topology.port(far));
          from.has_hosts |= topology.node_of(far).kind != NodeKind::kAggregation;
        }
      }
      from.end_exit = static_cast<std::uint32_t>(exits_.size());
    }
    turns_.resize(exits_.size());
    ways_.resize(exits_.size());
    way_counts_.resize(switches_.size());
  }

  Routes route() && {
    for (SwitchIndex target = 0; target < switches_.size(); ++target) {
      find_ways(target);
      deal(switches_[target]);
    }
    Routes routes;
    for (Switch& each : switches_) {
      routes[each.node->guid] = std::make_shared<const ForwardingTable>(
          ForwardingTable{each.node->guid, std::move(each.table)});
    }
    return routes;
  }

 private:
  static bool is_cabled_switch(const Node& node) {
    return node.kind == NodeKind::kSwitch && !node.ports.empty();
  }

  /// Lists the switches by distance from the target, and for each the exits that lead nearer.
  void find_ways(SwitchIndex target) {
    constexpr std::uint32_t kUnreached = ~0U;
    distances_.assign(switches_.size(), kUnreached);
    distances_[target] = 0;
    nearest_first_ = {target};
    for (std::size_t next = 0; next < nearest_first_.size(); ++next) {
      const SwitchIndex at = nearest_first_[next];
      const std::uint32_t distance = distances_[at];
      const std::uint32_t first = switches_[at].first_exit;
      const std::uint32_t end = switches_[at].end_exit;
      std::uint32_t count = 0;
      for (std::uint32_t exit = first; exit < end; ++exit) {
        const SwitchIndex neighbour = exits_[exit].to;
        if (distances_[neighbour] < distance) {
          ways_[first + count++] = exit;
        } else if (distances_[neighbour] == kUnreached) {
          distances_[neighbour] = distance + 1;
          nearest_first_.push_back(neighbour);
        }
      }
      way_counts_[at] = count;
    }
  }

  /// A switch moves on to its next way only for a destination whose traffic really reaches it.
  /// Were all counted, a spine would send the few that it does see up one and the same link.
  void deal(Switch& target) {
    reached_by_.assign(switches_.size(), {});
    const Port& own = target.node->ports.front();
    for (std::size_t rank = nearest_first_.size() - 1; rank > 0; --rank) {
      const SwitchIndex at = nearest_first_[rank];
      Switch& from = switches_[at];
      const std::uint32_t* const ways = &ways_[from.first_exit];
      const std::uint32_t count = way_counts_[at];
      std::uint32_t& turn = turns_[ways[0]];
      turn %= count;
      const auto enter = [&](const Port& port) {
        for (std::uint32_t offset = 0, way = turn; offset < 1U << port.lmc; ++offset) {
          from.table[port.lid + offset] = exits_[ways[way]].port;
          if (++way == count) way = 0;
        }
      };
      enter(own);
      for (std::size_t i = 0; i < target.endpoints.size(); ++i) {
        enter(*target.endpoints[i]);
        if (!from.has_hosts && !reached_by_[at][i]) continue;
        reached_by_[exits_[ways[turn]].to][i] = true;
        if (++turn == count) turn = 0;
      }
    }
    std::fill_n(&target.table[own.lid], 1U << own.lmc, 0);
    for (const Port* port : target.endpoints) {
      std::fill_n(&target.table[port->lid], 1U << port->lmc, port->peer.port);
    }
  }

  std::vector<Switch> switches_;
  std::vector<Exit> exits_;
  std::vector<std::uint32_t> turns_;  ///< For each set of equal ways, under its first exit.

  // For the current target.
  std::vector<std::uint32_t> distances_;
  std::vector<SwitchIndex> nearest_first_;
  std::vector<std::uint32_t> ways_;  ///< Each switch's, from the position of its first exit.
  std::vector<std::uint32_t> way_counts_;
  std::vector<std::bitset<256>> reached_by_;  ///< A bit for each of the target's endpoints.
};

}  // namespace

Routes route_shortest_paths(const Topology& topology) { return Router{topology}.route(); }

}  // namespace weft::sim
