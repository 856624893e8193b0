#include "cli/inventory.h"

#include <fmt/core.h>

#include "model/naming.h"

namespace weft::cli {
namespace {

void mark_shared_names(Inventory& inventory) {
  std::map<std::string_view, int> uses;
  for (const auto& [guid, device] : inventory.devices) ++uses[device.name];
  for (auto& [guid, device] : inventory.devices) device.shares_name = uses[device.name] > 1;
}

}  // namespace

Inventory Inventory::from_json(std::string fabric, const Json& topology) {
  Inventory made{.fabric = std::move(fabric)};
  for (const Json& node : topology["nodes"].items()) {
    made.devices[guid_from(node["guid"])] = {
        .kind = node["kind"].text(),
        .name = node["name"].text(),
        .description = node["description"].text(),
        .host = node["host"].text_or(""),
        .tier = node["tier"].is_null() ? 0 : static_cast<int>(node["tier"].integer())};
  }
  for (const Json& link : topology["links"].items()) {
    const auto& [a, b, rate] =
        made.links.emplace_back(Link{port_from(link["a"]), port_from(link["b"]), rate_from(link)});
    if (!made.devices.contains(a.guid) || !made.devices.contains(b.guid)) {
      throw BadJson(fmt::format("the link at {} joins a node that is not listed", to_string(a)));
    }
  }
  for (const Json& host : topology["hosts"].items()) {
    for (const Json& rail : host["rails"].items()) {
      made.rails[host["name"].text()].push_back(port_from(rail));
    }
  }
  for (const Json& director : topology["chassis"].items()) {
    made.chassis[guid_from(director["guid"])] = director["name"].text();
  }
  mark_shared_names(made);
  return made;
}

Inventory Inventory::from_topology(const Topology& topology) {
  Inventory made;
  for (const Node& node : topology.nodes()) {
    made.devices[node.guid] = {.kind = std::string{to_string(node.kind)},
                               .name = display_name(node),
                               .description = node.description};
    for (const Port& port : node.ports) {
      const PortId near{node.guid, port.number};
      if (near < port.peer) made.links.push_back({near, port.peer, port.rate});
    }
  }
  mark_shared_names(made);
  return made;
}

Inventory Inventory::fetch(Api& api, const std::string& fabric) {
  return from_json(fabric, api.get("/fabrics/" + fabric + "/topology"));
}

std::string Inventory::name_of(Guid guid) const {
  if (const auto found = devices.find(guid); found != devices.end()) {
    const Device& device = found->second;
    return device.shares_name ? fmt::format("{} ({})", device.name, to_string(guid)) : device.name;
  }
  const auto director = chassis.find(guid);
  return director == chassis.end() ? to_string(guid) : director->second;
}

std::string Inventory::name_of(PortId port) const {
  return fmt::format("{}/{}", name_of(port.guid), port.port);
}

std::vector<Inventory> fetch_inventories(Api& api, const std::string& fabric) {
  std::vector<Inventory> inventories;
  for (const Json& found : api.fabrics(fabric)) {
    inventories.push_back(Inventory::fetch(api, found["name"].text()));
  }
  return inventories;
}

std::string short_name(const std::string& name) {
  constexpr std::string_view kPrefix = "MF0;";
  if (!name.starts_with(kPrefix)) return name;
  return name.substr(kPrefix.size(), name.find(':') - kPrefix.size());
}

std::string describe(LinkRate rate) {
  return rate.lanes == 0 ? std::string{to_string(rate.speed)} : to_string(rate);
}

Guid guid_from(const Json& guid) {
  const auto parsed = parse_guid(guid.text());
  if (!parsed) throw BadJson(fmt::format("'{:.30}' is not a GUID", guid.text()));
  return *parsed;
}

PortId port_from(const Json& port) {
  return {guid_from(port["guid"]), static_cast<PortNumber>(port["port"].integer())};
}

LinkRate rate_from(const Json& link) {
  return {static_cast<std::uint8_t>(link["lanes"].is_null() ? 0 : link["lanes"].integer()),
          parse_link_speed(link["speed"].text_or("")).value_or(LinkSpeed::kUnknown)};
}

}  // namespace weft::cli
