#pragma once

#include <span>
#include <vector>

#include "analysis/traffic/paths.h"
#include "analysis/traffic/readings.h"

namespace weft::analysis {

/// One job's traffic on one port, in bytes a second.
struct JobRate {
  JobIndex job = 0;
  Basis basis = Basis::kEstimated;  ///< Of the greater part.
  float rate = 0;
  float unreported = 0;  ///< The part that no agent told of.
};

/// Whose traffic each port carried. The rates on a port add up to no more than it counted.
class Loads {
 public:
  /// Fits `traffic`, a first guess, to the readings, and lays it along the paths.
  /// Adds to `turns`.
  Loads(std::vector<Traffic> traffic, Paths& paths, const Readings& readings, Turns& turns);

  /// In order of job.
  std::span<const JobRate> on(PortIndex port) const {
    return std::span{rates_}.subspan(starts_[port], starts_[port + 1] - starts_[port]);
  }

  std::size_t size() const { return rates_.size(); }

  /// How far the paths fail to explain the links between switches: 0 if they do exactly, and about
  /// 1 if the traffic went elsewhere. NaN if those links carried too little to tell.
  double misfit() const { return misfit_; }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<JobRate> rates_;
  double misfit_ = 0;
};

}  // namespace weft::analysis
