#include "storage/report_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/mpi_calls.h"
#include "runtime/compression.h"
#include "runtime/log.h"
#include "storage/report_codec.h"

namespace weft::storage {
namespace {

/// A total is rewritten with every report, so it must not grow with the job.
constexpr std::size_t kMostPeersInTotal = 1024;

constexpr const char* kSumColumns =
    "elapsed_seconds, mpi_seconds, calls, p2p_bytes, collective_bytes, rma_bytes, io_bytes,"
    " functions, function_calls, function_bytes, function_seconds";

std::int64_t as_bigint(std::uint64_t number) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(number, INT64_MAX));
}

/// A report's plain columns.
struct Sums {
  explicit Sums(const NodeReport& report) {
    std::map<std::string_view, CallTotals> by_function;
    RankActivity all;
    for (const RankActivity& rank : report.ranks) {
      load.elapsed += rank.elapsed;
      for (const CallTotals& more : rank.calls)
        by_function[more.function] += {{}, more.count, more.bytes, more.time};
    }
    for (auto& [function, totals] : by_function) {
      totals.function = functions.emplace_back(function);
      calls.push_back(as_bigint(totals.count));
      bytes.push_back(as_bigint(totals.bytes));
      seconds.push_back(Seconds{totals.time}.count());
      all.calls.push_back(std::move(totals));
    }
    load += load_of(all);
  }

  MpiLoad load;
  std::vector<std::string> functions;
  std::vector<std::int64_t> calls;
  std::vector<std::int64_t> bytes;
  std::vector<double> seconds;
};

std::vector<NodeReport> reports_in(const Rows& rows) {
  std::vector<NodeReport> reports;
  for (const Row& row : rows) {
    if (auto report = decode_or_log(row[0].bytes())) reports.push_back(std::move(*report));
  }
  return reports;
}

void insert_report(Connection& sql, JobSerial job, const NodeReport& report) {
  constexpr double kLargestValue = 1e30;  // PostgreSQL refuses a sum that overflows.
  std::vector<std::string> names;
  std::vector<double> values;
  std::vector<int> cumulative;
  std::map<std::string_view, std::size_t> places;
  for (const RankActivity& rank : report.ranks) {
    for (const PerformanceVariable& variable : rank.variables) {
      const auto [place, is_new] = places.try_emplace(variable.name, names.size());
      if (is_new) {
        names.push_back(variable.name);
        values.push_back(0);
        cumulative.push_back(variable.cumulative ? 1 : 0);
      }
      values[place->second] += std::clamp(variable.value, -kLargestValue, kLargestValue);
    }
  }
  const auto& [load, functions, calls, bytes, seconds] = Sums{report};
  static const std::string kInsert = fmt::format(
      "INSERT INTO node_reports (job, step, host, period_start, period_end, report, {},"
      " variables, variable_values, variable_is_cumulative) VALUES ($1, $2, $3, $4, $5, $6, $7,"
      " $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
      kSumColumns);
  sql.prepared(kInsert, {job,
                         report.step,
                         report.host,
                         report.period.from,
                         report.period.to,
                         Bytes{encode_report(report)},
                         load.elapsed.count(),
                         load.in_mpi.count(),
                         as_bigint(load.calls),
                         as_bigint(load.p2p_bytes),
                         as_bigint(load.collective_bytes),
                         as_bigint(load.rma_bytes),
                         as_bigint(load.io_bytes),
                         functions,
                         calls,
                         bytes,
                         seconds,
                         names,
                         values,
                         cumulative});
}

void save_total(Connection& sql, JobSerial job, NodeReport& total) {
  std::vector<Rank> numbers;
  for (RankActivity& rank : total.ranks) {
    cap_peers(rank.peers, total.world_size, kMostPeersInTotal);
    numbers.push_back(std::min(rank.rank, kMostRanks));
  }
  const auto ranks_in = [&](RankState state) {
    return std::ranges::count(total.ranks, state, &RankActivity::state);
  };
  const auto& [load, functions, calls, bytes, seconds] = Sums{total};
  static const std::string kUpsert = fmt::format(
      "INSERT INTO node_totals (job, step, host, {0}, {1}) VALUES ($1, $2, $3, {2})"
      " ON CONFLICT (job, step, host) DO UPDATE SET ({0}, {1}) = ({2})",
      "period_start, period_end, report, ranks, running_ranks, lost_ranks, rank_numbers",
      kSumColumns,
      "$4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21");
  sql.prepared(kUpsert, {job,
                         total.step,
                         total.host,
                         total.period.from,
                         total.period.to,
                         Bytes{encode_report(total)},
                         total.ranks.size(),
                         ranks_in(RankState::kRunning),
                         ranks_in(RankState::kLost),
                         numbers,
                         load.elapsed.count(),
                         load.in_mpi.count(),
                         as_bigint(load.calls),
                         as_bigint(load.p2p_bytes),
                         as_bigint(load.collective_bytes),
                         as_bigint(load.rma_bytes),
                         as_bigint(load.io_bytes),
                         functions,
                         calls,
                         bytes,
                         seconds});
}

/// Most reports only carry on where the last one from their host ended, and tell nothing new about
/// the job. They leave its lock alone, or the hosts of a large job would all queue for it.
bool store_if_it_continues(Connection& sql, const NodeReport& report) {
  const auto is_running = [](const RankActivity& rank) {
    return rank.state == RankState::kRunning;
  };
  if (report.imported || !std::ranges::all_of(report.ranks, is_running)) return false;
  const Rows rows = sql.prepared(
      "SELECT report, job FROM node_totals JOIN jobs ON job = serial"
      " WHERE id = $1 AND step = $2 AND host = $3 AND period_end = $4 AND ended IS NULL"
      "  AND (uid IS NULL OR $5::bigint IS NULL OR uid = $5) FOR UPDATE OF node_totals",
      {report.job.id, report.step, report.host, report.period.from, report.uid});
  std::vector<NodeReport> totals = reports_in(rows);
  if (rows.size() != 1 || totals.empty() || totals[0].job != report.job ||
      totals[0].uid != report.uid || totals[0].imported)
    return false;
  accumulate(totals[0], report);
  insert_report(sql, rows[0][1].integer(), report);
  save_total(sql, rows[0][1].integer(), totals[0]);
  return true;
}

/// Takes out of a profile the ranks that are known already. Where it goes further than what is
/// known, as after weft-node was down, it replaces that.
void settle_known_ranks(Connection& sql, JobSerial job, NodeReport& profile) {
  std::vector<Rank> numbers;
  numbers.reserve(profile.ranks.size());
  for (const RankActivity& rank : profile.ranks) numbers.push_back(std::min(rank.rank, kMostRanks));
  for (NodeReport& total :
       reports_in(sql.query("SELECT report FROM node_totals WHERE job = $1 AND step = $2 AND "
                            "rank_numbers && $3::integer[] FOR UPDATE",
                            {job, profile.step, numbers}))) {
    for (RankActivity& known : total.ranks) {
      const auto read = std::ranges::find(profile.ranks, known.rank, &RankActivity::rank);
      if (read == profile.ranks.end()) continue;
      // weft-node will go on adding to a rank that it still follows.
      const bool is_followed = !total.imported && known.state == RankState::kRunning &&
                               read->state != RankState::kFinished;
      const bool goes_further =
          load_of(*read).calls > load_of(known).calls ||
          (known.state != RankState::kFinished && read->state == RankState::kFinished);
      if (!is_followed && goes_further) {
        known = std::move(*read);
        total.imported = true;
      }
      profile.ranks.erase(read);
    }
    save_total(sql, job, total);
  }
}

void add_to_total(Connection& sql, JobSerial job, NodeReport report) {
  auto totals = reports_in(sql.query(
      "SELECT report FROM node_totals WHERE job = $1 AND step = $2 AND host = $3 FOR UPDATE",
      {job, report.step, report.host}));
  // A profile holds all that its rank did, so what weft-node sends of it afterwards is no news.
  if (!totals.empty() && totals[0].imported) {
    std::erase_if(report.ranks, [&](const RankActivity& rank) {
      const auto known = std::ranges::find(totals[0].ranks, rank.rank, &RankActivity::rank);
      return known != totals[0].ranks.end() && known->state != RankState::kRunning;
    });
    if (report.ranks.empty()) return;
  }
  insert_report(sql, job, report);
  if (totals.empty()) return save_total(sql, job, report);
  accumulate(totals[0], report);
  totals[0].imported |= report.imported;
  save_total(sql, job, totals[0]);
}

/// A host may finish before another has first reported, so every rank of the launch must be known,
/// unless one was lost and the launch was cut short.
void close_if_no_rank_runs(Connection& sql, JobSerial job, const NodeReport& report) {
  sql.query(
      "UPDATE jobs SET ended = last, state = CASE WHEN lost > 0 THEN 'failed' ELSE 'completed' END"
      " FROM (SELECT max(period_end) AS last, sum(running_ranks) AS running,"
      "         sum(lost_ranks) AS lost, sum(ranks) FILTER (WHERE step = $2) AS known"
      "       FROM node_totals WHERE job = $1) ranks"
      " WHERE serial = $1 AND running = 0 AND (known >= $3 OR lost > 0)",
      {job, report.step, report.world_size});
}

}  // namespace

std::optional<NodeReport> decode_or_log(std::string_view stored) try {
  return decode_report(stored);
} catch (const CorruptData& cause) {
  log::error("passing over a corrupt report: {}", cause.what());
  return std::nullopt;
}

void store_report(Connection& sql, const NodeReport& report) {
  if (store_if_it_continues(sql, report)) return;
  const auto [serial, job] = update_job(sql, report);
  NodeReport news = report;
  if (report.imported) settle_known_ranks(sql, serial, news);
  if (!report.imported || !news.ranks.empty()) add_to_total(sql, serial, std::move(news));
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
