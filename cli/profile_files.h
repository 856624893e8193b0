#pragma once

#include <string>
#include <vector>

#include "model/node_report.h"

namespace weft::cli {

/// Reads the files that WEFT_OUTPUT left, or directories of them, into a report for each launch and
/// host, ordered by job. A damaged file costs only its rank, with a warning. Throws if there is
/// nothing to read.
std::vector<NodeReport> read_profiles(const std::vector<std::string>& paths);

}  // namespace weft::cli
