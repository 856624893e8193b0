#include "storage/mpi_store.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "storage/report_store.h"

namespace weft::storage {
namespace {

// Every statement here takes the job, the host, the launch and the rank as $1 to $4, and any range
// as $5 and $6.
const std::string kOfPart =
    " WHERE job = $1 AND ($2::text IS NULL"
    "  OR lower(host) IN (lower($2), split_part(lower($2), '.', 1))"
    "  OR split_part(lower(host), '.', 1) = lower($2))"
    " AND (step = $3::text OR $3 IS NULL AND step <> 'gpu')";
const std::string kTotals =
    " FROM node_totals" + kOfPart + " AND ($4::integer IS NULL OR $4 = ANY (rank_numbers))";
const std::string kInScope = kOfPart +
                             " AND period_end > $5 AND period_start < $6"
                             " AND ($4::integer IS NULL OR (step, host) IN (SELECT step, host" +
                             kTotals + "))";

/// Sums come as numeric, which may be larger.
std::uint64_t count_in(const Field& field) {
  return field.is_null() ? 0 : std::strtoull(field.text().c_str(), nullptr, 10);
}
double number_in(const Field& field) {
  return field.is_null() ? 0 : std::strtod(field.text().c_str(), nullptr);
}

void each_decoded(Connection& sql, const std::string& select,
                  std::initializer_list<Parameter> parameters, const ReportVisitor& visit) {
  sql.stream(select, parameters, [&](BinaryRow row) {
    if (auto report = decode_or_log(row[0].bytes())) visit(std::move(*report));
  });
}

/// By launch and host, and then in order of time.
void each_report(Connection& sql, JobSerial job, const MpiScope& scope, TimeRange range,
                 const ReportVisitor& visit) {
  each_decoded(sql,
               "SELECT report FROM node_reports" + kInScope + " ORDER BY step, host, period_end",
               {job, scope.host, scope.launch, scope.rank, range.from, range.to}, visit);
}

void each_period_of_rank(Connection& sql, JobSerial job, const MpiScope& scope, TimeRange range,
                         const std::function<void(const RankActivity&, TimeRange)>& visit) {
  each_report(sql, job, scope, range, [&](const NodeReport& report) {
    const auto rank = std::ranges::find(report.ranks, *scope.rank, &RankActivity::rank);
    if (rank != report.ranks.end()) visit(*rank, report.period);
  });
}

}  // namespace

void each_total(Connection& sql, JobSerial job, const MpiScope& scope, const ReportVisitor& visit) {
  if (!scope.during) {
    return each_decoded(sql, "SELECT report" + kTotals + " ORDER BY step, host",
                        {job, scope.host, scope.launch, scope.rank}, visit);
  }
  std::optional<NodeReport> total;
  each_report(sql, job, scope, *scope.during, [&](NodeReport report) {
    if (total && total->step == report.step && total->host == report.host)
      return accumulate(*total, report);
    if (total) visit(std::move(*total));
    total = std::move(report);
  });
  if (total) visit(std::move(*total));
}

std::int64_t count_reports(Connection& sql, JobSerial job, const MpiScope& scope) {
  return sql
      .query(
          "SELECT count(*) FROM node_reports" + kInScope,
          {job, scope.host, scope.launch, scope.rank, scope.during->from, scope.during->to})[0][0]
      .integer();
}

ReportedRanks reported_ranks(Connection& sql, JobSerial job, const MpiScope& scope) {
  const Row row = sql.query(
      "SELECT (SELECT count(DISTINCT number) FROM (SELECT unnest(rank_numbers) AS number" +
          kTotals +
          ") numbers),"
          " sum(ranks), unix_ms(min(coalesce(period_start, period_end))), "
          "unix_ms(max(period_end))" +
          kTotals,
      {job, scope.host, scope.launch, scope.rank})[0];
  if (row[3].is_null()) return {};
  return {static_cast<std::uint32_t>(row[0].integer()), count_in(row[1]),
          TimeRange{row[2].time(), row[3].time()}};
}

MpiSeries mpi_series(Connection& sql, JobSerial job, const MpiScope& scope, Steps steps,
                     const std::optional<std::string>& function) {
  MpiSeries series{steps};
  if (scope.rank) {
    each_period_of_rank(sql, job, scope, steps.range,
                        [&](const RankActivity& rank, TimeRange period) {
                          series.add(slice_of(rank, period, function));
                        });
    return series;
  }
  // Reports that begin in the same step and end in the same step make one slice.
  const Rows rows = sql.query(
      "SELECT unix_ms(min(period_start)), unix_ms(max(period_end)), avg(unix_ms(period_start)), "
      "avg(unix_ms(period_end)),"
      " sum(elapsed_seconds), sum(mpi_seconds), sum(calls), sum(p2p_bytes), sum(collective_bytes), "
      "sum(rma_bytes), sum(io_bytes),"
      " sum(function_seconds[place]), sum(function_calls[place]), sum(function_bytes[place])"
      " FROM (SELECT *, CASE WHEN $8::text IS NOT NULL THEN array_position(functions, $8) END AS "
      "place FROM node_reports" +
          kInScope +
          ") reports"
          " GROUP BY date_bin($7 * interval '1 ms', period_start, $5), date_bin($7 * interval '1 "
          "ms', period_end, $5)",
      {job, scope.host, scope.launch, scope.rank, steps.range.from, steps.range.to,
       steps.length.count(), function});
  for (const Row& row : rows) {
    const TimeRange extent{row[0].time(), row[1].time()};
    const TimeRange mean{from_unix_ms(std::llround(number_in(row[2]))),
                         from_unix_ms(std::llround(number_in(row[3])))};
    const Seconds elapsed{number_in(row[4])};
    if (function) {
      series.add(
          {mean, {elapsed, Seconds{number_in(row[11])}, count_in(row[12])}, count_in(row[13])});
    } else {
      const MpiLoad load{elapsed,          Seconds{number_in(row[5])}, count_in(row[6]),
                         count_in(row[7]), count_in(row[8]),           count_in(row[9]),
                         count_in(row[10])};
      series.add({mean, load, load.all_bytes()});
    }
    series.add({.period = extent});  // All of that time was reported.
  }
  return series;
}

VariableSeries variable_series(Connection& sql, JobSerial job, const MpiScope& scope, Steps steps) {
  VariableSeries series{steps};
  if (scope.rank) {
    each_period_of_rank(
        sql, job, scope, steps.range, [&](const RankActivity& rank, TimeRange period) {
          for (std::size_t step = steps.at(period.from);
               step <= steps.at(period.to - Milliseconds{1}); ++step) {
            for (const PerformanceVariable& variable : rank.variables)
              series.raise(variable.name, variable.cumulative, step, variable.value);
          }
        });
    return series;
  }
  // A reading stands for its report's whole period, so that every host is in every step.
  const Rows rows = sql.query(
      "SELECT name, bool_or(cumulative), place, sum(value) FROM ("
      " SELECT name, bool_or(cumulative) AS cumulative, place, max(value) AS value FROM "
      "node_reports,"
      "  generate_series((unix_ms(greatest(period_start, $5)) - unix_ms($5)) / $7, "
      "(unix_ms(least(period_end, $6)) - 1 - unix_ms($5)) / $7) place,"
      "  unnest(variables, variable_values, variable_is_cumulative) reading (name, value, "
      "cumulative)" +
          kInScope + " GROUP BY name, place, step, host) hosts GROUP BY name, place",
      {job, scope.host, scope.launch, scope.rank, steps.range.from, steps.range.to,
       steps.length.count()});
  for (const Row& row : rows)
    series.raise(row[0].text(), row[1].boolean(), count_in(row[2]), number_in(row[3]));
  return series;
}

SiteCalls site_calls(Connection& sql, TimeRange range, const std::optional<std::string>& user) {
  const std::string jobs =
      " WHERE started <= $2 AND (ended IS NULL OR ended >= $1) AND ($3::text IS NULL OR user_name "
      "= $3)";
  SiteCalls site{count_in(
      sql.query("SELECT count(*) FROM jobs" + jobs +
                    " AND EXISTS (SELECT FROM node_totals WHERE job = serial AND calls > 0)",
                {range.from, range.to, user})[0][0])};
  for (const Row& row : sql.query(
           "SELECT function, sum(count), sum(bytes), sum(seconds), count(*) FROM ("
           " SELECT function, sum(count) AS count, sum(bytes) AS bytes, sum(seconds) AS seconds"
           " FROM jobs JOIN node_totals ON job = serial,"
           "  unnest(functions, function_calls, function_bytes, function_seconds) used (function, "
           "count, bytes, seconds)" +
               jobs +
               " GROUP BY function, job) by_job GROUP BY function ORDER BY 4 DESC, 1 LIMIT 1000",
           {range.from, range.to, user})) {
    site.functions.push_back(
        {row[0].text(), count_in(row[1]), count_in(row[2]), number_in(row[3]), count_in(row[4])});
  }
  return site;
}

}  // namespace weft::storage
