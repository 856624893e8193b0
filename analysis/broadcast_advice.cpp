#include "analysis/broadcast_advice.h"

#include <algorithm>
#include <map>

#include "analysis/broadcast_cost.h"

namespace weft::analysis {
namespace {

using Measurements = std::map<BroadcastMethod, std::vector<SizedTime>>;

/// Whether the algorithm could run, and would not merely be a simpler one under another name.
bool is_worth_modelling(BroadcastAlgorithm algorithm, RankLayout layout, bool on_gpus) {
  using enum BroadcastAlgorithm;
  if (algorithm == kLibrary || (uses_nccl(algorithm) && !on_gpus)) return false;
  if (algorithm == kTopologyChain) return layout.crossings >= layout.hosts;
  if (algorithm == kTwoLevel || algorithm == kTwoLevelNccl)
    return layout.hosts > 1 && layout.hosts < layout.ranks;
  return true;
}

/// With no points for the usual methods of the algorithms that the sweep left out.
Measurements by_method(const BroadcastSweep& sweep, RankLayout layout) {
  Measurements methods;
  for (const auto& [method, bytes, time] : sweep.timings)
    methods[method].push_back({static_cast<double>(bytes), time.count()});
  for (const std::string_view name : kBroadcastAlgorithms) {
    const BroadcastAlgorithm algorithm = parse_broadcast_algorithm(name).value();
    const bool was_run = std::ranges::any_of(
        sweep.timings, [&](const auto& timing) { return timing.method.algorithm == algorithm; });
    if (was_run || !is_worth_modelling(algorithm, layout, sweep.on_gpus)) continue;
    for (const BroadcastMethod& method : variants_of(algorithm, kUsualChunks, kUsualRadixes))
      methods.try_emplace(method);
  }
  return methods;
}

double typical_error(const BroadcastForecast& forecast) {
  return forecast.error ? forecast.error->typical : 0;
}

}  // namespace

std::vector<BroadcastForecast> rank_broadcasts(std::span<const BroadcastLoad> loads,
                                               RankLayout layout, const BroadcastSweep& sweep) {
  const BroadcastCost cost{sweep};
  std::vector<BroadcastForecast> forecasts;
  for (const auto& [method, points] : by_method(sweep, layout)) {
    BroadcastForecast forecast{.method = method, .error = cost.error()};
    std::optional<TimeCurve> curve;
    if (!points.empty()) {
      curve.emplace(points);
      forecast.error = leave_one_out_error(points);
      forecast.basis = layout == sweep.layout ? Basis::kMeasured : Basis::kEstimated;
    }
    for (const BroadcastLoad& load : loads) {
      double seconds = cost.seconds(method, layout, load.mean_bytes);
      if (curve) {
        // The model only says how the time changes from the sweep's layout and sizes to the job's.
        const auto [least, most] = std::ranges::minmax(points, {}, &SizedTime::bytes);
        const double nearest = std::clamp(load.mean_bytes, least.bytes, most.bytes);
        const double at_sweep = cost.seconds(method, sweep.layout, nearest);
        seconds = curve->seconds(nearest) * (at_sweep > 0 ? seconds / at_sweep : 1);
        if (load.mean_bytes > most.bytes) forecast.basis = Basis::kEstimated;
      }
      forecast.seconds.push_back(seconds);
      forecast.total_seconds += seconds * load.count;
    }
    forecasts.push_back(std::move(forecast));
  }
  std::ranges::stable_sort(forecasts, {}, &BroadcastForecast::total_seconds);
  return forecasts;
}

BroadcastMethod choose_broadcast(std::span<const BroadcastForecast> forecasts, std::size_t load,
                                 const std::function<bool(const BroadcastMethod&)>& allowed) {
  const auto order = [load](const BroadcastForecast& forecast) {
    return std::pair{forecast.basis == Basis::kModelled, forecast.seconds.at(load)};
  };
  const BroadcastForecast* library = nullptr;
  const BroadcastForecast* best = nullptr;
  for (const BroadcastForecast& forecast : forecasts) {
    if (forecast.method.algorithm == BroadcastAlgorithm::kLibrary) {
      library = &forecast;
    } else if (allowed(forecast.method) && (best == nullptr || order(forecast) < order(*best))) {
      best = &forecast;
    }
  }
  const bool wins = best != nullptr &&
                    (library == nullptr ||
                     best->seconds[load] * (1 + typical_error(*best) + typical_error(*library)) <
                         library->seconds[load]);
  return wins ? best->method : BroadcastMethod{};
}

}  // namespace weft::analysis
