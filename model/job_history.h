#pragma once

#include <cstddef>
#include <vector>

#include "model/job.h"
#include "model/node_report.h"

// How news changes the jobs that share one id: other clusters', earlier attempts, and older jobs
// from before the scheduler's ids started over. News may repeat and may come out of order.
// Both functions keep the jobs in place, append one if the news fits none, and return the index
// of the job that it is about.

namespace weft {

std::size_t apply(std::vector<Job>& namesakes, const JobEvent& event);

/// Reopens a job that only its agents speak for; the caller closes it once no rank is running.
std::size_t apply(std::vector<Job>& namesakes, const NodeReport& report);

}  // namespace weft
