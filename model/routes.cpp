#include "model/routes.h"

namespace weft {

std::string_view to_string(TraceOutcome outcome) {
  switch (outcome) {
    case TraceOutcome::kDelivered:
      return "the packet arrives";
    case TraceOutcome::kNoAddress:
      return "the destination has no LID";
    case TraceOutcome::kTableUnknown:
      return "a switch's forwarding table has not been read";
    case TraceOutcome::kDeadEnd:
      return "a switch has no working port for the destination";
    case TraceOutcome::kLoop:
      return "the forwarding tables loop";
    case TraceOutcome::kWrongNode:
      break;
  }
  return "the forwarding tables lead to another node";
}

RouteTracer::RouteTracer(const Topology& topology, const Routes& routes)
    : topology_(topology), tables_(topology.nodes().size()) {
  for (const auto& [guid, table] : routes) {
    if (const auto node = topology.index_of(guid)) tables_[*node] = table.get();
  }
}

TraceOutcome RouteTracer::trace(PortIndex from, PortIndex to, std::vector<PortIndex>& hops) const {
  // Directed routes reach 63 hops, so no subnet that can be managed has a longer path.
  constexpr std::size_t kLongestPath = 64;
  hops.clear();
  if (from == to) return TraceOutcome::kDelivered;
  const Lid lid = topology_.port(to).lid;
  if (!is_unicast(lid)) return TraceOutcome::kNoAddress;

  PortIndex arrival = from;
  if (topology_.node_of(from).kind != NodeKind::kSwitch) {
    hops.push_back(from);
    arrival = topology_.peer(from);
  }
  while (topology_.node_of(arrival).kind == NodeKind::kSwitch) {
    const NodeIndex here = topology_.owner(arrival);
    if (here == topology_.owner(to)) return TraceOutcome::kDelivered;
    if (hops.size() >= kLongestPath) return TraceOutcome::kLoop;
    if (tables_[here] == nullptr) return TraceOutcome::kTableUnknown;
    const auto exit = topology_.index_of(here, tables_[here]->port_for(lid));
    if (!exit) return TraceOutcome::kDeadEnd;
    hops.push_back(*exit);
    arrival = topology_.peer(*exit);
  }
  return arrival == to ? TraceOutcome::kDelivered : TraceOutcome::kWrongNode;
}

}  // namespace weft
