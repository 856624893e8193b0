#pragma once

#include <vector>

#include "model/fabric_view.h"

namespace weft::analysis {

/// A port that a sweep read, with its reading before that.
struct Step {
  PortIndex port;
  const PortSample& before;
  const PortSample& after;
};

/// The port's reading, if the latest sweep gave one.
inline const PortSample* fresh_sample(const FabricView& view, PortIndex port) {
  const auto& last = (*view.ports)[port].last;
  return last && view.last_sweep && last->at >= view.last_sweep->started ? &*last : nullptr;
}

/// The views are of one topology, a sweep apart. The result refers to both.
inline std::vector<Step> steps_between(const FabricView& before, const FabricView& after) {
  std::vector<Step> steps;
  for (PortIndex port = 0; port < after.ports->size(); ++port) {
    const auto& earlier = (*before.ports)[port].last;
    const PortSample* later = fresh_sample(after, port);
    if (earlier && later != nullptr) steps.push_back({port, *earlier, *later});
  }
  return steps;
}

}  // namespace weft::analysis
