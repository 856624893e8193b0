#include "storage/job_store.h"

#include <fmt/core.h>

#include "model/job_history.h"
#include "model/naming.h"

namespace weft::storage {
namespace {

const std::string kSelectJobs = "SELECT " + job_columns() + " FROM jobs ";

/// Inserts the job, or overwrites the row with that serial.
JobSerial save(Connection& sql, std::optional<JobSerial> serial, const Job& job) {
  constexpr std::string_view kColumns =
      "(cluster, id, attempt, name, user_name, uid, account, partition, hosts, host_keys, started,"
      " ended, state, state_confirmed, scheduled, simulated)";
  constexpr std::string_view kValues =
      "($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)";
  const std::string statement =
      serial ? fmt::format("UPDATE jobs SET {} = {} WHERE serial = {}", kColumns, kValues, *serial)
             : fmt::format("INSERT INTO jobs {} VALUES {}", kColumns, kValues);
  const Rows saved =
      sql.query(statement + " RETURNING serial",
                {job.key.cluster, job.key.id, job.key.attempt, job.name, job.user, job.uid,
                 job.account, job.partition, job.hosts, host_keys(job.hosts), job.start, job.end,
                 job.state, job.state_confirmed, job.scheduled, job.simulated});
  return saved[0][0].integer();
}

template <typename News>
StoredJob update(Connection& sql, const std::string& id, const News& news) {
  // A row lock would not do: the job may have no row yet.
  sql.query("SELECT pg_advisory_xact_lock(hashtext('weft job'), hashtext($1))", {id});
  std::vector<StoredJob> stored;
  std::vector<Job> jobs;
  for (const Row& row : sql.query(kSelectJobs + "WHERE id = $1", {id})) {
    jobs.push_back(stored.emplace_back(job_in(row)).job);
  }
  const std::size_t subject = apply(jobs, news);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (jobs[i] != stored[i].job) save(sql, stored[i].serial, jobs[i]);
  }
  const bool is_new = subject == stored.size();
  return {is_new ? save(sql, std::nullopt, jobs[subject]) : stored[subject].serial, jobs[subject]};
}

}  // namespace

std::string job_columns() {
  return "serial, cluster, id, attempt, name, user_name, uid, account, partition, to_json(hosts),"
         " unix_ms(started), unix_ms(ended), state, state_confirmed, scheduled, simulated";
}

StoredJob job_in(const Row& row) {
  Job job{.key = {row[1].text(), row[2].text(), static_cast<std::uint32_t>(row[3].integer())},
          .name = row[4].text(),
          .user = row[5].text(),
          .account = row[7].text(),
          .partition = row[8].text(),
          .hosts = row[9].texts(),
          .start = row[10].time(),
          .state = row[12].text(),
          .state_confirmed = row[13].boolean(),
          .scheduled = row[14].boolean(),
          .simulated = row[15].boolean()};
  if (!row[6].is_null()) job.uid = static_cast<std::uint32_t>(row[6].integer());
  if (!row[11].is_null()) job.end = row[11].time();
  return {row[0].integer(), std::move(job)};
}

StoredJob update_job(Connection& sql, const JobEvent& event) {
  return update(sql, event.key.id, event);
}

StoredJob update_job(Connection& sql, const NodeReport& report) {
  return update(sql, report.job.id, report);
}

std::optional<StoredJob> find_job(Connection& sql, const JobSelector& selector) {
  const Rows rows = sql.query(kSelectJobs +
                                  "WHERE id = $1 AND ($2 = '' OR cluster = $2)"
                                  " AND ($3::bigint IS NULL OR attempt = $3)"
                                  " ORDER BY started DESC, serial DESC LIMIT 1",
                              {selector.id, selector.cluster, selector.attempt});
  if (rows.empty()) return std::nullopt;
  return job_in(rows[0]);
}

std::vector<StoredJob> jobs_during(Connection& sql, TimeRange range) {
  std::vector<StoredJob> jobs;
  for (const Row& row :
       sql.query(kSelectJobs + "WHERE started <= $2 AND coalesce(ended, 'infinity') >= $1 ORDER BY "
                               "started DESC, serial DESC",
                 {range.from, range.to})) {
    jobs.push_back(job_in(row));
  }
  return jobs;
}

}  // namespace weft::storage
