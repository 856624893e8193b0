#include "web/compact_topology.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "web/encoded_body.h"
#include "web/json.h"
#include "web/lookup.h"
#include "web/topology_json.h"

namespace weft::web {
namespace {

json::object node_columns(const FabricLayout& layout) {
  json::object columns;
  const auto add = [&](const char* name, const auto& value_of) {
    json::array column;
    NodeIndex index = 0;
    for (const Node& node : layout.topology->nodes()) column.emplace_back(value_of(node, index++));
    columns[name] = std::move(column);
  };
  add("guid", [](const Node& node, NodeIndex) { return to_string(node.guid); });
  add("kind", [](const Node& node, NodeIndex) { return to_string(node.kind); });
  add("name", [&](const Node&, NodeIndex index) { return layout.names[index]; });
  add("description", [&](const Node& node, NodeIndex index) {
    return node.description == layout.names[index] ? nullptr : to_json(node.description);
  });
  add("host",
      [&](const Node&, NodeIndex index) { return null_if_empty(layout.hosts.host_of(index)); });
  add("lid", [](const Node& node, NodeIndex) { return lid_json(node); });
  add("port_count", [](const Node& node, NodeIndex) { return node.port_count; });
  add("tier", [&](const Node&, NodeIndex index) { return tier_json(layout, index); });
  return columns;
}

std::string compact_text(const FabricLayout& layout) {
  const Topology& topology = *layout.topology;
  std::vector<NodeIndex> nodes;
  std::vector<unsigned> ports;
  std::vector<std::ptrdiff_t> rate_of_link;
  std::vector<LinkRate> rates;
  for (const PortIndex end : layout.links) {
    for (const PortIndex port : {end, topology.peer(end)}) {
      nodes.push_back(topology.owner(port));
      ports.push_back(topology.port(port).number);
    }
    const LinkRate rate = topology.port(end).rate;
    const auto known = std::ranges::find(rates, rate);
    rate_of_link.push_back(known - rates.begin());
    if (known == rates.end()) rates.push_back(rate);
  }

  json::array described;
  for (const LinkRate rate : rates) described.push_back(rate_json(rate));
  std::string head = web::serialize(json::object{{"version", layout.version},
                                                 {"nodes", node_columns(layout)},
                                                 {"chassis", chassis_json(layout)},
                                                 {"rates", std::move(described)}});
  head.pop_back();
  return fmt::format(R"({},"links":{{"node":[{}],"port":[{}],"rate":[{}]}}}})", head,
                     fmt::join(nodes, ","), fmt::join(ports, ","), fmt::join(rate_of_link, ","));
}

/// Every open dashboard asks at the same moment when a link changes, so each layout is written
/// once. Entries go when nothing else holds their layout.
class Bodies {
 public:
  std::shared_ptr<const EncodedBody> of(const std::shared_ptr<const FabricLayout>& layout) {
    const std::lock_guard lock{mutex_};
    std::erase_if(bodies_, [](const auto& entry) { return entry.first.expired(); });
    auto& body = bodies_[layout];
    if (!body) body = std::make_shared<const EncodedBody>(compact_text(*layout));
    return body;
  }

 private:
  std::mutex mutex_;
  std::map<std::weak_ptr<const FabricLayout>, std::shared_ptr<const EncodedBody>, std::owner_less<>>
      bodies_;
};

}  // namespace

Route compact_topology_route(const Sources& sources) {
  return {"GET", kApiPrefix + "/fabrics/{fabric}/topology/compact", Permission::kRead,
          [&sources, bodies = std::make_shared<Bodies>()](const Request& request,
                                                          const Arguments& arguments) {
            const FabricView view = view_of(sources, arguments, Detail::kStructure);
            return bodies->of(view.layout)->in({.content_type = "application/json"}, request);
          }};
}

}  // namespace weft::web
