#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "model/counters.h"

namespace weft::formats {

/// Reads infiniband-diags' error_thresholds: lines of `SymbolErrorCounter=10`, and comments after
/// `#`. A count above its threshold is an error. As in ibqueryerrors, case matters and the last
/// line for a counter wins; a name that it would silently ignore throws FormatError here.
std::map<Counter, std::uint64_t> read_error_thresholds(std::string_view contents);

}  // namespace weft::formats
