#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "model/metric.h"

namespace weft {

/// About the time that ends at `at`.
struct SeriesPoint {
  Time at;
  std::optional<double> value;  ///< The mean; empty for a gap.
  std::optional<double> peak;   ///< The highest of any one port between two samples.
  double coverage = 0;          ///< The part of the time, and of the ports, that was read.

  bool operator==(const SeriesPoint&) const = default;
};

/// A point for each of one port's stretches that ends within `range`, and one for each gap between.
std::vector<SeriesPoint> point_for_each(std::span<const Stretch> stretches, TimeRange range);

/// The shortest step, no shorter than `least`, that looks round on a clock.
Milliseconds round_step(Milliseconds least);

/// Adds up any number of ports into steps, which begin at multiples of their length. Its memory
/// grows with the ports and the steps, and not with their product.
class SeriesBuilder {
 public:
  SeriesBuilder(Metric metric, TimeRange range, Milliseconds step);

  /// They lie within the range, and after those that were added for this port before.
  void add(PortId port, std::span<const Stretch> stretches);

  std::size_t ports_seen() const { return open_.size(); }

  /// A point for each step from the first with a reading to the last. The last is stamped no later
  /// than `latest`. Coverage is out of `ports`.
  std::vector<SeriesPoint> finish(std::size_t ports, Time latest) &&;

 private:
  /// One port's part in the step that it has come to.
  struct OpenStep {
    std::size_t index = 0;
    double seconds = 0;
    double amount = 0;
  };

  struct Step {
    double seconds = 0;
    double amount = 0;
    double sum_of_means = 0;
    double peak = 0;
  };

  Time end_of(std::size_t index) const { return start_ + step_ * std::int64_t(index + 1); }
  void close(OpenStep& open);

  Metric metric_;
  TimeRange range_;
  Milliseconds step_;
  Time start_;
  std::vector<Step> steps_;
  std::unordered_map<PortId, OpenStep> open_;
};

}  // namespace weft
