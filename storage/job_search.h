#pragma once

#include "model/job_query.h"
#include "storage/sql.h"

namespace weft::storage {

JobPage search_jobs(Connection& sql, const JobSearch& search, Time now);

/// As `job_footprints` holds them.
std::vector<std::int64_t> as_bigints(const std::vector<Guid>& guids);

/// A join that gives each row of `jobs` the columns suffered, caused and lost, and what a row holds
/// in those, the first at `index`.
std::string congestion_join();
std::optional<CongestionTimes> congestion_in(const Row& row, std::size_t index);

}  // namespace weft::storage
