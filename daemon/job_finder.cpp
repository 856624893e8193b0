#include "daemon/job_finder.h"

#include "storage/job_search.h"

namespace weft::daemon {

JobPage JobFinder::search(const JobSearch& search) {
  return database_.transact(
      [&](storage::Connection& sql) { return storage::search_jobs(sql, search); });
}

}  // namespace weft::daemon
