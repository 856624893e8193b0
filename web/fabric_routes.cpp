#include <fmt/core.h>

#include <cmath>
#include <iterator>

#include "runtime/clock.h"
#include "web/compact_topology.h"
#include "web/json.h"
#include "web/link_load.h"
#include "web/lookup.h"
#include "web/routes.h"
#include "web/sources.h"
#include "web/topology_json.h"

namespace weft::web {
namespace {

json::object node_json(const FabricLayout& layout, NodeIndex index) {
  const Node& node = layout.topology->nodes()[index];

  return {{"guid", to_string(node.guid)},
          {"kind", to_string(node.kind)},
          {"name", layout.names[index]},
          {"description", node.description},
          {"host", null_if_empty(layout.hosts.host_of(index))},
          {"lid", lid_json(node)},
          {"port_count", node.port_count},
          {"tier", tier_json(layout, index)},
          {"chassis", nullptr}};
}

json::array hosts_json(const FabricLayout& layout) {
  json::array hosts;
  for (const auto& [key, host] : layout.hosts.all()) {
    json::array rails;
    for (const PortIndex rail : host.rails) rails.push_back(to_json(layout.topology->id(rail)));
    hosts.push_back(json::object{{"name", host.name}, {"rails", std::move(rails)}});
  }
  return hosts;
}

json::value counter_json(const std::optional<PortSample>& sample, Counter counter) {
  const auto value = sample ? sample->get(counter) : std::nullopt;
  if (!value) return nullptr;
  std::uint64_t scaled = 0;
  if (!__builtin_mul_overflow(*value, scale(counter), &scaled)) return scaled;
  return static_cast<double>(*value) * static_cast<double>(scale(counter));
}

json::object reading_json(const PortState& state) {
  json::object counters;
  json::array saturated;
  for (const Counter counter : kCounters) {
    counters[to_string(counter)] = counter_json(state.last, counter);
    if (state.last && state.last->is_saturated(counter)) saturated.emplace_back(to_string(counter));
  }
  return {{"at", state.last ? to_json(state.last->at) : nullptr},
          {"counters", std::move(counters)},
          {"saturated", std::move(saturated)},
          {"xmit_bytes_per_second", to_json(state.rates.xmit)},
          {"rcv_bytes_per_second", to_json(state.rates.rcv)},
          {"utilization", to_json(state.rates.utilization)},
          {"stall", to_json(state.rates.stall)}};
}

json::object load_json(const JobLoad& load) {
  return {{"share", to_json(load.share)},
          {"basis", to_string(load.basis)},
          {"bytes", std::round(load.bytes)}};
}

/// As text, because a large fabric's links are slow to build as JSON values.
std::string links_text(const FabricLayout& layout) {
  std::string text;
  std::optional<LinkRate> rate;
  std::string rate_fields;  // With the closing brace.
  for (const PortIndex end : layout.links) {
    const Port& port = layout.topology->port(end);
    const PortId id = layout.topology->id(end);
    if (rate != port.rate) rate_fields = web::serialize(rate_json(port.rate)).substr(1);
    rate = port.rate;
    fmt::format_to(std::back_inserter(text),
                   R"({}{{"a":{{"guid":"{}","port":{}}},"b":{{"guid":"{}","port":{}}},{})",
                   text.empty() ? "" : ",", to_string(id.guid), id.port, to_string(port.peer.guid),
                   port.peer.port, rate_fields);
  }
  return text;
}

Response get_topology(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments, Detail::kStructure);
  const Topology& topology = view.topology();
  json::array nodes;
  for (NodeIndex node = 0; node < topology.nodes().size(); ++node)
    nodes.push_back(node_json(*view.layout, node));
  for (const Chassis& chassis : view.layout->chassis) {
    for (const NodeIndex chip : chassis.chips) nodes[chip].at("chassis") = to_string(chassis.guid);
  }
  std::string body = web::serialize(json::object{{"version", view.layout->version},
                                                 {"nodes", std::move(nodes)},
                                                 {"hosts", hosts_json(*view.layout)},
                                                 {"chassis", chassis_json(*view.layout)}});
  body.pop_back();
  body += R"(,"links":[)" + links_text(*view.layout) + "]}\n";
  return {.content_type = "application/json", .body = std::move(body)};
}

Response get_load(const Sources& sources, const Arguments& arguments) {
  return {.content_type = "application/json",
          .body = LinkLoad{view_of(sources, arguments)}.snapshot()};
}

Response get_route(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments, Detail::kStructure);
  const PortIndex from =
      find_port(view, arguments.guid("from"), arguments.port_number("from_port"));
  const PortIndex to = find_port(view, arguments.guid("to"), arguments.port_number("to_port"));
  std::vector<PortIndex> path;
  const TraceOutcome outcome = RouteTracer{view.topology(), *view.routes}.trace(from, to, path);
  if (outcome != TraceOutcome::kDelivered) {
    const PortIndex stuck = path.empty() ? from : view.topology().peer(path.back());
    throw HttpError(404, fmt::format("there is no route beyond {}: {}", view.layout->name_of(stuck),
                                     to_string(outcome)));
  }
  json::array hops;
  std::optional<Time> read_at;
  for (const PortIndex hop : path) {
    hops.push_back(to_json(view.topology().id(hop)));
    const auto table = view.tables_read->find(view.topology().id(hop).guid);
    if (table != view.tables_read->end())
      read_at = std::min(table->second, read_at.value_or(kLatestTime));
  }
  return json_response({{"hops", std::move(hops)}, {"read_at", to_json(read_at)}});
}

Response get_port(const Sources& sources, const Arguments& arguments) {
  FabricView view = view_of(sources, arguments, Detail::kCountersAndJobs);
  const PortId id{arguments.guid("guid"), *arguments.port_number("port")};
  const Time at = arguments.time("at").value_or(now());
  // A link that is down keeps its last counters, and for a minute its jobs.
  const bool up = view.topology().index_of(id).has_value();
  const auto last_up = up ? std::nullopt : sources.fabrics.last_up(view.name, id, at);
  if (last_up) view = sources.fabrics.view(view.name, last_up, Detail::kCountersAndJobs);
  const PortIndex index = find_port(view, id.guid, id.port);
  const Port& port = view.topology().port(index);
  const PortState state = up ? (*view.ports)[index] : PortState{(*view.ports)[index].last};
  const PortUse use =
      up || last_up > at - std::chrono::minutes{1} ? view.attribution->ports[index] : PortUse{};
  auto lookalikes =
      sources.fabrics.lookalikes(view.name, id, last_up ? last_up : arguments.time("at"));
  json::array jobs;
  for (const JobLoad& load : use.jobs) {
    const JobKey& key = view.attribution->jobs[load.job];
    json::object job = extended(to_json(key), load_json(load));
    job["indistinguishable"] = to_json(lookalikes[key]);
    jobs.push_back(std::move(job));
  }
  json::object reply = to_json(view.topology().id(index));
  reply["name"] = view.layout->name_of(index);
  reply["up"] = up;
  reply["peer"] = to_json(port.peer);
  reply = extended(extended(reply, rate_json(port.rate)), reading_json(state));
  reply["resolution"] = Seconds{view.resolution}.count();
  reply["stall_estimated"] = view.layout->scales[index].wait.estimated;
  reply["jobs"] = std::move(jobs);
  reply["unexplained"] = to_json(use.unexplained);
  return json_response(reply);
}

Response get_footprint(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments, Detail::kCountersAndJobs);
  const JobSelector job = arguments.job();
  json::array ports;
  for (PortIndex index = 0; index < view.topology().port_count(); ++index) {
    for (const JobLoad& load : view.attribution->ports[index].jobs) {
      if (!job.fits(view.attribution->jobs[load.job])) continue;
      ports.push_back(extended(to_json(view.topology().id(index)), load_json(load)));
      break;
    }
  }
  return json_response({{"ports", std::move(ports)}});
}

}  // namespace

RouteList fabric_routes(const Sources& sources) {
  return {
      query("/fabrics/{fabric}/topology", sources, get_topology),
      compact_topology_route(sources),
      query("/fabrics/{fabric}/load", sources, get_load),
      query("/fabrics/{fabric}/route", sources, get_route),
      query("/fabrics/{fabric}/ports/{guid}/{port}", sources, get_port),

      query("/fabrics/{fabric}/jobs/{id}", sources, get_footprint),
  };
}

}  // namespace weft::web
