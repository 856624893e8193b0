#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/clock.h"
#include "web/json.h"
#include "web/lookup.h"
#include "web/routes.h"
#include "web/sources.h"
#include "web/triage_routes.h"

namespace weft::web {
namespace {

json::value sweep_json(const std::optional<SweepSummary>& sweep) {
  if (!sweep) return nullptr;
  return json::object{{"at", to_json(sweep->started)},
                      {"seconds", Seconds{sweep->duration}.count()},
                      {"ports", sweep->ports},
                      {"failed", sweep->failed}};
}

json::value manager_json(const FabricView& view) {
  if (!view.manager) return nullptr;
  const auto port = port_of(*view.manager, view.topology());
  return json::object{
      {"guid", to_string(port ? view.topology().node_of(*port).guid : view.manager->port_guid)},
      {"lid", view.manager->lid},
      {"name", port ? to_json(view.layout->name_of(*port)) : nullptr}};
}

json::object freshness_json(const FabricView& view) {
  std::size_t switches = 0;
  std::size_t tables = 0;
  for (const Node& node : view.topology().nodes()) {
    if (node.kind != NodeKind::kSwitch) continue;
    ++switches;
    tables += view.routes->count(node.guid);
  }
  json::object requests;
  for (const auto& [name, count] : kRequestCounts) {
    if (view.last_sweep && view.last_sweep->requests.sent > 0)
      requests[name] = view.last_sweep->requests.*count;
  }
  return {{"name", view.name},
          {"imported", view.imported},
          {"stale", view.is_stale(now())},
          {"discovered", to_json(view.discovered)},
          {"last_sweep", sweep_json(view.last_sweep)},
          {"routes", json::object{{"switches", switches},
                                  {"tables", tables},
                                  {"oldest_read", to_json(view.oldest_table())}}},
          {"subnet_manager", manager_json(view)},
          {"requests", std::move(requests)}};
}

json::value acknowledgement_json(const Acknowledgement* word) {
  if (word == nullptr) return nullptr;
  return json::object{{"at", to_json(word->at)}, {"comment", word->comment}};
}

json::array events_json(const std::vector<Event>& events, const Triage& triage, Time at) {
  json::array list;
  for (const Event& event : events) {
    list.push_back(
        json::object{{"id", event_id(event)},
                     {"fabric", event.fabric},
                     {"at", to_json(event.at)},
                     {"ended", to_json(event.ended)},
                     {"kind", to_string(event.kind)},
                     {"severity", to_string(event.severity)},
                     {"port", to_json(event.port)},
                     {"peer", to_json(event.peer)},
                     {"hosts", to_json(event.hosts)},
                     {"message", event.message},
                     {"value", to_json(event.value)},
                     {"limit", to_json(event.limit)},
                     {"cause", null_if_empty(event.cause)},
                     {"acknowledged", acknowledgement_json(triage.acknowledgement(event))},
                     {"silenced", triage.is_silenced(event, at)}});
  }
  return list;
}

std::vector<PortIndex> ports_to_pull(const FabricView& view, const Arguments& arguments) {
  std::vector<NodeIndex> nodes;
  if (arguments.text("chassis")) {
    const auto chassis =
        std::ranges::find(view.layout->chassis, arguments.guid("chassis"), &Chassis::guid);
    if (chassis == view.layout->chassis.end())
      throw HttpError(404, "the fabric has no such chassis");
    if (arguments.text("port")) arguments.reject("port", "left out for a chassis");
    nodes = chassis->chips;
  } else if (const auto number = arguments.port_number("port")) {
    return {find_port(view, arguments.guid("guid"), number)};
  } else {
    nodes = {find_node(view, arguments.guid("guid"))};
  }
  std::vector<PortIndex> ports;
  for (const NodeIndex node : nodes) {
    for (PortIndex i = 0; i < view.topology().nodes()[node].ports.size(); ++i) {
      ports.push_back(view.topology().first_port(node) + i);
    }
  }
  return ports;
}

Response get_status(const Sources& sources, const Arguments& /*arguments*/) {
  json::array fabrics;
  for (const FabricView& view : sources.fabrics.live_views())
    fabrics.push_back(freshness_json(view));
  const auto outage = sources.batches.outage();
  return json_response({{"version", WEFT_VERSION},
                        {"at", to_json(now())},
                        {"database", json::object{{"ok", !outage}, {"error", to_json(outage)}}},
                        {"fabrics", std::move(fabrics)}});
}

Response get_health(const Sources& sources, const Arguments& arguments) {
  const FabricView view =
      sources.fabrics.view(arguments.required("fabric"), std::nullopt, Detail::kCounters);
  const auto at = arguments.time("at");
  constexpr std::uint32_t kMostIncidents = 100'000;
  std::vector<Event> incidents =
      at ? sources.health.events({{*at, *at}, view.name, {}, {}, kMostIncidents})
         : sources.health.incidents(view.name);
  const auto host = arguments.text("host");
  if (host)
    std::erase_if(incidents, [&](const Event& incident) { return !incident.affects(*host); });
  std::ranges::sort(incidents, std::greater{},
                    [](const Event& e) { return std::tuple{e.severity, e.at, e.subject}; });
  const FabricView then = at ? view_of(sources, arguments) : view;
  json::object reply{
      {"fabric", freshness_json(then)},
      {"incidents", events_json(incidents, *sources.triage.current(), at.value_or(now()))}};
  if (host) reply["rails"] = then.layout->hosts.rails(*host).size();
  return json_response(reply);
}

Response list_events(const Sources& sources, const Arguments& arguments) {
  constexpr std::uint32_t kLargestPage = 10'000;
  EventSearch search{.during = arguments.range(),
                     .fabric = arguments.text("fabric"),
                     .host = arguments.text("host")};
  search.limit = arguments.number("limit", 1, kLargestPage).value_or(search.limit);
  if (const auto kind = arguments.event_kind("kind")) search.kinds = {*kind};
  std::vector<Event> events = sources.health.events(search);
  const bool truncated = events.size() > search.limit;
  if (truncated) events.pop_back();
  return json_response({{"events", events_json(events, *sources.triage.current(), now())},
                        {"truncated", truncated}});
}

Response get_cables(const Sources& sources, const Arguments& arguments) {
  const FabricView view = view_of(sources, arguments, Detail::kCountersAndJobs);
  const Time to = arguments.time("at").value_or(now());
  const Time from =
      arguments.time("from").value_or(std::max<Time>(to - std::chrono::days{7}, Time{}));
  const auto end_json = [](const CableEnd& end) {
    return extended(to_json(end.port), {{"name", end.name}});
  };
  json::array cables;
  for (const SuspectCable& cable :
       sources.health.cables(view, {from, arguments.time("at").value_or(kLatestTime)})) {
    cables.push_back(json::object{{"a", end_json(cable.a)},
                                  {"b", end_json(cable.b)},
                                  {"up", cable.up},
                                  {"score", std::round(cable.score * 10) / 10},
                                  {"reasons", to_json(cable.reasons)},
                                  {"jobs", to_json(cable.jobs)}});
  }
  return json_response({{"cables", std::move(cables)}});
}

Response get_impact(const Sources& sources, const Arguments& arguments) {
  constexpr std::array kEffects{"cut_off", "lose_rail", "rerouted", "lose_bandwidth"};
  const FabricView view = view_of(sources, arguments, Detail::kCountersAndJobs);
  const Impact impact = sources.health.impact(view, ports_to_pull(view, arguments),
                                              arguments.time("at").value_or(now()));
  json::array jobs;
  for (const auto& [job, effect] : impact.jobs) {
    jobs.push_back(extended(to_json(job.key), {{"name", null_if_empty(job.name)},
                                               {"user", null_if_empty(job.user)},
                                               {"effect", kEffects.at(std::size_t(effect))}}));
  }
  return json_response({{"cut_off", to_json(impact.cut_off)},
                        {"lose_rail", to_json(impact.lose_rail)},
                        {"lose_bandwidth", to_json(impact.lose_bandwidth)},
                        {"jobs", std::move(jobs)}});
}

}  // namespace

RouteList health_routes(const Sources& sources) {
  return {
      from_memory(query("/status", sources, get_status)),
      from_memory(query("/fabrics/{fabric}/health", sources, get_health)),
      query("/events", sources, list_events),
      query("/fabrics/{fabric}/cables", sources, get_cables),
      query("/fabrics/{fabric}/impact", sources, get_impact),
  };
}

}  // namespace weft::web
