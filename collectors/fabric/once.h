#pragma once

#include <string>
#include <vector>

#include "collectors/fabric/discovery.h"

namespace weft::fabric {

/// What `--once` reports.
struct Measurement {
  Survey survey;
  Seconds discovery{};
  Seconds routes{};
  std::size_t tables = 0;
  std::vector<Seconds> sweeps;
  std::size_t ports = 0;   ///< Read in the last sweep.
  std::size_t failed = 0;  ///< Due in the last sweep, and not read.
  RequestCounts requests;
};

/// Discovers, reads the tables and sweeps back to back. Throws Failure.
Measurement measure_once(Engine& engine, unsigned sweeps);

std::string to_json(const Measurement& measurement);
std::string to_summary(const Measurement& measurement);

}  // namespace weft::fabric
