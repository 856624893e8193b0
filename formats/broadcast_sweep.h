#pragma once

#include <string>
#include <string_view>

#include "model/broadcast.h"

// The table that weft-bcast prints. docs/broadcast.md describes it.

namespace weft::formats {

/// These end in a newline. A table is its heading, a line for each timing, and its end.
std::string sweep_heading(RankLayout layout, bool on_gpus);
std::string sweep_line(const BroadcastTiming& timing);
inline constexpr std::string_view kSweepEnd = "# Every payload arrived intact.\n";

bool is_broadcast_sweep(std::string_view saved);

/// Passes over what a launcher or a job script printed around it. Throws FormatError.
BroadcastSweep read_broadcast_sweep(std::string_view saved);

}  // namespace weft::formats
