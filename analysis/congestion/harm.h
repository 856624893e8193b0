#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/congestion/baseline.h"
#include "analysis/congestion/jam.h"
#include "analysis/traffic/loads.h"
#include "analysis/traffic/tenants.h"

namespace weft::analysis {

/// What one interval's congestion is judged from.
struct Evidence {
  const FabricLayout& layout;
  const SwitchGraph& graph;
  const Readings& readings;
  std::span<const Tenant> tenants;
  const Loads& loads;
  const Jam& jam;
  Baseline& baseline;
  /// For each port of a degraded link: the bytes a second that it should be able to carry.
  const std::map<PortIndex, double>& degraded;
};

/// What the senders failed to send, and for which root. Amounts are in bytes a second.
/// Only an adapter's wait is lost throughput: a switch's is the same bytes, waiting again.
struct Harm {
  struct AtRoot {
    double lost = 0;
    double wanted = 0;  ///< What the senders had to send, of the traffic that lost this.
  };

  struct ToJob {
    double wanted = 0;  ///< What was sent and what was lost, by its adapters and by its servers.
    double lost = 0;
    double untraced = 0;
    double unreported = 0;  ///< The part of `lost` in traffic that no agent told of.
    /// The part of `lost` that its receivers could not have taken, however wide the fabric.
    double beyond_receivers = 0;
    bool watched = false;  ///< Most of its adapters' counters are known.
    std::map<PortIndex, AtRoot> roots;
  };

  struct Root {
    double lost = 0;
    double worst_slowdown = 0;  ///< Of any one port, because of this root.
    std::vector<PortIndex> victim_ports;
  };

  std::vector<ToJob> jobs;  ///< By JobIndex.
  std::map<PortIndex, Root> roots;
};

Harm measure_harm(const Evidence& evidence);

}  // namespace weft::analysis
