#include "storage/usage_store.h"

#include <fmt/core.h>

namespace weft::storage {
namespace {

const std::string kSelectTotals =
    "SELECT job, host, unix_ms(period_start), unix_ms(period_end), cpu_ms, memory_bytes,"
    " lustre_read_bytes, lustre_written_bytes, lustre_estimated, finished,"
    " to_json(usage_totals.ranks::text[]), to_json(array_replace(rank_cpu_ms::text[], NULL, '')),"
    " to_json(array_replace(rank_memory_bytes::text[], NULL, '')) FROM usage_totals ";

Usage usage_in(const std::string& cpu_ms, const std::string& memory) {
  Usage usage;
  if (!cpu_ms.empty()) usage.cpu = Milliseconds{std::stoll(cpu_ms)};
  if (!memory.empty()) usage.memory = std::stoull(memory);
  return usage;
}

UsageReport total_in(const Row& row) {
  const auto text = [&](std::size_t at) { return row[at].is_null() ? "" : row[at].text(); };
  UsageReport total{.host = row[1].text(),
                    .period = {row[2].time(), row[3].time()},
                    .total = usage_in(text(4), text(5)),
                    .last = row[9].boolean()};
  if (!row[6].is_null())
    total.lustre = {std::stoull(text(6)), std::stoull(text(7)), row[8].boolean()};
  const auto ranks = row[10].texts();
  const auto cpu = row[11].texts();
  const auto memory = row[12].texts();
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    total.ranks.push_back(
        {static_cast<std::uint32_t>(std::stoul(ranks[i])), usage_in(cpu.at(i), memory.at(i))});
  }
  return total;
}

std::string claim_of(const UsageReport& report) {
  return fmt::format("{}/{}/{}/{}", report.uid ? std::to_string(*report.uid) : report.user,
                     report.job.attempt, report.job.cluster, report.job.id);
}

std::optional<std::int64_t> count_of(std::optional<Milliseconds> time) {
  return time ? std::optional{time->count()} : std::nullopt;
}

/// Calls `use` with the report's values in the order of usage_reports, after the job.
void with_columns(const UsageReport& report, const auto& use) {
  std::vector<std::uint32_t> ranks;
  std::vector<std::optional<std::int64_t>> cpu;
  std::vector<std::optional<std::uint64_t>> memory;
  for (const auto& [rank, usage] : report.ranks) {
    ranks.push_back(rank);
    cpu.push_back(count_of(usage.cpu));
    memory.push_back(usage.memory);
  }
  const auto& io = report.lustre;
  use(report.host, report.period.from, report.period.to, count_of(report.total.cpu),
      report.total.memory, io ? std::optional{io->read_bytes} : std::nullopt,
      io ? std::optional{io->written_bytes} : std::nullopt, io && io->estimated, ranks, cpu,
      memory);
}

void add_report(Connection& sql, JobSerial job, const Rows& earlier, const UsageReport& report) {
  with_columns(report, [&](const auto&... columns) {
    sql.prepared(
        "INSERT INTO usage_reports VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
        {job, columns...});
  });
  UsageReport total = earlier.empty() ? UsageReport{.host = report.host, .period = report.period}
                                      : total_in(earlier[0]);
  accumulate(total, report);
  with_columns(total, [&](const auto&... columns) {
    sql.prepared(
        "INSERT INTO usage_totals"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)"
        " ON CONFLICT (job, host) DO UPDATE SET period_start = $3, period_end = $4, cpu_ms = $5,"
        "  memory_bytes = $6, lustre_read_bytes = $7, lustre_written_bytes = $8,"
        "  lustre_estimated = $9, ranks = $10, rank_cpu_ms = $11, rank_memory_bytes = $12,"
        "  claim = $13, finished = $14",
        {job, columns..., claim_of(report), total.last});
  });
}

/// Ends open jobs that neither a scheduler nor an MPI agent speaks for.
const std::string kCloseJobs =
    "UPDATE jobs SET state = 'unknown',"
    "  ended = (SELECT max(period_end) FROM usage_totals WHERE job = serial)"
    " WHERE ended IS NULL AND NOT scheduled"
    "  AND NOT EXISTS (SELECT FROM node_totals WHERE job = serial) AND ";

std::optional<double> number_in(const Field& field) {
  return field.is_null() ? std::nullopt : std::optional{std::stod(field.text())};
}

}  // namespace

void store_usage(Connection& sql, const UsageReport& report) {
  // Most reports only continue the last, and a job's thousands of hosts need not queue on its lock.
  if (!report.last) {
    const Rows continued = sql.prepared(
        kSelectTotals +
            "WHERE host = $1 AND claim = $2 AND NOT finished AND period_end = $3"
            " AND EXISTS (SELECT FROM jobs WHERE serial = job AND ended IS NULL) FOR UPDATE",
        {report.host, claim_of(report), report.period.from});
    if (!continued.empty()) return add_report(sql, continued[0][0].integer(), continued, report);
  }
  const auto [serial, job] = update_job(sql, report);
  add_report(
      sql, serial,
      sql.query(kSelectTotals + "WHERE job = $1 AND host = $2 FOR UPDATE", {serial, report.host}),
      report);
  if (job.scheduled) return;
  sql.query(
      kCloseJobs + "serial = $1 AND (SELECT every(finished) FROM usage_totals WHERE job = $1)",
      {serial});
}

void close_unheard_jobs(Connection& sql, Time silent_since) {
  sql.query(kCloseJobs + "(SELECT max(period_end) FROM usage_totals WHERE job = serial) < $1",
            {silent_since});
}

std::vector<UsageReport> usage_totals(Connection& sql, JobSerial job) {
  std::vector<UsageReport> totals;
  for (const Row& row : sql.query(kSelectTotals + "WHERE job = $1 ORDER BY host", {job})) {
    totals.push_back(total_in(row));
  }
  return totals;
}

std::vector<UsagePoint> usage_series(Connection& sql, JobSerial job, const UsageScope& scope) {
  const std::int64_t steps = (scope.range.length() + scope.step - Milliseconds{1}) / scope.step;
  std::vector<UsagePoint> points;
  points.reserve(static_cast<std::size_t>(steps));
  for (std::int64_t i = 0; i < steps; ++i) points.push_back({scope.range.from + i * scope.step});

  // A report counts in each step that it overlaps, by the length of the overlap. Times are in
  // steps from the start of the range.
  const Rows rows = sql.query(
      R"(WITH reports AS (
           SELECT host, date_part('epoch', period_start - $2) / $4 AS first,
             date_part('epoch', period_end - $2) / $4 AS last,
             date_part('epoch', period_end - period_start) AS seconds,
             CASE WHEN $6::bigint IS NULL THEN cpu_ms
               ELSE rank_cpu_ms[array_position(ranks, $6)] END / 1000.0::float8 AS cpu,
             CASE WHEN $6 IS NULL THEN memory_bytes
               ELSE rank_memory_bytes[array_position(ranks, $6)] END AS memory,
             CASE WHEN $6 IS NULL THEN lustre_read_bytes END AS read,
             CASE WHEN $6 IS NULL THEN lustre_written_bytes END AS written
           FROM usage_reports
           WHERE job = $1 AND period_end > $2 AND period_start < $3
             AND ($5::text IS NULL OR host = $5) AND ($6 IS NULL OR $6 = ANY (ranks))
           OFFSET 0),
         spread AS (
           SELECT *, generate_series(greatest(floor(first), 0)::int,
                                     least(ceil(last), $7)::int - 1) AS step
           FROM reports),
         hosts AS (
           SELECT step, max(memory) AS memory,
             sum(cpu / seconds * part) / sum(part) FILTER (WHERE cpu IS NOT NULL) AS cores,
             sum(read / seconds * part) / sum(part) FILTER (WHERE read IS NOT NULL) AS read,
             sum(written / seconds * part) / sum(part) FILTER (WHERE read IS NOT NULL) AS written
           FROM (SELECT *, least(last, step + 1) - greatest(first, step) AS part FROM spread) parts
           WHERE part > 1e-9 GROUP BY step, host)
         SELECT step, sum(cores), sum(memory), sum(read), sum(written) FROM hosts GROUP BY step)",
      {job, scope.range.from, scope.range.to, Seconds{scope.step}.count(), scope.host, scope.rank,
       steps});
  for (const Row& row : rows) {
    UsagePoint& point = points.at(static_cast<std::size_t>(row[0].integer()));
    point = {point.start, number_in(row[1]), number_in(row[2]), number_in(row[3]),
             number_in(row[4])};
  }
  return points;
}

}  // namespace weft::storage
