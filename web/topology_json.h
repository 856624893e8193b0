#pragma once

#include "model/fabric_view.h"
#include "web/json.h"

// What the two forms of the topology spell alike.

namespace weft::web {

inline json::object rate_json(LinkRate rate) {
  return {{"lanes", rate.lanes == 0 ? nullptr : json::value(rate.lanes)},
          {"speed",
           parse_link_speed(to_string(rate.speed)) ? json::value(to_string(rate.speed)) : nullptr},
          {"capacity_bytes_per_second", to_json(capacity(rate))}};
}

inline json::value lid_json(const Node& node) {
  const bool addressed = !node.ports.empty() && is_unicast(node.ports[0].lid);
  return addressed ? json::value(node.ports[0].lid) : nullptr;
}

inline json::value tier_json(const FabricLayout& layout, NodeIndex node) {
  return layout.tiers[node] == 0 ? nullptr : json::value(layout.tiers[node]);
}

inline json::array chassis_json(const FabricLayout& layout) {
  json::array all;
  for (const Chassis& chassis : layout.chassis) {
    json::array chips;
    for (const NodeIndex chip : chassis.chips)
      chips.emplace_back(to_string(layout.topology->nodes()[chip].guid));
    all.push_back(json::object{
        {"guid", to_string(chassis.guid)}, {"name", chassis.name}, {"nodes", std::move(chips)}});
  }
  return all;
}

}  // namespace weft::web
