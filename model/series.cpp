#include "model/series.h"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

constexpr std::int64_t kUsualPoints = 1000;

std::optional<double> measure(Metric metric, const PortSample& before, const PortSample& after,
                              const PortScale& scale) {
  if (metric.kind == Metric::Kind::kCounterRate) return per_second(before, after, metric.counter);
  const PortRates rates = rates_between(before, after, scale);
  return metric.kind == Metric::Kind::kStall ? rates.stall : rates.utilization;
}

Time round_up(Time time, Milliseconds step) {
  return Time{(time.time_since_epoch() + step - Milliseconds{1}) / step * step};
}

}  // namespace

std::optional<Metric> parse_metric(std::string_view name) {
  if (name == "utilization") return Metric{Metric::Kind::kUtilization};
  if (name == "stall") return Metric{Metric::Kind::kStall};
  for (const Counter counter : kCounters) {
    if (name == std::string{to_string(counter)} + "_per_second") {
      return Metric{Metric::Kind::kCounterRate, counter};
    }
  }
  return std::nullopt;
}

void SeriesBuilder::add(const PortSample& sample) {
  if (previous_ && sample.at <= previous_->at) return;
  if (previous_) {
    intervals_.push_back(
        {{previous_->at, sample.at}, measure(metric_, *previous_, sample, scale_)});
  }
  previous_ = sample;
}

/// The counters do give a mean across an outage, but drawn as a line it would pass for readings.
/// The sweep interval is not stored and may change, so an outage is judged by its neighbours.
bool SeriesBuilder::is_gap(std::size_t index) const {
  Milliseconds neighbour{};
  if (index > 0) neighbour = intervals_[index - 1].time.length();
  if (index + 1 < intervals_.size()) {
    neighbour = std::max(neighbour, intervals_[index + 1].time.length());
  }
  return neighbour > Milliseconds{} && intervals_[index].time.length() > neighbour * 7 / 2;
}

Series SeriesBuilder::finish(TimeRange range, std::optional<Milliseconds> step) const {
  const auto end_time = [](const Interval& interval) { return interval.time.to; };
  const auto first = std::ranges::lower_bound(intervals_, range.from, {}, end_time);
  const auto last = std::ranges::upper_bound(intervals_, range.to, {}, end_time);
  if (first >= last) return {step.value_or(Milliseconds{}), {}};
  const Milliseconds span = std::prev(last)->time.to - first->time.from;
  if (!step && last - first > kUsualPoints) {
    step = std::max(std::chrono::ceil<std::chrono::seconds>(span / kUsualPoints),
                    std::chrono::seconds{1});
  }

  Series series{step.value_or(span / (last - first)), {}};
  auto& points = series.points;
  // The step that is still filling is stamped with the end of the range, not a time to come.
  const auto stamp = [&](Time time) {
    return step ? std::min(round_up(time, *step), range.to) : time;
  };
  Seconds covered{};  // By the last point's mean.
  for (auto interval = first; interval != last; ++interval) {
    const Time at = stamp(interval->time.to);
    if (!interval->value || is_gap(static_cast<std::size_t>(interval - intervals_.begin()))) {
      const bool marked = !points.empty() && (!points.back().value || points.back().at == at);
      const Time next = step && !points.empty() ? points.back().at + *step : at;
      if (!marked) points.push_back({std::min(next, at), std::nullopt});
      continue;
    }
    if (points.empty() || points.back().at < at) points.push_back({at, std::nullopt});
    auto& mean = points.back().value;
    covered = (mean ? covered : Seconds{}) + interval->time.length();
    mean = std::lerp(mean.value_or(0), *interval->value, interval->time.length() / covered);
  }
  return series;
}

}  // namespace weft
