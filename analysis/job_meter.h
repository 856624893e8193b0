#pragma once

#include <memory>

#include "analysis/congestion/diagnostician.h"
#include "model/job_vitals.h"

namespace weft::analysis {

/// Keeps running totals for one fabric's jobs, from the passes of its diagnosis. A job is forgotten
/// with the first pass that lacks it. For one thread at a time; a census may be shared.
class JobMeter {
 public:
  /// The topology and the workload are those that the pass was made from.
  void add(const Topology& topology, const Workload& workload, const Pass& pass);

  /// Null before the first pass.
  const std::shared_ptr<const JobCensus>& census() const { return census_; }

 private:
  std::shared_ptr<const JobCensus> census_;
};

}  // namespace weft::analysis
