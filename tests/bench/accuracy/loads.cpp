#include "tests/bench/accuracy/loads.h"

#include <algorithm>
#include <map>

#include "tools/sim/traffic.h"

namespace weft::accuracy {
namespace {

double peak_of(const sim::Workload& workload) {
  return std::min(1.0, workload.phases.front().demand * (1 + workload.variation));
}

sim::Traffic at_peak(const Case& drawn, bool with_culprits) {
  sim::Scenario scenario = drawn.scenario;
  for (sim::Workload& workload : scenario.workloads) {
    const bool runs = with_culprits || !drawn.culprits.contains(job_of(workload));
    workload.phases = {{sim::kStep, runs ? peak_of(workload) : 0}};
    workload.variation = 0;
    workload.start = {};
  }
  return {drawn.fabric(), std::move(scenario)};
}

/// A workload's demand on a port, as a part of the port's capacity.
struct Claim {
  std::size_t workload;
  PortIndex port;
  double part;
};

std::vector<double> sum_by_port(const std::vector<Claim>& claims, const std::vector<double>& scales,
                                std::size_t ports) {
  std::vector<double> sums(ports);
  for (const auto [workload, port, part] : claims) sums[port] += part * scales[workload];
  return sums;
}

void scale_down(const std::vector<Claim>& claims, double ceiling, std::vector<double>& scales,
                std::size_t ports) {
  const std::vector<double> sums = sum_by_port(claims, scales, ports);
  std::vector<double> fullest(scales.size(), ceiling);
  for (const Claim& claim : claims) {
    fullest[claim.workload] = std::max(fullest[claim.workload], sums[claim.port]);
  }
  for (std::size_t i = 0; i < scales.size(); ++i) scales[i] *= ceiling / fullest[i];
}

}  // namespace

std::vector<double> fit_demands(Case& drawn, double ceiling) {
  std::vector<sim::Workload>& workloads = drawn.scenario.workloads;
  const sim::Traffic traffic = at_peak(drawn, false);
  const auto capacities = traffic.capacities();
  std::vector<Claim> on_paths;
  std::vector<Claim> on_senders;
  for (const sim::Traffic::Stream& stream : traffic.streams()) {
    const double demand = peak_of(workloads[stream.workload]) * stream.full_demand;
    on_senders.push_back({stream.workload, stream.source, demand / capacities[stream.source]});
    for (const sim::Flow& flow : traffic.flows().subspan(stream.first_flow, stream.flows)) {
      if (flow.demand == 0) continue;
      for (const PortIndex port : flow.hops) {
        on_paths.push_back({stream.workload, port, flow.demand / capacities[port]});
      }
    }
  }
  std::vector<double> scales(workloads.size(), 1);
  scale_down(on_paths, ceiling, scales, capacities.size());
  scale_down(on_senders, 0.999, scales, capacities.size());
  for (std::size_t i = 0; i < workloads.size(); ++i) {
    if (scales[i] == 1) continue;
    // A peak above 1 was cut off there, and a lowered one no longer would be.
    const double uncut = workloads[i].phases.front().demand * (1 + workloads[i].variation);
    for (sim::Phase& phase : workloads[i].phases) phase.demand *= scales[i] / std::max(1.0, uncut);
  }
  return sum_by_port(on_paths, scales, capacities.size());
}

bool may_slow_somebody(const Case& drawn) {
  // These come from faults, which only playing the case puts in force.
  if (drawn.trouble >= Trouble::kUnevenRoutes && !drawn.may_hurt_only_itself()) {
    return true;
  }
  const sim::Traffic traffic = at_peak(drawn, true);
  std::map<JobId, double> surplus;  // What it gets, above 90% of what it wants.
  for (const sim::Traffic::Stream& stream : traffic.streams()) {
    const JobId job = job_of(drawn.scenario.workloads[stream.workload]);
    if (job == 0 || drawn.culprits.contains(job) != drawn.may_hurt_only_itself()) {
      continue;
    }
    double& sum = surplus[job];
    for (std::size_t i = stream.first_flow; i < stream.first_flow + stream.flows; ++i) {
      sum += traffic.shares().flow_rates[i] - 0.9 * traffic.flows()[i].demand;
    }
  }
  return std::ranges::any_of(surplus, [](const auto& job) { return job.second < 0; });
}

}  // namespace weft::accuracy
