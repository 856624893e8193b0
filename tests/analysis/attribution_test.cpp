#include "analysis/attribution.h"

#include <gmock/gmock.h>

#include <map>

#include "analysis/collectives.h"
#include "analysis/traffic_matrix.h"
#include "tests/support/samples.h"

namespace weft::analysis {
namespace {

using namespace samples;
using testing::ElementsAre;
using testing::Pair;

/// What each rank of 0..size-1 sends and receives, as multiples of `bytes`.
struct Balance {
  Balance(Collective operation, std::uint32_t size, std::uint32_t root, std::uint64_t bytes)
      : sent(size), received(size) {
    for (Rank rank = 0; rank < size; ++rank) {
      expand_collective({{{0, size, 1}}, operation, root, 1, bytes}, rank,
                        [&](Rank peer, double part) {
                          sent[rank] += part;
                          received[peer] += part;
                        });
    }
  }

  std::vector<double> sent;
  std::vector<double> received;
};

TEST(Collectives, TreesReachEveryRankButTheRootOnce) {
  for (std::uint32_t size = 2; size < 20; ++size) {
    std::vector<double> once(size, 1);
    once[size / 2] = 0;
    EXPECT_EQ(Balance(Collective::kBroadcast, size, size / 2, 8).received, once);
    EXPECT_EQ(Balance(Collective::kReduce, size, size / 2, 8).sent, once);
    EXPECT_EQ(Balance(Collective::kGather, size, size / 2, 8).sent, once);
  }
}

TEST(Collectives, AllreduceDoublesWhenSmallAndGoesRoundWhenLarge) {
  EXPECT_THAT(Balance(Collective::kAllreduce, 5, 0, 8).sent, ElementsAre(1, 3, 2, 2, 2));
  EXPECT_THAT(Balance(Collective::kAllreduce, 4, 0, 1 << 20).sent, testing::Each(1.5));
  EXPECT_THAT(Balance(Collective::kAlltoall, 4, 0, 8).received, testing::Each(0.75));
  EXPECT_THAT(Balance(Collective::kAllgather, 4, 0, 8).received, testing::Each(3));
}

TEST(Matrix, PlacesRanksByLaunch) {
  std::vector reports{report("1", "a", 0, 0, 2, 1, 100), report("1", "b", 1, 0, 2),
                      report("1", "a", 0, 5, 7, 1, 30), report("1", "c", 1, 5, 7)};
  reports[2].step = reports[3].step = "second";
  using HostEdge = TrafficEdge<std::string>;
  EXPECT_THAT(*host_matrix(reports, 10),
              ElementsAre(HostEdge{.from = "a", .to = "b", .bytes = 100},
                          HostEdge{.from = "a", .to = "c", .bytes = 30}));
  EXPECT_THAT(*rank_matrix(reports, 10),
              ElementsAre(TrafficEdge<Rank>{.from = 0, .to = 1, .bytes = 130}));
  EXPECT_FALSE(host_matrix(reports, 1));
}

class AttributionTest : public testing::Test {
 protected:
  /// The job's rank on `from` sent to its rank on `to`.
  void send(const char* job, const char* from, const char* to, std::uint64_t bytes,
            double start = 40, double end = 100) {
    reports_.push_back(std::make_shared<NodeReport>(report(job, from, 0, start, end, 1, bytes)));
    reports_.push_back(std::make_shared<NodeReport>(report(job, to, 1, start, end)));
  }

  void count(PortId port, double bytes) { counted_[*layout_.topology->index_of(port)] = bytes; }

  Windows windows() const {
    const std::vector sweeps{at(30), at(40), at(70), at(90), at(100)};
    return choose_windows(at(100), sweeps, reports_);
  }

  PortUse use(PortId port) {
    result_ = attribute(layout_, two_switch_routes(), job_flows(reports_, windows()), counted_);
    return result_.ports[*layout_.topology->index_of(port)];
  }

  std::map<std::string, std::optional<double>> shares(PortId port) {
    std::map<std::string, std::optional<double>> by_job;
    for (const JobLoad& load : use(port).jobs) by_job[result_.jobs[load.job].id] = load.share;
    return by_job;
  }

 private:
  FabricLayout layout_{two_switches()};
  std::vector<SharedReport> reports_;
  std::vector<double> counted_ = std::vector<double>(layout_.topology->port_count());
  Attribution result_;
};

TEST_F(AttributionTest, ListsAJobOnItsRouteOnlyAndInItsDirectionOnly) {
  send("1", "a", "c", 500);
  for (const PortId port : {PortId{kA, 1}, {kLeft, 3}, {kRight, 1}})
    EXPECT_EQ(use(port).jobs.size(), 1);
  for (const PortId port : {PortId{kLeft, 1}, {kRight, 3}, {kC, 1}, {kLeft, 2}, {kLeft, 4}}) {
    EXPECT_EQ(use(port).jobs.size(), 0);
  }
}

TEST_F(AttributionTest, SharesOutWhatThePortCounted) {
  send("1", "a", "c", 250);
  send("2", "b", "c", 500);
  count({kLeft, 3}, 1000);
  EXPECT_THAT(shares({kLeft, 3}), ElementsAre(Pair("1", 0.25), Pair("2", 0.5)));
  EXPECT_EQ(use({kLeft, 3}).unexplained, 0.25);
  EXPECT_EQ(use({kLeft, 3}).jobs[0].bytes, 500);
}

TEST_F(AttributionTest, NeverSharesOutMoreThanWasCounted) {
  send("1", "a", "c", 300);
  send("2", "b", "c", 900);
  count({kLeft, 3}, 1000);
  count({kRight, 1}, 10);
  EXPECT_THAT(shares({kLeft, 3}), ElementsAre(Pair("1", 0.25), Pair("2", 0.75)));
  EXPECT_THAT(shares({kRight, 1}), ElementsAre(Pair("1", std::nullopt), Pair("2", std::nullopt)));
  EXPECT_EQ(use({kRight, 1}).unexplained, std::nullopt);
}

TEST_F(AttributionTest, ComparesOnlyUpToTheLatestReports) {
  send("1", "a", "c", 520, 40, 92);
  EXPECT_EQ(windows().compared, (TimeRange{at(40), at(90)}));
  count({kLeft, 3}, 500);
  EXPECT_DOUBLE_EQ(*use({kLeft, 3}).jobs[0].share, 1);
}

TEST_F(AttributionTest, ForgetsAJobAfterAMinute) {
  send("old", "a", "b", 500, 10, 39);
  send("recent", "a", "b", 500, 39, 41);
  EXPECT_THAT(shares({kLeft, 2}), ElementsAre(testing::Key("recent")));
}

TEST_F(AttributionTest, SplitsAHostsTrafficAsItsRailsCountersDo) {
  send("1", "c", "a", 1000);
  count({kC, 1}, 750);
  count({kC2, 1}, 250);
  EXPECT_EQ(use({kRight, 3}).jobs[0].bytes, 750);
  EXPECT_EQ(use({kLeft, 1}).jobs[0].bytes, 1000);
}

}  // namespace
}  // namespace weft::analysis
