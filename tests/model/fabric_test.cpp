#include <gmock/gmock.h>

#include <map>

#include "model/fabric_view.h"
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

TEST(Hosts, AreFoundInEveryCommonSpelling) {
  for (const char* description :
       {"gpu-07", "gpu-07 HCA-1", "gpu-07 qib0", "gpu-07:mlx5_3", "gpu-07_mlx4_0", "gpu-07-HCA-2",
        "gpu-07/mlx5_bond_0", "mlx5_0 gpu-07", "gpu-07 ConnectX-6"}) {
    EXPECT_EQ(host_of({.description = description}), "gpu-07") << description;
  }
  for (const char* description :
       {"", "HCA-1", "mlx5_0", "(none) HCA-1", "QLogic Infiniband HCA", "MT25218 InfiniHostEx"}) {
    EXPECT_EQ(host_of({.description = description}), std::nullopt) << description;
  }
}

TEST(Hosts, TakeALabelOverTheMapOverThePattern) {
  const Node node{.guid = kA, .description = "ib-n7 port 1"};
  Naming naming{.pattern = host_pattern("^ib-(\\w+)")};
  EXPECT_EQ(host_of(node, naming), "n7");
  naming.name_map[kA] = "n8 HCA-1";
  EXPECT_EQ(host_of(node, naming), "n8");
  naming.labels[kA].host = "n9";
  EXPECT_EQ(host_of(node, naming), "n9");
  EXPECT_EQ(display_name(node, naming), "n8 HCA-1");
  EXPECT_THROW(host_pattern("no group"), std::invalid_argument);
}

/// Switches named by upper-case letters and adapters by lower-case ones, cabled in these pairs.
FabricLayout cabled(std::string_view pairs) {
  std::map<char, Node> nodes;
  for (; !pairs.empty(); pairs.remove_prefix(std::min<std::size_t>(3, pairs.size()))) {
    const auto next_port = [&](char name) {
      return PortId{{std::uint64_t(name)}, static_cast<PortNumber>(nodes[name].ports.size() + 1)};
    };
    const std::array ends{next_port(pairs[0]), next_port(pairs[1])};
    for (const int end : {0, 1}) {
      Node& node = nodes[pairs[end]];
      node.guid = ends[end].guid;
      node.kind = pairs[end] < 'a' ? NodeKind::kSwitch : NodeKind::kAdapter;
      node.ports.push_back({.number = ends[end].port, .peer = ends[1 - end]});
    }
  }
  std::vector<Node> list;
  list.reserve(nodes.size());
  for (const auto& [name, node] : nodes) list.push_back(node);
  return FabricLayout{std::make_shared<const Topology>(list)};
}

/// Of the switches, in alphabetical order.
std::string tiers(std::string_view pairs) {
  std::string digits;
  for (const Tier tier : cabled(pairs).tiers) digits += tier == 0 ? "" : std::to_string(tier);
  return digits;
}

TEST(Tiers, HoldWhenHostsAreOffOrSitOnASpine) {
  EXPECT_EQ(tiers("Aa Bb AX AY BX BY CX CY"), "11122") << "C is a leaf without hosts";
  EXPECT_EQ(tiers("Aa Ab Ac Bd Be Bf AX BX Xg"), "112") << "X is a spine with a storage host";
  EXPECT_EQ(tiers("Aa Bb AM BN MZ NZ"), "11223");
  EXPECT_EQ(tiers("Aa Bb AM BN CO MZ NZ OZ"), "1112223") << "C and O are a pod without hosts";
  EXPECT_EQ(tiers("Aa Bb Cc AB BC CA"), "111") << "a ring";
  EXPECT_EQ(tiers("AB"), "12") << "no hosts at all";
}

TEST(Chassis, GroupsChipsThatShareASystemGuid) {
  auto nodes = two_switch_nodes();
  EXPECT_THAT(FabricLayout{two_switches()}.chassis, testing::IsEmpty());
  for (Node& node : nodes) node.system_guid = {0x99};
  nodes[0].description = "MF0;core1:MCS8500/L01/U1";
  nodes[1].description = "MF0;core1:MCS8500/L02/U1";
  const FabricLayout layout{std::make_shared<const Topology>(nodes)};
  ASSERT_EQ(layout.chassis.size(), 1);
  EXPECT_EQ(layout.chassis[0].name, "MF0;core1:MCS8500");
  EXPECT_EQ(layout.chassis[0].chips.size(), 2);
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

}  // namespace
}  // namespace weft
