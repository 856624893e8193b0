#include <algorithm>

#include "web/metrics/readout.h"

namespace weft::web {
namespace {

/// Roots come and go, and each leaves series behind, so only the worst get their own.
constexpr std::size_t kMostTrees = 20;
constexpr std::size_t kMostCulprits = 3;

struct Load {
  std::optional<double> sent;  ///< By adapters, in bytes a second.
  std::optional<double> peak_utilization;
  std::optional<double> peak_stall;
};

Load load_of(const FabricView& view, Time now) {
  Load load;
  if (view.is_stale(now)) return load;
  for (PortIndex port = 0; port < view.topology().port_count(); ++port) {
    const PortRates& rates = (*view.ports)[port].rates;
    if (rates.xmit && view.topology().node_of(port).kind == NodeKind::kAdapter)
      load.sent = load.sent.value_or(0) + rates.xmit->value;
    load.peak_utilization = std::max(load.peak_utilization, rates.utilization);
    load.peak_stall = std::max(load.peak_stall, rates.stall);
  }
  return load;
}

struct Fabric {
  const FabricReadout& readout;
  const FabricView& view;
  SeriesSink::LabelSet labels;
  Load load;
};

void write_state(std::span<const Fabric> fabrics, Time now, SeriesSink& out) {
  out.gauges("weft_fabric_nodes", "Nodes that the last discovery found.");
  for (const Fabric& fabric : fabrics) {
    for (const NodeKind kind :
         {NodeKind::kSwitch, NodeKind::kAdapter, NodeKind::kRouter, NodeKind::kAggregation}) {
      out.add(out.labels({{"fabric", fabric.view.name}, {"kind", to_string(kind)}}),
              std::ranges::count(fabric.view.topology().nodes(), kind, &Node::kind));
    }
  }
  out.gauges("weft_fabric_links", "Links that are up.");
  for (const Fabric& fabric : fabrics) out.add(fabric.labels, fabric.view.layout->links.size());
  out.gauges("weft_fabric_stale", "Whether sweeps are overdue.");
  for (const Fabric& fabric : fabrics) out.add(fabric.labels, fabric.view.is_stale(now));
  out.gauges("weft_fabric_xmit_bytes_per_second", "What all adapters sent in the latest sweep.");
  for (const Fabric& fabric : fabrics) out.add(fabric.labels, fabric.load.sent);
  out.gauges("weft_fabric_peak_utilization_ratio", "That of the busiest port.");
  for (const Fabric& fabric : fabrics) out.add(fabric.labels, fabric.load.peak_utilization);
  out.gauges("weft_fabric_peak_stall_ratio", "That of the port that waits most.");
  for (const Fabric& fabric : fabrics) out.add(fabric.labels, fabric.load.peak_stall);
  out.gauges("weft_incidents", "Incidents that are open and not silenced.");
  for (const Fabric& fabric : fabrics) {
    for (const Severity severity : {Severity::kInfo, Severity::kWarning, Severity::kCritical}) {
      out.add(out.labels({{"fabric", fabric.view.name}, {"severity", to_string(severity)}}),
              fabric.readout.incidents.at(std::size_t(severity)));
    }
  }
}

void write_sweeps(std::span<const Fabric> fabrics, SeriesSink& out) {
  const auto write = [&](const char* name, const char* help, double (*of)(const SweepSummary&)) {
    out.gauges(name, help);
    for (const Fabric& fabric : fabrics) {
      if (fabric.view.last_sweep) out.add(fabric.labels, of(*fabric.view.last_sweep));
    }
  };
  write("weft_sweep_timestamp_seconds", "When the latest sweep began.",
        [](const SweepSummary& sweep) { return unix_seconds(sweep.started); });
  write("weft_sweep_duration_seconds", "How long it took.",
        [](const SweepSummary& sweep) { return Seconds{sweep.duration}.count(); });
  write("weft_sweep_interval_seconds", "How often the collector means to sweep.",
        [](const SweepSummary& sweep) { return Seconds{sweep.interval}.count(); });
  write("weft_sweep_ports", "The ports that it read.",
        [](const SweepSummary& sweep) { return double(sweep.ports); });
  write("weft_sweep_failed_ports", "The ports that gave no reading.",
        [](const SweepSummary& sweep) { return double(sweep.failed); });
  out.counters("weft_collector_mads_total", "What became of the collector's requests.");
  for (const Fabric& fabric : fabrics) {
    // A sweep that was read back from the database has no counts.
    if (!fabric.view.last_sweep || fabric.view.last_sweep->requests.sent == 0) continue;
    for (const auto& [outcome, count] : kRequestCounts) {
      out.add(out.labels({{"fabric", fabric.view.name}, {"outcome", outcome}}),
              fabric.view.last_sweep->requests.*count);
    }
  }
}

void write_congestion(std::span<const Fabric> fabrics, SeriesSink& out) {
  out.gauges("weft_congestion_diagnosed", "Whether congestion can be judged just now.");
  for (const Fabric& fabric : fabrics)
    out.add(fabric.labels, fabric.readout.congestion.at.has_value());
  const auto by_kind = [&](double (*of)(const CongestionTree&)) {
    for (const Fabric& fabric : fabrics) {
      if (!fabric.readout.congestion.at) continue;
      for (const RootKind kind : {RootKind::kIncast, RootKind::kOversubscribed,
                                  RootKind::kSlowReceiver, RootKind::kDegradedLink}) {
        double sum = 0;
        for (const StandingTree& standing : fabric.readout.congestion.trees)
          sum += standing.tree.kind == kind ? of(standing.tree) : 0;
        out.add(out.labels({{"fabric", fabric.view.name}, {"kind", to_string(kind)}}), sum);
      }
    }
  };
  out.gauges("weft_congestion_trees", "Bottlenecks, by the kind of their root.");
  by_kind([](const CongestionTree&) { return 1.0; });
  out.gauges("weft_congestion_lost_bytes_per_second", "What senders could not send for them.");
  by_kind([](const CongestionTree& tree) { return tree.lost; });
}

void write_roots(std::span<const Fabric> fabrics, bool name_jobs, SeriesSink& out) {
  struct Root {
    const std::string& fabric;
    const CongestionTree& tree;
    SeriesSink::LabelSet labels;
  };
  std::vector<Root> roots;
  for (const Fabric& fabric : fabrics) {
    const std::span trees{fabric.readout.congestion.trees};
    for (const StandingTree& standing : trees.first(std::min(kMostTrees, trees.size()))) {
      const CongestionTree& tree = standing.tree;
      roots.push_back({fabric.view.name, tree,
                       out.labels({{"fabric", fabric.view.name},
                                   {"guid", to_string(tree.root.guid)},
                                   {"port", std::to_string(tree.root.port)},
                                   {"node", tree.name},
                                   {"peer_node", tree.peer_name},
                                   {"kind", to_string(tree.kind)}})});
    }
  }
  out.gauges("weft_congestion_root_lost_bytes_per_second", "The same for each of the worst roots.");
  for (const Root& root : roots) out.add(root.labels, root.tree.lost);
  out.gauges("weft_congestion_root_victim_ports", "Ports that wait because of the root.");
  for (const Root& root : roots) out.add(root.labels, root.tree.victim_ports.size());
  out.gauges("weft_congestion_root_victim_jobs", "Jobs that the root slows.");
  for (const Root& root : roots) out.add(root.labels, root.tree.victims.size());
  if (!name_jobs) return;
  out.gauges("weft_congestion_culprit_share_ratio", "A job's part of the bytes through the root.");
  for (const Root& root : roots) {
    const std::span culprits{root.tree.culprits};
    for (const Culprit& culprit : culprits.first(std::min(kMostCulprits, culprits.size()))) {
      out.add(out.labels({{"fabric", root.fabric},
                          {"guid", to_string(root.tree.root.guid)},
                          {"port", std::to_string(root.tree.root.port)},
                          {"cluster", culprit.job.cluster},
                          {"job_id", culprit.job.id},
                          {"attempt", std::to_string(culprit.job.attempt)},
                          {"basis", to_string(culprit.basis)}}),
              culprit.share);
    }
  }
}

}  // namespace

void write_fabric_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out) {
  std::vector<Fabric> fabrics;
  fabrics.reserve(readout.fabrics.size());
  for (const FabricReadout& fabric : readout.fabrics) {
    fabrics.push_back({fabric, fabric.view, out.labels({{"fabric", fabric.view.name}}),
                       load_of(fabric.view, readout.at)});
  }
  write_state(fabrics, readout.at, out);
  write_sweeps(fabrics, out);
  write_congestion(fabrics, out);
  write_roots(fabrics, choice.most_jobs > 0, out);
}

}  // namespace weft::web
