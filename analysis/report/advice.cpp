#include "analysis/report/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/health/describe.h"
#include "analysis/report/rank_order.h"
#include "model/mpi_calls.h"
#include "model/wording.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;
using Kind = Advice::Kind;

/// Counters that cover less of the job may have missed its traffic.
constexpr double kLeastCoverage = 0.9;
/// A job that spends less of its time in MPI has little to gain there.
constexpr double kLeastMpiShare = 0.1;
/// A shorter run is mostly start-up.
constexpr auto kShortestRun = 10s;

struct Rail {
  std::string name;
  RailUse use;
  std::optional<BytesPerSecond> capacity;
};

/// Empty unless the counters of all of them are known.
std::vector<Rail> rails_of(const FabricFile& fabric, const std::string& host) {
  std::vector<Rail> rails;
  for (const PortIndex port : fabric.layout->hosts.rails(host)) {
    const auto found = fabric.rails.find(fabric.layout->topology->id(port));
    if (found == fabric.rails.end() || found->second.coverage < kLeastCoverage) return {};
    rails.push_back(
        {fabric.layout->name_of(port), found->second, fabric.layout->scales[port].capacity});
  }
  return rails;
}

std::optional<double> sent_by(const JobFile& file, const std::string& host) {
  std::optional<double> bytes;
  for (const FabricFile& fabric : file.fabrics) {
    const std::vector<Rail> rails = rails_of(fabric, host);
    if (rails.size() != fabric.layout->hosts.rails(host).size()) return std::nullopt;
    for (const Rail& rail : rails) bytes = bytes.value_or(0) + rail.use.bytes;
  }
  return bytes;
}

std::optional<Advice> off_fabric(const JobFile& file, const HostMatrix& traffic) {
  constexpr double kLeastBytes = 100e6;
  std::map<std::string, double> reported;
  for (const auto& edge : traffic) {
    if (edge.from != edge.to) reported[edge.from] += static_cast<double>(edge.bytes);
  }
  Advice advice{Kind::kOffFabric};
  double by_mpi = 0;
  double by_adapters = 0;
  for (const auto& [host, bytes] : reported) {
    const auto counted = sent_by(file, host);
    if (bytes < kLeastBytes || !counted || *counted > 0.1 * bytes) continue;
    advice.hosts.push_back(host);
    by_mpi += bytes;
    by_adapters += *counted;
  }
  if (advice.hosts.empty()) return std::nullopt;
  advice.message = fmt::format(
      "The job sent {} from {} to other hosts, but their InfiniBand adapters sent {}. It has "
      "probably "
      "fallen back to TCP: check which transport MPI or NCCL chose.",
      amount_of(by_mpi), counted(advice.hosts.size(), "host"), amount_of(by_adapters));
  return advice;
}

std::optional<Advice> idle_rails(const JobFile& file) {
  constexpr double kBusy = 0.25;
  constexpr double kIdle = 0.02;  // Of what the busiest rail sends.
  std::set<std::string> hosts;
  std::vector<std::string> idle;
  double utilizations = 0;
  for (const FabricFile& fabric : file.fabrics) {
    for (const std::string& host : file.job.hosts) {
      const std::vector<Rail> rails = rails_of(fabric, host);
      if (rails.size() < 2) continue;
      const Rail& busiest =
          *std::ranges::max_element(rails, {}, [](const Rail& rail) { return rail.use.bytes; });
      if (!busiest.capacity) continue;
      const double utilization =
          busiest.use.bytes / (busiest.capacity->value * file.life().count());
      for (const Rail& rail : rails) {
        if (utilization < kBusy || rail.use.bytes > kIdle * busiest.use.bytes) continue;
        idle.push_back(rail.name);
        if (hosts.insert(host).second) utilizations += utilization;
      }
    }
  }
  if (hosts.empty()) return std::nullopt;
  return Advice{
      Kind::kIdleRails,
      fmt::format("On {}, one adapter was {} full while others stayed idle ({}). Let the "
                  "library use them all, or bind ranks to different adapters.",
                  counted(hosts.size(), "host"),
                  percent(utilizations / static_cast<double>(hosts.size())), listed(idle)),
      {hosts.begin(), hosts.end()}};
}

std::optional<Advice> spread_placement(const JobReport& report) {
  const Measures& measures = report.measures;
  if (!measures.leaves || *measures.leaves < 2 * *measures.fewest_leaves) return std::nullopt;
  const Seconds lost = report.lost.placement + report.lost.other_job;
  if (lost <= 0.05 * report.judgement.toll.watched) return std::nullopt;
  return Advice{
      Kind::kSpreadPlacement,
      fmt::format(
          "Its hosts are under {0} leaf switches and would fit under {1}, and it lost {2} on "
          "shared links. Ask for fewer, as with sbatch --switches={1}.",
          *measures.leaves, *measures.fewest_leaves, span_of(lost))};
}

/// Empty unless there was one launch with equally many ranks on each host, so that hosts can swap.
std::vector<std::string> hosts_by_rank(const std::vector<NodeReport>& totals) {
  std::map<Rank, std::string> by_first_rank;
  for (const NodeReport& report : totals) {
    if (report.ranks.empty() || report.step != totals.front().step ||
        report.ranks.size() * totals.size() != report.world_size) {
      return {};
    }
    by_first_rank[std::ranges::min_element(report.ranks, {}, &RankActivity::rank)->rank] =
        report.host;
  }
  std::vector<std::string> hosts;
  hosts.reserve(by_first_rank.size());
  for (auto& [rank, host] : by_first_rank) hosts.push_back(std::move(host));
  return hosts;
}

std::optional<Advice> rank_order(const JobFile& file, const HostMatrix& traffic) {
  constexpr double kLeastBytes = 1e9;
  const std::vector<std::string> hosts = hosts_by_rank(file.totals);
  if (file.fabrics.empty() || hosts.empty()) return std::nullopt;
  std::map<std::string, std::uint32_t> blocks;
  std::vector<std::uint32_t> leaves;
  for (const std::string& host : hosts) {
    const auto leaf = leaf_of(*file.fabrics.front().layout, host);
    if (!leaf) return std::nullopt;
    blocks[host] = static_cast<std::uint32_t>(leaves.size());
    leaves.push_back(*leaf);
  }
  std::vector<BlockTraffic> between;
  double all = 0;
  for (const auto& edge : traffic) {
    if (edge.from == edge.to || !blocks.contains(edge.from) || !blocks.contains(edge.to)) continue;
    between.push_back({blocks[edge.from], blocks[edge.to], static_cast<double>(edge.bytes)});
    all += between.back().bytes;
  }
  const RankOrder order = find_rank_order(leaves, between);
  const double saved = order.before - order.after;
  if (saved < kLeastBytes || saved < 0.25 * all) return std::nullopt;
  Advice advice{
      Kind::kRankOrder,
      fmt::format("{} of its traffic between hosts passed between switches. With the ranks "
                  "on the same hosts in another order, that would be {}.",
                  percent(order.before / all), percent(order.after / all))};
  for (const std::uint32_t host : order.hosts) advice.hosts.push_back(hosts[host]);
  return advice;
}

std::optional<Advice> rank_imbalance(const JobFile& file) {
  std::vector<RankRow> ranks;
  for (const NodeReport& total : file.totals) add_rows(ranks, total);
  const auto found = imbalance_of(ranks);
  if (!found || found->most - found->mean < 0.15 * file.life().count()) return std::nullopt;
  const RankRow& slowest = found->slowest;
  return Advice{
      Kind::kRankImbalance,
      fmt::format("Rank {} on {} worked for {} outside MPI and the average rank for {}, so "
                  "the others wait for it. Balance the work, or check that host.",
                  slowest.rank.value(), slowest.host, span_of(Seconds{found->most}),
                  span_of(Seconds{found->mean})),
      {slowest.host}};
}

std::optional<Advice> tiny_messages(const JobFile& file) {
  constexpr std::uint64_t kTiny = 256;
  constexpr double kFlood = 10'000;  // From each rank in a second.
  double tiny = 0;
  double all = 0;
  Seconds alive{};
  for (const NodeReport& report : file.totals) {
    for (const RankActivity& rank : report.ranks) {
      alive += rank.elapsed;
      for (const CallTotals& call : rank.calls) {
        const CallKind kind = classify(call.function);
        if (kind.receives || kind.category == CallCategory::kIo) continue;
        for (const SizeTotals& size : call.sizes) {
          all += static_cast<double>(size.count);
          if (largest_in(size.range) < kTiny) tiny += static_cast<double>(size.count);
        }
      }
    }
  }
  if (alive <= Seconds{} || tiny < 0.5 * all || tiny < kFlood * alive.count()) return std::nullopt;
  return Advice{
      Kind::kTinyMessages,
      fmt::format("Each rank sends {:.0f} messages a second of under {} bytes, {} of all. "
                  "They cost latency, not bandwidth: combine them into fewer.",
                  tiny / alive.count(), kTiny, percent(tiny / all))};
}

}  // namespace

std::optional<NodeIndex> leaf_of(const FabricLayout& layout, std::string_view host) {
  const auto rails = layout.hosts.rails(host);
  if (rails.empty()) return std::nullopt;
  return layout.topology->owner(layout.topology->peer(rails.front()));
}

std::vector<Advice> advise(const JobFile& file, const std::optional<HostMatrix>& traffic,
                           const JobReport& report) {
  std::vector<Advice> advice;
  const auto add = [&](std::optional<Advice> item) {
    if (item) advice.push_back(std::move(*item));
  };
  if (traffic) add(off_fabric(file, *traffic));
  const bool is_on_fabric = advice.empty();
  if (file.life() < kShortestRun) return advice;
  add(idle_rails(file));
  add(spread_placement(report));
  if (report.measures.mpi_fraction < kLeastMpiShare) return advice;
  if (traffic && is_on_fabric) add(rank_order(file, *traffic));
  // Congestion also makes some ranks wait more than others.
  if (report.judgement.slowdown.value_or(0) < 0.05) add(rank_imbalance(file));
  add(tiny_messages(file));
  return advice;
}

}  // namespace weft::analysis
