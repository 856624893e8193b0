#pragma once

#include <optional>

#include "model/job_search.h"
#include "model/node_report.h"
#include "storage/sql.h"

namespace weft::storage {

/// A job's row in the `jobs` table.
using JobSerial = std::int64_t;

struct StoredJob {
  JobSerial serial = 0;
  Job job;
};

/// These bring the `jobs` table up to date with the news, as model/job_history.h says, and keep
/// other writers away from the job until the transaction ends.
StoredJob update_job(Connection& sql, const JobEvent& event);
StoredJob update_job(Connection& sql, const NodeReport& report);

std::optional<StoredJob> find_job(Connection& sql, const JobSelector& selector);
JobPage search_jobs(Connection& sql, const JobSearch& search);

}  // namespace weft::storage
