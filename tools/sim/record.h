#pragma once

#include <optional>
#include <string>

#include "tools/sim/simulation.h"

namespace weft::sim {

struct RecordSettings {
  std::string fabric = "sim";
  Elapsed duration{};
  Elapsed interval = std::chrono::seconds{1};
  std::optional<std::string> start;   ///< Without it, the recording ends now.
  std::optional<std::string> output;  ///< A folder. Without it, the batches go to weftd.
};

/// Plays the scenario in virtual time, with a batch for each sweep. Throws Failure.
void record(const Settings& settings, const RecordSettings& recording);

}  // namespace weft::sim
