#pragma once

#include <optional>
#include <span>

#include "model/verdict.h"

namespace weft::analysis {

/// A job that would run a tenth faster has lost this much of its time.
inline constexpr double kLeastSlowdown = 0.09;

/// Whether the network slowed a job, and why. `tolls` has one for each fabric that it was seen on.
/// `mpi_share` is the fraction of its ranks' time that they spent in MPI, if that is known.
Judgement judge(const Job& job, std::span<const Toll> tolls, std::optional<double> mpi_share,
                Time now);

}  // namespace weft::analysis
