#include "daemon/outlets/alert_settings.h"

#include <fmt/format.h>

#include <cmath>

#include "analysis/alerts/subjects.h"
#include "daemon/outlets/endpoint_settings.h"
#include "model/hostlist.h"
#include "model/metric.h"
#include "web/alert_payloads.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

constexpr std::array<std::string_view, 3> kSeverities{"info", "warning", "critical"};

std::string name_from(const Settings& table, std::span<const AlertRule> earlier) {
  std::string name = table.required("name");
  if (!is_fabric_name(name)) table.reject("name", fmt::format("use {}", kFabricNameRule));
  if (parse_event_kind(name) || name == kSweepsOverdue || name == analysis::incident_rule({}).name)
    table.reject("name", "Weft's own alerts have that name, so choose another");
  if (std::ranges::count(earlier, name, &AlertRule::name) > 0)
    table.reject("name", "an earlier rule has that name, so choose another");
  return name;
}

/// Returns whether it is a fraction.
bool read_metric(const Settings& table, AlertRule& rule) {
  const auto scope = table.choice("on", {"port", "job"});
  rule.metric = table.required("metric");
  const auto of_port = scope != "job" ? parse_metric(rule.metric) : std::nullopt;
  const JobMetric* of_job = scope != "port" ? find_job_metric(rule.metric) : nullptr;
  if (of_port && of_job != nullptr)
    table.reject("metric", R"(ports and jobs both have it, so add on = "port" or on = "job")");
  if (!of_port && of_job == nullptr) {
    std::vector<std::string_view> names(kJobMetrics.size());
    std::ranges::transform(kJobMetrics, names.begin(), &JobMetric::name);
    table.reject("metric", fmt::format("a port has utilization, stall, errors_per_second and "
                                       "COUNTER_per_second, and a job has {}",
                                       fmt::join(names, ", ")));
  }
  rule.scope = of_port ? AlertScope::kPort : AlertScope::kJob;
  return of_port ? of_port->is_fraction() : of_job->is_fraction;
}

Threshold threshold_from(const Settings& table, bool is_fraction) {
  const bool above = !table.has("below");
  const char* key = above ? "above" : "below";
  if (table.has("above") != above) table.reject(key, "give a rule either above or below");
  const double value = table.number(key).value();
  if (!std::isfinite(value) || value < 0 || (!above && value == 0))
    table.reject(key, "no reading is below 0, so give it a number that readings can cross");
  if (is_fraction && (above ? value >= 1 : value > 1))
    table.reject(key, "this metric is a fraction up to 1, so write 90% as 0.9");
  return {value, above};
}

void read_matchers(const Settings& table, AlertRule& rule) {
  const bool on_ports = rule.scope == AlertScope::kPort;
  for (const char* key :
       on_ports ? std::array{"users", "partitions"} : std::array{"hosts", "ports"}) {
    if (table.has(key))
      table.reject(key, fmt::format("a rule on {}s cannot have it", to_string(rule.scope)));
  }
  rule.fabric = table.text("fabric").value_or("");
  if (!rule.fabric.empty() && !is_fabric_name(rule.fabric))
    table.reject("fabric", "name one fabric, or leave it out for all");
  rule.ports = choice_from(table, "ports", kPortChoices, rule.ports);
  rule.users = table.list("users");
  rule.partitions = table.list("partitions");
  try {
    if (const auto hosts = table.text("hosts")) rule.hosts = expand_hostlist(*hosts);
  } catch (const std::invalid_argument& cause) {
    table.reject("hosts", cause.what());
  }
}

AlertRule rule_from(const Settings& table, std::span<const AlertRule> earlier) {
  table.allow({"name", "on", "metric", "above", "below", "for", "clear_after", "severity", "limit",
               "summary", "labels", "fabric", "hosts", "ports", "users", "partitions"});
  AlertRule rule{.name = name_from(table, earlier)};
  rule.threshold = threshold_from(table, read_metric(table, rule));
  rule.fire_after = table.duration("for").value_or(0s);
  rule.clear_after = table.duration("clear_after").value_or(1min);
  rule.severity = choice_from(table, "severity", kSeverities, rule.severity);
  if (const auto limit = table.integer("limit", 1, 10'000)) rule.most_alerts = std::size_t(*limit);
  rule.summary = table.text("summary").value_or("");
  rule.labels = table.pairs("labels");
  check_label_names(table, "labels", rule.labels);
  for (const std::string_view own : web::kOwnAlertLabels) {
    if (rule.labels.contains(std::string{own}))
      table.blame("labels",
                  fmt::format("Weft sets the label '{}' itself; choose another name", own));
  }
  read_matchers(table, rule);
  return rule;
}

/// FNV-1a, because std::hash may change with the compiler and this is stored.
std::uint64_t digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3;
  return hash;
}

void add_receivers(const Settings& settings, const std::string& key, Receiver::Kind kind,
                   std::vector<Receiver>& receivers) {
  constexpr std::string_view kAlertsPath = "/api/v2/alerts";
  int number = 0;
  for (const std::string& url : settings.list(key)) {
    wire::Endpoint endpoint = endpoint_from(settings, key, url);
    endpoint.headers.emplace_back("Content-Type: application/json");
    endpoint.has_secret_path = kind == Receiver::Kind::kWebhook;
    if (kind == Receiver::Kind::kAlertmanager) {
      while (endpoint.url.ends_with('/')) endpoint.url.pop_back();
      if (!endpoint.url.ends_with(kAlertsPath)) endpoint.url += kAlertsPath;
    }
    const wire::UrlParts parts = wire::split_url(endpoint.url).value();
    const std::string identity =
        fmt::format("{}-{:016x}", to_string(kind), digest(parts.origin + parts.path));
    if (std::ranges::count(receivers, identity, &Receiver::key) > 0)
      settings.blame(key, "one URL is there twice; remove one");
    receivers.push_back({kind, to_string(kind) + std::to_string(++number), parts.origin, identity,
                         std::move(endpoint)});
  }
}

}  // namespace

SettingGroup alert_settings() {
  return {
      "Alerts",
      {{"alertmanager", "URLS", "", "Every Alertmanager of the cluster, with commas between"},
       {"alertmanager_token_file", "FILE", "", "A bearer token for them"},
       {"alert_webhook", "URLS", "", "Where to post each alert as it fires and as it clears"},
       {"alert_webhook_token_file", "FILE", "", "A bearer token for that"},
       {"alert_incidents", "SEVERITY", "warning",
        "Health incidents this grave are alerts: info, warning, critical or none", Takes::kReload},
       {"alert", "", "", "A rule on a port's or a job's metric", Takes::kReload}},
      [](const Settings& settings) {
        alert_rules_from(settings);
        receivers_from(settings);
      }};
}

std::vector<AlertRule> alert_rules_from(const Settings& settings) {
  std::vector<AlertRule> rules;
  const auto least = settings.choice("alert_incidents", {"info", "warning", "critical", "none"});
  if (const auto severity = parse_severity(least.value_or("warning")))
    rules.push_back(analysis::incident_rule(*severity));
  for (const Settings& table : settings.tables("alert")) rules.push_back(rule_from(table, rules));
  return rules;
}

std::vector<Receiver> receivers_from(const Settings& settings) {
  std::vector<Receiver> receivers;
  add_receivers(settings, "alertmanager", Receiver::Kind::kAlertmanager, receivers);
  add_receivers(settings, "alert_webhook", Receiver::Kind::kWebhook, receivers);
  return receivers;
}

}  // namespace weft::daemon
