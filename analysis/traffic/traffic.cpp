#include "analysis/traffic/traffic.h"

#include <algorithm>

namespace weft::analysis {

void add_ends(const Traffic& traffic, std::vector<double>& sent, std::vector<double>& received) {
  for (const Flow& flow : traffic.flows) {
    sent[flow.from] += flow.amount;
    received[flow.to] += flow.amount;
  }
  for (const Mesh& mesh : traffic.meshes) {
    const double offered = total_of(mesh.senders);
    const double taken = total_of(mesh.receivers);
    for (const auto& [port, amount] : mesh.senders)
      sent[port] += amount * (taken - amount_at(mesh.receivers, port));
    for (const auto& [port, fraction] : mesh.receivers)
      received[port] += fraction * (offered - amount_at(mesh.senders, port));
  }
}

double amount_at(const std::vector<PortAmount>& list, PortIndex port) {
  const auto found = std::ranges::lower_bound(list, port, {}, &PortAmount::port);
  return found != list.end() && found->port == port ? found->amount : 0;
}

double total_of(const std::vector<PortAmount>& list) {
  double total = 0;
  for (const PortAmount& entry : list) total += entry.amount;
  return total;
}

}  // namespace weft::analysis
