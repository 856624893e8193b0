#include "model/job_profile.h"

#include <algorithm>

#include "model/gpu_report.h"

namespace weft {
namespace {

template <typename Wanted>
CallTotals sum_of(const std::vector<CallTotals>& calls, Wanted is_wanted) {
  CallTotals sum;
  for (const CallTotals& more : calls) {
    const CallKind kind = classify(more.function);
    if (is_wanted(kind))
      sum += kind.receives ? CallTotals{.count = more.count, .time = more.time} : more;
  }
  return sum;
}

}  // namespace

CallTotals MpiProfile::total_of(CallCategory category) const {
  return sum_of(calls, [&](CallKind kind) { return kind.category == category; });
}

CallTotals MpiProfile::total_of(CallMode mode) const {
  return sum_of(calls, [&](CallKind kind) { return kind.mode == mode; });
}

CallTotals MpiProfile::total() const {
  return sum_of(calls, [](CallKind /*kind*/) { return true; });
}

void ProfileBuilder::add(const NodeReport& total) {
  if (total.step == kGpuStep) return;
  if (!total.library.empty()) profile_.library = total.library;
  controls_.insert(total.controls.begin(), total.controls.end());
  const MpiLaunch seen{total.step, total.program, total.library, total.world_size, total.period};
  TimeRange& period = launches_.try_emplace(total.step, seen).first->second.period;
  period = {std::min(period.from, total.period.from), std::max(period.to, total.period.to)};
  for (const RankActivity& rank : total.ranks) {
    ranks_.insert(rank.rank);
    if (!only_ || rank.rank == *only_) add(rank);
  }
}

void ProfileBuilder::add(const RankActivity& rank) {
  profile_.incomplete |= rank.state == RankState::kLost || rank.has_gaps;
  profile_.lost_ranks += rank.state == RankState::kLost ? 1 : 0;
  profile_.running_ranks += rank.state == RankState::kRunning ? 1 : 0;
  profile_.load += load_of(rank);
  for (const CallTotals& more : rank.calls) {
    const auto [sum, is_new] = calls_.try_emplace(more.function, more);
    if (!is_new) sum->second += more;
  }
  for (const PerformanceVariable& more : rank.variables) {
    const auto [sum, is_new] = variables_.try_emplace(more.name, more);
    if (!is_new) sum->second.value += more.value;
    sum->second.peak = std::max(sum->second.peak, more.peak);
  }
}

std::optional<MpiProfile> ProfileBuilder::finish() && {
  if (only_ && !ranks_.contains(*only_)) return std::nullopt;
  profile_.ranks = static_cast<std::uint32_t>(ranks_.size());
  for (auto& [name, totals] : calls_) profile_.calls.push_back(std::move(totals));
  for (auto& [name, variable] : variables_) profile_.variables.push_back(std::move(variable));
  for (auto& [step, launch] : launches_) profile_.launches.push_back(std::move(launch));
  std::ranges::stable_sort(profile_.launches, {}, [](const MpiLaunch& l) { return l.period.from; });
  profile_.controls.assign(controls_.begin(), controls_.end());
  return std::move(profile_);
}

std::optional<MpiProfile> profile_of(std::span<const NodeReport> reports,
                                     std::optional<Rank> only) {
  ProfileBuilder builder{only};
  for (const NodeReport& report : reports) builder.add(report);
  return std::move(builder).finish();
}

std::optional<double> RankRow::seconds_outside_mpi() const {
  const auto outside = load.outside_mpi();
  return outside ? std::optional{outside->count() / ranks} : std::nullopt;
}

void add_rows(std::vector<RankRow>& rows, const NodeReport& total) {
  if (total.step == kGpuStep) return;
  for (const RankActivity& rank : total.ranks) {
    rows.push_back({rank.rank, total.step, total.host, 1, rank.state, load_of(rank)});
  }
}

std::vector<RankRow> rows_by_host(std::span<const RankRow> ranks) {
  std::map<std::string_view, RankRow> hosts;
  for (const RankRow& rank : ranks) {
    RankRow& host =
        hosts.try_emplace(rank.host, RankRow{.host = rank.host, .ranks = 0, .state = rank.state})
            .first->second;
    ++host.ranks;
    host.load += rank.load;
    if (host.state != RankState::kLost && rank.state != RankState::kFinished)
      host.state = rank.state;
  }
  std::vector<RankRow> rows;
  rows.reserve(hosts.size());
  for (auto& [name, row] : hosts) rows.push_back(std::move(row));
  return rows;
}

std::optional<Imbalance> imbalance_of(std::span<const RankRow> ranks) {
  std::map<std::string_view, double> launch_seconds;
  for (const RankRow& rank : ranks) launch_seconds[rank.launch] += rank.load.elapsed.count();
  const auto longest =
      std::ranges::max_element(launch_seconds, {}, [](const auto& l) { return l.second; });

  std::optional<Imbalance> found;
  std::size_t count = 0;
  for (const RankRow& rank : ranks) {
    const auto seconds = rank.seconds_outside_mpi();
    if (!seconds || rank.launch != longest->first) continue;
    if (!found) found = Imbalance{.least = *seconds, .most = *seconds, .slowest = rank};
    if (*seconds > found->most) found->slowest = rank;
    found->least = std::min(found->least, *seconds);
    found->most = std::max(found->most, *seconds);
    found->mean += (*seconds - found->mean) / static_cast<double>(++count);
  }
  return found;
}

}  // namespace weft
