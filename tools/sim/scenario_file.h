#pragma once

#include <string>
#include <string_view>

#include "tools/sim/scenario.h"

namespace weft::sim {

/// Reads a scenario in TOML. Throws Failure, which names `source` and the line.
Scenario read_scenario(std::string_view contents, const std::string& source);

}  // namespace weft::sim
