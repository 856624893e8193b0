#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/metric.h"

namespace weft {

/// A metric over a range, for one port or several.
class Summary {
 public:
  /// More of the same port.
  void add(std::span<const Stretch> stretches);
  /// Further ports.
  void join(const Summary& others);

  /// Of the ports together: rates are added, and fractions averaged.
  double mean(Metric metric) const {
    return metric.is_fraction() ? total_ / seconds_ : sum_of_means_;
  }
  double peak() const { return peak_; }
  /// For a rate, all that was counted.
  double total() const { return total_; }
  /// Summed over the ports.
  double covered_seconds() const { return seconds_; }

 private:
  double seconds_ = 0;
  double total_ = 0;
  double sum_of_means_ = 0;
  double peak_ = 0;
};

/// How long ports spent at each value, in a fixed amount of memory.
class Distribution {
 public:
  Distribution();

  void add(std::span<const Stretch> stretches);

  /// The least value that was not exceeded for `fraction` of the time, or one that did occur and is
  /// at most 0.4% above it. Empty if nothing was added.
  std::optional<double> quantile(double fraction) const;

 private:
  struct Bin {
    double seconds = 0;
    double highest = 0;
  };

  std::vector<Bin> bins_;
};

}  // namespace weft
