#pragma once

#include <map>
#include <set>
#include <span>

#include "model/diagnosis.h"
#include "model/fabric_view.h"

// Answers from the shares that the passes of a Diagnostician leave.

namespace weft::analysis {

std::span<const PortShares::Entry> entries_of(const PortShares& shares, PortId port);

/// Appends those that the job cannot be told from, unless the list has them.
void add_lookalikes(std::vector<JobKey>& list, const PortShares& shares, std::uint32_t job);

/// The jobs with more of the port's bytes than a guess leaves behind.
std::set<JobKey> jobs_on(const PortShares& shares, PortId port);

/// Under adaptive routing, a large fabric's small jobs are put on other links in each pass, so a
/// sum of passes grows with each. If there are more than `most` entries, each port keeps its
/// largest estimates, and the others become unexplained.
void thin_out(PortShares& shares, std::size_t most);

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
