#include "daemon/summarizer.h"

#include <algorithm>
#include <set>

#include "analysis/footprint.h"
#include "analysis/traffic_matrix.h"
#include "daemon/job_traffic.h"
#include "model/report_traffic.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/fabric_store.h"
#include "storage/report_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using storage::Connection;

constexpr std::size_t kJobsAtOnce = 32;
constexpr Milliseconds kFreeWork = 1s;
constexpr int kRestPerWork = 9;
/// With more pairs than this, every host is taken to send to every other.
constexpr std::size_t kMostPairs = 1 << 17;
/// Jobs that ended within so long of each other share one reading of the routes.
constexpr auto kSameRoutes = 1min;
/// A report that was being committed as the job ended leaves no note.
constexpr auto kSettling = 30s;
constexpr auto kAfterFailure = 1h;

std::optional<JobSummary::Mpi> mpi_of(const MpiProfile& profile) {
  if (profile.ranks == 0) return std::nullopt;
  JobSummary::Mpi mpi{.ranks = profile.ranks};
  for (const CallTotals& call : profile.calls) {
    mpi.calls += call.count;
    mpi.bytes += call.bytes;
    mpi.time += call.time;
  }
  const auto top = std::ranges::max_element(profile.calls, {}, &CallTotals::time);
  if (top != profile.calls.end()) mpi.top_call = top->function;
  return mpi;
}

/// Of the least direct edge.
Basis basis_of(std::span<const NodeReport> totals, const std::optional<HostMatrix>& traffic) {
  if (totals.empty()) return Basis::kEstimated;
  if (!traffic) return Basis::kModelled;
  Basis basis = Basis::kMeasured;
  for (const auto& edge : *traffic) basis = std::max(basis, edge.basis);
  return basis;
}

/// Often while a job is young, and then ever more seldom. One of 100,000 ranks takes seconds to
/// read, and may have only a fiftieth of the time.
Time next_look(const Job& running, Time now, Milliseconds reading_took) {
  return now +
         std::clamp<Milliseconds>(std::max((now - running.start) / 4, 50 * reading_took), 2s, 5min);
}

}  // namespace

Summarizer::Summarizer(const LiveState& live, web::HistorySource& history,
                       storage::Database& database)
    : live_(live),
      history_(history),
      database_(database),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Summarizer::run(const std::stop_token& stop) {
  std::string last_trouble;
  Milliseconds rest{};
  while (pause_for(rest, stop)) {
    const Time began = now();
    try {
      while (now() - began < kFreeWork && summarize_some(stop)) {
      }
      last_trouble.clear();
    } catch (const Unavailable&) {
      // Others report an outage.
      rest = 1s;
      continue;
    } catch (const std::exception& error) {
      if (std::exchange(last_trouble, error.what()) != error.what()) {
        log::error("cannot summarize jobs: {}", error.what());
      }
    }
    rest = std::clamp<Milliseconds>(kRestPerWork * (now() - began), 1s, 10s);
  }
}

bool Summarizer::summarize_some(const std::stop_token& stop) {
  const auto due = database_.transact(
      [](Connection& sql) { return storage::summaries_due(sql, now(), kJobsAtOnce); });
  for (const storage::JobSerial serial : due) {
    if (stop.stop_requested()) return false;
    try {
      database_.transact([&](Connection& sql) { summarize(sql, serial); });
    } catch (const Unavailable&) {
      throw;
    } catch (const std::exception& error) {
      // It must not hold up the jobs behind it.
      database_.transact([&](Connection& sql) {
        const auto job = storage::take_job_news(sql, serial);
        if (!job) return;
        log::error("cannot summarize job {}: {}", job->key.id, error.what());
        storage::save_summary(sql, serial, {now(), job->end.has_value()}, now() + kAfterFailure);
      });
    }
  }
  if (due.size() < kJobsAtOnce) past_.clear();
  return due.size() >= kJobsAtOnce;
}

void Summarizer::summarize(Connection& sql, storage::JobSerial serial) {
  // Were this commit lost, the job would still be on the queue.
  sql.query("SET LOCAL synchronous_commit = off");
  const auto job = storage::take_job_news(sql, serial);
  if (!job) return;
  const JobSummary earlier = storage::load_summary(sql, serial);
  const Time began = now();
  ProfileBuilder profile{std::nullopt};
  std::vector<NodeReport> totals;
  storage::each_job_total(sql, serial, [&](const NodeReport& total) {
    profile.add(total);
    totals.push_back(traffic_only(total));
  });
  JobSummary summary{.updated = now(),
                     .final = job->end.has_value(),
                     .mpi = mpi_of(std::move(profile).finish().value_or(MpiProfile{}))};
  if (job->end) summary.traffic = traffic_of(history_, live_.views(), *job);
  std::optional<Time> due;
  if (!job->end) {
    due = next_look(*job, now(), now() - began);
  } else if (earlier.updated && !earlier.final) {
    due = now() + kSettling;
  }
  storage::save_summary(sql, serial, summary, due);
  storage::save_footprint(sql, serial, links_of(sql, *job, totals));
}

storage::UsedLinks Summarizer::links_of(Connection& sql, const Job& job,
                                        std::span<const NodeReport> totals) {
  const auto traffic = totals.empty() ? std::nullopt : analysis::host_matrix(totals, kMostPairs);
  storage::UsedLinks used{.basis = basis_of(totals, traffic)};
  std::set<Guid> switches;
  for (const FabricView& view : live_.views()) {
    const Structure fabric = structure_at(sql, view, job.end.value_or(now()));
    if (!fabric.layout) continue;
    const Topology& topology = *fabric.layout->topology;

    for (const PortIndex link : analysis::links_used(*fabric.layout, *fabric.routes, job.hosts,
                                                     traffic ? &*traffic : nullptr)) {
      used.by_fabric[view.name].emplace_back(topology.id(link), topology.port(link).peer);
      for (const PortIndex end : {link, topology.peer(link)}) {
        if (topology.node_of(end).kind == NodeKind::kSwitch)
          switches.insert(topology.node_of(end).guid);
      }
    }
  }
  used.switches.assign(switches.begin(), switches.end());
  return used;
}

Summarizer::Structure Summarizer::structure_at(Connection& sql, const FabricView& live, Time at) {
  if (now() - at < kSameRoutes) return {at, live.layout, live.routes};
  const auto known = past_.find(live.name);
  if (known != past_.end() && known->second.layout && abs(known->second.at - at) < kSameRoutes) {
    return known->second;
  }
  const auto discovery = storage::topology_at(sql, live.name, at);
  if (!discovery) return {};
  auto routes = std::make_shared<Routes>();
  for (const RoutesRecord& record : storage::routes_at(sql, live.name, at)) {
    for (const SharedTable& table : record.tables) (*routes)[table->switch_guid] = table;
  }
  return past_[live.name] = {
             at, std::make_shared<const FabricLayout>(discovery->topology, *live_.naming()),
             std::move(routes)};
}

}  // namespace weft::daemon
