#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/job.h"

namespace weft {

/// The newest job that fits. An empty cluster fits any.
struct JobSelector {
  std::string id;
  std::string cluster;
  std::optional<std::uint32_t> attempt;

  bool fits(const JobKey& key) const {
    return key.id == id && (cluster.empty() || key.cluster.empty() || key.cluster == cluster) &&
           attempt.value_or(key.attempt) == key.attempt;
  }
};

}  // namespace weft
