#include "daemon/health_watch.h"

#include <bit>
#include <utility>

#include "analysis/attribution.h"
#include "runtime/log.h"
#include "storage/event_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostUnstored = 100'000;
constexpr std::size_t kMostTroubles = 8;
/// Within the minute that attribution looks back, so no job is missed.
constexpr auto kJobsPeriod = 30s;

bool is_link_fault(const Event& event) { return event.peer && event.severity > Severity::kInfo; }

}  // namespace

HealthWatch::HealthWatch(analysis::HealthPolicy policy, LiveState& live,
                         storage::Database& database)
    : policy_(std::move(policy)), live_(live), database_(database) {
  std::map<std::string, std::vector<Event>> open;
  for (const Event& incident : database.transact(storage::open_incidents))
    open[incident.fabric].push_back(incident);
  for (const auto& [fabric, incidents] : open) fabrics_.try_emplace(fabric, policy_, incidents);
  for (const FabricView& view : live.views()) observe(view.name);
}

HealthWatch::Watched& HealthWatch::watched(const std::string& fabric) {
  return fabrics_.try_emplace(fabric, policy_, std::vector<Event>{}).first->second;
}

void HealthWatch::observe(const std::string& fabric) {
  const std::lock_guard lock{mutex_};
  Watched& state = watched(fabric);
  const auto before = std::exchange(state.last, live_.view(fabric));
  state.monitor.observe(*state.last);

  // Once a link has gone, only the view before shows what crossed it.
  std::vector<PortId> gone;
  for (const Event& event : collect(fabric)) {
    if (event.kind == EventKind::kLinkDown && is_link_fault(event)) gone.push_back(*event.port);
  }
  if (before && !gone.empty() && troubles_.size() < kMostTroubles) {
    troubles_.push_back(
        {{.name = fabric, .layout = before->layout, .routes = before->routes}, gone});
  }
}

std::vector<Event> HealthWatch::collect(const std::string& fabric) {
  std::vector<Event> events = watched(fabric).monitor.book().take_changes();
  for (Event& event : events) {
    event.fabric = fabric;
    unstored_[{event.at, fabric, event.kind, event.subject}] = event;
  }
  while (unstored_.size() > kMostUnstored) {
    unstored_.erase(unstored_.begin());
    if (std::has_single_bit(++dropped_))
      log::error("events dropped while the database was down: {}", dropped_);
  }
  return events;
}

void HealthWatch::tend(Time now) {
  const bool jobs_due = now >= jobs_recorded_ + kJobsPeriod || now < jobs_recorded_;
  if (jobs_due) jobs_recorded_ = now;
  for (const FabricView& view : live_.views()) {
    audit(view.name, now);
    Trouble standing{view, {}};
    for (const Event& incident : incidents(view.name)) {
      if (is_link_fault(incident) && incident.kind != EventKind::kLinkDown)
        standing.links.push_back(*incident.port);
    }
    const std::lock_guard lock{mutex_};
    watched(view.name).monitor.expire(now);
    collect(view.name);
    if (jobs_due && !standing.links.empty()) troubles_.push_back(std::move(standing));
  }
  std::unique_lock lock{mutex_};
  const std::deque<Trouble> troubles = std::exchange(troubles_, {});
  lock.unlock();
  flush();
  for (const Trouble& trouble : troubles) record_jobs(trouble, now);
}

void HealthWatch::audit(const std::string& fabric, Time now) {
  std::unique_lock lock{mutex_};
  const auto view = watched(fabric).monitor.audit_due();
  if (!view) return;
  lock.unlock();
  auto findings = analysis::HealthMonitor::audit(*view, now);
  lock.lock();
  watched(fabric).monitor.finish_audit(*view, std::move(findings), now);
  collect(fabric);
}

void HealthWatch::record_jobs(const Trouble& trouble, Time now) {
  const Topology& topology = trouble.view.topology();
  const auto reports = live_.recent_reports();
  const Attribution attribution =
      analysis::attribute(*trouble.view.layout, *trouble.view.routes,
                          analysis::job_flows(reports, analysis::choose_windows(now, {}, reports)),
                          std::vector<double>(topology.port_count()));
  storage::JobsByLink jobs;
  for (const PortId link : trouble.links) {
    if (const auto end = topology.index_of(link)) {
      jobs[topology.id(std::min(*end, topology.peer(*end)))] =
          analysis::jobs_on_link(attribution, topology, *end);
    }
  }
  database_.transact([&](storage::Connection& sql) {
    storage::store_link_jobs(sql, trouble.view.name, jobs, now);
  });
}

void HealthWatch::set_thresholds(std::map<Counter, std::uint64_t> errors_per_hour) {
  const std::lock_guard lock{mutex_};
  policy_.errors_per_hour = std::move(errors_per_hour);
}

void HealthWatch::set_times(Milliseconds quiet_time, Milliseconds forget_after) {
  const std::lock_guard lock{mutex_};
  policy_.quiet_time = quiet_time;
  policy_.forget_after = forget_after;
}

void HealthWatch::flush() {
  const std::lock_guard one_at_a_time{flushing_};
  std::unique_lock lock{mutex_};
  auto events = std::exchange(unstored_, {});
  lock.unlock();
  if (events.empty()) return;
  try {
    database_.transact([&](storage::Connection& sql) {
      for (const auto& [identity, event] : events) storage::store_event(sql, event);
    });
  } catch (...) {
    lock.lock();
    unstored_.merge(events);  // Where an event has been amended meanwhile, that stands.
    throw;
  }
}

std::vector<Event> HealthWatch::incidents(const std::string& fabric) const {
  const std::lock_guard lock{mutex_};
  const auto found = fabrics_.find(fabric);
  if (found == fabrics_.end()) return {};
  std::vector<Event> open = found->second.monitor.book().open();
  for (Event& incident : open) incident.fabric = fabric;
  return open;
}

}  // namespace weft::daemon
