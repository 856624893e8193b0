#include "daemon/report_desk.h"

#include <algorithm>

#include "analysis/report/comparison.h"
#include "analysis/report/job_report.h"
#include "analysis/veiled_file.h"
#include "daemon/job_queries.h"
#include "runtime/clock.h"
#include "storage/congestion_store.h"
#include "storage/event_store.h"
#include "storage/fabric_store.h"
#include "storage/partitions.h"
#include "storage/report_store.h"
#include "storage/route_changes.h"

namespace weft::daemon {
namespace {

using analysis::FabricFile;
using analysis::JobFile;
using storage::Connection;

constexpr std::uint32_t kMostEpisodes = 500;
constexpr std::uint32_t kMostEvents = 20'000;
constexpr std::size_t kMostTables = 5000;

std::size_t hosts_on(const FabricLayout& layout, const Job& job) {
  return static_cast<std::size_t>(std::ranges::count_if(
      job.hosts, [&](const std::string& host) { return !layout.hosts.rails(host).empty(); }));
}

/// Empty if none of the job's hosts was on it.
std::optional<FabricFile> read_fabric(Connection& sql, PastStructures& past,
                                      const std::string& name, const JobFile& file,
                                      const std::shared_ptr<const Naming>& naming) {
  const TimeRange life{file.job.start, file.until()};
  FabricFile fabric{name};
  if (const auto view = past.view_at(sql, name, life.from, naming)) {
    fabric.layout = view->layout;
    fabric.routes = *view->routes;
  } else {
    // The job is older than Weft's knowledge of the fabric, which begins with the first tables.
    const auto first = storage::route_changes(sql, name, life, 1);
    if (!first.empty()) fabric.layout = past.layout_at(sql, name, first.front().at, naming);
    if (!fabric.layout) fabric.layout = past.layout_at(sql, name, life.to, naming);
  }
  if (!fabric.layout || hosts_on(*fabric.layout, file.job) == 0) return std::nullopt;
  fabric.later_routes = storage::route_changes(sql, name, life, kMostTables);
  fabric.events =
      storage::search_events(sql, {.during = life, .fabric = name, .limit = kMostEvents});
  return fabric;
}

/// Once the samples are gone, a rollup's minute or hour holds other traffic beside a short job's.
bool can_single_out(const Horizons& horizons, const JobFile& file) {
  constexpr double kLeastPart = 0.9;
  const auto finest = horizons.finest_at(file.job.start);
  if (!finest || finest == Resolution::kRaw) return finest.has_value();
  const TimeRange read{window_at(file.job.start, *finest).from,
                       window_at(file.until() - Milliseconds{1}, *finest).to};
  return file.life() >= kLeastPart * read.length();
}

void read_rails(web::HistorySource& history, const JobFile& file, FabricFile& fabric) try {
  const web::Ranking ports = history.top({fabric.name,
                                          web::HostsScope{file.job.hosts},
                                          *parse_metric("xmit_bytes_per_second"),
                                          {file.job.start, file.until()}},
                                         {.limit = fabric.layout->topology->port_count()});
  for (const web::Ranking::Row& row : ports.rows) {
    fabric.rails[{row.guid.value(), row.port.value()}] = {
        row.summary.total(), std::min(1.0, row.summary.covered_seconds() / file.life().count())};
  }
} catch (const web::HttpError&) {
  // Its hosts have left the fabric, or the range is too large. The rest of the report stands.
  fabric.rails.clear();
}

}  // namespace

JobReport ReportDesk::report(const JobSelector& selector, JobVeil* veil) {
  flush_if_possible(diagnosis_);
  JobFile file = database_.transact([&](Connection& sql) {
    const auto [serial, job] = require_job(sql, selector);
    JobFile found{.job = job,
                  .now = now(),
                  .tolls = storage::job_tolls(sql, serial),
                  .episodes = storage::search_episodes(
                      sql, {.job = serial, .worst_first = true, .limit = kMostEpisodes}),
                  .totals = storage::job_totals(sql, serial)};
    for (const std::string& name : storage::fabric_names(sql)) {
      if (auto fabric = read_fabric(sql, past_, name, found, live_.naming())) {
        found.fabrics.push_back(std::move(*fabric));
      }
    }
    return found;
  });
  std::ranges::stable_sort(file.fabrics, std::greater{}, [&](const FabricFile& fabric) {
    return hosts_on(*fabric.layout, file.job);
  });
  if (file.life() > Seconds{} && can_single_out(database_.transact(storage::horizons), file)) {
    for (FabricFile& fabric : file.fabrics) read_rails(history_, file, fabric);
  }
  if (veil != nullptr) analysis::hide_other_jobs(file, *veil);
  return analysis::write_report(file, [&](const JobKey& key) -> std::optional<Job> {
    if (veil != nullptr && !veil->shows(key)) return std::nullopt;
    return database_.transact([&](Connection& sql) {
      auto found = storage::find_job(sql, {key.id, key.cluster, key.attempt});
      return found ? std::optional{std::move(found->job)} : std::nullopt;
    });
  });
}

Comparison ReportDesk::compare(const JobReport& a, const JobReport& b) {
  return analysis::compare_runs(a, b);
}

}  // namespace weft::daemon
