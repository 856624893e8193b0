#include <fmt/format.h>

#include <algorithm>

#include "web/metrics/readout.h"

namespace weft::web {
namespace {

constexpr Milliseconds kLongestUnread = std::chrono::minutes{5};
constexpr CounterMask kTrafficCounters =
    mask_of(Counter::kXmitData) | mask_of(Counter::kRcvData) | mask_of(Counter::kXmitWait);

struct ReadPort {
  SeriesSink::LabelSet labels;
  const PortSample* sample;
  const PortRates* rates;  ///< Null once sweeps are overdue.
  const PortScale* scale;
};

/// Writes weft_port_info for the chosen ports, and returns those of them that have been read.
std::vector<ReadPort> introduce_ports(const Readout& readout, PortChoice choice, SeriesSink& out) {
  std::vector<ReadPort> ports;
  out.gauges("weft_port_info", "Names both ends of a link that is up.");
  for (const FabricReadout& fabric : readout.fabrics) {
    const FabricView& view = fabric.view;
    const Topology& topology = view.topology();
    const bool stale = view.is_stale(readout.at);
    for (PortIndex index = 0; index < topology.port_count(); ++index) {
      const Node& node = topology.node_of(index);
      if (!includes(choice, node.kind)) continue;
      const Port& port = topology.port(index);
      const std::string guid = to_string(node.guid);
      const std::string number = std::to_string(port.number);
      out.add(out.labels({{"fabric", view.name},
                          {"guid", guid},
                          {"port", number},
                          {"node", view.layout->name_of(index)},
                          {"kind", to_string(node.kind)},
                          {"peer_guid", to_string(port.peer.guid)},
                          {"peer_port", std::to_string(port.peer.port)},
                          {"peer_node", view.layout->name_of(topology.peer(index))}}),
              1);
      if (const PortSample* sample = recent_sample(view, index, readout.at)) {
        ports.push_back({out.labels({{"fabric", view.name}, {"guid", guid}, {"port", number}}),
                         sample, stale ? nullptr : &(*view.ports)[index].rates,
                         &view.layout->scales[index]});
      }
    }
  }
  return ports;
}

}  // namespace

const PortSample* recent_sample(const FabricView& view, PortIndex port, Time now) {
  const auto& sample = (*view.ports)[port].last;
  const Milliseconds interval = view.last_sweep ? view.last_sweep->interval : Milliseconds{};
  return sample && now - sample->at <= std::max(kLongestUnread, 3 * interval) ? &*sample : nullptr;
}

void write_port_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out) {
  if (choice.detail == MetricDetail::kSummary) return;
  const std::vector<ReadPort> ports = introduce_ports(readout, choice.ports, out);

  out.gauges("weft_port_capacity_bytes_per_second", "What the link carries in each direction.");
  for (const ReadPort& port : ports) {
    if (port.scale->capacity) out.add(port.labels, port.scale->capacity->value);
  }
  out.gauges("weft_port_utilization_ratio", "Bytes sent, as a fraction of capacity.");
  for (const ReadPort& port : ports) {
    if (port.rates != nullptr) out.add(port.labels, port.rates->utilization);
  }
  out.gauges("weft_port_stall_ratio", "Bytes lost to waiting, as a fraction of capacity.");
  for (const ReadPort& port : ports) {
    if (port.rates != nullptr) out.add(port.labels, port.rates->stall);
  }
  for (const Counter counter : kCounters) {
    if (choice.detail != MetricDetail::kFull && (mask_of(counter) & kTrafficCounters) == 0)
      continue;
    out.counters(fmt::format("weft_port_{}_total", to_string(counter)),
                 "As read from the device; absent while it is stuck at its maximum.");
    for (const ReadPort& port : ports) {
      const auto value = port.sample->get(counter);
      if (value && !port.sample->is_saturated(counter))
        out.add(port.labels, double(*value) * double(scale(counter)));
    }
  }
}

}  // namespace weft::web
