#include <set>

#include "storage/congestion_columns.h"
#include "storage/congestion_store.h"

namespace weft::storage {
namespace {

using Tolls = std::map<JobSerial, Toll>;

/// Returns the jobs whose rows changed.
std::set<JobSerial> add_seconds(Connection& sql, const std::string& fabric, Time until,
                                const Tolls& tolls) {
  const auto seconds = [&](Seconds Toll::* part) {
    return column_of(tolls, [&](const auto& job) { return (job.second.*part).count(); });
  };
  const auto lost = [&](Seconds Losses::* part) {
    return column_of(tolls, [&](const auto& job) { return (job.second.lost.*part).count(); });
  };
  std::string additions;
  for (const char* column : {"watched", "sending", "suffered", "caused", "other_job", "own_pattern",
                             "placement", "faulty_link", "untraced", "unreported"}) {
    const std::string name = std::string{column} + "_seconds";
    additions += ", " + name + " = t." + name + " + excluded." + name;
  }
  std::set<JobSerial> changed;
  for (const Row& row : sql.query(
           "INSERT INTO job_tolls AS t SELECT job, $1, $2, a, b, c, d, e, f, g, h, i, j"
           " FROM unnest($3::bigint[], $4::float8[], $5::float8[], $6::float8[], $7::float8[],"
           "  $8::float8[], $9::float8[], $10::float8[], $11::float8[], $12::float8[], "
           "$13::float8[])"
           "  AS toll(job, a, b, c, d, e, f, g, h, i, j)"
           " ON CONFLICT (job, fabric) DO UPDATE SET until = excluded.until" +
               additions + " WHERE t.until <> excluded.until RETURNING job",
           {fabric, until, column_of(tolls, [](const auto& job) { return job.first; }),
            seconds(&Toll::watched), seconds(&Toll::sending), seconds(&Toll::suffered),
            seconds(&Toll::caused), lost(&Losses::other_job), lost(&Losses::own_pattern),
            lost(&Losses::placement), lost(&Losses::faulty_link), lost(&Losses::untraced),
            seconds(&Toll::unreported)})) {
    changed.insert(row[0].integer());
  }
  return changed;
}

void add_blames(Connection& sql, const std::string& fabric, Time until, const Tolls& tolls) {
  std::vector<JobSerial> jobs;
  KeyColumns culprits;
  std::vector<double> seconds;
  std::vector<std::string> bases;
  for (const auto& [job, toll] : tolls) {
    for (const auto& [culprit, blame] : toll.culprits) {
      jobs.push_back(job);
      culprits.add(culprit);
      seconds.push_back(blame.lost.count());
      bases.emplace_back(to_string(blame.basis));
    }
  }
  if (jobs.empty()) return;
  // A job is estimated only until its agents' first reports come, so the most direct basis stays.
  sql.query(
      "INSERT INTO job_blames AS b SELECT job, $1, culprit, sum(lost), max(basis)"
      " FROM unnest($3::bigint[], $4::text[], $5::text[], $6::bigint[], $7::float8[], $8::text[])"
      "  AS blame(job, cluster, id, attempt, lost, basis),"
      "  job_serial(cluster, id, attempt, $2) AS culprit"
      " WHERE culprit IS NOT NULL GROUP BY job, culprit"
      " ON CONFLICT (job, fabric, culprit) DO UPDATE SET"
      "  lost_seconds = b.lost_seconds + excluded.lost_seconds,"
      "  basis = CASE excluded.basis WHEN 'estimated' THEN b.basis ELSE excluded.basis END",
      {fabric, until, jobs, culprits.clusters, culprits.ids, culprits.attempts, seconds, bases});
}

}  // namespace

std::vector<JobKey> add_tolls(Connection& sql, const std::string& fabric, Time until,
                              const std::map<JobKey, Toll>& tolls) {
  if (tolls.empty()) return {};
  KeyColumns keys;
  for (const auto& [key, toll] : tolls) keys.add(key);
  Tolls by_serial;
  std::vector<JobKey> unknown;
  for (const Row& row :
       sql.query("SELECT cluster, id, attempt, job_serial(cluster, id, attempt, $4)"
                 " FROM unnest($1::text[], $2::text[], $3::bigint[]) AS key(cluster, id, attempt)",
                 {keys.clusters, keys.ids, keys.attempts, until})) {
    const JobKey key = key_in(row, 0);
    if (row[3].is_null()) {
      unknown.push_back(key);
    } else {
      by_serial[row[3].integer()] += tolls.at(key);
    }
  }
  const std::set<JobSerial> changed = add_seconds(sql, fabric, until, by_serial);
  std::erase_if(by_serial, [&](const auto& job) { return !changed.contains(job.first); });
  add_blames(sql, fabric, until, by_serial);
  return unknown;
}

std::vector<Toll> job_tolls(Connection& sql, JobSerial job) {
  std::map<std::string, Toll> by_fabric;
  for (const Row& row : sql.query(
           "SELECT t.fabric, watched_seconds, sending_seconds, suffered_seconds, caused_seconds,"
           "  other_job_seconds, own_pattern_seconds, placement_seconds, faulty_link_seconds,"
           "  untraced_seconds, cluster, id, attempt, b.lost_seconds, basis, unreported_seconds"
           " FROM job_tolls t LEFT JOIN job_blames b USING (job, fabric)"
           "  LEFT JOIN jobs ON serial = culprit WHERE job = $1",
           {job})) {
    const auto seconds = [&](std::size_t column) { return seconds_in(row[column]); };
    const Toll totals{seconds(1),
                      seconds(2),
                      seconds(3),
                      seconds(4),
                      {seconds(5), seconds(6), seconds(7), seconds(8), seconds(9)},
                      {},
                      seconds(15)};
    Toll& toll = by_fabric.try_emplace(row[0].text(), totals).first->second;
    if (!row[10].is_null())
      toll.culprits[key_in(row, 10)] = {seconds(13), basis_named(row[14].text())};
  }
  return column_of(by_fabric, [](const auto& fabric) { return fabric.second; });
}

}  // namespace weft::storage
