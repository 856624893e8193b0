#include "cli/route_census.h"

namespace weft::cli {

std::map<TraceOutcome, std::size_t> trace_all_pairs(const Topology& topology,
                                                    const Routes& routes) {
  // The ports on one switch share their paths, so one trace from that switch serves them all.
  const auto start_of = [&](PortIndex port) {
    const PortIndex far = topology.peer(port);
    const bool on_switch = topology.node_of(far).kind == NodeKind::kSwitch;
    return on_switch ? topology.first_port(topology.owner(far)) : port;
  };
  std::vector<std::pair<PortIndex, PortIndex>> ports_and_starts;
  std::map<PortIndex, std::size_t> senders;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (topology.node_of(port).kind != NodeKind::kAdapter) continue;
    ports_and_starts.emplace_back(port, start_of(port));
    ++senders[start_of(port)];
  }
  const RouteTracer tracer{topology, routes};
  std::map<TraceOutcome, std::size_t> outcomes;
  std::vector<PortIndex> hops;
  for (const auto& [from, count] : senders) {
    for (const auto& [to, own_start] : ports_and_starts) {
      const std::size_t pairs = own_start == from ? count - 1 : count;
      if (pairs > 0) outcomes[tracer.trace(from, to, hops)] += pairs;
    }
  }
  return outcomes;
}

}  // namespace weft::cli
