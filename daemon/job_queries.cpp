#include "daemon/job_queries.h"

#include <fmt/core.h>

#include "web/http.h"

namespace weft::daemon {

storage::StoredJob require_job(storage::Connection& sql, const JobSelector& selector) {
  auto found = storage::find_job(sql, selector);
  if (found) return std::move(*found);
  const bool narrowed = !selector.cluster.empty() || selector.attempt;
  throw web::HttpError(404, fmt::format("there is no job '{:.80}'{}", selector.id,
                                        narrowed ? " with that cluster and attempt" : ""));
}

Job JobQueries::job(const JobSelector& selector) {
  return database_.transact(
      [&](storage::Connection& sql) { return require_job(sql, selector).job; });
}

}  // namespace weft::daemon
