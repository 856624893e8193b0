#include "storage/history_scan.h"

#include <algorithm>
#include <utility>

#include "storage/counter_store.h"
#include "storage/fabric_store.h"
#include "storage/partitions.h"
#include "storage/pending_windows.h"
#include "storage/rollup_store.h"

namespace weft::storage {
namespace {

using namespace std::chrono_literals;

/// What reading a rollup costs, in samples.
constexpr double kRollupCost = 4;

constexpr std::int64_t windows_at_once(Resolution resolution) {
  return resolution == Resolution::kRaw ? 64 : 1024;
}

TimeRange overlap(TimeRange one, TimeRange other) {
  return {std::max(one.from, other.from), std::min(one.to, other.to)};
}

/// Most ports are idle most of the time, and one long stretch of that says as much as many.
void join_idle(std::vector<Stretch>& stretches) {
  std::size_t kept = 0;
  for (const Stretch& stretch : stretches) {
    if (kept > 0 && stretch.peak == 0 && stretches[kept - 1].peak == 0 &&
        stretches[kept - 1].time.to == stretch.time.from) {
      stretches[kept - 1].time.to = stretch.time.to;
    } else {
      stretches[kept++] = stretch;
    }
  }
  stretches.resize(kept);
}

/// From the first to the last of what is stored of the range, at any resolution.
TimeRange stored_part(Connection& sql, const std::string& fabric, TimeRange range,
                      std::span<const SweepSummary> sweeps, const Horizons& horizons) {
  std::optional<TimeRange> stored;
  if (!sweeps.empty()) stored = {sweeps.front().started, sweeps.back().ended()};
  const auto widen = [&](std::optional<TimeRange> more) {
    if (!more) return;
    stored = {std::min(more->from, stored.value_or(*more).from),
              std::max(more->to, stored.value_or(*more).to)};
  };
  Time dropped_until = horizons.of(Resolution::kRaw);
  for (const Resolution resolution : {Resolution::kMinute, Resolution::kHour}) {
    if (range.from >= dropped_until) break;
    const TimeRange dropped{range.from, std::min(range.to, dropped_until - 1ms)};
    widen(rolled_part(sql, fabric, resolution, dropped));
    dropped_until = std::min(dropped_until, horizons.of(resolution));
  }
  if (!stored || stored->to < range.from || stored->from > range.to)
    return {range.from, range.from};
  return overlap(*stored, range);
}

}  // namespace

HistoryScan::HistoryScan(Connection& sql, const std::string& fabric, const PortFilter& filter,
                         Metric metric, TimeRange range, const Topology& present)
    : sql_(sql),
      fabric_(fabric),
      nodes_(filter.nodes),
      metric_(metric),
      present_(present),
      reader_(sql, fabric, filter),
      holdings_{.horizons = horizons(sql)} {
  // A sweep just outside the range can tell of rates within it.
  const auto sweeps = outer_sweeps(sql, fabric, with_neighbours(sql, fabric, range));
  range_ = stored_part(sql, fabric, range, sweeps, holdings_.horizons);
  find_pending(sql, fabric, range_, holdings_);
  std::size_t ports = present.port_count();
  if (!sweeps.empty()) {
    period_ = std::min(period_of(sweeps.front()), period_of(sweeps.back()));
    ports = std::max<std::size_t>(ports, sweeps.back().ports);
  }
  ports_read_ = static_cast<double>(ports * reader_.shards().size()) / reader_.sharding().count();
}

std::vector<Reading> HistoryScan::plan(Resolution wanted) const {
  return plan_readings(range_, wanted, holdings_);
}

double HistoryScan::cost(const std::vector<Reading>& plan) const {
  double per_port = 0;
  for (const auto& [resolution, range] : plan) {
    const Seconds length = range.length();
    per_port += resolution == Resolution::kRaw ? length / period_
                                               : kRollupCost * (length / window_length(resolution));
  }
  return per_port * ports_read_;
}

void HistoryScan::load_scales() {
  if (metric_.is_fraction()) scales_ = scale_history(sql_, fabric_, range_, nodes_, &present_);
}

void HistoryScan::read(const std::vector<Reading>& plan, const Visitor& visit) {
  load_scales();
  for (const auto& [resolution, range] : plan) {
    const Milliseconds at_once = windows_at_once(resolution) * window_length(resolution);
    for (Time from = range.from; from < range.to;) {
      const TimeRange part{from, std::min(range.to, window_at(from, resolution).from + at_once)};
      if (resolution == Resolution::kRaw) {
        read_raw(part, part, visit);
      } else {
        read_rollups(resolution, part, visit);
      }
      from = part.to;
    }
  }
}

void HistoryScan::read_intervals(const Visitor& visit) {
  load_scales();
  read_raw(range_, std::nullopt, visit);
}

void HistoryScan::read_raw(TimeRange range, std::optional<TimeRange> cut_to, const Visitor& visit) {
  // for_each_interval() looks at the data that was sent, whatever the metric.
  const CounterMask wanted = metric_.counters | mask_of(Counter::kXmitData);
  reader_.read_samples(with_neighbours(sql_, fabric_, range), wanted,
                       [&](std::span<const PortSample> samples, const Cadence& cadence) {
                         append_rates(samples, cadence, metric_.counters, stretches_);
                         if (cut_to) join_idle(stretches_);
                         hand_over(samples[0].port, cut_to, visit);
                       });
}

void HistoryScan::read_rollups(Resolution resolution, TimeRange range, const Visitor& visit) {
  PortId current;
  reader_.read_rollups(resolution, {window_at(range.from, resolution).from, range.to - 1ms},
                       metric_.counters, [&](PortId port, TimeRange window, const Rollup& rollup) {
                         if (port != current) hand_over(std::exchange(current, port), range, visit);
                         if (const auto rate = rollup.rate(metric_.counters, window))
                           stretches_.push_back(*rate);
                       });
  hand_over(current, range, visit);
}

void HistoryScan::hand_over(PortId port, std::optional<TimeRange> cut_to, const Visitor& visit) {
  scales_.convert(port, metric_, stretches_);
  if (cut_to) {
    for (Stretch& stretch : stretches_) stretch.time = overlap(stretch.time, *cut_to);
    std::erase_if(stretches_, [](const Stretch& stretch) { return stretch.time.length() <= 0ms; });
  }
  if (!stretches_.empty()) visit(port, stretches_);
  stretches_.clear();
}

}  // namespace weft::storage
