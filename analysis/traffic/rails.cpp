#include "analysis/traffic/rails.h"

#include <algorithm>

namespace weft::analysis {

RailSplit::RailSplit(const JobFlows& job, const HostDirectory& hosts, std::span<const double> sent)
    : job_(job) {
  for (const std::string& host : job.hosts) {
    auto& rails = rails_.emplace_back();
    for (const PortIndex port : hosts.rails(host)) rails.push_back({port, sent[port]});
    const double total = total_of(rails);
    for (PortAmount& rail : rails)
      rail.amount = total > 0 ? rail.amount / total : 1.0 / double(rails.size());
    most_rails_ = std::max(most_rails_, rails.size());
  }
}

Traffic RailSplit::split(const std::function<double(const Volume&)>& amount) const {
  Traffic traffic;
  for (const HostFlow& flow : job_.flows) {
    const auto& from = rails_[flow.from];
    const auto& to = rails_[flow.to];
    const double whole = to.empty() ? 0 : amount(flow.volume);
    for (std::size_t rail = 0; rail < from.size(); ++rail) {
      const double part = whole * from[rail].amount;
      if (part > 0) traffic.flows.push_back({from[rail].port, to[rail % to.size()].port, part});
    }
  }
  for (const HostMesh& among : job_.meshes) {
    for (std::size_t rail = 0; rail < most_rails_; ++rail) {
      Mesh mesh;
      for (const HostMesh::Member& member : among.members) {
        const auto& rails = rails_[member.host];
        if (rails.empty()) continue;
        const auto& [port, fraction] = rails[rail % rails.size()];
        mesh.receivers.push_back({port, member.ranks});
        const double part = rail < rails.size() ? amount(member.volume) * fraction : 0;
        if (part > 0) mesh.senders.push_back({port, part});
      }
      std::ranges::sort(mesh.senders, {}, &PortAmount::port);
      std::ranges::sort(mesh.receivers, {}, &PortAmount::port);
      if (!mesh.senders.empty()) traffic.meshes.push_back(std::move(mesh));
    }
  }
  return traffic;
}

}  // namespace weft::analysis
