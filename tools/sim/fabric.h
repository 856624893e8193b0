#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/hosts.h"
#include "tools/sim/chip.h"
#include "tools/sim/conditions.h"
#include "tools/sim/forwarding.h"

namespace weft::sim {

/// With the values of PortInfo.PortState. A link that has come up carries only directed SMPs until
/// the subnet manager makes it active.
enum class PortState : std::uint8_t { kDown = 1, kInitialize = 2, kActive = 4 };

struct Link {
  LinkRate rate;
  PortState state = PortState::kActive;
};

/// A subnet and its manager's work: addressed and routed. For one thread.
class Fabric {
 public:
  /// Fills in the LIDs, rates and device ids that `topology` lacks. Clients and the subnet manager
  /// sit at the adapter port with the GUID `origin`, or else at the first adapter. Throws Failure.
  explicit Fabric(const Topology& topology, std::optional<Guid> origin = {});

  /// Every cable, working or not, at its healthy rate and with today's LIDs. Indices never change.
  const Topology& topology() const { return topology_; }
  /// Those of the healthy fabric.
  const Routes& routes() const { return forwarding_.planned(); }
  const HostDirectory& hosts() const { return *hosts_; }
  const Node& node(NodeIndex index) const { return topology_.nodes()[index]; }
  const Chip& chip(NodeIndex index) const { return chips_[index]; }
  const Link& link(PortIndex port) const { return links_[port]; }
  const Conditions& conditions() const { return conditions_; }
  const DeviceConditions& device(NodeIndex index) const { return conditions_.devices[index]; }

  /// Whether traffic, though no datagram, takes any of the shortest paths.
  bool routes_adaptively() const { return adaptive_; }
  /// Before any traffic is laid on it.
  void route_adaptively(bool adaptive) { adaptive_ = adaptive; }

  /// The clients' default port. It has no cable if the fabric is a lone adapter.
  Arrival local() const { return local_; }
  Arrival manager() const { return conditions_.manager.value_or(local_); }
  bool hosts_manager(Arrival at) const;
  /// 0 if its port has no cable.
  Lid manager_lid() const;
  Arrival arrival_at(PortIndex port) const;
  /// The port that holds the LID and GUID under which `at` answers. Null if it has no cable.
  const Port* addressed_port(Arrival at) const;
  /// 0 without a cable, and from power-on until the subnet manager's next sweep.
  Lid lid_of(Arrival at) const;
  /// 0 if it has none, as is also so from power-on until that sweep.
  std::uint64_t management_key(Arrival at) const;
  /// SwitchInfo.PortStateChange.
  bool has_changed_port(NodeIndex index) const { return changed_.contains(index); }
  /// How many entries its forwarding table has: 0 for any node but a cabled switch.
  std::size_t table_size(NodeIndex index) const { return forwarding_.table(index).ports.size(); }
  PortNumber exit_for(NodeIndex index, Lid lid) const;

  /// Where a packet for this LID comes out, if anywhere. Appends the ports that it leaves by.
  std::optional<Arrival> trace(Arrival from, Lid lid, std::vector<PortIndex>* hops = nullptr) const;
  /// The same, if an answer would also find its way back.
  std::optional<Arrival> reach(Arrival from, Lid lid) const;
  /// Where one comes out that leaves each node by the next of `exits`, which `entries` receives
  /// the far ends of.
  std::optional<Arrival> follow(Arrival from, std::span<const PortNumber> exits,
                                std::span<PortNumber> entries) const;

  struct Change {
    PortIndex port;
    bool was_lost;  ///< The link went down, if only to retrain.
  };

  /// Takes links down, brings them up and retrains them to match. Returns both ends of each.
  std::vector<Change> impose(Conditions conditions);
  bool awaits_sweep() const { return !changed_.empty(); }
  /// Whether every route is sure to have one that leads back.
  bool routes_both_ways() const { return !awaits_sweep() && conditions_.entries.empty(); }
  /// The subnet manager activates new links, routes anew and clears PortStateChange.
  void sweep();
  /// See trade_lids() and assign_lid_blocks(). The tables follow at once.
  void move_lids(Lid a, Lid b, std::uint8_t lmc);
  void set_lmc(std::uint8_t lmc);

 private:
  std::optional<PortIndex> exit_in_state(NodeIndex node, PortNumber number, PortState least) const;
  bool holds(Arrival at, Lid lid) const;

  Topology topology_;
  std::shared_ptr<const HostDirectory> hosts_;
  Forwarding forwarding_;
  std::vector<Chip> chips_;
  Arrival local_;
  bool adaptive_ = false;
  std::vector<Link> links_;  ///< By PortIndex.
  Conditions conditions_;
  /// The last answer of reach() for each LID, until anything changes. Tracing costs more than all
  /// the rest of a request.
  struct Reached {
    std::optional<Arrival> from;
    std::optional<Arrival> at;
  };
  mutable std::vector<Reached> reached_;
  // Since the last sweep.
  std::set<NodeIndex> changed_;
  std::set<NodeIndex> unaddressed_;
};

}  // namespace weft::sim
