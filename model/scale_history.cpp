#include "model/scale_history.h"

namespace weft {

void ScaleHistory::add(Time since, const Node& node) {
  for (const Port& port : node.ports) {
    versions_[{node.guid, port.number}].push_back(
        {since, {capacity(port.rate), wait_unit(node, port.rate)}});
  }
}

void ScaleHistory::convert(PortId port, Metric metric, std::vector<Stretch>& stretches) const {
  if (!metric.is_fraction()) return;
  Version unchanged;
  std::span<const Version> versions{&unchanged, 1};
  if (const auto found = versions_.find(port); found != versions_.end()) {
    versions = found->second;
  } else if (const auto index = present_ != nullptr ? present_->index_of(port) : std::nullopt) {
    unchanged.scale = port_scale(*present_, *index);
  }
  auto kept = stretches.begin();
  for (const Stretch& stretch : stretches) {
    const Time halfway = stretch.time.from + stretch.time.length() / 2;
    while (versions.size() > 1 && versions[1].since <= halfway) versions = versions.subspan(1);
    if (const auto converted = in_metric(stretch, metric, versions[0].scale)) *kept++ = *converted;
  }
  stretches.erase(kept, stretches.end());
}

}  // namespace weft
