#pragma once

#include <vector>

#include "tests/bench/accuracy/case.h"

// Quick looks at a case with every job at its peak, which cost far less than playing it.

namespace weft::accuracy {

/// Lowers demands until the jobs other than the culprits fill no link beyond `ceiling`, and no
/// sender wants more than its own link carries: a storage server that is merely busy is no
/// congestion. Returns about how full those other jobs then leave each port, by PortIndex.
std::vector<double> fit_demands(Case& drawn, double ceiling);

/// False where the culprits surely make no victim.
bool may_slow_somebody(const Case& drawn);

}  // namespace weft::accuracy
