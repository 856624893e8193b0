#include "tests/bench/history/noisy_fabric.h"

#include "model/rates.h"
#include "tools/sim/fat_tree.h"
#include "tools/sim/routing.h"

namespace weft::bench {
namespace {

constexpr double kBusyShare = 0.4;
constexpr double kVariation = 0.05;
constexpr double kBytesPerPacket = 3000;
/// Of the time that a port spends sending.
constexpr double kWaitShare = 0.01;
/// As fast as weft-collector reads them.
constexpr PortIndex kPortsPerMillisecond = 330;

Topology with_addresses(const Topology& tree) {
  std::vector nodes(tree.nodes().begin(), tree.nodes().end());
  Lid lid = 0;
  for (Node& node : nodes) {
    ++lid;
    for (Port& port : node.ports) port.lid = lid;
  }
  return Topology{std::move(nodes)};
}

}  // namespace

NoisyFabric::NoisyFabric(unsigned hosts, unsigned radix)
    : topology_(std::make_shared<const Topology>(with_addresses(sim::make_fat_tree(hosts, radix)))),
      load_(topology_->port_count()),
      sweep_{.fabric = kFabric,
             .duration = Milliseconds{topology_->port_count() / kPortsPerMillisecond + 3},
             .interval = std::chrono::seconds{1}} {
  for (PortIndex port = 0; port < load_.size(); ++port) {
    const PortIndex peer = topology_->peer(port);
    if (port < peer && noise() < 2 * kBusyShare - 1) {
      for (const PortIndex end : {port, peer}) load_[end] = 0.5 + 0.3 * noise();
    }
    // As after some weeks of use.
    PortSample& sample =
        sweep_.samples.emplace_back(PortSample{topology_->id(port), {}, kReadCounters});
    for (const Counter counter : kTrafficCounters) {
      sample.values[std::size_t(counter)] = random_() >> (scale(counter) > 1 ? 14 : 24);
    }
  }
}

std::vector<Record> NoisyFabric::structure(Time at) const {
  RoutesRecord routes{kFabric, at};
  for (const auto& [guid, table] : sim::route_shortest_paths(*topology_))
    routes.tables.push_back(table);
  return {TopologyRecord{kFabric, at, topology_}, std::move(routes)};
}

const Sweep& NoisyFabric::next_sweep(Time started) {
  sweep_.started = started;
  for (PortIndex port = 0; port < load_.size(); ++port) {
    PortSample& near = sweep_.samples[port];
    PortSample& far = sweep_.samples[topology_->peer(port)];
    near.at = started + Milliseconds{port / kPortsPerMillisecond + random_() % 3};
    if (load_[port] == 0) continue;
    const PortScale link = port_scale(*topology_, port);
    const double bytes = load_[port] * link.capacity.value().value;
    const auto about = [&](double usual) {
      return static_cast<std::uint64_t>(usual * (1 + kVariation * noise()));
    };
    const auto send = [&](Counter xmit, Counter rcv, std::uint64_t count) {
      near.values[std::size_t(xmit)] += count;
      far.values[std::size_t(rcv)] += count;
    };
    send(Counter::kXmitData, Counter::kRcvData, about(bytes / 4));
    send(Counter::kXmitPackets, Counter::kRcvPackets, about(bytes / kBytesPerPacket));
    near.values[std::size_t(Counter::kXmitWait)] += about(bytes * kWaitShare / link.wait.bytes);
  }
  return sweep_;
}

}  // namespace weft::bench
