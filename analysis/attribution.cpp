#include "analysis/attribution.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/traffic/paths.h"
#include "analysis/traffic/rails.h"

namespace weft::analysis {
namespace {

/// Reports and counters never agree exactly, so shares are scaled to fit. But where the reports
/// exceed the counters by more than this, the traffic went some other way, and no share is true.
constexpr double kMostOverreport = 2;

/// Lays one job after another along the forwarding tables.
class Layer {
 public:
  Layer(const FabricLayout& layout, const Routes& routes, std::span<const double> counted)
      : layout_(layout),
        counted_(counted),
        graph_(layout.topology),
        paths_(graph_, routes),
        loads_(counted.size()) {}

  std::unordered_map<PortIndex, Volume> lay(const JobFlows& job) {
    const RailSplit rails{job, layout_.hosts, counted_};
    std::unordered_map<PortIndex, Volume> on_port;
    for (const auto part : {&Volume::recent, &Volume::compared, &Volume::modelled}) {
      paths_.lay(rails.split([part](const Volume& volume) { return volume.*part; }), loads_);
      for (const PortIndex port : loads_.touched()) on_port[port].*part = loads_[port];
      loads_.clear();
    }
    return on_port;
  }

 private:
  const FabricLayout& layout_;
  std::span<const double> counted_;
  SwitchGraph graph_;
  Paths paths_;
  SparseSums loads_;
};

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
  Layer layer{layout, routes, counted};
  Attribution result{.jobs = {}, .ports = std::vector<PortUse>(counted.size())};
  for (const JobFlows& job : jobs) {
    const auto index = static_cast<std::uint32_t>(result.jobs.size());
    result.jobs.push_back(job.job);
    for (const auto& [port, volume] : layer.lay(job)) {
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
