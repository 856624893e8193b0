#include "analysis/impact.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/attribution.h"
#include "model/job_search.h"

namespace weft::analysis {
namespace {

/// The ports of adapters that the switches in `queue` reach by the links that `follow` allows.
/// `seen` is by NodeIndex. Adapters do not forward, so the walk ends at them.
template <typename Follow>
std::vector<PortIndex> adapters_reached(const Topology& topology, std::vector<NodeIndex> queue,
                                        std::vector<bool>& seen, Follow follow) {
  std::vector<PortIndex> adapters;
  while (!queue.empty()) {
    const NodeIndex node = queue.back();
    queue.pop_back();
    if (seen[node] || topology.nodes()[node].kind != NodeKind::kSwitch) continue;
    seen[node] = true;
    for (PortIndex i = 0; i < topology.nodes()[node].ports.size(); ++i) {
      const PortIndex port = topology.first_port(node) + i;
      if (!follow(port)) continue;
      queue.push_back(topology.owner(topology.peer(port)));
      if (topology.nodes()[queue.back()].kind == NodeKind::kAdapter)
        adapters.push_back(topology.peer(port));
    }
  }
  return adapters;
}

std::set<PortIndex> still_connected(const Topology& topology, const std::set<PortIndex>& lost) {
  std::vector<bool> seen(topology.nodes().size());
  std::vector<PortIndex> largest;
  for (NodeIndex node = 0; node < seen.size(); ++node) {
    auto piece = adapters_reached(topology, {node}, seen,
                                  [&](PortIndex port) { return !lost.contains(port); });
    if (piece.size() > largest.size()) largest = std::move(piece);
  }
  // Adapters that are cabled back to back need no switch.
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    const auto is_adapter = [&](PortIndex end) {
      return topology.node_of(end).kind == NodeKind::kAdapter;
    };
    if (is_adapter(port) && is_adapter(topology.peer(port)) && !lost.contains(port))
      largest.push_back(port);
  }
  return {largest.begin(), largest.end()};
}

/// The adapters under the switches that lose a way up or across.
std::set<PortIndex> below(const FabricLayout& layout, const std::set<PortIndex>& lost) {
  const Topology& topology = *layout.topology;
  const auto tier = [&](PortIndex port) { return layout.tiers[topology.owner(port)]; };
  std::vector<NodeIndex> poorer;
  for (const PortIndex port : lost) {
    const PortIndex far = topology.peer(port);
    if (tier(far) >= tier(port) && topology.owner(far) != topology.owner(port))
      poorer.push_back(topology.owner(port));
  }
  std::vector<bool> seen(topology.nodes().size());
  const auto adapters = adapters_reached(topology, poorer, seen, [&](PortIndex port) {
    return tier(topology.peer(port)) < tier(port);
  });
  return {adapters.begin(), adapters.end()};
}

std::vector<HurtJob> hurt_jobs(const FabricView& view, const std::set<PortIndex>& lost,
                               const std::map<std::string, Effect>& on_hosts,
                               std::span<const Job> running) {
  std::set<JobKey> crossing;
  for (const PortIndex port : lost)
    crossing.merge(jobs_on_link(*view.attribution, view.topology(), port));
  std::vector<HurtJob> hurt;
  for (const Job& job : running) {
    std::set<Effect> effects;
    for (const std::string& host : job.hosts) {
      if (const auto found = on_hosts.find(host_key(host)); found != on_hosts.end())
        effects.insert(found->second);
    }
    const JobSelector same{job.key.id, job.key.cluster, job.key.attempt};
    if (std::ranges::any_of(crossing, [&](const JobKey& key) { return same.fits(key); }))
      effects.insert(Effect::kRerouted);
    if (!effects.empty()) hurt.push_back({job, *effects.begin()});
  }
  std::ranges::stable_sort(hurt, {}, &HurtJob::effect);
  return hurt;
}

}  // namespace

Impact impact_of(const FabricView& view, std::span<const PortIndex> ports,
                 std::span<const Job> running) {
  const Topology& topology = view.topology();
  std::set<PortIndex> lost;
  for (const PortIndex port : ports) lost.insert({port, topology.peer(port)});
  const auto connected = still_connected(topology, lost);
  const auto poorer = below(*view.layout, lost);

  Impact impact;
  std::map<std::string, Effect> on_hosts;
  for (const auto& [key, host] : view.layout->hosts.all()) {
    const auto kept =
        std::ranges::count_if(host.rails, [&](PortIndex rail) { return connected.contains(rail); });
    if (kept < std::ssize(host.rails)) {
      (kept == 0 ? impact.cut_off : impact.lose_rail).push_back(host.name);
      on_hosts[key] = kept == 0 ? Effect::kCutOff : Effect::kLoseRail;
    } else if (std::ranges::any_of(host.rails,
                                   [&](PortIndex rail) { return poorer.contains(rail); })) {
      impact.lose_bandwidth.push_back(host.name);
      on_hosts[key] = Effect::kLoseBandwidth;
    }
  }
  impact.jobs = hurt_jobs(view, lost, on_hosts, running);
  return impact;
}

}  // namespace weft::analysis
