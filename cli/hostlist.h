#pragma once

#include <string>
#include <vector>

namespace weft::cli {

/// The names as a sorted Slurm hostlist without repeats, such as `login,n[08-10,15]`.
std::string compress_hostlist(const std::vector<std::string>& names);

/// The same for a table's cell: the first few names, and how many more there are.
std::string brief_hostlist(const std::vector<std::string>& names);

}  // namespace weft::cli
