#include "storage/report_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/mpi_calls.h"
#include "runtime/compression.h"
#include "runtime/log.h"
#include "storage/report_codec.h"
#include "storage/row_set.h"

namespace weft::storage {
namespace {

/// A total is rewritten with every report, so it must not grow with the job.
constexpr std::size_t kMostPeersInTotal = 1024;

/// With those that both tables have before them, and the encoded report after.
std::vector<ColumnSpec> columns_with(std::initializer_list<ColumnSpec> own) {
  std::vector<ColumnSpec> columns{{"job", "bigint"},
                                  {"step", "text"},
                                  {"host", "text"},
                                  {"period_start", "timestamptz"},
                                  {"period_end", "timestamptz"},
                                  {"elapsed_seconds", "float8"},
                                  {"mpi_seconds", "float8"},
                                  {"calls", "bigint"},
                                  {"p2p_bytes", "bigint"},
                                  {"collective_bytes", "bigint"},
                                  {"rma_bytes", "bigint"},
                                  {"io_bytes", "bigint"},
                                  {"functions", "text[]"},
                                  {"function_calls", "bigint[]"},
                                  {"function_bytes", "bigint[]"},
                                  {"function_seconds", "float8[]"}};
  columns.insert(columns.end(), own);
  columns.push_back({"report", "bytea"});
  return columns;
}

std::int64_t as_bigint(std::uint64_t number) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(number, INT64_MAX));
}

/// A report's plain columns.
struct Sums {
  explicit Sums(const NodeReport& report) {
    std::map<std::string_view, CallTotals> by_function;
    RankActivity all;
    // Ranks mostly list the same functions in the same order, which saves looking them up.
    std::vector<decltype(by_function)::iterator> usual;
    for (const RankActivity& rank : report.ranks) {
      load.elapsed += rank.elapsed;
      usual.resize(std::max(usual.size(), rank.calls.size()), by_function.end());
      for (auto place = usual.begin(); const CallTotals& more : rank.calls) {
        auto& sum = *place++;
        if (sum == by_function.end() || sum->first != more.function)
          sum = by_function.try_emplace(more.function).first;
        sum->second += {{}, more.count, more.bytes, more.time};
      }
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

/// Rows for node_reports or node_totals, which has `Own` columns that the other lacks.
template <std::size_t Own>
class ReportRows {
 public:
  void add(JobSerial job, const NodeReport& report, const auto&... own) {
    const auto& [load, functions, calls, bytes, seconds] = Sums{report};
    rows_.add(job, report.step, report.host, report.period.from, report.period.to,
              load.elapsed.count(), load.in_mpi.count(), as_bigint(load.calls),
              as_bigint(load.p2p_bytes), as_bigint(load.collective_bytes),
              as_bigint(load.rma_bytes), as_bigint(load.io_bytes), functions, calls, bytes, seconds,
              own...);
    encoded_.push_back(encode_report(report));
  }

  void write(Connection& sql, const std::string& statement) const {
    rows_.run(sql, statement, as_bytes(encoded_));
  }

 private:
  RowSet<16 + Own> rows_;
  std::vector<std::string> encoded_;
};

/// What is to be written, in two statements however much it is.
class Changes {
 public:
  void add_report(JobSerial job, const NodeReport& report) {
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
    reports_.add(job, report, names, values, cumulative);
  }

  /// At most once for a launch and host.
  void set_total(JobSerial job, NodeReport total) {
    std::vector<Rank> numbers;
    for (RankActivity& rank : total.ranks) {
      cap_peers(rank.peers, total.world_size, kMostPeersInTotal);
      numbers.push_back(std::min(rank.rank, kMostRanks));
    }
    const auto ranks_in = [&](RankState state) {
      return std::ranges::count(total.ranks, state, &RankActivity::state);
    };
    totals_.add(job, total, total.ranks.size(), ranks_in(RankState::kRunning),
                ranks_in(RankState::kLost), numbers);
  }

  void write(Connection& sql) const {
    static const std::string kInsert =
        insert_rows("node_reports", columns_with({{"variables", "text[]"},
                                                  {"variable_values", "float8[]"},
                                                  {"variable_is_cumulative", "boolean[]"}}));
    static const std::string kUpsert = upsert_rows("node_totals",
                                                   columns_with({{"ranks", "integer"},
                                                                 {"running_ranks", "integer"},
                                                                 {"lost_ranks", "integer"},
                                                                 {"rank_numbers", "integer[]"}}),
                                                   3);
    reports_.write(sql, kInsert);
    totals_.write(sql, kUpsert);
  }

 private:
  ReportRows<3> reports_;
  ReportRows<4> totals_;
};

/// The job, the launch and the host.
using TotalKey = std::tuple<JobSerial, std::string, std::string>;

/// Takes out of a profile the ranks that are known already. Where it goes further than what is
/// known, as after weft-node was down, it replaces that.
void settle_known_ranks(Connection& sql, JobSerial job, NodeReport& profile) {
  std::vector<Rank> numbers;
  numbers.reserve(profile.ranks.size());
  for (const RankActivity& rank : profile.ranks) numbers.push_back(std::min(rank.rank, kMostRanks));
  const bool job_runs =
      sql.query("SELECT ended IS NULL FROM jobs WHERE serial = $1", {job})[0][0].boolean();
  Changes changes;
  for (NodeReport& total :
       reports_in(sql.query("SELECT report FROM node_totals WHERE job = $1 AND step = $2 AND "
                            "rank_numbers && $3::integer[] FOR UPDATE",
                            {job, profile.step, numbers}))) {
    for (RankActivity& known : total.ranks) {
      const auto read = std::ranges::find(profile.ranks, known.rank, &RankActivity::rank);
      if (read == profile.ranks.end()) continue;
      // weft-node will go on adding to a rank that it still follows.
      const bool is_followed = job_runs && !total.imported && known.state == RankState::kRunning &&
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
    changes.set_total(job, std::move(total));
  }
  changes.write(sql);
}

std::map<TotalKey, NodeReport> lock_totals(Connection& sql,
                                           std::span<const PlacedReport<NodeReport>> reports) {
  RowSet<3> keys;
  for (const auto& placed : reports) keys.add(placed.job, placed.report->step, placed.report->host);
  std::map<TotalKey, NodeReport> totals;
  for (const Row& row :
       keys.run(sql,
                "SELECT job, step, host, report"
                " FROM unnest($1::bigint[], $2::text[], $3::text[]) wanted (job, step, host),"
                " LATERAL (SELECT report FROM node_totals WHERE job = wanted.job"
                "  AND step = wanted.step AND host = wanted.host FOR UPDATE) total")) {
    if (auto total = decode_or_log(row[3].bytes()))
      totals.emplace(TotalKey{row[0].integer(), row[1].text(), row[2].text()}, std::move(*total));
  }
  return totals;
}

/// A profile holds all that its rank did, so what weft-node sends of it afterwards is no news.
NodeReport without_profiled_ranks(NodeReport report, const NodeReport& total) {
  std::erase_if(report.ranks, [&](const RankActivity& rank) {
    const auto known = std::ranges::find(total.ranks, rank.rank, &RankActivity::rank);
    return known != total.ranks.end() && known->state != RankState::kRunning;
  });
  return report;
}

void add_to_totals(Connection& sql, std::span<const PlacedReport<NodeReport>> reports) {
  auto totals = lock_totals(sql, reports);
  Changes changes;
  for (const auto& placed : reports) {
    const NodeReport* news = placed.report;
    const auto [place, is_new] = totals.try_emplace({placed.job, news->step, news->host}, *news);
    NodeReport& total = place->second;
    NodeReport remainder;
    if (!is_new && total.imported) {
      remainder = without_profiled_ranks(*news, total);
      if (remainder.ranks.empty()) continue;
      news = &remainder;
    }
    changes.add_report(placed.job, *news);
    if (!is_new) accumulate(total, *news);
    total.imported |= news->imported;
  }
  for (auto& [key, total] : totals) changes.set_total(std::get<JobSerial>(key), std::move(total));
  changes.write(sql);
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

void store_profile(Connection& sql, const NodeReport* profile) {
  PlacedReport<NodeReport> placed = place_reports(sql, NodeReports{&profile, 1})[0];
  NodeReport news = *profile;
  placed.report = &news;
  settle_known_ranks(sql, placed.job, news);
  if (!news.ranks.empty()) add_to_totals(sql, {&placed, 1});
  if (!placed.job_is_scheduled) close_if_no_rank_runs(sql, placed.job, *profile);
}

bool may_continue(const NodeReport& report) {
  return !report.imported && std::ranges::all_of(report.ranks, [](const RankActivity& rank) {
    return rank.state == RankState::kRunning;
  });
}

}  // namespace

std::optional<NodeReport> decode_or_log(std::string_view stored) try {
  return decode_report(stored);
} catch (const CorruptData& cause) {
  log::error("passing over a corrupt report: {}", cause.what());
  return std::nullopt;
}

std::vector<const NodeReport*> store_continuing(Connection& sql, NodeReports reports) {
  RowSet<6> wanted;
  for (std::size_t place = 0; place < reports.size(); ++place) {
    const NodeReport& report = *reports[place];
    if (may_continue(report))
      wanted.add(place, report.job.id, report.step, report.host, report.period.from, report.uid);
  }
  const Rows rows = wanted.run(
      sql,
      "SELECT place, serial, report FROM unnest($1::integer[], $2::text[], $3::text[], $4::text[],"
      "  $5::timestamptz[], $6::bigint[]) wanted (place, id, step, host, since, uid),"
      " LATERAL (SELECT serial FROM jobs WHERE id = wanted.id AND ended IS NULL"
      "  AND (uid = wanted.uid) IS NOT false OFFSET 0) open,"
      " LATERAL (SELECT report FROM node_totals WHERE job = serial AND step = wanted.step"
      "  AND host = wanted.host AND period_end = since FOR UPDATE) total");
  std::vector<const NodeReport*> others{reports.begin(), reports.end()};
  std::set<TotalKey> continued;
  Changes changes;
  for (const Row& row : rows) {
    const NodeReport*& report = others.at(static_cast<std::size_t>(row[0].integer()));
    const JobSerial job = row[1].integer();
    auto total = report == nullptr ? std::nullopt : decode_or_log(row[2].bytes());
    if (!total || total->job != report->job || total->uid != report->uid || total->imported ||
        !continued.emplace(job, report->step, report->host).second)
      continue;
    accumulate(*total, *report);
    changes.add_report(job, *std::exchange(report, nullptr));
    changes.set_total(job, std::move(*total));
  }
  changes.write(sql);
  std::erase(others, nullptr);
  return others;
}

void store_reports(Connection& sql, NodeReports reports) {
  std::vector<const NodeReport*> live;
  for (const NodeReport* report : reports) {
    if (report->imported) {
      store_profile(sql, report);
    } else {
      live.push_back(report);
    }
  }
  const auto placed = place_reports(sql, live);
  add_to_totals(sql, placed);
  std::map<JobSerial, const NodeReport*> latest;
  for (const auto& [report, job, is_scheduled] : placed) {
    if (!is_scheduled) latest[job] = report;
  }
  for (const auto& [job, report] : latest) close_if_no_rank_runs(sql, job, *report);
}

void close_silent_jobs(Connection& sql, Time silent_since) {
  sql.query(
      "UPDATE jobs SET state = 'unknown',"
      "  ended = (SELECT max(period_end) FROM node_totals WHERE job = serial)"
      " WHERE ended IS NULL AND NOT scheduled"
      "  AND (SELECT max(period_end) FROM node_totals WHERE job = serial) < $1",
      {silent_since});
}

void each_job_total(Connection& sql, JobSerial job, const std::function<void(NodeReport)>& visit) {
  sql.stream("SELECT report FROM node_totals WHERE job = $1 ORDER BY step, host", {job},
             [&](BinaryRow row) {
               if (auto total = decode_or_log(row[0].bytes())) visit(std::move(*total));
             });
}

std::vector<NodeReport> job_totals(Connection& sql, JobSerial job) {
  std::vector<NodeReport> totals;
  each_job_total(sql, job, [&](NodeReport total) { totals.push_back(std::move(total)); });
  return totals;
}

std::vector<NodeReport> reports_during(Connection& sql, TimeRange range) {
  // Bounds the search for reports that began within the range and ended after it.
  constexpr std::chrono::minutes kLongestPeriod{10};
  return reports_in(sql.query(
      "SELECT report FROM node_reports WHERE period_end BETWEEN $1 AND $2 AND period_start <= $3",
      {range.from, range.to + kLongestPeriod, range.to}));
}

}  // namespace weft::storage
