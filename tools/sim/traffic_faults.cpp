#include "tools/sim/effect.h"

namespace weft::sim {
namespace {

Effect slow_receiver(FaultKeys& keys) {
  const Topology& topology = keys.fabric().topology();
  std::vector<PortIndex> feeders;
  for (const PortIndex port : keys.ports()) {
    if (topology.node_of(port).kind == NodeKind::kSwitch) keys.unfit("node", "a host");
    feeders.push_back(topology.peer(port));
  }
  const double share = keys.number("share", 1, 0.25);
  if (share < 0.001) keys.unfit("share", "a number from 0.001 to 1");
  return {.hold = [=](Conditions& now, Elapsed) {
    for (const PortIndex port : feeders) now.drains[port] = share;
  }};
}

Effect bursts(FaultKeys& keys) {
  return {.hold = [share = keys.number("share", 1, 0.02)](Conditions& now, Elapsed) {
    now.bursts += share;
  }};
}

}  // namespace

FaultKinds traffic_faults() { return {{"slow-receiver", slow_receiver}, {"bursts", bursts}}; }

}  // namespace weft::sim
