#include "tools/sim/recorder.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace weft::sim {
namespace {

/// By NodeIndex: whether discovery from the clients' host would come to it.
std::vector<bool> reachable_nodes(const Fabric& fabric) {
  const Topology& topology = fabric.topology();
  std::vector<bool> reached(topology.nodes().size());
  std::vector<NodeIndex> queue{fabric.local().node};
  reached[queue.front()] = true;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    const Node& node = fabric.node(queue[next]);
    if (next > 0 && node.kind != NodeKind::kSwitch) continue;
    for (PortIndex i = 0; i < node.ports.size(); ++i) {
      const PortIndex port = topology.first_port(queue[next]) + i;
      const NodeIndex far = topology.owner(topology.peer(port));
      if (fabric.link(port).state == PortState::kDown || reached[far]) continue;
      reached[far] = true;
      queue.push_back(far);
    }
  }
  return reached;
}

/// Appends the fabric's index of each of its ports to `ports`.
Topology discover(const Fabric& fabric, std::vector<PortIndex>& ports) {
  const Topology& topology = fabric.topology();
  const std::vector<bool> reached = reachable_nodes(fabric);
  std::vector<Node> nodes;
  for (NodeIndex index = 0; index < reached.size(); ++index) {
    if (!reached[index]) continue;
    Node& node = nodes.emplace_back(fabric.node(index));
    node.tick = fabric.chip(index).tick;
    PortIndex next = topology.first_port(index);
    for (Port port : std::exchange(node.ports, {})) {
      const PortIndex own = next++;
      const Link& link = fabric.link(own);
      if (link.state == PortState::kDown || !reached[topology.owner(topology.peer(own))]) continue;
      port.possible = std::exchange(port.rate, link.rate);
      node.ports.push_back(port);
      ports.push_back(own);
    }
  }
  return Topology{std::move(nodes)};
}

ForwardingTable read_table(const Fabric& fabric, NodeIndex node) {
  ForwardingTable table{fabric.node(node).guid, std::vector<PortNumber>(fabric.table_size(node))};
  for (std::size_t lid = 0; lid < table.ports.size(); ++lid) {
    table.ports[lid] = fabric.exit_for(node, static_cast<Lid>(lid));
  }
  return table;
}

}  // namespace

Recorder::Recorder(Fabric fabric, Scenario scenario, Recording recording)
    : recording_(std::move(recording)),
      fabric_(std::move(fabric)),
      traffic_(fabric_, std::move(scenario)),
      counters_(fabric_, traffic_),
      faults_(fabric_, traffic_, counters_, recording_.manager_delay),
      jobs_(traffic_, recording_.start),
      tables_(fabric_.topology().nodes().size()) {
  faults_.on_change = [this] { may_have_changed_ = true; };
}

std::vector<Record> Recorder::next_sweep() {
  std::vector<Record> records;
  for (; next_step_ <= next_sweep_; next_step_ += kStep) {
    faults_.advance_to(next_step_);
    std::ranges::move(jobs_.advance_to(next_step_), std::back_inserter(records));
  }
  const Time at = recording_.start + std::chrono::floor<Milliseconds>(next_sweep_);
  next_sweep_ += recording_.interval;
  if (std::exchange(may_have_changed_, false)) announce_changes(at, records);
  records.emplace_back(sweep(at));
  return records;
}

void Recorder::announce_changes(Time at, std::vector<Record>& records) {
  ports_.clear();
  auto topology = std::make_shared<const Topology>(discover(fabric_, ports_));
  std::optional<SubnetManager> manager;
  if (const Port* port = fabric_.addressed_port(fabric_.manager())) {
    manager = SubnetManager{port->guid, port->lid};
  }
  if (!topology_ || *topology != *topology_ || manager != manager_) {
    topology_ = std::move(topology);
    manager_ = manager;
    records.emplace_back(TopologyRecord{recording_.fabric, at, topology_, manager_});
  }
  RoutesRecord routes{.fabric = recording_.fabric, .at = at};
  for (NodeIndex node = 0; node < tables_.size(); ++node) {
    if (fabric_.table_size(node) == 0 || !topology_->find(fabric_.node(node).guid)) continue;
    ForwardingTable table = read_table(fabric_, node);
    if (tables_[node] && *tables_[node] == table) continue;
    tables_[node] = std::make_shared<const ForwardingTable>(std::move(table));
    routes.tables.push_back(tables_[node]);
  }
  if (!routes.tables.empty()) records.emplace_back(std::move(routes));
}

Sweep Recorder::sweep(Time at) const {
  const Topology& topology = fabric_.topology();
  Sweep sweep{.fabric = recording_.fabric,
              .started = at,
              .interval = std::chrono::floor<Milliseconds>(recording_.interval)};
  sweep.samples.reserve(ports_.size());
  for (const PortIndex port : ports_) {
    const DeviceConditions& device = fabric_.device(topology.owner(port));
    if (device.silent.performance) {
      ++sweep.failed;
      continue;
    }
    PortSample& sample = sweep.samples.emplace_back(
        PortSample{.port = topology.id(port),
                   .at = at,
                   .known = kAllCounters,
                   .values = counters_.read(port, CounterSet::kExtended)});
    if (device.lacks_wait) {
      sample.known &= ~mask_of(Counter::kXmitWait);
      sample.values[std::size_t(Counter::kXmitWait)] = 0;
    }
  }
  return sweep;
}

}  // namespace weft::sim
