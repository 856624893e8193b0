#include "web/triage_routes.h"

#include <fmt/core.h>

#include <limits>

#include "runtime/clock.h"
#include "web/json.h"
#include "web/sources.h"

namespace weft::web {
namespace {

constexpr std::uint32_t kLargestNumber = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t kLongestComment = 1000;

Event find_event(const Sources& sources, const Arguments& arguments) {
  const std::string id = arguments.required("event");
  if (const auto at = event_start(id)) {
    // Every incident that was open at that moment is found too.
    for (Event& event : sources.health.events(
             {.during = {*at, *at}, .fabric = arguments.required("fabric"), .limit = 200'000})) {
      if (event_id(event) == id) return std::move(event);
    }
  }
  throw HttpError(404, "the fabric has no event with that id");
}

Response acknowledge(const Sources& sources, const Arguments& arguments, std::string_view body) {
  const std::string comment =
      Arguments::in_body(body, {"comment"}).line("comment", kLongestComment).value_or("");
  sources.triage.acknowledge(find_event(sources, arguments), Acknowledgement{now(), comment});
  return {.status = 204};
}

Response unacknowledge(const Sources& sources, const Arguments& arguments,
                       std::string_view /*body*/) {
  sources.triage.acknowledge(find_event(sources, arguments), std::nullopt);
  return {.status = 204};
}

json::object silence_json(const Silence& silence) {
  json::object object{{"id", silence.id},
                      {"from", to_json(silence.during.from)},
                      {"until", to_json(silence.during.to)},
                      {"fabric", to_json(silence.fabric)},
                      {"kind", nullptr},
                      {"host", to_json(silence.host)},
                      {"guid", nullptr},
                      {"port", nullptr},
                      {"rule", to_json(silence.rule)},
                      {"job", to_json(silence.job)},
                      {"comment", silence.comment}};
  if (silence.kind) object["kind"] = to_string(*silence.kind);
  if (silence.node) object["guid"] = to_string(*silence.node);
  if (silence.port) object["port"] = *silence.port;
  return object;
}

Response list_silences(const Sources& sources, const Arguments& /*arguments*/) {
  const auto triage = sources.triage.current();
  json::array silences;
  for (const Silence& silence : triage->silences) {
    if (silence.during.to > now()) silences.push_back(silence_json(silence));
  }
  return json_response({{"silences", std::move(silences)}});
}

Silence silence_in(std::string_view body) {
  constexpr std::size_t kLongestName = 255;
  const auto fields = Arguments::in_body(
      body, {"until", "comment", "fabric", "kind", "host", "guid", "port", "rule", "job"});
  Silence silence{.during = {now(), fields.time("until").value_or(Time{})},
                  .fabric = fields.line("fabric", kLongestName),
                  .kind = fields.event_kind("kind"),
                  .host = fields.line("host", kLongestName),
                  .port = fields.port_number("port"),
                  .rule = fields.line("rule", kLongestName),
                  .job = fields.line("job", kLongestName),
                  .comment = fields.line("comment", kLongestComment).value_or("")};
  if (fields.text("guid") || silence.port) silence.node = fields.guid("guid");
  if (silence.during.to <= silence.during.from)
    throw HttpError(400, "'until' must be a time to come");
  if (!silence.fabric && !silence.kind && !silence.host && !silence.node && !silence.rule &&
      !silence.job) {
    throw HttpError(400,
                    "say what to silence with 'fabric', 'kind', 'host', 'guid', 'rule' or 'job'");
  }
  return silence;
}

/// Alerts know an array's task by its own number, and not as `57_3`.
std::string own_id(JobSource& jobs, const std::string& id) try {
  return jobs.job({id}).key.id;
} catch (const HttpError& refusal) {
  if (refusal.status() != 404) throw;
  return id;  // It may have yet to start.
}

Response add_silence(const Sources& sources, const Arguments& /*arguments*/,
                     std::string_view body) {
  Silence silence = silence_in(body);
  if (silence.job) silence.job = own_id(sources.jobs, *silence.job);
  silence.id = sources.triage.add(silence);
  Response response = json_response(silence_json(silence));
  response.status = 201;
  return response;
}

Response end_silence(const Sources& sources, const Arguments& arguments,
                     std::string_view /*body*/) {
  if (sources.triage.end_silence(*arguments.number("silence", 0, kLargestNumber), now()))
    return {.status = 204};
  throw HttpError(404, "no silence with that id is in force");
}

Response list_thresholds(const Sources& sources, const Arguments& /*arguments*/) {
  Thresholds in_force = sources.triage.current()->thresholds;
  json::array thresholds;
  for (const auto& [counter, configured] : sources.triage.configured()) {
    in_force.emplace(counter, configured);
    thresholds.push_back(json::object{{"counter", to_string(counter)},
                                      {"per_hour", in_force[counter]},
                                      {"configured", configured}});
  }
  return json_response({{"thresholds", std::move(thresholds)}});
}

Counter judged_counter(const Sources& sources, const Arguments& arguments) {
  for (const auto& [counter, configured] : sources.triage.configured()) {
    if (to_string(counter) == arguments.required("counter")) return counter;
  }
  throw HttpError(404, "that counter has no threshold; /thresholds lists those that do");
}

Response set_threshold(const Sources& sources, const Arguments& arguments, std::string_view body) {
  const auto fields = Arguments::in_body(body, {"per_hour"});
  fields.required("per_hour");
  sources.triage.set_threshold(judged_counter(sources, arguments),
                               fields.number("per_hour", 0, kLargestNumber));
  return {.status = 204};
}

Response reset_threshold(const Sources& sources, const Arguments& arguments,
                         std::string_view /*body*/) {
  sources.triage.set_threshold(judged_counter(sources, arguments), std::nullopt);
  return {.status = 204};
}

}  // namespace

RouteList triage_routes(const Sources& sources) {
  const char* acknowledgement = "/fabrics/{fabric}/events/{event}/acknowledgement";
  return {
      change("PUT", acknowledgement, sources, acknowledge),
      change("DELETE", acknowledgement, sources, unacknowledge),
      query("/silences", sources, list_silences),
      change("POST", "/silences", sources, add_silence),
      change("DELETE", "/silences/{silence}", sources, end_silence),
      query("/thresholds", sources, list_thresholds),
      change("PUT", "/thresholds/{counter}", sources, set_threshold),
      change("DELETE", "/thresholds/{counter}", sources, reset_threshold),
  };
}

}  // namespace weft::web
