#include "daemon/diagnosis_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "analysis/port_shares.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/congestion_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Sweeps that come in a burst wait their turn, up to this many ports' worth for each fabric.
constexpr std::size_t kMostWaitingPorts = 100'000;
constexpr std::size_t kMostWaitingSweeps = 256;
/// A minute's slices then take about 300 MB at most on 20,480 hosts.
constexpr std::size_t kMostEntriesInSlice = 1'000'000;
/// After a pass the thread rests for as long, up to this, and so leaves half of its core to ingest.
constexpr Milliseconds kLongestRest = 1s;
/// A fabric is out of sight after this long without a sweep, or three of its intervals.
constexpr Milliseconds kPatience = 10s;
/// Each flush rewrites a row for every running job, so a large site's come less often.
constexpr Milliseconds kFlushPause = 1s;
constexpr Milliseconds kFlushPausePerJob = 10ms;
constexpr Milliseconds kLongestFlushPause = 15s;
constexpr auto kReconcilePeriod = 10s;

std::vector<std::string> fabrics_in(const std::string& list) {
  std::vector<std::string> names;
  std::istringstream text{list};
  for (std::string name; std::getline(text >> std::ws, name, ',');) {
    if (!is_fabric_name(name)) {
      throw Failure(
          fmt::format("the setting adaptive_routing has '{:.80}', which names no fabric", name),
          "give it the names of fabrics with commas between them, or all");
    }
    names.push_back(name);
  }
  return names;
}

}  // namespace

DiagnosisWatch::DiagnosisWatch(const std::string& adaptive_routing, LiveState& live,
                               HealthWatch& health, storage::Database& database)
    : adaptive_(fabrics_in(adaptive_routing)),
      live_(live),
      health_(health),
      database_(database),
      log_(database),
      hindsight_([this](const std::string& fabric) { return is_adaptive(fabric); }, live, health,
                 log_, database) {
  database.transact(storage::close_open_episodes);
  reconcile_jobs();
  diagnosing_ = std::jthread{[this](const std::stop_token& stop) { diagnose(stop); }};
  storing_ = std::jthread{[this](const std::stop_token& stop) { store(stop); }};
}

DiagnosisWatch::~DiagnosisWatch() {
  diagnosing_ = {};
  storing_ = {};
  try {
    for (auto& [fabric, state] : cases_) lose_sight(fabric, state);
    log_.flush();
  } catch (const std::exception& error) {
    log::error("the last findings of diagnosis are lost: {}", error.what());
  }
}

bool DiagnosisWatch::is_adaptive(const std::string& fabric) const {
  return std::ranges::count(adaptive_, fabric) + std::ranges::count(adaptive_, "all") > 0;
}

void DiagnosisWatch::observe(const std::shared_ptr<const Batch>& batch) {
  board_.note(batch);
  hindsight_.observe(*batch);
  for (const Record& record : batch->records) {
    const auto* sweep = std::get_if<Sweep>(&record);
    auto view = sweep != nullptr ? live_.view(sweep->fabric) : std::nullopt;
    if (!view || !view->last_sweep || view->last_sweep->started != sweep->started) continue;
    if (is_late(*view->last_sweep, now())) continue;
    const std::lock_guard lock{mutex_};
    auto& waiting = waiting_[view->name];
    const bool full = waiting.size() >= kMostWaitingSweeps ||
                      waiting.size() * view->ports->size() >= kMostWaitingPorts;
    if (full) waiting.pop_back();
    waiting.push_back(std::move(*view));
    swept_.notify_one();
  }
}

Congestion DiagnosisWatch::congestion(const std::string& fabric) const {
  const std::lock_guard lock{mutex_};
  const auto found = published_.find(fabric);
  if (found != published_.end()) return found->second.congestion;
  return {.adaptive_routing = is_adaptive(fabric) ? AdaptiveRouting::kOn : AdaptiveRouting::kOff};
}

std::shared_ptr<const JobCensus> DiagnosisWatch::census(const std::string& fabric) const {
  const std::lock_guard lock{mutex_};
  const auto found = published_.find(fabric);
  return found == published_.end() ? nullptr : found->second.census;
}

std::vector<SharedSlice> DiagnosisWatch::recent_shares(const std::string& fabric) const {
  const std::lock_guard lock{mutex_};
  const auto found = published_.find(fabric);
  return found == published_.end() ? std::vector<SharedSlice>{} : found->second.slices;
}

void DiagnosisWatch::diagnose(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::vector<FabricView> views;
    std::unique_lock lock{mutex_};
    swept_.wait_for(lock, stop, 1s, [this] { return !waiting_.empty(); });
    for (auto& [fabric, waiting] : waiting_) {
      views.push_back(std::move(waiting.front()));
      waiting.pop_front();
    }
    std::erase_if(waiting_, [](const auto& entry) { return entry.second.empty(); });
    lock.unlock();

    const auto began = Clock::now();
    try {
      for (const FabricView& view : views) examine(view);
    } catch (const std::exception& error) {
      log::error("a pass of diagnosis failed: {}", error.what());
    }
    bool any_in_sight = false;
    for (auto& [fabric, state] : cases_) {
      if (Clock::now() > state.overdue) lose_sight(fabric, state);
      any_in_sight |= state.overdue != Clock::time_point::max();
    }
    // With no passes to ask it, the board would never forget a job.
    if (!any_in_sight) board_.workload(now());
    pause_for(std::min(std::chrono::floor<Milliseconds>(Clock::now() - began), kLongestRest), stop);
  }
}

void DiagnosisWatch::examine(const FabricView& view) {
  Case& state = cases_.try_emplace(view.name, view.name, is_adaptive(view.name)).first->second;
  const std::vector<Event> incidents = health_.incidents(view.name);
  const analysis::Workload workload = board_.workload(view.last_sweep->started);
  auto pass = state.diagnostician.examine(view, workload, degraded_links(incidents, kLatestTime));
  state.overdue = Clock::now() + std::max(kPatience, 3 * view.last_sweep->interval);
  if (!pass) return;
  state.meter.add(view.topology(), workload, *pass);

  const bool diagnosed = state.diagnostician.congestion().at.has_value();
  if (diagnosed) {
    const bool continues = state.diagnosed && state.diagnosed->to == pass->interval.from;
    state.diagnosed = {continues ? state.diagnosed->from : pass->interval.from, pass->interval.to};
    log_.add_span(view.name, *state.diagnosed);
  }
  log_.add(view.name, std::move(pass->news));
  log_.add(view.name, pass->interval.to, pass->tolls);
  add_shares(view.name, state, std::move(pass->shares));
  publish(view.name, state);
  note_crossings(view.name, state, incidents);
}

/// The HealthWatch does the same for the jobs that have an agent.
void DiagnosisWatch::note_crossings(const std::string& fabric, Case& state,
                                    std::span<const Event> incidents) {
  std::map<PortId, Time> noted;
  for (const Event& incident : incidents) {
    if (!incident.port || !incident.peer || incident.severity == Severity::kInfo) continue;
    const PortId link = std::min(*incident.port, *incident.peer);
    const auto earlier = state.crossings_noted.find(link);
    const bool is_new = earlier == state.crossings_noted.end();
    Time& until = noted.try_emplace(link, is_new ? Time{} : earlier->second).first->second;
    if (!is_new && state.slice_open) continue;
    for (const SharedSlice& slice : state.slices) {
      if (slice->during.to <= until) continue;
      until = slice->during.to;
      for (const PortId end : {*incident.port, *incident.peer})
        log_.add_crossing(fabric, link, until, analysis::jobs_on(*slice, end));
    }
  }
  state.crossings_noted = std::move(noted);
}

void DiagnosisWatch::add_shares(const std::string& fabric, Case& state, PortShares shares) {
  const TimeRange interval = shares.during;
  auto& slices = state.slices;
  if (state.slice_open && slices.back()->during.to != interval.from) close_slice(fabric, state);
  if (state.slice_open) {
    PortShares sum = *slices.back() + shares;
    analysis::thin_out(sum, kMostEntriesInSlice);
    slices.back() = std::make_shared<const PortShares>(std::move(sum));
  } else {
    slices.push_back(std::make_shared<const PortShares>(std::move(shares)));
    state.slice_open = true;
  }
  const auto slice_of = [](Time time) { return time.time_since_epoch() / kShareSlice; };
  if (slice_of(interval.to) != slice_of(interval.from)) close_slice(fabric, state);
  std::erase_if(slices, [&](const SharedSlice& slice) {
    return slice->during.to < interval.to - analysis::kRecent || slice->during.to > interval.to;
  });
}

void DiagnosisWatch::close_slice(const std::string& fabric, Case& state) {
  if (state.slice_open) log_.add(fabric, state.slices.back());
  state.slice_open = false;
}

void DiagnosisWatch::lose_sight(const std::string& fabric, Case& state) {
  state.overdue = Clock::time_point::max();
  log_.add(fabric, state.diagnostician.lose_sight());
  close_slice(fabric, state);
  publish(fabric, state);
}

void DiagnosisWatch::publish(const std::string& fabric, const Case& state) {
  Published latest{state.diagnostician.congestion(), state.slices};
  if (latest.congestion.at) latest.census = state.meter.census();
  const std::lock_guard lock{mutex_};
  std::swap(published_[fabric], latest);
}

void DiagnosisWatch::reconcile_jobs() {
  const Time present = now();
  std::vector<Job> running;
  for (storage::StoredJob& stored : database_.transact([&](storage::Connection& sql) {
         return storage::jobs_during(sql, {present, kLatestTime});
       })) {
    running.push_back(std::move(stored.job));
  }
  board_.reconcile(running, present);
}

void DiagnosisWatch::store(const std::stop_token& stop) {
  auto reconciled = Clock::now();
  for (Milliseconds pause = kFlushPause; pause_for(pause, stop);) {
    try {
      const auto jobs = static_cast<std::int64_t>(log_.flush());
      pause = std::min(kFlushPause + jobs * kFlushPausePerJob, kLongestFlushPause);
      if (Clock::now() < reconciled + kReconcilePeriod) continue;
      reconciled = Clock::now();
      reconcile_jobs();
    } catch (const Unavailable&) {
      pause = kFlushPause;  // Ingest has logged the outage.
    } catch (const std::exception& error) {
      log::error("cannot store the findings of diagnosis: {}", error.what());
    }
  }
}

}  // namespace weft::daemon
