#include "analysis/traffic_matrix.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>

#include "analysis/collectives.h"
#include "model/gpu_report.h"

namespace weft::analysis {
namespace {

using Position = std::uint32_t;
/// Holds any count of bytes exactly, and the fractions that models give.
using Amount = long double;

struct Flavour {
  TrafficKind kind;
  Basis basis;

  auto operator<=>(const Flavour&) const = default;
};

constexpr Flavour kModelled{TrafficKind::kCollective, Basis::kModelled};

/// One window's positions in blocks.
struct Axis {
  MatrixShape::Window window;
  std::uint32_t block;

  std::optional<Position> block_of(std::optional<Position> position) const {
    if (!position || *position < window.first || *position > window.last) return std::nullopt;
    return *position - (*position - window.first) % block;
  }
};

class Cells {
 public:
  explicit Cells(std::size_t most) : most_(most) {}

  bool overflowed() const { return sums_.size() > most_; }

  void add(std::optional<Position> from, std::optional<Position> to, Flavour flavour,
           Amount bytes) {
    if (!from || !to || overflowed()) return;
    sums_[std::uint64_t{*from} << 34 | std::uint64_t{*to} << 4 | int(flavour.kind) << 2 |
          int(flavour.basis)] += bytes;
  }

  RankMatrix edges() const {
    std::vector<std::pair<std::uint64_t, Amount>> sorted{sums_.begin(), sums_.end()};
    std::ranges::sort(sorted);
    RankMatrix edges;
    for (const auto& [key, sum] : sorted) {
      const auto basis = Basis(key & 3);
      // Empty messages are worth showing, and a model's crumbs are not.
      if (sum < 0.5 && basis != Basis::kMeasured) continue;
      edges.push_back({Position(key >> 34), Position(key >> 4 & ((1 << 30) - 1)),
                       TrafficKind(key >> 2 & 3), basis,
                       static_cast<std::uint64_t>(std::round(std::min<Amount>(sum, INT64_MAX)))});
    }
    return edges;
  }

 private:
  std::size_t most_;
  std::unordered_map<std::uint64_t, Amount> sums_;
};

/// Adds one launch's traffic to the cells.
class LaunchTraffic {
 public:
  LaunchTraffic(const NodeReport& first, bool by_host, Axis senders, Axis receivers, Cells& cells)
      : by_host_(by_host),
        senders_(senders),
        receivers_(receivers),
        cells_(cells),
        model_(first.library, [this](Rank rank) { return host_of(rank); }) {}
  LaunchTraffic(const LaunchTraffic&) = delete;
  LaunchTraffic& operator=(const LaunchTraffic&) = delete;

  /// For every rank, before any is added.
  void place(Rank rank, Position host) { hosts_[rank] = host; }

  void add(const RankActivity& rank) {
    for (const PeerTraffic& peer : rank.peers) {
      if (peer.span > 1) {
        const Spread spread{
            {{peer.peer, peer.span, 1}}, {peer.kind, Basis::kEstimated}, peer.fetched};
        add_spread(spread, rank.rank, Amount(peer.bytes) / peer.span);
      } else if (peer.fetched) {
        add_pair(peer.peer, rank.rank, {peer.kind, peer.basis}, peer.bytes);
      } else {
        add_pair(rank.rank, peer.peer, {peer.kind, peer.basis}, peer.bytes);
      }
    }
    if (!senders_.block_of(position_of(rank.rank))) return;
    for (const CollectiveTraffic& traffic : rank.collectives) {
      if (const auto share = model_.even_share(traffic)) {
        const Amount each = Amount(traffic.bytes) * *share;
        add_spread({traffic.group, kModelled, false}, rank.rank, each);
        add_pair(rank.rank, rank.rank, kModelled, -each);
      } else {
        model_.expand(traffic, rank.rank, [&](Rank peer, double multiple) {
          add_pair(rank.rank, peer, kModelled, Amount(traffic.bytes) * multiple);
        });
      }
    }
  }

  void finish() {
    for (const auto& [spread, amounts] : spreads_) {
      std::map<Position, std::uint32_t> members;
      for (const RankRun& run : spread.group) {
        for (std::int64_t i = 0; i < run.count; ++i) {
          const auto position = position_of(static_cast<Rank>(run.first + i * run.stride));
          if (const auto block = (spread.fetched ? senders_ : receivers_).block_of(position))
            ++members[*block];
        }
      }
      for (const auto& [own, each] : amounts) {
        if (cells_.overflowed()) return;
        for (const auto& [other, count] : members) {
          cells_.add(spread.fetched ? other : own, spread.fetched ? own : other, spread.flavour,
                     each * count);
        }
      }
    }
  }

 private:
  /// Traffic that is the same for each member of a group. It is summed by block before it is
  /// paired, or an all-to-all would cost the square of its ranks.
  struct Spread {
    RankGroup group;
    Flavour flavour;
    bool fetched;

    auto operator<=>(const Spread&) const = default;
  };

  std::optional<Position> host_of(Rank rank) const {
    const auto found = hosts_.find(rank);
    return found == hosts_.end() ? std::nullopt : std::optional{found->second};
  }
  std::optional<Position> position_of(Rank rank) const { return by_host_ ? host_of(rank) : rank; }

  void add_pair(Rank from, Rank to, Flavour flavour, Amount bytes) {
    cells_.add(senders_.block_of(position_of(from)), receivers_.block_of(position_of(to)), flavour,
               bytes);
  }

  void add_spread(const Spread& spread, Rank rank, Amount each) {
    if (const auto block = (spread.fetched ? receivers_ : senders_).block_of(position_of(rank)))
      spreads_[spread][*block] += each;
  }

  bool by_host_;
  Axis senders_;
  Axis receivers_;
  Cells& cells_;
  std::unordered_map<Rank, Position> hosts_;
  CollectiveModel model_;
  std::map<Spread, std::map<Position, Amount>> spreads_;
};

std::vector<std::string> hosts_in(std::span<const NodeReport> reports) {
  std::set<std::string> hosts;
  for (const NodeReport& report : reports) hosts.insert(report.host);
  return {hosts.begin(), hosts.end()};
}

std::uint32_t block_for(const MatrixShape& shape, std::uint32_t size) {
  std::uint32_t widest = 1;
  for (const MatrixShape::Window& window : {shape.senders, shape.receivers}) {
    if (window.first < size)
      widest = std::max(widest, std::min(window.last, size - 1) - window.first + 1);
  }
  return (widest + shape.most - 1) / shape.most;
}

}  // namespace

std::optional<TrafficMatrix> traffic_matrix(std::span<const NodeReport> reports,
                                            const MatrixShape& shape, std::size_t most_edges) {
  TrafficMatrix matrix{.hosts = hosts_in(reports)};
  std::map<std::string_view, std::vector<const NodeReport*>> launches;
  for (const NodeReport& report : reports) {
    if (!shape.by_host && report.step == kGpuStep) continue;
    launches[report.step].push_back(&report);
    matrix.size = std::max(matrix.size, report.world_size);
  }
  if (shape.by_host) matrix.size = static_cast<std::uint32_t>(matrix.hosts.size());
  matrix.block = block_for(shape, matrix.size);

  Cells cells{most_edges};
  for (const auto& [step, parts] : launches) {
    LaunchTraffic launch{*parts[0],
                         shape.by_host,
                         {shape.senders, matrix.block},
                         {shape.receivers, matrix.block},
                         cells};
    for (const NodeReport* part : parts) {
      const auto host = static_cast<Position>(std::ranges::lower_bound(matrix.hosts, part->host) -
                                              matrix.hosts.begin());
      for (const RankActivity& rank : part->ranks) launch.place(rank.rank, host);
    }
    for (const NodeReport* part : parts) {
      for (const RankActivity& rank : part->ranks) launch.add(rank);
      if (cells.overflowed()) return std::nullopt;
    }
    launch.finish();
  }
  if (cells.overflowed()) return std::nullopt;
  matrix.edges = cells.edges();
  if (!shape.by_host) matrix.hosts.clear();
  return matrix;
}

std::optional<RankMatrix> rank_matrix(std::span<const NodeReport> reports, std::size_t most_edges) {
  auto matrix = traffic_matrix(reports, {}, most_edges);
  return matrix ? std::optional{std::move(matrix->edges)} : std::nullopt;
}

std::optional<HostMatrix> host_matrix(std::span<const NodeReport> reports, std::size_t most_edges) {
  const auto matrix = traffic_matrix(reports, {.by_host = true}, most_edges);
  if (!matrix) return std::nullopt;
  HostMatrix edges;
  for (const auto& edge : matrix->edges) {
    edges.push_back(
        {matrix->hosts[edge.from], matrix->hosts[edge.to], edge.kind, edge.basis, edge.bytes});
  }
  return edges;
}

}  // namespace weft::analysis
