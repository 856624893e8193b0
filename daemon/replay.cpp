#include "daemon/replay.h"

#include "analysis/attribution.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/report_store.h"

namespace weft::daemon {
namespace {

using storage::Connection;

/// Fills in the view's ports from the samples of `sweeps`, and returns the bytes that each port
/// sent during `compared`.
std::vector<double> replay_samples(Connection& sql, FabricView& view,
                                   std::span<const SweepSummary> sweeps, TimeRange compared) {
  const Topology& topology = view.topology();
  auto ports = std::make_shared<std::vector<PortState>>(topology.port_count());
  view.ports = ports;
  std::vector<double> counted(topology.port_count());
  if (sweeps.empty()) return counted;

  view.last_sweep = sweeps.back();
  const TimeRange range{sweeps.front().started, sweeps.back().ended()};
  storage::read_fabric_samples(sql, view.name, range, [&](std::span<const PortSample> series) {
    const auto index = topology.index_of(series[0].port);
    if (!index) return;
    PortState& state = (*ports)[*index];
    for (const PortSample& sample : series) {
      if (state.last && sample.at >= view.last_sweep->started) {
        state.rates = rates_between(*state.last, sample, view.layout->scales[*index]);
      }
      if (state.last && sample.at > compared.from && sample.at <= compared.to) {
        counted[*index] += increase(*state.last, sample, Counter::kXmitData).value_or(0);
      }
      state.last = sample;
    }
  });
  return counted;
}

FabricView with_jobs(Connection& sql, FabricView view, Time at) {
  const TimeRange recent{at - analysis::kRecent, at};
  const auto sweeps = storage::sweeps_leading_to(sql, view.name, recent);
  std::vector<Time> sweep_ends;
  sweep_ends.reserve(sweeps.size());
  for (const SweepSummary& sweep : sweeps) sweep_ends.push_back(sweep.ended());
  std::vector<analysis::SharedReport> reports;
  for (NodeReport& report : storage::reports_during(sql, recent)) {
    reports.push_back(std::make_shared<const NodeReport>(std::move(report)));
  }
  const auto windows = analysis::choose_windows(at, sweep_ends, reports);
  const auto counted = replay_samples(sql, view, sweeps, windows.compared);
  view.attribution = std::make_shared<const Attribution>(analysis::attribute(
      *view.layout, *view.routes, analysis::job_flows(reports, windows), counted));
  return view;
}

/// The topology and routes of a moment, with no counters yet.
std::optional<FabricTracker> structure_at(Connection& sql, const std::string& fabric, Time at,
                                          std::shared_ptr<const Naming> naming) {
  const auto discovery = storage::topology_at(sql, fabric, at);
  if (!discovery) return std::nullopt;
  FabricTracker tracker{fabric, std::move(naming)};
  tracker.apply(*discovery, at);
  for (const RoutesRecord& record : storage::routes_at(sql, fabric, at)) tracker.apply(record, at);
  return tracker;
}

FabricView with_counters(Connection& sql, FabricView view, Time at) {
  replay_samples(sql, view, storage::sweeps_leading_to(sql, view.name, {at, at}), {});
  return view;
}

}  // namespace

std::optional<FabricView> view_at(Connection& sql, const std::string& fabric, Time at,
                                  web::Detail detail, std::shared_ptr<const Naming> naming) {
  const auto tracker = structure_at(sql, fabric, at, std::move(naming));
  if (!tracker) return std::nullopt;
  return detail == web::Detail::kCounters ? with_counters(sql, tracker->view(), at)
                                          : with_jobs(sql, tracker->view(), at);
}

void restore(storage::Database& database, LiveState& live, Time now) {
  database.transact([&](Connection& sql) {
    for (const std::string& fabric : storage::fabric_names(sql)) {
      // The latest of everything, even if the collector's clock is ahead.
      auto tracker = structure_at(sql, fabric, kLatestTime, live.naming());
      if (!tracker) continue;
      tracker->resume(with_counters(sql, tracker->view(), kLatestTime));
      live.adopt(std::move(*tracker));
    }
    for (NodeReport& report : storage::reports_during(sql, {now - analysis::kRecent, now})) {
      live.apply(std::move(report), now);
    }
  });
}

}  // namespace weft::daemon
