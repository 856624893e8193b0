#include "daemon/usage_queries.h"

#include <fmt/core.h>

#include "storage/usage_store.h"
#include "web/http.h"

namespace weft::daemon {
namespace {

using storage::Connection;

storage::JobSerial serial_of(Connection& sql, const JobSelector& job) {
  if (const auto found = storage::find_job(sql, job)) return found->serial;
  throw web::HttpError(404, fmt::format("there is no job '{:.80}'", job.id));
}

}  // namespace

std::vector<UsageReport> UsageQueries::totals(const JobSelector& job) {
  return database_.transact(
      [&](Connection& sql) { return storage::usage_totals(sql, serial_of(sql, job)); });
}

std::vector<UsagePoint> UsageQueries::series(const JobSelector& job, const UsageScope& scope) {
  return database_.transact(
      [&](Connection& sql) { return storage::usage_series(sql, serial_of(sql, job), scope); });
}

}  // namespace weft::daemon
