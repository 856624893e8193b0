#pragma once

#include <array>

#include "analysis/time_curve.h"
#include "model/broadcast.h"

namespace weft::analysis {

/// The textbook costs of the broadcasts: a message takes a start-up time and a time for each byte,
/// which differ inside a host and between hosts. docs/broadcast.md has the formulas.
class BroadcastCost {
 public:
  /// Fits the four constants to a sweep that has at least one timing.
  explicit BroadcastCost(const BroadcastSweep& sweep);

  double seconds(const BroadcastMethod& method, RankLayout layout, double bytes) const;
  /// Over the sweep's own timings.
  FitError error() const { return error_; }

 private:
  std::array<double, 4> constants_{};
  FitError error_;
};

}  // namespace weft::analysis
