#include <gmock/gmock.h>

#include "model/fabric_view.h"
#include "model/series.h"
#include "tests/support/samples.h"

namespace weft {
namespace {

using namespace samples;
using namespace std::chrono_literals;
using testing::ElementsAre;

constexpr PortId kPort{kLeft, 1};
constexpr PortScale kEdr{BytesPerSecond{12.5e9}, {128}};

TEST(Topology, DoesNotDependOnTheOrderOfDiscovery) {
  auto nodes = two_switch_nodes();
  std::ranges::reverse(nodes[0].ports);
  std::ranges::reverse(nodes);
  const FabricLayout reversed{std::make_shared<const Topology>(nodes)};
  EXPECT_EQ(*reversed.topology, *two_switches());
  EXPECT_EQ(reversed.version, FabricLayout{two_switches()}.version);
  EXPECT_EQ(reversed.links.size(), 5);

  nodes[0].ports[0].rate.lanes = 1;
  EXPECT_NE(FabricLayout{std::make_shared<const Topology>(nodes)}.version, reversed.version);
}

TEST(Topology, RefusesHalfALinkAndTwins) {
  auto nodes = two_switch_nodes();
  nodes.push_back(nodes.back());
  EXPECT_THROW(Topology{nodes}, std::invalid_argument);
  nodes.resize(nodes.size() - 2);
  EXPECT_THROW(Topology{nodes}, std::invalid_argument);
}

std::pair<TraceOutcome, std::vector<PortId>> trace(const Routes& routes, PortId from, PortId to) {
  const auto topology = two_switches();
  std::vector<PortIndex> hops;
  const auto outcome = RouteTracer{*topology, routes}.trace(*topology->index_of(from),
                                                            *topology->index_of(to), hops);
  std::vector<PortId> ids(hops.size());
  std::ranges::transform(hops, ids.begin(), [&](PortIndex hop) { return topology->id(hop); });
  return {outcome, ids};
}

TEST(Routes, ListThePortsThatAPacketLeavesBy) {
  const auto [outcome, hops] = trace(two_switch_routes(), {kA, 1}, {kC, 1});
  EXPECT_EQ(outcome, TraceOutcome::kDelivered);
  EXPECT_THAT(hops, ElementsAre(PortId{kA, 1}, PortId{kLeft, 3}, PortId{kRight, 1}));
  EXPECT_THAT(trace(two_switch_routes(), {kLeft, 1}, {kRight, 1}).second,
              ElementsAre(PortId{kLeft, 3}));
}

TEST(Routes, SayHowTheyAreBroken) {
  const auto with_right = [](PortNumber port) {
    Routes routes = two_switch_routes();
    routes[kRight] = table(kRight, {{0xc, port}});
    return trace(routes, {kA, 1}, {kC, 1}).first;
  };
  EXPECT_EQ(with_right(3), TraceOutcome::kLoop);
  EXPECT_EQ(with_right(7), TraceOutcome::kDeadEnd);
  EXPECT_EQ(with_right(kNoRoute), TraceOutcome::kDeadEnd);
  EXPECT_EQ(trace({}, {kA, 1}, {kC, 1}).first, TraceOutcome::kTableUnknown);
  EXPECT_EQ(trace({{kLeft, table(kLeft, {{0xc, 2}})}}, {kA, 1}, {kC, 1}).first,
            TraceOutcome::kWrongNode);
}

TEST(Hosts, ComeFromDescriptionsThatNameOne) {
  const auto host = [](const char* description) { return host_of({.description = description}); };
  EXPECT_EQ(host("  n17.lab mlx5_0 "), "n17.lab");
  EXPECT_EQ(host("MT4129 ConnectX7   Mellanox Technologies"), std::nullopt);
  EXPECT_EQ(host("localhost HCA-1"), std::nullopt);
  EXPECT_EQ(host_of({.kind = NodeKind::kSwitch, .description = "leaf1"}), std::nullopt);
  EXPECT_EQ(HostDirectory{*two_switches()}.rails("C.example.org").size(), 2);
}

TEST(Rates, UseTheTimesOfTheReplies) {
  const PortRates rates =
      rates_between(sample(kPort, 1, 0, 0), sample(kPort, 3, 12'500'000'000, 19'531'250), kEdr);
  EXPECT_EQ(rates.xmit, BytesPerSecond{6.25e9});
  EXPECT_EQ(rates.utilization, 0.5);
  EXPECT_EQ(rates.stall, 0.1);
  EXPECT_EQ(rates.rcv, std::nullopt) << "it was never read";
}

TEST(Rates, AreUnknownAfterAResetAndWhileStuck) {
  const PortRates rates =
      rates_between(sample(kPort, 1, 4000, 0xffffffff), sample(kPort, 2, 40, 0xffffffff), kEdr);
  EXPECT_EQ(rates.utilization, std::nullopt);
  EXPECT_EQ(rates.stall, std::nullopt);
}

TEST(Rates, CountWaitInEachChipsUnit) {
  EXPECT_EQ(wait_unit({.device_id = 0xd2f0}, {2, LinkSpeed::kHdr}).bytes, 8);
  EXPECT_EQ(wait_unit({.device_id = 0xcb20}, {4, LinkSpeed::kEdr}).bytes, 128);
  EXPECT_FALSE(wait_unit({.tick = 7}, {4, LinkSpeed::kNdr}).estimated);
  EXPECT_TRUE(wait_unit({}, {4, LinkSpeed::kNdr}).estimated);
  EXPECT_EQ(capacity({4, LinkSpeed::kXdr}), BytesPerSecond{100e9});
  EXPECT_EQ(capacity({4, LinkSpeed::kUnknown}), std::nullopt);
}

/// The rate of a port that had sent these bytes at these seconds.
std::vector<SeriesPoint> series(std::initializer_list<std::pair<double, int>> readings,
                                std::optional<Milliseconds> step) {
  SeriesBuilder builder{*parse_metric("xmit_bytes_per_second"), kEdr};
  for (const auto& [seconds, bytes] : readings) builder.add(sample(kPort, seconds, bytes));
  return builder.finish({at(0), at(100)}, step).points;
}

TEST(Series, MarksAnOutageAndAResetAsGaps) {
  EXPECT_THAT(series({{0, 0}, {1, 40}, {30, 400}, {31, 480}, {32, 0}, {33, 0}}, std::nullopt),
              ElementsAre(SeriesPoint{at(1), 40}, SeriesPoint{at(30), {}}, SeriesPoint{at(31), 80},
                          SeriesPoint{at(32), {}}, SeriesPoint{at(33), 0}));
}

TEST(Series, WeighsAStepsMeanByTime) {
  EXPECT_THAT(series({{0, 0}, {1, 400}, {4, 400}, {5, 440}, {21, 440}, {22, 460}}, 4s),
              ElementsAre(SeriesPoint{at(4), 100}, SeriesPoint{at(8), 40}, SeriesPoint{at(12), {}},
                          SeriesPoint{at(24), 20}));
}

TEST(Series, ThinsALongRangeByItself) {
  SeriesBuilder builder{{}, kEdr};
  for (int second = 0; second <= 5000; ++second) builder.add(sample(kPort, second, 0));
  const Series thinned = builder.finish({at(0), at(5000)}, std::nullopt);
  EXPECT_EQ(thinned.step, 5s);
  EXPECT_EQ(thinned.points.size(), 1000);
}

}  // namespace
}  // namespace weft
