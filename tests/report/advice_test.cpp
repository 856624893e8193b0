#include <gmock/gmock.h>

#include "analysis/report/rank_order.h"
#include "tests/report/played_job.h"

namespace weft::analysis {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string job(const std::string& keys, const std::string& hosts = "n[001-008]") {
  return "[[job]]\nid = 1\nhosts = '" + hosts + "'\n" + keys;
}

std::vector<std::string_view> kinds(const JobFile& file) {
  std::vector<std::string_view> found;
  for (const Advice& advice : report_on(file).advice) found.push_back(to_string(advice.kind));
  return found;
}

TEST(Advice, IsNotGivenToAJobThatIsFine) {
  for (const std::string pattern : {"ring", "halo", "all-to-all", "none"}) {
    EXPECT_THAT(kinds(play_job(job("demand = 0.5\npattern = '" + pattern + "'"))), IsEmpty())
        << pattern;
  }
}

TEST(Advice, SeesAFallBackToTcpOnlyWhereTheCountersAreKnown) {
  JobFile file = play_job(job("pattern = 'ring'\ndemand = 0.01\ntransport = 'tcp'"));
  EXPECT_THAT(kinds(file), ElementsAre("off_fabric"));
  EXPECT_THAT(report_on(file).advice[0].message, HasSubstr("The job sent 40 GB from 8 hosts"));
  EXPECT_THAT(report_on(file).summary, HasSubstr("did not reach the fabric"));
  for (auto& [port, use] : file.fabrics[0].rails) use.coverage = 0.5;
  file.fabrics[0].rails[port_named(file, "n003", 1)].coverage = 1;
  EXPECT_THAT(report_on(file).advice.at(0).hosts, ElementsAre("n003"));
  file.fabrics[0].rails.clear();
  EXPECT_THAT(kinds(file), IsEmpty());
}

TEST(Advice, NamesIdleRailsOnlyBesideABusyOne) {
  const Topology single = sim::make_fat_tree(8, 8);
  std::vector<Node> nodes{single.nodes().begin(), single.nodes().end()};
  for (int i = 0; i < 8; ++i) {
    nodes[i].description = "n00" + std::to_string(1 + i % 4) + " mlx5_" + std::to_string(i / 4);
  }
  const Topology dual{nodes};
  const auto ring = [&](const std::string& keys) {
    return play_job(job("pattern = 'ring'\n" + keys, "n[001-004]"), dual);
  };
  const JobReport report = report_on(ring("demand = 0.8\nrails = 1"));
  ASSERT_EQ(report.advice.size(), 1);
  EXPECT_THAT(report.advice[0].message,
              HasSubstr("80% full while others stayed idle (n001 mlx5_1,"));
  EXPECT_THAT(kinds(ring("demand = 0.8")), IsEmpty());
  EXPECT_THAT(kinds(ring("demand = 0.05\nrails = 1")), IsEmpty());
}

TEST(Advice, ObjectsToASpreadJobOnlyIfThatCostIt) {
  JobFile file = play_job(job("pattern = 'ring'\nagent = false", "n001,n005,n009,n013,n017"));
  EXPECT_THAT(kinds(file), IsEmpty());
  file.tolls[0].lost.placement = 5s;
  EXPECT_THAT(report_on(file).advice.at(0).message,
              HasSubstr("under 5 leaf switches and would fit under 2"));
  JobFile packed = play_job(job("pattern = 'ring'\nagent = false"));
  packed.tolls = file.tolls;
  EXPECT_THAT(kinds(packed), IsEmpty());
}

TEST(Advice, GivesARankOrderThatDoesWhatItPromises) {
  const std::string keys = "pattern = 'ring'\ndemand = 0.2";
  const JobReport report =
      report_on(play_job(job(keys, "n001,n005,n002,n006,n003,n007,n004,n008")));
  ASSERT_EQ(report.advice.size(), 1);
  EXPECT_THAT(report.advice[0].message, testing::ContainsRegex("^100% of .* would be 25%"));
  std::string hosts;
  for (const std::string& host : report.advice[0].hosts) hosts += (hosts.empty() ? "" : ",") + host;
  const JobFile again = play_job(job(keys, hosts));
  EXPECT_EQ(again.job.hosts.size(), 8);
  EXPECT_THAT(kinds(again), IsEmpty());
}

TEST(RankOrder, CutsAGridIntoCompactParts) {
  constexpr std::uint32_t kSide = 16;
  std::vector<std::uint32_t> rows;
  std::vector<BlockTraffic> traffic;
  for (std::uint32_t block = 0; block < kSide * kSide; ++block) {
    rows.push_back(block / kSide);
    if (block % kSide > 0) traffic.push_back({block, block - 1, 1});
    if (block >= kSide) traffic.push_back({block, block - kSide, 1});
  }
  const RankOrder order = find_rank_order(rows, traffic);
  EXPECT_EQ(order.before, 240);
  EXPECT_LT(order.after, 160);  // Squares would cut 96.
  EXPECT_EQ(std::set(order.hosts.begin(), order.hosts.end()).size(), rows.size());
}

TEST(Advice, NamesTheRankThatOthersWaitForUnlessTheNetworkCouldBeWhy) {
  JobFile file = play_job(job("pattern = 'ring'\ndemand = 0.1\nimbalance = 0.5"));
  EXPECT_THAT(report_on(file).advice.at(0).message, HasSubstr("Rank 0 on n001 worked for 16 s"));
  file.tolls[0].lost.own_pattern = 5s;
  EXPECT_THAT(kinds(file), IsEmpty());
}

TEST(Advice, TellsAFloodOfTinyMessagesFromAFew) {
  const std::string tiny = "pattern = 'ring'\nmessage_bytes = 64\n";
  EXPECT_THAT(kinds(play_job(job(tiny + "demand = 0.001"))), ElementsAre("tiny_messages"));
  EXPECT_THAT(kinds(play_job(job(tiny + "demand = 0.000001"))), IsEmpty());
  EXPECT_THAT(kinds(play_job(job(tiny + "demand = 0.001\nmpi_share = 0.02"))), IsEmpty());
}

}  // namespace
}  // namespace weft::analysis
