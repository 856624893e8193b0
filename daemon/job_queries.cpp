#include "daemon/job_queries.h"

#include <fmt/core.h>

#include "analysis/traffic_matrix.h"
#include "storage/report_store.h"
#include "web/http.h"

namespace weft::daemon {
namespace {

using storage::Connection;

constexpr std::size_t kMostEdges = 1 << 20;

storage::StoredJob find(Connection& sql, const JobSelector& selector) {
  auto found = storage::find_job(sql, selector);
  if (found) return std::move(*found);
  const bool narrowed = !selector.cluster.empty() || selector.attempt;
  throw web::HttpError(404, fmt::format("there is no job '{:.80}'{}", selector.id,
                                        narrowed ? " with that cluster and attempt" : ""));
}

template <typename Matrix>
Matrix within_limit(std::optional<Matrix> matrix) {
  if (matrix) return std::move(*matrix);
  throw web::HttpError(400,
                       fmt::format("the matrix has more than the limit of {} edges", kMostEdges));
}

}  // namespace

Job JobQueries::job(const JobSelector& selector) {
  return database_.transact([&](Connection& sql) { return find(sql, selector).job; });
}

std::vector<NodeReport> JobQueries::totals(const JobSelector& selector) {
  return database_.transact(
      [&](Connection& sql) { return storage::job_totals(sql, find(sql, selector).serial); });
}

MpiProfile JobQueries::profile(const JobSelector& selector, std::optional<Rank> only) {
  auto profile = profile_of(totals(selector), only);
  if (profile) return std::move(*profile);
  throw web::HttpError(404,
                       fmt::format("rank {} of job '{}' has not reported", *only, selector.id));
}

RankMatrix JobQueries::rank_matrix(const JobSelector& selector) {
  return within_limit(analysis::rank_matrix(totals(selector), kMostEdges));
}

HostMatrix JobQueries::host_matrix(const JobSelector& selector) {
  return within_limit(analysis::host_matrix(totals(selector), kMostEdges));
}

}  // namespace weft::daemon
