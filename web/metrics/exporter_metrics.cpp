#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "web/metrics/readout.h"

namespace weft::web {
namespace {

/// By Counter.
constexpr std::array<std::string_view, kCounterCount> kNames{"transmit_data_bytes",
                                                             "receive_data_bytes",
                                                             "transmit_packets",
                                                             "receive_packets",
                                                             "transmit_wait",
                                                             "symbol_error",
                                                             "link_error_recovery",
                                                             "link_downed",
                                                             "receive_errors",
                                                             "receive_remote_physical_errors",
                                                             "receive_switch_relay_errors",
                                                             "transmit_discards",
                                                             "transmit_constraint_errors",
                                                             "receive_constraint_errors",
                                                             "local_link_integrity_errors",
                                                             "excessive_buffer_overrun_errors",
                                                             "vl15_dropped",
                                                             "qp1_dropped",
                                                             "unicast_transmit_packets",
                                                             "unicast_receive_packets",
                                                             "multicast_transmit_packets",
                                                             "multicast_receive_packets"};

/// The signalling rate over the data rate. The exporter takes the two as equal from HDR on.
double encoding_overhead(LinkSpeed speed) {
  if (speed <= LinkSpeed::kQdr) return 10.0 / 8;
  return speed <= LinkSpeed::kEdr ? 66.0 / 64 : 1;
}

/// The exporter reads `ibnetdiscover --ports`, which knows an adapter by its port's GUID.
Guid guid_of(const Topology& topology, PortIndex port) {
  const Guid own = topology.port(port).guid;
  return own == Guid{} ? topology.node_of(port).guid : own;
}

std::string_view type_of(NodeKind kind) {
  if (kind == NodeKind::kRouter) return "RT";
  return kind == NodeKind::kSwitch ? "SW" : "CA";
}

/// What the exporter queries in one go: a switch, or one port of an adapter.
struct Device {
  const FabricView* view;
  std::vector<PortIndex> ports;
  std::string guid;
  bool stale = false;
  bool unanswered = false;  ///< By some port, in the latest sweep.
  Seconds duration{};       ///< From the start of that sweep to its last reply.

  const Port& first_port() const { return view->topology().port(ports[0]); }
  const std::string& name() const { return view->layout->name_of(ports[0]); }
};

void add_devices(const FabricView& view, bool stale, std::string_view type,
                 std::unordered_set<Guid>& seen, std::vector<Device>& devices) {
  const Topology& topology = view.topology();
  std::optional<Guid> growing;
  for (PortIndex port = 0; port < topology.port_count(); ++port) {
    if (type_of(topology.node_of(port).kind) != type) continue;
    const Guid guid = guid_of(topology, port);
    if (guid != growing) {
      if (!seen.insert(guid).second) continue;
      devices.push_back({.view = &view, .guid = to_string(guid), .stale = stale});
      growing = guid;
    }
    Device& device = devices.back();
    device.ports.push_back(port);
    const auto& sample = (*view.ports)[port].last;
    if (sample && sample->at >= view.last_sweep->started) {
      device.duration = std::max<Seconds>(device.duration, sample->at - view.last_sweep->started);
    } else {
      device.unanswered = true;
    }
  }
}

/// No label tells fabrics apart, so a device that several have is taken from one that is live.
std::vector<Device> devices_of(const Readout& readout, std::string_view type) {
  std::vector<Device> devices;
  std::unordered_set<Guid> seen;
  for (const bool stale : {false, true}) {
    for (const FabricReadout& fabric : readout.fabrics) {
      if (fabric.view.last_sweep && fabric.view.is_stale(readout.at) == stale)
        add_devices(fabric.view, stale, type, seen, devices);
    }
  }
  return devices;
}

/// One of the exporter's two collectors, `switch` and `hca`.
struct Collector {
  std::string_view name;
  std::vector<Device> devices;

  std::string metric(std::string_view rest) const {
    return fmt::format("infiniband_{}_{}", name, rest);
  }
};

void write_devices(const Collector& collector, SeriesSink& out) {
  out.gauges(collector.metric("info"), "Names a device.");
  for (const Device& device : collector.devices) {
    out.add(out.labels({{"guid", device.guid},
                        {"lid", std::to_string(device.first_port().lid)},
                        {collector.name, device.name()}}),
            1);
  }
  const auto write = [&](const char* name, const char* help, double (*of)(const Device&)) {
    out.gauges(collector.metric(name), help);
    for (const Device& device : collector.devices)
      out.add(out.labels({{"collector", collector.name}, {"guid", device.guid}}), of(device));
  };
  write("collect_duration_seconds", "How far into the latest sweep its last reply came.",
        [](const Device& device) { return device.duration.count(); });
  write("collect_error", "Whether sweeps of its fabric are overdue.",
        [](const Device& device) { return double(device.stale); });
  write("collect_timeout", "Whether a port of it gave no reading in the latest sweep.",
        [](const Device& device) { return double(device.unanswered); });
}

void write_links(const Collector& collector, SeriesSink& out) {
  out.gauges(collector.metric("uplink_info"), "Names the other end of a link that is up.");
  for (const Device& device : collector.devices) {
    const Topology& topology = device.view->topology();
    for (const PortIndex port : device.ports) {
      const PortIndex peer = topology.peer(port);
      out.add(out.labels({{"guid", device.guid},
                          {"port", std::to_string(topology.port(port).number)},
                          {collector.name, device.name()},
                          {"uplink", device.view->layout->name_of(peer)},
                          {"uplink_guid", to_string(guid_of(topology, peer))},
                          {"uplink_lid", std::to_string(topology.port(peer).lid)},
                          {"uplink_port", std::to_string(topology.port(peer).number)},
                          {"uplink_type", type_of(topology.node_of(peer).kind)}}),
              1);
    }
  }
}

void write_ports(const Collector& collector, Time now, SeriesSink& out) {
  struct Entry {
    SeriesSink::LabelSet labels;
    SeriesSink::LabelSet rate_labels;
    LinkRate rate;
    const PortSample* sample;
  };
  const bool is_switch = collector.name == "switch";
  std::vector<Entry> entries;
  for (const Device& device : collector.devices) {
    for (const PortIndex index : device.ports) {
      const Port& port = device.view->topology().port(index);
      const auto labels =
          out.labels({{"guid", device.guid}, {"port", std::to_string(port.number)}});
      const bool has_rate = is_switch || index == device.ports[0];
      entries.push_back({labels, is_switch ? labels : out.labels({{"guid", device.guid}}),
                         has_rate ? port.rate : LinkRate{},
                         recent_sample(*device.view, index, now)});
    }
  }
  for (const bool raw : {false, true}) {
    out.gauges(collector.metric(fmt::format("{}{}rate_bytes_per_second", is_switch ? "port_" : "",
                                            raw ? "raw_" : "")),
               raw ? "The link's signalling rate." : "The link's data rate.");
    for (const Entry& entry : entries) {
      if (const auto rate = capacity(entry.rate))
        out.add(entry.rate_labels, rate->value * (raw ? encoding_overhead(entry.rate.speed) : 1));
    }
  }
  for (const Counter counter : kCounters) {
    out.counters(collector.metric(fmt::format("port_{}_total", kNames[std::size_t(counter)])),
                 "As read from the device.");
    for (const Entry& entry : entries) {
      const auto value = entry.sample != nullptr ? entry.sample->get(counter) : std::nullopt;
      if (value) out.add(entry.labels, double(*value) * double(scale(counter)));
    }
  }
}

void write_summary(std::span<const Collector> collectors, SeriesSink& out) {
  out.gauges("infiniband_exporter_collector_duration_seconds", "That of its slowest device.");
  for (const Collector& collector : collectors) {
    Seconds longest{};
    for (const Device& device : collector.devices) longest = std::max(longest, device.duration);
    out.add(out.labels({{"collector", collector.name}}), longest.count());
  }
  const auto count = [&](const char* name, const char* help, bool Device::* flag) {
    out.gauges(name, help);
    for (const Collector& collector : collectors) {
      out.add(out.labels({{"collector", collector.name}}),
              std::ranges::count(collector.devices, true, flag));
    }
  };
  count("infiniband_exporter_collect_errors", "Devices with an error.", &Device::stale);
  count("infiniband_exporter_collect_timeouts", "Devices with a timeout.", &Device::unanswered);
}

}  // namespace

void write_exporter_metrics(const Readout& readout, PortChoice ports, SeriesSink& out) {
  std::vector<Collector> collectors;
  if (includes(ports, NodeKind::kSwitch))
    collectors.push_back({"switch", devices_of(readout, "SW")});
  if (includes(ports, NodeKind::kAdapter)) collectors.push_back({"hca", devices_of(readout, "CA")});
  for (const Collector& collector : collectors) {
    write_devices(collector, out);
    write_links(collector, out);
    write_ports(collector, readout.at, out);
  }
  write_summary(collectors, out);
}

}  // namespace weft::web
