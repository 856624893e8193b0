#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "analysis/congestion/episode_book.h"
#include "analysis/congestion/routing_watch.h"
#include "analysis/job_flows.h"
#include "analysis/traffic/readings.h"
#include "model/diagnosis.h"

namespace weft::analysis {

class Baseline;
class SwitchGraph;
struct Tenant;

/// What is known of the jobs at one moment.
struct Workload {
  std::vector<std::shared_ptr<const Job>> jobs;  ///< Those that a scheduler has spoken of.
  std::vector<SharedReport> reports;             ///< The latest of each launch and host.
};

/// What one pass adds to the record.
struct Pass {
  TimeRange interval;
  EpisodeNews news;
  std::map<JobKey, Toll> tolls;
  PortShares shares;
};

/// The most time that a pass covers if it ends with this sweep.
Milliseconds longest_pass(const SweepSummary& sweep);

/// Diagnoses one fabric, sweep after sweep. It has no clock: time is that of the sweeps.
/// For one thread at a time.
class Diagnostician {
 public:
  Diagnostician(std::string fabric, bool adaptive_routing);
  ~Diagnostician();

  /// Covers the time since the sweep that it was last shown, so sweeps may be skipped. Empty if
  /// there is nothing to compare with yet, or if the new sweep is too soon after that one.
  /// Links that run below what their ends support are known to be degraded; `degraded` names
  /// others by either port, with what they should carry.
  std::optional<Pass> examine(const FabricView& view, const Workload& workload,
                              const std::map<PortId, BytesPerSecond>& degraded = {});

  /// For when sweeps have stopped.
  EpisodeNews lose_sight();

  Congestion congestion() const;

 private:
  struct Estimate;

  Estimate estimate(const FabricView& view, std::span<const Tenant> tenants);

  bool adaptive_routing_;
  RoutingWatch routing_;
  EpisodeBook book_;
  std::unique_ptr<SwitchGraph> graph_;
  std::unique_ptr<Baseline> baseline_;
  FabricView last_;
  Readings readings_;  ///< Of the interval that ended with last_.
  std::optional<Time> diagnosed_;
};

}  // namespace weft::analysis
