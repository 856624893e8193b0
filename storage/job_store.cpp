#include "storage/job_store.h"

#include <fmt/core.h>

#include "model/job_history.h"
#include "model/naming.h"

namespace weft::storage {
namespace {

std::string columns_with(std::string_view hosts) {
  return fmt::format(
      "serial, cluster, id, attempt, name, user_name, uid, account, partition, to_json({}),"
      " unix_ms(started), unix_ms(ended), state, state_confirmed, scheduled, simulated,"
      " to_json(aliases)",
      hosts);
}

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

/// The jobs that go by one id, locked until the transaction ends.
class Namesakes {
 public:
  Namesakes(Connection& sql, const std::string& id, std::vector<std::string> aliases = {})
      : sql_(sql) {
    // A row lock would not do: the job may have no row yet.
    sql.prepared("SELECT pg_advisory_xact_lock(hashtext('weft job'), hashtext($1))", {id});
    aliases.push_back(id);
    stored_ = jobs_in(sql.query(
        kSelectJobs + "WHERE id = ANY ($1) OR aliases && $1 ORDER BY serial FOR NO KEY UPDATE",
        {aliases}));
    jobs_ = bare(stored_);
  }

  /// Returns the place of the job that the news is about.
  std::size_t note(const auto& news) { return apply(jobs_, news); }

  std::vector<StoredJob> save_changes() && {
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      if (i == stored_.size()) {
        stored_.push_back({save(sql_, std::nullopt, jobs_[i])});
      } else if (jobs_[i] != stored_[i].job) {
        save(sql_, stored_[i].serial, jobs_[i]);
      }
      stored_[i].job = std::move(jobs_[i]);
    }
    return std::move(stored_);
  }

 private:
  Connection& sql_;
  std::vector<StoredJob> stored_;
  std::vector<Job> jobs_;
};

StoredJob update_with(Namesakes namesakes, const auto& news) {
  const std::size_t subject = namesakes.note(news);
  return std::move(std::move(namesakes).save_changes()[subject]);
}

/// A large job's hosts all send their first reports at once, and their last, and the scheduler has
/// mostly told all that those do. They then share the job's lock, and leave its list of hosts
/// unread. Empty unless the reports are one host's and change nothing.
template <typename Report>
std::vector<PlacedReport<Report>> place_if_known(Connection& sql,
                                                 std::span<const Report* const> reports) {
  const Report& first = *reports[0];
  const auto is_alike = [&](const Report* report) {
    if constexpr (requires { report->imported; }) {
      if (report->imported) return false;
    }
    return report->host == first.host;
  };
  if (!std::ranges::all_of(reports, is_alike)) return {};
  static const std::string kSelect =
      "SELECT " +
      columns_with("CASE WHEN $2 = ANY (host_keys) THEN ARRAY[$3::text] ELSE '{}' END") +
      " FROM jobs WHERE id = $1 OR aliases @> ARRAY[$1] ORDER BY serial";
  const auto stored =
      jobs_in(sql.prepared(kSelect, {first.job.id, host_key(first.host), first.host}));
  const std::vector<Job> before = bare(stored);
  std::vector<Job> jobs = before;
  std::vector<PlacedReport<Report>> placed;
  for (const Report* report : reports) {
    const std::size_t subject = apply(jobs, *report);
    if (jobs != before || !jobs[subject].scheduled) return {};
    placed.push_back({report, stored[subject].serial, true});
  }
  sql.prepared("SELECT pg_advisory_xact_lock_shared(hashtext('weft job'), hashtext($1))",
               {first.job.id});
  return placed;
}

template <typename Report>
std::vector<PlacedReport<Report>> place(Connection& sql, std::span<const Report* const> reports) {
  if (reports.empty()) return {};
  if (auto known = place_if_known(sql, reports); !known.empty()) return known;
  Namesakes namesakes{sql, reports[0]->job.id};
  std::vector<std::size_t> subjects;
  subjects.reserve(reports.size());
  for (const Report* report : reports) subjects.push_back(namesakes.note(*report));
  const std::vector<StoredJob> jobs = std::move(namesakes).save_changes();
  std::vector<PlacedReport<Report>> placed;
  placed.reserve(reports.size());
  for (std::size_t i = 0; i < reports.size(); ++i)
    placed.push_back({reports[i], jobs[subjects[i]].serial, jobs[subjects[i]].job.scheduled});
  return placed;
}

}  // namespace

std::string job_columns() { return columns_with("hosts"); }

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
  return update_with({sql, event.key.id, event.aliases}, event);
}

StoredJob update_job(Connection& sql, const UsageReport& report) {
  return update_with({sql, report.job.id}, report);
}

std::vector<PlacedReport<NodeReport>> place_reports(Connection& sql, NodeReports reports) {
  return place(sql, reports);
}

std::vector<PlacedReport<UsageReport>> place_reports(Connection& sql, UsageReports reports) {
  return place(sql, reports);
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
