#pragma once

#include <optional>
#include <span>

#include "model/job_search.h"
#include "model/node_report.h"
#include "model/usage.h"
#include "storage/sql.h"

namespace weft::storage {

/// A job's row in the `jobs` table.
using JobSerial = std::int64_t;

struct StoredJob {
  JobSerial serial = 0;
  Job job;
};

using NodeReports = std::span<const NodeReport* const>;
using UsageReports = std::span<const UsageReport* const>;

template <typename Report>
struct PlacedReport {
  const Report* report = nullptr;
  JobSerial job = 0;
  bool job_is_scheduled = false;
};

/// These bring the `jobs` table up to date with the news, as model/job_history.h says, and keep
/// other writers away from the job until the transaction ends.
StoredJob update_job(Connection& sql, const JobEvent& event);

StoredJob update_job(Connection& sql, const UsageReport& report);
/// The reports all name the same job id. Those that change nothing let other hosts' go on too.
std::vector<PlacedReport<NodeReport>> place_reports(Connection& sql, NodeReports reports);
std::vector<PlacedReport<UsageReport>> place_reports(Connection& sql, UsageReports reports);
void close_missing_jobs(Connection& sql, const JobRoster& roster);

std::optional<StoredJob> find_job(Connection& sql, const JobSelector& selector);
/// Those that ran at some time within `range`, the latest start first.
std::vector<StoredJob> jobs_during(Connection& sql, TimeRange range);

/// A list for SELECT, and the job in a row that starts with it.
std::string job_columns();
StoredJob job_in(const Row& row);

}  // namespace weft::storage
