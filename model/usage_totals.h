#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/usage.h"

namespace weft {

/// Adds a report to the sum of others for the same job and host, in any order. Times and bytes add
/// up, and memory keeps its highest.
void accumulate(UsageReport& total, const UsageReport& report);

/// The hosts' totals as one. Memory is the sum of their peaks, and there are no ranks.
UsageReport across_hosts(const std::vector<UsageReport>& totals);

/// How many cores `cpu` would keep busy throughout `period`.
std::optional<double> mean_cores(std::optional<Milliseconds> cpu, TimeRange period);

/// Part of a job's usage over time. What is empty narrows nothing.
struct UsageScope {
  std::optional<std::string> host;
  std::optional<std::uint32_t> rank;
  TimeRange range;
  Milliseconds step;
};

/// One step. Each host's value is its mean over the part that it reported, and the hosts add up.
struct UsagePoint {
  Time start;
  std::optional<double> cores;
  std::optional<double> memory_bytes;  ///< Each host's highest.
  std::optional<double> read_bytes_per_second;
  std::optional<double> written_bytes_per_second;
};

}  // namespace weft
