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

/// Whether an error counter moved, or any counter fell.
inline bool is_eventful(const PortSample& before, const PortSample& after) {
  constexpr auto kFirst = std::size_t(Counter::kSymbolErrors);
  constexpr auto kEnd = std::size_t(Counter::kQp1Dropped) + 1;
  std::uint64_t odd = 0;
  for (std::size_t c = kFirst; c < kEnd; ++c) odd |= before.values[c] ^ after.values[c];
  for (std::size_t c = 0; c < kFirst; ++c) odd |= after.values[c] < before.values[c] ? 1 : 0;
  for (std::size_t c = kEnd; c < kCounterCount; ++c)
    odd |= after.values[c] < before.values[c] ? 1 : 0;
  return odd != 0;
}

/// The views are of one topology, a sweep apart. The result refers to both.
inline std::vector<Step> eventful_steps(const FabricView& before, const FabricView& after) {
  std::vector<Step> steps;
  for (PortIndex port = 0; port < after.ports->size(); ++port) {
    const auto& earlier = (*before.ports)[port].last;
    const PortSample* later = fresh_sample(after, port);
    if (earlier && later != nullptr && is_eventful(*earlier, *later))
      steps.push_back({port, *earlier, *later});
  }
  return steps;
}

}  // namespace weft::analysis
