#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/traffic/loads.h"
#include "analysis/traffic/tenants.h"

namespace weft::analysis {

/// What each job sent through a port just before the port got into trouble. Counters never show
/// what a job wants, but back then it got all that it wanted. It holds for one topology.
class Baseline {
 public:
  /// In bytes a second; 0 if the job was not there, or the trouble is older than the first pass.
  /// A port's trouble begins when it is first asked about, and lasts while it is asked about.
  double rate(PortIndex port, const JobKey& job);

  /// Call it at the end of each pass.
  void remember(Loads loads, std::span<const Tenant> tenants);

 private:
  struct Earlier {
    Loads loads;
    std::vector<JobKey> jobs;
  };

  struct Held {
    std::map<JobKey, double> rates;
    int passes_unasked = 0;
  };

  std::deque<Earlier> passes_;  ///< The oldest first.
  std::unordered_map<PortIndex, Held> held_;
};

}  // namespace weft::analysis
