#include "storage/port_hours.h"

#include <cmath>

namespace weft::storage {
namespace {

/// One metric's figures, a port after another.
struct Columns {
  explicit Columns(Metric of) : metric(of) {}

  void add(PortId port, const Rollup& rollup, TimeRange hour, const ScaleHistory& scales) {
    std::vector<Stretch> known;
    if (const auto rate = rollup.rate(metric.counters, hour)) known.push_back(*rate);
    scales.convert(port, metric, known);
    auto& value = values.emplace_back();
    auto& peak = peaks.emplace_back();
    for (const Stretch& stretch : known) {
      value = metric.is_fraction() ? stretch.mean
                                   : std::round(stretch.mean * stretch.covered_seconds());
      peak = stretch.peak;
    }
  }

  Metric metric;
  std::vector<std::optional<double>> values;  ///< A fraction's mean, or a rate's total.
  std::vector<std::optional<double>> peaks;
};

}  // namespace

void store_port_hours(Connection& sql, const std::string& fabric, TimeRange hour,
                      const Rollups& rollups, const ScaleHistory& scales) {
  std::vector<std::string> guids;
  std::vector<int> numbers;
  std::vector<double> coverage;
  Columns xmit{rate_of(Counter::kXmitData)};
  Columns rcv{rate_of(Counter::kRcvData)};
  Columns errors{kErrorRate};
  Columns utilization{kUtilization};
  Columns stall{kStall};
  for (const auto& [port, rollup] : rollups) {
    guids.push_back(to_string(port.guid));
    numbers.push_back(port.port);
    coverage.push_back(Seconds{rollup.covered()} / hour.length());
    for (Columns* columns : {&xmit, &rcv, &errors, &utilization, &stall}) {
      columns->add(port, rollup, hour, scales);
    }
  }
  sql.query(
      "INSERT INTO port_hours SELECT $2, *, $1 FROM unnest($3::float8[], $4::float8[], "
      "$5::float8[],"
      "  $6::real[], $7::real[], $8::real[], $9::real[], $10::real[], $11::real[], $12::real[],"
      "  $13::smallint[], $14::text[])"
      " ON CONFLICT (guid, port, hour, fabric) DO UPDATE SET"
      "  xmit_bytes = excluded.xmit_bytes, rcv_bytes = excluded.rcv_bytes, errors = "
      "excluded.errors,"
      "  coverage = excluded.coverage, xmit_peak = excluded.xmit_peak, rcv_peak = "
      "excluded.rcv_peak,"
      "  utilization = excluded.utilization, utilization_peak = excluded.utilization_peak,"
      "  stall = excluded.stall, stall_peak = excluded.stall_peak",
      {fabric, hour.from, xmit.values, rcv.values, errors.values, coverage, xmit.peaks, rcv.peaks,
       utilization.values, utilization.peaks, stall.values, stall.peaks, numbers, guids});
}

}  // namespace weft::storage
