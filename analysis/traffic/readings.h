#pragma once

#include <cmath>
#include <vector>

#include "model/fabric_view.h"

namespace weft::analysis {

/// What each port did in one interval. All is in bytes a second, by PortIndex, and NaN if unknown:
/// every comparison with an unknown reading is then false.
struct Readings {
  std::vector<double> capacity;
  std::vector<double> sent;
  std::vector<double> lost;  ///< What it would have sent in the time that it waited.

  PortIndex size() const { return static_cast<PortIndex>(sent.size()); }
  double utilization(PortIndex port) const { return sent[port] / capacity[port]; }
  double stall(PortIndex port) const { return lost[port] / capacity[port]; }
  /// The fraction of what it had to send that it could not.
  double slowdown(PortIndex port) const { return lost[port] / (lost[port] + sent[port]); }
};

inline double known_or(double reading, double otherwise) {
  return std::isnan(reading) ? otherwise : reading;
}

/// From the samples of `before`, if it has the same layout, to those of `after`; else over the last
/// sweep alone. What a port did not tell about its traffic, its peer may have. Failing that, one
/// that has only just fallen silent keeps its reading from `earlier`, which goes with `before`.
Readings read_ports(const FabricView& before, const Readings& earlier, const FabricView& after);

}  // namespace weft::analysis
