#pragma once

#include <optional>
#include <vector>

#include "model/records.h"
#include "tests/bench/accuracy/case.h"

namespace weft::accuracy {

inline constexpr Time kStart = from_unix_ms(1'700'000'000'000);

/// All that Weft gets to know of a case, in order and with its noise.
std::vector<Record> measure(const Case& drawn);

/// What the simple rules say after the same records.
struct Baselines {
  std::optional<PortId> waits_most;
  std::optional<JobId> sends_most;
};

Baselines apply_baselines(const Case& drawn, const std::vector<Record>& records);

}  // namespace weft::accuracy
