#include "tools/sim/recorder.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "model/rates.h"
#include "runtime/failure.h"
#include "tools/sim/dragonfly.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/scenario_file.h"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;
using testing::DoubleNear;

/// The first seconds of a scenario, as weftd would see them.
class Played {
 public:
  Played(const Topology& topology, std::string_view scenario, bool adaptive = false,
         int seconds = 2) {
    Fabric fabric{topology};
    fabric.route_adaptively(adaptive);
    Recorder recorder{fabric, read_scenario(scenario, "s.toml"), {}};
    for (int second = 0; second <= seconds; ++second) {
      std::ranges::move(recorder.next_sweep(), std::back_inserter(records_));
    }
  }

  template <typename Kind>
  std::vector<Kind> all() const {
    std::vector<Kind> found;
    for (const Record& record : records_) {
      if (const auto* each = std::get_if<Kind>(&record)) found.push_back(*each);
    }
    return found;
  }

  /// In the last second.
  PortRates rates(const std::string& node, PortNumber number) const {
    const auto topology = all<TopologyRecord>().back().topology;
    const PortIndex port = *topology->index_of(find_nodes(*topology, node)[0], number);
    const auto sweeps = all<Sweep>();
    return rates_between(sweeps.rbegin()[1].samples[port], sweeps.back().samples[port],
                         port_scale(*topology, port));
  }

 private:
  std::vector<Record> records_;
};

std::size_t longest_route(const Topology& topology) {
  const Fabric fabric{topology};
  std::size_t longest = 0;
  for (const Node& node : fabric.topology().nodes()) {
    EXPECT_LE(node.ports.size(), node.port_count) << node.description;
    if (node.kind != NodeKind::kAdapter) continue;
    std::vector<PortIndex> hops;
    EXPECT_TRUE(fabric.trace(fabric.local(), node.ports[0].lid, &hops)) << node.description;
    longest = std::max(longest, hops.size());
  }
  return longest;
}

TEST(Dragonfly, JoinsAnyTwoHostsByOneGlobalLink) {
  EXPECT_EQ(longest_route(make_dragonfly(72, 8)), 5);
  EXPECT_EQ(longest_route(make_dragonfly(8, 8)), 3);
  EXPECT_EQ(longest_route(make_dragonfly_plus(144, 12)), 5);
  // Nine groups of four switches: 72 hosts' links, 54 local ones and 36 global ones.
  EXPECT_EQ(make_dragonfly(72, 8).port_count(), 2 * (72 + 54 + 36));
  EXPECT_THROW(make_dragonfly(73, 8), Failure);
  EXPECT_THROW(make_dragonfly(8, 6), Failure);
  EXPECT_THROW(make_dragonfly_plus(0, 8), Failure);
}

TEST(FatTree, GivesOversubscribedLeavesFewerUplinks) {
  EXPECT_EQ(make_fat_tree(48, 12, 3).port_count(), 2 * (48 + 8 * 2));
  EXPECT_EQ(longest_route(make_fat_tree(180, 12, 2)), 6);
  EXPECT_THROW(make_fat_tree(48, 12, 4), Failure);
}

TEST(AdaptiveRouting, ClearsACollisionOfTheTablesAndAvoidsADeadLink) {
  // The tables send both by leaf01's first uplink.
  const std::string collision = R"(flow = [{from="n001", to="n005", demand=0.8},
                                           {from="n002", to="n009", demand=0.8}]
  )";
  const Topology topology = make_fat_tree(32, 8);
  EXPECT_THAT(*Played(topology, collision).rates("n001", 1).utilization, DoubleNear(0.495, 1e-3));
  const Played spread{topology, collision, true};
  EXPECT_THAT(*spread.rates("n001", 1).utilization, DoubleNear(0.8, 1e-3));
  for (PortNumber uplink = 5; uplink <= 8; ++uplink) {
    EXPECT_THAT(*spread.rates("leaf01", uplink).utilization, DoubleNear(0.4, 0.11));
  }
  const Played broken{topology,
                      collision + R"(fault = [{kind="link-down", node="leaf01", port=5}])", true};
  double carried = 0;
  for (PortNumber uplink = 6; uplink <= 8; ++uplink) {
    carried += *broken.rates("leaf01", uplink).utilization;
  }
  EXPECT_THAT(carried, DoubleNear(1.6, 1e-3));
}

TEST(SlowReceiver, MakesItsSwitchPortWaitWithoutBeingFull) {
  const Played played{make_fat_tree(8, 4), R"(flow = [{from="n008", to="n001", demand=0.8}]
    fault = [{kind="slow-receiver", node="n001", share=0.2}])"};
  EXPECT_THAT(*played.rates("leaf01", 1).utilization, DoubleNear(0.198, 1e-3));
  EXPECT_THAT(*played.rates("leaf01", 1).stall, DoubleNear(0.602, 1e-3));
  EXPECT_THAT(*played.rates("n008", 1).stall, DoubleNear(0.602, 1e-3));
}

TEST(Bursts, MakeBusyPortsWaitAndCostNothing) {
  const Played played{make_fat_tree(8, 4), R"(flow = [{from="n008", to="n001", demand=0.5}]
    fault = [{kind="bursts", share=0.05}])"};
  EXPECT_THAT(*played.rates("n008", 1).utilization, DoubleNear(0.5, 1e-6));
  EXPECT_THAT(*played.rates("n008", 1).stall, testing::AllOf(testing::Gt(0), testing::Le(0.1)));
  EXPECT_EQ(played.rates("n002", 1).stall, 0);
}

TEST(Storage, IsOnTheWireAndInLustresCountersButNotInMpis) {
  const Played played{make_fat_tree(8, 4), R"(job = [{id=1, hosts="n[001-002]", pattern="none"}]
    storage = [{job=1, servers="n[007-008]", direction="read", demand=0.2}])"};
  EXPECT_THAT(*played.rates("n007", 1).utilization, DoubleNear(0.2, 1e-6));
  EXPECT_THAT(played.rates("n001", 1).rcv->value, DoubleNear(5e9, 10));
  EXPECT_THAT(played.all<NodeReport>(), testing::IsEmpty());
  const LustreIo io = *played.all<UsageReport>().at(0).lustre;
  EXPECT_THAT(static_cast<double>(io.read_bytes), DoubleNear(10e9, 10));
  EXPECT_EQ(io.written_bytes, 0);
}

TEST(Recorder, AnnouncesTheFabricOnlyWhenItChanges) {
  const Played played{make_fat_tree(8, 4), R"(fault = [
    {kind="link-down", node="leaf02", port=3, at=2}, {kind="errors", node="n002", rate=5, at=4}])",
                      false, 5};
  const auto topologies = played.all<TopologyRecord>();
  ASSERT_EQ(topologies.size(), 2);
  EXPECT_EQ(topologies[1].at, Time{2s});
  EXPECT_EQ(topologies[0].topology->port_count() - topologies[1].topology->port_count(), 2);
  const auto routes = played.all<RoutesRecord>();
  ASSERT_EQ(routes.size(), 2);
  EXPECT_EQ(routes[1].at, Time{3s});
  EXPECT_EQ(played.all<Sweep>().back().samples.at(1).get(Counter::kSymbolErrors), 5);
}

}  // namespace
}  // namespace weft::sim
