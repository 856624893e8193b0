#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/time_curve.h"
#include "model/broadcast.h"
#include "model/node_report.h"

namespace weft::analysis {

/// A job's broadcasts within one range of sizes.
struct BroadcastLoad {
  std::uint64_t smallest = 0;
  std::uint64_t largest = 0;
  double count = 0;
  double mean_bytes = 0;
};

struct BroadcastForecast {
  BroadcastMethod method;
  /// Measured: the method's own curve, at the job's layout. Estimated: that curve, carried to
  /// another layout or beyond its sizes. Modelled: the sweep did not run the method.
  Basis basis = Basis::kModelled;
  std::vector<double> seconds;  ///< For one broadcast of each load.
  double total_seconds = 0;
  std::optional<FitError> error;  ///< On the sweep. That of carrying it over is unknown.
};

/// Every method that the sweep ran and the usual ones that it did not, the fastest first.
std::vector<BroadcastForecast> rank_broadcasts(std::span<const BroadcastLoad> loads,
                                               RankLayout layout, const BroadcastSweep& sweep);

/// The fastest method that `allowed` takes, for the load of that index. What was run is preferred
/// to what was only modelled, and the library's own choice stands unless it loses by more than the
/// fits' typical errors.
BroadcastMethod choose_broadcast(std::span<const BroadcastForecast> forecasts, std::size_t load,
                                 const std::function<bool(const BroadcastMethod&)>& allowed);

}  // namespace weft::analysis
