#include "analysis/job_flows.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/collectives.h"
#include "analysis/placement.h"

namespace weft::analysis {
namespace {

/// The time up to which every host with running ranks has reported.
Time reported_until(Time now, std::span<const SharedReport> reports) {
  // A host that has been silent for longer is not waited for.
  constexpr auto kLongestLag = kRecent / 2;
  using Reporter = std::tuple<const JobKey&, const std::string&, const std::string&>;
  std::map<Reporter, const NodeReport*> latest;
  for (const SharedReport& report : reports) {
    auto& kept = latest[{report->job, report->step, report->host}];
    if (kept == nullptr || kept->period.to < report->period.to) kept = report.get();
  }
  const auto running = [](const RankActivity& rank) { return rank.state == RankState::kRunning; };
  Time until = now;
  for (const auto& [reporter, report] : latest) {
    if (report->period.to >= now - kLongestLag && std::ranges::any_of(report->ranks, running)) {
      until = std::min(until, report->period.to);
    }
  }
  return until;
}

double fraction_within(TimeRange period, TimeRange window) {
  if (period.from == period.to) return period.to > window.from && period.to <= window.to ? 1 : 0;
  const Seconds overlap = std::min(period.to, window.to) - std::max(period.from, window.from);
  return std::max(0.0, overlap / period.length());
}

/// Sums one job's reports by pair of hosts.
class FlowSum {
 public:
  explicit FlowSum(std::span<const NodeReport* const> reports) {
    for (const NodeReport* report : reports) placement_.learn(*report);
  }

  void add(const NodeReport& report, const Windows& windows) {
    const double recent = fraction_within(report.period, windows.recent);
    const double compared = fraction_within(report.period, windows.compared);
    if (recent == 0) return;
    for (const RankActivity& rank : report.ranks) {
      for (const PeerTraffic& peer : rank.peers) {
        const Volume per_byte{recent, compared, peer.basis == Basis::kMeasured ? 0 : recent};
        add(report, peer.peer, per_byte, static_cast<double>(peer.bytes));
      }
      for (const CollectiveTraffic& traffic : rank.collectives) {
        const CollectiveKey key{report.step, rank.rank, traffic.group, traffic.operation,
                                traffic.root};
        auto [sum, is_new] = collectives_.try_emplace(key, CollectiveSum{&report, traffic, {}});
        if (!is_new) sum->second.traffic.calls += traffic.calls;
        if (!is_new) sum->second.traffic.bytes += traffic.bytes;
        sum->second.volume.add({recent, compared, recent}, static_cast<double>(traffic.bytes));
      }
    }
  }

  JobFlows finish(const JobKey& job) {
    for (const auto& entry : collectives_) {
      const CollectiveSum& sum = entry.second;
      expand_collective(sum.traffic, std::get<1>(entry.first), [&](Rank peer, double multiple) {
        add(*sum.report, peer, sum.volume, multiple);
      });
    }
    JobFlows result{job, placement_.hosts(), {}};
    for (const auto& [pair, volume] : pairs_)
      result.flows.push_back({pair.first, pair.second, volume});
    return result;
  }

 private:
  // Expanding a collective is the costly part, so its reports are added up first.
  using CollectiveKey =
      std::tuple<const std::string&, Rank, const RankGroup&, Collective, std::uint32_t>;
  struct CollectiveSum {
    const NodeReport* report;
    CollectiveTraffic traffic;
    Volume volume;
  };

  void add(const NodeReport& report, Rank peer, const Volume& volume, double factor) {
    const auto from = placement_.host_of(report);
    const auto to = placement_.host_of(report, peer);
    if (to && *to != from && factor > 0) pairs_[{from, *to}].add(volume, factor);
  }

  Placement placement_;
  std::map<CollectiveKey, CollectiveSum> collectives_;
  std::map<std::pair<Placement::Host, Placement::Host>, Volume> pairs_;
};

}  // namespace

Windows choose_windows(Time now, std::span<const Time> sweep_ends,
                       std::span<const SharedReport> reports) {
  const TimeRange recent{now - kRecent, now};
  const auto first = std::ranges::lower_bound(sweep_ends, recent.from);
  const auto last = std::ranges::upper_bound(sweep_ends, reported_until(now, reports));
  if (first >= last) return {recent, {now, now}};
  return {recent, {*first, *std::prev(last)}};
}

std::vector<JobFlows> job_flows(std::span<const SharedReport> reports, const Windows& windows) {
  std::map<JobKey, std::vector<const NodeReport*>> by_job;
  for (const SharedReport& report : reports) by_job[report->job].push_back(report.get());
  std::vector<JobFlows> jobs;
  for (const auto& [job, its_reports] : by_job) {
    FlowSum sum{its_reports};
    for (const NodeReport* report : its_reports) sum.add(*report, windows);
    jobs.push_back(sum.finish(job));
  }
  return jobs;
}

}  // namespace weft::analysis
