#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"
#include "model/node_report.h"
#include "model/usage.h"

// How news changes a job's namesakes, which are the jobs with its id or with that id as an alias:
// other clusters', earlier attempts, and older jobs from before the scheduler's ids started over.
// News may repeat and may come out of order. The functions keep the jobs in place, append one if
// the news fits none, and return the index of the job that it is about.
//
// Anyone can put any job's id in a process's environment. What comes from a user who does not own
// job 7 therefore makes a job of its own, `7~UID`, whichever of the two is heard of first.

namespace weft {

std::size_t apply(std::vector<Job>& namesakes, const JobEvent& event);

/// Reopens a job that only its agents speak for; the caller closes it once no rank is running.
std::size_t apply(std::vector<Job>& namesakes, const NodeReport& report);

/// Reopens such a job only if nothing tells how it ended.
std::size_t apply(std::vector<Job>& namesakes, const UsageReport& report);

/// Closes those of the jobs, which need not be namesakes, that the roster shows to be over.
void apply(std::vector<Job>& jobs, const JobRoster& roster);

/// The job that someone who asks for `id` means: the newest. One that merely claims the id of a
/// scheduler's job does not hide it, and nor do processes that long outlive it.
std::optional<std::size_t> meant_by(const std::vector<Job>& namesakes, const std::string& id);

}  // namespace weft
