#include "web/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

#include "runtime/clock.h"
#include "web/port_metrics.h"
#include "web/triage_routes.h"

namespace weft::web {
namespace {

/// Gauges that are read off the present state, in a registry that lasts for one scrape.
std::vector<prometheus::MetricFamily> health(std::span<const FabricView> views,
                                             const Sources& sources) {
  prometheus::Registry registry;
  const auto set = [&](const char* name, const char* help, const prometheus::Labels& labels,
                       double value) {
    prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(value);
  };
  set("weft_build_info", "The running release.", {{"version", WEFT_VERSION}}, 1);
  set("weft_database_up", "Whether the latest transaction reached the database.", {},
      sources.batches.outage() ? 0 : 1);
  const auto triage = sources.triage.current();
  for (const FabricView& view : views) {
    std::vector<Event> incidents = sources.health.incidents(view.name);
    std::erase_if(incidents, [&](const Event& open) { return triage->is_silenced(open, now()); });
    for (const Severity severity : {Severity::kInfo, Severity::kWarning, Severity::kCritical}) {
      set("weft_incidents", "Incidents that are open and not silenced.",
          {{"fabric", view.name}, {"severity", std::string{to_string(severity)}}},
          static_cast<double>(std::ranges::count(incidents, severity, &Event::severity)));
    }
    if (!view.last_sweep) continue;
    const SweepSummary& sweep = *view.last_sweep;
    const prometheus::Labels fabric{{"fabric", view.name}};
    set("weft_sweep_timestamp_seconds", "When the latest sweep began.", fabric,
        unix_seconds(sweep.started));
    set("weft_sweep_duration_seconds", "How long it took.", fabric,
        Seconds{sweep.duration}.count());
    set("weft_sweep_ports", "The ports that it read.", fabric, sweep.ports);
    set("weft_sweep_failed_ports", "The ports that gave no reading.", fabric, sweep.failed);
  }
  return registry.Collect();
}

}  // namespace

struct Metrics::Families {
  using Counters = prometheus::Family<prometheus::Counter>;

  Counters& counters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Counters& requests = counters("weft_http_requests_total", "Requests answered, ingest included.");
  Counters& seconds = counters("weft_http_handler_seconds_total", "Time spent answering them.");
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}
Metrics::~Metrics() = default;

void Metrics::count_request(const std::string& route, unsigned status, Seconds took) {
  families_->requests.Add({{"route", route}, {"code", std::to_string(status)}}).Increment();
  families_->seconds.Add({{"route", route}}).Increment(took.count());
}

Response Metrics::scrape(const Sources& sources) const {
  const std::vector<FabricView> views = sources.fabrics.live_views();
  const prometheus::TextSerializer serializer;
  std::string text = port_metrics(views, now());
  text += serializer.Serialize(health(views, sources));
  text += serializer.Serialize(families_->registry.Collect());
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)};
}

}  // namespace weft::web
