#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/congestion/diagnostician.h"

namespace weft::daemon {

/// The jobs that run now or have just ended, with their agents' latest reports. It never touches
/// the database, and news may repeat or come out of order. Any thread may use it.
class JobBoard {
 public:
  /// Of a report it keeps only the traffic: see traffic_only().
  void note(const std::shared_ptr<const Batch>& batch);

  /// Takes the database's word on which jobs were running at `as_of`. It knows of those from before
  /// weftd started, and of ends that no record names.
  void reconcile(const std::vector<Job>& running, Time as_of);

  /// Also forgets what is too old to matter at `now`.
  analysis::Workload workload(Time now);

 private:
  using SharedJob = std::shared_ptr<const Job>;

  void note(const JobEvent& event);

  std::mutex mutex_;
  std::map<std::string, std::vector<SharedJob>> jobs_;  ///< By id.
  std::map<std::tuple<JobKey, std::string, std::string>, analysis::SharedReport> reports_;
};

}  // namespace weft::daemon
