#include "web/change_routes.h"

#include <algorithm>

#include "web/json.h"

namespace weft::web {
namespace {

/// Null for a node that has gone.
json::value name_in(const FabricView& view, Guid guid) {
  const auto node = view.topology().index_of(guid);
  return node ? to_json(view.layout->names[*node]) : nullptr;
}

Response list_changes(FabricSource& fabrics, const ChangeLog& log, const Arguments& arguments) {
  const FabricView view =
      fabrics.view(arguments.required("fabric"), arguments.time("at"), Detail::kStructure);
  const std::size_t limit = arguments.number("limit", 1, 10'000).value_or(1000);
  TimeRange during = arguments.range();
  during.to = arguments.end_of_range().value_or(during.to);
  const auto found = log(view.name, during, limit + 1);
  json::array changes;
  for (const TopologyChange& change : found) {
    if (changes.size() == limit) break;
    const json::value name = name_in(view, change.guid);
    changes.push_back(
        json::object{{"at", to_json(change.at)},
                     {"kind", change.kind},
                     {"guid", to_string(change.guid)},
                     {"port", change.port ? json::value(*change.port) : nullptr},
                     {"name", name.is_null() ? to_json(change.description) : name},
                     {"peer", to_json(change.peer)},
                     {"peer_name", change.peer ? name_in(view, change.peer->guid) : nullptr},
                     {"before", null_if_empty(change.before)},
                     {"after", null_if_empty(change.after)}});
  }
  return json_response({{"changes", std::move(changes)}, {"truncated", found.size() > limit}});
}

std::size_t entries_that_differ(const ForwardingTable& a, const ForwardingTable& b) {
  std::size_t count = 0;
  for (std::size_t lid = 0; lid < std::max(a.ports.size(), b.ports.size()); ++lid) {
    if (a.port_for(static_cast<Lid>(lid)) != b.port_for(static_cast<Lid>(lid))) ++count;
  }
  return count;
}

Response compare_routes(FabricSource& fabrics, const Arguments& arguments) {
  const std::string fabric = arguments.required("fabric");
  const FabricView before = fabrics.view(fabric, arguments.time("from"), Detail::kStructure);
  const FabricView after = fabrics.view(fabric, arguments.end_of_range(), Detail::kStructure);
  json::array switches;
  for (const Node& node : after.topology().nodes()) {
    if (!before.routes->contains(node.guid) || !after.routes->contains(node.guid)) continue;
    const std::size_t entries =
        entries_that_differ(*before.routes->at(node.guid), *after.routes->at(node.guid));
    if (entries == 0) continue;
    switches.push_back(json::object{
        {"guid", to_string(node.guid)}, {"name", name_in(after, node.guid)}, {"entries", entries}});
  }
  return json_response({{"switches", std::move(switches)}});
}

}  // namespace

RouteList change_routes(FabricSource& fabrics, ChangeLog log) {
  return {{"GET", kApiPrefix + "/fabrics/{fabric}/changes", Permission::kRead,
           [&fabrics, log = std::move(log)](const Request&, const Arguments& arguments) {
             return list_changes(fabrics, log, arguments);
           }},
          query("/fabrics/{fabric}/reroutes", fabrics, compare_routes)};
}

}  // namespace weft::web
