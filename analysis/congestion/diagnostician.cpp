#include "analysis/congestion/diagnostician.h"

#include <algorithm>
#include <utility>

#include "analysis/congestion/harm.h"
#include "analysis/traffic/first_guess.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;

/// Over less, the jitter of reply times would drown the rates.
constexpr Milliseconds kShortestInterval = 700ms;
/// A mean over a longer gap in the sweeps says nothing about congestion.
constexpr Milliseconds kLongestGap = 30s;
/// Below this part of a link's rate, a port's traffic is left unexplained.
constexpr double kLeastUtilization = 0.001;

std::map<PortIndex, double> degraded_ports(const Topology& topology,
                                           const std::map<PortId, BytesPerSecond>& named) {
  std::map<PortIndex, double> ports;
  for (PortIndex index = 0; index < topology.port_count(); ++index) {
    const Port& port = topology.port(index);
    if (port.possible == port.rate) continue;
    const auto actual = capacity(port.rate);
    const auto possible = capacity(port.possible);
    if (actual && possible > actual) ports[index] = possible->value;
  }
  for (const auto& [id, expected] : named) {
    if (const auto port = topology.index_of(id))
      ports[*port] = ports[topology.peer(*port)] = expected.value;
  }
  return ports;
}

PortShares shares_of(const Evidence& in, TimeRange interval) {
  const auto seconds = static_cast<float>(Seconds{interval.length()}.count());
  PortShares shares{.during = interval};
  shares.entries.reserve(in.loads.size() + in.readings.size());
  for (const Tenant& tenant : in.tenants) shares.jobs.push_back({tenant.key, tenant.lookalikes});
  for (PortIndex port = 0; port < in.readings.size(); ++port) {
    const PortId id = in.graph.topology().id(port);
    auto rest = static_cast<float>(in.readings.sent[port]);
    if (std::isnan(rest)) {
      shares.entries.push_back({id, PortShares::kUnread});
      continue;
    }
    for (const JobRate& load : in.loads.on(port)) {
      if (in.readings.utilization(port) < kLeastUtilization) break;
      shares.entries.push_back(
          {id, load.job, load.basis, load.rate * seconds, load.unreported * seconds});
      rest -= load.rate;
    }
    if (rest >= 1)
      shares.entries.push_back({id, PortShares::kUnexplained, Basis::kMeasured, rest * seconds});
  }
  return shares;
}

/// Spreading every job over every shortest path would take seconds on a large fabric, so its
/// traffic is cut into no more than some number of pieces.
double grain_of(const SwitchGraph& graph, const Readings& readings) {
  constexpr double kMostPieces = 250'000;
  double sent = 0;
  for (PortIndex port = 0; port < readings.size(); ++port) {
    if (graph.owner(port) == kNoSwitch) sent += known_or(readings.sent[port], 0);
  }
  return sent / kMostPieces;
}

bool has_every_table(const SwitchGraph& graph, const Routes& routes) {
  return std::ranges::all_of(std::views::iota(SwitchIndex{}, graph.size()),
                             [&](SwitchIndex at) { return routes.contains(graph.node(at).guid); });
}

}  // namespace

Milliseconds longest_pass(const SweepSummary& sweep) {
  return std::max(kLongestGap, 3 * sweep.interval);
}

struct Diagnostician::Estimate {
  Estimate(std::vector<Traffic> guess, Paths paths, const Readings& readings)
      : adaptive(paths.adaptive()),
        turns(paths.graph(),
              [&](PortIndex port) { return waits(readings, port) || is_full(readings, port); }),
        loads(std::move(guess), paths, readings, turns) {}

  bool adaptive;
  Turns turns;
  Loads loads;
};

Diagnostician::Diagnostician(std::string fabric, bool adaptive_routing)
    : adaptive_routing_(adaptive_routing), book_(std::move(fabric)) {}

Diagnostician::~Diagnostician() = default;

Diagnostician::Estimate Diagnostician::estimate(const FabricView& view,
                                                std::span<const Tenant> tenants) {
  const auto guess = first_guess(*graph_, view.layout->hosts, readings_, tenants);
  const auto along = [&](bool adaptive) {
    return Estimate{guess,
                    adaptive ? Paths{*graph_, readings_.sent, grain_of(*graph_, readings_)}
                             : Paths{*graph_, *view.routes},
                    readings_};
  };
  Estimate usual = along(adaptive_routing_ || routing_.suspects_adaptive());
  if (adaptive_routing_ || !routing_.wants_comparison(usual.loads.misfit())) return usual;

  Estimate other = along(!usual.adaptive);
  Estimate& spread = usual.adaptive ? usual : other;
  Estimate& traced = usual.adaptive ? other : usual;
  return std::move(routing_.compare(traced.loads.misfit(), spread.loads.misfit()) ? spread
                                                                                  : traced);
}

std::optional<Pass> Diagnostician::examine(const FabricView& view, const Workload& workload,
                                           const std::map<PortId, BytesPerSecond>& degraded) {
  if (!view.last_sweep) return std::nullopt;
  const Time end = view.last_sweep->ended();
  const TimeRange interval{last_.last_sweep ? last_.last_sweep->ended() : end, end};
  if (last_.last_sweep && abs(interval.length()) < kShortestInterval) return std::nullopt;
  const FabricView before = std::exchange(last_, view);
  if (interval.length() <= 0ms || interval.length() > longest_pass(*view.last_sweep)) {
    readings_ = {};
    return std::nullopt;
  }
  if (!graph_ || &graph_->topology() != &view.topology()) {
    graph_ = std::make_unique<SwitchGraph>(view.layout->topology);
    baseline_ = std::make_unique<Baseline>();
  }
  readings_ = read_ports(before, readings_, view);

  const auto tenants = find_tenants(view.layout->hosts, interval, workload.jobs, workload.reports);
  Estimate traffic = estimate(view, tenants);
  const Jam jam{*graph_, readings_, traffic.turns};
  const auto slow_links = degraded_ports(view.topology(), degraded);
  const Evidence evidence{*view.layout,  *graph_, readings_,  tenants,
                          traffic.loads, jam,     *baseline_, slow_links};
  Findings findings = find_congestion(evidence);

  const auto unknown =
      std::ranges::count_if(readings_.lost, [](double x) { return std::isnan(x); });
  diagnosed_ = 2 * unknown < readings_.size() ? std::optional{end} : std::nullopt;
  Pass pass{interval, book_.observe(interval, findings.sightings), std::move(findings.tolls),
            shares_of(evidence, interval)};
  pass.shares.tables_held = !traffic.adaptive && before.routes == view.routes;
  baseline_->remember(std::move(traffic.loads), tenants);
  return pass;
}

EpisodeNews Diagnostician::lose_sight() {
  diagnosed_.reset();
  return book_.close_all();
}

Congestion Diagnostician::congestion() const {
  // A table that has not been read explains nothing either.
  const bool suspected = routing_.suspects_adaptive() && has_every_table(*graph_, *last_.routes);
  const AdaptiveRouting unset = suspected ? AdaptiveRouting::kSuspected : AdaptiveRouting::kOff;
  return {diagnosed_, adaptive_routing_ ? AdaptiveRouting::kOn : unset, book_.standing()};
}

}  // namespace weft::analysis
