// The time of a pass of diagnosis over a large fabric. tests/bench/diagnosis.py runs it.
//
// weft-sim's traffic model lists every flow and so stops at an all-to-all of 1,024 hosts. Here the
// counters come from a cruder one: a flow gets its part of the tightest link on its route, and the
// ports before that link wait for the rest.
//
// For profiling, `weft-diagnosis-pass --quick` makes its counters from a sample of the all-to-all's
// pairs, and so leaves out the peer, which takes most of the time.

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/bench/recorded_diagnosis.h"
#include "tools/sim/fabric.h"
#include "tools/sim/fat_tree.h"

namespace weft {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned kHosts = 20'480;
constexpr unsigned kRadix = 64;
constexpr unsigned kJobs = 1'000;
constexpr unsigned kLargeJob = 4'096;
constexpr unsigned kSmallJob = 16;
constexpr unsigned kServers = 64;
constexpr unsigned kRanksPerHost = 8;
constexpr unsigned kQuickStride = 32;
constexpr int kPasses = 5;
constexpr double kLink = 25e9;
const Time kStart = from_unix_ms(1'800'000'000'000);

struct Host {
  std::string name;
  PortIndex port;
};

struct Send {
  unsigned to;  ///< A place in the job.
  double rate;
};

/// Job 0 is the all-to-all. Of the others, one in fifty is an incast and the rest are 4 x 4 halos.
std::vector<Send> sends_of(unsigned job, unsigned place) {
  if (job % 50 == 1) return place == 0 ? std::vector<Send>{} : std::vector<Send>{{0, kLink / 2}};
  const unsigned row = place / 4 * 4;
  const double rate = kLink / 12;
  return {{row + (place + 1) % 4, rate},
          {row + (place + 3) % 4, rate},
          {(place + 4) % kSmallJob, rate},
          {(place + 12) % kSmallJob, rate}};
}

class Site {
 public:
  /// One in `stride` of the all-to-all's pairs carries its traffic.
  Site(const sim::Fabric& fabric, bool scattered, unsigned stride)
      : stride_(stride),
        routes_(fabric.routes()),
        topology_(std::make_shared<const Topology>(fabric.topology())) {
    const HostDirectory directory{*topology_};
    for (const auto& [key, host] : directory.all()) hosts_.push_back({host.name, host.rails[0]});
    if (scattered) std::ranges::shuffle(hosts_, std::mt19937{1});

    std::vector<double> offered(topology_->port_count());
    const auto started = Clock::now();
    each_flow([&](std::span<const PortIndex> hops, double rate) {
      for (const PortIndex hop : hops) offered[hop] += rate;
    });
    walking_pairs = Clock::now() - started;
    sent_ = lost_ = std::vector<double>(offered.size());
    each_flow([&](std::span<const PortIndex> hops, double rate) {
      const auto tightest =
          std::ranges::max_element(hops, {}, [&](auto hop) { return offered[hop]; });
      const double got = rate * std::min(1.0, kLink / offered[*tightest]);
      for (const PortIndex hop : hops) sent_[hop] += got;
      for (const PortIndex hop : std::span{hops.begin(), tightest}) lost_[hop] += rate - got;
    });
  }

  /// Each pass's seconds, and the trees of the last.
  std::pair<std::vector<double>, std::size_t> diagnose(bool agents, bool adaptive) const {
    RecordedDiagnosis run{adaptive};
    run.apply(TopologyRecord{"fabric", kStart, topology_});
    RoutesRecord tables{"fabric", kStart};
    for (const auto& [guid, table] : routes_) tables.tables.push_back(table);
    run.apply(tables);
    for (unsigned job = 0; job < kJobs; ++job) {
      JobEvent start{.at = kStart, .key = {"bench", std::to_string(job)}};
      for (const Host& host : hosts_of(job)) start.hosts.push_back(host.name);
      run.apply(start);
      for (unsigned place = 0; agents && place < start.hosts.size(); ++place)
        run.apply(report(job, place));
    }
    run.apply(sweep(0));
    std::vector<double> seconds;
    for (int second = 1; second <= kPasses; ++second) {
      Record next = sweep(second);
      const auto started = Clock::now();
      run.apply(std::move(next));
      seconds.push_back(Seconds{Clock::now() - started}.count());
    }
    return {seconds, run.trees().size()};
  }

  Seconds walking_pairs{};

 private:
  std::span<const Host> hosts_of(unsigned job) const {
    return job == 0 ? std::span{hosts_}.first(kLargeJob)
                    : std::span{hosts_}.subspan(kLargeJob + (job - 1) * kSmallJob, kSmallJob);
  }

  template <typename Visit>
  void each_flow(Visit visit) const {
    const RouteTracer tracer{*topology_, routes_};
    std::vector<PortIndex> hops;
    const auto flow = [&](const Host& from, const Host& to, double rate) {
      tracer.trace(from.port, to.port, hops);
      if (!hops.empty()) visit(hops, rate);
    };
    // In the order of the fabric, which is kindest to the caches.
    std::vector<Host> large(hosts_of(0).begin(), hosts_of(0).end());
    std::ranges::sort(large, {}, &Host::name);
    for (unsigned from = 0; from < kLargeJob; ++from) {
      for (unsigned to = from % stride_; to < kLargeJob; to += stride_)
        flow(large[from], large[to], 0.8 * kLink * stride_ / kLargeJob);
    }
    for (unsigned job = 1; job < kJobs; ++job) {
      const auto hosts = hosts_of(job);
      for (unsigned place = 0; place < kSmallJob; ++place) {
        for (const auto& [to, rate] : sends_of(job, place)) flow(hosts[place], hosts[to], rate);
        if (job % 10 == 0)
          flow(hosts[place], hosts_[kHosts - 1 - (job + place) % kServers], kLink / 50);
      }
    }
  }

  NodeReport report(unsigned job, unsigned place) const {
    NodeReport made{.job = {"bench", std::to_string(job)},
                    .host = hosts_of(job)[place].name,
                    .period = {kStart - std::chrono::seconds{1}, kStart}};
    for (Rank local = 0; local < kRanksPerHost; ++local) {
      RankActivity& rank =
          made.ranks.emplace_back(RankActivity{.rank = place * kRanksPerHost + local});
      if (job == 0) {
        rank.collectives.push_back({{{0, kLargeJob * kRanksPerHost, 1}},
                                    Collective::kAlltoall,
                                    0,
                                    1,
                                    std::uint64_t(0.8 * kLink / kRanksPerHost)});
        continue;
      }
      for (const auto& [to, rate] : sends_of(job, place))
        rank.peers.push_back(
            {.peer = to * kRanksPerHost + local, .bytes = std::uint64_t(rate / kRanksPerHost)});
    }
    return made;
  }

  Sweep sweep(int second) const {
    Sweep made{.fabric = "fabric", .started = kStart + std::chrono::seconds{second}};
    for (PortIndex port = 0; port < sent_.size(); ++port) {
      PortSample& sample = made.samples.emplace_back(PortSample{topology_->id(port), made.started});
      const double lost = std::clamp(kLink - sent_[port], 0.0, lost_[port]);
      sample.set(Counter::kXmitData, std::uint64_t(second * sent_[port] / 4));
      sample.set(Counter::kXmitWait, std::uint64_t(second * lost / 8));
    }
    return made;
  }

  unsigned stride_;
  const Routes& routes_;
  std::shared_ptr<const Topology> topology_;
  std::vector<Host> hosts_;
  std::vector<double> sent_;
  std::vector<double> lost_;
};

void measure(const sim::Fabric& fabric, bool scattered, bool quick) {
  const Site site{fabric, scattered, quick ? kQuickStride : 1};
  const char* const placement = scattered ? "scattered" : "packed";
  if (!quick) {
    fmt::print("{:<11}{:<28}{:>7.2f} s\n", placement, "peer: walking every pair",
               site.walking_pairs.count());
  }
  for (const auto& [name, agents, adaptive] : {std::tuple{"with agents", true, false},
                                               {"counters and job list", false, false},
                                               {"adaptive, with agents", true, true},
                                               {"adaptive, without", false, true}}) {
    auto [seconds, trees] = site.diagnose(agents, adaptive);
    std::ranges::sort(seconds);
    fmt::print("{:<11}{:<28}{:>7.2f} s, at most {:.2f} s; {} trees\n", placement, name,
               seconds[kPasses / 2], seconds.back(), trees);
  }
}

}  // namespace
}  // namespace weft

int main(int count, char** arguments) {
  const bool quick = count == 2 && std::string_view{arguments[1]} == "--quick";
  if (count > 1 && !quick) {
    fmt::print(stderr, "usage: weft-diagnosis-pass [--quick]\n");
    return 2;
  }
  const weft::sim::Fabric fabric{weft::sim::make_fat_tree(weft::kHosts, weft::kRadix)};
  for (const bool scattered : {false, true}) weft::measure(fabric, scattered, quick);
}
