#pragma once

#include <cstdlib>
#include <string_view>

#include "collectors/segment/writer.h"

namespace weft::segment {

/// Never null.
inline const char* environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Whether the user has opted out of the agents.
inline bool is_disabled() {
  const std::string_view disable = environment("WEFT_DISABLE");
  return !disable.empty() && disable != "0";
}

/// As the scheduler names it, or else WEFT_JOB_ID. False if neither does.
inline bool name_job_from_environment(Identity& identity) {
  set_text(identity.job, environment("SLURM_JOB_ID"));
  if (identity.job[0] != '\0') {
    set_text(identity.cluster, environment("SLURM_CLUSTER_NAME"));
    identity.attempt = std::strtoul(environment("SLURM_RESTART_COUNT"), nullptr, 10);
  }
  if (identity.job[0] == '\0') set_text(identity.job, environment("PBS_JOBID"));
  if (identity.job[0] == '\0') set_text(identity.job, environment("WEFT_JOB_ID"));
  return identity.job[0] != '\0';
}

}  // namespace weft::segment
