#include "analysis/attribution.h"

#include <map>

#include "tests/properties/draws.h"

namespace weft::analysis {
namespace {

/// Leaves and spines of any number, with random routes up, and random traffic of some jobs.
struct Site {
  explicit Site(Draws& draw)
      : leaves(draw.between(1, 5)), spines(draw.between(1, 4)), per_leaf(draw.between(2, 4)) {
    cable();
    route(draw);
    for (int left = draw.between(1, 5); left > 0; --left) add_job(draw);
  }

  int hosts() const { return leaves * per_leaf; }
  static Guid guid(int node) { return {std::uint64_t(node) + 1}; }

  /// Hosts come first, then leaves, then spines. A node's LID is its GUID.
  void cable() {
    std::vector<Node> nodes;
    nodes.reserve(hosts() + leaves + spines);
    for (int node = 0; node < hosts() + leaves + spines; ++node) {
      nodes.push_back({.guid = guid(node),
                       .kind = node < hosts() ? NodeKind::kAdapter : NodeKind::kSwitch,
                       .description = "n" + std::to_string(node) + " mlx5_0",
                       .port_count = 8});
    }
    const auto plug = [&](int node, int port, int peer, int peer_port) {
      nodes[node].ports.push_back({.number = PortNumber(port),
                                   .guid = guid(node),
                                   .lid = Lid(node + 1),
                                   .rate = {4, LinkSpeed::kEdr},
                                   .peer = {guid(peer), PortNumber(peer_port)}});
    };
    const auto link = [&](int a, int a_port, int b, int b_port) {
      plug(a, a_port, b, b_port);
      plug(b, b_port, a, a_port);
    };
    for (int host = 0; host < hosts(); ++host)
      link(host, 1, hosts() + host / per_leaf, host % per_leaf + 1);
    for (int leaf = 0; leaf < leaves; ++leaf) {
      for (int spine = 0; spine < spines; ++spine)
        link(hosts() + leaf, per_leaf + spine + 1, hosts() + leaves + spine, leaf + 1);
    }
    layout.emplace(std::make_shared<const Topology>(nodes));
  }

  void route(Draws& draw) {
    for (int at = 0; at < leaves + spines; ++at) {
      ForwardingTable table{guid(hosts() + at), {kNoRoute}};
      for (int host = 0; host < hosts(); ++host) {
        const int leaf = host / per_leaf;
        const int from_leaf = at == leaf ? host % per_leaf + 1 : per_leaf + draw.between(1, spines);
        table.ports.push_back(PortNumber(at < leaves ? from_leaf : leaf + 1));
      }
      routes[table.switch_guid] = std::make_shared<const ForwardingTable>(table);
    }
  }

  /// Also follows each flow hop by hop, which the attribution does not.
  void add_job(Draws& draw) {
    const Topology& topology = *layout->topology;
    JobFlows job{.job = {.id = std::to_string(jobs.size())}};
    for (int host = 0; host < hosts(); ++host) job.hosts.push_back("n" + std::to_string(host));
    for (int left = draw.between(0, 12); left > 0; --left) {
      const int from = draw.between(0, hosts() - 1);
      const int to = (from + draw.between(1, hosts() - 1)) % hosts();
      const double bytes = draw.between(1, 1'000'000);
      job.flows.push_back({std::uint32_t(from), std::uint32_t(to), {bytes, bytes}});
      std::vector<PortIndex> hops;
      const auto rail = [&](int host) { return topology.index_of({guid(host), 1}).value(); };
      EXPECT_EQ(RouteTracer(topology, routes).trace(rail(from), rail(to), hops),
                TraceOutcome::kDelivered);
      for (const PortIndex hop : hops) sent[hop][job.job.id] += bytes;
    }
    jobs.push_back(job);
  }

  int leaves;
  int spines;
  int per_leaf;
  std::optional<FabricLayout> layout;
  Routes routes;
  std::vector<JobFlows> jobs;
  std::map<PortIndex, std::map<std::string, double>> sent;  ///< By port and job.
};

TEST(AttributionProperty, EachPortHasExactlyTheJobsRoutedOverItAndTheRestIsUnexplained) {
  for_all_seeds([](Draws& draw) {
    Site site{draw};
    std::vector<double> foreign(site.layout->topology->port_count());
    for (double& bytes : foreign) bytes = draw.one_in(2) ? 0 : draw.between(1, 1'000'000);
    std::vector<double> counted = foreign;
    for (const auto& [port, by_job] : site.sent) {
      for (const auto& [job, bytes] : by_job) counted[port] += bytes;
    }
    const Attribution found = attribute(*site.layout, site.routes, site.jobs, counted);
    for (PortIndex port = 0; port < counted.size(); ++port) {
      const PortUse& use = found.ports[port];
      ASSERT_EQ(use.jobs.size(), site.sent[port].size());
      for (const JobLoad& load : use.jobs) {
        const double bytes = site.sent[port].at(found.jobs[load.job].id);
        EXPECT_NEAR(load.bytes, bytes, bytes * 1e-5);
        EXPECT_NEAR(load.share.value(), bytes / counted[port], 1e-5);
      }
      if (counted[port] == 0) continue;
      EXPECT_NEAR(use.unexplained.value(), foreign[port] / counted[port], 1e-5);
    }
  });
}

TEST(AttributionProperty, SharesMakeAWholeOrAreUnknownWhateverWasCounted) {
  for_all_seeds([](Draws& draw) {
    const Site site{draw};
    std::vector<double> counted(site.layout->topology->port_count());
    for (double& bytes : counted) bytes = double(draw.wide() >> 36);
    for (const PortUse& use : attribute(*site.layout, site.routes, site.jobs, counted).ports) {
      double whole = use.unexplained.value_or(0);
      for (const JobLoad& load : use.jobs) {
        EXPECT_EQ(load.share.has_value(), use.unexplained.has_value());
        whole += load.share.value_or(0);
      }
      EXPECT_GE(use.unexplained.value_or(0), 0);
      EXPECT_NEAR(whole, use.unexplained ? 1 : 0, 1e-9);
      EXPECT_TRUE(std::ranges::is_sorted(use.jobs, std::greater{}, &JobLoad::bytes));
    }
  });
}

}  // namespace
}  // namespace weft::analysis
