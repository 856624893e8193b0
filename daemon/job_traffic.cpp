#include "daemon/job_traffic.h"

#include <algorithm>

#include "runtime/failure.h"

namespace weft::daemon {
namespace {

constexpr Metric kSent = rate_of(Counter::kXmitData);

web::Spread spread_of(web::HistorySource& history, const FabricView& fabric, const Job& job,
                      Metric metric) try {
  return history.spread(
      {fabric.name, web::HostsScope{job.hosts}, metric, {job.start, job.end.value()}});
} catch (const web::HttpError& error) {
  if (error.status() == 503) throw Unavailable(error.what());
  // None of its hosts is on this fabric, or there is too much to read.
  return {};
}

}  // namespace

std::optional<JobSummary::Traffic> traffic_of(web::HistorySource& history,
                                              std::span<const FabricView> fabrics, const Job& job) {
  Summary sent;
  Summary stall;
  std::size_t ports = 0;
  Resolution coarsest = Resolution::kRaw;
  for (const FabricView& fabric : fabrics) {
    if (fabric.imported || job.hosts.empty()) continue;
    const web::Spread spread = spread_of(history, fabric, job, kSent);
    ports += spread.ports;
    if (spread.summary.covered_seconds() == 0) continue;
    sent.join(spread.summary);
    stall.join(spread_of(history, fabric, job, kStall).summary);
    coarsest = std::max(coarsest, spread.grounds.resolution);
  }
  if (sent.covered_seconds() == 0) return std::nullopt;
  const double port_seconds =
      static_cast<double>(ports) * Seconds{job.end.value() - job.start}.count();
  const bool stall_known = stall.covered_seconds() > 0;
  return JobSummary::Traffic{
      .xmit_bytes = sent.total(),
      .peak_bytes_per_second = sent.peak(),
      .mean_stall = stall_known ? std::optional{stall.mean(kStall)} : std::nullopt,
      .peak_stall = stall_known ? std::optional{stall.peak()} : std::nullopt,
      .coverage = std::min(sent.covered_seconds() / port_seconds, 1.0),
      .resolution = coarsest == Resolution::kRaw ? Milliseconds{} : window_length(coarsest)};
}

}  // namespace weft::daemon
