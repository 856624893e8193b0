#include "analysis/report/path_evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/wording.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

/// Tables that change this close together are one piece of the subnet manager's work.
constexpr auto kOneReroute = 10s;
/// A larger job's paths are sampled.
constexpr std::size_t kMostPaths = 1 << 17;

struct Path {
  PortIndex from;
  PortIndex to;
  double weight;
  std::optional<std::uint64_t> digest;  ///< Of its hops, when it last led anywhere.
};

std::vector<Path> paths_of(const Job& job, const HostDirectory& hosts,
                           const std::optional<HostMatrix>& traffic) {
  using Rails = std::span<const PortIndex>;
  std::vector<Path> paths;
  const auto join = [&](Rails from, Rails to, double weight) {
    if (to.empty() || from.data() == to.data()) return;
    for (std::size_t rail = 0; rail < from.size(); ++rail) {
      paths.push_back(
          {from[rail], to[rail % to.size()], weight / static_cast<double>(from.size())});
    }
  };
  if (traffic) {
    for (const auto& edge : *traffic) {
      join(hosts.rails(edge.from), hosts.rails(edge.to), static_cast<double>(edge.bytes));
    }
    return paths;
  }
  std::vector<Rails> all;
  std::size_t rails = 0;
  for (const std::string& host : job.hosts) rails += all.emplace_back(hosts.rails(host)).size();
  const std::size_t stride = 1 + rails * all.size() / kMostPaths;
  for (std::size_t from = 0; from < all.size(); ++from) {
    for (std::size_t to = from % stride; to < all.size(); to += stride) join(all[from], all[to], 1);
  }
  return paths;
}

/// Follows the paths through each set of tables, and remembers where they have been.
class PathWatch {
 public:
  PathWatch(const Topology& topology, std::vector<Path> paths)
      : topology_(topology), paths_(std::move(paths)), crossed_(topology.port_count()) {}

  /// The fraction of the paths, by weight, that has moved since the last call.
  double follow(const Routes& routes) {
    const RouteTracer tracer{topology_, routes};
    std::vector<PortIndex> hops;
    double moved = 0;
    double all = 0;
    for (Path& path : paths_) {
      const TraceOutcome outcome = tracer.trace(path.from, path.to, hops);
      all += path.weight;
      if (outcome == TraceOutcome::kTableUnknown) continue;
      std::uint64_t digest = 0;
      for (const PortIndex hop : hops) {
        digest = (digest + hop + 1) * 0x9e37'79b9'7f4a'7c15;
        cross(hop);
      }
      if (path.digest.value_or(digest) != digest) moved += path.weight;
      path.digest = digest;
    }
    return moved > 0 ? moved / all : 0;
  }

  void cross(PortIndex port) { crossed_[port] = crossed_[topology_.peer(port)] = true; }

  /// A port, or with port 0 any of a node's.
  bool has_crossed(PortId place) const {
    const auto node = topology_.index_of(place.guid);
    if (!node) return false;
    for (PortIndex port = topology_.first_port(*node);
         const Port& each : topology_.nodes()[*node].ports) {
      if (crossed_[port++] && (place.port == 0 || place.port == each.number)) return true;
    }
    return false;
  }

 private:
  const Topology& topology_;
  std::vector<Path> paths_;
  std::vector<bool> crossed_;  ///< By PortIndex, at both ends.
};

bool hinders_traffic(EventKind kind) {
  using enum EventKind;
  constexpr std::array kKinds{kLinkDown,   kLinkFlapping, kLinkDegraded, kPortErrors,
                              kSwitchDown, kHostRebooted, kRouteLoop,    kRouteDeadEnd};
  return std::ranges::find(kKinds, kind) != kKinds.end();
}

std::vector<Evidence> follow_reroutes(const FabricFile& fabric, PathWatch& watch, bool by_bytes) {
  std::vector<std::pair<double, Evidence>> reroutes;
  Routes routes = fabric.routes;
  const auto& changes = fabric.later_routes;
  for (auto change = changes.begin(); change != changes.end();) {
    Evidence item{.kind = Evidence::Kind::kReroute, .fabric = fabric.name, .from = change->at};
    const auto is_first_reading = [&] {
      return change->tables.empty() || !routes.contains(change->tables.front()->switch_guid);
    };
    const bool first_readings = is_first_reading();
    bool matters = first_readings;
    for (; change != changes.end() && change->at < item.from + kOneReroute &&
           is_first_reading() == first_readings;
         ++change) {
      item.to = change->at;
      for (const SharedTable& table : change->tables) {
        matters |= watch.has_crossed({table->switch_guid});
        routes[table->switch_guid] = table;
      }
    }
    const double moved = matters ? watch.follow(routes) : 0;
    if (moved == 0) continue;
    item.message =
        fmt::format("New forwarding tables moved {} of {}.", percent(moved),
                    by_bytes ? "its MPI traffic to other paths" : "the paths between its hosts");
    reroutes.emplace_back(moved, std::move(item));
  }
  std::ranges::stable_sort(reroutes, std::greater{}, [](const auto& each) { return each.first; });
  std::vector<Evidence> evidence;
  evidence.reserve(reroutes.size());
  for (auto& [moved, item] : reroutes) evidence.push_back(std::move(item));
  return evidence;
}

}  // namespace

std::vector<Evidence> path_evidence(const JobFile& file, const FabricFile& fabric,
                                    const std::optional<HostMatrix>& traffic) {
  const HostDirectory& hosts = fabric.layout->hosts;
  PathWatch watch{*fabric.layout->topology, paths_of(file.job, hosts, traffic)};
  for (const std::string& host : file.job.hosts) {
    for (const PortIndex rail : hosts.rails(host)) watch.cross(rail);
  }
  watch.follow(fabric.routes);
  std::vector<Evidence> evidence = follow_reroutes(fabric, watch, traffic.has_value());

  std::vector<const Event*> faults;
  for (const Event& event : fabric.events) {
    if (!hinders_traffic(event.kind)) continue;
    if (watch.has_crossed(event.subject) || (event.port && watch.has_crossed(*event.port))) {
      faults.push_back(&event);
    }
  }
  std::ranges::stable_sort(faults, std::greater{}, &Event::severity);
  for (const Event* event : faults) {
    std::optional<Time> to = event->ended ? event->ended : file.job.end;
    if (to) to = std::clamp(*to, file.job.start, file.until());
    evidence.push_back({.kind = Evidence::Kind::kFault,
                        .fabric = fabric.name,
                        .from = std::max(event->at, file.job.start),
                        .to = to,
                        .port = event->port,
                        .message = event->message});
  }
  return evidence;
}

}  // namespace weft::analysis
