#pragma once

#include <string>
#include <vector>

#include "cli/json.h"

namespace weft::cli {

struct Verdict {
  int status = 0;  ///< kFine, kNotFine or kCannotTell.
  std::vector<std::string> reasons;
};

/// Judges a host by each monitored fabric's `/health?host=` reply. Stale data never condemns it.
Verdict judge_host(const std::vector<Json>& replies);

}  // namespace weft::cli
