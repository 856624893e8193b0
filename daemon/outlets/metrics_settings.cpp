#include "daemon/outlets/metrics_settings.h"

#include "daemon/outlets/endpoint_settings.h"
#include "runtime/host_name.h"
#include "web/metrics/readout.h"

namespace weft::daemon {
namespace {

using namespace std::chrono_literals;

std::map<std::string, std::string> assignments_in(const Settings& settings, const char* key) {
  std::map<std::string, std::string> assignments;
  for (const std::string& item : settings.list(key)) {
    const auto equals = item.find('=');
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (equals == 0 || equals == std::string::npos || std::ranges::any_of(item, is_control))
      settings.blame(key, "write each as NAME=VALUE, on one line");
    assignments[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return assignments;
}

}  // namespace

SettingGroup metrics_settings() {
  constexpr Takes kReload = Takes::kReload;
  return {
      "Prometheus",
      {{"metrics_detail", "LEVEL", "full",
        "Series for each port: summary (0), traffic (7) or full (26)", kReload},
       {"metrics_ports", "WHOSE", "all", "The ports that get series: all, switches or adapters",
        kReload},
       {"metrics_jobs", "N", "1000", "The most jobs on a fabric that get series, the largest first",
        kReload},
       {"remote_write", "URL", "", "Where to push the series, by Prometheus's remote write"},
       {"remote_write_interval", "DURATION", "30s", "How often"},
       {"remote_write_names", "WHOSE", "weft", "Which series: weft, infiniband_exporter or both"},
       {"remote_write_labels", "PAIRS", "", "For every series, over job=weft and instance=HOST"},
       {"remote_write_headers", "PAIRS", "", "For every request, such as X-Scope-OrgID=hpc"},
       {"remote_write_token_file", "FILE", "", "A bearer token for it"},
       {"remote_write_buffer", "SIZE", "256MB", "The most memory for samples while it is away"},
       {"outbound_ca_file", "FILE", "",
        "Who signs the certificates of remote write and of alerts' receivers"}},
      [](const Settings& settings) {
        metric_choice_from(settings);
        remote_write_from(settings);
      }};
}

web::MetricChoice metric_choice_from(const Settings& settings) {
  const web::MetricChoice usual;
  return {
      choice_from(settings, "metrics_detail", web::kMetricDetails, usual.detail),
      choice_from(settings, "metrics_ports", kPortChoices, usual.ports),
      static_cast<std::uint32_t>(
          settings.integer("metrics_jobs", 0, web::kMostJobsInMetrics).value_or(usual.most_jobs))};
}

std::optional<RemoteWritePlan> remote_write_from(const Settings& settings) {
  const std::string names =
      settings.choice("remote_write_names", {"weft", "infiniband_exporter", "both"})
          .value_or("weft");
  RemoteWritePlan plan{.interval = settings.duration("remote_write_interval", 1s).value_or(30s),
                       .buffer_bytes = settings.size("remote_write_buffer").value_or(256'000'000),
                       .labels = assignments_in(settings, "remote_write_labels"),
                       .own_names = names != "infiniband_exporter",
                       .exporter_names = names != "weft"};
  check_label_names(settings, "remote_write_labels", plan.labels);
  plan.labels.emplace("job", "weft");
  plan.labels.emplace("instance", host_name());
  const auto headers = assignments_in(settings, "remote_write_headers");
  const std::string url = settings.text("remote_write").value_or("");
  if (url.empty()) return std::nullopt;
  plan.endpoint = endpoint_from(settings, "remote_write", url);
  for (const auto& [name, value] : headers) plan.endpoint.headers.push_back(name + ": " + value);
  return plan;
}

}  // namespace weft::daemon
