#include "model/series.h"

#include <algorithm>

namespace weft {

using namespace std::chrono_literals;

std::vector<SeriesPoint> point_for_each(std::span<const Stretch> stretches, TimeRange range) {
  std::vector<SeriesPoint> points;
  for (const auto& [time, coverage, mean, peak] : stretches) {
    if (time.to < range.from || time.to > range.to) continue;
    if (!points.empty() && points.back().at < time.from) points.push_back({.at = time.from});
    points.push_back({time.to, mean, peak, coverage});
  }
  return points;
}

Milliseconds round_step(Milliseconds least) {
  constexpr std::array<Milliseconds, 20> kSteps{100ms, 200ms, 500ms, 1s,   2s,   5s,    10s,
                                                15s,   30s,   1min,  2min, 5min, 10min, 15min,
                                                30min, 1h,    2h,    3h,   6h,   12h};
  const auto* step = std::ranges::lower_bound(kSteps, least);
  return step != kSteps.end() ? *step : std::chrono::ceil<std::chrono::days>(least);
}

SeriesBuilder::SeriesBuilder(Metric metric, TimeRange range, Milliseconds step)
    : metric_(metric),
      range_(range),
      step_(step),
      start_(range.from - range.from.time_since_epoch() % step),
      steps_((range.to - start_) / step + 1) {}

void SeriesBuilder::add(PortId port, std::span<const Stretch> stretches) {
  OpenStep& open = open_[port];
  for (const Stretch& stretch : stretches) {
    for (Time from = stretch.time.from; from < stretch.time.to;) {
      if (from >= end_of(open.index)) {
        close(open);
        open.index = (from - start_) / step_;
      }
      const Time to = std::min(stretch.time.to, end_of(open.index));
      const double seconds = stretch.coverage * Seconds{to - from}.count();
      open.seconds += seconds;
      open.amount += seconds * stretch.mean;
      Step& step = steps_.at(open.index);
      step.peak = std::max(step.peak, stretch.peak);
      from = to;
    }
  }
}

void SeriesBuilder::close(OpenStep& open) {
  if (open.seconds == 0) return;
  Step& step = steps_[open.index];
  step.seconds += open.seconds;
  step.amount += open.amount;
  step.sum_of_means += open.amount / open.seconds;
  open = {};
}

std::vector<SeriesPoint> SeriesBuilder::finish(std::size_t ports, Time latest) && {
  for (auto& [port, open] : open_) close(open);
  while (!steps_.empty() && steps_.back().seconds == 0) steps_.pop_back();
  std::vector<SeriesPoint> points;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    const Time end = std::min(end_of(index), latest);
    if (step.seconds == 0) {
      if (!points.empty()) points.push_back({.at = end});
      continue;
    }
    const Seconds length = end - std::max(end_of(index) - step_, range_.from);
    points.push_back({end, metric_.is_fraction() ? step.amount / step.seconds : step.sum_of_means,
                      step.peak,
                      std::min(1.0, step.seconds / length.count() / static_cast<double>(ports))});
  }
  return points;
}

}  // namespace weft
