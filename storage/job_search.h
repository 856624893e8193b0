#pragma once

#include "model/job_query.h"
#include "storage/sql.h"

namespace weft::storage {

JobPage search_jobs(Connection& sql, const JobSearch& search);

}  // namespace weft::storage
