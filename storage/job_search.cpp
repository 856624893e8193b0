#include "storage/job_search.h"

#include "model/naming.h"
#include "storage/job_store.h"

namespace weft::storage {

JobPage search_jobs(Connection& sql, const JobSearch& search) {
  const auto host = search.host ? std::optional{host_key(*search.host)} : std::nullopt;
  const JobCursor after = search.after.value_or(JobCursor{kLatestTime, 0});
  const Rows rows = sql.query(
      "SELECT " + job_columns() +
          " FROM jobs "
          "WHERE ($1::text IS NULL OR user_name = $1) AND ($2::text IS NULL OR host_keys @> "
          "ARRAY[$2])"
          " AND ($3::text IS NULL OR state = lower($3)) AND (ended IS NULL OR ended >= $4)"
          " AND started <= $5 AND (started, serial) < ($6, $7)"
          " ORDER BY started DESC, serial DESC LIMIT $8",
      {search.user, host, search.state, search.during.from, search.during.to, after.start,
       after.serial, search.limit + 1});
  JobPage page;
  for (const Row& row : rows) {
    if (page.jobs.size() == search.limit) return page;
    StoredJob found = job_in(row);
    page.next = {found.job.start, found.serial};
    page.jobs.push_back(std::move(found.job));
  }
  page.next.reset();
  return page;
}

}  // namespace weft::storage
