#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

inline constexpr std::size_t kMostHostsInList = 1 << 18;

/// Expands a Slurm hostlist such as `login,rack[1-2]n[08-10,15]`, keeping order and zero padding.
/// Throws std::invalid_argument if it is malformed or names more than kMostHostsInList hosts.
std::vector<std::string> expand_hostlist(std::string_view list);

}  // namespace weft
