#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/rates.h"

namespace weft {

/// Something about a port that can be charted.
struct Metric {
  enum class Kind : std::uint8_t { kUtilization, kStall, kCounterRate };

  Kind kind = Kind::kUtilization;
  Counter counter = Counter::kXmitData;  ///< For kCounterRate.
};

/// `utilization`, `stall`, or a counter's name followed by `_per_second`.
std::optional<Metric> parse_metric(std::string_view name);

struct SeriesPoint {
  Time at;
  std::optional<double> value;  ///< The mean over the time that ends at `at`; empty for a gap.

  bool operator==(const SeriesPoint&) const = default;
};

struct Series {
  Milliseconds step{};
  std::vector<SeriesPoint> points;
};

/// Turns one port's samples into a series. It keeps a few bytes of each, so ranges can be long.
class SeriesBuilder {
 public:
  SeriesBuilder(Metric metric, const PortScale& scale) : metric_(metric), scale_(scale) {}

  /// In order of time. Include one sample from before the range, to start the first rate from.
  void add(const PortSample& sample);

  /// For the samples that are added after this, the link having changed its rate.
  void rescale(const PortScale& scale) { scale_ = scale; }

  /// With no step, a point for each sample unless that gives more than about 1,000.
  Series finish(TimeRange range, std::optional<Milliseconds> step) const;

 private:
  struct Interval {
    TimeRange time;
    std::optional<double> value;
  };

  bool is_gap(std::size_t index) const;

  Metric metric_;
  PortScale scale_;
  std::optional<PortSample> previous_;
  std::vector<Interval> intervals_;
};

}  // namespace weft
