#include "daemon/replay.h"

#include "analysis/attribution.h"
#include "daemon/past_counters.h"
#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/partitions.h"
#include "storage/report_store.h"

namespace weft::daemon {
namespace {

using storage::Connection;

/// Where the reports have expired, each job's sums stand in, as if its traffic had been even.
std::vector<analysis::SharedReport> reports_of(Connection& sql, TimeRange range, bool expired) {
  std::vector<analysis::SharedReport> shared;
  const auto add = [&](std::vector<NodeReport> reports) {
    for (NodeReport& report : reports) {
      shared.push_back(std::make_shared<const NodeReport>(std::move(report)));
    }
  };
  if (!expired) {
    add(storage::reports_during(sql, range));
    return shared;
  }
  for (const storage::StoredJob& job : storage::jobs_during(sql, range)) {
    add(storage::job_totals(sql, job.serial));
  }
  return shared;
}

FabricView with_jobs(Connection& sql, FabricView view, Time at) {
  const TimeRange recent{at - analysis::kRecent, at};
  const bool reports_expired = at < storage::horizon(sql, StorageTier::kReports);
  const auto reports = reports_of(sql, recent, reports_expired);
  const auto finest = storage::horizons(sql).finest_at(at);
  analysis::Windows windows{recent, recent};
  std::vector<double> counted(view.topology().port_count());
  if (finest == Resolution::kRaw) {
    const auto sweeps = storage::sweeps_leading_to(sql, view.name, recent);
    std::vector<Time> sweep_ends;
    sweep_ends.reserve(sweeps.size());
    for (const SweepSummary& sweep : sweeps) sweep_ends.push_back(sweep.ended());
    windows = analysis::choose_windows(at, sweep_ends, reports);
    counted = replay_samples(sql, view, sweeps, windows.compared);
  } else if (finest) {
    counted = replay_rollups(sql, view, *finest, at, windows.compared);
  }
  Attribution attribution = analysis::attribute(*view.layout, *view.routes,
                                                analysis::job_flows(reports, windows), counted);
  if (reports_expired || finest != Resolution::kRaw) {
    for (PortUse& port : attribution.ports) {
      for (JobLoad& load : port.jobs) load.basis = Basis::kEstimated;
    }
  }
  view.attribution = std::make_shared<const Attribution>(std::move(attribution));
  return view;
}

}  // namespace

std::optional<FabricView> view_at(Connection& sql, PastStructures& structures,
                                  const std::string& fabric, Time at, web::Detail detail,
                                  const std::shared_ptr<const Naming>& naming) {
  auto view = structures.view_at(sql, fabric, at, naming);
  if (!view || detail == web::Detail::kStructure) return view;
  return detail == web::Detail::kCounters ? with_counters(sql, std::move(*view), at)
                                          : with_jobs(sql, std::move(*view), at);
}

void restore(storage::Database& database, LiveState& live, Time now) {
  database.transact([&](Connection& sql) {
    for (const std::string& fabric : storage::fabric_names(sql)) {
      // The latest of everything, even if the collector's clock is ahead.
      const auto view = PastStructures{}.view_at(sql, fabric, kLatestTime, live.naming());
      if (view) live.adopt({with_counters(sql, *view, kLatestTime), live.naming()});
    }
    for (NodeReport& report : storage::reports_during(sql, {now - analysis::kRecent, now})) {
      live.apply(std::move(report), now);
    }
  });
}

}  // namespace weft::daemon
