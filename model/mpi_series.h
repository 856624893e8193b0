#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/mpi_calls.h"
#include "model/time.h"

// A job's MPI activity over time.

namespace weft {

/// A range cut into steps, of which the last may be short.
struct Steps {
  TimeRange range;
  Milliseconds length{1000};

  std::size_t count() const;
  Time start_of(std::size_t step) const { return range.from + length * step; }
  /// The step of a moment, or else the nearest.
  std::size_t at(Time moment) const;
};

/// What some ranks did during a period, taken to be spread evenly over it. If it is of one
/// function, the load has only that one's time and calls.
struct MpiSlice {
  TimeRange period;
  MpiLoad load;
  std::uint64_t bytes = 0;  ///< The function's, or the sum of the load's.
};

/// Without a function, of them all.
MpiSlice slice_of(const RankActivity& rank, TimeRange period,
                  const std::optional<std::string>& function);

/// The sums for one step.
struct MpiStep {
  double rank_seconds = 0;
  double mpi_seconds = 0;
  double calls = 0;
  double bytes = 0;
  double p2p_bytes = 0;
  double collective_bytes = 0;
  double rma_bytes = 0;
  double io_bytes = 0;
  std::optional<TimeRange> covered;  ///< From the first to the last moment that was reported.

  std::optional<double> share() const;
  std::optional<double> per_second(double MpiStep::* sum) const;
};

struct MpiSeries {
  explicit MpiSeries(Steps all) : steps(all), sums(all.count()) {}
  void add(const MpiSlice& slice);

  Steps steps;
  std::vector<MpiStep> sums;
};

/// MPI_T variables, each summed over ranks.
struct VariableSeries {
  struct Variable {
    bool cumulative = false;
    std::vector<std::optional<double>> values;  ///< For each step.
  };

  /// A step keeps the highest value that it is given.
  void raise(const std::string& name, bool cumulative, std::size_t step, double value);

  Steps steps;
  std::map<std::string, Variable> variables;
};

}  // namespace weft
