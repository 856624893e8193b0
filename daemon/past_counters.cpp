#include "daemon/past_counters.h"

#include "storage/block_reader.h"
#include "storage/counter_store.h"
#include "storage/partitions.h"

namespace weft::daemon {
namespace {

using storage::Connection;

std::vector<PortState>& fresh_ports(FabricView& view) {
  auto ports = std::make_shared<std::vector<PortState>>(view.topology().port_count());
  view.ports = ports;
  return *ports;
}

PortRates mean_rates(const Rollup& rollup, TimeRange window, const PortScale& scale) {
  const auto mean = [&](Metric metric) -> std::optional<double> {
    const auto rate = rollup.rate(metric.counters, window);
    const auto value = rate ? in_metric(*rate, metric, scale) : std::nullopt;
    return value ? std::optional{value->mean} : std::nullopt;
  };
  PortRates rates{.utilization = mean(kUtilization), .stall = mean(kStall)};
  if (const auto xmit = mean(rate_of(Counter::kXmitData))) rates.xmit = {*xmit};
  if (const auto rcv = mean(rate_of(Counter::kRcvData))) rates.rcv = {*rcv};
  return rates;
}

}  // namespace

std::vector<double> replay_samples(Connection& sql, FabricView& view,
                                   std::span<const SweepSummary> sweeps, TimeRange compared) {
  std::vector<PortState>& ports = fresh_ports(view);
  std::vector<double> counted(ports.size());
  if (sweeps.empty()) return counted;

  view.last_sweep = sweeps.back();
  const auto replay = [&](std::span<const PortSample> samples) {
    const auto index = view.topology().index_of(samples[0].port);
    if (!index) return;
    PortState& state = ports[*index];
    const PortSample* before = state.last ? &*state.last : nullptr;
    for (const PortSample& sample : samples) {
      if (before != nullptr && sample.at >= view.last_sweep->started) {
        state.rates = rates_between(*before, sample, view.layout->scales[*index]);
      }
      if (before != nullptr && sample.at > compared.from && sample.at <= compared.to) {
        counted[*index] += increase(*before, sample, Counter::kXmitData).value_or(0);
      }
      before = &sample;
    }
    state.last = samples.back();
  };
  // An outage of days may lie between two of the sweeps.
  TimeRange run{sweeps[0].started, sweeps[0].ended()};
  for (const SweepSummary& sweep : sweeps) {
    if (sweep.started > run.to + std::chrono::minutes{1}) {
      storage::read_fabric_samples(sql, view.name, run, replay);
      run.from = sweep.started;
    }
    run.to = std::max(run.to, sweep.ended());
  }
  storage::read_fabric_samples(sql, view.name, run, replay);
  return counted;
}

std::vector<double> replay_rollups(Connection& sql, FabricView& view, Resolution resolution,
                                   Time at, TimeRange compared) {
  constexpr CounterMask kWanted =
      mask_of(Counter::kXmitData) | mask_of(Counter::kRcvData) | mask_of(Counter::kXmitWait);
  std::vector<PortState>& ports = fresh_ports(view);
  std::vector<double> counted(ports.size());
  const Time start = window_at(at, resolution).from;
  SweepSummary whole{.started = start, .interval = window_length(resolution)};
  storage::BlockReader{sql, view.name}.read_rollups(
      resolution, {start, start}, kWanted,
      [&](PortId port, TimeRange window, const Rollup& rollup) {
        const auto index = view.topology().index_of(port);
        if (!index) return;
        const PortRates rates = mean_rates(rollup, window, view.layout->scales[*index]);
        ports[*index].rates = rates;
        counted[*index] =
            rates.xmit.value_or(BytesPerSecond{}).value * Seconds{compared.length()}.count();
        ++whole.ports;
      });
  view.resolution = window_length(resolution);
  if (whole.ports > 0) view.last_sweep = whole;
  return counted;
}

FabricView with_counters(Connection& sql, FabricView view, Time at) {
  const auto finest = storage::horizons(sql).finest_at(at);
  if (finest == Resolution::kRaw) {
    replay_samples(sql, view, storage::sweeps_leading_to(sql, view.name, {at, at}), {});
  } else if (finest) {
    replay_rollups(sql, view, *finest, at, {});
  }
  return view;
}

}  // namespace weft::daemon
