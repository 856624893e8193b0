#include "web/alert_json.h"

#include <fmt/format.h>

#include "model/wording.h"
#include "web/alert_payloads.h"

namespace weft::web {
namespace {

std::string_view state_of(const Alert& alert) {
  if (alert.ended) return "resolved";
  return alert.fired ? "firing" : "pending";
}

/// Alertmanager knows an alert by these, so they come only from fields that are fixed once it
/// fires.
json::object identifying_labels(const Alert& alert) {
  json::object labels = labels_json(alert.labels);
  const auto set = [&](const char* name, std::string_view value) {
    if (!value.empty()) labels[name] = value;
  };
  set("alertname", alert.rule);
  set("severity", to_string(alert.severity));
  set("fabric", alert.fabric);
  set("node", alert.node);
  set("user", alert.user);
  if (alert.port) set("guid", to_string(alert.port->guid));
  if (alert.port && alert.port->port != 0) set("port", std::to_string(alert.port->port));
  if (alert.job) {
    set("cluster", alert.job->cluster);
    set("job_id", alert.job->id);
    set("attempt", std::to_string(alert.job->attempt));
  }
  return labels;
}

/// Chat services read `<...>` as a link or a mention, and devices and jobs choose their own names.
std::string for_chat(std::string_view text) {
  std::string out;
  for (const char c : text) {
    out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return out;
}

}  // namespace

json::object labels_json(const std::map<std::string, std::string>& labels) {
  json::object object;
  for (const auto& [name, value] : labels) object[name] = value;
  return object;
}

json::object threshold_json(const std::optional<Threshold>& threshold) {
  json::object object{{"above", nullptr}, {"below", nullptr}};
  if (threshold) object[threshold->above ? "above" : "below"] = threshold->value;
  return object;
}

json::object alert_json(const Alert& alert) {
  return extended(
      {{"id", alert.id},
       {"rule", alert.rule},
       {"on", to_string(alert.scope)},
       {"state", state_of(alert)},
       {"severity", to_string(alert.severity)},
       {"fabric", alert.fabric},
       {"port", to_json(alert.port)},
       {"peer", to_json(alert.peer)},
       {"node", null_if_empty(alert.node)},
       {"job", to_json(alert.job)},
       {"user", null_if_empty(alert.user)},
       {"hosts", to_json(alert.hosts)},
       {"metric", null_if_empty(alert.metric)},
       {"value", to_json(alert.value)},
       {"worst", to_json(alert.worst)},
       {"since", to_json(alert.since)},
       {"fired", to_json(alert.fired)},
       {"ended", to_json(alert.ended)},
       {"ending", null_if_empty(std::string{alert.ending ? to_string(*alert.ending) : ""})},
       {"message", alert.message},
       {"labels", labels_json(alert.labels)}},
      threshold_json(alert.threshold));
}

std::string alertmanager_payload(std::span<const Alert> alerts, Time valid_until) {
  std::vector<std::string> objects;
  objects.reserve(alerts.size());
  for (const Alert& alert : alerts) {
    json::object annotations{{"summary", alert.message}, {"id", alert.id}};
    if (!alert.hosts.empty()) annotations["hosts"] = listed(alert.hosts);
    if (alert.ending) annotations["ending"] = to_string(*alert.ending);
    objects.push_back(web::serialize({{"labels", identifying_labels(alert)},
                                      {"annotations", std::move(annotations)},
                                      {"startsAt", to_rfc3339(alert.fired.value())},
                                      {"endsAt", to_rfc3339(alert.ended.value_or(valid_until))}}));
  }
  return fmt::format("[{}]", fmt::join(objects, ","));
}

std::string webhook_payload(Alert alert, bool of_ending) {
  if (!of_ending) {
    alert.ended.reset();
    alert.ending.reset();
  }
  std::string heading{of_ending ? "resolved" : to_string(alert.severity)};
  if (alert.ending && alert.ending != AlertEnding::kRecovered) {
    heading = fmt::format("ended: {}", to_string(*alert.ending));
  }
  const std::string text =
      fmt::format("[{}] {} on {}: {}", heading, alert.rule, alert.fabric, alert.message);
  return web::serialize(
      {{"status", state_of(alert)}, {"text", for_chat(text)}, {"alert", alert_json(alert)}});
}

}  // namespace weft::web
