#include "storage/summary_store.h"

#include <algorithm>

#include "storage/job_search.h"

namespace weft::storage {
namespace {

/// What a batch tells of.
struct News {
  void operator()(const JobEvent& event) { job_ids.push_back(event.key.id); }
  void operator()(const TopologyRecord& record) { cover({record.at, record.at}); }
  void operator()(const RoutesRecord& record) {
    if (!record.tables.empty()) cover({record.at, record.at});
  }
  void operator()(const Sweep& sweep) { cover({sweep.started - sweep.interval, sweep.started}); }

  template <typename Body>
  void operator()(const Body& body) {
    if constexpr (requires { body.job.id; }) {
      job_ids.push_back(body.job.id);
      if (body.uid) job_ids.push_back(body.job.id + '~' + std::to_string(*body.uid));
    }
  }

  void cover(TimeRange more) {
    during =
        during ? TimeRange{std::min(during->from, more.from), std::max(during->to, more.to)} : more;
  }

  std::vector<std::string> job_ids;
  std::optional<TimeRange> during;
};

std::optional<double> real_in(const Field& field) {
  return field.is_null() ? std::nullopt : std::optional{std::stod(field.text())};
}

Basis basis_in(const Field& field) {
  for (const Basis basis : {Basis::kMeasured, Basis::kModelled, Basis::kImported}) {
    if (field.text() == to_string(basis)) return basis;
  }
  return Basis::kEstimated;
}

/// Appends the links' numbers, which it gives to those that have none.
void number_links(Connection& sql, const std::string& fabric,
                  const std::vector<std::pair<PortId, PortId>>& links,
                  std::vector<std::int64_t>& numbers) {
  std::vector<std::string> a_guids;
  std::vector<std::string> b_guids;
  std::vector<int> a_ports;
  std::vector<int> b_ports;
  for (const auto& [a, b] : links) {
    a_guids.push_back(to_string(a.guid));
    a_ports.push_back(a.port);
    b_guids.push_back(to_string(b.guid));
    b_ports.push_back(b.port);
  }
  for (const Row& row : sql.query(
           "WITH given AS (SELECT serial, a_guid, a_port, b_guid, b_port"
           "  FROM (SELECT $1::text AS fabric, * FROM unnest($2::text[], $3::integer[], $4::text[],"
           "   $5::integer[]) AS ends (a_guid, a_port, b_guid, b_port)) AS ends"
           "  LEFT JOIN used_links USING (fabric, a_guid, a_port, b_guid, b_port)),"
           " added AS (INSERT INTO used_links (fabric, a_guid, a_port, b_guid, b_port)"
           "  SELECT $1, a_guid, a_port, b_guid, b_port FROM given WHERE serial IS NULL"
           "  RETURNING serial)"
           " SELECT serial FROM given WHERE serial IS NOT NULL UNION ALL SELECT serial FROM added",
           {fabric, a_guids, a_ports, b_guids, b_ports})) {
    numbers.push_back(row[0].integer());
  }
}

}  // namespace

void note_news(Connection& sql, std::span<const Record* const> records) {
  News news;
  for (const Record* record : records) std::visit(news, *record);
  // A running job's summary is made again in any case.
  if (!news.job_ids.empty()) {
    sql.prepared(
        "INSERT INTO job_news (job) SELECT serial FROM jobs WHERE (id = ANY($1) OR aliases && $1)"
        " AND (SELECT final FROM job_summaries WHERE job = serial) IS NOT false",
        {news.job_ids});
  }
  if (news.during) {
    sql.prepared("INSERT INTO fabric_news VALUES (tstzrange($1, $2, '[]'))",
                 {news.during->from, news.during->to});
  }
}

std::vector<JobSerial> summaries_due(Connection& sql, Time now, std::size_t most) {
  for (const Row& row : sql.query("WITH taken AS (DELETE FROM fabric_news RETURNING during)"
                                  " SELECT unnest(range_agg(during)) FROM taken")) {
    sql.query(
        "INSERT INTO job_news (job) SELECT serial FROM jobs"
        " WHERE job_span(started, ended) && $1::tstzrange AND ended >= lower($1::tstzrange)"
        " AND NOT EXISTS (SELECT FROM job_news WHERE job = jobs.serial)",
        {row[0].text()});
  }
  // The newest news first, so that years of imported accounts do not hold up today's jobs.
  std::vector<JobSerial> jobs;
  for (const Row& row :
       sql.query("(SELECT job FROM job_news ORDER BY serial DESC LIMIT $2) UNION ALL"
                 " (SELECT job FROM job_summaries WHERE due IS NOT NULL AND (due <= $1"
                 "   OR NOT final AND (SELECT ended FROM jobs WHERE serial = job) IS NOT NULL)"
                 "  ORDER BY due LIMIT $2)",
                 {now, most})) {
    if (std::ranges::find(jobs, row[0].integer()) == jobs.end()) jobs.push_back(row[0].integer());
  }
  return jobs;
}

std::optional<Job> take_job_news(Connection& sql, JobSerial job) {
  sql.query("DELETE FROM job_news WHERE job = $1", {job});
  const Rows rows = sql.query("SELECT " + job_columns() + " FROM jobs WHERE serial = $1", {job});
  return rows.empty() ? std::nullopt : std::optional{job_in(rows[0]).job};
}

void save_summary(Connection& sql, JobSerial job, const JobSummary& summary,
                  std::optional<Time> due) {
  sql.query(
      "INSERT INTO job_summaries VALUES ($1, $2, $3, $4)"
      " ON CONFLICT (job) DO UPDATE SET updated = $2, final = $3, due = $4",
      {job, summary.updated, summary.final, due});
  if (const auto& mpi = summary.mpi) {
    sql.query(
        "UPDATE job_summaries SET (ranks, mpi_calls, mpi_bytes, mpi_seconds, top_call)"
        " = ($2, $3, $4, $5, nullif($6, '')) WHERE job = $1",
        {job, mpi->ranks, mpi->calls, mpi->bytes, mpi->time.count(), mpi->top_call});
  }
  if (const auto& traffic = summary.traffic) {
    sql.query(
        "UPDATE job_summaries SET (xmit_bytes, peak_bytes_per_second, mean_stall, peak_stall,"
        " coverage, resolution_ms) = ($2, $3, $4, $5, $6, $7)"
        " WHERE job = $1 AND (coverage IS NULL OR coverage <= $6::float8 + 0.01 AND resolution_ms "
        ">= $7)",
        {job, traffic->xmit_bytes, traffic->peak_bytes_per_second, traffic->mean_stall,
         traffic->peak_stall, traffic->coverage, traffic->resolution.count()});
  }
}

void save_footprint(Connection& sql, JobSerial job, const UsedLinks& used) {
  std::vector<std::int64_t> numbers;
  for (const auto& [fabric, links] : used.by_fabric) number_links(sql, fabric, links, numbers);
  if (numbers.empty()) return;
  std::ranges::sort(numbers);
  const std::string basis{to_string(used.basis)};
  if (used.basis != Basis::kEstimated) {
    sql.query("DELETE FROM job_footprints WHERE job = $1 AND basis = 'estimated'", {job});
  }
  sql.query(
      "INSERT INTO job_footprints AS known VALUES ($1, $2, $3, $4) ON CONFLICT (job) DO UPDATE"
      " SET links = ARRAY(SELECT DISTINCT unnest(known.links || excluded.links) ORDER BY 1),"
      "  switches = ARRAY(SELECT DISTINCT unnest(known.switches || excluded.switches)), basis = $4"
      " WHERE known.basis <> $4"
      "  OR EXISTS (SELECT unnest(excluded.links) EXCEPT SELECT unnest(known.links))",
      {job, numbers, as_bigints(used.switches), basis});
}

JobSummary load_summary(Connection& sql, JobSerial job) {
  const Row row = sql.query(
                         "SELECT unix_ms(updated), final, ranks, mpi_calls, mpi_bytes, mpi_seconds,"
                         "  coalesce(top_call, ''), cardinality(links), cardinality(switches), "
                         "basis, xmit_bytes,"
                         "  peak_bytes_per_second, mean_stall, peak_stall, coverage, "
                         "resolution_ms, suffered, caused, lost"
                         " FROM jobs LEFT JOIN job_summaries AS summary ON summary.job = serial"
                         " LEFT JOIN job_footprints AS footprint ON footprint.job = serial" +
                             congestion_join() + " WHERE serial = $1",
                         {job})
                      .at(0);
  const auto count = [&](std::size_t at) { return static_cast<std::uint32_t>(row[at].integer()); };
  const auto real = [&](std::size_t at) { return std::stod(row[at].text()); };
  JobSummary summary{.congestion = congestion_in(row, 16)};
  if (row[0].is_null()) return summary;
  summary.updated = row[0].time();
  summary.final = row[1].boolean();
  if (!row[2].is_null()) {
    summary.mpi = {count(2), std::stoull(row[3].text()), std::stoull(row[4].text()),
                   Seconds{real(5)}, row[6].text()};
  }
  if (!row[7].is_null()) summary.footprint = {count(7), count(8), basis_in(row[9])};
  if (!row[10].is_null()) {
    summary.traffic = {real(10),         real(11), real_in(row[12]),
                       real_in(row[13]), real(14), Milliseconds{count(15)}};
  }
  return summary;
}

}  // namespace weft::storage
