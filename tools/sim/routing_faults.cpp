#include <fmt/core.h>

#include <algorithm>

#include "runtime/failure.h"
#include "tools/sim/addressing.h"
#include "tools/sim/effect.h"

namespace weft::sim {
namespace {

Effect lid_swap(FaultKeys& keys) {
  const PortIndex a = keys.address("node", "port");
  const PortIndex b = keys.address("with", "with_port");
  const auto swap = [=](Fabric& fabric, CounterBank&) {
    const Port& first = fabric.topology().port(a);
    fabric.move_lids(first.lid, fabric.topology().port(b).lid, first.lmc);
  };
  return {.begin = swap, .end = swap};
}

/// To `lid`, or for 0 to the first block above all that are in use.
void move_to(Fabric& fabric, PortIndex index, unsigned lid) {
  const Topology& topology = fabric.topology();
  const Port& port = topology.port(index);
  const unsigned size = 1U << port.lmc;
  unsigned top = 0;
  for (PortIndex each = 0; each < topology.port_count(); ++each) {
    const Port& other = topology.port(each);
    top = std::max(top, other.lid + (1U << other.lmc));
    if (!answers_to(other, lid)) continue;
    throw Failure(fmt::format("LID {} is in use", lid), "choose another, or use 'lid-swap'");
  }
  if (lid == 0) lid = (top + size - 1) / size * size;
  if (lid % size != 0 || lid + size - 1 > kLastUnicastLid) {
    throw Failure(fmt::format("no block of {} LIDs starts at {}", size, lid), "give another 'lid'");
  }
  fabric.move_lids(port.lid, static_cast<Lid>(lid), port.lmc);
}

Effect lid_move(FaultKeys& keys) {
  const PortIndex port = keys.address("node", "port");
  const auto lid = static_cast<unsigned>(keys.whole("lid", 1, kLastUnicastLid, 0));
  const auto former = std::make_shared<Lid>();
  const auto begin = [=](Fabric& fabric, CounterBank&) {
    *former = fabric.topology().port(port).lid;
    move_to(fabric, port, lid);
  };
  return {.begin = begin,
          .end = [=](Fabric& fabric, CounterBank&) { move_to(fabric, port, *former); }};
}

Effect lmc(FaultKeys& keys) {
  const auto value = static_cast<std::uint8_t>(keys.whole("value", 0, 7));
  return {.begin = [=](Fabric& fabric, CounterBank&) { fabric.set_lmc(value); }};
}

Effect manager(FaultKeys& keys) {
  const Arrival at = keys.fabric().arrival_at(keys.address("node", "port"));
  return {.hold = [=](Conditions& now, Elapsed) { now.manager = at; }};
}

/// Each of `exits` is a switch and the port that it sends `destination`'s packets by.
Effect pin(const Fabric& fabric, PortIndex destination, const std::vector<Arrival>& exits) {
  return {.hold = [=, &fabric](Conditions& now, Elapsed) {
    const Lid lid = fabric.topology().port(destination).lid;
    for (const Arrival exit : exits) now.entries[{exit.node, lid}] = exit.port;
  }};
}

/// The ports by which a switch meets other switches.
std::vector<PortIndex> trunks_of(FaultKeys& keys, NodeIndex node) {
  const Topology& topology = keys.fabric().topology();
  std::vector<PortIndex> trunks;
  for (PortIndex i = 0; i < topology.nodes()[node].ports.size(); ++i) {
    const PortIndex port = topology.first_port(node) + i;
    const NodeIndex far = topology.owner(topology.peer(port));
    if (far != node && topology.nodes()[far].kind == NodeKind::kSwitch) trunks.push_back(port);
  }
  if (trunks.empty()) keys.unfit("node", "a switch that is cabled to another");
  return trunks;
}

Effect route(FaultKeys& keys) {
  const NodeIndex node = keys.one_switch();
  const auto port = keys.whole("port", 0, keys.fabric().node(node).port_count);
  return pin(keys.fabric(), keys.address("to", "to_port"), {{node, static_cast<PortNumber>(port)}});
}

Effect route_dead_end(FaultKeys& keys) {
  const NodeIndex node = keys.one_switch();
  return pin(keys.fabric(), keys.address("to", "to_port"), {{node, kNoRoute}});
}

Effect route_loop(FaultKeys& keys) {
  const Fabric& fabric = keys.fabric();
  const Topology& topology = fabric.topology();
  const NodeIndex node = keys.one_switch();
  const PortIndex destination = keys.address("to", "to_port");
  auto trunks = trunks_of(keys, node);
  std::erase_if(trunks, [&](PortIndex port) {
    return topology.owner(topology.peer(port)) == topology.owner(destination);
  });
  if (trunks.empty() || node == topology.owner(destination)) {
    keys.unfit("to", "a node further from the switch");
  }
  const auto usual = topology.index_of(node, fabric.exit_for(node, topology.port(destination).lid));
  const PortIndex out = usual && std::ranges::binary_search(trunks, *usual) ? *usual : trunks[0];
  return pin(fabric, destination, {fabric.arrival_at(out), fabric.arrival_at(topology.peer(out))});
}

Effect uneven_uplinks(FaultKeys& keys) {
  const Topology& topology = keys.fabric().topology();
  const NodeIndex node = keys.one_switch();
  const auto trunks = trunks_of(keys, node);
  const Favourite favourite{
      .port = static_cast<PortNumber>(keys.whole("port", 1, 254, topology.port(trunks[0]).number)),
      .part = keys.number("share", 1, 0.75)};
  const auto port = topology.index_of(node, favourite.port);
  if (!port || !std::ranges::binary_search(trunks, *port)) keys.unfit("port", "an uplink");
  return {.hold = [=](Conditions& now, Elapsed) { now.favourites[node] = favourite; }};
}

Effect sweep(FaultKeys&) {
  return {.begin = [](Fabric& fabric, CounterBank&) { fabric.sweep(); }};
}

}  // namespace

FaultKinds routing_faults() {
  return {{"lid-swap", lid_swap},
          {"lid-move", lid_move},
          {"lmc", lmc},
          {"manager", manager},
          {"route", route},
          {"route-dead-end", route_dead_end},
          {"route-loop", route_loop},
          {"uneven-uplinks", uneven_uplinks},
          {"sweep", sweep}};
}

}  // namespace weft::sim
