#include <fmt/core.h>

#include <cmath>

#include "runtime/clock.h"
#include "web/json.h"
#include "web/link_load.h"
#include "web/routes.h"

namespace weft::web {
namespace {

FabricView view_of(const Sources& sources, const Arguments& arguments,
                   Detail detail = Detail::kCounters) {
  return sources.fabrics.view(arguments.required("fabric"), arguments.time("at"), detail);
}

/// With no number, the node's lowest connected port.
PortIndex find_port(const FabricView& view, Guid guid, std::optional<PortNumber> number) {
  const Node* node = view.topology().find(guid);
  if (node == nullptr) {
    throw HttpError(404, fmt::format("fabric '{}' has no node {}", view.name, to_string(guid)));
  }
  if (!number && !node->ports.empty()) number = node->ports[0].number;
  const auto index = view.topology().index_of({guid, number.value_or(1)});
  if (!index) {
    throw HttpError(404, fmt::format("port {} of {} ({}) has no link that is up",
                                     number.value_or(1), to_string(guid), display_name(*node)));
  }
  return *index;
}

json::object rate_json(LinkRate rate) {
  return {{"lanes", rate.lanes == 0 ? nullptr : json::value(rate.lanes)},
          {"speed",
           parse_link_speed(to_string(rate.speed)) ? json::value(to_string(rate.speed)) : nullptr},
          {"capacity_bytes_per_second", to_json(capacity(rate))}};
}

json::object node_json(const Node& node) {
  const bool addressed = !node.ports.empty() && is_unicast(node.ports[0].lid);
  return {{"guid", to_string(node.guid)},
          {"kind", to_string(node.kind)},
          {"name", display_name(node)},
          {"host", to_json(host_of(node))},
          {"lid", addressed ? json::value(node.ports[0].lid) : nullptr},
          {"port_count", node.port_count}};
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

}  // namespace

Response get_status(const Sources& sources, const Arguments& /*arguments*/) {
  json::array fabrics;
  for (const FabricView& view : sources.fabrics.live_views()) {
    json::value last_sweep;
    if (const auto& sweep = view.last_sweep) {
      last_sweep = json::object{{"at", to_json(sweep->started)},
                                {"seconds", Seconds{sweep->duration}.count()},
                                {"ports", sweep->ports},
                                {"failed", sweep->failed}};
    }
    fabrics.push_back(json::object{{"name", view.name}, {"last_sweep", last_sweep}});
  }
  const auto outage = sources.batches.outage();
  return json_response({{"version", WEFT_VERSION},
                        {"at", to_json(now())},
                        {"database", json::object{{"ok", !outage}, {"error", to_json(outage)}}},
                        {"fabrics", std::move(fabrics)}});
}

Response get_topology(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments);
  const Topology& topology = view.topology();
  json::array nodes;
  for (const Node& node : topology.nodes()) nodes.push_back(node_json(node));
  json::array links;
  for (const PortIndex end : view.layout->links) {
    const Port& port = topology.port(end);
    links.push_back(extended({{"a", to_json(topology.id(end))}, {"b", to_json(port.peer)}},
                             rate_json(port.rate)));
  }
  return json_response({{"version", view.layout->version},
                        {"nodes", std::move(nodes)},
                        {"links", std::move(links)}});
}

Response get_load(const Sources& sources, const Arguments& arguments) {
  return {.content_type = "application/json",
          .body = LinkLoad{view_of(sources, arguments)}.snapshot()};
}

Response get_route(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments);
  const PortIndex from =
      find_port(view, arguments.guid("from"), arguments.port_number("from_port"));
  const PortIndex to = find_port(view, arguments.guid("to"), arguments.port_number("to_port"));
  std::vector<PortIndex> path;
  const TraceOutcome outcome = RouteTracer{view.topology(), *view.routes}.trace(from, to, path);
  if (outcome != TraceOutcome::kDelivered) {
    const PortIndex stuck = path.empty() ? from : view.topology().peer(path.back());
    throw HttpError(404,
                    fmt::format("there is no route beyond {}: {}",
                                display_name(view.topology().node_of(stuck)), to_string(outcome)));
  }
  json::array hops;
  for (const PortIndex hop : path) hops.push_back(to_json(view.topology().id(hop)));
  return json_response({{"hops", std::move(hops)}});
}

Response get_port(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments, Detail::kCountersAndJobs);
  const PortIndex index = find_port(view, arguments.guid("guid"), arguments.port_number("port"));
  const Port& port = view.topology().port(index);
  const PortUse& use = view.attribution->ports[index];
  json::array jobs;
  for (const JobLoad& load : use.jobs) {
    jobs.push_back(extended(to_json(view.attribution->jobs[load.job]), load_json(load)));
  }
  json::object reply = to_json(view.topology().id(index));
  reply["name"] = display_name(view.topology().node_of(index));
  reply["peer"] = to_json(port.peer);
  reply = extended(extended(reply, rate_json(port.rate)), reading_json((*view.ports)[index]));
  reply["stall_estimated"] = view.layout->scales[index].wait.estimated;
  reply["jobs"] = std::move(jobs);
  reply["unexplained"] = to_json(use.unexplained);
  return json_response(reply);
}

Response get_series(const Sources& sources, const Arguments& arguments) {
  constexpr std::chrono::minutes kUsualRange{15};
  const std::string name = arguments.text("metric").value_or("utilization");
  const auto metric = parse_metric(name);
  if (!metric) arguments.reject("metric", "utilization, stall or a counter's name and _per_second");
  const Time to = arguments.time("to").value_or(arguments.time("at").value_or(now()));
  const Time from = arguments.time("from").value_or(std::max(to - kUsualRange, Time{}));
  if (from > to) arguments.reject("from", "no later than 'to'");

  const Series series =
      sources.fabrics.series({arguments.required("fabric"),
                              {arguments.guid("guid"), *arguments.port_number("port")},
                              *metric,
                              {from, to},
                              arguments.duration("step")});
  json::array points;
  for (const auto& [at, value] : series.points)
    points.push_back(json::array{to_json(at), to_json(value)});
  return json_response(
      {{"metric", name}, {"step", Seconds{series.step}.count()}, {"points", std::move(points)}});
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

}  // namespace weft::web
