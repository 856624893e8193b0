#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "model/fabric_view.h"
#include "model/job_vitals.h"
#include "web/metrics/series_sink.h"
#include "web/outlet_status.h"
#include "web/self_routes.h"

namespace weft::web {

class Metrics;

struct FabricReadout {
  FabricView view;
  Congestion congestion;
  std::shared_ptr<const JobCensus> census;  ///< Null unless the fabric is being diagnosed.
  std::array<std::size_t, 3> incidents{};   ///< Open and not silenced, by Severity.
};

/// All that the series are made of. The large parts are shared with the live state and immutable,
/// so writing them out holds no lock.
struct Readout {
  Time at;
  std::vector<FabricReadout> fabrics;
  SelfHealth self;
  std::vector<RuleStatus> rules;
  std::vector<ReceiverStatus> receivers;
  std::optional<DeliveryStatus> remote_write;
  const Metrics* requests = nullptr;
};

/// How many series each port gets: none, 7 or 26.
enum class MetricDetail : std::uint8_t { kSummary, kTraffic, kFull };
inline constexpr std::array<std::string_view, 3> kMetricDetails{"summary", "traffic", "full"};
inline constexpr std::uint32_t kMostJobsInMetrics = 100'000;

struct MetricChoice {
  MetricDetail detail = MetricDetail::kFull;
  PortChoice ports = PortChoice::kAll;
  std::uint32_t most_jobs = 1000;  ///< On each fabric, those with the most hosts.
};

/// Weft's own names: all of the next four.
void write_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out);

void write_fabric_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out);
void write_job_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out);
void write_port_metrics(const Readout& readout, const MetricChoice& choice, SeriesSink& out);
void write_self_metrics(const Readout& readout, SeriesSink& out);

/// The names and labels of treydock/infiniband_exporter 0.10.
void write_exporter_metrics(const Readout& readout, PortChoice ports, SeriesSink& out);

/// The port's last sample, unless it is so old that its counters would pass for an idle link's.
const PortSample* recent_sample(const FabricView& view, PortIndex port, Time now);

}  // namespace weft::web
