#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/job.h"

namespace weft::scheduler {

/// Looks a variable up; empty if it is not set.
using Environment = std::function<std::string(const char* name)>;

/// This process's own.
std::string own_variable(const char* name);

/// What a Slurm prolog or epilog, on the controller or on a node, is being told, or what
/// deploy/pbs/weft_hook.py passes on. Hooks are given no time, so the event is stamped `now`.
/// Empty if there is nothing to tell. Throws Failure outside a hook.
std::optional<JobEvent> hook_event(const Environment& environment, Time now);

}  // namespace weft::scheduler
