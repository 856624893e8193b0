#include "analysis/traffic/forwarding.h"

#include <algorithm>
#include <cmath>

namespace weft::analysis {

Tables::Tables(const SwitchGraph& graph, const Routes& routes)
    : graph_(graph), tables_(graph.size()) {
  for (SwitchIndex at = 0; at < graph.size(); ++at) {
    const auto table = routes.find(graph.node(at).guid);
    if (table != routes.end()) tables_[at] = table->second->ports;
  }
}

/// An unread port is taken to be like the others of its switch. An idle one keeps a little weight,
/// so that traffic is split evenly where all are idle.
Splits::Splits(const SwitchGraph& graph, std::span<const double> sent)
    : graph_(graph), weights_(sent.size()) {
  for (SwitchIndex at = 0; at < graph.size(); ++at) {
    double sum = 0;
    double known = 0;
    for (const PortIndex port : graph.ports(at)) {
      if (std::isnan(sent[port])) continue;
      sum += sent[port];
      ++known;
    }
    for (const PortIndex port : graph.ports(at))
      weights_[port] = 1 + (std::isnan(sent[port]) ? sum / std::max(known, 1.0) : sent[port]);
  }
}

void Splits::work_out(std::uint32_t ways) {
  const auto ports = graph_.ports_of_ways(ways);
  if (ways >= places_.size()) places_.resize(ways + 1);
  places_[ways] = {static_cast<std::uint32_t>(all_.size()),
                   static_cast<std::uint32_t>(ports.size())};
  double total = 0;
  for (const PortIndex port : ports) total += weights_[port];
  double until = 0;
  for (const PortIndex port : ports) {
    const double fraction = weights_[port] / total;
    all_.push_back({port, fraction, until += fraction});
  }
}

}  // namespace weft::analysis
