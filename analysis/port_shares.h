#pragma once

#include <map>

#include "model/diagnosis.h"
#include "model/fabric_view.h"

// Answers from the shares that the passes of a Diagnostician leave.

namespace weft::analysis {

/// Completes what the agents reported with what only the passes know: jobs without an agent, and
/// traffic that no agent sees. These get no more than the reports leave unexplained. Where the
/// present tables do not tell how the reported traffic went, the passes speak for that too.
Attribution with_estimates(Attribution reported, const PortShares& shares,
                           const Topology& topology);

/// Turns slices of shares into one port's series. A slice counts in the step that has its middle.
class JobSeriesBuilder {
 public:
  /// Steps end on multiples of `step`.
  JobSeriesBuilder(PortId port, TimeRange range, Milliseconds step);

  void add(const PortShares& slice);
  JobSeries finish() const;

 private:
  struct Layer {
    std::vector<double> bytes;  ///< By step.
    std::map<Basis, double> by_basis;
    std::vector<JobKey> lookalikes;
  };

  PortId port_;
  Milliseconds step_;
  std::vector<Time> times_;
  std::vector<double> seconds_;  ///< How much of each step is known.
  std::vector<double> unexplained_;
  std::map<JobKey, Layer> layers_;
};

}  // namespace weft::analysis
