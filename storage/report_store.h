#pragma once

#include <functional>
#include <vector>

#include "model/node_report.h"
#include "storage/job_store.h"

// The agents' reports, each as it came and also summed for its launch and host. When reading, a
// corrupt one is logged and left out.

namespace weft::storage {

std::optional<NodeReport> decode_or_log(std::string_view stored);

// For these two the day's partitions must exist: see BatchWriter.

/// Most reports only carry on where the last one from their host ended, and tell nothing new about
/// the job. Stores those and returns the others. It leaves the jobs' locks alone, or the hosts of a
/// large job would all queue for one.
std::vector<const NodeReport*> store_continuing(Connection& sql, NodeReports reports);

/// The reports all name the same job id. Also opens the job if it is new, and ends it with its last
/// rank if no scheduler speaks for it.
void store_reports(Connection& sql, NodeReports reports);

/// Ends, in state `unknown`, the jobs that no scheduler speaks for and whose agents have not
/// reported since `silent_since`. A later report reopens them.
void close_silent_jobs(Connection& sql, Time silent_since);

/// One sum for each launch and host.
std::vector<NodeReport> job_totals(Connection& sql, JobSerial job);
/// The same one at a time. `visit` must not use the connection.
void each_job_total(Connection& sql, JobSerial job, const std::function<void(NodeReport)>& visit);

/// Every job's reports that cover some part of `range`.
std::vector<NodeReport> reports_during(Connection& sql, TimeRange range);

}  // namespace weft::storage
