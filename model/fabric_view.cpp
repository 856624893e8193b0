#include "model/fabric_view.h"

#include <fmt/core.h>

namespace weft {
namespace {

std::string digest(const Topology& topology) {
  std::uint64_t hash = 0;
  const auto mix = [&hash](auto... values) {
    constexpr std::uint64_t kOddConstant = 0x9e3779b97f4a7c15;
    ((hash = (hash ^ hash >> 29 ^ static_cast<std::uint64_t>(values)) * kOddConstant), ...);
  };
  for (const Node& node : topology.nodes()) {
    mix(node.guid.value, node.kind, node.port_count, std::hash<std::string>{}(node.description));
    for (const Port& port : node.ports) {
      mix(port.number, port.lid, port.rate.lanes, port.rate.speed, port.peer.guid.value,
          port.peer.port);
    }
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

FabricLayout::FabricLayout(std::shared_ptr<const Topology> discovered)
    : topology(std::move(discovered)), version(digest(*topology)), hosts(*topology) {
  for (PortIndex port = 0; port < topology->port_count(); ++port) {
    scales.push_back(port_scale(*topology, port));
    if (port < topology->peer(port)) links.push_back(port);
  }
}

SweepSummary summarize(const Sweep& sweep) {
  return {sweep.started, sweep.duration, static_cast<std::uint32_t>(sweep.samples.size()),
          sweep.failed};
}

}  // namespace weft
