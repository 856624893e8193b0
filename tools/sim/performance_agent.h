#pragma once

#include <array>
#include <unordered_map>

#include "model/counters.h"
#include "tools/sim/fabric.h"
#include "tools/sim/mad.h"
#include "tools/sim/traffic.h"

namespace weft::sim {

/// The performance management agents of all devices. It refers to both arguments.
class PerformanceAgent {
 public:
  PerformanceAgent(const Fabric& fabric, Traffic& traffic) : fabric_(fabric), traffic_(traffic) {}

  /// Replaces a request with the answer that the device gives at that moment.
  void answer(Arrival at, Elapsed moment, Mad& packet);

 private:
  using Counts = std::array<std::uint64_t, kCounterCount>;

  mad::Status write_attribute(Arrival at, Mad& packet);
  /// Resets the selected counters first, if `reset`.
  void write_counters(NodeIndex node, PortNumber selected, bool extended, bool reset, Bytes data);
  Counts counts_since_start(PortIndex port) const;

  const Fabric& fabric_;
  Traffic& traffic_;
  /// The counts at each port's last reset: for PortCounters, and for PortCountersExtended.
  std::array<std::unordered_map<PortIndex, Counts>, 2> resets_;
};

}  // namespace weft::sim
