#include "storage/job_owners.h"

namespace weft::storage {

std::set<JobKey> owned_by(Connection& sql, const std::string& user, const std::set<JobKey>& keys) {
  std::vector<std::string> clusters;
  std::vector<std::string> ids;
  std::vector<std::uint32_t> attempts;
  for (const JobKey& key : keys) {
    clusters.push_back(key.cluster);
    ids.push_back(key.id);
    attempts.push_back(key.attempt);
  }
  std::set<JobKey> owned;
  for (const Row& row :
       sql.query("SELECT * FROM unnest($2::text[], $3::text[], $4::bigint[]) AS asked (cluster, "
                 "id, attempt)"
                 " WHERE (SELECT bool_and(user_name = $1) FROM jobs WHERE id = asked.id"
                 "  AND attempt = asked.attempt AND asked.cluster IN ('', cluster))",
                 {user, clusters, ids, attempts})) {
    owned.insert({row[0].text(), row[1].text(), static_cast<std::uint32_t>(row[2].integer())});
  }
  return owned;
}

std::set<std::string> users_with_uid(Connection& sql, std::uint32_t uid) {
  std::set<std::string> users;
  for (const Row& row : sql.query("SELECT DISTINCT ON (cluster) user_name FROM jobs"
                                  " WHERE uid = $1 AND user_name NOT IN ('', uid::text)"
                                  " ORDER BY cluster, serial DESC",
                                  {uid})) {
    users.insert(row[0].text());
  }
  return users;
}

bool has_other_uid(Connection& sql, const std::string& user, std::uint32_t uid) {
  return sql
      .query(
          "SELECT NOT EXISTS (SELECT FROM jobs WHERE user_name = $1 AND uid = $2)"
          " AND EXISTS (SELECT FROM jobs WHERE user_name = $1 AND uid <> $2)",
          {user, uid})[0][0]
      .boolean();
}

}  // namespace weft::storage
