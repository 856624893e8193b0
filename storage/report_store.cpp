#include "storage/report_store.h"

#include <algorithm>

#include "runtime/compression.h"
#include "runtime/log.h"
#include "storage/report_codec.h"

namespace weft::storage {
namespace {

std::vector<NodeReport> reports_in(const Rows& rows) {
  std::vector<NodeReport> reports;
  for (const Row& row : rows) {
    try {
      reports.push_back(decode_report(row[0].bytes()));
    } catch (const CorruptData& cause) {
      log::error("passing over a corrupt report: {}", cause.what());
    }
  }
  return reports;
}

void add_to_total(Connection& sql, JobSerial job, const NodeReport& report) {
  auto earlier = reports_in(
      sql.query("SELECT report FROM node_totals WHERE job = $1 AND step = $2 AND host = $3",
                {job, report.step, report.host}));
  if (!earlier.empty()) accumulate(earlier[0], report);
  const NodeReport& total = earlier.empty() ? report : earlier[0];
  const auto ranks_in = [&](RankState state) {
    return std::ranges::count(total.ranks, state, &RankActivity::state);
  };
  sql.query(
      "INSERT INTO node_totals VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (job, step, "
      "host)"
      " DO UPDATE SET period_end = $4, running_ranks = $5, lost_ranks = $6, report = $7, ranks = "
      "$8",
      {job, report.step, report.host, total.period.to, ranks_in(RankState::kRunning),
       ranks_in(RankState::kLost), Bytes{encode_report(total)}, total.ranks.size()});
}

/// A host may finish before another has first reported, so every rank of the launch must be known,
/// unless one was lost and the launch was cut short.
void close_if_no_rank_runs(Connection& sql, JobSerial job, const NodeReport& report) {
  sql.query(
      "UPDATE jobs SET ended = last, state = CASE WHEN lost > 0 THEN 'failed' ELSE 'completed' END"
      " FROM (SELECT max(period_end) AS last, sum(running_ranks) AS running, sum(lost_ranks) AS "
      "lost,"
      "         sum(ranks) FILTER (WHERE step = $2) AS known FROM node_totals WHERE job = $1) ranks"
      " WHERE serial = $1 AND running = 0 AND (known >= $3 OR lost > 0)",
      {job, report.step, report.world_size});
}

}  // namespace

void store_report(Connection& sql, const NodeReport& report) {
  const auto [serial, job] = update_job(sql, report);
  sql.query("INSERT INTO node_reports VALUES ($1, $2, $3, $4)",
            {serial, report.period.from, report.period.to, Bytes{encode_report(report)}});
  add_to_total(sql, serial, report);
  if (!job.scheduled) close_if_no_rank_runs(sql, serial, report);
}

void close_silent_jobs(Connection& sql, Time silent_since) {
  sql.query(
      "UPDATE jobs SET state = 'unknown',"
      "  ended = (SELECT max(period_end) FROM node_totals WHERE job = serial)"
      " WHERE ended IS NULL AND NOT scheduled"
      "  AND (SELECT max(period_end) FROM node_totals WHERE job = serial) < $1",
      {silent_since});
}

std::vector<NodeReport> job_totals(Connection& sql, JobSerial job) {
  return reports_in(
      sql.query("SELECT report FROM node_totals WHERE job = $1 ORDER BY step, host", {job}));
}

std::vector<NodeReport> reports_during(Connection& sql, TimeRange range) {
  // Bounds the search for reports that began within the range and ended after it.
  constexpr std::chrono::minutes kLongestPeriod{10};
  return reports_in(sql.query(
      "SELECT report FROM node_reports WHERE period_end BETWEEN $1 AND $2 AND period_start <= $3",
      {range.from, range.to + kLongestPeriod, range.to}));
}

}  // namespace weft::storage
