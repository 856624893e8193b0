#include "web/alert_routes.h"

#include <algorithm>

#include "runtime/clock.h"
#include "web/alert_json.h"

namespace weft::web {
namespace {

AlertSearch search_in(const Arguments& arguments) {
  return {arguments.range(), arguments.text("fabric"), arguments.text("rule"),
          arguments.text("job"), arguments.number("limit", 1, 10'000).value_or(1000)};
}

Response listing(AlertSource& source, std::span<const AlertRecord> records, std::size_t limit) {
  const auto triage = source.triage();
  json::array alerts;
  for (const AlertRecord& record : records.first(std::min(limit, records.size()))) {
    alerts.push_back(
        extended(alert_json(record.alert), {{"silenced", triage->is_silenced(record.alert, now())},
                                            {"notified", !record.told_firing.empty()}}));
  }
  return json_response({{"alerts", std::move(alerts)}, {"truncated", records.size() > limit}});
}

Response list_open(AlertSource& source, const Arguments& arguments) {
  const AlertSearch search = search_in(arguments);
  std::vector<AlertRecord> records = source.open();
  std::erase_if(records, [&](const AlertRecord& record) {
    const Alert& alert = record.alert;
    return (search.fabric && search.fabric != alert.fabric) ||
           (search.rule && search.rule != alert.rule) ||
           (search.job && (!alert.job || search.job != alert.job->id));
  });
  std::ranges::stable_sort(records, std::greater{}, [](const AlertRecord& record) {
    return std::tuple{record.alert.fired.has_value(), record.alert.severity, record.alert.since};
  });
  return listing(source, records, search.limit);
}

Response list_history(AlertSource& source, const Arguments& arguments) {
  const AlertSearch search = search_in(arguments);
  return listing(source, source.history(search), search.limit);
}

Response list_rules(AlertSource& source, const Arguments& /*arguments*/) {
  json::array rules;
  for (const RuleStatus& status : source.rules()) {
    const AlertRule& rule = status.rule;
    const bool has_threshold = rule.scope != AlertScope::kIncident;
    rules.push_back(
        extended({{"name", rule.name},
                  {"on", to_string(rule.scope)},
                  {"metric", null_if_empty(rule.metric)},
                  {"for_seconds", Seconds{rule.fire_after}.count()},
                  {"clear_after_seconds", Seconds{rule.clear_after}.count()},
                  {"severity", to_string(rule.severity)},
                  {"fabric", null_if_empty(rule.fabric)},
                  {"summary", null_if_empty(rule.summary)},
                  {"labels", labels_json(rule.labels)},
                  {"pending", status.pending},
                  {"firing", status.firing},
                  {"omitted", status.omitted}},
                 threshold_json(has_threshold ? std::optional{rule.threshold} : std::nullopt)));
  }
  return json_response({{"rules", std::move(rules)}});
}

Response list_receivers(AlertSource& source, const Arguments& /*arguments*/) {
  json::array receivers;
  for (const auto& [name, kind, address, delivery] : source.receivers()) {
    receivers.push_back(json::object{{"name", name},
                                     {"kind", kind},
                                     {"address", address},
                                     {"delivered", delivery.delivered},
                                     {"failures", delivery.failures},
                                     {"dropped", delivery.dropped},
                                     {"waiting", delivery.waiting},
                                     {"last_success", to_json(delivery.last_success)},
                                     {"error", null_if_empty(delivery.error)}});
  }
  return json_response({{"receivers", std::move(receivers)}});
}

}  // namespace

RouteList alert_routes(AlertSource& source) {
  return {query("/alerts", source, list_open), query("/alerts/history", source, list_history),
          query("/alerts/rules", source, list_rules),
          query("/alerts/receivers", source, list_receivers)};
}

}  // namespace weft::web
