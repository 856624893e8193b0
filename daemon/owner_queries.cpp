#include "daemon/owner_queries.h"

#include <pwd.h>

#include "storage/job_owners.h"
#include "storage/job_store.h"

namespace weft::daemon {

using storage::Connection;

std::optional<Job> OwnerQueries::find(const JobSelector& selector) {
  auto found =
      database_.transact([&](Connection& sql) { return storage::find_job(sql, selector); });
  return found ? std::optional{std::move(found->job)} : std::nullopt;
}

std::set<JobKey> OwnerQueries::owned_by(const std::string& user, const std::set<JobKey>& keys) {
  return database_.transact([&](Connection& sql) { return storage::owned_by(sql, user, keys); });
}

std::string OwnerQueries::user_with(std::uint32_t uid) {
  std::vector<char> buffer(16384);
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  if (found != nullptr) return found->pw_name;
  // A management host often has none of the cluster's accounts.
  return database_.transact([&](Connection& sql) { return storage::user_with_uid(sql, uid); })
      .value_or(std::to_string(uid));
}

}  // namespace weft::daemon
