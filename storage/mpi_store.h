#pragma once

#include <functional>

#include "model/job_profile.h"
#include "model/mpi_series.h"
#include "storage/job_store.h"

// Questions about what report_store.h has stored. Without a range they need only the totals, which
// outlive the reports.

namespace weft::storage {

using ReportVisitor = std::function<void(NodeReport)>;

/// Visits the sum for each launch and host in the scope, one at a time. A scope's rank chooses the
/// hosts, whose other ranks are still there. `visit` must not use the connection.
void each_total(Connection& sql, JobSerial job, const MpiScope& scope, const ReportVisitor& visit);

/// How many reports each_total would add up for a scope with a range.
std::int64_t count_reports(Connection& sql, JobSerial job, const MpiScope& scope);

struct ReportedRanks {
  std::uint32_t distinct = 0;
  std::uint64_t in_all_launches = 0;
  std::optional<TimeRange> period;
};

/// The scope's range plays no part.
ReportedRanks reported_ranks(Connection& sql, JobSerial job, const MpiScope& scope);

// In these two the steps give the range.
MpiSeries mpi_series(Connection& sql, JobSerial job, const MpiScope& scope, Steps steps,
                     const std::optional<std::string>& function);
VariableSeries variable_series(Connection& sql, JobSerial job, const MpiScope& scope, Steps steps);

/// The whole of each job that ran at some time in the range.
SiteCalls site_calls(Connection& sql, TimeRange range, const std::optional<std::string>& user);

}  // namespace weft::storage
