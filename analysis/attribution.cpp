#include "analysis/attribution.h"

#include <algorithm>
#include <unordered_map>

namespace weft::analysis {
namespace {

/// Reports and counters never agree exactly, so shares are scaled to fit. But where the reports
/// exceed the counters by more than this, the traffic went some other way, and no share is true.
constexpr double kMostOverreport = 2;

struct Rail {
  PortIndex port;
  double fraction;  ///< Of its host's traffic.
};

/// No agent sees which rail a message took, so a host's traffic is split as its counters are.
std::vector<Rail> weigh_rails(std::span<const PortIndex> ports, std::span<const double> counted) {
  double total = 0;
  for (const PortIndex port : ports) total += counted[port];
  std::vector<Rail> rails;
  for (const PortIndex port : ports) {
    rails.push_back({port, total > 0 ? counted[port] / total : 1.0 / double(ports.size())});
  }
  return rails;
}

std::unordered_map<PortIndex, Volume> lay_along_routes(const JobFlows& job,
                                                       const FabricLayout& layout,
                                                       const RouteTracer& tracer,
                                                       std::span<const double> counted) {
  std::vector<std::vector<Rail>> rails;
  rails.reserve(job.hosts.size());
  for (const auto& host : job.hosts)
    rails.push_back(weigh_rails(layout.hosts.rails(host), counted));

  std::unordered_map<PortIndex, Volume> on_port;
  std::vector<PortIndex> hops;
  for (const HostFlow& flow : job.flows) {
    const auto& from = rails[flow.from];
    const auto& to = rails[flow.to];
    if (to.empty()) continue;
    for (std::size_t rail = 0; rail < from.size(); ++rail) {
      if (from[rail].fraction == 0) continue;
      // A route that breaks off still loads the ports before the break.
      tracer.trace(from[rail].port, to[rail % to.size()].port, hops);
      for (const PortIndex hop : hops) on_port[hop].add(flow.volume, from[rail].fraction);
    }
  }
  return on_port;
}

/// On entry each share holds the job's bytes in the compared window.
void settle_shares(PortUse& use, double counted) {
  double reported = 0;
  for (const JobLoad& load : use.jobs) reported += *load.share;
  const bool borne_out = counted > 0 && reported <= counted * kMostOverreport;
  const double whole = std::max(counted, reported);
  for (JobLoad& load : use.jobs) {
    load.share = borne_out && *load.share > 0 ? std::optional{*load.share / whole} : std::nullopt;
  }
  if (borne_out) use.unexplained = 1 - reported / whole;
  std::ranges::stable_sort(use.jobs, std::greater{}, &JobLoad::bytes);
}

}  // namespace

Attribution attribute(const FabricLayout& layout, const Routes& routes,
                      std::span<const JobFlows> jobs, std::span<const double> counted) {
  const RouteTracer tracer{*layout.topology, routes};
  Attribution result{.jobs = {}, .ports = std::vector<PortUse>(counted.size())};
  for (const JobFlows& job : jobs) {
    const auto index = static_cast<std::uint32_t>(result.jobs.size());
    result.jobs.push_back(job.job);
    for (const auto& [port, volume] : lay_along_routes(job, layout, tracer, counted)) {
      const Basis basis = volume.modelled > volume.recent / 2 ? Basis::kModelled : Basis::kMeasured;
      result.ports[port].jobs.push_back({index, basis, volume.recent, volume.compared});
    }
  }
  for (PortIndex port = 0; port < counted.size(); ++port) {
    settle_shares(result.ports[port], counted[port]);
  }
  return result;
}

std::set<JobKey> jobs_on_link(const Attribution& attribution, const Topology& topology,
                              PortIndex port) {
  std::set<JobKey> jobs;
  for (const PortIndex end : {port, topology.peer(port)}) {
    for (const JobLoad& load : attribution.ports[end].jobs) jobs.insert(attribution.jobs[load.job]);
  }
  return jobs;
}

}  // namespace weft::analysis
