#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/api.h"
#include "cli/command.h"

// What the commands about a range of time have in common.

namespace weft::cli {

extern const std::string kHistoryHelp;

/// Those that choose ports, a metric and a range, and then `more`.
std::vector<Option> history_options(const std::vector<Option>& more);

/// Asks a route below /fabrics/F about what those options chose, and warns of corrupt blocks.
/// It takes up to three parameters of the route's own.
Json ask_history(const Call& call, const std::string& route,
                 const std::array<std::pair<std::string_view, std::string>, 3>& own);

/// `41.5%`, `12.1 GB/s` or `3.2 k/s`; `-` for null.
std::string describe_value(const Json& value, const std::string& metric);
std::string describe_coverage(const Json& fraction);

/// `utilization from ... to ..., from raw samples`.
std::string describe_grounds(const Json& reply);

/// To three digits, with a decimal prefix: `12.1 GB`.
std::string with_prefix(double number, std::string_view unit);

}  // namespace weft::cli
