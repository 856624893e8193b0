#pragma once

#include <functional>

#include "daemon/diagnosis_watch.h"
#include "daemon/fabric_queries.h"
#include "web/congestion_routes.h"

namespace weft::daemon {

/// Answers for the last minute from memory, and for the past from the database.
class DiagnosisQueries : public web::CongestionSource {
 public:
  DiagnosisQueries(DiagnosisWatch& watch, storage::Database& database)
      : watch_(watch), database_(database) {}

  Congestion congestion(const std::string& fabric, std::optional<Time> at) override;
  std::vector<Episode> episodes(EpisodeSearch search,
                                const std::optional<JobSelector>& job) override;
  PortShares shares(const std::string& fabric, std::optional<Time> at) override;
  JobSeries jobs_on_port(const std::string& fabric, PortId port, TimeRange range,
                         Milliseconds step) override;

  /// The view's attribution, which has what the agents reported, with the estimates added.
  std::shared_ptr<const Attribution> with_estimates(const FabricView& view, std::optional<Time> at);

  /// The slices of the minute up to `at`, or else now, in order, with at least that port.
  void each_slice_of_minute(const std::string& fabric, std::optional<PortId> port,
                            std::optional<Time> at,
                            const std::function<void(const PortShares&)>& visit);

 private:
  struct Completed {
    std::shared_ptr<const Attribution> reported;
    SharedSlice latest;
    std::shared_ptr<const Attribution> result;
  };

  /// Those that overlap `range`, in order, with at least that port.
  void each_slice(const std::string& fabric, std::optional<PortId> port, TimeRange range,
                  const std::function<void(const PortShares&)>& visit);

  DiagnosisWatch& watch_;
  storage::Database& database_;
  std::mutex mutex_;
  std::map<std::string, Completed> present_;
};

/// FabricQueries whose ports also list the jobs that have no agent.
class DiagnosedFabrics : public FabricQueries {
 public:
  DiagnosedFabrics(LiveState& live, storage::Database& database, DiagnosisQueries& diagnosis)
      : FabricQueries(live, database), diagnosis_(diagnosis) {}

  FabricView view(const std::string& fabric, std::optional<Time> at, web::Detail detail) override;
  std::map<JobKey, std::vector<JobKey>> lookalikes(const std::string& fabric, PortId port,
                                                   std::optional<Time> at) override;

 private:
  DiagnosisQueries& diagnosis_;
};

}  // namespace weft::daemon
