#include "tools/sim/fabric_plan.h"

#include "formats/format_error.h"
#include "formats/ibnetdiscover.h"
#include "runtime/failure.h"
#include "runtime/files.h"
#include "runtime/log.h"
#include "tools/sim/dragonfly.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/fault_keys.h"

namespace weft::sim {
namespace {

formats::TopologyFile load(const FabricPlan& plan) {
  if (plan.fat_tree) return {make_fat_tree(*plan.fat_tree, plan.radix, plan.oversubscription)};
  if (plan.dragonfly) return {make_dragonfly(*plan.dragonfly, plan.radix)};
  if (plan.dragonfly_plus) return {make_dragonfly_plus(*plan.dragonfly_plus, plan.radix)};
  const std::string& path = plan.topology_file.value();
  try {
    auto file = formats::read_ibnetdiscover(read_input(path, "--topology"));
    for (const std::string& warning : file.warnings) log::warning("{}: {}", path, warning);
    return file;
  } catch (const formats::FormatError& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

Guid port_of_host(const Topology& topology, const std::string& name) {
  const Node& node = topology.nodes()[find_nodes(topology, name).front()];
  if (node.kind != NodeKind::kAdapter || node.ports.empty()) {
    throw Failure(name + " is not a cabled adapter", "give --from a host");
  }
  return node.ports.front().guid;
}

}  // namespace

Fabric build_fabric(const FabricPlan& plan) {
  const formats::TopologyFile file = load(plan);
  Fabric fabric{file.topology,
                plan.origin ? port_of_host(file.topology, *plan.origin) : file.origin};
  fabric.route_adaptively(plan.adaptive_routing);
  return fabric;
}

std::string read_input(const std::string& path, const std::string& flag) try {
  return read_file(path);
} catch (const std::system_error& error) {
  throw Failure(error.what(), "check the path after " + flag);
}

}  // namespace weft::sim
