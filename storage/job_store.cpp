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
      " ended, state, state_confirmed, scheduled, simulated, aliases)";
  constexpr std::string_view kValues =
      "($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)";
  const std::string statement =
      serial ? fmt::format("UPDATE jobs SET {} = {} WHERE serial = {}", kColumns, kValues, *serial)
             : fmt::format("INSERT INTO jobs {} VALUES {}", kColumns, kValues);
  const Rows saved =
      sql.query(statement + " RETURNING serial",
                {job.key.cluster, job.key.id, job.key.attempt, job.name, job.user, job.uid,
                 job.account, job.partition, job.hosts, host_keys(job.hosts), job.start, job.end,
                 job.state, job.state_confirmed, job.scheduled, job.simulated, job.aliases});
  return saved[0][0].integer();
}

std::vector<StoredJob> jobs_in(const Rows& rows) {
  std::vector<StoredJob> jobs;
  for (const Row& row : rows) jobs.push_back(job_in(row));
  return jobs;
}

std::vector<Job> bare(const std::vector<StoredJob>& stored) {
  std::vector<Job> jobs;
  jobs.reserve(stored.size());
  for (const StoredJob& one : stored) jobs.push_back(one.job);
  return jobs;
}

template <typename News>
StoredJob update(Connection& sql, const std::string& id, const News& news,
                 std::vector<std::string> names = {}) {
  // A row lock would not do: the job may have no row yet.
  sql.query("SELECT pg_advisory_xact_lock(hashtext('weft job'), hashtext($1))", {id});
  names.push_back(id);
  const auto stored = jobs_in(sql.query(
      kSelectJobs + "WHERE id = ANY ($1) OR aliases && $1 ORDER BY serial FOR NO KEY UPDATE",
      {names}));
  std::vector<Job> jobs = bare(stored);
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
         " unix_ms(started), unix_ms(ended), state, state_confirmed, scheduled, simulated,"
         " to_json(aliases)";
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
          .simulated = row[15].boolean(),
          .aliases = row[16].texts()};
  if (!row[6].is_null()) job.uid = static_cast<std::uint32_t>(row[6].integer());
  if (!row[11].is_null()) job.end = row[11].time();
  return {row[0].integer(), std::move(job)};
}

StoredJob update_job(Connection& sql, const JobEvent& event) {
  return update(sql, event.key.id, event, event.aliases);
}

StoredJob update_job(Connection& sql, const NodeReport& report) {
  return update(sql, report.job.id, report);
}

StoredJob update_job(Connection& sql, const UsageReport& report) {
  return update(sql, report.job.id, report);
}

void close_missing_jobs(Connection& sql, const JobRoster& roster) {
  std::vector<std::string> ids;
  std::vector<std::uint32_t> attempts;
  for (const JobKey& key : roster.jobs) {
    ids.push_back(key.id);
    attempts.push_back(key.attempt);
  }
  // One that is being written just now can wait for the next roster.
  const auto stored = jobs_in(sql.query(
      kSelectJobs +
          "WHERE ended IS NULL AND scheduled AND cluster = $1 AND (id, attempt) NOT IN"
          " (SELECT * FROM unnest($2::text[], $3::bigint[])) FOR NO KEY UPDATE SKIP LOCKED",
      {roster.cluster, ids, attempts}));
  std::vector<Job> jobs = bare(stored);
  apply(jobs, roster);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (jobs[i] != stored[i].job) save(sql, stored[i].serial, jobs[i]);
  }
}

std::optional<StoredJob> find_job(Connection& sql, const JobSelector& selector) {
  auto stored = jobs_in(sql.query(
      kSelectJobs + "WHERE (id = $1 OR aliases @> ARRAY[$1]) AND ($2 = '' OR cluster = $2)"
                    " AND ($3::bigint IS NULL OR attempt = $3) ORDER BY serial DESC",
      {selector.id, selector.cluster, selector.attempt}));
  const auto meant = meant_by(bare(stored), selector.id);
  return meant ? std::optional{std::move(stored[*meant])} : std::nullopt;
}

std::vector<StoredJob> jobs_during(Connection& sql, TimeRange range) {
  return jobs_in(sql.query(kSelectJobs + "WHERE job_span(started, ended) && tstzrange($1, $2, "
                                         "'[]') ORDER BY started DESC, serial DESC",
                           {range.from, range.to}));
}

}  // namespace weft::storage
