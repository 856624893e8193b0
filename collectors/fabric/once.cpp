#include "collectors/fabric/once.h"

#include <fmt/format.h>

#include <algorithm>

#include "collectors/fabric/sweeper.h"
#include "collectors/fabric/table_keeper.h"

namespace weft::fabric {
namespace {

template <typename Job>
Seconds complete(Engine& engine, const Job& job) {
  const Instant start = engine.now();
  while (!job.done()) engine.step(Instant::max());
  return engine.now() - start;
}

}  // namespace

Measurement measure_once(Engine& engine, unsigned sweeps) {
  Measurement result;
  {
    Discovery discovery{engine, {}};
    result.discovery = complete(engine, discovery);
    auto survey = discovery.take();
    if (!survey) throw local_port_failure();
    result.survey = std::move(*survey);
  }
  {
    TableKeeper keeper{engine, result.survey, Effort::kFull};
    keeper.reread();
    const Instant start = engine.now();
    for (keeper.tend(); keeper.busy(); keeper.tend()) engine.step(Instant::max());
    result.routes = engine.now() - start;
    result.tables = keeper.size();
  }
  Roster roster{engine};
  roster.adopt(*result.survey.topology);
  while (!roster.settled()) engine.step(Instant::max());

  for (unsigned i = 0; i < sweeps; ++i) {
    Sweeper sweeper{engine, roster};
    complete(engine, sweeper);
    const Sweep sweep = sweeper.take();
    result.sweeps.emplace_back(sweep.duration);
    result.ports = sweep.samples.size();
    result.failed = sweep.failed;
  }
  result.requests = engine.counts();
  return result;
}

std::string to_json(const Measurement& measurement) {
  std::vector<double> sweeps;
  sweeps.reserve(measurement.sweeps.size());
  for (const Seconds sweep : measurement.sweeps) sweeps.push_back(sweep.count());
  return fmt::format(R"({{"discovery_seconds": {:.6f}, "routes_seconds": {:.6f}, )"
                     R"("sweep_seconds": [{:.6f}], "ports": {}, "failed": {}}})"
                     "\n",
                     measurement.discovery.count(), measurement.routes.count(),
                     fmt::join(sweeps, ", "), measurement.ports, measurement.failed);
}

std::string to_summary(const Measurement& measurement) {
  const Survey& survey = measurement.survey;
  const auto count = [&](NodeKind kind) {
    return std::ranges::count(survey.topology->nodes(), kind, &Node::kind);
  };
  std::string found =
      fmt::format("{} switches, {} adapters", count(NodeKind::kSwitch), count(NodeKind::kAdapter));
  const auto mention = [&](std::int64_t number, const char* what) {
    if (number > 0) found += fmt::format(", {} {}", number, what);
  };
  mention(count(NodeKind::kRouter), "routers");
  mention(count(NodeKind::kAggregation), "aggregation nodes");
  mention(survey.topology->port_count() / 2, "links");
  mention(std::ssize(survey.dead_ends), "links with no answer behind them");

  auto sweeps = measurement.sweeps;
  std::ranges::sort(sweeps);
  const std::string of_several =
      sweeps.size() > 1 ? fmt::format(" (median time of {} sweeps)", sweeps.size()) : "";
  return fmt::format(
      "discovery {:8.3f} s  {}\n"
      "routes    {:8.3f} s  {} of {} forwarding tables\n"
      "sweep     {:8.3f} s  {} ports read, {} failed{}\n"
      "requests              {}\n",
      measurement.discovery.count(), found, measurement.routes.count(), measurement.tables,
      count(NodeKind::kSwitch), sweeps[sweeps.size() / 2].count(), measurement.ports,
      measurement.failed, of_several, to_string(measurement.requests));
}

}  // namespace weft::fabric
