#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "analysis/job_meter.h"
#include "daemon/diagnosis_hindsight.h"
#include "daemon/diagnosis_log.h"
#include "daemon/health_watch.h"
#include "daemon/job_board.h"

namespace weft::daemon {

using SharedSlice = std::shared_ptr<const PortShares>;

/// Diagnoses every fabric as its sweeps arrive, on a thread of its own, and stores the findings on
/// another. Ingest only leaves a note, and a pass that is slow covers several sweeps at once, so
/// neither holds the other up. The present is answered from memory, and sweeps that come late are
/// left to a Hindsight. Any thread may use it.
class DiagnosisWatch {
 public:
  /// `adaptive_routing` names the fabrics that use it, with commas between, or is `all`.
  DiagnosisWatch(const std::string& adaptive_routing, LiveState& live, HealthWatch& health,
                 storage::Database& database);
  /// Ends the open episodes and stores what is left.
  ~DiagnosisWatch();

  /// Call it once the batch is in the live state.
  void observe(const std::shared_ptr<const Batch>& batch);

  Congestion congestion(const std::string& fabric) const;
  /// The running jobs. Null while the fabric is not being diagnosed.
  std::shared_ptr<const JobCensus> census(const std::string& fabric) const;
  /// The slices of about the last minute, oldest first. The last one is still growing.
  std::vector<SharedSlice> recent_shares(const std::string& fabric) const;

  /// Brings the database up to date with the passes so far. Throws Unavailable.
  void flush() { log_.flush(); }

 private:
  /// What the diagnosing thread keeps to itself.
  struct Case {
    Case(const std::string& fabric, bool adaptive) : diagnostician(fabric, adaptive) {}

    analysis::Diagnostician diagnostician;
    analysis::JobMeter meter;
    std::optional<TimeRange> diagnosed;
    std::vector<SharedSlice> slices;
    bool slice_open = false;
    std::map<PortId, Time> crossings_noted;  ///< Up to when, for each faulty link.
    std::chrono::steady_clock::time_point overdue = std::chrono::steady_clock::time_point::max();
  };

  struct Published {
    Congestion congestion;
    std::vector<SharedSlice> slices;
    std::shared_ptr<const JobCensus> census;
  };

  bool is_adaptive(const std::string& fabric) const;
  void diagnose(const std::stop_token& stop);
  void examine(const FabricView& view);
  void add_shares(const std::string& fabric, Case& state, PortShares shares);
  void note_crossings(const std::string& fabric, Case& state, std::span<const Event> incidents);
  void close_slice(const std::string& fabric, Case& state);
  void lose_sight(const std::string& fabric, Case& state);
  void publish(const std::string& fabric, const Case& state);
  void store(const std::stop_token& stop);
  void reconcile_jobs();

  std::vector<std::string> adaptive_;
  LiveState& live_;
  HealthWatch& health_;
  storage::Database& database_;
  JobBoard board_;
  DiagnosisLog log_;
  Hindsight hindsight_;
  std::map<std::string, Case> cases_;

  mutable std::mutex mutex_;
  std::condition_variable_any swept_;
  std::map<std::string, std::deque<FabricView>> waiting_;
  std::map<std::string, Published> published_;

  std::jthread diagnosing_;
  std::jthread storing_;
};

}  // namespace weft::daemon
