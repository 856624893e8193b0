#include "analysis/attribution.h"
#include "analysis/port_shares.h"
#include "analysis/traffic/paths.h"
#include "tests/analysis/diagnosis_rig.h"

namespace weft::analysis {
namespace {

using samples::at;
using testing::ElementsAre;

using SharesTest = DiagnosisRig;

TEST_F(SharesTest, FindsWhoUsesALinkFromTheCountersAlone) {
  job("a", {0, 1, 4, 8});
  job("b", {2, 6});
  flow(0, 4, 0.5);
  flow(1, 8, 0.1);
  flow(8, 1, 0.3);
  flow(2, 6, 0.2);
  run(1);
  EXPECT_THAT(loads(up(0, 0)), ElementsAre(about("a", 0.6), about("b", 0.2)));
  EXPECT_THAT(loads(down(0, 1)), ElementsAre(about("a", 0.5), about("b", 0.2)));
  EXPECT_THAT(loads(up(0, 1)), ElementsAre());
}

TEST_F(SharesTest, CountsStorageTowardTheJobThatWritesOrReads) {
  job("writer", {0, 1});
  job("reader", {4, 5});
  report("writer", 0, 1, 0.2);
  flow(0, 1, 0.2);
  flow(0, 10, 0.4);
  flow(10, 5, 0.3);
  flow(7, 6, 0.5);
  run(1);
  EXPECT_THAT(loads(to_host(10)), ElementsAre(about("writer", 0.4)));
  EXPECT_THAT(loads(host(10)), ElementsAre(about("reader", 0.3)));
  EXPECT_GT(loads(host(7))[""], 0.3) << "between hosts of no job";
}

TEST_F(SharesTest, NeverSharesOutMoreThanWasCounted) {
  job("a", {0, 4});
  report("a", 0, 4, 0.9);
  flow(0, 4, 0.3);
  run(1);
  EXPECT_THAT(loads(up(0, 0)), ElementsAre(about("a", 0.3)));
}

TEST_F(SharesTest, SaysWhichJobsOnASharedHostCannotBeToldApart) {
  for (const char* id : {"a", "b", "c"}) job(id, {0, 4});
  report("c", 0, 4, 0.2);
  flow(0, 4, 0.8);
  run(1);
  EXPECT_THAT(loads(host(0)), ElementsAre(about("a", 0.3), about("b", 0.3), about("c", 0.2)));
  EXPECT_THAT(shares_.jobs[0].lookalikes, ElementsAre(1));
  EXPECT_THAT(shares_.jobs[2].lookalikes, ElementsAre());
}

TEST_F(SharesTest, SuspectsAdaptiveRoutingOnlyWhileTheTablesFail) {
  const auto routing = [&] { return diagnostician_->congestion().adaptive_routing; };
  job("a", {0, 4});
  flow(0, 4, 0.8);
  run(5);
  EXPECT_EQ(routing(), AdaptiveRouting::kOff);
  quiet();
  flow(0, 4, 0.8, 0, true);
  run(4);
  EXPECT_EQ(routing(), AdaptiveRouting::kSuspected);
  EXPECT_THAT(loads(down(1, 1)), ElementsAre(about("a", 0.4)));
  quiet();
  run(20);
  EXPECT_EQ(routing(), AdaptiveRouting::kSuspected) << "an idle fabric proves nothing";
  flow(0, 4, 0.8);
  run(10);
  EXPECT_EQ(routing(), AdaptiveRouting::kOff);
}

TEST_F(SharesTest, AMeshLoadsThePortsAsItsPairsDo) {
  const Topology& topology = view_.topology();
  Mesh mesh;
  Traffic pairs;
  for (const int number : {0, 1, 5, 8, 11}) {
    mesh.senders.push_back({*topology.index_of(host(number)), 1.0 + number});
    mesh.receivers.push_back({*topology.index_of(host(number)), (1.0 + number) / 30});
  }
  for (const auto& [from, amount] : mesh.senders) {
    for (const auto& [to, fraction] : mesh.receivers) {
      if (from != to) pairs.flows.push_back({from, to, amount * fraction});
    }
  }
  SwitchGraph graph{view_.layout->topology};
  std::vector<double> sent(topology.port_count(), 1e6);
  sent[*topology.index_of(up(0, 0))] = 3e6;
  for (Paths paths : {Paths{graph, *view_.routes}, Paths{graph, sent}}) {
    SparseSums merged{sent.size()};
    SparseSums one_by_one{sent.size()};
    paths.lay({.meshes = {mesh}}, merged);
    paths.lay(pairs, one_by_one);
    for (PortIndex port = 0; port < sent.size(); ++port)
      EXPECT_NEAR(merged[port], one_by_one[port], 1e-9) << to_string(topology.id(port));
    EXPECT_GT(merged[*topology.index_of(up(0, 0))], 0);
  }
}

TEST_F(SharesTest, ALargeAllToAllIsAttributedWithoutItsPairs) {
  std::vector<SharedReport> reports;
  for (int number = 0; number < kHosts; ++number) {
    NodeReport made = samples::report("a", name(number), number, 0, 1);
    made.ranks[0].collectives = {{{{0, kHosts, 1}}, Collective::kAlltoall, 0, 1, 1200}};
    reports.push_back(std::make_shared<const NodeReport>(made));
  }
  const auto flows = job_flows(reports, {{at(0), at(1)}, {at(0), at(1)}});
  EXPECT_THAT(flows.at(0).flows, testing::IsEmpty());
  const Attribution result = attribute(*view_.layout, *view_.routes, flows,
                                       std::vector<double>(view_.topology().port_count()));
  const auto load = [&](PortId port) {
    return result.ports[*view_.topology().index_of(port)].jobs.at(0);
  };
  EXPECT_DOUBLE_EQ(load(host(0)).bytes, 1100);
  EXPECT_DOUBLE_EQ(load(up(0, 0)).bytes, 4 * 4 * 100);
  EXPECT_EQ(load(up(0, 0)).basis, Basis::kModelled);
}

TEST_F(SharesTest, TrafficStaysOnTheRouteThatItTookAfterAReroute) {
  job("a", {0, 4});
  const auto send = [&] {
    quiet();
    report("a", 0, 4, 0.5);
    flow(0, 4, 0.5);
    run(1);
    return shares_;
  };
  const PortShares before = send();
  route(1);
  const PortShares both = before + send();
  const auto index = [&](PortId port) { return *view_.topology().index_of(port); };
  Attribution by_present_tables{{{"", "a"}}, std::vector<PortUse>(view_.topology().port_count())};
  by_present_tables.ports[index(up(0, 1))].jobs = {{0, Basis::kMeasured, kLink}};
  const Attribution result = with_estimates(by_present_tables, both, view_.topology());
  for (const PortId port : {up(0, 0), up(0, 1)}) {
    ASSERT_EQ(result.ports[index(port)].jobs.size(), 1);
    EXPECT_NEAR(result.ports[index(port)].jobs[0].bytes / kLink, 0.5, 0.01);
    EXPECT_NEAR(*result.ports[index(port)].jobs[0].share, 1, 0.01);
  }
}

TEST_F(SharesTest, EstimatesGetOnlyWhatReportsLeaveOver) {
  job("a", {0, 4});
  flow(0, 4, 0.5);
  run(1);
  const PortIndex port = *view_.topology().index_of(up(0, 0));
  Attribution reported{{{"c", "b"}}, std::vector<PortUse>(view_.topology().port_count())};
  reported.ports[port] = {{{0, Basis::kMeasured, kLink, 0.75}}, 0.25};
  const PortUse use = with_estimates(reported, shares_, view_.topology()).ports[port];
  EXPECT_EQ(use.jobs.at(0).share, 0.75);
  EXPECT_NEAR(*use.jobs.at(1).share, 0.25, 1e-9);
  EXPECT_EQ(use.jobs.at(1).basis, Basis::kEstimated);
}

TEST(ThinOut, KeepsEachPortsLargestEstimatesAndItsTotal) {
  const PortId crowded{samples::kLeft, 3};
  const PortId other{samples::kLeft, 4};
  PortShares shares{.jobs = std::vector<PortShares::Sender>(20)};
  for (std::uint32_t job = 0; job < 20; ++job)
    shares.entries.push_back(
        {crowded, job, job == 0 ? Basis::kMeasured : Basis::kEstimated, float(job + 1)});
  shares.entries.push_back({crowded, PortShares::kUnexplained, Basis::kMeasured, 100});
  shares.entries.push_back({crowded, PortShares::kUnread});
  shares.entries.push_back({other, 1, Basis::kEstimated, 1});
  const PortShares whole = shares;
  thin_out(shares, whole.entries.size());
  EXPECT_EQ(shares, whole);

  thin_out(shares, 10);
  std::vector<float> bytes;
  for (const auto& entry : entries_of(shares, crowded)) bytes.push_back(entry.bytes);
  EXPECT_THAT(bytes, ElementsAre(1, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 135, 0));
  EXPECT_EQ(shares.entries.back(), whole.entries.back());
}

TEST(JobSeries, TellsIdleFromUnknown) {
  const PortId port{samples::kLeft, 3};
  JobSeriesBuilder builder{port, {at(0), at(40)}, kShareSlice};
  builder.add({{at(0), at(10)},
               true,
               {{{"c", "a"}}},
               {{port, 0, Basis::kMeasured, 500}, {port, PortShares::kUnexplained, {}, 100}}});
  builder.add({{at(10), at(20)}});
  builder.add({{at(20), at(30)}, true, {}, {{port, PortShares::kUnread}}});
  const JobSeries series = builder.finish();
  EXPECT_THAT(series.times, ElementsAre(at(10), at(20), at(30), at(40)));
  EXPECT_THAT(series.jobs.at(0).rates, ElementsAre(50, 0, std::nullopt, std::nullopt));
  EXPECT_THAT(series.unexplained, ElementsAre(10, 0, std::nullopt, std::nullopt));
}

}  // namespace
}  // namespace weft::analysis
