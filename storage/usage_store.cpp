#include "storage/usage_store.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <set>
#include <utility>

#include "storage/row_set.h"

namespace weft::storage {
namespace {

const std::string kSelectTotals =
    "SELECT job, host, unix_ms(period_start), unix_ms(period_end), cpu_ms, memory_bytes,"
    " lustre_read_bytes, lustre_written_bytes, lustre_estimated, finished, ranks, rank_cpu_ms,"
    " rank_memory_bytes FROM usage_totals ";

/// Those of usage_totals. usage_reports lacks the last two.
constexpr std::array<ColumnSpec, 14> kColumns{{{"job", "bigint"},
                                               {"host", "text"},
                                               {"period_start", "timestamptz"},
                                               {"period_end", "timestamptz"},
                                               {"cpu_ms", "bigint"},
                                               {"memory_bytes", "bigint"},
                                               {"lustre_read_bytes", "bigint"},
                                               {"lustre_written_bytes", "bigint"},
                                               {"lustre_estimated", "boolean"},
                                               {"ranks", "bigint[]"},
                                               {"rank_cpu_ms", "bigint[]"},
                                               {"rank_memory_bytes", "bigint[]"},
                                               {"claim", "text"},
                                               {"finished", "boolean"}}};
constexpr std::size_t kReportColumns = kColumns.size() - 2;

using Amount = std::optional<std::int64_t>;

Amount amount_in(const Field& field) { return field.is_null() ? Amount{} : field.integer(); }

/// Of a bigint[], which reads like `{1,NULL,3}`.
std::vector<Amount> amounts_in(const Field& field) {
  std::vector<Amount> amounts;
  const char* const end = &field.text().back();
  for (const char* next = field.text().data() + 1; next < end;) {
    std::int64_t amount = 0;
    const auto [after, error] = std::from_chars(next, end, amount);
    amounts.push_back(error == std::errc{} ? Amount{amount} : std::nullopt);
    next = std::find(after, end, ',') + 1;
  }
  return amounts;
}

Usage usage_of(Amount cpu_ms, Amount memory) {
  return {cpu_ms ? std::optional{Milliseconds{*cpu_ms}} : std::nullopt, memory};
}

UsageReport total_in(const Row& row) {
  UsageReport total{.host = row[1].text(),
                    .period = {row[2].time(), row[3].time()},
                    .total = usage_of(amount_in(row[4]), amount_in(row[5])),
                    .last = row[9].boolean()};
  if (!row[6].is_null())
    total.lustre = {std::stoull(row[6].text()), std::stoull(row[7].text()), row[8].boolean()};
  const auto ranks = amounts_in(row[10]);
  const auto cpu = amounts_in(row[11]);
  const auto memory = amounts_in(row[12]);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    total.ranks.push_back(
        {static_cast<std::uint32_t>(ranks[i].value()), usage_of(cpu.at(i), memory.at(i))});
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

/// An array as PostgreSQL reads it, without the quotes that Parameter puts around each element.
std::string array_of(const std::vector<RankUsage>& ranks, const auto& amount_of) {
  std::string array = "{";
  for (const RankUsage& rank : ranks) {
    if (array.size() > 1) array += ',';
    const Amount amount = amount_of(rank);
    array += amount ? std::to_string(*amount) : "NULL";
  }
  return array += '}';
}

void add_row(auto& rows, JobSerial job, const UsageReport& report, const auto&... more) {
  const auto& io = report.lustre;
  rows.add(job, report.host, report.period.from, report.period.to, count_of(report.total.cpu),
           report.total.memory, io ? std::optional{io->read_bytes} : std::nullopt,
           io ? std::optional{io->written_bytes} : std::nullopt, io && io->estimated,
           array_of(report.ranks, [](const RankUsage& one) { return one.rank; }),
           array_of(report.ranks, [](const RankUsage& one) { return count_of(one.usage.cpu); }),
           array_of(report.ranks, [](const RankUsage& one) { return one.usage.memory; }), more...);
}

/// Adds any number of reports to their totals, and writes both in two statements.
class Tally {
 public:
  /// A row of kSelectTotals, which must come before the reports that add to it.
  void resume(const Row& row) {
    totals_.try_emplace({row[0].integer(), row[1].text()}, Total{total_in(row)});
  }

  void add(JobSerial job, const UsageReport& report) {
    add_row(reports_, job, report);
    const Total blank{{.host = report.host, .period = report.period}};
    Total& total = totals_.try_emplace({job, report.host}, blank).first->second;
    accumulate(total.sum, report);
    total.claim = claim_of(report);
  }

  void write(Connection& sql) const {
    static const std::string kInsert =
        insert_rows("usage_reports", std::span{kColumns}.first(kReportColumns));
    static const std::string kUpsert = upsert_rows("usage_totals", kColumns, 2);
    RowSet<kColumns.size()> rows;
    for (const auto& [key, total] : totals_)
      add_row(rows, key.first, total.sum, total.claim, total.sum.last);
    reports_.run(sql, kInsert);
    rows.run(sql, kUpsert);
  }

 private:
  struct Total {
    UsageReport sum;
    std::string claim;
  };

  RowSet<kReportColumns> reports_;
  std::map<std::pair<JobSerial, std::string>, Total> totals_;  ///< By job and host.
};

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

std::vector<const UsageReport*> store_continuing(Connection& sql, UsageReports reports) {
  RowSet<4> wanted;
  for (std::size_t place = 0; place < reports.size(); ++place) {
    const UsageReport& report = *reports[place];
    if (!report.last) wanted.add(place, report.host, claim_of(report), report.period.from);
  }
  static const std::string kFind =
      "SELECT total.*, place FROM unnest($1::integer[], $2::text[], $3::text[], $4::timestamptz[])"
      "  wanted (place, host, claim, since), LATERAL (" +
      kSelectTotals +
      "WHERE host = wanted.host AND claim = wanted.claim AND NOT finished AND period_end = since"
      " AND (SELECT ended IS NULL FROM jobs WHERE serial = job) LIMIT 1 FOR UPDATE) total";
  std::vector<const UsageReport*> others{reports.begin(), reports.end()};
  Tally tally;
  for (const Row& row : wanted.run(sql, kFind)) {
    tally.resume(row);
    const auto place = static_cast<std::size_t>(row.back().integer());
    tally.add(row[0].integer(), *std::exchange(others.at(place), nullptr));
  }
  tally.write(sql);
  std::erase(others, nullptr);
  return others;
}

void store_reports(Connection& sql, UsageReports reports) {
  const auto placed = place_reports(sql, reports);
  RowSet<2> keys;
  std::set<JobSerial> may_have_ended;
  for (const auto& [report, job, is_scheduled] : placed) {
    keys.add(job, report->host);
    if (!is_scheduled) may_have_ended.insert(job);
  }
  static const std::string kFind =
      "SELECT total.* FROM unnest($1::bigint[], $2::text[]) wanted (job, host), LATERAL (" +
      kSelectTotals + "WHERE job = wanted.job AND host = wanted.host FOR UPDATE) total";
  Tally tally;
  for (const Row& row : keys.run(sql, kFind)) tally.resume(row);
  for (const auto& one : placed) tally.add(one.job, *one.report);
  tally.write(sql);
  for (const JobSerial job : may_have_ended) {
    sql.query(
        kCloseJobs + "serial = $1 AND (SELECT every(finished) FROM usage_totals WHERE job = $1)",
        {job});
  }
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
