#include "daemon/diagnosis_hindsight.h"

#include <algorithm>
#include <utility>

#include "daemon/job_board.h"
#include "daemon/past_counters.h"
#include "daemon/past_structures.h"
#include "runtime/clock.h"
#include "runtime/failure.h"
#include "runtime/log.h"
#include "runtime/pause.h"
#include "storage/congestion_store.h"
#include "storage/counter_store.h"
#include "storage/partitions.h"
#include "storage/report_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using storage::Connection;

/// A backlog is taken to be in once none of it has come for this long.
constexpr Milliseconds kSettling = 3s;
/// It rests for this many times as long as it has worked, the database's time included.
constexpr int kRest = 4;
/// How far back a new start looks for what the last one left undone.
constexpr auto kLookBack = 24h;

/// When the sweep began that follows `after` by about a slice of shares, or else the next one.
std::optional<Time> next_sweep(Connection& sql, const std::string& fabric, Time after, Time last) {
  // A last step that was too short for a pass would leave a hole.
  const Time due = last - after < kShareSlice * 3 / 2 ? last : after + kShareSlice;
  if (const auto near = storage::swept_part(sql, fabric, {after + 1ms, due})) return near->to;
  const auto far = storage::swept_part(sql, fabric, {after + 1ms, last});
  return far ? std::optional{far->from} : std::nullopt;
}

analysis::Workload workload_during(Connection& sql, TimeRange range) {
  const auto reports = std::make_shared<Batch>();
  for (NodeReport& report : storage::reports_during(sql, range))
    reports->records.emplace_back(std::move(report));
  JobBoard board;
  board.note(reports);
  analysis::Workload workload = board.workload(range.to);
  // The latest start comes last, and so stands for an id that was used twice.
  auto jobs = storage::jobs_during(sql, range);
  for (storage::StoredJob& stored : jobs | std::views::reverse) {
    if (stored.job.scheduled)
      workload.jobs.push_back(std::make_shared<const Job>(std::move(stored.job)));
  }
  return workload;
}

}  // namespace

bool is_late(const SweepSummary& sweep, Time now) {
  return sweep.ended() < now - analysis::longest_pass(sweep);
}

Hindsight::Hindsight(IsAdaptive is_adaptive, LiveState& live, HealthWatch& health,
                     DiagnosisLog& present, storage::Database& database)
    : is_adaptive_(std::move(is_adaptive)),
      live_(live),
      health_(health),
      present_(present),
      database_(database),
      log_(database) {
  for (const FabricView& view : live.views()) {
    if (view.last_sweep) owe(view.name, {now() - kLookBack, view.last_sweep->ended()});
  }
  thread_ = std::jthread{[this](const std::stop_token& stop) { run(stop); }};
}

void Hindsight::observe(const Batch& batch) {
  for (const Record& record : batch.records) {
    bool of_backlog = false;
    if (const auto* report = std::get_if<NodeReport>(&record)) {
      of_backlog = report->period.to < now() - analysis::kRecent;
    } else if (const auto* sweep = std::get_if<Sweep>(&record)) {
      const SweepSummary summary = summarize(*sweep);
      of_backlog = is_late(summary, now());
      // With the sweeps on either side, which it may join up.
      const Milliseconds reach = analysis::longest_pass(summary);
      if (of_backlog) owe(sweep->fabric, {summary.started - reach, summary.ended() + reach});
    }
    if (!of_backlog) continue;
    const std::lock_guard lock{mutex_};
    backlog_seen_ = Clock::now();
  }
}

void Hindsight::owe(const std::string& fabric, TimeRange range) {
  const std::lock_guard lock{mutex_};
  TimeRange& owed = owed_.try_emplace(fabric, range).first->second;
  owed = {std::min(owed.from, range.from), std::max(owed.to, range.to)};
}

bool Hindsight::wait_for_turn(Clock::duration worked, const std::stop_token& stop) {
  for (Clock::duration pause = kRest * worked; pause > 0s;) {
    if (!pause_for(std::chrono::ceil<Milliseconds>(pause), stop)) return false;
    const std::lock_guard lock{mutex_};
    pause = backlog_seen_ + kSettling - Clock::now();
  }
  return !stop.stop_requested();
}

void Hindsight::run(const std::stop_token& stop) {
  while (wait_for_turn(250ms, stop)) {
    std::unique_lock lock{mutex_};
    const auto owed = std::exchange(owed_, {});
    lock.unlock();
    for (const auto& [fabric, range] : owed) {
      try {
        settle(fabric, range, stop);
      } catch (const Unavailable&) {
        owe(fabric, range);
      } catch (const std::exception& error) {
        log::error("cannot diagnose the late sweeps of {}: {}", fabric, error.what());
      }
    }
  }
}

void Hindsight::settle(const std::string& fabric, TimeRange owed, const std::stop_token& stop) {
  const auto view = live_.view(fabric);
  if (!view || !view->last_sweep) return;
  // A sweep may yet come in time, and its pass reach back as far again.
  const Time beyond_live = now() - 2 * analysis::longest_pass(*view->last_sweep);
  present_.flush();
  log_.flush();
  const auto [kept_from, gaps] = database_.transact([&](Connection& sql) {
    return std::pair{storage::horizon(sql, StorageTier::kRaw),
                     storage::undiagnosed(sql, fabric, owed)};
  });
  for (TimeRange gap : gaps) {
    if (gap.to == kLatestTime) {
      if (owed.to > beyond_live) {
        owe(fabric, {gap.from, owed.to});
        continue;
      }
      gap.to = owed.to;
    }
    gap.from = std::max(gap.from, kept_from);
    if (gap.from < gap.to && !stop.stop_requested()) diagnose(fabric, gap, stop);
  }
}

/// Where the gap borders on diagnosed time, it begins or ends as a sweep ends.
void Hindsight::diagnose(const std::string& fabric, TimeRange gap, const std::stop_token& stop) {
  analysis::Diagnostician diagnostician{fabric, is_adaptive_(fabric)};
  PastStructures structures;
  std::optional<TimeRange> span;
  std::optional<Time> at = gap.from - 1ms;
  for (Time before = *at; at;) {
    const auto began = Clock::now();
    const auto [view, workload, next] = database_.transact([&](Connection& sql) {
      auto found = structures.view_at(sql, fabric, *at, live_.naming());
      if (found) found = with_counters(sql, std::move(*found), *at);
      return std::tuple{std::move(found),
                        workload_during(sql, {std::max(before, *at - analysis::kRecent), *at}),
                        next_sweep(sql, fabric, *at, gap.to - 1ms)};
    });
    auto pass = view ? diagnostician.examine(*view, workload,
                                             degraded_links(health_.incidents(fabric), *at))
                     : std::nullopt;
    // A pass that leaves no span would be made again, and its tolls added twice.
    if (pass && diagnostician.congestion().at) {
      const bool continues = span && span->to == pass->interval.from;
      span = {continues ? span->from : pass->interval.from, pass->interval.to};
      for (Episode& episode : pass->news.episodes) episode.open = false;
      log_.add_span(fabric, *span);
      log_.add(fabric, std::move(pass->news));
      log_.add(fabric, pass->interval.to, pass->tolls);
      log_.add(fabric, std::make_shared<const PortShares>(std::move(pass->shares)));
      log_.flush();
    }
    before = *std::exchange(at, next);
    if (!wait_for_turn(Clock::now() - began, stop)) return;
  }
}

std::map<PortId, BytesPerSecond> degraded_links(std::span<const Event> incidents, Time at) {
  std::map<PortId, BytesPerSecond> degraded;
  for (const Event& incident : incidents) {
    if (incident.kind == EventKind::kLinkDegraded && incident.limit && incident.at <= at)
      degraded[incident.subject] = {*incident.limit};
  }
  return degraded;
}

}  // namespace weft::daemon
