#include <gtest/gtest.h>

#include <map>
#include <random>

#include "analysis/traffic/paths.h"

namespace weft::analysis {
namespace {

constexpr unsigned kLeaves = 72;
constexpr unsigned kLeavesInPod = 12;
constexpr unsigned kPods = kLeaves / kLeavesInPod;

Guid host(unsigned number) { return {0x1000U + number}; }
Guid leaf(unsigned number) { return {0x100U + number}; }
Guid spine(unsigned pod, unsigned side) { return {0x200U + 2 * pod + side}; }
Guid core(unsigned side) { return {0x300U + side}; }
Lid lid_of(unsigned number) { return Lid(host(number).value); }

/// Three levels, two hosts to a leaf, and two ways up from each leaf: wide enough for several
/// blocks of destinations. Traffic for an even host keeps to side 0.
class MeshWalkTest : public testing::Test {
 protected:
  MeshWalkTest() {
    for (unsigned number = 0; number < 2 * kLeaves; ++number)
      cable(host(number), 1, leaf(number / 2), 1 + number % 2);
    for (unsigned side = 0; side < 2; ++side) {
      for (unsigned at = 0; at < kLeaves; ++at)
        cable(leaf(at), 3 + side, spine(at / kLeavesInPod, side), 1 + at % kLeavesInPod);
      for (unsigned pod = 0; pod < kPods; ++pod)
        cable(spine(pod, side), 1 + kLeavesInPod, core(side), 1 + pod);
    }
    std::vector<Node> list;
    list.reserve(nodes_.size());
    for (const auto& [guid, node] : nodes_) list.push_back(node);
    topology_ = std::make_shared<const Topology>(list);

    std::minstd_rand random{1};
    const auto amount = [&] { return 1 + static_cast<double>(random() % 100); };
    for (unsigned number = 0; number < 2 * kLeaves; ++number) {
      if (number % 7 != 0)
        mesh_.senders.push_back({*topology_->index_of({host(number), 1}), amount()});
      if (number % 5 != 0)
        mesh_.receivers.push_back({*topology_->index_of({host(number), 1}), amount() / 1e4});
    }
    for (PortIndex port = 0; port < topology_->port_count(); ++port) sent_.push_back(amount());
  }

  Routes routes() const {
    std::map<Guid, std::vector<PortNumber>> tables;
    for (unsigned number = 0; number < 2 * kLeaves; ++number) {
      const auto enter = [&](Guid at, unsigned exit) {
        tables[at].resize(lid_of(2 * kLeaves), kNoRoute);
        tables[at][lid_of(number)] = PortNumber(exit);
      };
      const unsigned side = number % 2;
      const unsigned last = number / 2;
      for (unsigned at = 0; at < kLeaves; ++at) enter(leaf(at), (at == last ? 1 : 3) + side);
      for (unsigned pod = 0; pod < kPods; ++pod)
        enter(spine(pod, side),
              1 + (pod == last / kLeavesInPod ? last % kLeavesInPod : kLeavesInPod));
      enter(core(side), 1 + last / kLeavesInPod);
    }
    Routes made;
    for (const auto& [guid, ports] : tables)
      made[guid] = std::make_shared<const ForwardingTable>(ForwardingTable{guid, ports});
    return made;
  }

  void expect_mesh_like_its_pairs(SwitchGraph& graph, Paths paths, bool all_arrives = true) {
    Traffic pairs;
    for (const auto& [from, amount] : mesh_.senders) {
      for (const auto& [to, fraction] : mesh_.receivers) {
        if (from != to) pairs.flows.push_back({from, to, amount * fraction});
      }
    }
    const auto between_switches = [&](PortIndex port) { return graph.joins_switches(port); };
    SparseSums merged{sent_.size()};
    SparseSums listed{sent_.size()};
    Turns merged_turns{graph, between_switches};
    Turns listed_turns{graph, between_switches};
    paths.lay({.meshes = {mesh_}}, merged, &merged_turns);
    paths.lay(pairs, listed, &listed_turns);
    for (PortIndex port = 0; port < sent_.size(); ++port) {
      // A mesh leaves out what a host would send to itself only at the last hop, and evenly.
      if (!all_arrives && graph.beyond(port) == kNoSwitch) continue;
      ASSERT_NEAR(merged[port], listed[port], 1e-6) << to_string(topology_->id(port));
      if (!between_switches(port)) continue;
      for (const PortIndex exit : graph.ports(graph.beyond(port))) {
        const double expected = listed_turns.amount(port, exit);
        ASSERT_NEAR(merged_turns.amount(port, exit), expected, expected / 40)
            << to_string(topology_->id(port));
      }
    }
    EXPECT_GT(merged[*topology_->index_of({core(0), 1})], 0);
  }

  std::shared_ptr<const Topology> topology_;
  std::vector<double> sent_;

 private:
  void cable(Guid a, unsigned a_port, Guid b, unsigned b_port) {
    const PortId one{a, PortNumber(a_port)};
    const PortId other{b, PortNumber(b_port)};
    for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
      Node& node = nodes_[near.guid];
      node.guid = near.guid;
      node.kind = near.guid >= host(0) ? NodeKind::kAdapter : NodeKind::kSwitch;
      node.port_count = 1 + kLeavesInPod;
      node.ports.push_back({near.port, near.guid, Lid(near.guid.value), 0, {}, far});
    }
  }

  std::map<Guid, Node> nodes_;
  Mesh mesh_;
};

TEST_F(MeshWalkTest, FollowsTheTablesAsPairsDo) {
  SwitchGraph graph{topology_};
  const Routes tables = routes();
  expect_mesh_like_its_pairs(graph, {graph, tables});
}

TEST_F(MeshWalkTest, StopsWhereATableIsUnknown) {
  SwitchGraph graph{topology_};
  Routes tables = routes();
  tables.erase(spine(2, 1));
  expect_mesh_like_its_pairs(graph, {graph, tables}, false);
}

TEST_F(MeshWalkTest, SpreadsOverShortestPathsAsPairsDo) {
  SwitchGraph graph{topology_};
  expect_mesh_like_its_pairs(graph, {graph, sent_});
}

}  // namespace
}  // namespace weft::analysis
