#pragma once

#include <map>
#include <vector>

#include "model/verdict.h"

namespace weft::analysis {

struct Evidence;

struct Sighting {
  CongestionTree tree;
  bool faint = false;  ///< Enough to keep an episode going, but not to begin one.
};

/// What one interval showed.
struct Findings {
  std::vector<Sighting> sightings;  ///< The worst first.
  std::map<JobKey, Toll> tolls;     ///< Of the jobs whose adapters' counters are known.
};

/// Names each root's kind, culprits and victims, and charges each job's loss to its causes.
Findings find_congestion(const Evidence& evidence);

}  // namespace weft::analysis
