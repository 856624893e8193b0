#include "web/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/registry.h>

#include "web/metrics/series_sink.h"

namespace weft::web {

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

void Metrics::write(SeriesSink& out) const {
  for (const prometheus::MetricFamily& family : families_->registry.Collect()) {
    out.counters(family.name, family.help);
    for (const prometheus::ClientMetric& series : family.metric) {
      std::vector<SeriesSink::Tag> tags;
      tags.reserve(series.label.size());
      for (const auto& label : series.label) tags.emplace_back(label.name, label.value);
      out.add(out.encode(tags), series.counter.value);
    }
  }
}

}  // namespace weft::web
