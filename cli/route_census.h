#pragma once

#include <cstddef>
#include <map>

#include "model/routes.h"

namespace weft::cli {

/// How many ordered pairs of adapter ports have each outcome.
std::map<TraceOutcome, std::size_t> trace_all_pairs(const Topology& topology, const Routes& routes);

}  // namespace weft::cli
