#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "daemon/diagnosis_log.h"
#include "daemon/health_watch.h"

namespace weft::daemon {

/// Whether a sweep is too old to be diagnosed as the present.
bool is_late(const SweepSummary& sweep, Time now);

/// The links that open incidents say were degraded at that time, with what they should carry.
std::map<PortId, BytesPerSecond> degraded_links(std::span<const Event> incidents, Time at);

/// Diagnoses the time whose sweeps came late, as after an outage, from the database. It waits until
/// the backlog is in, takes one sweep in ten seconds, and rests for most of the time, so that it
/// delays neither ingest nor the present. Any thread may use it.
class Hindsight {
 public:
  using IsAdaptive = std::function<bool(const std::string& fabric)>;

  /// `present` is the log of the live passes: what they covered is left alone.
  Hindsight(IsAdaptive is_adaptive, LiveState& live, HealthWatch& health, DiagnosisLog& present,
            storage::Database& database);

  void observe(const Batch& batch);

 private:
  using Clock = std::chrono::steady_clock;

  void owe(const std::string& fabric, TimeRange range);
  void run(const std::stop_token& stop);
  bool wait_for_turn(Clock::duration worked, const std::stop_token& stop);
  void settle(const std::string& fabric, TimeRange owed, const std::stop_token& stop);
  void diagnose(const std::string& fabric, TimeRange gap, const std::stop_token& stop);

  IsAdaptive is_adaptive_;
  LiveState& live_;
  HealthWatch& health_;
  DiagnosisLog& present_;
  storage::Database& database_;
  DiagnosisLog log_;

  std::mutex mutex_;
  std::map<std::string, TimeRange> owed_;  ///< By fabric: where undiagnosed sweeps may be.
  Clock::time_point backlog_seen_ = Clock::now();

  std::jthread thread_;
};

}  // namespace weft::daemon
