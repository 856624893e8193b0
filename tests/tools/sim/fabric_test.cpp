#include "tools/sim/fabric.h"

#include <endian.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "formats/ibnetdiscover.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "tools/sim/exchange.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/fault_schedule.h"
#include "tools/sim/scenario_file.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

Fabric fabric_of(std::string_view text) {
  return Fabric{formats::read_ibnetdiscover(text).topology};
}

std::size_t count_named(const Topology& topology, std::string_view start) {
  return std::ranges::count_if(
      topology.nodes(), [&](const Node& node) { return node.description.starts_with(start); });
}

TEST(FatTree, HasAsManyLevelsAsItNeeds) {
  const Topology two = make_fat_tree(288, 24);
  EXPECT_EQ(two.nodes().front().description, "n001 mlx5_0");
  EXPECT_EQ(count_named(two, "leaf"), 24U);
  EXPECT_EQ(count_named(two, "spine"), 12U);
  EXPECT_EQ(count_named(two, "core"), 0U);
  EXPECT_GT(count_named(make_fat_tree(289, 24), "core"), 0U);
  EXPECT_EQ(make_fat_tree(2000, 40).port_count(), 12'000U);
  EXPECT_EQ(make_fat_tree(20'480, 64).port_count(), 122'880U);
}

TEST(FatTree, OfEverySizeIsConnectedAndWithinItsRadix) {
  for (unsigned hosts = 1; hosts <= 54; ++hosts) {
    const Fabric fabric{make_fat_tree(hosts, 6)};
    for (const Node& node : fabric.topology().nodes()) {
      EXPECT_LE(node.ports.back().number, node.port_count);
      EXPECT_TRUE(fabric.reach(fabric.local(), node.ports[0].lid))
          << node.description << " of " << hosts;
    }
  }
  EXPECT_THROW(make_fat_tree(55, 6), Failure);
  EXPECT_THROW(make_fat_tree(8, 5), Failure);
}

TEST(Routing, LoadsEachTierOfAFatTreeEvenlyAlongShortestPaths) {
  const Fabric fabric{make_fat_tree(128, 8)};
  const Topology& topology = fabric.topology();
  const RouteTracer tracer{topology, fabric.routes()};
  std::vector<int> pairs(topology.port_count());
  std::vector<PortIndex> hops;
  for (PortIndex from = 0; from < 128; ++from) {
    for (PortIndex to = 0; to < 128; ++to) {
      ASSERT_EQ(tracer.trace(from, to, hops), TraceOutcome::kDelivered);
      ASSERT_EQ(hops.size(), from == to             ? 0U
                             : from / 4 == to / 4   ? 2
                             : from / 16 == to / 16 ? 4
                                                    : 6);
      for (const PortIndex hop : hops) ++pairs[hop];
    }
  }
  // A link carries its share of what leaves a pod, a leaf or a host.
  EXPECT_THAT(std::set(pairs.begin(), pairs.end()), ElementsAre(128 - 16, 128 - 4, 128 - 1));
}

TEST(Routing, ReachesEveryLidOfAnIrregularFabric) {
  const Fabric fabric = fabric_of(read_file("tests/fixtures/mixed.topo"));
  const RouteTracer tracer{fabric.topology(), fabric.routes()};
  std::vector<PortIndex> hops;
  for (PortIndex from = 0; from < fabric.topology().port_count(); ++from) {
    for (PortIndex to = 0; to < fabric.topology().port_count(); ++to) {
      EXPECT_EQ(tracer.trace(from, to, hops), TraceOutcome::kDelivered);
    }
  }
  EXPECT_EQ(fabric.routes().at({0x200})->port_for(23), 4);
  EXPECT_EQ(fabric.reach(fabric.local(), 23)->port, 2);
  EXPECT_FALSE(fabric.reach(fabric.local(), 24));
}

TEST(Fabric, ReplacesOnlyTheLidsThatCannotStand) {
  const Fabric fabric = fabric_of(
      "CA 1 1 0xa1 4x EDR - SW 0 1 0x100 ( 'a' - 's' )\n"
      "CA 1 1 0xa2 4x EDR - SW 0 2 0x100 ( 'b' - 's' )\n"
      "CA 65535 1 0xa3 4x EDR - SW 0 3 0x100 ( 'c' - 's' )\n"
      "CA 3 1 0xa4 4x EDR - SW 0 4 0x100 ( 'd' - 's' )\n");
  std::vector<Lid> lids;
  for (const Node& node : fabric.topology().nodes()) lids.push_back(node.ports.back().lid);
  EXPECT_THAT(lids, ElementsAre(1, 2, 4, 3, 5));
}

/// Two hosts with LIDs 1 and 2 under a leaf with LID 3. The first sends at half its link's rate.
class ExchangeTest : public testing::Test {
 protected:
  struct Reply {
    Elapsed at;
    UserHeader header;
    std::vector<std::uint8_t> bytes;
  };

  static Request counters_request(Lid lid, std::uint32_t timeout_ms = 100,
                                  std::uint32_t retries = 0) {
    Request request{.header = {.timeout_ms = timeout_ms, .retries = retries}};
    request.header.address.lid = htobe16(lid);
    request.header.address.qpn = htobe32(1);
    request.header.address.qkey = htobe32(0x8001'0000);
    put(request.mad, {0, 32}, 0x01'04'01'01);
    put(request.mad, {64, 64}, 0xffff'ffff'1234'5678);
    put(request.mad, mad::kAttribute, 0x1d);
    request.mad[mad::kData + 1] = 1;
    return request;
  }

  static std::vector<Reply> drain(Exchange& exchange) {
    std::vector<Reply> replies;
    while (const auto due = exchange.next_due()) {
      exchange.advance_to(*due, [&](ClientId, UserHeader header, auto bytes) {
        replies.push_back({*due, header, {bytes.begin(), bytes.end()}});
      });
    }
    return replies;
  }

  Fabric fabric{make_fat_tree(2, 4)};
  Traffic traffic{fabric, read_scenario("flow = [{from='n001', to='n002', demand=0.5}]", "test")};
  CounterBank counters{fabric, traffic};
  FaultSchedule faults{fabric, traffic, counters, {}};
};

TEST_F(ExchangeTest, ADeviceServesOneRequestAtATimeAndCountsUpToThatMoment) {
  Exchange exchange{fabric, counters, {}};
  for (const Lid lid : {1, 1, 1, 3}) exchange.submit(0, fabric.local(), counters_request(lid), 1s);
  std::vector<Elapsed> times;
  const auto replies = drain(exchange);
  times.reserve(replies.size());
  for (const Reply& reply : replies) times.push_back(reply.at - 1s);
  EXPECT_THAT(times, ElementsAre(300us, 300us, 350us, 400us));
  const auto words = get(std::span{replies.back().bytes}.subspan(mad::kData), {64, 64});
  EXPECT_NEAR(static_cast<double>(words) * 4, 12.5e9 * 1.000275, 8);
  EXPECT_THAT(exchange.statistics().to_json(),
              testing::AllOf(HasSubstr(R"(flight": {"all": 4, "smp": 0, "performance": 4})"),
                             HasSubstr(R"(device": {"all": 3, "smp": 0, "performance": 3})")));
}

TEST_F(ExchangeTest, HandsBackTheHeaderAfterTheLastRetry) {
  Exchange exchange{fabric, counters, {}};
  exchange.submit(0, fabric.local(), counters_request(99, 20, 2), {});
  const auto replies = drain(exchange);
  ASSERT_EQ(replies.size(), 1U);
  EXPECT_EQ(replies[0].at, 60ms);
  EXPECT_EQ(replies[0].header.status, unsigned{ETIMEDOUT});
  EXPECT_EQ(replies[0].bytes.size(), 24U);
  EXPECT_EQ(get(replies[0].bytes, mad::kIsResponse), 0U);
  EXPECT_NE(get(replies[0].bytes, mad::kTransactionHigh), 0xffff'ffffU);
  EXPECT_EQ(get(replies[0].bytes, {96, 32}), 0x1234'5678U);
}

TEST_F(ExchangeTest, ALateAnswerCountsWhileARetryIsOut) {
  Exchange exchange{fabric, counters, {.round_trip = 30ms, .service = {}}};
  exchange.submit(0, fabric.local(), counters_request(2, 20, 0), {});
  exchange.submit(0, fabric.local(), counters_request(2, 20, 1), {});
  const auto replies = drain(exchange);
  ASSERT_EQ(replies.size(), 2U);
  EXPECT_EQ(replies[0].header.status, unsigned{ETIMEDOUT});
  EXPECT_EQ(replies[1].header.status, 0U);
  EXPECT_EQ(replies[1].at, 30ms);
}

TEST_F(ExchangeTest, DropsRepliesThatNobodyAwaits) {
  Exchange exchange{fabric, counters, {}};
  exchange.submit(0, fabric.local(), counters_request(2, 0), {});
  exchange.submit(1, fabric.local(), counters_request(2), {});
  exchange.forget(1);
  EXPECT_TRUE(drain(exchange).empty());
}

TEST_F(ExchangeTest, ALateReplyFollowsTheTimeoutAndADuplicateTheReply) {
  Exchange exchange{fabric, counters, {}};
  faults.inject({"late", {{"rate", "1"}, {"node", "n002"}}}, {});
  faults.inject({"duplicate", {{"rate", "1"}, {"node", "leaf01"}, {"delay", "1s"}}}, {});
  for (const Lid lid : {2, 3}) exchange.submit(0, fabric.local(), counters_request(lid), {});
  const auto replies = drain(exchange);
  ASSERT_EQ(replies.size(), 4U);
  EXPECT_EQ(replies[1].header.status, unsigned{ETIMEDOUT});
  EXPECT_EQ(replies[2].at, 110ms);
  EXPECT_EQ(get(replies[2].bytes, mad::kIsResponse), 1U);
  EXPECT_EQ(replies[3].at, replies[0].at + 1s);
  EXPECT_EQ(replies[3].bytes, replies[0].bytes);
}

TEST_F(ExchangeTest, EachMalformedReplyHasOneFlaw) {
  Exchange exchange{fabric, counters, {}};
  faults.inject({"malformed", {{"rate", "1"}}}, {});
  for (int i = 0; i < 4; ++i) exchange.submit(0, fabric.local(), counters_request(2), {});
  std::string flaws;
  for (const auto& [at, header, bytes] : drain(exchange)) {
    if (bytes.size() != sizeof(Mad)) flaws += "short ";
    if (get(bytes, mad::kAttribute) != 0x1d) flaws += "attribute ";
    if (get(bytes, mad::kBaseVersion) != 1) flaws += "version ";
    if (bytes[mad::kData + 1] != 1) flaws += "port ";
  }
  EXPECT_EQ(flaws, "short attribute version port ");
}

TEST_F(ExchangeTest, ASeedDecidesWhichRepliesAreLost) {
  const auto losses = [&](const std::string& seed) {
    Exchange exchange{fabric, counters, {}};
    faults.inject({"lost", {{"rate", "0.25"}, {"seed", seed}}}, {});
    std::vector<bool> lost;
    for (int i = 0; i < 1000; ++i) {
      exchange.submit(0, fabric.local(), counters_request(2), i * 1s);
      lost.push_back(drain(exchange).at(0).header.status != 0);
    }
    faults.inject({"end"}, {});
    return lost;
  };
  const auto first = losses("7");
  EXPECT_NEAR(static_cast<double>(std::ranges::count(first, true)), 250, 50);
  EXPECT_EQ(losses("7"), first);
  EXPECT_NE(losses("8"), first);
}

TEST_F(ExchangeTest, ASetInTheRightPartitionClearsOnlyWhatItSelects) {
  Exchange exchange{fabric, counters, {}};
  faults.inject(
      {"counter-set", {{"node", "n002"}, {"counter", "link_downed,rcv_errors"}, {"value", "9"}}},
      {});
  faults.inject({"partition", {{"pkey", "5"}}}, {});
  Request request = counters_request(2);
  put(request.mad, mad::kMethod, mad::kSet);
  put(Bytes{request.mad}.subspan(mad::kData), {32, 32}, 1 << 2);
  exchange.submit(0, fabric.local(), request, {});
  EXPECT_EQ(drain(exchange).at(0).header.status, unsigned{ETIMEDOUT});
  request.header.address.pkey_index = 1;
  exchange.submit(0, fabric.local(), request, 1s);
  const auto replies = drain(exchange);
  const auto data = std::span{replies.at(0).bytes}.subspan(mad::kData);
  EXPECT_EQ(get(data, {704, 64}), 0U);
  EXPECT_EQ(get(data, {768, 64}), 9U);
}

TEST_F(ExchangeTest, ThePeakRateIsOfAnyOneSecond) {
  Exchange exchange{fabric, counters, {}};
  for (const auto sent : {0ms, 700ms, 900ms, 1100ms, 1600ms, 2500ms}) {
    exchange.submit(0, fabric.local(), counters_request(2), sent);
  }
  EXPECT_THAT(exchange.statistics().to_json(), HasSubstr(R"("peak_per_second": {"all": 4,)"));
}

TEST(Faults, SilenceAnExactFractionButNeverTheClientsAdapter) {
  Fabric fabric{make_fat_tree(128, 8)};
  Traffic traffic{fabric, read_scenario("fault = [{kind='silent', fraction=0.25}]", "test")};
  CounterBank counters{fabric, traffic};
  FaultSchedule faults{fabric, traffic, counters, {}};
  const auto is_silent = [](const DeviceConditions& device) { return device.silent.performance; };
  EXPECT_EQ(std::ranges::count_if(fabric.conditions().devices, is_silent), 208 / 4);
  faults.inject({"silent", {{"fraction", "1"}}}, {});
  EXPECT_FALSE(is_silent(fabric.device(fabric.local().node)));
}

TEST(Faults, LeaveEveryHostReachableAroundDeadSwitchesOfThreeLevels) {
  Fabric fabric{make_fat_tree(54, 6)};
  Traffic traffic{fabric, {}};
  CounterBank counters{fabric, traffic};
  FaultSchedule faults{fabric, traffic, counters, {}};
  faults.inject({"switch-down", {{"node", "spine01,spine05,core09"}}}, {});
  faults.inject({"lid-swap", {{"node", "n002"}, {"with", "n050"}}}, {});
  for (PortIndex from = 0; from < 54; ++from) {
    for (PortIndex to = 0; to < 54; ++to) {
      ASSERT_EQ(fabric.reach(fabric.arrival_at(from), fabric.topology().port(to).lid),
                fabric.arrival_at(to));
    }
  }
}

}  // namespace
}  // namespace weft::sim
