#pragma once

#include <vector>

#include "model/usage_totals.h"
#include "storage/job_store.h"

// What jobs' processes used, each report as it came and also summed for its job and host.

namespace weft::storage {

/// Stores the reports that only carry on where the last from their host ended, without their jobs'
/// locks, and returns the others.
std::vector<const UsageReport*> store_continuing(Connection& sql, UsageReports reports);

/// The reports all name the same job id. Also opens the job if it is new. A job that nothing else
/// speaks for ends with its last process.
void store_reports(Connection& sql, UsageReports reports);

/// Ends, in state `unknown`, the jobs that only their usage speaks for and that have not reported
/// since `silent_since`. A later report reopens them.
void close_unheard_jobs(Connection& sql, Time silent_since);

/// One sum for each host, by name, without the job's key or owner.
std::vector<UsageReport> usage_totals(Connection& sql, JobSerial job);

/// Every step from the start of the range, with or without values. The host is spelled as in
/// usage_totals().
std::vector<UsagePoint> usage_series(Connection& sql, JobSerial job, const UsageScope& scope);

}  // namespace weft::storage
