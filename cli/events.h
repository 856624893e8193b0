#pragma once

#include <string>

#include "cli/json.h"

namespace weft::cli {

/// `open`, `-` for what took no time, or how long the event lasted.
std::string describe_length(const Json& event);

/// Whether its severity is above `info`.
bool is_trouble(const Json& event);

}  // namespace weft::cli
