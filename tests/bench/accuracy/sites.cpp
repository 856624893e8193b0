#include "tests/bench/accuracy/sites.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/hosts.h"
#include "runtime/failure.h"
#include "tools/sim/fabric_plan.h"

namespace weft::accuracy {
namespace {

/// Those that can reach the subnet manager on every rail.
std::vector<Host> hosts_of(const sim::Fabric& fabric) {
  const Topology& topology = fabric.topology();
  const HostDirectory directory{topology};
  std::vector<Host> hosts;
  for (const auto& [key, host] : directory.all()) {
    const auto is_reached = [&](PortIndex rail) {
      return fabric.reach(fabric.local(), topology.port(rail).lid).has_value();
    };
    if (host.rails.empty() || !std::ranges::all_of(host.rails, is_reached)) continue;
    hosts.push_back({host.name, host.rails});
  }
  std::ranges::stable_sort(
      hosts, {}, [&](const Host& host) { return topology.owner(topology.peer(host.rails[0])); });
  return hosts;
}

Site make_site(std::string name, std::string family, std::vector<std::string> flags,
               const sim::FabricPlan& plan) {
  Site site{std::move(name), std::move(family), std::move(flags), sim::build_fabric(plan)};
  site.hosts = hosts_of(site.fabric);
  constexpr std::size_t kFewestHosts = 64;
  if (site.hosts.size() < kFewestHosts) {
    throw Failure(fmt::format("{} has only {} named hosts", site.name, site.hosts.size()),
                  "check --topologies");
  }
  return site;
}

Site fat_tree(unsigned hosts, unsigned radix, unsigned oversubscription) {
  using std::to_string;
  return make_site(fmt::format("fat-tree-{}-{}:1", hosts, oversubscription), "fat tree",
                   {"--fat-tree", to_string(hosts), "--radix", to_string(radix),
                    "--oversubscription", to_string(oversubscription)},
                   {.fat_tree = hosts, .radix = radix, .oversubscription = oversubscription});
}

}  // namespace

std::vector<Site> make_sites(const std::optional<std::string>& topologies) {
  std::vector<Site> sites;
  sites.push_back(fat_tree(128, 16, 1));
  sites.push_back(fat_tree(192, 24, 2));
  sites.push_back(fat_tree(144, 24, 3));
  // These two have three levels.
  sites.push_back(fat_tree(96, 8, 1));
  sites.push_back(fat_tree(180, 12, 2));
  sites.push_back(make_site("dragonfly-160", "dragonfly", {"--dragonfly", "160", "--radix", "16"},
                            {.dragonfly = 160, .radix = 16}));
  sites.push_back(make_site("dragonfly-plus-144", "dragonfly",
                            {"--dragonfly-plus", "144", "--radix", "12"},
                            {.dragonfly_plus = 144, .radix = 12}));
  if (!topologies) return sites;
  for (const char* file : {"avakas.ports", "plafrim.ports", "plafrim2-subnet0.ports",
                           "stage-qdr-fdr10.topo", "dgx-ndr-rails.topo"}) {
    const std::string path = *topologies + "/" + file;
    sites.push_back(make_site(file, "real", {"--topology", path}, {.topology_file = path}));
  }
  return sites;
}

std::string name_of(const Topology& topology, PortId port) {
  const PortIndex index = topology.index_of(port).value();
  return fmt::format("{}/{}>{}", display_name(topology.node_of(index)), port.port,
                     display_name(topology.node_of(topology.peer(index))));
}

}  // namespace weft::accuracy
