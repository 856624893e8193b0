#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "model/metric.h"

namespace weft {

/// The rates that links had over time, which turn past counts into fractions.
class ScaleHistory {
 public:
  /// Ports of which no version is added have always been as in `present`, which must outlive this.
  explicit ScaleHistory(const Topology* present = nullptr) : present_(present) {}

  /// In order of time.
  void add(Time since, const Node& node);

  /// Turns one port's rates into the metric, each by the link as it was halfway through, and
  /// removes those for which that is unknown.
  void convert(PortId port, Metric metric, std::vector<Stretch>& stretches) const;

 private:
  struct Version {
    Time since;
    PortScale scale;
  };

  const Topology* present_;
  std::unordered_map<PortId, std::vector<Version>> versions_;
};

}  // namespace weft
