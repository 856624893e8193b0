#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/topology.h"

namespace weft {

inline constexpr PortNumber kNoRoute = 255;

/// One switch's linear forwarding table.
struct ForwardingTable {
  Guid switch_guid;
  std::vector<PortNumber> ports;  ///< The way out for each LID: 0 is the switch itself.

  PortNumber port_for(Lid lid) const { return lid < ports.size() ? ports[lid] : kNoRoute; }
  bool operator==(const ForwardingTable&) const = default;
};

/// Tables are large and seldom change, so successive sets of routes share them.
using SharedTable = std::shared_ptr<const ForwardingTable>;

/// The forwarding tables of a subnet, by switch GUID.
using Routes = std::unordered_map<Guid, SharedTable>;

enum class TraceOutcome { kDelivered, kNoAddress, kTableUnknown, kDeadEnd, kLoop, kWrongNode };

/// A few words for an error message.
std::string_view to_string(TraceOutcome outcome);

/// Follows packets through forwarding tables. It refers to both arguments, which must outlive it.
class RouteTracer {
 public:
  RouteTracer(const Topology& topology, const Routes& routes);

  /// Replaces `hops` with the ports that a packet for `to`'s base LID leaves by, the sender's
  /// first, as far as it gets. Any port of a switch stands for the switch itself.
  TraceOutcome trace(PortIndex from, PortIndex to, std::vector<PortIndex>& hops) const;

 private:
  const Topology& topology_;
  std::vector<const ForwardingTable*> tables_;  ///< By NodeIndex.
};

}  // namespace weft
