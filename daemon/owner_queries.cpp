#include "daemon/owner_queries.h"

#include <pwd.h>

#include "runtime/failure.h"
#include "storage/job_owners.h"
#include "storage/job_store.h"
#include "web/http.h"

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

std::string OwnerQueries::user_with(std::uint32_t uid) try {
  std::vector<char> buffer(16384);
  passwd entry{};
  passwd* found = nullptr;
  ::getpwuid_r(uid, &entry, buffer.data(), buffer.size(), &found);
  // A management host often has none of the cluster's accounts, or its own under the same numbers.
  const std::set<std::string> names = database_.transact([&](Connection& sql) {
    return found != nullptr && !storage::has_other_uid(sql, found->pw_name, uid)
               ? std::set<std::string>{found->pw_name}
               : storage::users_with_uid(sql, uid);
  });
  if (names.size() > 1) {
    throw web::HttpError(401, "your uid has different names on different clusters; use a token");
  }
  return names.empty() ? std::to_string(uid) : *names.begin();
} catch (const Unavailable&) {
  throw Unavailable("the database is unavailable");  // Where it is, and why, is for admins.
}

}  // namespace weft::daemon
