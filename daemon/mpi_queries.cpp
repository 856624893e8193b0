#include "daemon/mpi_queries.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/traffic_matrix.h"
#include "daemon/job_queries.h"
#include "model/gpu_report.h"
#include "runtime/clock.h"
#include "storage/mpi_store.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;
using storage::Connection;
using web::HttpError;

constexpr std::size_t kMostEdges = 1 << 20;
constexpr std::int64_t kMostReports = 100'000;
constexpr std::int64_t kUsualSteps = 300;
constexpr std::size_t kMostSteps = 10'000;

/// A job, and what has been reported in a scope of it.
struct Subject {
  /// Throws HttpError if the scope names what has not reported.
  Subject(Connection& connection, const JobSelector& selector, const MpiScope& part)
      : sql(connection),
        stored(require_job(sql, selector)),
        scope(part),
        reported(storage::reported_ranks(sql, stored.serial, scope)) {
    if (reported.period || !(scope.rank || scope.host || scope.launch)) return;
    std::string what = scope.rank ? fmt::format("rank {}", *scope.rank) : "any rank";
    if (scope.launch) what += fmt::format(" of the launch '{:.80}'", *scope.launch);
    if (scope.host) what += fmt::format(" on the host '{:.80}'", *scope.host);
    throw HttpError(404, fmt::format("job '{:.80}' has no report from {}", selector.id, what));
  }

  void each_total(const storage::ReportVisitor& visit) const {
    if (scope.during && storage::count_reports(sql, stored.serial, scope) > kMostReports) {
      throw HttpError(400, fmt::format("that range holds more than the limit of {} reports; "
                                       "shorten it, or leave it out for the whole job",
                                       kMostReports));
    }
    storage::each_total(sql, stored.serial, scope, visit);
  }

  /// Whether a rank that still counts as running will never be heard of again, as when its host
  /// failed. Last reports may come a little after the scheduler's word.
  bool is_long_over() const {
    return !scope.during && stored.job.end && now() > *stored.job.end + 30s;
  }

  Steps steps(std::optional<Milliseconds> length) const {
    TimeRange range = reported.period.value_or(TimeRange{stored.job.start, stored.job.start});
    if (scope.during)
      range = {std::max(range.from, scope.during->from), std::min(range.to, scope.during->to)};
    if (range.to < range.from) range = {scope.during->from, scope.during->from};
    const Steps all{range, length.value_or(std::max(1s, std::chrono::ceil<std::chrono::seconds>(
                                                            range.length() / kUsualSteps)))};
    if (all.length <= 0ms || all.count() > kMostSteps) {
      throw HttpError(400,
                      fmt::format("that step gives more than the limit of {} points", kMostSteps));
    }
    return all;
  }

  Connection& sql;
  storage::StoredJob stored;
  const MpiScope& scope;
  storage::ReportedRanks reported;
};

}  // namespace

MpiProfile MpiQueries::profile(const JobSelector& selector, const MpiScope& scope) {
  return database_.transact([&](Connection& sql) {
    const Subject subject{sql, selector, scope};
    ProfileBuilder builder{scope.rank};
    subject.each_total([&](const NodeReport& total) { builder.add(total); });
    MpiProfile profile = std::move(builder).finish().value_or(MpiProfile{});

    const bool is_part = scope.rank || scope.host;
    profile.ranks = is_part || scope.launch
                        ? storage::reported_ranks(sql, subject.stored.serial, {}).distinct
                        : subject.reported.distinct;
    if (subject.is_long_over()) {
      std::uint64_t launched = 0;
      for (const MpiLaunch& launch : profile.launches) launched += launch.world_size;
      profile.lost_ranks += profile.running_ranks;
      profile.incomplete |=
          profile.lost_ranks > 0 || (!is_part && subject.reported.in_all_launches < launched);
    }
    return profile;
  });
}

std::vector<RankRow> MpiQueries::ranks(const JobSelector& selector, const MpiScope& scope) {
  return database_.transact([&](Connection& sql) {
    const Subject subject{sql, selector, scope};
    std::vector<RankRow> rows;
    subject.each_total([&](const NodeReport& total) { add_rows(rows, total); });
    std::erase_if(rows, [&](const RankRow& row) { return scope.rank && row.rank != scope.rank; });
    const bool is_over = subject.is_long_over();
    for (RankRow& row : rows) {
      if (is_over && row.state == RankState::kRunning) row.state = RankState::kLost;
    }
    return rows;
  });
}

TrafficMatrix MpiQueries::matrix(const JobSelector& selector, const MpiScope& scope,
                                 const MatrixShape& shape) {
  const std::vector<NodeReport> totals = database_.transact([&](Connection& sql) {
    std::vector<NodeReport> found;
    const auto keep_traffic = [&](NodeReport total) {
      for (RankActivity& rank : total.ranks)
        rank = {.rank = rank.rank,
                .peers = std::move(rank.peers),
                .collectives = std::move(rank.collectives)};
      found.push_back(std::move(total));
    };
    const Subject subject{sql, selector, scope};
    subject.each_total(keep_traffic);
    if (shape.by_host && !scope.launch)
      storage::each_total(sql, subject.stored.serial,
                          {.launch = std::string{kGpuStep}, .during = scope.during}, keep_traffic);
    return found;
  });
  auto matrix = analysis::traffic_matrix(totals, shape, kMostEdges);
  if (matrix) return std::move(*matrix);
  throw HttpError(
      400,
      fmt::format(
          "the matrix has more than the limit of {} edges; ask for it in blocks, as with most=256",
          kMostEdges));
}

MpiSeries MpiQueries::series(const JobSelector& selector, const MpiScope& scope,
                             std::optional<Milliseconds> step,
                             const std::optional<std::string>& function) {
  return database_.transact([&](Connection& sql) {
    const Subject subject{sql, selector, scope};
    return storage::mpi_series(sql, subject.stored.serial, scope, subject.steps(step), function);
  });
}

VariableSeries MpiQueries::variables(const JobSelector& selector, const MpiScope& scope,
                                     std::optional<Milliseconds> step) {
  return database_.transact([&](Connection& sql) {
    const Subject subject{sql, selector, scope};
    return storage::variable_series(sql, subject.stored.serial, scope, subject.steps(step));
  });
}

SiteCalls MpiQueries::site_calls(TimeRange range, const std::optional<std::string>& user) {
  return database_.transact([&](Connection& sql) { return storage::site_calls(sql, range, user); });
}

}  // namespace weft::daemon
