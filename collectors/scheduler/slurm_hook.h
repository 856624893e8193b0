#pragma once

#include <functional>
#include <string>

#include "model/job.h"

namespace weft::scheduler {

/// Looks a variable up; empty if it is not set.
using Environment = std::function<std::string(const char* name)>;

/// What a Slurm prolog or epilog, on the controller or on a node, is being told. Hooks are given no
/// time, so the event is stamped `now`. Throws Failure anywhere else.
JobEvent slurm_hook_event(const Environment& environment, Time now);

}  // namespace weft::scheduler
