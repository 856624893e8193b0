#include "web/metrics/metric_routes.h"

#include <fmt/format.h>

#include "web/metrics/text_exposition.h"

namespace weft::web {
namespace {

template <typename Enum>
Enum chosen(const Arguments& arguments, const char* name, const auto& names, Enum usual) {
  const auto text = arguments.text(name);
  if (!text) return usual;
  if (const auto found = enumerator_named<Enum>(names, *text)) return *found;
  arguments.reject(name, fmt::format("one of {}", fmt::join(names, ", ")));
}

using Writer = void (*)(const Readout&, const MetricChoice&, SeriesSink&);

Response scrape(MetricSource& source, const Arguments& arguments, Writer write) {
  constexpr std::size_t kBytesPerPort = 4096;
  MetricChoice choice = source.usual_choice();
  choice.detail = chosen(arguments, "detail", kMetricDetails, choice.detail);
  choice.ports = chosen(arguments, "ports", kPortChoices, choice.ports);
  choice.most_jobs = arguments.number("jobs", 0, kMostJobsInMetrics).value_or(choice.most_jobs);

  Readout readout = source.readout();
  if (const auto name = arguments.text("fabric")) {
    std::erase_if(readout.fabrics, [&](const FabricReadout& it) { return it.view.name != *name; });
    if (readout.fabrics.empty())
      throw HttpError(404, fmt::format("there is no fabric '{:.80}'", *name));
  }
  std::size_t ports = 0;
  for (const FabricReadout& fabric : readout.fabrics) ports += fabric.view.topology().port_count();
  TextExposition text{ports * kBytesPerPort};
  write(readout, choice, text);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = text.finish()};
}

}  // namespace

void write_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out) {
  write_self_metrics(readout, out);
  write_fabric_metrics(readout, choice, out);
  write_job_metrics(readout, choice, out);
  write_port_metrics(readout, choice, out);
}

RouteList metric_routes(MetricSource& source) {
  const auto route = [&source](const char* path, Writer write) {
    return from_memory({"GET", path, Permission::kRead,
                        [&source, write](const Request&, const Arguments& arguments) {
                          return scrape(source, arguments, write);
                        }});
  };
  return {route("/metrics", write_metrics),
          route("/metrics/infiniband_exporter",
                [](const Readout& readout, const MetricChoice& choice, SeriesSink& out) {
                  write_exporter_metrics(readout, choice.ports, out);
                })};
}

}  // namespace weft::web
