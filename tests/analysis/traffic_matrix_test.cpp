#include "analysis/traffic_matrix.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "analysis/collectives.h"

namespace weft::analysis {
namespace {

using testing::DoubleEq;
using testing::Each;
using testing::ElementsAre;
using Edge = TrafficEdge<Rank>;

constexpr std::array kLibraries{"", "Open MPI v4.1.4", "Open MPI v5.0.8", "MPICH 4.0.2"};

/// What each rank receives, as multiples of the bytes, with three ranks on a host.
std::vector<double> received(const char* library, const CollectiveTraffic& traffic) {
  std::vector<double> sums(traffic.group[0].count);
  CollectiveModel model{library, [](Rank rank) { return rank / 3; }};
  for (Rank rank = 0; rank < sums.size(); ++rank) {
    model.expand(traffic, rank, [&](Rank peer, double multiple) {
      EXPECT_NE(peer, rank);
      sums.at(peer) += multiple;
    });
  }
  return sums;
}

TEST(CollectiveModel, BringsEveryRankWhatItNeeds) {
  for (const char* library : kLibraries) {
    for (const std::uint32_t size : {2, 3, 4, 6, 8, 13, 16, 32, 70}) {
      for (const std::uint64_t bytes : {8, 1 << 14, 1 << 17, 1 << 23}) {
        for (const bool non_blocking : {false, true}) {
          SCOPED_TRACE(fmt::format("{} {} {} {}", library, size, bytes, non_blocking));
          const auto with = [&](Collective operation, std::uint32_t root) {
            return received(library, {{{0, size, 1}}, operation, root, 1, bytes, non_blocking});
          };
          EXPECT_THAT(with(Collective::kAllgather, 0), Each(DoubleEq(size - 1)));
          EXPECT_THAT(with(Collective::kAllgatherv, 0), Each(DoubleEq(size - 1)));
          EXPECT_THAT(with(Collective::kAllreduce, 0), Each(testing::Ge(1)));
          EXPECT_THAT(with(Collective::kReduceScatter, 0), Each(testing::Gt(0)));
          EXPECT_THAT(with(Collective::kReduceScatterBlock, 0), Each(testing::Gt(0)));
          EXPECT_DOUBLE_EQ(with(Collective::kGather, 1)[1], size - 1);
          EXPECT_GE(with(Collective::kReduce, 1)[1], 1);
          std::vector<double> broadcast = with(Collective::kBroadcast, 1);
          broadcast.erase(broadcast.begin() + 1);
          EXPECT_THAT(broadcast, Each(testing::Gt(0.99)));
        }
      }
    }
  }
}

/// Ranks in hosts of 64, each of which has been in one all-to-all with parts of a byte.
std::vector<NodeReport> all_to_all(std::uint32_t size) {
  std::vector<NodeReport> reports;
  for (Rank rank = 0; rank < size; ++rank) {
    if (rank % 64 == 0)
      reports.push_back({.host = fmt::format("n{:04}", rank / 64), .world_size = size});
    reports.back().ranks.push_back(
        {.rank = rank, .collectives = {{{{0, size, 1}}, Collective::kAlltoall, 0, 1, size}}});
  }
  return reports;
}

TEST(TrafficMatrix, SumsALargeAllToAllInBlocksWithoutVisitingItsPairs) {
  const auto reports = all_to_all(65536);
  EXPECT_FALSE(rank_matrix(reports, 1000));
  const auto matrix = traffic_matrix(reports, {.by_host = true, .most = 2}, 1000);
  const auto edge = [](Rank from, Rank to, std::uint64_t bytes) {
    return Edge{from, to, TrafficKind::kCollective, Basis::kModelled, bytes};
  };
  constexpr std::uint64_t kHalf = 32768;
  EXPECT_EQ(matrix->block, 512U);
  EXPECT_THAT(matrix->edges,
              ElementsAre(edge(0, 0, kHalf * (kHalf - 1)), edge(0, 512, kHalf * kHalf),
                          edge(512, 0, kHalf * kHalf), edge(512, 512, kHalf * (kHalf - 1))));
  EXPECT_THAT(traffic_matrix(reports, {.senders = {7, 7}, .receivers = {6, 8}}, 1000)->edges,
              ElementsAre(edge(7, 6, 1), edge(7, 8, 1)));
}

TEST(TrafficMatrix, TurnsFetchesRoundAndSpreadsRemainders) {
  const std::vector<NodeReport> reports{
      {.world_size = 8,
       .ranks = {{.rank = 0,
                  .peers = {{3, TrafficKind::kRma, Basis::kMeasured, 5, 1, 1, true},
                            {4, TrafficKind::kPointToPoint, Basis::kMeasured, 60, 2, 2}}}}}};
  EXPECT_THAT(*rank_matrix(reports, 10),
              ElementsAre(Edge{0, 4, TrafficKind::kPointToPoint, Basis::kEstimated, 30},
                          Edge{0, 5, TrafficKind::kPointToPoint, Basis::kEstimated, 30},
                          Edge{3, 0, TrafficKind::kRma, Basis::kMeasured, 5}));
}

}  // namespace
}  // namespace weft::analysis
