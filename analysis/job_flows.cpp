#include "analysis/job_flows.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/collectives.h"
#include "analysis/placement.h"

namespace weft::analysis {
namespace {

/// Traffic that is spread evenly over more ranks than this is kept as a mesh.
constexpr std::uint64_t kLargestListedGroup = 8;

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
    for (const NodeReport* report : reports) {
      placement_.learn(*report);
      const Launch* launch = &placement_.launch_of(*report);
      ++reports_from_[{launch, placement_.host_of(*report)}];
      models_.try_emplace(launch, report->library, [launch](Rank rank) {
        const auto found = launch->find(rank);
        return found == launch->end() ? std::nullopt : std::optional{found->second};
      });
    }
  }

  /// Each of the report's bytes counts as `recent` in the one window and `compared` in the other.
  void add(const NodeReport& report, double recent, double compared) {
    if (recent == 0) return;
    const Sender sender{placement_.host_of(report), &placement_.launch_of(report)};
    const CollectiveModel& model = models_.at(sender.launch);
    const bool is_only_report = reports_from_.at({sender.launch, sender.host}) == 1;
    for (const RankActivity& rank : report.ranks) {
      for (const PeerTraffic& peer : rank.peers) {
        const Volume per_byte{recent, compared, peer.basis == Basis::kMeasured ? 0 : recent};
        add(sender, peer, per_byte);
      }
      for (const CollectiveTraffic& traffic : rank.collectives) {
        const auto bytes = static_cast<double>(traffic.bytes);
        const std::uint64_t members = group_size(traffic.group);
        const auto even = members > kLargestListedGroup ? model.even_share(traffic) : std::nullopt;
        if (even) {
          meshes_[sender.launch][traffic.group][sender.host].add(
              {recent, compared, recent}, bytes * *even * static_cast<double>(members));
          continue;
        }
        if (is_only_report) {
          Volume volume;
          volume.add({recent, compared, recent}, bytes);
          expand(sender, rank.rank, traffic, volume);
          continue;
        }
        const CollectiveKey key{sender.launch,
                                rank.rank,
                                traffic.group,
                                traffic.operation,
                                traffic.root,
                                traffic.non_blocking,
                                size_range(traffic.bytes_per_call())};
        auto [sum, is_new] = collectives_.try_emplace(key, CollectiveSum{sender, traffic, {}});
        if (!is_new) sum->second.traffic.calls += traffic.calls;
        if (!is_new) sum->second.traffic.bytes += traffic.bytes;
        sum->second.volume.add({recent, compared, recent}, bytes);
      }
    }
  }

  JobFlows finish(const JobKey& job) {
    for (const auto& [key, sum] : collectives_)
      expand(sum.sender, std::get<1>(key), sum.traffic, sum.volume);
    JobFlows result{job, placement_.hosts()};
    for (const auto& [pair, volume] : pairs_)
      result.flows.push_back({Host(pair >> 32), Host(pair), volume});
    for (const auto& [launch, groups] : meshes_) {
      for (const auto& [group, sent] : groups)
        result.meshes.push_back(mesh_of(*launch, group, sent));
    }
    return result;
  }

 private:
  using Host = Placement::Host;
  using Launch = Placement::Launch;

  struct Sender {
    Host host;
    const Launch* launch;
  };

  // Expanding a collective is the costly part, so a host's reports are added up first.
  using CollectiveKey =
      std::tuple<const Launch*, Rank, const RankGroup&, Collective, std::uint32_t, bool, unsigned>;
  struct CollectiveSum {
    Sender sender;
    CollectiveTraffic traffic;
    Volume volume;
  };

  static HostMesh mesh_of(const Launch& launch, const RankGroup& group,
                          const std::map<Host, Volume>& sent) {
    const auto size = static_cast<double>(group_size(group));
    std::map<Host, HostMesh::Member> members;
    for (const RankRun& run : group) {
      for (std::uint32_t i = 0; i < run.count; ++i) {
        const auto place = launch.find(run.first + i * static_cast<Rank>(run.stride));
        if (place != launch.end()) members[place->second].ranks += 1 / size;
      }
    }
    for (const auto& [host, volume] : sent) members[host].volume = volume;
    HostMesh mesh;
    for (const auto& [host, member] : members)
      mesh.members.push_back({host, member.ranks, member.volume});
    return mesh;
  }

  void expand(Sender sender, Rank rank, const CollectiveTraffic& traffic, const Volume& volume) {
    models_.at(sender.launch).expand(traffic, rank, [&](Rank peer, double multiple) {
      add(sender, peer, volume, multiple);
    });
  }

  void add(Sender sender, const PeerTraffic& traffic, const Volume& per_byte) {
    const auto bytes = static_cast<double>(traffic.bytes);
    if (traffic.span > kLargestListedGroup && !traffic.fetched) {
      const RankGroup peers{{traffic.peer, traffic.span, 1}};
      return meshes_[sender.launch][peers][sender.host].add(per_byte, bytes);
    }
    for (Rank peer = traffic.peer; peer - traffic.peer < traffic.span; ++peer)
      add(sender, peer, per_byte, bytes / traffic.span, traffic.fetched);
  }

  void add(Sender sender, Rank peer, const Volume& volume, double factor, bool fetched = false) {
    const auto found = sender.launch->find(peer);
    if (found == sender.launch->end() || found->second == sender.host || factor == 0) return;
    const auto [from, to] =
        fetched ? std::pair{found->second, sender.host} : std::pair{sender.host, found->second};
    pairs_[std::uint64_t{from} << 32 | to].add(volume, factor);
  }

  Placement placement_;
  std::map<const Launch*, CollectiveModel> models_;
  std::map<std::pair<const Launch*, Host>, std::size_t> reports_from_;
  std::map<CollectiveKey, CollectiveSum> collectives_;
  std::map<const Launch*, std::map<RankGroup, std::map<Host, Volume>>> meshes_;
  /// By sender and receiver, 32 bits each.
  boost::unordered_flat_map<std::uint64_t, Volume> pairs_;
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
    for (const NodeReport* report : its_reports) {
      sum.add(*report, fraction_within(report->period, windows.recent),
              fraction_within(report->period, windows.compared));
    }
    jobs.push_back(sum.finish(job));
  }
  return jobs;
}

JobFlows job_rates(const JobKey& job, std::span<const NodeReport* const> reports) {
  FlowSum sum{reports};
  for (const NodeReport* report : reports) {
    const double seconds = Seconds{report->period.length()}.count();
    if (seconds > 0) sum.add(*report, 1 / seconds, 0);
  }
  return sum.finish(job);
}

}  // namespace weft::analysis
