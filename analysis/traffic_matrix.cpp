#include "analysis/traffic_matrix.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/collectives.h"
#include "analysis/placement.h"

namespace weft::analysis {
namespace {

/// Sums the reports into edges between the numbers that `end_of(report, rank)` gives.
template <typename EndOf>
std::optional<RankMatrix> sum_edges(std::span<const NodeReport> reports, std::size_t most_edges,
                                    EndOf end_of) {
  std::map<std::tuple<Rank, Rank, TrafficKind, Basis>, std::uint64_t> sums;
  for (const NodeReport& report : reports) {
    for (const RankActivity& rank : report.ranks) {
      const Rank from = *end_of(report, rank.rank);
      const auto add = [&](Rank peer, TrafficKind kind, Basis basis, std::uint64_t bytes) {
        if (const auto to = end_of(report, peer)) sums[{from, *to, kind, basis}] += bytes;
      };
      for (const PeerTraffic& peer : rank.peers) add(peer.peer, peer.kind, peer.basis, peer.bytes);
      for (const CollectiveTraffic& traffic : rank.collectives) {
        expand_collective(traffic, rank.rank, [&](Rank peer, double multiple) {
          add(peer, TrafficKind::kCollective, Basis::kModelled,
              std::llround(multiple * static_cast<double>(traffic.bytes)));
        });
      }
      if (sums.size() > most_edges) return std::nullopt;
    }
  }
  RankMatrix edges;
  for (const auto& [key, bytes] : sums) {
    const auto [from, to, kind, basis] = key;
    edges.push_back({from, to, kind, basis, bytes});
  }
  return edges;
}

}  // namespace

std::optional<RankMatrix> rank_matrix(std::span<const NodeReport> reports, std::size_t most_edges) {
  return sum_edges(reports, most_edges,
                   [](const NodeReport&, Rank rank) { return std::optional{rank}; });
}

std::optional<HostMatrix> host_matrix(std::span<const NodeReport> reports, std::size_t most_edges) {
  Placement placement;
  for (const NodeReport& report : reports) placement.learn(report);
  const auto numbered = sum_edges(reports, most_edges, [&](const NodeReport& report, Rank rank) {
    return placement.host_of(report, rank);
  });
  if (!numbered) return std::nullopt;
  HostMatrix edges;
  for (const auto& edge : *numbered) {
    edges.push_back({placement.hosts()[edge.from], placement.hosts()[edge.to], edge.kind,
                     edge.basis, edge.bytes});
  }
  std::ranges::stable_sort(edges, {},
                           [](const auto& edge) { return std::tie(edge.from, edge.to); });
  return edges;
}

}  // namespace weft::analysis
