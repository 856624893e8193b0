#include "analysis/footprint.h"

#include <algorithm>
#include <set>

namespace weft::analysis {
namespace {

using Rails = std::span<const PortIndex>;

class LinkMarker {
 public:
  LinkMarker(const Topology& topology, const Routes& routes)
      : topology_(topology), tracer_(topology, routes), used_(topology.port_count()) {}

  void mark(PortIndex port) { used_[std::min(port, topology_.peer(port))] = true; }

  /// No agent sees which rail was used, so each is taken to send to its counterpart.
  void mark_routes(Rails from, Rails to) {
    if (from.empty() || to.empty()) return;
    for (std::size_t rail = 0; rail < std::max(from.size(), to.size()); ++rail) {
      tracer_.trace(from[rail % from.size()], to[rail % to.size()], hops_);
      for (const PortIndex hop : hops_) mark(hop);
    }
  }

  std::vector<PortIndex> links() const {
    std::vector<PortIndex> links;
    for (PortIndex port = 0; port < used_.size(); ++port) {
      if (used_[port]) links.push_back(port);
    }
    return links;
  }

 private:
  const Topology& topology_;
  RouteTracer tracer_;
  std::vector<bool> used_;
  std::vector<PortIndex> hops_;
};

/// Routes go by destination, so hosts that hang on the same switches have the same ones.
std::vector<Rails> one_for_each_leaf(const Topology& topology, const std::vector<Rails>& hosts) {
  std::vector<Rails> chosen;
  std::set<std::vector<NodeIndex>> seen;
  for (const Rails rails : hosts) {
    std::vector<NodeIndex> leaves;
    for (const PortIndex rail : rails) leaves.push_back(topology.owner(topology.peer(rail)));
    if (seen.insert(std::move(leaves)).second) chosen.push_back(rails);
  }
  return chosen;
}

}  // namespace

std::vector<PortIndex> links_used(const FabricLayout& layout, const Routes& routes,
                                  std::span<const std::string> hosts, const HostMatrix* traffic) {
  LinkMarker marker{*layout.topology, routes};
  std::vector<Rails> members;
  for (const std::string& host : hosts) {
    for (const PortIndex rail : members.emplace_back(layout.hosts.rails(host))) marker.mark(rail);
  }
  if (traffic != nullptr) {
    for (const auto& edge : *traffic) {
      if (edge.bytes == 0) continue;
      marker.mark_routes(layout.hosts.rails(edge.from), layout.hosts.rails(edge.to));
    }
  } else {
    for (const Rails from : one_for_each_leaf(*layout.topology, members)) {
      for (const Rails to : members) marker.mark_routes(from, to);
    }
  }
  return marker.links();
}

}  // namespace weft::analysis
